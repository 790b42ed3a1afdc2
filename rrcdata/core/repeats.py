"""Finding the names that come twice in a stream of batches, without keeping the names."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import Ints

_LONGEST_RUN = 1 << 21  # joining longer ones would take much memory for little gain


class _Run(NamedTuple):
    hashes: Ints  # sorted
    rows: NDArray[np.uint32]


class Repeats:
    """Keeps a 64-bit hash and a row number for each name.

    Among ten million names, two share a hash once in 300,000 runs. The cost is then a refusal that names both, and
    since Python salts its hashes anew for each process, the next run passes.
    """

    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._rows = 0

    def earlier(self, names: Iterable[str | None]) -> Ints:
        """For each name, the row at which it first came, counted over all the batches; -1 if this is that row."""
        hashes = np.fromiter(map(hash, names), np.int64)
        rows = self._rows + np.arange(len(hashes))
        self._rows += len(hashes)
        distinct, first, which = np.unique(hashes, return_index=True, return_inverse=True)
        first_rows = rows[first]
        new = np.ones(len(distinct), bool)
        for run in self._runs:
            at = np.searchsorted(run.hashes, distinct).clip(max=len(run.hashes) - 1)
            known = run.hashes[at] == distinct
            first_rows[known] = run.rows[at[known]]
            new &= ~known
        if new.any():
            self._add(_Run(distinct[new], first_rows[new].astype(np.uint32)))
        return np.where(first_rows[which] < rows, first_rows[which], -1)

    def _add(self, run: _Run) -> None:
        """Runs of like length are joined, so that there are always few to search."""
        while self._runs and len(self._runs[-1].hashes) <= min(2 * len(run.hashes), _LONGEST_RUN):
            last = self._runs.pop()
            hashes = np.concatenate([last.hashes, run.hashes])
            order = np.argsort(hashes, kind="stable")
            run = _Run(hashes[order], np.concatenate([last.rows, run.rows])[order])
        self._runs.append(run)
