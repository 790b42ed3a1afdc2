"""The precision-recall curve, and the minimum confidence that gives the best H-mean."""

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.scoring.running import Run
from rrcdata.viewer.summary.sections import Curve, Point
from rrcdata.viewer.summary.thresholds import threshold_for, thresholds_for
from rrcdata.viewer.summary.trials import Figures, Trials, by_scoring_again, evenly_spaced, from_ranking, prefix_of

_MOST_POINTS = 400


def curve_section(run: Run) -> Curve | None:
    """None where the detections have no confidences, or the protocol no recall. It may take seconds."""
    if run.protocol.kind != "scene" or "recall" not in run.metrics:
        return None
    if not run.tally.kept.any() or not run.paired.found.regions.scored.all():
        return None
    is_sorted = run.protocol.pooled or getattr(run.options, "confidences", False)
    trials = from_ranking(run) if is_sorted else by_scoring_again(run)
    line = trials.line
    shown = np.append(evenly_spaced(len(line.threshold), _MOST_POINTS), line.best)
    best = _best(run, trials.candidates)
    return Curve(
        title="Precision against recall",
        points=_points(run, line, np.unique(shown)[::-1]),
        best=best,
        code=f"--min-confidence {best.threshold}",
        note=_note(run, trials, best),
    )


def _best(run: Run, candidates: Figures) -> Point:
    metrics = run.metrics
    if "threshold" in metrics:  # the protocol's own figures are those of its best rank, also under a minimum
        return Point(
            metrics["recall"], metrics["precision"], metrics["hmean"], threshold_for(run, metrics["threshold"])
        )
    return _points(run, candidates, np.array([candidates.best]))[0]


def _points(run: Run, figures: Figures, index: Ints) -> list[Point]:
    thresholds, recall, precision, hmean = (column[index].tolist() for column in figures)
    return list(map(Point, recall, precision, hmean, thresholds_for(run, thresholds)))


def _note(run: Run, trials: Trials, best: Point) -> str:
    sentences = ["The threshold was chosen on these same pictures, so its score flatters."]
    if not trials.is_complete:
        sentences.append(f"It is the best of the {len(trials.candidates.threshold)} that were tried on all of them.")
    if trials.stride > 1:
        sentences.append(f"The line is an estimate from one picture in {trials.stride}.")
    if run.ranking != "hmean":
        sentences.append(f"The H-mean here is the metric {prefix_of(run)}hmean.")
    if best.hmean > trials.candidates.hmean.max() + 1e-9:
        sentences.append("The best rank lies among detections of equal confidence, so its point is off the line.")
    return " ".join(sentences)
