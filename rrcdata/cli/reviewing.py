"""diff and suspects."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.comparing import FORMAT_OF_EACH, Methods
from rrcdata.cli.printing import amount, columns
from rrcdata.cli.scoring import for_each_side
from rrcdata.core.findings import excerpt, plural

_HEAD = 20  # rows that are printed
_BOTH: o.Shared = {
    "from_format": Annotated[str | None, o.option("--from", "FORMAT", "The format of both sides.")],
    **o.READING,
    **o.FORCE,
}


def _text(text: str | None) -> str:
    return "" if text is None else excerpt(text, 30)


def _position(region: int | None) -> str:
    return "" if region is None else str(region)


def _ending(shown: int, total: int, destination: str | None) -> Iterator[str]:
    if total > shown:
        yield f"  and {total - shown} more" + ("" if destination else "; --output FILE.csv writes the list")
    if destination:
        yield from ("", f"Wrote the list to {destination}.")


def _agreement(agreement: "rrcdata.Agreement") -> Iterator[str]:
    figures = {"H-mean": agreement.hmean, "CER": agreement.cer}
    if rows := [(name, f"{value:.4f}") for name, value in figures.items() if value is not None]:
        yield from ("", f"NEW against OLD, on the {plural(agreement.images, 'picture')} that both have:")
        yield from columns(rows, "  ")


def _difference(row: "rrcdata.Difference") -> tuple[str, ...]:
    changes = ", ".join(row.changes).replace("pictures_", "picture ")
    overlap = f"IoU {row.iou:.2f}" if "moved" in row.changes and row.iou is not None else None
    detail = "; ".join(filter(None, [overlap, row.detail]))
    region = _position(row.new_region if row.old_region is None else row.old_region)
    return row.image, region, changes, _text(row.old_text), _text(row.new_text), detail[:100]


def _diff(result: "rrcdata.Diff") -> Iterator[str]:
    yield f"OLD read as {result.old_format}, NEW as {result.new_format}."
    others = {f"{name} changed": count for name, count in result.other_changes.items() if count}
    yield from columns([(name.replace("_", " "), count) for name, count in (result.changes | others).items()], "  ")
    yield from _agreement(result.agreement)
    yield ""
    if result.differences:
        rows = map(_difference, result.differences[:_HEAD])
        yield from columns([("picture", "region", "change", "old", "new", ""), *rows], "  ")
    else:
        yield "Nothing changed."
    yield from _ending(_HEAD, len(result.differences), result.destination)


@o.command(_diff, _BOTH)
def diff(
    old: Annotated[str, o.argument("OLD", "The earlier labels, or one labeller's, in any format.")],
    new: Annotated[str, o.argument("NEW", "The later labels, or another labeller's, in any format.")],
    output: Annotated[str | None, o.option("--output", "FILE.csv", "Write the whole list.")] = None,
    strict: Annotated[bool, o.flag("--strict", "Exit with 1 if anything changed.")] = False,
    old_format: Annotated[str | None, o.option("--old-from", "FORMAT", "OLD's format; recognised if left out.")] = None,
    new_format: Annotated[str | None, o.option("--new-from", "FORMAT", "NEW's format; recognised if left out.")] = None,
    **shared: Any,
) -> "rrcdata.Diff":
    """Show what changed between two versions of labels."""
    both = shared.pop("from_format", None)
    return rrcdata.diff(
        old, new, output=output, strict=strict, old_format=old_format or both, new_format=new_format or both, **shared
    )


def _suspect(row: "rrcdata.Suspect") -> tuple[str, ...]:
    proposed = [_text(row.proposed)]
    if row.proposed_points:
        xs, ys = zip(*row.proposed_points, strict=True)
        proposed.append(f"at {min(xs):.0f},{min(ys):.0f} to {max(xs):.0f},{max(ys):.0f}")
    votes = f"{len(row.agreeing)}:{len(row.confirming)}"
    label = _text(row.label)
    return f"{row.score:.3f}", votes, row.image, _position(row.region), row.kind, label, " ".join(proposed).strip()


def _suspects(result: "rrcdata.Suspects") -> Iterator[str]:
    yield f"Held {amount(result.images, result.regions)} against {', '.join(result.methods)}."
    total = sum(result.kinds.values())
    kinds = ", ".join(f"{count} {kind}" for kind, count in result.kinds.items())
    yield f"{plural(total, 'suspect')}: {kinds}." if total else "No label is suspect."
    if head := result.suspects[:_HEAD]:
        heading = ("score", "for:against", "picture", "region", "kind", "label", "proposed")
        yield from ["", *columns([heading, *map(_suspect, head)], "  ")]
    yield from _ending(len(head), len(result.suspects), result.destination)


@o.command(_suspects, o.GT_FROM | FORMAT_OF_EACH | _BOTH | o.STRICT)
def suspects(
    truth: o.Gt,
    predictions: Methods,
    top: Annotated[int | None, typer.Option(min=0, metavar="N", help="Keep only the likeliest N.")] = None,
    output: Annotated[str | None, o.option("--output", "FILE.csv", "Write the list, as far as --top keeps it.")] = None,
    **shared: Any,
) -> "rrcdata.Suspects":
    """Find the labels that are most likely to be wrong."""
    return rrcdata.suspects(truth, *predictions, top=top, output=output, **for_each_side(**shared))
