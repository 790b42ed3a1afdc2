"""evaluate, compare and roundtrip."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

import rrcdata
from rrcdata.cli import common as c
from rrcdata.cli.lexicons import MaxDistance, Unmatched

if TYPE_CHECKING:
    from rrcdata.scoring.comparison import Comparison
    from rrcdata.scoring.evaluation import Evaluation
    from rrcdata.scoring.roundtrip import RoundTrip

PredFrom = Annotated[str | None, c.option("--pred-from", "FORMAT", "The predictions' format; recognised if left out.")]
BothFrom = Annotated[str | None, c.option("--from", "FORMAT", "The format of both.")]
_PROTOCOL = "As NAME[:key=value,...]; `rrcdata protocols` lists them."


def evaluate(
    truth: c.Gt,
    predictions: c.Pred,
    protocol: Annotated[list[str], c.option("--protocol", "PROTOCOL", f"{_PROTOCOL} May be repeated.")],
    gt_from: c.GtFrom = None,
    pred_from: PredFrom = None,
    from_format: BothFrom = None,
    per_image: Annotated[
        str | None, c.option("--per-image", "FILE", "Write each picture's figures as CSV or Parquet.")
    ] = None,
    report: Annotated[str | None, c.option("--report", "FILE.html", "Write a report of the errors.")] = None,
    report_limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many of the worst pictures it shows.")
    ] = 200,
    lexicon: Annotated[str | None, c.option("--lexicon", "FILE_OR_DIR", "Correct the texts with it first.")] = None,
    images: c.Images = None,
    max_distance: MaxDistance = None,
    unmatched: Unmatched = "keep",
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    strict: c.Strict = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Score predictions as the official scripts do."""
    result = rrcdata.evaluate(
        truth,
        predictions,
        protocol=protocol,
        gt_format=gt_from or from_format,
        pred_format=pred_from or from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        images=images,
        per_image=per_image,
        report=report,
        report_limit=report_limit,
        lexicon=lexicon,
        max_distance=max_distance,
        unmatched=unmatched,
        strict=strict,
        force=force,
    )
    c.finish(result, json, _evaluation)


def figure(value: float) -> str:
    return f"{value:.4f}" if isinstance(value, float) else str(value)


def _evaluation(result: "Evaluation") -> Iterator[str]:
    yield f"Truth read as {result.gt_format}, predictions as {result.pred_format}."
    if result.lexicon:
        yield f"Texts corrected with the lexicon {result.lexicon}."
    for score in result.results:
        yield from ("", score.signature)
        yield from c.columns([(name, figure(value)) for name, value in score.metrics.items()], "  ")


def compare(
    truth: c.Gt,
    a: Annotated[str, c.argument("PRED_A", "One method's predictions.")],
    b: Annotated[str, c.argument("PRED_B", "The other's.")],
    protocol: Annotated[str, c.option("--protocol", "PROTOCOL", _PROTOCOL)],
    seed: c.Seed = 0,
    resamples: Annotated[int, c.option("--resamples", "N", "Of the bootstrap.")] = 10_000,
    gt_from: c.GtFrom = None,
    pred_from: PredFrom = None,
    from_format: BothFrom = None,
    images: c.Images = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    json: c.Json = False,
) -> None:
    """Say whether the difference between two methods is real."""
    result = rrcdata.compare(
        truth,
        a,
        b,
        protocol=protocol,
        seed=seed,
        resamples=resamples,
        gt_format=gt_from or from_format,
        pred_format=pred_from or from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        images=images,
    )
    c.finish(result, json, _comparison)


def _comparison(r: "Comparison") -> Iterator[str]:
    yield from dict.fromkeys([r.a.signature, r.b.signature])
    rows = [("A", r.a.score, r.a.interval), ("B", r.b.score, r.b.interval), ("A - B", r.difference, r.interval)]
    cells = [(name, f"{value: .4f}", f"{low: .4f} to {high:.4f}") for name, value, (low, high) in rows]
    yield from c.columns([("", f" {r.metric}", " 95% interval"), *cells], "  ")
    verdict = f"{'A' if r.difference > 0 else 'B'} is better" if r.p_value < 0.05 else "The difference may be chance"
    yield f"{verdict}: p = {r.p_value:.4f}, from {r.resamples} resamples of {r.images} pictures."
    if r.most_different:
        pictures = [(each.id, figure(each.a), figure(each.b), f"{each.effect:+.4f}") for each in r.most_different]
        yield from ["", *c.columns([("differing most", "A", "B", "share of A - B"), *pictures], "  ")]


def roundtrip(
    source: c.Src,
    via: Annotated[str, c.option("--via", "FORMAT", "The format to go through.")],
    from_format: c.From = None,
    images: c.Images = None,
    image_size: c.ImageSize = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    json: c.Json = False,
) -> None:
    """Show what a trip through a format changes."""
    result = rrcdata.roundtrip(
        source,
        via=via,
        from_format=from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        images=images,
        image_size=image_size,
    )
    c.finish(result, json, _round_trip)


def _round_trip(result: "RoundTrip") -> Iterator[str]:
    verdict = "came back unchanged" if result.ok else "changed"
    yield f"{c.amount(result.images, result.regions)} of {result.format} {verdict} via {result.via}."
    yield from c.columns([(f"{name} changed", count) for name, count in result.changed.items()], "  ")
    for copy, original in zip(result.results, result.baseline, strict=False):
        yield from ("", copy.signature)
        rows = [(name, figure(value), figure(original.metrics[name])) for name, value in copy.metrics.items()]
        yield from c.columns([("", "copy", "original"), *rows], "  ")
