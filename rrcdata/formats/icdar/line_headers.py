"""What a row of column names says of the lines of points below it."""

import re
from collections.abc import Sequence
from typing import NamedTuple, cast, get_args

from rrcdata.formats.generic import table_names as names
from rrcdata.formats.parsing.fields import Fields
from rrcdata.formats.parsing.rows import is_blank, is_prose

_MOST_TITLES = 10
_ROLES = {
    **dict.fromkeys((*names.TEXT, *names.OTHER_TEXT), "text"),
    **dict.fromkeys(names.FIELDS["confidence"], "confidence"),
    **dict.fromkeys(names.FIELDS["ignore"], "flag"),
    **dict.fromkeys(("script", "language"), "script"),
}
_SIZE = re.compile("w|h|width|height")
_SIZED_BOXES = {keys for layout, keys in names.OUTLINES if layout == "xywh"}
_BOXES = {keys for _, keys in names.OUTLINES if len(keys) == 4}


class Header(NamedTuple):
    numbered: bool  # its first column counts the rows
    coordinates: tuple[str, ...]  # the names of those that come first
    tail: tuple[str, ...]  # the names that follow them
    has_empty_end: bool  # it ends in a separator, and so does every line

    @property
    def has_sizes(self) -> bool:
        return self.coordinates in _SIZED_BOXES

    @property
    def starts_with_points(self) -> bool:
        """Whether the first columns are a box or an outline, in the order that lines of points have."""
        if len(self.coordinates) <= 4:
            return self.coordinates in _BOXES
        count = len(self.coordinates) // 2
        return any(self.coordinates == _numbered_points(first, count) for first in (0, 1))

    @property
    def fields(self) -> Fields | None:
        """None unless every name after the points is known."""
        fields = "+".join(_ROLES.get(name, "?") for name in self.tail)
        return cast(Fields, fields) if fields in get_args(Fields) else None

    @property
    def has_further_columns(self) -> bool:
        """A single unknown name is taken for the text's, in another language."""
        return self.fields is None and (len(self.tail) > 1 or any(name in names.IMAGE for name in self.tail))


def _numbered_points(first: int, count: int) -> tuple[str, ...]:
    return tuple(f"{axis}{number}" for number in range(first, first + count) for axis in "xy")


def find_header(lines: Sequence[str]) -> tuple[int, Header] | None:
    """Among the titles of a file, the one that names coordinates, with its index."""
    for index, line in enumerate(lines[:_MOST_TITLES]):
        if not is_blank(line) and (line[0].isdigit() or not is_prose(line)):
            break
        if header := _as_header(line):
            return index, header
    return None


def _as_header(line: str) -> Header | None:
    if "..." in line or "…" in line:  # it describes the lines, and does not name each column
        return None
    cells = re.split("[,;\t|]", line) if re.search("[,;\t|]", line) else line.lstrip("# ").split()
    if any(":" in cell and not cell.startswith("Unnamed") for cell in cells):  # as in "Format: x, y, ..."
        return None
    keys = list(map(names.key, cells))
    if sum(map(_is_coordinate, keys)) < 4:
        return None
    has_empty_end = not keys[-1]
    while not keys[-1]:
        keys.pop()
    numbered = keys[0] in ("", "unnamed0", *names.COUNTER)
    keys = keys[1:] if numbered else keys
    end = next((i for i, key in enumerate(keys) if not _is_coordinate(key)), len(keys))
    return Header(numbered, tuple(keys[:end]), tuple(keys[end:]), has_empty_end)


def _is_coordinate(key: str) -> bool:
    return bool(names.GEOMETRY.fullmatch(key) or _SIZE.fullmatch(key))
