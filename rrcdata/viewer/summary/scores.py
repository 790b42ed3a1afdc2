"""The summary of a score."""

from collections.abc import Iterator, Sequence

from rrcdata.scoring.running import Run
from rrcdata.viewer.judging.verdicts import Verdicts
from rrcdata.viewer.summary.cause_table import cause_table
from rrcdata.viewer.summary.glossary import term_for
from rrcdata.viewer.summary.other_tables import confusions, edit_table, mask_table, video_table
from rrcdata.viewer.summary.recall_bars import recall_bars
from rrcdata.viewer.summary.sections import Figure, Figures, Section
from rrcdata.viewer.summary.thresholds import threshold_for
from rrcdata.viewer.summary.wording import fraction, number

_SIZES = ("lead", "large", "small")


def score_sections(runs: Sequence[Run], verdicts: Verdicts) -> list[Section]:
    """The figures of all the runs, and then the errors of the first, whose verdicts these are."""
    return [*map(_figures, runs), *_errors(runs[0], verdicts)]


def _figures(run: Run) -> Figures:
    figures = sorted((_figure(run, key) for key in run.metrics), key=lambda figure: _SIZES.index(figure.size))
    return Figures(title=f"Scores under {run.protocol.name}", figures=figures, code=run.signature)


def _figure(run: Run, key: str) -> Figure:
    name, meaning = term_for(key, run.protocol.name)
    value = run.metrics[key]
    if key in run.tally.counts:
        return Figure(name, number(value), key, meaning, "small")
    if key == run.ranking:
        name += ", lower is better" if run.protocol.lower_is_better else ""
        return Figure(name, fraction(value), key, meaning, "lead")
    if key == "threshold":
        return Figure(name, threshold_for(run, value), key, meaning)
    return Figure(name, fraction(value), key, meaning)


def _errors(run: Run, verdicts: Verdicts) -> Iterator[Section]:
    tally = run.tally
    has_regions = len(verdicts.words) or len(verdicts.detections)
    if has_regions and verdicts.with_outcome("error").any():
        yield cause_table(run, verdicts)
    if tally.edits:
        yield edit_table(run, tally.edits)
    if run.protocol.kind == "pixels":
        yield mask_table(run)
    if tally.videos:
        yield video_table(run)
    if run.confusions:
        yield confusions(run)
    yield from recall_bars(run, verdicts)
