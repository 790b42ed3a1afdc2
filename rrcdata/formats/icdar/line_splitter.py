"""Dividing the lines of one file into points and rests, where they are not as plain as in the released files."""

import re
from functools import cached_property

from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.formats.icdar.line_syntax import Syntax
from rrcdata.formats.parsing.line_grammar import (
    BARS,
    DAMAGED_OUTLINE,
    MARKER,
    PLAIN_SPACED_LINE,
    continues_outline,
    marks_words,
    may_continue,
    numeric_text_at,
    split_outline,
    with_marker_for_bars,
)
from rrcdata.formats.parsing.picture_texts import PictureText
from rrcdata.formats.parsing.rows import Row, bad_line, data_lines, split_row

_TEXT = re.compile(r"\d[,;\t ]+[^\d\s,;.+-]")  # after a number
_PLAINLY_TEXT = re.compile(r' ?["A-Za-z]')
_GROUPED = re.compile(r"""\s*"?-?[1-9][,.'\s]\d{3}\b""")  # no picture is ten thousand pixels wide
_UNGROUP = "Save the numbers without thousands separators."
_UNGROUPED_DIGITS = 3  # a number with no more than these has no thousands separator
_BEZIER_NUMBERS = 16  # ABCNet's two curves have four control points each
_PICK_MOST_NUMBERS = 11  # four corners, and a text of numbers such as 1,234,50


class LineSplitter:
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
        self._refuse_thousands()
        if self._guessing and syntax.shape == "quad":
            self._refuse_marker()

    def spelling(self) -> str | None:
        """What a writer needs to spell the file in the same way."""
        if self.rows and self.marked_lines == len(self.rows):
            return "marker"
        if not self._syntax.quoted:
            return None
        separators = [row.separator for row in self.rows.values() if not row.spaced]
        last = separators[-1] if separators else None
        if last == "," and any(row.rest for row in self.rows.values()):  # results have bare commas anyway
            return "commas"
        return "spaces" if last == " " else None

    def _split(self, number: int, line: str) -> Row | None:
        count = self._syntax.numbers
        row = _split_fixed(line, count) if count else self._split_outline(number, line)
        if row is None:
            return None
        if len(row.numbers) < (count or 2):
            self._refuse(number, f"the line does not start with {self._syntax.expected}", _cure_for(line, row))
            return None
        if count and self._guessing and row.rest and not self._points_end(number, line, row.rest):
            return None
        return row

    def _split_outline(self, number: int, line: str) -> Row | None:
        without_bars = with_marker_for_bars(line)
        row, marked, only_text = split_outline(without_bars, confidence=self._expects_confidence)
        if without_bars != line and len(row.numbers) == _BEZIER_NUMBERS:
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
        if self._syntax.numbered and self._syntax.shape == "quad" and len(whole.numbers) <= _PICK_MOST_NUMBERS:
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

    def _refuse_thousands(self) -> None:
        """Between semicolons or tabs, 1.390 or 1,390 may be 1390. Any other decimal in the file rules that out."""
        grouped = []
        for number, row in self.rows.items():
            coordinates = row.numbers[: len(row.numbers) // 2 * 2]  # an outline's confidence may follow
            large = [cell for cell in coordinates if len(cell.lstrip("-")) > _UNGROUPED_DIGITS or "." in cell]
            if row.separator in ", " or not all(map(_GROUPED.fullmatch, large)):
                return
            if large:
                grouped.append(number)
        for number in grouped:
            cure = f"{_UNGROUP} If they are decimals, give them a fourth place."
            self._refuse(number, "a coordinate may be a decimal or have a thousands separator", cure)
            del self.rows[number]

    def _refuse_marker(self) -> None:
        if marks_words([row.rest for row in self.rows.values()]):
            name = self._syntax.name
            cure = f"Read it with --from polygons; or, if it is part of the texts, with {name}:fields=text."
            self._refuse(min(self.rows), f"every text starts with {MARKER}", cure)

    def _refuse(self, number: int, cause: str, cure: str | None = None) -> None:
        bad_line(self._log, self._file.where, number, self._file.lines[number - 1], cause, cure)


def _cure_for(line: str, row: Row) -> str | None:
    """For a line whose numbers end too early."""
    if BARS in line:
        return f"Lines with {BARS} before the text are --from polygons."
    return _UNGROUP if _GROUPED.match(row.rest or "") else None


def _split_fixed(line: str, count: int) -> Row:
    if plain := PLAIN_SPACED_LINE[count].fullmatch(line):
        return Row(plain[1].split(", "), plain[2], ",", spaced=True)
    return split_row(line, count)
