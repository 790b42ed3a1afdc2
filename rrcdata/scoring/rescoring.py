"""A run's score on other selections of its pictures, without pairing any region again.

Most scores follow from the sums of the pictures' counts. A pooled one follows from the ranking of all detections.
Under a protocol for videos, a whole video stands in the place of a picture.
"""

from collections.abc import Iterator

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.scoring.protocol import Counts
from rrcdata.scoring.ranking import Ranking
from rrcdata.scoring.running import Run

DIGITS = 12  # of a difference, so that rounding errors do not count as one


def reweighed(run: Run, weights: Floats) -> Floats:
    """The score for each row of weights, which say how often every picture counts."""
    totals = {name: weights @ counts for name, counts in run.tally.counts.items()}
    if not run.protocol.pooled:
        return _score(run, totals)
    ranking = run.ranked_hits
    times = weights.astype(np.int32)
    scores = [
        run.protocol.pooled(ranking.hit, times[rows].take(ranking.picture, axis=1), totals["gt_care"][rows])
        for rows in blocks(len(weights), len(ranking.hit))
    ]
    return np.concatenate(scores)


def traded(a: Run, b: Run, pictures: Ints, trades: Floats) -> Floats:
    """A's score with B's results on some pictures. Each row of `trades` has a 1 for those of `pictures` to take."""
    if a.protocol.pooled:
        return _traded_rankings(a, b, pictures, trades)
    totals = {}
    for name, counts in a.tally.counts.items():
        totals[name] = counts.sum() + trades @ (b.tally.counts[name][pictures] - counts[pictures])
    return _score(a, totals)


def traded_singly(a: Run, b: Run, pictures: Ints) -> Floats:
    """For each of these pictures, A's score with B's result on that one alone."""
    if a.protocol.pooled:
        count = len(pictures)
        scores = np.zeros(count)
        for rows in blocks(count, count):
            one_each = np.eye(rows.stop - rows.start, count, k=rows.start)
            scores[rows] = _traded_rankings(a, b, pictures, one_each)
        return scores
    totals = {name: counts.sum() - counts + b.tally.counts[name] for name, counts in a.tally.counts.items()}
    return _score(a, totals)[pictures]


def differing_pictures(a: Run, b: Run) -> Ints:
    unequal = [np.round(counts - b.tally.counts[name], DIGITS) != 0 for name, counts in a.tally.counts.items()]
    differing = np.any(unequal, axis=0)
    if a.protocol.pooled:
        differing[_ranked_otherwise(a.ranked_hits, b.ranked_hits, ~differing)] = True
    return np.flatnonzero(differing)


def blocks(rows: int, width: int) -> Iterator[slice]:
    """The rows of a matrix, in runs that are small enough to bound the memory."""
    step = max((1 << 20) // max(width, 1), 1)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def _score(run: Run, totals: Counts) -> Floats:
    return run.protocol.ratios(totals)[run.ranking]


def _ranked_otherwise(a: Ranking, b: Ranking, alike: Mask) -> Ints:
    """Of the pictures whose counts are alike, those that differ in a confidence or in which detections hit."""
    a = a.take(np.flatnonzero(alike[a.picture])).by_picture()
    b = b.take(np.flatnonzero(alike[b.picture])).by_picture()
    unequal: Mask = (a.confidence != b.confidence) | (a.hit != b.hit)
    return a.picture[unequal]


def _traded_rankings(a: Run, b: Run, pictures: Ints, trades: Floats) -> Floats:
    """The two rankings are joined rank by rank, since one method's confidences say nothing of another's."""
    assert a.protocol.pooled
    ours = a.ranked_hits
    theirs = b.ranked_hits
    order = np.argsort(np.concatenate([np.arange(len(ours.hit)), np.arange(len(theirs.hit))]), kind="stable")
    hit = np.concatenate([ours.hit, theirs.hit])[order]
    column = np.concatenate([ours.picture, a.units + theirs.picture])[order]
    words = a.tally.counts["gt_care"].sum()
    scores = []
    for rows in blocks(len(trades), len(hit) + a.units):
        taken = np.zeros((len(trades[rows]), a.units), np.int32)
        taken[:, pictures] = trades[rows]
        times = np.hstack([1 - taken, taken]).take(column, axis=1)
        scores.append(a.protocol.pooled(hit, times, words))
    return np.concatenate(scores)
