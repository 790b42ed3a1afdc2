"""Hashes of a whole column at once, by which millions of names are compared without being kept."""

import numpy as np
from numpy.typing import NDArray

from rrcdata.core import arrow
from rrcdata.core.arrays import Ints
from rrcdata.core.columns import Blobs, Texts

_SALT = np.uint64(hash("salt") % 2**64)  # Python chooses its own anew for each process
_ODD_NUMBER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)


def hashes_of(column: Texts | Blobs) -> Ints:
    """64 bits for each value, taken eight bytes at a time. Null counts as empty."""
    texts = column.to_arrow()
    offsets = arrow.byte_offsets(texts)
    content = arrow.content(texts) + bytes(8)
    words = np.ndarray(len(content) - 7, "<u8", content, strides=1)  # the eight bytes at every position
    position = offsets[:-1] - offsets[0]
    left = np.diff(offsets) * column.present
    sums = _mixed(left.astype(np.uint64) ^ _SALT)
    rows = np.arange(len(texts))
    while len(rows):
        sums[rows] = _mixed(sums[rows] ^ (words[position] & _FIRST_BYTES[np.minimum(left, 8)]))
        longer = np.flatnonzero(left > 8)
        rows = rows[longer]
        position = position[longer] + 8
        left = left[longer] - 8
    return sums.view(np.int64)


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for _ in range(2):
        values *= _ODD_NUMBER
        values ^= values >> np.uint64(32)
    return values
