"""A long JSON object of lists, such as LSVT's, cut into shorter objects so that it is never held whole.

A cut is guessed from the bytes round it. The parser then proves it, since only a true cut leaves a valid object.
"""

import re
from collections.abc import Iterator
from itertools import islice

from rrcdata.core import limits
from rrcdata.files.disk import check_size
from rrcdata.files.source import Source
from rrcdata.formats.parsing.json_files import JsonFile

_AFTER_A_LIST = re.compile(rb'\}\s*\]\s*,(?=\s*")')
_GUESSES = 32  # all but one in a picture are wrong where its regions hold lists of objects themselves
_MANY_MEMBERS = 100  # more than the sections of any document, such as COCO's `images` and `annotations`


class _Part(JsonFile):
    def __init__(self, source: Source, name: str, data: bytes, lines_before: int) -> None:
        super().__init__(source, name)
        self.data = data
        self.lines_before = lines_before

    def check(self) -> None:
        if not self.is_valid:
            JsonFile(self.source, self.name).check()  # so that the fault's position is counted from the file's start
        super().check()


def json_parts(source: Source, name: str) -> Iterator[JsonFile]:
    """Objects that together have the file's members. A file of any other shape comes as one part."""
    waiting = bytearray()
    lines = 0
    enough = limits.JSON_PART_BYTES
    for block in source.utf8_blocks(name):
        searched = len(waiting)
        waiting += block
        check_size(source.where(name), len(waiting))
        if searched < enough or not _AFTER_A_LIST.search(waiting, searched):
            continue
        if part := _cut(source, name, bytes(waiting), searched, lines):
            yield part
            lines += part.data.count(b"\n")
            waiting[: len(part.data)] = b"{"
            enough = limits.JSON_PART_BYTES
        else:
            enough *= 2  # so that a file which cannot be cut is not parsed again for every block
    yield _Part(source, name, bytes(waiting), lines)


def first_part(source: Source, name: str) -> JsonFile | None:
    """The start of a long file that has a member for each picture. None for any other file."""
    data = source.start(name, 2 * limits.JSON_PART_BYTES)
    if len(data) < 2 * limits.JSON_PART_BYTES:
        return None
    part = _cut(source, name, source.head(name, len(data)).encode(), limits.JSON_PART_BYTES, 0)
    return part if part and len(part.members) >= _MANY_MEMBERS else None


def _cut(source: Source, name: str, data: bytes, start: int, lines_before: int) -> JsonFile | None:
    """The members up to the first cut after `start`. A closing brace takes the place of the comma there."""
    for guess in islice(_AFTER_A_LIST.finditer(data, start), _GUESSES):
        part = _Part(source, name, data[: guess.end() - 1] + b"}", lines_before)
        if part.is_valid:
            return part
    return None
