"""Reading zips, within limits."""

import lzma
import re
import struct
import threading
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from rrcdata.core import limits
from rrcdata.core.findings import Place, RrcdataError, refusal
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


class Archive:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        """`encoding` is for the names that the zip does not mark as UTF-8."""
        self.path = path
        self._lock = threading.Lock()
        if _stated_entries(path) > limits.ENTRIES:  # listing them would already exhaust memory
            raise self._past_limit(f"{limits.ENTRIES} entries")
        try:
            self._zip = zipfile.ZipFile(path)
        except PermissionError:
            raise
        except _DAMAGE as error:
            cause = "the file is not a zip, or it is cut short"
            raise refusal("bad-archive", Place(str(path), detail=str(error)), cause=cause) from None
        self.entries = self._zip.infolist()
        if len(self.entries) > limits.ENTRIES:
            raise self._past_limit(f"{limits.ENTRIES} entries")
        self.garbled = decode_names(self.entries, encoding)  # the parts of names that are in an unknown code page
        self._by_name = {_tidy(entry.filename): entry for entry in self.entries}

    def names(self) -> list[str]:
        """The files, with forward slashes. A name that the zip repeats is repeated here."""
        names: Iterable[str] = self._by_name
        if len(self._by_name) < len(self.entries):
            names = (_tidy(entry.filename) for entry in self.entries)
        return [name for name in names if name and name[-1] != "/"]

    def check_names(self, names: list[str]) -> None:
        unsafe = [Place(str(self.path), detail=name) for name in names if _may_escape(name) and escapes(name)]
        if unsafe:
            raise refusal("unsafe-path", *unsafe, cause="an entry's name leads out of the zip")

    def check_sizes(self, names: list[str]) -> None:
        """Refuse label files that unpack to too much, before unpacking any."""
        if len(set(names)) < len(names):
            repeated = [Place(f"{self.path}/{name}") for name, count in Counter(names).items() if count > 1]
            cure = "Create the zip anew instead of adding to it."
            raise refusal("repeated-id", *repeated, cause="the zip has several entries of this name", cure=cure)
        self.check_unpacked([self._by_name[name] for name in names])

    def check_unpacked(self, entries: list[zipfile.ZipInfo]) -> None:
        unpacked = sum(entry.file_size for entry in entries)
        packed = min(sum(entry.compress_size for entry in entries), self.path.stat().st_size)
        if unpacked > limits.UNPACKED_BYTES:
            raise self._past_limit(f"{limits.UNPACKED_BYTES // limits.MIB} MiB of unpacked labels")
        if unpacked > limits.PACKING_GRACE and unpacked > packed * limits.PACKING_RATIO:
            raise self._past_limit(f"labels that unpack to {limits.PACKING_RATIO} times their size")

    def read(self, name: str) -> bytes:
        """By its name, or by its `stored_name`."""
        return self.read_entry(self._by_name.get(name) or self._by_stored_name[name])

    def stored_name(self, name: str) -> str:
        """The name before any code page was applied to it."""
        return self._by_name[name].orig_filename

    @cached_property
    def _by_stored_name(self) -> dict[str, zipfile.ZipInfo]:
        return {entry.orig_filename: entry for entry in self.entries}

    def read_entry(self, entry: zipfile.ZipInfo) -> bytes:
        try:
            data = self._read_small(entry)
        except (*_DAMAGE, struct.error):
            data = None  # zipfile will say what is wrong
        return b"".join(self._blocks(entry, entry.file_size + 1)) if data is None else data

    def blocks(self, name: str, size: int) -> Iterator[bytes]:
        """A file that may be too long to hold."""
        return self._blocks(self._by_name[name], size)

    def start(self, name: str, size: int) -> bytes:
        entry = self._by_name[name]
        return self.read_entry(entry) if entry.file_size <= size else next(self._blocks(entry, size), b"")

    def _blocks(self, entry: zipfile.ZipInfo, size: int) -> Iterator[bytes]:
        if entry.file_size > limits.FILE_BYTES:
            raise self._past_limit(f"{limits.FILE_BYTES // limits.MIB} MiB for one unpacked file")
        try:
            with self._zip.open(entry) as file:
                while block := file.read(size):  # a bounded read, in case the stated size lies
                    yield block
        except _DAMAGE as error:
            place = Place(f"{self.path}/{entry.filename}")
            if entry.flag_bits & _ENCRYPTED:
                raise refusal("bad-archive", place, cause="the zip has a password", cure="Unpack it first.") from None
            raise refusal("bad-archive", Place(place.file, detail=str(error))) from None

    def _read_small(self, entry: zipfile.ZipInfo) -> bytes | None:
        """A label file is a few hundred bytes, and `ZipFile.open` costs five times its inflating. None if in doubt."""
        file = self._zip.fp
        small = entry.file_size < _SMALL and entry.compress_size <= _SMALL
        if file is None or not small or entry.flag_bits & _ENCRYPTED or entry.compress_type not in _USUAL:
            return None
        with self._lock:
            file.seek(entry.header_offset)
            name_length, extra_length = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
            file.read(name_length + extra_length)
            data = file.read(entry.compress_size)
        if entry.compress_type == zipfile.ZIP_DEFLATED:
            data = zlib.decompressobj(-15).decompress(data, entry.file_size + 1)
        return data if len(data) == entry.file_size and zlib.crc32(data) == entry.CRC else None

    def _past_limit(self, limit: str) -> RrcdataError:
        return refusal("limit", Place(str(self.path)), cause=f"the zip is past the limit of {limit}")


def _stated_entries(path: Path) -> int:
    """The count in the ZIP64 end record, which every zip of over 65,535 entries has."""
    with open(path, "rb") as file:
        file.seek(max(path.stat().st_size - 70_000, 0))
        _, found, record = file.read().rpartition(b"PK\x06\x06")
    return int.from_bytes(record[28:36], "little") if found and record[52:56] == b"PK\x06\x07" else 0


def _may_escape(name: str) -> bool:
    """A quick test that spares most names the pattern."""
    return "/" in name or ":" in name or name == ".."


def _tidy(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")
