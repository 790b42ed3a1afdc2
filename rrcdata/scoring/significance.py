"""How far chance explains two methods' scores: intervals from a bootstrap, and a p-value from a permutation test."""

from collections.abc import Iterator

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.seeded import lot
from rrcdata.scoring.protocol import Counts
from rrcdata.scoring.running import Run

Interval = tuple[float, float]

ENOUGH = 6  # pictures; five that all favour one method do so by chance once in 16 times
DIGITS = 12  # of a difference, so that rounding errors do not count as one


def differing_pictures(a: Run, b: Run) -> Ints:
    unequal = [np.round(counts - b.tally.counts[name], DIGITS) != 0 for name, counts in a.tally.counts.items()]
    return np.flatnonzero(np.any(unequal, axis=0))


def bootstrap(a: Run, b: Run, resamples: int, seed: int) -> tuple[Floats, Floats]:
    """Each method's score on each resample of the pictures, which is the same for both."""
    pictures = len(a.paired.truth.pictures)
    random = _random(seed, "bootstrap")
    scores_a = []
    scores_b = []
    for rows in _blocks(resamples, pictures):
        draws = random.randint(pictures, size=(rows, pictures), dtype=np.int64)
        cells = draws + pictures * np.arange(rows)[:, None]  # in the flattened block, so that one count serves all rows
        weights = np.bincount(cells.ravel(), minlength=rows * pictures).reshape(rows, pictures).astype(np.float64)
        scores_a.append(_reweighed(a, weights))
        scores_b.append(_reweighed(b, weights))
    return np.concatenate(scores_a), np.concatenate(scores_b)


def interval_of(values: Floats) -> Interval:
    low, high = np.percentile(values, [2.5, 97.5]).tolist()
    return low, high


def p_value(a: Run, b: Run, differing: Ints, resamples: int, seed: int) -> float:
    """How often the scores are as far apart if the methods trade their results on some of the pictures.

    All the trades are tried where they are few. Otherwise the one that trades nothing is counted too, so it is never 0.
    """
    count = len(differing)
    observed = _gaps(a, b, differing, np.zeros((1, count)))[0]
    if 2**count <= resamples:
        trades = (np.arange(2**count)[:, None] >> np.arange(count)) & 1
        return float((_gaps(a, b, differing, trades.astype(np.float64)) >= observed).mean())
    random = _random(seed, "permutation")
    as_far = 1
    for rows in _blocks(resamples, count):
        drawn = random.randint(2, size=(rows, count), dtype=np.uint8).astype(np.float64)
        as_far += int((_gaps(a, b, differing, drawn) >= observed).sum())
    return max(as_far / (resamples + 1), 0.5 ** (count - 1))  # a lucky draw must not beat what all trades could show


def _gaps(a: Run, b: Run, differing: Ints, trades: Floats) -> Floats:
    """The distance between the two scores, for each row that marks the pictures to trade."""
    totals_a = {}
    totals_b = {}
    for name, counts_a in a.tally.counts.items():
        counts_b = b.tally.counts[name]
        gained = trades @ (counts_b[differing] - counts_a[differing])
        totals_a[name] = counts_a.sum() + gained
        totals_b[name] = counts_b.sum() - gained
    gaps: Floats = np.abs(_score(a, totals_a) - _score(b, totals_b)).round(DIGITS)
    return gaps


def _random(seed: int, purpose: str) -> np.random.RandomState:
    return np.random.RandomState(lot(seed, purpose) % 2**32)  # NumPy promises that this stream never changes


def _blocks(rows: int, width: int) -> Iterator[int]:
    """How many rows to draw at a time, to bound the memory."""
    step = max((1 << 20) // width, 1)
    return (min(step, rows - start) for start in range(0, rows, step))


def _reweighed(scored: Run, weights: Floats) -> Floats:
    return _score(scored, {name: weights @ counts for name, counts in scored.tally.counts.items()})


def _score(scored: Run, totals: Counts) -> Floats:
    return scored.protocol.ratios(totals)[scored.ranking]
