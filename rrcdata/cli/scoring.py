"""evaluate and roundtrip."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Any

import typer

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import amount, columns
from rrcdata.core.findings import plural
from rrcdata.core.printable import quoted_unit

_WIDTH = 120  # of a table, in characters
_PROTOCOL = "As NAME[:key=value,...]; `rrcdata protocols` lists them. May be repeated."
Protocols = Annotated[list[str], o.option("--protocol", "PROTOCOL", _PROTOCOL)]
Lexicon = Annotated[str | None, o.option("--lexicon", "FILE_OR_DIR", "Correct the texts with it first.")]
CONDITIONS: o.Shared = {
    "min_confidence": Annotated[
        float | None, o.option("--min-confidence", "X", "Leave out the predictions whose confidence is lower.")
    ],
    "only_predicted": Annotated[
        bool, o.flag("--only-predicted", "Score only the pictures that have a result, even an empty one.")
    ],
    **o.LEXICON_LIMITS,
}
SCORING: o.Shared = {
    **CONDITIONS,
    **o.GT_FROM,
    "pred_format": Annotated[
        str | None, o.option("--pred-from", "FORMAT", "The predictions' format; recognised if left out.")
    ],
    "from_format": Annotated[str | None, o.option("--from", "FORMAT", "The format of both.")],
    **o.READING,
    **o.STRICT,
    **o.FORCE,
}


def for_each_side(from_format: str | None = None, **shared: Any) -> dict[str, Any]:
    return {"gt_format": from_format, "pred_format": from_format} | shared


def _figure(value: float) -> str:
    return f"{value:.4f}" if isinstance(value, float) else str(value)


def _evaluation(result: "rrcdata.Evaluation") -> Iterator[str]:
    yield f"Truth read as {result.gt_format}, predictions as {result.pred_format}."
    if result.release:
        yield f"Release: {result.release}."
    if result.lexicon:
        yield f"Texts corrected with the lexicon {result.lexicon}."
    for score in result.results:
        yield from _score(score, result)


def _score(score: "rrcdata.Score", result: "rrcdata.Evaluation") -> Iterator[str]:
    yield from ("", score.signature)
    if score.images < result.gt_images or "only_predicted=true" in score.signature:
        yield f"  Scored on {score.images} of {plural(result.gt_images, 'picture')}."
    yield from columns([(name, _figure(value)) for name, value in score.metrics.items()], "  ")
    if score.confusions:
        yield from ("", *_confusions(score))
    if score.metrics.get("videos", 0) > 1:
        yield from ("", *_each_video(score))
    own = (each for each in result.slices if each.signature == score.signature)
    for by, slices in groupby(own, lambda each: each.by):
        yield from _slice_table(by, list(slices))
    if verdicts := [_verdict(each) for each in result.requirements if each.signature == score.signature]:
        yield from ("", *verdicts)


def _slice_table(by: str, slices: "list[rrcdata.Slice]") -> Iterator[str]:
    """A row for each slice. The columns that a terminal has no room for go on in a table below."""
    values = [by, *("(unknown)" if each.value is None else each.value for each in slices)]
    tables = [[values]]
    for name in slices[0].metrics:
        figures = [name, *(_figure(each.metrics[name]) for each in slices)]
        if len(tables[-1]) > 1 and sum(2 + max(map(len, column)) for column in [*tables[-1], figures]) > _WIDTH:
            tables.append([values])
        tables[-1].append(figures)
    for table in tables:
        yield from ("", *columns(list(zip(*table, strict=True)), "  "))


def _verdict(requirement: "rrcdata.Requirement") -> str:
    return f"  Required {requirement.condition}: {'met' if requirement.met else 'NOT met'}."


def _confusions(score: "rrcdata.Score") -> Iterator[str]:
    rows = [(each.count, *map(quoted_unit, (each.truth, each.predicted))) for each in score.confusions]
    yield from columns([("times", "truth", "read as"), *rows], "  ")


def _each_video(score: "rrcdata.Score") -> Iterator[str]:
    from rrcdata.scoring.per_image import VIDEO_FIGURES  # on use, so that other commands start sooner

    rows = [(row["id"], *(_figure(row[name]) for name in VIDEO_FIGURES)) for row in score.per_image()]
    yield from columns([("video", *VIDEO_FIGURES), *rows], "  ")


@o.command(_evaluation, SCORING)
def evaluate(
    truth: o.Gt,
    predictions: o.Pred,
    protocol: Protocols,
    by: Annotated[
        list[str] | None,
        o.option("--by", "WHAT", "Slice by split, folder, source, script, height or length. May be repeated."),
    ] = None,
    require: Annotated[
        list[str] | None,
        o.option("--require", "CONDITION", "Exit with 1 unless it is met, as in 'hmean>=0.8'. May be repeated."),
    ] = None,
    per_image: Annotated[
        str | None, o.option("--per-image", "FILE", "Write each picture's or video's figures as CSV or Parquet.")
    ] = None,
    report: Annotated[str | None, o.option("--report", "FILE.html", "Write a report of the errors.")] = None,
    report_limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many of the worst pictures have their pixels in it.")
    ] = 200,
    lexicon: Lexicon = None,
    **shared: Any,
) -> "rrcdata.Evaluation":
    """Score predictions as the official scripts do."""
    return rrcdata.evaluate(
        truth,
        predictions,
        protocol=protocol,
        by=by,
        require=require,
        per_image=per_image,
        report=report,
        report_limit=report_limit,
        lexicon=lexicon,
        **for_each_side(**shared),
    )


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
