"""The commands diff and suspects."""

from collections.abc import Iterator
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.layout import columns
from rrcdata.cli.printing import ROWS_SHOWN, amount, series, the_rest
from rrcdata.core.findings import excerpt, plural

TEXT_SHOWN = 30  # characters
DETAIL_SHOWN = 100


def _text(text: str | None) -> str:
    return "" if text is None else excerpt(text, TEXT_SHOWN)


def _position(region: int | None) -> str:
    return "" if region is None else str(region)


def _ending(total: int, destination: str | None) -> Iterator[str]:
    pointer = "the file has them all" if destination else "--output FILE.csv writes them all"
    yield from the_rest(total, pointer=pointer)
    if destination:
        yield from ("", f"Wrote the list to {destination}.")


def _agreement(agreement: "rrcdata.Agreement") -> Iterator[str]:
    figures = {"H-mean": agreement.hmean, "CER": agreement.cer}
    rows = [(name, f"{value:.4f}") for name, value in figures.items() if value is not None]
    if rows:
        yield from ("", f"NEW against OLD, on the {plural(agreement.images, 'picture')} that both have:")
        yield from columns(rows)


def _difference(row: "rrcdata.Difference") -> tuple[str, ...]:
    changes = ", ".join(row.changes).replace("pictures_", "picture ")
    overlap = f"IoU {row.iou:.2f}" if "moved" in row.changes and row.iou is not None else None
    detail = "; ".join(filter(None, [overlap, row.detail]))
    region = _position(row.new_region if row.old_region is None else row.old_region)
    return row.image, region, changes, _text(row.old_text), _text(row.new_text), detail[:DETAIL_SHOWN]


def _diff_lines(result: "rrcdata.Diff") -> Iterator[str]:
    yield f"OLD read as {result.old_format}, NEW as {result.new_format}."
    counts = result.changes | {f"{name} changed": count for name, count in result.other_changes.items()}
    yield from columns((name.replace("_", " "), count) for name, count in counts.items() if count)
    yield from _agreement(result.agreement)
    yield ""
    if result.differences:
        rows = map(_difference, result.differences[:ROWS_SHOWN])
        yield from columns([("picture", "region", "change", "old", "new", ""), *rows])
    else:
        yield "Nothing changed."
    yield from _ending(len(result.differences), result.destination)


@o.command(_diff_lines, o.BOTH_SIDES | o.FORCE)
def diff(
    old: Annotated[str, o.argument("OLD", "The earlier labels, or one labeller's, in any format.")],
    new: Annotated[str, o.argument("NEW", "The later labels, or another labeller's, in any format.")],
    output: Annotated[str | None, o.option("--output", "FILE.csv", "Write the whole list of changes.")] = None,
    strict: Annotated[bool, o.flag("--strict", "Exit with 1 if anything changed.")] = False,
    old_format: Annotated[
        str | None, o.option("--old-from", "FORMAT", "The format of OLD. By default it is recognised.")
    ] = None,
    new_format: Annotated[
        str | None, o.option("--new-from", "FORMAT", "The format of NEW. By default it is recognised.")
    ] = None,
    **shared: Any,
) -> "rrcdata.Diff":
    """Show what changed between two versions of labels.

    Regions are paired by their overlap, so their order and the two formats do not matter. It counts those that were
    added, removed, moved, given another text (retexted), or marked as unreadable or readable (reflagged).

    Examples:
        # Change some labels, and list what changed.
        rrcdata transform gt upper --case upper
        rrcdata diff gt upper --output changes.csv
    """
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


def _suspects_lines(result: "rrcdata.Suspects") -> Iterator[str]:
    yield f"Compared {amount(result.images, result.regions)} with {series(result.methods)}."
    total = sum(result.kinds.values())
    kinds = ", ".join(f"{count} {kind}" for kind, count in result.kinds.items())
    yield f"{plural(total, 'suspect')}: {kinds}." if total else "No label is suspect."
    if result.suspects:
        heading = ("score", "for:against", "picture", "region", "kind", "label", "proposed")
        yield ""
        yield from columns([heading, *map(_suspect, result.suspects[:ROWS_SHOWN])])
    yield from _ending(len(result.suspects), result.destination)


@o.command(_suspects_lines, o.GT_FROM | o.EACH_PRED_FROM | o.BOTH_SIDES | o.STRICT | o.FORCE)
def suspects(
    truth: o.Gt,
    predictions: o.Methods,
    top: Annotated[int | None, o.option("--top", "N", "Keep only the likeliest N suspects.", min=0)] = None,
    output: Annotated[str | None, o.option("--output", "FILE.csv", "Write the list, as far as --top keeps it.")] = None,
    **shared: Any,
) -> "rrcdata.Suspects":
    """Find the labels that are most likely to be wrong.

    Where models agree with each other against a label, the label may be at fault. The list has wrong texts, misplaced
    outlines and words that nobody labelled, the likeliest first. Nothing is changed.

    Examples:
        # List the labels to look at again, by two methods' predictions.
        rrcdata suspects gt pred pred_b --output suspects.csv
    """
    return rrcdata.suspects(truth, *predictions, top=top, output=output, **o.for_each_side(**shared))
