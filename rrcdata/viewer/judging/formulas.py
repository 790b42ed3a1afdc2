"""Sums and differences of a score's counts, such as "gt_care − matched": in all, by group, or region by region."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats
from rrcdata.scoring.running import Run
from rrcdata.scoring.sums import Groups

_SIGNS = {"+": 1, "−": -1}


class OfRegions(NamedTuple):
    words: Floats
    detections: Floats


def keys_in(formula: str) -> list[str]:
    return formula.split()[::2]


def in_all(formula: str, run: Run) -> Any:
    return _worked_out(formula, run.metrics.__getitem__)


def by_group(formula: str, run: Run, groups: Groups) -> Any:
    shares = run.tally.shares
    return _worked_out(formula, lambda key: shares[key].by_group(groups))


def by_region(formula: str, run: Run) -> OfRegions:
    words = len(run.tally.cared)
    group = np.arange(words + len(run.tally.kept))  # each region is a group of its own
    values = by_group(formula, run, Groups(group[:words], group[words:], len(group)))
    return OfRegions(values[:words], values[words:])


def _worked_out(formula: str, value_of: Callable[[str], Any]) -> Any:
    signs = ["+", *formula.split()[1::2]]
    return sum(_SIGNS[sign] * value_of(key) for sign, key in zip(signs, keys_in(formula), strict=True))
