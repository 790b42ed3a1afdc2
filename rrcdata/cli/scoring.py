"""The command evaluate, and the options that it shares with compare and view."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.layout import columns, width_of
from rrcdata.cli.printing import ROWS_SHOWN, the_rest
from rrcdata.core.findings import plural
from rrcdata.core.printable import quoted_unit

TABLE_WIDTH = 120
SLICES_SHOWN = 30
VIDEOS_SHOWN = 30
PROTOCOL_HELP = "The rules to score by, as NAME or NAME:key=value. `rrcdata protocols` lists them."
Protocols = Annotated[list[str], o.option("--protocol", "PROTOCOL", PROTOCOL_HELP)]
Lexicon = Annotated[
    str | None,
    o.option("--lexicon", "PATH", "First correct the predicted texts with this word list, or this folder of lists."),
]
CONDITIONS: o.Shared = {
    **o.LEXICON_LIMITS,
    "min_confidence": Annotated[
        float | None, o.option("--min-confidence", "X", "Leave out the predictions whose confidence is below X.")
    ],
    "only_predicted": Annotated[
        bool, o.flag("--only-predicted", "Score only the pictures that have a result, even an empty one.")
    ],
}
SCORING: o.Shared = CONDITIONS | o.GT_FROM | o.PRED_FROM | o.BOTH_SIDES | o.STRICT | o.FORCE


def figure(value: float) -> str:
    """A ratio with four decimals, or a count as it is."""
    return f"{value:.4f}" if isinstance(value, float) else str(value)


def _evaluate_lines(result: "rrcdata.Evaluation") -> Iterator[str]:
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
    yield from columns((name, figure(value)) for name, value in score.metrics.items())
    if score.confusions:
        yield from ("", *_confusions(score))
    if score.metrics.get("videos", 0) > 1:
        yield from ("", *_each_video(score))
    own_slices = (piece for piece in result.slices if piece.signature == score.signature)
    for by, slices in groupby(own_slices, lambda piece: piece.by):
        yield from _slice_tables(by, list(slices))
    requirements = [required for required in result.requirements if required.signature == score.signature]
    if requirements:
        yield from ("", *map(_verdict, requirements))


def _slice_tables(by: str, slices: "list[rrcdata.Slice]") -> Iterator[str]:
    """A row for each slice. The columns that a terminal has no room for go on in a table below."""
    shown = slices[:SLICES_SHOWN]
    names = [by, *("(unknown)" if piece.value is None else piece.value for piece in shown)]
    tables = [[names]]  # each is a list of columns
    for metric in shown[0].metrics:
        figures = [metric, *(figure(piece.metrics[metric]) for piece in shown)]
        if len(tables[-1]) > 1 and _table_width([*tables[-1], figures]) > TABLE_WIDTH:
            tables.append([names])
        tables[-1].append(figures)
    for table in tables:
        yield from ("", *columns(zip(*table, strict=True)))
    yield from the_rest(len(slices), SLICES_SHOWN)


def _table_width(table: list[list[str]]) -> int:
    return sum(2 + max(map(width_of, column)) for column in table)


def _verdict(requirement: "rrcdata.Requirement") -> str:
    return f"  Required {requirement.condition}: {'met' if requirement.met else 'NOT met'}."


def _confusions(score: "rrcdata.Score") -> Iterator[str]:
    rows = [(pair.count, quoted_unit(pair.truth), quoted_unit(pair.predicted)) for pair in score.confusions]
    yield from columns([("times", "truth", "read as"), *rows[:ROWS_SHOWN]])
    if len(rows) > ROWS_SHOWN:
        yield f"  --json lists the commonest {len(rows)}"


def _each_video(score: "rrcdata.Score") -> Iterator[str]:
    from rrcdata.scoring.per_image import VIDEO_FIGURES  # on use, so that other commands start sooner

    rows = [(video["id"], *(figure(video[name]) for name in VIDEO_FIGURES)) for video in score.per_image()]
    yield from columns([("video", *VIDEO_FIGURES), *rows[:VIDEOS_SHOWN]])
    yield from the_rest(len(rows), VIDEOS_SHOWN, "--per-image writes them all")


_BY = "Also break the score down by split, folder, source, script, height or length."
_REQUIRE = "Exit with 1 unless this holds, as in 'hmean>=0.8'. Quote it for the shell."
_PER_IMAGE = "Write the figures of each picture or video to a .csv or .parquet file."
_REPORT = "Write a web page that shows the errors under the first protocol."
_REPORT_LIMIT = "How many of the worst pictures have their pixels in the report."


@o.command(_evaluate_lines, SCORING, files={"per_image": "the per-image figures", "report": "the report"})
def evaluate(
    truth: o.Gt,
    predictions: o.Pred,
    protocol: Protocols,
    by: Annotated[list[str] | None, o.option("--by", "WHAT", _BY)] = None,
    require: Annotated[list[str] | None, o.option("--require", "CONDITION", _REQUIRE)] = None,
    per_image: Annotated[str | None, o.option("--per-image", "FILE", _PER_IMAGE)] = None,
    report: Annotated[str | None, o.option("--report", "FILE.html", _REPORT)] = None,
    report_limit: Annotated[int, o.option("--report-limit", "N", _REPORT_LIMIT, min=0)] = 200,
    lexicon: Lexicon = None,
    **shared: Any,
) -> "rrcdata.Evaluation":
    """Score predictions as a benchmark's official script does.

    A protocol is one set of rules for scoring. `iou` asks whether each word was found, `e2e` whether it was also read
    correctly, and `cer` how many characters are wrong.

    Recall is the share of the true words that the model got right, and precision is the share of its predictions that
    are right. `hmean` combines the two. The line above each score spells out its settings. Pass that line to
    --protocol to repeat the score.

    Examples:
        # Score the finding of words, and their finding and reading.
        rrcdata evaluate gt pred --protocol iou --protocol e2e

        # Write a web page of the errors.
        rrcdata evaluate gt pred --protocol e2e --images images --report errors.html

        # Break the score down by the words' height, and fail if it is too low.
        rrcdata evaluate gt pred --protocol e2e --by height --require 'hmean>=0.6'
    """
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
        **o.for_each_side(**shared),
    )
