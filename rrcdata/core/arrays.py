"""Array types, and the few operations on ragged arrays that NumPy lacks."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Objects = NDArray[Any]  # handles, or what a few rows have in common; None for null


def objects(values: Sequence[Any]) -> Objects:
    return np.fromiter(values, dtype=object, count=len(values))


def filled(value: Any, length: int, dtype: Any = object) -> NDArray[Any]:
    """A read-only column of one value, which takes no memory."""
    return np.broadcast_to(np.fromiter([value], dtype), (length,))


def is_filled(column: NDArray[Any]) -> bool:
    return len(column) > 0 and column.strides[0] == 0


def taken(column: NDArray[Any], key: slice | Ints) -> NDArray[Any]:
    """Some rows of a column. One that takes no memory stays so."""
    if is_filled(column) and not isinstance(key, slice):
        return np.broadcast_to(column[:1], (len(key),))
    return column[key]


def joined(columns: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """The columns one after another. If all are `filled` with the same value, so is the result."""
    parts = [column for column in columns if len(column)]
    if parts and all(is_filled(column) and column[0] == parts[0][0] for column in parts):
        return np.broadcast_to(parts[0][:1], (sum(map(len, parts)),))
    return np.concatenate(columns)


def distinct(column: Objects) -> list[Any]:
    """The values in the order of their first use."""
    return [column[0]] if is_filled(column) else list(dict.fromkeys(column.tolist()))


def present(column: Objects) -> Mask:
    """Where a column is not None."""
    if is_filled(column):
        return np.full(len(column), column[0] is not None)
    mask: Mask = np.not_equal(column, np.array(None))
    return mask


def marked(index: Ints, length: int) -> Mask:
    """A mask that holds at these positions."""
    mask = np.zeros(length, bool)
    mask[index] = True
    return mask


def offsets_of(counts: ArrayLike) -> Ints:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)]).astype(np.int64, copy=False)


def owners(offsets: Ints) -> Ints:
    """For each item, the number of the group that holds it."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def summed(values: Mask | Floats | Ints, group: Ints, groups: int) -> Any:
    """For each group, the sum of its values. Integers stay integers."""
    return np.bincount(group, values, groups).astype(np.float64 if values.dtype.kind == "f" else np.int64)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """The ranges `start .. start + count`, one after another."""
    ends = np.cumsum(counts)
    index: Ints = np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + counts, counts)
    return index


def batches(offsets: Ints, size: int) -> Iterator[tuple[int, int]]:
    """Runs of whole groups with about `size` items each, to bound the memory of temporaries."""
    groups = len(offsets) - 1
    start = 0
    while start < groups:
        stop = int(np.searchsorted(offsets, offsets[start] + size, side="right")) - 1
        stop = min(max(stop, start + 1), start + size, groups)
        yield start, stop
        start = stop


def range_pairs(starts: Ints, counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Each range's number beside each of its members, about a million pairs at a time."""
    for first, stop in batches(offsets_of(counts), 1 << 20):
        yield np.repeat(np.arange(first, stop), counts[first:stop]), ranges(starts[first:stop], counts[first:stop])


def rounded(values: Floats, decimals: int = 0) -> Floats:
    """Never with -0.0, which files would show with its sign. Adding zero turns it into 0.0."""
    return np.round(values, decimals) + 0.0


def is_whole(values: Floats) -> bool:
    return np.array_equal(values, np.rint(values))


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """A quotient that is 0 where the denominator is, as in all the competition's scripts."""
    top, bottom = np.broadcast_arrays(np.asarray(numerator, np.float64), np.asarray(denominator, np.float64))
    quotient: Floats = np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)
    return quotient
