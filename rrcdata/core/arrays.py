"""Array types, and the few operations on ragged arrays that NumPy lacks."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Objects = NDArray[Any]  # strings or handles, with None for null


def objects(values: Sequence[Any]) -> Objects:
    return np.fromiter(values, dtype=object, count=len(values))


def filled(value: Any, length: int, dtype: Any = object) -> NDArray[Any]:
    """A read-only column of one value, which takes no memory."""
    return np.broadcast_to(np.array(value, dtype=dtype), (length,))


def is_filled(column: NDArray[Any]) -> bool:
    return len(column) > 0 and column.strides[0] == 0


def present(column: Objects) -> Mask:
    """Where a column is not null."""
    if is_filled(column):
        return np.full(len(column), column[0] is not None)
    mask: Mask = np.not_equal(column, np.array(None))
    return mask


def where_text(column: Objects, test: Callable[[str], object]) -> Mask:
    """Where a column has a text that passes the test. Texts repeat, so each is tested once."""
    values = column.tolist()
    passing = {value for value in set(values) if value is not None and test(value)}
    return np.array([value in passing for value in values], bool) if passing else np.zeros(len(values), bool)


def replaced(column: NDArray[Any], where: Mask | Ints, value: Any) -> NDArray[Any]:
    result = column.copy()
    result[where] = value
    return result


def offsets_of(counts: ArrayLike) -> Ints:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)]).astype(np.int64, copy=False)


def owners(offsets: Ints) -> Ints:
    """For each item, the number of the group that holds it."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: Ints, counts: Ints) -> Ints:
    """The ranges `start .. start + count`, one after another."""
    ends = np.cumsum(counts)
    index: Ints = np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + counts, counts)
    return index


def batches(offsets: Ints, size: int) -> Iterator[tuple[int, int]]:
    """Runs of whole groups with about `size` items each, to bound the memory of temporaries."""
    start, groups = 0, len(offsets) - 1
    while start < groups:
        stop = int(np.searchsorted(offsets, offsets[start] + size, side="right")) - 1
        stop = min(max(stop, start + 1), start + size, groups)
        yield start, stop
        start = stop


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """A quotient that is 0 where the denominator is, as in all the competition's scripts."""
    top, bottom = np.broadcast_arrays(np.asarray(numerator, np.float64), np.asarray(denominator, np.float64))
    quotient: Floats = np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)
    return quotient
