"""compare."""

from collections.abc import Iterator
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import columns
from rrcdata.cli.scoring import SCORING, Protocols, for_each_side
from rrcdata.core.findings import plural

Methods = Annotated[list[str], o.argument("PRED...", "Each method's predictions, as PATH or NAME=PATH.")]
FORMAT_OF_EACH: o.Shared = {
    "pred_format": Annotated[
        list[str] | None, o.option("--pred-from", "FORMAT", "The predictions' format: once for all, or once for each.")
    ]
}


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
    return f"{verdict}: {_chance(result.p_value)}, on {result.images} {result.unit}s."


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
    yield from dict.fromkeys([a.signature, b.signature])
    if result.images < result.gt_images:
        yield f"  {_extent(result)}"
    scores = [
        ("", f" {a.metric}", " 95% interval"),
        (first, f"{a.score: .4f}", _span(a.interval)),
        (second, f"{b.score: .4f}", _span(b.interval)),
        (gap, f"{result.difference: .4f}", _span(result.interval)),
    ]
    yield from columns(scores, "  ")
    yield from _direction(a)
    yield _verdict(result)
    if result.most_different:
        pictures = [
            (each.id, f"{each.a:.4f}", f"{each.b:.4f}", f"{each.effect:+.4f}") for each in result.most_different
        ]
        yield from ["", *columns([("differing most", first, second, f"share of {gap}"), *pictures], "  ")]


def _standing(row: "rrcdata.ComparisonRow", rivals: int) -> str:
    if not rivals or row.interval is None:
        return ""
    if row.rank == 1 or row.p_value is None:
        return "* best"
    return f"{'* not significantly ' if row.among_best else '  '}behind, {_chance(row.p_value)}"


def _line(row: "rrcdata.ComparisonRow", rivals: int) -> tuple[str, ...]:
    return str(row.rank), row.method, f"{row.score:.4f}", _span(row.interval), _standing(row, rivals)


def _heading(row: "rrcdata.ComparisonRow", result: "rrcdata.Comparison") -> str:
    if row.lexicon:
        return f"{row.protocol}, lexicon {row.lexicon}"
    beside_lexicons = any(other.lexicon for other in result.rows if other.protocol == row.protocol)
    return f"{row.protocol}, no lexicon" if beside_lexicons else row.protocol


def _table(result: "rrcdata.Comparison") -> Iterator[str]:
    from rrcdata.scoring.comparison import (  # on use, so that other commands start sooner
        columns_of,
        scope_of,
        signatures,
    )

    yield _extent(result)
    if result.release:
        yield f"Release: {result.release}."
    for rows in columns_of(result):
        first = rows[0]
        yield from ("", _heading(first, result))
        lines = [_line(row, rivals=len(rows) - 1) for row in sorted(rows, key=lambda row: row.rank)]
        yield from columns([("rank", "method", first.metric, " 95% interval", ""), *lines], "  ")
        yield from _direction(first)
        if scope := scope_of(first, result):
            yield f"  Scored on {'only ' if first.unit == result.unit else ''}{scope}."
        for signature, methods in signatures(rows).items():
            yield f"  {signature} ({', '.join(methods)})" if methods else f"  {signature}"


def _comparison(result: "rrcdata.Comparison") -> Iterator[str]:
    yield from _head_to_head(result) if result.a else _table(result)
    if result.destinations:
        yield from ("", f"Wrote the table to {', '.join(result.destinations)}.")


@o.command(_comparison, SCORING | FORMAT_OF_EACH)
def compare(
    truth: o.Gt,
    predictions: Methods,
    protocol: Protocols,
    lexicon: Annotated[
        list[str] | None,
        o.option("--lexicon", "NAME=PATH|none", "A lexicon to correct the texts with, or none. May be repeated."),
    ] = None,
    output: Annotated[
        list[str] | None, o.option("--output", "FILE", "Write the table as .csv, .md or .tex. May be repeated.")
    ] = None,
    seed: o.Seed = 0,
    resamples: Annotated[int, o.option("--resamples", "N", "For the intervals and the p-values.")] = 10_000,
    **shared: Any,
) -> "rrcdata.Comparison":
    """Make a table of methods, and say which differences are real."""
    return rrcdata.compare(
        truth,
        *predictions,
        protocol=protocol,
        lexicon=lexicon,
        output=output,
        seed=seed,
        resamples=resamples,
        **for_each_side(**shared),
    )
