"""MATLAB 5 files: which variables they have, a variable as a whole, and a long cell array a cell at a time.

SciPy trusts what a file states, so one wrong byte can end the process. It gets only what has been checked here.
"""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

from rrcdata.core import limits
from rrcdata.core.findings import Place, RrcdataError, refusal
from rrcdata.core.optional import require
from rrcdata.formats.parsing.mat_elements import COMPRESSED, TAG_BYTES, Header, Layout, Matrices, Order, header_of
from rrcdata.formats.parsing.preview import HEAD_BYTES, FilePreview

Cell = tuple[Layout, bytes]  # and the bytes of its values

_HEADER_BYTES = 128
_ORDERS: dict[bytes, Order] = {b"\0\1IM": "<", b"\1\0MI": ">"}  # how that header ends
_BLOCK_BYTES = 1 << 20
_START_BYTES = 1 << 14  # of a variable: enough for its name and its fields
_MOST_VARIABLES = 1000
_DAMAGE = (ValueError, struct.error, zlib.error)
_KNOWN = (
    "rrcdata reads the .mat files of Total-Text (polygt), SynthText (imnames, wordBB, txt) and IIIT 5K (ImgName with "
    "chars or GroundTruth). Save other labels as a CSV file with a header."
)


class _Span(NamedTuple):
    """Where the file has a variable."""

    start: int
    stop: int
    compressed: bool


class MatFile:
    def __init__(self, file: IO[bytes], where: str) -> None:
        self.where = where
        self._file = file
        self._start = file.read(_HEADER_BYTES)
        self._order = _order_of(self._start, where)
        self._matrices = Matrices(self._order)
        self._spans: dict[str, _Span] = {}
        self.variables: dict[str, Header] = {}

    def list_variables(self) -> None:
        """Fill `variables`. Those before a fault stay in it."""
        end = self._file.seek(0, io.SEEK_END)
        at = _HEADER_BYTES
        with self._refusing_damage():
            for _ in range(_MOST_VARIABLES):
                if at == end:
                    return
                self._file.seek(at)
                kind, size = struct.unpack(self._order + "II", self._file.read(TAG_BYTES))
                stop = at + TAG_BYTES + size
                span = _Span(at + TAG_BYTES, stop, True) if kind == COMPRESSED else _Span(at, stop, False)
                header = header_of(next(self._blocks(span, _START_BYTES), b""), self._order)
                self.variables[header.name] = header
                self._spans[header.name] = span
                if stop > end:
                    raise ValueError(f"it ends inside the variable {header.name}")
                at = stop
        raise refusal("limit", Place(self.where), cause=f"the file is past the limit of {_MOST_VARIABLES} variables")

    def refusal(self, code: str, cause: str) -> RrcdataError:
        """For a sound file with other variables than are wanted."""
        held = [f"{name} ({', '.join(each.fields)})" if each.fields else name for name, each in self.variables.items()]
        detail = f"it holds {', '.join(held)[:200] or 'nothing'}"
        return refusal(code, Place(self.where, detail=detail), cause=cause, cure=_KNOWN)

    def load(self, name: str) -> Any:
        """A variable, as SciPy gives it."""
        loadmat = require("scipy.io", "mat").loadmat
        data = io.BytesIO()
        data.write(self._start)
        with self._refusing_damage():
            data.writelines(self._content(name, limits.FILE_BYTES))
            self._matrices.check(data.getbuffer()[_HEADER_BYTES:])
        with self._refusing_damage(Exception), warnings.catch_warnings():  # SciPy raises a dozen kinds
            warnings.simplefilter("ignore")
            return loadmat(data, uint16_codec="utf-16-le" if self._order == "<" else "utf-16-be")[name]

    def cells(self, name: str) -> Iterator[Cell]:
        """The cells of a cell array. Several arrays may be gone through side by side."""
        header = self.variables[name]
        missing = math.prod(header.shape)
        layout_of = self._matrices.layout_of
        with self._refusing_damage():
            for cell in _cut(self._content(name), header.content, self._order):
                layout = layout_of(cell)
                yield layout, cell[layout.start : layout.stop]
                missing -= 1
            if missing:
                raise ValueError(f"{name} does not have the cells that it states")

    def _content(self, name: str, limit: float = math.inf) -> Iterator[bytes]:
        """A variable's matrix in blocks, which are no more and no fewer than it states."""
        span = self._spans[name]
        (size,) = struct.unpack_from(self._order + "4xI", next(self._blocks(span, _START_BYTES)))
        limit = min(limit, max(limits.PACKING_GRACE, limits.PACKING_RATIO * (span.stop - span.start)))
        if size > limit:
            cause = f"a variable unpacks past the limit of {limit // limits.MIB} MiB for a file of this kind and size"
            raise refusal("limit", Place(self.where, detail=name), cause=cause)
        missing = TAG_BYTES + size
        for block in self._blocks(span, _BLOCK_BYTES):
            missing -= len(block)
            if missing < 0:
                break
            yield block
        if missing:
            raise ValueError(f"{name} does not have the size that it states")

    def _blocks(self, span: _Span, size: int) -> Iterator[bytes]:
        stored = self._stored_blocks(span, size)
        return _inflated(stored, 4 * size) if span.compressed else stored

    def _stored_blocks(self, span: _Span, size: int) -> Iterator[bytes]:
        for at in range(span.start, span.stop, size):
            self._file.seek(at)
            yield self._file.read(min(size, span.stop - at))

    @contextmanager
    def _refusing_damage(self, *others: type[Exception]) -> Iterator[None]:
        try:
            yield
        except (*_DAMAGE, *others) as error:
            detail = "it is cut short" if isinstance(error, struct.error) else str(error)
            place = Place(self.where, detail=detail)
            cure = "Download or save it again."
            raise refusal("bad-file", place, cause="the MATLAB file is damaged", cure=cure) from None


def _order_of(start: bytes, where: str) -> Order:
    if order := _ORDERS.get(start[_HEADER_BYTES - 4 :]):
        return order
    cause = "the file is not a MATLAB 5 file"
    cure = "If it is cut short, download it again. Otherwise load it in MATLAB or Octave, and save it with -v7."
    if start.startswith(b"MATLAB 7.3"):
        cause = "the file is in MATLAB's format 7.3, which is not read"
        cure = "Load it in MATLAB or Octave, and save it with -v7."
    raise refusal("bad-file", Place(where), cause=cause, cure=cure)


def _inflated(blocks: Iterator[bytes], size: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    for block in blocks:
        yield inflater.decompress(block, size)
        while inflater.unconsumed_tail and not inflater.eof:
            yield inflater.decompress(inflater.unconsumed_tail, size)
        if inflater.eof:
            return
    raise ValueError("it is cut short")


def _cut(blocks: Iterator[bytes], at: int, order: Order) -> Iterator[bytes]:
    """The matrices that follow one another in some blocks, from a position in the first."""
    size_at = struct.Struct(order + "4xI").unpack_from
    waiting = bytearray()
    needed = at
    for block in blocks:
        waiting += block
        if len(waiting) < needed:
            continue
        data = bytes(waiting)
        end = len(data)
        while (stop := at + TAG_BYTES) <= end and (stop := stop + size_at(data, at)[0]) <= end:
            yield data[at:stop]
            at = stop
        del waiting[:at]
        needed = stop - at
        at = 0
    if waiting:
        raise ValueError("a cell is cut short")


@contextmanager
def opened(preview: FilePreview) -> Iterator[MatFile]:
    with preview.source.opened(preview.name) as file:
        matlab = MatFile(file, preview.where)
        matlab.list_variables()
        yield matlab


def check(preview: FilePreview) -> None:
    """Refuse a file whose variables cannot be listed."""
    with opened(preview):
        pass


def unknown_kind(preview: FilePreview) -> RrcdataError:
    with opened(preview) as file:
        return file.refusal("unrecognised", "this MATLAB file holds no labels that rrcdata knows")


def is_matlab(preview: FilePreview) -> bool:
    return preview.name.lower().endswith(".mat") or (preview.head.startswith("MATLAB ") and "\0" in preview.head[:128])


def first_variables(preview: FilePreview) -> dict[str, Header]:
    """For recognisers: the variables that start early in a file, which may lie in a zip and have gigabytes."""
    variables: dict[str, Header] = {}
    if is_matlab(preview):
        with suppress(RrcdataError):
            start = MatFile(io.BytesIO(preview.source.start(preview.name, HEAD_BYTES)), preview.where)
            variables = start.variables
            start.list_variables()
    return variables
