"""The least, the median, the mean and the greatest of values that come in batches, and are never held together."""

import math
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np

from rrcdata.core.arrays import Floats, Ints

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Distribution:
    """How some sizes or lengths in a `Summary` are spread.

    Attributes:
        min: The least value.
        median: The value in the middle.
        mean: The average.
        max: The greatest value.

    Example:
        >>> lengths = rrcdata.info("gt").text_length
        >>> lengths.min, lengths.median, lengths.max
        (2.0, 6.0, 8.0)
    """

    min: float
    median: float
    mean: float
    max: float


class SpreadFinder:
    """Takes the values twice: `count` finds the bins that the middle ones lie in, and `look_closer` finds those."""

    def __init__(self) -> None:
        self._bins: Counter[int] = Counter()
        self._sums: list[float] = []
        self._extremes: list[float] = []
        self._near_middle: Counter[float] = Counter()

    def count(self, values: Floats | Ints) -> None:
        """None of the values may be negative."""
        if len(values):
            self._bins.update(_counted(_bins_of(values)))
            self._sums.append(float(values.sum()))
            self._extremes += [float(values.min()), float(values.max())]

    def look_closer(self, values: Floats | Ints) -> None:
        if len(values):
            middle_bins = [_at_rank(self._bins, rank) for rank in self._middle_ranks]
            self._near_middle.update(_counted(values[np.isin(_bins_of(values), middle_bins)]))

    @property
    def _middle_ranks(self) -> tuple[int, int]:
        total = self._bins.total()
        return (total - 1) // 2, total // 2

    def spread(self) -> Distribution | None:
        if not self._bins:
            return None
        first_bin = _at_rank(self._bins, self._middle_ranks[0])
        below = sum(count for number, count in self._bins.items() if number < first_bin)
        low, high = (_at_rank(self._near_middle, rank - below) for rank in self._middle_ranks)
        mean = math.fsum(self._sums) / self._bins.total()
        return Distribution(min(self._extremes), (low + high) / 2, mean, max(self._extremes))


def _bins_of(values: Floats | Ints) -> Ints:
    """The first bits of a float sort as it does. These make 128 bins from any number to its double."""
    return (values + 0.0).view(np.int64) >> 45


def _counted(values: Floats | Ints) -> dict[Any, int]:
    distinct, counts = np.unique(values, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def _at_rank(counts: Counter[Number], rank: int) -> Number:
    """The value that this many stand before, once they are sorted."""
    values = sorted(counts)
    return values[bisect_right(list(accumulate(map(counts.__getitem__, values))), rank)]
