"""Telling ic13, ic15, mlt and polygons apart by their lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rrcdata.formats.icdar.centred_lines import are_centred, starts_with_shares
from rrcdata.formats.icdar.line_counters import first_column, stated_count, without_row_number
from rrcdata.formats.icdar.line_headers import Header, find_header
from rrcdata.formats.icdar.rctw_files import is_named_as_rctw_result
from rrcdata.formats.parsing.field_inference import has_scripts
from rrcdata.formats.parsing.line_grammar import (
    BARS,
    MARKED,
    MARKER,
    MAY_GO_ON,
    PLAIN_QUAD_LINE,
    PLAIN_SPACED_LINE,
    all_marked,
    continues_outline,
    is_two_quads,
    marks_words,
    needs_marker,
    reads_as_text,
    with_marker_for_bars,
)
from rrcdata.formats.parsing.picture_texts import is_prefixed
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import Row, is_blank, is_prose, split_row, starts_with_points

Files = tuple[tuple[str, ...], ...]  # the first lines of each
# One copy of MLT has a digit for the script, and a blank after that comma alone. Its corners have decimals.
_SCRIPT_NUMBER = re.compile(r"((?:[-\d.]++,){8})\d, ")
_OF_OTHER_FORMATS = (".box",)  # Tesseract's, whose symbols may all be digits
_MOST_OTHERS_PER_LINE = 2  # with more other lines than this for each line of points, the files are none of the four
# How many numbers a line starts with.
_BOX = 4
_TRIANGLE = 6
_QUAD = 8
_PENTAGON = 10


class _LongLine(NamedTuple):
    line: str
    row: Row


@dataclass
class _Lines:
    """The lines of a source, sorted by how many numbers they start with."""

    rectangles: list[Row] = field(default_factory=list)  # four to seven
    quad_rests: list[str | None] = field(default_factory=list)  # what follows eight
    longer: list[_LongLine] = field(default_factory=list)  # more points, or a text of numbers
    others: int = 0
    barred: bool = False  # ABCNet's bars touch the last number of some line

    def add(self, line: str) -> None:
        if BARS in line and (marked := with_marker_for_bars(line)) != line:
            self.barred |= "," + BARS not in line
            line = marked
        plain = PLAIN_QUAD_LINE.fullmatch(line)
        if plain and not MAY_GO_ON.match(plain[2] or ""):
            self.quad_rests.append(plain[2])
        elif (spaced := PLAIN_SPACED_LINE[_QUAD].fullmatch(line)) and spaced[2] is None:
            self.quad_rests.append(None)
        else:
            self._add_unusual(line)

    def _add_unusual(self, line: str) -> None:
        row = split_row(line)
        if len(row.numbers) < _BOX or starts_with_shares(line):
            self.others += 1
        elif len(row.numbers) < _QUAD:
            self.rectangles.append(row)
        elif len(row.numbers) < _PENTAGON and not continues_outline(row):
            self.quad_rests.append(_after_eight_numbers(line))
        else:
            self.longer.append(_LongLine(line, row))


def family_member(previews: Sequence[FilePreview]) -> tuple[str, ...]:
    """Which of the four formats the lines are: none, one, or the two that remain possible."""
    if any(is_prefixed(preview.name) for preview in previews):  # beside those, other files are mostly notes
        previews = [preview for preview in previews if is_prefixed(preview.name) or preview.mostly(starts_with_points)]
    texts = [preview for preview in previews if not _is_of_another_format(preview)]
    return _family_member(tuple(tuple(preview.lines) for preview in texts))


def _is_of_another_format(preview: FilePreview) -> bool:
    if preview.name.lower().endswith(_OF_OTHER_FORMATS) or is_named_as_rctw_result(preview.name):
        return True
    return not preview.head[:1].isdigit() and bool(preview.is_json or preview.xml_root or "coords" in preview.name)


@lru_cache(maxsize=1)  # the four formats ask in turn
def _family_member(files: Files) -> tuple[str, ...]:
    if are_centred(files):
        return ("ic15",)
    header = next((found[1] for found in map(find_header, files) if found), None)
    numbered = bool(header and header.numbered) or first_column(files) != "coordinate"
    if numbered:
        files = tuple(tuple(map(without_row_number, file)) for file in files)
    lines = _sorted_lines(files)
    fitting = len(lines.rectangles) + len(lines.quad_rests) + len(lines.longer)
    if not fitting or lines.others > _MOST_OTHERS_PER_LINE * fitting:
        return ()
    if header and header.fields and header.starts_with_points:
        return (_named_by(header),)
    if lines.barred:
        return ("polygons",)
    return _by_shape(lines, files, numbered=numbered)


def _by_shape(lines: _Lines, files: Files, *, numbered: bool) -> tuple[str, ...]:
    if len(lines.rectangles) > len(lines.quad_rests) + len(lines.longer):
        return ("ic13", "polygons") if _may_be_triangles(lines.rectangles) else ("ic13",)
    # PICK's lines have four corners, and a price such as 3,50 among them is no fifth.
    only_quads = numbered and len(lines.quad_rests) >= len(lines.longer)
    if _shows_marker(lines, files) or (_shows_outlines(lines) and not only_quads):
        return ("ic15", "polygons") if _all_ten_numbers(lines) else ("polygons",)
    return ("mlt",) if _shows_scripts(lines) or _shows_script_numbers(files) else ("ic15",)


def _named_by(header: Header) -> str:
    quads = "mlt" if "script" in (header.fields or "") else "ic15"
    return {_BOX: "ic13", _QUAD: quads}.get(len(header.coordinates), "polygons")


def _sorted_lines(files: Files) -> _Lines:
    lines = _Lines()
    for file in files:
        counted = bool(file) and stated_count(file[0]) is not None
        for line in file[1:] if counted else file:
            if line[:1].isdigit() or not (is_blank(line) or is_prose(line)):
                lines.add(line)
    return lines


def _may_be_triangles(rows: list[Row]) -> bool:
    if len(rows) < 2:
        return False
    return all(len(row.numbers) >= _TRIANGLE and "." not in row.numbers[4] + row.numbers[5] for row in rows)


def _shows_marker(lines: _Lines, files: Files) -> bool:
    """One odd line must not decide that for all the others."""
    marked = [rest.partition(MARKER) for rest in lines.quad_rests if rest and MARKED.match(rest)]
    if not marked:
        return False
    if all_marked(lines.quad_rests) or any(map(_is_marked_file, files)):
        return True
    # Where it is needed and nowhere else, it is the marker: before 12,50 but not in #### 1234.
    return not lines.longer and all(_needs_marker(confidence, text) for confidence, _, text in marked)


def _needs_marker(confidence: str, text: str) -> bool:
    return text[:1] not in "# " and needs_marker(text, confidence.replace(",", " ").split())


def _is_marked_file(lines: tuple[str, ...]) -> bool:
    return bool(lines) and MARKER in lines[0] and marks_words([split_row(line, _QUAD).rest for line in lines])


def _shows_outlines(lines: _Lines) -> bool:
    """Whether the longer lines have more points, rather than four and a text of numbers."""
    rows = [longer.row for longer in lines.longer]
    if not lines.quad_rests and not any(map(reads_as_text, rows)):
        return True
    texts = any(lines.quad_rests) or any(row.rest for row in rows)
    rare = 2 * len(rows) <= len(lines.quad_rests)
    return any(continues_outline(row, texts=texts) and not is_two_quads(row.numbers, rare=rare) for row in rows)


def _all_ten_numbers(lines: _Lines) -> bool:
    """Nothing but pentagons is as odd as texts that are all like `25,500`."""
    return not lines.quad_rests and all(len(row.numbers) == _PENTAGON and row.rest is None for _, row in lines.longer)


def _shows_scripts(lines: _Lines) -> bool:
    longer_rests = [_after_eight_numbers(longer.line) for longer in lines.longer]
    rests = [rest or "" for rest in lines.quad_rests + longer_rests]
    return has_scripts(rests)


def _shows_script_numbers(files: Files) -> bool:
    corners = []
    for line in (line for file in files for line in file):
        match = _SCRIPT_NUMBER.match(line)
        if match is None:
            return False
        corners.append(match[1])
    return len(corners) > 1 and "." in "".join(corners)


def _after_eight_numbers(line: str) -> str | None:
    """With a comma after its first cell, whatever the separator."""
    row = split_row(line, _QUAD)
    return row.rest and row.rest.replace(row.separator, ",", 1)
