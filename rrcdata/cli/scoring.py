"""evaluate, compare and roundtrip."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import amount, columns

_PROTOCOL = "As NAME[:key=value,...]; `rrcdata protocols` lists them."
SIDES: o.Shared = {
    **o.GT_FROM,
    "pred_format": Annotated[
        str | None, o.option("--pred-from", "FORMAT", "The predictions' format; recognised if left out.")
    ],
    "from_format": Annotated[str | None, o.option("--from", "FORMAT", "The format of both.")],
    **o.READING,
}


def _for_each_side(from_format: str | None = None, **shared: Any) -> dict[str, Any]:
    return {"gt_format": from_format, "pred_format": from_format} | shared


def _figure(value: float) -> str:
    return f"{value:.4f}" if isinstance(value, float) else str(value)


def _evaluation(result: "rrcdata.Evaluation") -> Iterator[str]:
    yield f"Truth read as {result.gt_format}, predictions as {result.pred_format}."
    if result.lexicon:
        yield f"Texts corrected with the lexicon {result.lexicon}."
    for score in result.results:
        yield from ("", score.signature)
        yield from columns([(name, _figure(value)) for name, value in score.metrics.items()], "  ")


@o.command(_evaluation, o.LEXICON_LIMITS | SIDES | o.STRICT | o.FORCE)
def evaluate(
    truth: o.Gt,
    predictions: o.Pred,
    protocol: Annotated[list[str], o.option("--protocol", "PROTOCOL", f"{_PROTOCOL} May be repeated.")],
    per_image: Annotated[
        str | None, o.option("--per-image", "FILE", "Write each picture's figures as CSV or Parquet.")
    ] = None,
    report: Annotated[str | None, o.option("--report", "FILE.html", "Write a report of the errors.")] = None,
    report_limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many of the worst pictures it shows.")
    ] = 200,
    lexicon: Annotated[str | None, o.option("--lexicon", "FILE_OR_DIR", "Correct the texts with it first.")] = None,
    **shared: Any,
) -> "rrcdata.Evaluation":
    """Score predictions as the official scripts do."""
    return rrcdata.evaluate(
        truth,
        predictions,
        protocol=protocol,
        per_image=per_image,
        report=report,
        report_limit=report_limit,
        lexicon=lexicon,
        **_for_each_side(**shared),
    )


def _verdict(result: "rrcdata.Comparison") -> str:
    if result.interval is None:
        return "The pictures are too few to tell whether either is better."
    better = "A" if result.difference > 0 else "B"
    verdict = f"{better} is better" if result.p_value < 0.05 else "The difference may be chance"
    chance = "p < 0.0001" if result.p_value < 0.0001 else f"p = {result.p_value:.4f}"
    return f"{verdict}: {chance}, on {result.images} pictures."


def _comparison(result: "rrcdata.Comparison") -> Iterator[str]:
    def row(name: str, value: float, interval: tuple[float, float] | None) -> tuple[str, ...]:
        return name, f"{value: .4f}", f"{interval[0]: .4f} to {interval[1]:.4f}" if interval else " none"

    yield from dict.fromkeys([result.a.signature, result.b.signature])
    rows = [
        ("", f" {result.metric}", " 95% interval"),
        row("A", result.a.score, result.a.interval),
        row("B", result.b.score, result.b.interval),
        row("A - B", result.difference, result.interval),
    ]
    yield from columns(rows, "  ")
    yield _verdict(result)
    if result.most_different:
        pictures = [
            (each.id, _figure(each.a), _figure(each.b), f"{each.effect:+.4f}") for each in result.most_different
        ]
        yield from ["", *columns([("differing most", "A", "B", "share of A - B"), *pictures], "  ")]


@o.command(_comparison, SIDES)
def compare(
    truth: o.Gt,
    a: Annotated[str, o.argument("PRED_A", "One method's predictions.")],
    b: Annotated[str, o.argument("PRED_B", "The other's.")],
    protocol: Annotated[str, o.option("--protocol", "PROTOCOL", _PROTOCOL)],
    seed: o.Seed = 0,
    resamples: Annotated[int, o.option("--resamples", "N", "For the intervals and the p-value.")] = 10_000,
    **shared: Any,
) -> "rrcdata.Comparison":
    """Say whether the difference between two methods is real."""
    return rrcdata.compare(truth, a, b, protocol=protocol, seed=seed, resamples=resamples, **_for_each_side(**shared))


def _round_trip(result: "rrcdata.RoundTrip") -> Iterator[str]:
    verdict = "came back unchanged" if result.ok else "changed"
    yield f"{amount(result.images, result.regions)} of {result.format} {verdict} via {result.via}."
    yield from columns([(f"{name} changed", count) for name, count in result.changed.items()], "  ")
    for copy, original in zip(result.results, result.baseline, strict=False):
        yield from ("", copy.signature)
        rows = [(name, _figure(value), _figure(original.metrics[name])) for name, value in copy.metrics.items()]
        yield from columns([("", "copy", "original"), *rows], "  ")


@o.command(_round_trip, o.SOURCE)
def roundtrip(
    source: o.Src, via: Annotated[str, o.option("--via", "FORMAT", "The format to go through.")], **shared: Any
) -> "rrcdata.RoundTrip":
    """Show what a trip through a format changes."""
    return rrcdata.roundtrip(source, via=via, **shared)
