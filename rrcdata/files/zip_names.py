"""The names in a zip that are not marked as UTF-8, and that `zipfile` therefore reads as code page 437."""

import re
import struct
import zlib
from zipfile import ZipInfo

GARBLED_CURE = "Name the code page with --encoding (such as gbk, cp932 or cp866), or unpack the zip where it was made."
_MARKED_UTF8 = 0x800  # among an entry's flags
_UNICODE_PATH = 0x7075  # the extra field in which some programs repeat a name, as UTF-8
_MADE_ON_WINDOWS = 0
# The other characters of code page 437 draw boxes and formulas, and a name has them only if it is of another page.
_WESTERN = re.compile("[\0-\x7fÀ-ÿ]*")


def decode_names(entries: list[ZipInfo], encoding: str | None) -> set[str]:
    """Correct each entry's `filename`. Returns the names of the files and folders that are still garbled."""
    unmarked = [entry for entry in entries if not entry.filename.isascii() and not entry.flag_bits & _MARKED_UTF8]
    stored = [entry.orig_filename.encode("cp437") for entry in unmarked]
    page = encoding if encoding and _decoded(b"a/b", encoding) == "a/b" else None  # no name is in UTF-16
    # A short name in a code page may be valid UTF-8 by chance.
    all_utf8 = all(_decoded(raw, "utf-8") for raw in stored)
    garbled: set[str] = set()
    for entry, raw in zip(unmarked, stored, strict=True):
        utf8 = _decoded(raw, "utf-8")
        local = page and _in_page(raw, page)
        likeliest = utf8 if all_utf8 and entry.create_system != _MADE_ON_WINDOWS else local
        name = _repeated_name(entry, raw) or likeliest or utf8
        if name:
            entry.filename = name
        else:
            garbled.update(part for part in re.split(r"[/\\]", entry.filename) if not _WESTERN.fullmatch(part))
    return garbled


def _decoded(raw: bytes, encoding: str) -> str | None:
    try:
        return raw.decode(encoding)
    except UnicodeError:
        return None


def _in_page(raw: bytes, encoding: str) -> str | None:
    """Western Windows writes its texts in code page 1252, but its zips' names in the older one."""
    name = _decoded(raw, encoding)
    has_signs = name and not all(character.isascii() or character.isalpha() for character in name)
    return None if has_signs and _WESTERN.fullmatch(raw.decode("cp437")) else name


def _repeated_name(entry: ZipInfo, raw: bytes) -> str | None:
    """The field has a version, the checksum of the name that it stands for, and then the name."""
    fields = entry.extra
    while len(fields) >= 4:
        kind, length = struct.unpack_from("<HH", fields)
        if kind == _UNICODE_PATH and fields[4:9] == struct.pack("<BI", 1, zlib.crc32(raw)):
            return _decoded(fields[9 : 4 + length], "utf-8")
        fields = fields[4 + length :]
    return None
