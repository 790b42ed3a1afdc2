"""How a MATLAB 5 file frames a matrix: a row of elements, each a tag of type and size and then its bytes.

Damage is a `ValueError` or a `struct.error`.
"""

import math
import struct
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from rrcdata.core import limits

Order = Literal["<", ">"]
Data = bytes | memoryview
TAG_BYTES = 8
MATRIX, COMPRESSED = 14, 15  # types of elements
CELLS, STRUCTS, CHARACTERS = 1, 2, 4  # classes of matrices
_NUMERIC = range(6, 16)
_COMPLEX = 0x800  # among a matrix's flags
_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_CODECS = {1: "latin-1", 2: "latin-1", 4: "utf-16{}", 16: "utf-8", 17: "utf-16{}", 18: "utf-32{}"}


class Element(NamedTuple):
    type: int
    start: int
    stop: int
    following: int  # where the next one starts


class Header(NamedTuple):
    kind: int  # the matrix's class; 0 if its numbers are complex
    shape: tuple[int, ...]
    name: str
    fields: tuple[str, ...]  # of a struct
    content: int  # where its values or its cells start


class Layout(NamedTuple):
    """Where and how a matrix has its values, column by column. One of cells has neither a `dtype` nor a `codec`."""

    shape: tuple[int, ...]
    start: int = 0
    stop: int = 0
    dtype: np.dtype[Any] | None = None
    codec: str | None = None


def element_at(data: Data, at: int, order: Order) -> Element:
    kind, size = struct.unpack_from(order + "II", data, at)
    if kind >> 16:  # up to four bytes lie inside the tag
        return Element(kind & 0xFFFF, at + 4, at + 4 + min(kind >> 16, 4), at + TAG_BYTES)
    start = at + TAG_BYTES
    return Element(kind, start, start + size, start + size + -size % 8)


def header_of(data: Data, order: Order) -> Header:
    """`data` starts with the matrix's tag, and need not hold its values."""
    kind, size = struct.unpack_from(order + "II", data)
    if kind != MATRIX:
        raise ValueError("a matrix is missing")
    if not size:
        return Header(_NUMERIC[0], (0, 0), "", (), TAG_BYTES)
    (flags,) = struct.unpack_from(order + "I", data, 2 * TAG_BYTES)
    sides = element_at(data, 3 * TAG_BYTES, order)
    name = element_at(data, sides.following, order)
    shape = tuple(np.frombuffer(data[sides.start : sides.stop], order + "u4")[:64].tolist())
    kind = 0 if flags & _COMPLEX else flags & 0xFF
    header = Header(kind, shape, str(data[name.start : name.stop], "latin-1"), (), name.following)
    return _with_fields(header, data, order) if kind == STRUCTS else header


def _with_fields(header: Header, data: Data, order: Order) -> Header:
    stated = element_at(data, header.content, order)
    (width,) = struct.unpack_from(order + "I", data, stated.start)
    names = element_at(data, stated.following, order)
    padded = str(data[names.start : names.stop], "latin-1")
    fields = tuple(padded[at : at + width].partition("\0")[0] for at in range(0, len(padded) - width + 1, width))
    return header._replace(fields=fields, content=names.following)


class Matrices:
    """Looks into the matrices of one file. Millions of them share a few headers, so each header is parsed once."""

    def __init__(self, order: Order) -> None:
        self._order = order
        self._known: dict[bytes, Layout] = {}

    def layout_of(self, matrix: Data) -> Layout:
        known = self._known
        start = bytes(matrix[:64])  # the header of a cell with three dimensions; with two it is shorter
        layout = known.get(start[:56]) or known.get(start)
        if layout is None:
            layout = self._parsed(matrix)
            if layout.start:
                known[start[: layout.start]] = layout
        return layout

    def _parsed(self, matrix: Data) -> Layout:
        header = header_of(matrix, self._order)
        if len(matrix) == TAG_BYTES:
            return Layout(header.shape, dtype=np.dtype(np.float64))
        if header.kind != CHARACTERS and header.kind not in _NUMERIC:
            return Layout(header.shape)
        kind, start, stop, following = element_at(matrix, header.content, self._order)
        count = math.prod(header.shape)
        if following != len(matrix) or len(header.shape) < 2:
            raise ValueError("a matrix does not have the size that it states")
        if header.kind == CHARACTERS and kind in _CODECS and count <= max(stop - start, 1):
            codec = _CODECS[kind].format("-le" if self._order == "<" else "-be")
            return Layout(header.shape, start, stop, codec=codec)
        if header.kind != CHARACTERS and kind in _NUMBERS:
            dtype = np.dtype(self._order + _NUMBERS[kind])
            if count * dtype.itemsize == stop - start:
                return Layout(header.shape, start, stop, dtype)
        raise ValueError("a matrix does not have the values that it states")

    def check(self, matrix: memoryview, depth: int = 0) -> None:
        """Go through a matrix and all that is inside it."""
        layout = self.layout_of(matrix)
        if layout.dtype is not None or layout.codec:
            return
        header = header_of(matrix, self._order)
        if header.kind not in (CELLS, STRUCTS) or depth > limits.NESTING:
            raise ValueError("it holds more than numbers, texts, and a few levels of cells and structs")
        missing = math.prod(header.shape) * max(len(header.fields), 1)
        for inner in self._inside(matrix, header.content):
            self.check(inner, depth + 1)
            missing -= 1
        if missing:
            raise ValueError("an array does not have the cells that it states")

    def _inside(self, matrix: memoryview, at: int) -> Iterator[memoryview]:
        size_at = struct.Struct(self._order + "4xI").unpack_from
        while at < len(matrix):
            stop = at + TAG_BYTES + size_at(matrix, at)[0]
            if stop > len(matrix):
                raise ValueError("a cell is cut short")
            yield matrix[at:stop]
            at = stop
