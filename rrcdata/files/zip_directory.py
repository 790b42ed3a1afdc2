"""The list of a zip's entries, as columns. `zipfile` makes an object of each, which costs more than unpacking it."""

import io
import struct
from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple
from zipfile import ZipInfo

import numpy as np
from numpy.typing import NDArray

# `ZipInfo` has these under the same names.
_FIELDS = ["flag_bits", "compress_type", "CRC", "compress_size", "file_size", "header_offset"]
_RECORD_MARK = b"PK\x01\x02"
_RECORD = np.dtype(  # what follows the mark. The name, the extra fields and a comment come after it.
    [
        ("made_by", "<u2"),
        ("extract_version", "<u2"),
        ("flag_bits", "<u2"),
        ("compress_type", "<u2"),
        ("time", "<u4"),
        ("CRC", "<u4"),
        ("compress_size", "<u4"),
        ("file_size", "<u4"),
        ("lengths", "<u2", 3),
        ("attributes", "V8"),
        ("header_offset", "<u4"),
    ]
)
_NEWEST_VERSION = 63
_IN_EXTRA_FIELD = 0xFFFFFFFF  # in place of a number that is too large
_UNICODE_PATH = b"up"  # the kind of the extra field that gives an entry another name
_END = struct.Struct("<4s4x2xHIIH")  # the mark; the entries, their bytes and their start; a comment's length
_END_64 = struct.Struct("<4s28xQQQ4s16x")  # the same before it, in a zip of over 65,535 entries; and a second mark
_TAIL = _END_64.size + _END.size + (1 << 16)


class Directory(NamedTuple):
    """The entries, in the zip's own order."""

    names: list[str]
    table: NDArray[Any]  # with the `_FIELDS`

    @staticmethod
    def of(entries: Sequence[ZipInfo]) -> "Directory":
        # As objects, because a damaged zip may state any number.
        table = np.empty(len(entries), [(field, object) for field in _FIELDS])
        for field in _FIELDS:
            table[field] = [getattr(entry, field) for entry in entries]
        return Directory([entry.filename for entry in entries], table)


class Extent(NamedTuple):
    """What the end of a zip says of its directory."""

    entries: int
    size: int
    start: int
    end: int  # where it really ends


def extent_of(file: BinaryIO) -> Extent | None:
    """None if the file does not end as a zip does."""
    before = file.seek(max(file.seek(0, io.SEEK_END) - _TAIL, 0))
    tail = file.read()
    end = tail.rfind(b"PK\x05\x06")
    if not 0 <= end <= len(tail) - _END.size:
        return None
    _, entries, size, start, _ = _END.unpack_from(tail, end)
    if end >= _END_64.size:
        mark, *larger, second_mark = _END_64.unpack_from(tail, end - _END_64.size)
        if (mark, second_mark) == (b"PK\x06\x06", b"PK\x06\x07"):
            entries, size, start = larger
            end -= _END_64.size
    return Extent(entries, size, start, before + end)


def plain_directory(file: BinaryIO, extent: Extent) -> Directory | None:
    """Of a sound zip below 4 GB whose names are ASCII. None for any other, which is left to `zipfile`."""
    if extent.start + extent.size != extent.end:
        return None
    file.seek(extent.start)
    before, *records = file.read(extent.size).split(_RECORD_MARK, extent.entries)
    if before or len(records) != extent.entries:
        return None
    fixed = _RECORD.itemsize
    table = np.array(records, f"S{fixed}").view(_RECORD)
    # The mark may also occur by chance, and then the pieces are not as long as they say.
    if (fixed + table["lengths"].sum(axis=1)).tolist() != list(map(len, records)) or _is_unusual(table):
        return None
    name_ends = (fixed + table["lengths"][:, 0].astype(int)).tolist()
    names = [record[fixed:end].decode("latin-1") for record, end in zip(records, name_ends, strict=True)]
    joined = "".join(names)
    is_renamed = any(_UNICODE_PATH in records[i][name_ends[i] :] for i in np.flatnonzero(table["lengths"][:, 1]))
    if not joined.isascii() or "\0" in joined or is_renamed:
        return None
    return Directory(names, table[_FIELDS])


def _is_unusual(table: NDArray[Any]) -> bool:
    is_large = any(_IN_EXTRA_FIELD in table[field] for field in ("compress_size", "file_size", "header_offset"))
    return is_large or bool(np.any(table["extract_version"] > _NEWEST_VERSION))
