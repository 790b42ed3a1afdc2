"""Precision and recall at the minimum confidences that there is time to try."""

import math
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked, ratio
from rrcdata.scoring.protocol import f_measure
from rrcdata.scoring.running import Run
from rrcdata.scoring.sweeping import Sweep

# How many regions may be scored again in one sweep. That takes a second or two, and unlike a clock it is repeatable.
_BUDGET = 1_000_000
_COARSE = 24  # thresholds
_FINE = 512


class Figures(NamedTuple):
    """One entry for each threshold. They are confidences that occur, in ascending order."""

    threshold: Floats
    recall: Floats
    precision: Floats
    hmean: Floats

    @property
    def best(self) -> int:
        """Of equals, the highest threshold."""
        return len(self.hmean) - 1 - int(self.hmean[::-1].round(12).argmax())


class Trials(NamedTuple):
    line: Figures
    candidates: Figures  # for the best threshold; these are always on all the pictures
    is_complete: bool = True  # every confidence was tried
    stride: int = 1  # the line is on one picture in so many


def prefix_of(run: Run) -> str:
    """Of the keys of the precision, the recall and the H-mean that go with the ranking metric."""
    return run.ranking.removesuffix("hmean") if run.ranking.endswith("hmean") else ""


def from_ranking(run: Run) -> Trials:
    """Where matching goes by confidence, dropping the weakest detections changes no other match."""
    confidence, hit, _ = run.ranked_hits
    last_of_equals = np.flatnonzero(np.append(np.diff(confidence) != 0, True))[::-1]
    hits = np.cumsum(hit)[last_of_equals]
    figures = f_measure(hits / (last_of_equals + 1), ratio(hits, run.tally.cared.sum()))
    line = Figures(confidence[last_of_equals], **figures)
    return Trials(line, line)


def by_scoring_again(run: Run) -> Trials:
    """Every confidence if that is affordable. Else a coarse line, and then a closer look round its best point."""
    confidences = np.unique(run.paired.found.regions.confidence.to_numpy(np.nan))
    every = np.ones(run.units, bool)
    whole = Sweep.of(run, confidences, every)
    if _effort(whole) <= 2 or len(confidences) <= 2:
        line = _figures(whole)
        return Trials(line, line)

    coarse = _spread(confidences, _COARSE)
    stride = math.ceil(_effort(Sweep.of(run, coarse, every)))
    sample = _sample(run, stride)
    line = _figures(Sweep.of(run, coarse, sample))
    if sample.all() and len(coarse) == len(confidences):
        return Trials(line, line)
    closer = _figures(_sweep_round(run, line, confidences))
    if not sample.all():
        return Trials(line, closer, is_complete=False, stride=stride)
    line = _joined(line, closer)
    return Trials(line, line, is_complete=False)


def _effort(sweep: Sweep) -> float:
    """As a share of the budget."""
    return int(sweep.sizes.sum()) * sweep.run.protocol.slowness / _BUDGET


def _sample(run: Run, stride: int) -> Mask:
    """About one picture in so many, or all if they are too few to speak for each other."""
    if run.units < 10 * stride:
        return np.ones(run.units, bool)
    return marked(np.random.default_rng(0).permutation(run.units)[::stride], run.units)


def _sweep_round(run: Run, line: Figures, confidences: Floats) -> Sweep:
    """The best threshold, the lowest, which costs nothing, and as many between the best's neighbours as fit."""
    best = line.best
    low = line.threshold[max(best - 1, 0)]
    high = line.threshold[min(best + 1, len(line.threshold) - 1)]
    near = confidences[(confidences >= low) & (confidences <= high)]
    every = np.ones(run.units, bool)
    least = Sweep.of(run, np.unique(line.threshold[[0, best]]), every)
    for count in (_FINE, _FINE // 8, _FINE // 64):
        sweep = Sweep.of(run, np.union1d(least.thresholds, _spread(near, count)), every)
        if _effort(sweep) <= max(1, 2 * _effort(least)):
            return sweep
    return least


def evenly_spaced(length: int, count: int) -> Ints:
    """At most so many positions, with the first and the last."""
    return np.unique(np.linspace(0, length - 1, count).round().astype(np.int64))


def _spread(values: Floats, count: int) -> Floats:
    return values[evenly_spaced(len(values), count)]


def _figures(sweep: Sweep) -> Figures:
    ratios = sweep.run.protocol.ratios(sweep.counts())
    prefix = prefix_of(sweep.run)
    return Figures(sweep.thresholds, ratios[prefix + "recall"], ratios[prefix + "precision"], ratios[prefix + "hmean"])


def _joined(first: Figures, second: Figures) -> Figures:
    columns = [np.concatenate(both) for both in zip(first, second, strict=True)]
    _, distinct = np.unique(columns[0], return_index=True)
    return Figures(*(column[distinct] for column in columns))
