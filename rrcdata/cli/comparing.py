"""The command compare."""

from collections.abc import Iterator
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.layout import columns
from rrcdata.cli.printing import series
from rrcdata.cli.scoring import SCORING, Protocols
from rrcdata.core.findings import plural


def _span(interval: tuple[float, float] | None) -> str:
    return f"{interval[0]: .4f} to {interval[1]:.4f}" if interval else " none"


def _chance(p_value: float) -> str:
    return "p < 0.0001" if p_value < 0.0001 else f"p = {p_value:.4f}"


def _sides(result: "rrcdata.Comparison") -> tuple[str, str]:
    """A and B stand for the two paths, in their order, unless they were given names."""
    from rrcdata.scoring.comparison import has_given_names  # on use, so that other commands start sooner

    a, b = result.rows
    return (a.method, b.method) if has_given_names(result) else ("A", "B")


def _verdict(result: "rrcdata.Comparison") -> str:
    if result.interval is None or result.p_value is None:
        return f"The {result.unit}s are too few to tell whether either is better."
    a, b = result.rows
    first, second = _sides(result)
    better = first if a.among_best else second
    verdict = "The difference may be chance" if a.among_best and b.among_best else f"{better} is better"
    return f"{verdict}: {_chance(result.p_value)}, on {plural(result.images, result.unit)}."


def _direction(row: "rrcdata.ComparisonRow") -> Iterator[str]:
    if row.lower_is_better:
        yield "  Lower is better."


def _extent(result: "rrcdata.Comparison") -> str:
    some = f"{result.images} of " if result.images < result.gt_images else ""
    return f"Scored on {some}{plural(result.gt_images, result.unit)}."


def _head_to_head(result: "rrcdata.Comparison") -> Iterator[str]:
    a, b = result.rows
    first, second = _sides(result)
    gap = f"{first} - {second}"
    if (first, second) != (a.method, b.method):
        yield f"{first} is {a.method}, and {second} is {b.method}."
    yield from dict.fromkeys([a.signature, b.signature])
    if result.images < result.gt_images:
        yield f"  {_extent(result)}"
    scores = [
        ("", f" {a.metric}", " 95% interval"),
        (first, f"{a.score: .4f}", _span(a.interval)),
        (second, f"{b.score: .4f}", _span(b.interval)),
        (gap, f"{result.difference: .4f}", _span(result.interval)),
    ]
    yield from columns(scores)
    yield from _direction(a)
    yield _verdict(result)
    if result.most_different:
        heading = ("differing most", first, second, f"share of {gap}")
        yield ""
        yield from columns([heading, *map(_differing, result.most_different)])


def _differing(picture: "rrcdata.DifferingPicture") -> tuple[str, ...]:
    return picture.id, f"{picture.a:.4f}", f"{picture.b:.4f}", f"{picture.effect:+.4f}"


def _standing(row: "rrcdata.ComparisonRow", rivals: int) -> str:
    if not rivals or row.interval is None:
        return ""
    if row.rank == 1 or row.p_value is None:
        return "* best"
    standing = "* not significantly behind" if row.among_best else "  behind"
    return f"{standing}, {_chance(row.p_value)}"


def _line(row: "rrcdata.ComparisonRow", rivals: int) -> tuple[str, ...]:
    return str(row.rank), row.method, f"{row.score:.4f}", _span(row.interval), _standing(row, rivals)


def _heading(row: "rrcdata.ComparisonRow", result: "rrcdata.Comparison") -> str:
    if row.lexicon:
        return f"{row.protocol}, lexicon {row.lexicon}"
    beside_lexicons = any(other.lexicon for other in result.rows if other.protocol == row.protocol)
    return f"{row.protocol}, no lexicon" if beside_lexicons else row.protocol


def _table(result: "rrcdata.Comparison") -> Iterator[str]:
    from rrcdata.scoring.comparison import columns_of, scope_of, signatures

    yield _extent(result)
    if result.release:
        yield f"Release: {result.release}."
    for rows in columns_of(result):
        first = rows[0]
        yield from ("", _heading(first, result))
        lines = [_line(row, rivals=len(rows) - 1) for row in sorted(rows, key=lambda row: row.rank)]
        yield from columns([("rank", "method", first.metric, " 95% interval", ""), *lines])
        yield from _direction(first)
        if scope := scope_of(first, result):
            only = "only " if first.unit == result.unit else ""
            yield f"  Scored on {only}{scope}."
        for signature, methods in signatures(rows).items():
            yield f"  {signature} ({', '.join(methods)})" if methods else f"  {signature}"


def _compare_lines(result: "rrcdata.Comparison") -> Iterator[str]:
    yield from _head_to_head(result) if result.a else _table(result)
    if result.destinations:
        yield from ("", f"Wrote the table to {series(result.destinations)}.")


_LEXICON = "Add a column in which the texts are first corrected with this word list. `none` adds one without."
_OUTPUT = "Write the table to a .csv, .md or .tex file."
_RESAMPLES = "How often the pictures are drawn again, for the intervals and the p-values."


@o.command(_compare_lines, SCORING | o.EACH_PRED_FROM)
def compare(
    truth: o.Gt,
    predictions: o.Methods,
    protocol: Protocols,
    output: Annotated[list[str] | None, o.option("--output", "FILE", _OUTPUT)] = None,
    seed: o.Seed = 0,
    resamples: Annotated[int, o.option("--resamples", "N", _RESAMPLES)] = 10_000,
    lexicon: Annotated[list[str] | None, o.option("--lexicon", "NAME=PATH", _LEXICON)] = None,
    **shared: Any,
) -> "rrcdata.Comparison":
    """Rank several methods, and say which differences are real.

    Each method is scored under each protocol, which is a set of rules for scoring. A score's interval shows how far it
    might move on other pictures of the same kind. A p-value below 0.05 says that a difference is unlikely to be chance.
    Both need at least six pictures.

    Examples:
        # Compare two methods.
        rrcdata compare gt pred pred_b --protocol e2e

        # Name them, and write a table for a paper.
        rrcdata compare gt Ours=pred Base=pred_b --protocol iou --output table.tex
    """
    return rrcdata.compare(
        truth,
        *predictions,
        protocol=protocol,
        lexicon=lexicon,
        output=output,
        seed=seed,
        resamples=resamples,
        **o.for_each_side(**shared),
    )
