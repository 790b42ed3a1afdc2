"""Counts as bars, whose labels say exactly what each holds."""

from collections.abc import Mapping

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.viewer.summary.sections import Bar
from rrcdata.viewer.summary.wording import number

_RANGES = 11  # and one for all beyond
_ROUND_WIDTHS = [digit * 10.0**power for power in range(-4, 16) for digit in (1, 2, 5)]


def bars_of(counts: Mapping[str, int]) -> list[Bar]:
    most = max([1, *counts.values()])
    return [Bar(label, count / most, number(count)) for label, count in counts.items()]


def histogram(values: Floats | Ints) -> list[Bar]:
    """Ranges of a round width from the least value to the 99th percentile, and one for all beyond."""
    if not len(values):
        return []
    values = values.astype(np.float64).round(6)  # a difference of two coordinates may fall just short of a whole number
    are_whole = bool((values % 1 == 0).all())
    least = values.min()
    top = np.percentile(values, 99, method="higher")
    widths = [width for width in _ROUND_WIDTHS if width >= 1 or (top <= 1 and not are_whole)]
    width = next((width for width in widths if top // width - least // width < _RANGES), top)

    first = int(np.floor(np.round(least / width, 6)))
    last = int(np.floor(np.round(top / width, 6)))
    edges = (np.arange(first, last + 2) * width).round(6).tolist()
    *within, beyond = np.bincount(np.digitize(values, edges[1:]), minlength=len(edges)).tolist()
    counts = {_label(edges[i], edges[i + 1], are_whole): count for i, count in enumerate(within)}
    if beyond:
        counts[f"{_plain(edges[-1])} and more"] = beyond
    return bars_of(counts)


def _label(start: float, stop: float, are_whole: bool) -> str:
    if not are_whole:
        return f"{_plain(start)} to under {_plain(stop)}"
    return _plain(start) if stop == start + 1 else f"{_plain(start)}–{_plain(stop - 1)}"


def _plain(value: float) -> str:
    return np.format_float_positional(value, trim="-")
