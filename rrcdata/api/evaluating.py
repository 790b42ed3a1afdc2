"""`evaluate`. Its lexicon, slices, gates and report are imported on use, so that a plain score starts sooner."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, Unpack

from rrcdata.api.measuring import (
    Measure,
    Predictions,
    ScoringKeywords,
    given_conditions,
    measures_of,
    optional_lexicon,
    reading_keywords,
    release_of,
)
from rrcdata.core.boundary import Count, public
from rrcdata.core.findings import Log
from rrcdata.core.options import as_list, choose
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, staged_together
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.results import Input
from rrcdata.scoring.empty_truth import check_something_scored
from rrcdata.scoring.evaluation import Evaluation, Slice, score_of
from rrcdata.scoring.loading import load_paired
from rrcdata.scoring.per_image import per_image_file
from rrcdata.scoring.running import Run
from rrcdata.tools.lexicon.results import LexiconInput

if TYPE_CHECKING:
    from rrcdata.scoring.requiring import Gate

SLICINGS = ("split", "folder", "source", "script", "height", "length")


@public
def evaluate(
    truth: Input,
    predictions: Input,
    *,
    protocol: str | Sequence[str],
    gt_format: str | None = None,
    pred_format: str | None = None,
    lexicon: LexiconInput | None = None,
    by: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    per_image: StrPath | None = None,
    report: StrPath | None = None,
    report_limit: Count = 200,
    strict: bool = False,
    force: bool = False,
    **shared: Unpack[ScoringKeywords],
) -> Evaluation:
    """Score one method's predictions against the true labels, as a benchmark's official script does.

    Args:
        truth: The true labels.
        predictions: What the method found.
        protocol: The rules to score by, such as `"iou"` for outlines or `"e2e"` for outlines and texts. Give a name,
            perhaps with options, or a list of several. The command `rrcdata protocols` lists them.
        lexicon: The words to correct the predicted texts with before scoring, as `lexicon.apply()` does.
        by: Also scores each slice of the data, by `"split"`, `"folder"`, `"source"`, `"script"`, `"height"` or
            `"length"`.
        require: Conditions such as `"hmean>=0.8"`. One that is not met is an error among the findings, so that `ok` is
            false.
        per_image: A `.csv` or `.parquet` file to write each picture's figures to.
        report: An HTML file to write, which shows the errors under the first protocol.
        report_limit: How many of the worst pictures have their pixels in that report.

    Returns:
        An `Evaluation`.

    Example:
        >>> result = rrcdata.evaluate("gt", "pred", protocol="iou")
        >>> [round(result.metrics[name], 3) for name in ("precision", "recall", "hmean")]
        [0.75, 0.8, 0.774]
    """
    options = ReadOptions.of(reading_keywords(shared))
    plain = measures_of(protocol, given_conditions(shared), has_lexicon=lexicon is not None)
    options = plain[0].conditions.applied_to(options)
    slicings = list(dict.fromkeys(choose(each, SLICINGS, "slicing") for each in as_list(by)))
    gates = _gates(as_list(require), plain)
    words = optional_lexicon(lexicon, options)
    measures = [measure.under_lexicons([words])[0] for measure in plain]

    log = Log()
    sides = [(truth, gt_format), (predictions, pred_format)]
    protocols = [measure.protocol for measure in measures]
    (paired,), release = load_paired(sides, protocols, options, log, has_lexicon=words is not None)
    method = Predictions(paired)
    runs = list(map(method.score, measures))
    log.extend(method.findings)
    for finished in runs:
        check_something_scored(finished, truth, log)
    slices = _slices(runs, slicings, log)
    log.check(strict=strict)

    sources = chain(origins([paired.truth, paired.found]), words.paths if words else ())
    _Files(per_image, report, report_limit, strict, force).write(runs, sources, options, log)
    # Only now, since a condition that is not met must not hold back the files.
    requirements = tuple(gate.judge(runs[gate.position], log) for gate in gates)
    correction = measures[0].correction
    scores = tuple(map(score_of, runs))
    return Evaluation(
        findings=log.findings,
        signature=scores[0].signature,
        metrics=scores[0].metrics,
        confusions=scores[0].confusions,
        images=scores[0].images,
        gt_images=len(paired.truth.pictures),
        results=scores,
        slices=slices,
        requirements=requirements,
        gt_format=paired.truth.format,
        pred_format=paired.found.format,
        lexicon=correction.description if correction else None,
        release=release_of(release, runs, paired),
    )


def _slices(runs: list[Run], slicings: list[str], log: Log) -> tuple[Slice, ...]:
    if not slicings:
        return ()
    from rrcdata.scoring.slicing import slices_of

    return slices_of(runs, slicings, log)


def _gates(conditions: Sequence[str], measures: list[Measure]) -> "list[Gate]":
    if not conditions:
        return []
    from rrcdata.scoring.requiring import gates_of

    return gates_of(conditions, [(measure.protocol, measure.options) for measure in measures])


class _Files(NamedTuple):
    """What an evaluation writes: both files, or neither."""

    per_image: StrPath | None
    report: StrPath | None
    report_limit: int
    strict: bool
    force: bool

    def write(self, runs: list[Run], sources: Iterable[str], options: ReadOptions, log: Log) -> None:
        if not self.per_image and not self.report:
            return
        paths = [path for path in (self.per_image, self.report) if path]
        with staged_together(
            paths, log, single_file=True, force=self.force, strict=self.strict, sources=sources
        ) as outs:
            if self.per_image:
                table = outs[0]
                table.write(table.main, per_image_file(runs, table.main))
            if self.report:
                from rrcdata.viewer.reports import results_page

                page = outs[-1]
                page.write(page.main, results_page(runs, self.report_limit, log, has_images=bool(options.images)))
