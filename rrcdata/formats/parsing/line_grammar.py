"""Where the points of a line end, for the formats that have one region per line."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rrcdata.core import limits
from rrcdata.formats.parsing.rows import Row, split_row, spreadsheet_cells

Point = tuple[float, float]
MARKER = "####"
BARS = "||||"  # ABCNet's marker, which needs no separator before it
_PLAIN = r"-?[0-9]++(?:\.[0-9]++)?+"
# The lines of released files match these, at a tenth of the general route's cost. Groups: numbers, rest.
PLAIN_QUAD_LINE = re.compile(rf"({_PLAIN}(?:,{_PLAIN}){{7}})(?:,(.*))?")
PLAIN_SPACED_LINE = {count: re.compile(rf"({_PLAIN}(?:, {_PLAIN}){{{count - 1}}})(?:,(.*))?") for count in (4, 8)}
# What follows the expected numbers may be more of them.
MAY_GO_ON = re.compile(rf"{MARKER}|\s*-?[\d.]+\s*,\s*-?\d")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:,\d{3})+")
_SHARE = re.compile(r"0\.\d+|1\.0+")
_SCORED_NUMBER = re.compile(r"\d+,0\.\d+")
_BROKEN = r"(?:nan|inf|null|None|(?=[OolI]*\d)[\d.]*[OolI][\d.OolI]*)"
# A text that is really the rest of an outline, after a number that was mistyped or left out.
DAMAGED_OUTLINE = re.compile(rf"(?:{_BROKEN}|),{_PLAIN}(?:,|$)|{_PLAIN},(?:{_BROKEN}(?:,|$)|,)")
MARKED = re.compile(rf" ?(?:(?:[01]|\d{{1,3}}\.\d+), ?)?{MARKER}")  # perhaps after a confidence


class OutlineRow(NamedTuple):
    row: Row
    marked: bool  # the marker stood before its text
    only_text: bool = False  # and no confidence before the marker


def with_marker_for_bars(line: str) -> str:
    """The line with the marker in place of four bars that follow its numbers."""
    if BARS not in line:
        return line
    unquoted = ",".join(spreadsheet_cells(line, ",")) if line.startswith('"') else line
    before, _, text = unquoted.partition(BARS)
    row = split_row(before.rstrip(", \t"))
    if row.rest is not None or len(row.numbers) < 4 or row.separator == "|":
        return line
    if before.endswith(" "):  # then the blank after the bars belongs to them too
        text = text.removeprefix(" ")
    return ",".join([*row.numbers, MARKER + text])


def shows_confidences(lines: Sequence[str]) -> bool:
    """Whether most of these outlines are followed by one. A last point may have x = 0.5, but not in most lines."""
    rows = [row for row in map(split_row, lines) if len(row.numbers) > 6]
    odd = sum(len(row.numbers) % 2 for row in rows)
    only_pairs = (row.numbers for row in rows if len(row.numbers) % 2 == 0 and not row.has_rest)
    before_a_number = sum(_confidence_at(numbers) is not None for numbers in only_pairs)
    return 2 * (odd + before_a_number) >= len(rows)


def split_outline(line: str, *, confidence: bool) -> OutlineRow:
    """A line with any number of points. They are the numbers before the marker, else the longest even run of them."""
    row = split_row(line)
    count = len(row.numbers) // 2 * 2
    rest = (row.rest or "").lstrip(" ")
    if rest.startswith(MARKER):
        cells = [*row.numbers[count:], rest.removeprefix(MARKER)]
        row = row._replace(numbers=row.numbers[:count], rest=",".join(cells))
        return OutlineRow(row, marked=True, only_text=len(cells) == 1)
    if confidence:
        count = _confidence_at(row.numbers) or count
    if count < len(row.numbers):
        row = split_row(line, count)
    return OutlineRow(row, marked=False)


def _confidence_at(numbers: list[str]) -> int | None:
    """A share near the end is the confidence, and the numbers after it are the text."""
    last_decimal = max((i for i, number in enumerate(numbers) if "." in number), default=0)
    if last_decimal < 6:
        return None
    if last_decimal % 2 == 0:
        return last_decimal if _SHARE.fullmatch(numbers[last_decimal]) else None
    # A text such as 4.50 may follow it, which shows only where the points are whole numbers.
    if last_decimal == len(numbers) - 1 and _SHARE.fullmatch(numbers[-2]) and _are_whole(numbers[:-2]):
        return len(numbers) - 2
    return None


def continues_outline(row: Row, *, texts: bool = True) -> bool:
    """Whether the numbers after the eighth are more points, rather than a text such as `1,250,000`.

    `texts` says that other lines of the source have one.
    """
    more = row.numbers[8:]
    if _is_marked_text(row.rest or "") and len(more) % 2 == 0:
        return bool(more)
    if len(more) < 2 or any(map(_is_zero_padded, more[:-1])):
        return False
    if row.rest is None and texts and len(more) < 5:
        return False
    return len(more) >= 8 or _goes_on_round(row.numbers, least_area=0.9 if texts else 0)


def _is_marked_text(rest: str) -> bool:
    return rest.startswith(MARKER) and bool(rest.strip("#"))


def _is_zero_padded(number: str) -> bool:
    return len(number) > 1 and number[0] == "0" and number.isdecimal()


def _are_whole(numbers: list[str]) -> bool:
    return "." not in "".join(numbers)


def _goes_on_round(numbers: list[str], *, least_area: float) -> bool:
    """Whether the points after the fourth lie near, cross nothing, and leave this share of the first four's area."""
    if _SHARE.fullmatch(numbers[8]) and _are_whole(numbers[:8]):  # a confidence
        return False
    points = _points(numbers)
    quad = points[:4]
    reach = max(math.dist(a, b) for a in quad for b in quad)
    near = all(math.dist(a, b) <= 2 * reach + 2 for a, b in pairwise(points[3:]))
    return near and _area(points) > least_area * _area(quad) and _is_simple(points)


def may_continue(row: Row) -> bool:
    """Whether what was taken for a text, such as `12,34`, would also go on round the outline."""
    return not _GROUPED_DIGITS.fullmatch(",".join(row.numbers[8:])) and continues_outline(row, texts=False)


def needs_marker(text: str, cells: Sequence[object]) -> bool:
    """Whether a text that follows these numbers would be taken for more points, or for damaged ones."""
    unpaired = len(cells) % 2  # a confidence, which would make a point with a number from the text
    if DAMAGED_OUTLINE.match(f"{cells[-1]},{text}" if unpaired else text):
        return True
    if text[:1].isalpha():
        return False
    if BARS in text:
        return True
    row = split_row("0,0," + text)
    numbers = len(row.numbers) - 2 + unpaired
    return numbers >= 2 or (row.rest or "").lstrip(" ").startswith(MARKER)


def all_marked(rests: Sequence[str | None]) -> bool:
    """Whether the marker stands before every text. On one line among others, it is a text such as `####1234`."""
    texts = [rest for rest in rests if rest and rest.strip("#")]
    return bool(texts) and len(texts) >= min(2, len(rests)) and all(map(MARKED.match, texts))


def marks_words(rests: Sequence[str | None]) -> bool:
    """Whether the lines of one file show the marker. A receipt may have nothing but masked numbers."""
    return len(rests) > 1 and all_marked(rests) and any(map(str.isalpha, "".join(filter(None, rests))))


def numeric_text_at(numbers: list[str]) -> int | None:
    """Where a text such as `25,000` starts, in a line of nothing but numbers. None if they may all be points."""
    start = (len(numbers) - 2) // 2 * 2
    if start < 8:
        return None
    text = ",".join(numbers[start:])
    if _SCORED_NUMBER.fullmatch(text) and _are_whole(numbers[:start]):
        return start
    if not all(map(str.isdecimal, numbers[start:])):
        return None
    *outline, last = _points(numbers)
    reach = 2 * max(math.dist(outline[0], point) for point in outline)
    # A last cell such as 055 may be a text by itself, after a true point.
    padded = numbers[start + 1][0] == "0" and text[0] != "0" and _GROUPED_DIGITS.fullmatch(text)
    return start if padded or math.dist(outline[0], last) > reach + 2 else None


def _points(numbers: list[str]) -> list[Point]:
    values = list(map(float, numbers[: len(numbers) // 2 * 2]))
    return list(zip(values[::2], values[1::2], strict=True))


def _area(points: list[Point]) -> float:
    return abs(sum((a[0] - b[0]) * (a[1] + b[1]) for a, b in zip(points, points[1:] + points[:1], strict=True)))


def _is_simple(points: list[Point]) -> bool:
    from rrcdata.core.shapes import Shapes
    from rrcdata.geometry.polygons import defects

    if max(abs(value) for point in points for value in point) > limits.COORDINATE:  # the reader refuses such a line
        return False
    return not defects(Shapes.of([points])).crossing[0]


def is_two_quads(numbers: list[str], *, rare: bool) -> bool:
    """Whether two lines ran together: the whole is tangled, or a text has made the ninth number far too long.

    `rare` says that few lines of the source are this long. Otherwise a tangled one is just a bad outline.
    """
    if len(numbers) not in (16, 17) or not _is_simple(_points(numbers[:8])):
        return False
    tangled = rare and not _is_simple(_points(numbers))
    return tangled or len(numbers[8]) > max(map(len, numbers[:8] + numbers[9:16])) + 1


def reads_as_text(row: Row) -> bool:
    """Whether the numbers after the eighth start with a confidence, or are a text such as `25,000`."""
    more = row.numbers[8:]
    return bool(_SHARE.fullmatch(more[0]) or (row.rest is None and _GROUPED_DIGITS.fullmatch(",".join(more))))
