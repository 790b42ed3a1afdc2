"""Finding the names that come twice in a stream of batches, without keeping the names."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.columns import Blobs, Texts
from rrcdata.core.hashing import hashes_of

_LONGEST_RUN = 1 << 21  # joining longer ones would take much memory for little gain


def sorted_hashes(columns: Iterable[Texts]) -> Ints:
    """The hashes of all the names. They are joined in place, since a copy would be the job's peak of memory."""
    joined = array("q")
    for names in columns:
        joined.frombytes(hashes_of(names).tobytes())
    hashes = np.frombuffer(joined, np.int64)
    hashes.sort()
    return hashes


def repeated_hashes(columns: Iterable[Texts]) -> Ints:
    """The sorted hashes of the names that come more than once. With all the batches at hand, this beats `Repeats`."""
    hashes = sorted_hashes(columns)
    repeated: Ints = hashes[1:][hashes[1:] == hashes[:-1]]
    return repeated


def among(names: Texts, hashes: Ints) -> Mask:
    """Which names have one of these sorted hashes."""
    if not len(hashes):
        return np.zeros(len(names), bool)
    own = hashes_of(names)
    found: Mask = hashes[np.searchsorted(hashes, own).clip(max=len(hashes) - 1)] == own
    return found


class _Run(NamedTuple):
    hashes: Ints  # sorted
    rows: NDArray[np.uint32]


class Repeats:
    """Keeps a 64-bit hash and a row number for each name.

    Among ten million names, two share a hash once in 300,000 runs. The cost is then a refusal that names both, and
    since the hashes are salted anew for each process, the next run passes.
    """

    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._rows = 0

    def earlier(self, names: Texts | Blobs) -> Ints:
        """For each name, the row at which it first came, counted over all the batches; -1 if this is that row."""
        hashes = hashes_of(names)
        rows = self._rows + np.arange(len(hashes))
        self._rows += len(hashes)
        distinct, first, which = np.unique(hashes, return_index=True, return_inverse=True)
        known_rows = self._look_up(distinct)
        new = known_rows < 0
        first_rows = np.where(new, rows[first], known_rows)
        if new.any():
            self._add(_Run(distinct[new], first_rows[new].astype(np.uint32)))
        return np.where(first_rows[which] < rows, first_rows[which], -1)

    def rows_of(self, names: Texts) -> Ints:
        """For each name, the row at which it first came, or -1. It does not count as having come."""
        return self._look_up(hashes_of(names))

    def __copy__(self) -> "Repeats":
        other = Repeats()
        other._runs = self._runs.copy()
        other._rows = self._rows
        return other

    def _look_up(self, hashes: Ints) -> Ints:
        rows = np.full(len(hashes), -1)
        for run in self._runs:
            at = np.minimum(run.hashes.searchsorted(hashes), len(run.hashes) - 1)
            known = run.hashes[at] == hashes
            rows[known] = run.rows[at[known]]
        return rows

    def _add(self, run: _Run) -> None:
        """Runs of like length are joined, so that there are always few to search."""
        while self._runs and len(self._runs[-1].hashes) <= min(2 * len(run.hashes), _LONGEST_RUN):
            last = self._runs.pop()
            hashes = np.concatenate([last.hashes, run.hashes])
            order = np.argsort(hashes, kind="stable")
            run = _Run(hashes[order], np.concatenate([last.rows, run.rows])[order])
        self._runs.append(run)
