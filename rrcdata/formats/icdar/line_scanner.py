"""The first step in reading ic13, ic15, mlt and polygons: each line becomes its points and the rest.

This step looks at one file at a time. What the rests hold is for `line_dialect` to decide.
"""

import re
from array import array
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Floats, offsets_of
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.formats.parsing.fields import Fields
from rrcdata.formats.parsing.line_grammar import (
    BARS,
    DAMAGED_OUTLINE,
    MARKER,
    PLAIN_SPACED_LINE,
    continues_outline,
    marks_words,
    may_continue,
    numeric_text_at,
    plain_file,
    split_outline,
    with_marker_for_bars,
)
from rrcdata.formats.parsing.picture_texts import PictureText
from rrcdata.formats.parsing.rows import Row, bad_line, data_lines, split_row

# A line as `plain_file` finds it: its numbers with commas between them, and its rest with a comma before it.
_Halves = tuple[str, str]
_TEXT = re.compile(r"\d[,;\t ]+[^\d\s,;.+-]")  # after a number
_PLAINLY_TEXT = re.compile(r' ?["A-Za-z]')
_PENDING_LINES = 1 << 11  # few enough to be in the processor's cache still when they are converted


@dataclass(frozen=True)
class Syntax:
    """What sets one of the four formats apart."""

    name: str
    shape: Literal["rectangle", "quad", "any"]
    numbers: int | None  # per line; None for any even count
    expected: str  # a line's start, for messages
    usual: Fields = "text"
    quoted: bool = False  # texts may stand in quotes, with backslash escapes
    numbered: bool = False  # as PICK's lines are, where a price such as 3,50 is no fifth corner


class Spacing(NamedTuple):
    separator: str
    spaced: bool  # a blank follows it


BARE_COMMA = Spacing(",", spaced=False)


@dataclass(frozen=True)
class Scanned:
    """Pictures with their outlines, and for each region the rest of its line."""

    labels: Labels
    rests: list[str | None]
    spacings: dict[int, Spacing]  # of the regions that do not have bare commas
    marked: int  # how many lines have the marker before their text
    only_texts: int  # and nothing between the points and the marker

    def spacing(self, region: int) -> Spacing:
        return self.spacings.get(region, BARE_COMMA)

    def separators(self) -> list[str]:
        separators = [","] * len(self.rests)
        for region, spacing in self.spacings.items():
            separators[region] = spacing.separator
        return separators

    @cached_property
    def rest_column(self) -> Texts:
        return Texts.of(self.rests)


class Scanner:
    """Collects the files of one batch. It is not `guessing` where named fields settle where the points end."""

    def __init__(self, syntax: Syntax, log: Log, *, guessing: bool, expects_confidence: bool) -> None:
        self._syntax = syntax
        self._guessing = guessing
        self._expects_confidence = expects_confidence
        self._marked = 0
        self._only_texts = 0
        self._log = log
        # For each picture.
        self._ids: list[str] = []
        self._names: list[str | None] = []
        self._wheres: list[str] = []
        self._spellings: list[str | None] = []
        self._offsets = [0]
        # For each region.
        self._line_numbers = array("i")
        self._pending: list[_Halves] = []
        self._coordinates = array("d")
        self._point_counts = array("i")
        self._rests: list[str | None] = []
        self._spacings: dict[int, Spacing] = {}

    @property
    def pictures(self) -> int:
        return len(self._ids)

    @property
    def regions(self) -> int:
        return len(self._line_numbers)

    def add(self, file: PictureText) -> None:
        plain = self._plain_lines(file.lines)
        spelling = self._add_any(file) if plain is None else self._add_plain(plain)
        self._ids.append(file.id)
        self._names.append(file.picture_name)
        self._wheres.append(file.where)
        self._spellings.append(spelling)
        self._offsets.append(len(self._line_numbers))
        if len(self._pending) > _PENDING_LINES:
            self._convert_pending()

    def _plain_lines(self, lines: list[str]) -> list[_Halves] | None:
        """The fast way, for a file whose every line is as in the released files."""
        count = self._syntax.numbers
        if count is None and self._expects_confidence:
            return None
        text = "\n".join(lines)
        due = len(lines) if lines[-1] else len(lines) - 1
        for decimals in (False, True):
            found = plain_file(count, decimals=decimals).findall(text)
            if len(found) == due and (count or _all_or_none_have_texts(found)):
                return found
        return None

    def _add_plain(self, lines: list[_Halves]) -> str | None:
        """Returns the file's spelling."""
        self._line_numbers.extend(range(1, len(lines) + 1))
        self._pending += lines
        return "commas" if self._syntax.quoted and any(len(rest) > 1 for _, rest in lines) else None

    def _add_any(self, file: PictureText) -> str | None:
        """Returns the file's spelling."""
        splitter = _LineSplitter(
            file, self._syntax, self._log, guessing=self._guessing, expects_confidence=self._expects_confidence
        )
        self._marked += splitter.marked_lines
        self._only_texts += splitter.only_texts
        for number, row in splitter.rows.items():
            if row.spaced or row.separator != ",":
                self._spacings[self.regions] = Spacing(row.separator, row.spaced)
            self._line_numbers.append(number)
            self._pending.append((",".join(row.numbers), "" if row.rest is None else "," + row.rest))
        return splitter.spelling()

    def _convert_pending(self) -> None:
        if not self._pending:
            return
        numbers = list(map(itemgetter(0), self._pending))
        self._coordinates.frombytes(_to_floats(",".join(numbers)).tobytes())
        if self._syntax.numbers is None:
            self._point_counts.extend([own.count(",") // 2 + 1 for own in numbers])
        self._rests += [rest[1:] if rest else None for _, rest in self._pending]
        self._pending.clear()

    def build(self) -> Scanned:
        self._convert_pending()
        kept = Texts.of(self._spellings).map(lambda spelling: extra.pack(self._syntax.name, {"spelling": spelling}))
        pictures = Pictures.of(self.pictures, id=self._ids, file_name=self._names, file=self._wheres, extra=kept)
        regions = Regions.of(self.regions, shapes=self._shapes(), line=np.frombuffer(self._line_numbers, np.intc))
        labels = Labels(pictures, regions, np.array(self._offsets))
        return Scanned(labels, self._rests, self._spacings, self._marked, self._only_texts)

    def _shapes(self) -> Shapes:
        coordinates = np.frombuffer(self._coordinates)
        if self._syntax.shape == "rectangle":
            return Shapes.rectangles(coordinates.reshape(-1, 4))
        if self._syntax.shape == "quad":
            return Shapes.uniform(coordinates.reshape(-1, 4, 2))
        return Shapes(coordinates.reshape(-1, 2), offsets_of(self._point_counts))


def _all_or_none_have_texts(lines: list[_Halves]) -> bool:
    """Where only some outlines have a text, the last numbers of the others may be one."""
    return len({bool(rest) for _, rest in lines}) < 2


def _to_floats(text: str) -> Floats:
    """Numbers that the grammar has passed. NumPy reads integers several times faster than decimals."""
    if text.isascii() and not any(mark in text for mark in ".eE"):
        whole = np.fromstring(text, np.int64, sep=",")
        if whole.min() > -(2**53) and whole.max() < 2**53:
            return whole.astype(np.float64)
    decimals: Floats = np.array(list(map(float, text.split(","))))
    return decimals + 0.0  # so that -0 is 0 either way


class _LineSplitter:
    """The careful way through one file, line by line. Faulty lines go to the log."""

    def __init__(
        self, file: PictureText, syntax: Syntax, log: Log, *, guessing: bool, expects_confidence: bool
    ) -> None:
        self._file = file
        self._syntax = syntax
        self._guessing = guessing
        self._expects_confidence = expects_confidence
        self._log = log
        self.marked_lines = 0
        self.only_texts = 0
        self.rows: dict[int, Row] = {}  # by line number
        for number, line in data_lines(file.lines, file.where, log):
            if row := self._split(number, line):
                self.rows[number] = row
        if self._guessing and syntax.shape == "quad":
            self._refuse_marker()

    def spelling(self) -> str | None:
        """What a writer needs to spell the file in the same way."""
        if self.rows and self.marked_lines == len(self.rows):
            return "marker"
        if not self._syntax.quoted:
            return None
        separators = [row.separator for row in self.rows.values() if not row.spaced]
        return {" ": "spaces", ",": "commas"}.get(separators[-1]) if separators else None

    def _split(self, number: int, line: str) -> Row | None:
        count = self._syntax.numbers
        row = _split_fixed(line, count) if count else self._split_outline(number, line)
        if row is None:
            return None
        if len(row.numbers) < (count or 2):
            cure = f"Lines with {BARS} before the text are --from polygons." if BARS in line else None
            self._refuse(number, f"the line does not start with {self._syntax.expected}", cure)
            return None
        if count and self._guessing and row.rest and not self._points_end(number, line, row.rest):
            return None
        return row

    def _split_outline(self, number: int, line: str) -> Row | None:
        without_bars = with_marker_for_bars(line)
        row, marked, only_text = split_outline(without_bars, confidence=self._expects_confidence)
        if without_bars != line and len(row.numbers) == 16:
            cause = "ABCNet's lines with 8 points may hold Bezier control points, and were read as an outline"
            cure = "If they are control points, the inner two of each side lie off the text. Read ABCNet's JSON then."
            self._log.add("assumed-reading", Place(self._file.where, number), cause=cause, cure=cure)
        if marked:
            self.marked_lines += 1
            self.only_texts += only_text
            return row
        if DAMAGED_OUTLINE.match(row.rest or ""):
            cure = f"Correct the number. If the rest is a text, put {MARKER} before it."
            self._refuse(number, "a coordinate is missing or is not a number", cure)
            return None
        if self._guessing and self._has_texts:
            return self._with_numeric_text(number, line) or row
        return row

    @cached_property
    def _has_texts(self) -> bool:
        return any(map(_TEXT.search, self._file.lines))

    def _with_numeric_text(self, number: int, line: str) -> Row | None:
        """The row of a line that is nothing but numbers, if the last of them are its text."""
        whole = split_row(line)
        start = numeric_text_at(whole.numbers) if whole.rest is None else None
        if start is None:
            return None
        cause = "the last numbers are no point of the outline, so they were read as its text"
        self._log.add("fields-inferred", Place(self._file.where, number), cause=cause, cure="")
        return split_row(line, start)

    def _points_end(self, number: int, line: str, rest: str) -> bool:
        """Whether they end where the format says. If not, or if that is in doubt, the line is reported."""
        if _PLAINLY_TEXT.match(rest):
            return True
        name = self._syntax.name
        whole = split_row(line)
        if self._syntax.numbered and self._syntax.shape == "quad" and len(whole.numbers) < 12:
            return True
        if other := self._longer_format(whole):
            cure = f"Read it with --from {other}; or, if the numbers are text, with {name}:fields=text."
            self._refuse(number, f"the line has more points than {name} takes", cure)
            return False
        if self._syntax.shape == "quad" and "," in rest and may_continue(whole):
            self._log.add("maybe-outline", Place(self._file.where, number, detail=excerpt(rest)))
        return True

    def _longer_format(self, whole: Row) -> str | None:
        if self._syntax.shape == "rectangle":
            return "ic15" if len(whole.numbers) >= 8 and not whole.numbers[5].startswith("00") else None
        return "polygons" if continues_outline(whole) else None

    def _refuse_marker(self) -> None:
        if marks_words([row.rest for row in self.rows.values()]):
            name = self._syntax.name
            cure = f"Read it with --from polygons; or, if it is part of the texts, with {name}:fields=text."
            self._refuse(min(self.rows), f"every text starts with {MARKER}", cure)

    def _refuse(self, number: int, cause: str, cure: str | None = None) -> None:
        bad_line(self._log, self._file.where, number, self._file.lines[number - 1], cause, cure)


def _split_fixed(line: str, count: int) -> Row:
    if plain := PLAIN_SPACED_LINE[count].fullmatch(line):
        return Row(plain[1].split(", "), plain[2], ",", spaced=True)
    return split_row(line, count)
