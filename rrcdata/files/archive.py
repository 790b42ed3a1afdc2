"""Reading zips, within limits."""

import lzma
import re
import struct
import threading
import weakref
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np

from rrcdata.core import limits
from rrcdata.core.findings import Place, RrcdataError, refusal
from rrcdata.files.zip_directory import Directory, extent_of, plain_directory
from rrcdata.files.zip_names import decode_names

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_SMALL = 1 << 16
_LOCAL_HEADER = struct.Struct("<26xHH")  # it ends with the lengths of the two fields before the data
_ENCRYPTED = 1  # among an entry's flags
_USUAL = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ESCAPES = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)|\0")


def escapes(name: str) -> bool:
    """Whether a name with forward slashes could lead out of the folder that it is meant for."""
    return _ESCAPES.search(name) is not None


def check_growth(kind: str, where: str, packed: int, unpacked: int) -> None:
    """Refuse labels that unpack to too many bytes. `kind` is what the message calls their file."""
    if unpacked > limits.UNPACKED_BYTES:
        limit = f"{limits.UNPACKED_BYTES // limits.MIB} MiB of unpacked labels"
    elif unpacked > max(limits.PACKING_GRACE, packed * limits.PACKING_RATIO):
        limit = f"labels that unpack to {limits.PACKING_RATIO} times their size"
    else:
        return
    raise refusal("limit", Place(where), cause=f"the {kind} is past the limit of {limit}")


class Archive:
    """An entry's `row` is its position in the zip. Threads may share an archive."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        """`encoding` is for the names that the zip does not mark as UTF-8."""
        self.path = path
        self.garbled: set[str] = set()  # the parts of names that are in an unknown code page
        self._lock = threading.RLock()  # for the file's position
        self._file = open(path, "rb")  # noqa: SIM115 (it lives as long as the archive)
        weakref.finalize(self, self._file.close)
        names, self._table = self._directory(encoding)
        self._names = list(map(_tidy, names))
        self._rows = dict(zip(self._names, range(len(names)), strict=True))

    def _directory(self, encoding: str | None) -> Directory:
        extent = extent_of(self._file)
        self._check_count(extent.entries if extent else 0)  # listing too many would already exhaust memory
        if extent and (plain := plain_directory(self._file, extent)):
            return plain
        self._check_count(len(self.entries))
        self.garbled = decode_names(self.entries, encoding)
        return Directory.of(self.entries)

    def _check_count(self, entries: int) -> None:
        if entries > limits.ENTRIES:
            raise self._past_limit(f"{limits.ENTRIES} entries")

    @cached_property
    def _zip(self) -> zipfile.ZipFile:
        """A plain zip of small files never needs it."""
        try:
            with self._lock:
                return zipfile.ZipFile(self._file)
        except _DAMAGE as error:
            cause = "the file is not a zip, or it is cut short"
            raise refusal("bad-archive", Place(str(self.path), detail=str(error)), cause=cause) from None

    @property
    def entries(self) -> list[zipfile.ZipInfo]:
        return self._zip.infolist()

    def names(self) -> list[str]:
        """The files, with forward slashes. A name that the zip repeats is repeated here."""
        return [name for name in self._names if name and name[-1] != "/"]

    def check_names(self, names: list[str]) -> None:
        unsafe = [Place(str(self.path), detail=name) for name in names if _may_escape(name) and escapes(name)]
        if unsafe:
            raise refusal("unsafe-path", *unsafe, cause="an entry's name leads out of the zip")

    def check_sizes(self, names: list[str]) -> None:
        """Refuse label files that unpack to too much, before unpacking any."""
        if len(self._rows) < len(self._names) and len(set(names)) < len(names):
            repeated = [Place(f"{self.path}/{name}") for name, count in Counter(names).items() if count > 1]
            cure = "Create the zip anew instead of adding to it."
            raise refusal("repeated-id", *repeated, cause="the zip has several entries of this name", cure=cure)
        self.check_unpacked([self._rows[name] for name in names])

    def check_unpacked(self, rows: Sequence[int]) -> None:
        index = np.array(rows, np.int64)
        unpacked = int(self._table["file_size"][index].sum())
        packed = min(int(self._table["compress_size"][index].sum()), self.path.stat().st_size)
        check_growth("zip", str(self.path), packed, unpacked)

    def read(self, name: str) -> bytes:
        """By its name, or by its `stored_name`."""
        row = self._rows.get(name)
        return self.read_row(self._by_stored_name[name] if row is None else row)

    def stored_name(self, name: str) -> str:
        """The name before any code page was applied to it."""
        return self.entries[self._rows[name]].orig_filename

    @cached_property
    def _by_stored_name(self) -> dict[str, int]:
        return {entry.orig_filename: row for row, entry in enumerate(self.entries)}

    def read_row(self, row: int) -> bytes:
        try:
            data = self._read_small(row)
        except (*_DAMAGE, struct.error):
            data = None  # zipfile will say what is wrong
        return b"".join(self._blocks(row, self._size(row) + 1)) if data is None else data

    def blocks(self, name: str, size: int) -> Iterator[bytes]:
        """A file that may be too long to hold."""
        return self._blocks(self._rows[name], size)

    def start(self, name: str, size: int) -> bytes:
        row = self._rows[name]
        return self.read_row(row) if self._size(row) <= size else next(self._blocks(row, size), b"")

    def _size(self, row: int) -> int:
        return int(self._table["file_size"][row])

    def _blocks(self, row: int, size: int) -> Iterator[bytes]:
        entry = self.entries[row]
        if entry.file_size > limits.FILE_BYTES:
            raise self._past_limit(f"{limits.FILE_BYTES // limits.MIB} MiB for one unpacked file")
        try:
            with self._lock:
                file = self._zip.open(entry)
            with file:
                while block := self._next_block(file, size):  # a bounded read, in case the stated size lies
                    yield block
        except _DAMAGE as error:
            place = Place(f"{self.path}/{entry.filename}")
            if entry.flag_bits & _ENCRYPTED:
                raise refusal("bad-archive", place, cause="the zip has a password", cure="Unpack it first.") from None
            raise refusal("bad-archive", Place(place.file, detail=str(error))) from None

    def _next_block(self, file: IO[bytes], size: int) -> bytes:
        with self._lock:
            return file.read(size)

    def _read_small(self, row: int) -> bytes | None:
        """A label file is a few hundred bytes, and `ZipFile.open` costs five times its inflating. None if in doubt."""
        flags, method, checksum, packed_size, size, offset = self._table.item(row)
        if size >= _SMALL or packed_size > _SMALL or flags & _ENCRYPTED or method not in _USUAL:
            return None
        file = self._file
        with self._lock:
            file.seek(offset)
            name_length, extra_length = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
            file.read(name_length + extra_length)
            data = file.read(packed_size)
        if method == zipfile.ZIP_DEFLATED:
            data = zlib.decompressobj(-15).decompress(data, size + 1)
        return data if len(data) == size and zlib.crc32(data) == checksum else None

    def _past_limit(self, limit: str) -> RrcdataError:
        return refusal("limit", Place(str(self.path)), cause=f"the zip is past the limit of {limit}")


def _may_escape(name: str) -> bool:
    """A quick test that spares most names the pattern."""
    return "/" in name or ":" in name or name == ".."


def _tidy(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")
