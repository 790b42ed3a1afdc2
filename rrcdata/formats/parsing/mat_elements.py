"""How a MATLAB 5 file frames a matrix: a row of elements, each a tag of type and size and then its bytes."""

import math
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

Order = Literal["<", ">"]
Value = TypeVar("Value")
DAMAGE = (ValueError, struct.error)
TAG_BYTES = 8
HEADER_BYTES = 1 << 14  # enough for the name and the fields of any matrix
MATRIX, COMPRESSED = 14, 15  # types of elements
CELLS, STRUCTS, CHARACTERS = 1, 2, 4  # classes of matrices
NUMERIC = range(6, 16)
UTF_ENDINGS = {"<": "-le", ">": "-be"}
_LONGEST_SIDE = 1 << 16  # of a matrix without values, which could else stand for billions of empty rows
_DEEPEST = 4  # arrays within arrays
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
    cell_fields: tuple[str, ...] = ()  # of the struct in the first cell of a variable

    @property
    def cells(self) -> int:
        """How many matrices are inside a cell array, or a struct array, which has one for each field of each record."""
        return math.prod(self.shape) * max(len(self.fields), 1)


class Layout(NamedTuple):
    """Where and how a matrix has its values, column by column. They are numbers, characters or further matrices."""

    size: int  # in bytes, with its tag
    shape: tuple[int, ...]
    start: int = 0
    stop: int = 0
    dtype: np.dtype[Any] | None = None
    codec: str | None = None
    array: Header | None = None


Cell = tuple[Layout, bytes]  # and the bytes of its values


def element_at(data: bytes, at: int, order: Order) -> Element:
    kind, size = struct.unpack_from(order + "II", data, at)
    if kind >> 16:  # up to four bytes lie inside the tag
        return Element(kind & 0xFFFF, at + 4, at + 4 + min(kind >> 16, 4), at + TAG_BYTES)
    start = at + TAG_BYTES
    return Element(kind, start, start + size, start + size + -size % 8)


def header_of(data: bytes, order: Order) -> Header:
    """`data` starts with the matrix's tag, and need not hold its values."""
    kind, size = struct.unpack_from(order + "II", data)
    if kind != MATRIX:
        raise ValueError("a matrix is missing")
    if not size:
        return Header(NUMERIC[0], (0, 0), "", (), TAG_BYTES)
    (flags,) = struct.unpack_from(order + "I", data, 2 * TAG_BYTES)
    sides = element_at(data, 3 * TAG_BYTES, order)
    name = element_at(data, sides.following, order)
    shape = tuple(np.frombuffer(data[sides.start : sides.stop], order + "u4").tolist())
    if not 2 <= len(shape) <= 32 or (0 in shape and math.prod(filter(None, shape)) > _LONGEST_SIDE):
        raise ValueError("a matrix has an impossible shape")
    kind = 0 if flags & _COMPLEX else flags & 0xFF
    header = Header(kind, shape, str(data[name.start : name.stop], "latin-1"), (), name.following)
    return _with_fields(header, data, order) if kind == STRUCTS else header


def variable_header(data: bytes, order: Order) -> Header:
    """With a look into the first cell, since SciPy saves a list of dicts as cells that each hold a struct."""
    header = header_of(data, order)
    if header.kind == CELLS:
        with suppress(*DAMAGE):  # which reading the cells will meet
            return header._replace(cell_fields=header_of(data[header.content :], order).fields)
    return header


def _with_fields(header: Header, data: bytes, order: Order) -> Header:
    stated = element_at(data, header.content, order)
    (width,) = struct.unpack_from(order + "I", data, stated.start)
    names = element_at(data, stated.following, order)
    if not width or names.stop > len(data):
        raise ValueError("the fields of a struct cannot be read")
    padded = str(data[names.start : names.stop], "latin-1")
    fields = tuple(padded[at : at + width].partition("\0")[0] for at in range(0, len(padded) - width + 1, width))
    return header._replace(fields=fields, content=names.following)


def rows_of(cell: Cell) -> list[str]:
    """The rows of a character matrix, with whatever pads them to one length."""
    layout, data = cell
    if 0 in layout.shape:
        return [""]
    if layout.codec is None:
        raise ValueError("a text is expected, and there is something else")
    text = data.decode(layout.codec)
    rows = layout.shape[0]
    if rows == 1:
        return [text]
    if len(text) != rows * layout.shape[1]:
        raise ValueError("the rows of a text differ in length")
    return [text[row::rows] for row in range(rows)]


def text_of(cell: Cell) -> str:
    text, *others = rows_of(cell)
    if others:
        raise ValueError("one text is expected, and there are several")
    return text


def unstacked(cell: Cell) -> Iterator[Cell]:
    """The slices of a matrix along its first dimension. SciPy stacks a list of texts, or of arrays of one shape."""
    layout, data = cell
    count, *sides = layout.shape
    part = Layout(0, (1, *sides) if len(sides) == 1 else tuple(sides), dtype=layout.dtype)
    if layout.dtype is not None:
        numbers = np.frombuffer(data, layout.dtype)
        return ((part, numbers[row::count].tobytes()) for row in range(count))
    text = data.decode(layout.codec) if layout.codec else ""
    if len(text) != math.prod(layout.shape):
        raise ValueError("a matrix does not have the values that it states")
    part = part._replace(codec="utf-8")
    return ((part, text[row::count].encode()) for row in range(count))


def records(fields: tuple[str, ...], values: Iterable[Value]) -> Iterator[dict[str, Value]]:
    """A struct array has the fields of one record after those of another."""
    for record in zip(*[iter(values)] * len(fields), strict=True):
        yield dict(zip(fields, record, strict=True))


class Matrices:
    """Looks into the matrices of one file. Millions of them share a few headers, so each header is parsed once."""

    def __init__(self, order: Order) -> None:
        self._order = order
        self._known: dict[bytes, Layout] = {}

    def cells(self, data: bytes, at: int) -> tuple[list[Cell], int]:
        """The matrices that follow one another from a position, and where the first that is not whole starts."""
        cells = []
        while (layout := self._layout_at(data, at)) and at + layout.size <= len(data):
            cells.append((layout, data[at + layout.start : at + layout.stop]))
            at += layout.size
        return cells, at

    def _inside(self, array: Header, data: bytes) -> list[Cell]:
        cells, end = self.cells(data, 0)
        if end != len(data) or len(cells) != array.cells:
            raise ValueError("an array does not have the cells that it states")
        return cells

    def texts(self, cell: Cell) -> list[str]:
        """The rows of a character matrix, or those of each one in a cell array."""
        array = cell[0].array
        if array is None or array.fields:
            return rows_of(cell)
        return [row for inner in self._inside(array, cell[1]) for row in rows_of(inner)]

    def record(self, cell: Cell) -> dict[str, Cell]:
        """The fields of a single struct."""
        array = cell[0].array
        if array is None or array.cells != len(array.fields) or not array.fields:
            raise ValueError("one struct is expected, and there is something else")
        return dict(zip(array.fields, self._inside(array, cell[1]), strict=True))

    def plain(self, cell: Cell, depth: int = 0) -> Any:
        """A matrix as JSON can hold it. Several values make a list, whatever their shape."""
        layout, data = cell
        if layout.codec:
            rows = rows_of(cell)
            return rows[0] if len(rows) == 1 else [row.rstrip(" \0") for row in rows]
        if layout.dtype is not None:
            numbers = np.frombuffer(data, layout.dtype)
            return numbers.item() if len(numbers) == 1 else numbers.tolist()
        if layout.array is None or depth > _DEEPEST:
            raise ValueError("it holds more than numbers, texts, and a few levels of cells and structs")
        values = [self.plain(inner, depth + 1) for inner in self._inside(layout.array, data)]
        return list(records(layout.array.fields, values)) if layout.array.fields else values

    def _layout_at(self, data: bytes, at: int) -> Layout | None:
        """None, or a size that reaches past the data, if the matrix is not whole."""
        # These are the lengths of a cell's header, with two dimensions and with three.
        layout = self._known.get(data[at : at + 56]) or self._known.get(data[at : at + 64])
        if layout or at + TAG_BYTES > len(data):
            return layout
        size = TAG_BYTES + struct.unpack_from(self._order + "4xI", data, at)[0]
        if at + size > len(data):
            return Layout(size, ())
        layout = _layout_of(data[at : at + min(size, HEADER_BYTES)], size, self._order)
        if layout.start in (56, 64):
            self._known[data[at : at + layout.start]] = layout
        return layout


def _layout_of(data: bytes, size: int, order: Order) -> Layout:
    header = header_of(data, order)
    if size == TAG_BYTES:
        return Layout(size, header.shape, dtype=np.dtype(np.float64))
    if header.kind == CELLS or header.fields:
        return Layout(size, header.shape, header.content, size, array=header)
    if header.kind != CHARACTERS and header.kind not in NUMERIC:
        return Layout(size, header.shape)
    kind, start, stop, following = element_at(data, header.content, order)
    count = math.prod(header.shape)
    if following != size:
        raise ValueError("a matrix does not have the size that it states")
    if header.kind == CHARACTERS and kind in _CODECS and count <= max(stop - start, 1):
        return Layout(size, header.shape, start, stop, codec=_CODECS[kind].format(UTF_ENDINGS[order]))
    if header.kind != CHARACTERS and kind in _NUMBERS:
        dtype = np.dtype(order + _NUMBERS[kind])
        if count * dtype.itemsize == stop - start:
            return Layout(size, header.shape, start, stop, dtype)
    raise ValueError("a matrix does not have the values that it states")
