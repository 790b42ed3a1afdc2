"""A long JSON object, such as LSVT's or HierText's, cut into shorter objects so that it is never held whole.

A cut is guessed from the bytes round it. The parser then proves it, since only a true cut leaves a valid object.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import msgspec

from rrcdata.core import limits
from rrcdata.files.disk import check_size
from rrcdata.files.source import Source
from rrcdata.formats.parsing.json_files import INVALID, JsonFile

_GUESSES = 32  # all but one in a picture are wrong where its regions hold lists of objects themselves
_MANY_MEMBERS = 100  # more than the sections of any document, such as COCO's `images` and `annotations`


class Seam(NamedTuple):
    """Where a file may be cut: between members, or between the items of the list under `key`."""

    comma: re.Pattern[bytes]  # it ends with the comma
    key: str | None = None
    tiny_members: bool = False  # so many that listing them, only to prove a cut, would take longer than reading them

    @property
    def opening(self) -> bytes:
        return f'{{"{self.key}":['.encode() if self.key else b"{"

    @property
    def closing(self) -> bytes:
        return b"]}" if self.key else b"}"


_AFTER_A_LIST = Seam(re.compile(rb'\}\s*\]\s*,(?=\s*")'))
BETWEEN_PAGES = Seam(re.compile(rb'\}\s*,(?=\s*\{\s*"(?:image_\w+|paragraphs)")'), "annotations")  # HierText's


class _Part(JsonFile):
    def __init__(self, source: Source, name: str, data: bytes, lines_before: int) -> None:
        super().__init__(source, name)
        self.data = data
        self.lines_before = lines_before

    def check(self) -> None:
        if not self.is_valid:
            JsonFile(self.source, self.name).check()  # so that the fault's position is counted from the file's start
        super().check()


def json_parts(source: Source, name: str, seam: Seam = _AFTER_A_LIST) -> Iterator[JsonFile]:
    """Objects that together have the file's members. A file of any other shape comes as one part."""
    waiting = bytearray()
    lines = 0
    enough = limits.JSON_PART_BYTES
    for block in source.utf8_blocks(name):
        searched = len(waiting)
        waiting += block
        check_size(source.where(name), len(waiting))
        if searched < enough or not seam.comma.search(waiting, searched):
            continue
        if part := _cut(source, name, bytes(waiting), searched, lines, seam):
            yield part
            lines += part.data.count(b"\n")
            waiting[: len(part.data) - len(seam.closing) + 1] = seam.opening
            enough = limits.JSON_PART_BYTES
        else:
            enough *= 2  # so that a file which cannot be cut is not parsed again for every block
    yield _Part(source, name, bytes(waiting), lines)


def first_part(source: Source, name: str) -> JsonFile | None:
    """The start of a long file that has a member for each picture, or HierText's list. None for any other file."""
    data = source.start(name, 2 * limits.JSON_PART_BYTES)
    if len(data) < 2 * limits.JSON_PART_BYTES:
        return None
    data = source.head(name, len(data)).encode()
    pages = _cut(source, name, data, limits.JSON_PART_BYTES, 0, BETWEEN_PAGES) if b'"paragraphs"' in data else None
    if pages and "paragraphs" in pages.sample(pages.keys["annotations"]):
        return pages
    part = _cut(source, name, data, limits.JSON_PART_BYTES, 0, _AFTER_A_LIST)
    return part if part and len(part.members) >= _MANY_MEMBERS else None


def _cut(source: Source, name: str, data: bytes, start: int, lines_before: int, seam: Seam) -> JsonFile | None:
    """The members up to the first cut after `start`. The closing brackets take the place of the comma there."""
    for guess in islice(seam.comma.finditer(data, start), _GUESSES):
        part = _Part(source, name, data[: guess.end() - 1] + seam.closing, lines_before)
        is_valid = _parses(part.data) if seam.tiny_members else part.is_valid
        if is_valid and (seam.key is None or part.members[-1][0] == seam.key):
            return part
    return None


def _parses(data: bytes) -> bool:
    try:
        msgspec.json.decode(data, type=msgspec.Raw)
    except INVALID:
        return False
    return True
