"""Numbers that count lines and are no coordinates: one at the start of each line, or one above them all."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import dist, hypot
from typing import Literal

from rrcdata.core.sampling import spread_sample
from rrcdata.formats.parsing.rows import NUMBER, Row, split_row

FirstColumn = Literal["coordinate", "counter", "other"]
_SAMPLE_FILES = 24
_SAMPLE_LINES = 16  # of each file
_BOX_AND_ONE = 5  # numbers on a line
_QUAD_AND_ONE = 9
_LONG_OUTLINE = 12  # numbers; by chance, one such outline in 25 has a quadrilateral after its first number
_UNSOUND_SKEW = 1  # four points with this much are not the corners of a text
_STRAIGHTER = 2  # how many times less skew the corners must have without the first number
_COUNT_LINE = re.compile(r"\s*([0-9]{1,6})[\s,;]*")
_ROW_NUMBER = re.compile(rf'\s*("?){NUMBER}(?:,0+(?="?[;\t]))?\1(?:[^\S\t]*[,;\t|，]|\s)[^\S\t]*')


def stated_count(line: str) -> int | None:
    """The number on a line that holds nothing else."""
    match = _COUNT_LINE.fullmatch(line)
    return int(match[1]) if match else None


def without_row_number(line: str) -> str:
    match = _ROW_NUMBER.match(line)
    return line[match.end() :] if match else line


def first_column(files: Sequence[Sequence[str]]) -> FirstColumn:
    """What the first number of each line is, judged by some of the lines of these files."""
    by_file = list(filter(None, map(_rows, spread_sample(files, _SAMPLE_FILES))))
    rows = [row.numbers for file in by_file for row in file]
    columns = [[float(row.numbers[0]) for row in file] for file in by_file]
    may_be_quads = any(len(row) == _QUAD_AND_ONE or float(row[0]) in (0, 1) for row in rows)
    if may_be_quads and 2 * sum(map(_is_quad_after_one_number, rows)) > len(rows):
        return "counter" if _may_count_rows(columns) else "other"
    spare = 2 * sum(map(_has_spare_number, rows)) > len(rows)
    # A text after the spare number makes it all but certain, and otherwise that number may be the text.
    least = 1 if all(row.has_rest for file in by_file for row in file) else 2
    if spare and _count_up(columns, least):
        return "counter"
    return "other" if _are_boxes_after_classes(rows) else "coordinate"


def _may_count_rows(columns: list[list[float]]) -> bool:
    """Whether the first numbers of each file are whole and never fall. PICK may repeat one."""
    values = [value for column in columns for value in column]
    if len(values) == 1 and values[0] > 1:
        return False
    return all(map(float.is_integer, values)) and all(column == sorted(column) for column in columns)


def _rows(lines: Sequence[str]) -> list[Row]:
    return [row for row in map(split_row, lines[:_SAMPLE_LINES]) if len(row.numbers) >= 4]


def _is_quad_after_one_number(numbers: list[str]) -> bool:
    """Taking eight numbers from the wrong place pairs each y with the next x, which is no sound outline."""
    if not _QUAD_AND_ONE <= len(numbers) < _LONG_OUTLINE:
        return False
    skew = _skew(numbers[1:9])
    starts_like_a_count = len(numbers) == _QUAD_AND_ONE and numbers[0] in ("0", "1")
    return (starts_like_a_count or skew < _UNSOUND_SKEW) and _STRAIGHTER * skew < _skew(numbers[:8])


def _are_boxes_after_classes(rows: list[list[str]]) -> bool:
    """A digit and then corners. Were the last number a text, it would not end a box as wide as texts are."""
    if len(rows) < 2 or not all(len(row) == _BOX_AND_ONE and len(row[0]) == 1 for row in rows):
        return False
    sizes = [(float(row[3]) - float(row[1]), float(row[4]) - float(row[2])) for row in rows]
    return all(min(size) > 0 for size in sizes) and 2 * sum(width >= height for width, height in sizes) > len(sizes)


def _skew(numbers: list[str]) -> float:
    """How far four points are from a parallelogram, in lengths of their shortest side. A line or a point has 1."""
    a, b, c, d = ((float(x), float(y)) for x, y in zip(numbers[::2], numbers[1::2], strict=True))
    gap = hypot(a[0] + c[0] - b[0] - d[0], a[1] + c[1] - b[1] - d[1])
    shortest = min(dist(start, end) for start, end in pairwise([a, b, c, d, a]))
    return (gap + 1) / (shortest + 1)


def _has_spare_number(numbers: list[str]) -> bool:
    """Whether there is one more than a box or an outline takes, and it is not a confidence."""
    count = len(numbers) - numbers[-1].startswith("0.")
    if count == _QUAD_AND_ONE:
        return _skew(numbers[:8]) >= _UNSOUND_SKEW
    return count == _BOX_AND_ONE or (count > _QUAD_AND_ONE and count % 2 == 1)


def _count_up(columns: list[list[float]], least: int) -> bool:
    """Whether each starts at 0 or 1 and goes up by one, at least this many times in all."""
    steps = [later - earlier for column in columns for earlier, later in pairwise(column)]
    return len(steps) >= least and set(steps) == {1} and all(column[0] in (0, 1) for column in columns)
