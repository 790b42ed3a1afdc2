"""MATLAB 5 files: which variables they have, a variable as a whole, and a long cell array a cell at a time.

SciPy trusts what a file states, so one wrong byte can end the process. It gets only what has been checked here.
"""

import io
import math
import struct
import threading
import warnings
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import IO, Any, NamedTuple

from rrcdata.core import limits
from rrcdata.core.ahead import made_ahead
from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.optional import require
from rrcdata.formats.parsing.mat_elements import (
    COMPRESSED,
    DAMAGE,
    HEADER_BYTES,
    TAG_BYTES,
    UTF_ENDINGS,
    Cell,
    Header,
    Matrices,
    Order,
    unstacked,
    variable_header,
)
from rrcdata.formats.parsing.preview import HEAD_BYTES, FilePreview

_PREAMBLE_BYTES = 128
_ORDERS: dict[bytes, Order] = {b"\0\1IM": "<", b"\1\0MI": ">"}  # how the preamble ends
_BLOCK_BYTES = 2 * limits.MIB
_MOST_VARIABLES = 1000
_LARGEST_WHOLE = 16 * limits.MIB  # of a cell, or a variable that is loaded at once: 250,000 boxes
_LARGEST_STACK = 256 * limits.MIB  # several times the names of all SynthText's pictures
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
        self._lock = threading.Lock()
        self._preamble = file.read(_PREAMBLE_BYTES)
        self._order = _order_of(self._preamble, where)
        self.matrices = Matrices(self._order)
        self._spans: dict[str, _Span] = {}
        self.variables: dict[str, Header] = {}

    def list_variables(self) -> None:
        """Fill `variables`. Those before a fault stay in it."""
        end = self._file.seek(0, io.SEEK_END)
        at = _PREAMBLE_BYTES
        with self._refusing_damage():
            for _ in range(_MOST_VARIABLES):
                if at == end:
                    return
                self._file.seek(at)
                kind, size = struct.unpack(self._order + "II", self._file.read(TAG_BYTES))
                stop = at + TAG_BYTES + size
                span = _Span(at + TAG_BYTES, stop, True) if kind == COMPRESSED else _Span(at, stop, False)
                header = variable_header(next(self._blocks(span, HEADER_BYTES), b""), self._order)
                self.variables[header.name] = header
                self._spans[header.name] = span
                if stop > end:
                    raise ValueError(f"it ends inside the variable {header.name}")
                at = stop
        raise refusal("limit", Place(self.where), cause=f"the file is past the limit of {_MOST_VARIABLES} variables")

    def refusal(self, code: str, cause: str) -> RrcdataError:
        """Make the refusal of a sound file that has other variables than are wanted."""
        described = []
        for name, header in self.variables.items():
            fields = ", ".join(header.fields or header.cell_fields)
            described.append(f"{name} ({fields})" if fields else name)
        detail = f"it holds {', '.join(described)[:200] or 'nothing'}"
        return refusal(code, Place(self.where, detail=detail), cause=cause, cure=_KNOWN)

    def pass_over_others(self, known: Collection[str], log: Log) -> None:
        if others := [name for name in self.variables if name not in known]:
            cause = "variables that the format does not have were passed over"
            cure = "Keep this file if you need them, since no copy will have them."
            log.add("passed-over", Place(self.where, detail=", ".join(others)[:200]), cause=cause, cure=cure)

    def slices(self, name: str) -> Iterator[Cell]:
        """Cut a matrix of numbers or characters up. A slice is spread over all its bytes, so it is held whole."""
        with self._refusing_damage():
            (whole,), _ = self.matrices.cells(b"".join(self._content(name, _LARGEST_STACK)), 0)
            return unstacked(whole)

    def load(self, name: str) -> Any:
        """A small variable, as SciPy gives it."""
        loadmat = require("scipy.io", "mat").loadmat
        with self._refusing_damage():
            data = b"".join([self._preamble, *self._content(name, _LARGEST_WHOLE)])
            (whole,), _ = self.matrices.cells(data, _PREAMBLE_BYTES)
            self.matrices.plain(whole)  # which meets any fault inside it
        with self._refusing_damage(Exception), warnings.catch_warnings():  # SciPy raises a dozen kinds
            warnings.simplefilter("ignore")
            return loadmat(io.BytesIO(data), uint16_codec="utf-16" + UTF_ENDINGS[self._order])[name]

    def cells(self, name: str) -> Iterator[Cell]:
        """The cells of a cell array or a struct array. Several arrays may be gone through side by side."""
        return chain.from_iterable(self._runs_of_cells(name))

    def _runs_of_cells(self, name: str) -> Iterator[list[Cell]]:
        header = self.variables[name]
        missing = header.cells
        at = header.content
        data = b""
        with self._refusing_damage():
            for block in made_ahead(self._content(name)):  # inflating is a third of the work
                if len(data) > _LARGEST_WHOLE:
                    raise ValueError(f"a cell of {name} is past the limit of {_LARGEST_WHOLE // limits.MIB} MiB")
                data += block
                cells, at = self.matrices.cells(data, at)
                missing -= len(cells)
                if missing < 0:
                    break
                yield cells
                data = data[at:]
                at = 0
            if missing or data:
                raise ValueError(f"{name} does not have the cells that it states")

    def _content(self, name: str, limit: float = math.inf) -> Iterator[bytes]:
        """A variable's matrix in blocks, which are no more and no fewer than it states."""
        span = self._spans[name]
        (size,) = struct.unpack_from(self._order + "4xI", next(self._blocks(span, HEADER_BYTES)))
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
            with self._lock:
                self._file.seek(at)
                block = self._file.read(min(size, span.stop - at))
            yield block

    @contextmanager
    def _refusing_damage(self, *others: type[Exception]) -> Iterator[None]:
        kinds: tuple[type[Exception], ...] = (*DAMAGE, zlib.error, *others)
        try:
            yield
        except kinds as error:
            detail = "it is cut short" if isinstance(error, struct.error) else str(error)
            place = Place(self.where, detail=detail)
            cure = "Download or save it again."
            raise refusal("bad-file", place, cause="the MATLAB file is damaged", cure=cure) from None


def _order_of(start: bytes, where: str) -> Order:
    if order := _ORDERS.get(start[_PREAMBLE_BYTES - 4 :]):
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
