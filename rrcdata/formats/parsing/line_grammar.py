"""Where the points of a line end, for the formats that have one region per line."""

import math
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

from rrcdata.formats.parsing.fields import has_class_numbers, has_scripts
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import PREFIXED, Row, is_blank, is_prose, split_row

MARKER = "####"
_PLAIN = r"-?[0-9]++(?:\.[0-9]++)?+"
# The lines of released files match these, at a tenth of the general route's cost. Groups: numbers, rest.
PLAIN_LINE = {count: re.compile(rf"({_PLAIN}(?:,{_PLAIN}){{{count - 1}}})(?:,(.*))?") for count in (4, 8)}
PLAIN_SPACED_LINE = {count: re.compile(rf"({_PLAIN}(?:, {_PLAIN}){{{count - 1}}})") for count in (4, 8)}
# What follows the expected numbers may be more of them.
MAY_GO_ON = re.compile(rf"{MARKER}|\s*-?[\d.]+\s*,\s*-?\d")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:,\d{3})+")
_SHARE = re.compile(r"0\.\d+|1\.0+")
_SCORED_NUMBER = re.compile(r"\d+,0\.\d+")
_BROKEN = r"(?:nan|inf|null|None|(?=[OolI]*\d)[\d.]*[OolI][\d.OolI]*)"
# A text that is really the rest of an outline, after a number that was mistyped or left out.
DAMAGED_OUTLINE = re.compile(rf"(?:{_BROKEN}|),{_PLAIN}(?:,|$)|{_PLAIN},(?:{_BROKEN}(?:,|$)|,)")
_MARKED = re.compile(rf" ?(?:[01](?:\.\d+)?, ?)?{MARKER}")  # perhaps after a confidence
_NO_DOUBT = rf"(?!{MARKER}|[^\S\n]*-?[\d.]+[^\S\n]*,[^\S\n]*-?\d)"


@cache
def plain_file(count: int | None, *, decimals: bool) -> re.Pattern[str]:
    """For `findall` on a whole file of plain lines. Groups: the numbers, and the rest with its comma."""
    n = _PLAIN if decimals else "-?[0-9]++"
    if count:
        return re.compile(rf"^({n}{(',' + n) * (count - 1)})(,{_NO_DOUBT}.*)?$", re.MULTILINE)
    text = rf"(?!{MARKER}|{DAMAGED_OUTLINE.pattern})[^-+.\d\s].*"
    return re.compile(rf"^({n},{n}(?:,{n},{n}(?=,|$))*+)(,{text})?$", re.MULTILINE)


def split_outline(line: str, *, confidence: bool) -> tuple[Row, bool]:
    """A line with any number of points, and whether it has the marker.

    The points are all the numbers before the marker, else the longest even run of them.
    """
    row = split_row(line)
    count = len(row.numbers) // 2 * 2
    if row.rest is not None and row.rest.lstrip(" ").startswith(MARKER):
        text = row.rest.lstrip(" ")[len(MARKER) :]
        return row._replace(numbers=row.numbers[:count], rest=",".join([*row.numbers[count:], text])), True
    if confidence:  # a share near the end is the confidence, and whole numbers after it are the text
        decimal = max((i for i, number in enumerate(row.numbers) if "." in number), default=0)
        if decimal >= 6 and decimal % 2 == 0 and _SHARE.fullmatch(row.numbers[decimal]):
            count = decimal
        elif count == len(row.numbers) >= 8 and decimal == count - 1 and float(row.numbers[-2]) <= 1:
            count -= 2 * (_SHARE.fullmatch(row.numbers[-2]) is not None and "." not in "".join(row.numbers[:-2]))
    return (row if count == len(row.numbers) else split_row(line, count)), False


def continues_outline(row: Row, *, texts: bool = True) -> bool:
    """Whether the numbers after the eighth are more points, rather than a text such as `1,250,000`.

    `texts` says that other lines of the source have one.
    """
    more = row.numbers[8:]
    if row.rest is not None and row.rest.startswith(MARKER) and row.rest.strip("#") and len(more) % 2 == 0:
        return bool(more)
    if len(more) < 2 or any(len(number) > 1 and number[0] == "0" and number.isdecimal() for number in more[:-1]):
        return False
    if row.rest is None and texts and len(more) < 5:
        return False
    points = _points(row.numbers)
    if len(points) >= 8:
        return True
    if _SHARE.fullmatch(more[0]) and all("." not in number for number in row.numbers[:8]):
        return False
    reach = max(math.dist(a, b) for a in points[:4] for b in points[:4])
    near = all(math.dist(a, b) <= 2 * reach + 2 for a, b in pairwise(points[3:]))
    return near and _area(points) > (0.9 if texts else 0) * _area(points[:4]) and _is_simple(points)


def may_continue(row: Row) -> bool:
    """Whether what was taken for a text, such as `12,34`, would also go on round the outline."""
    return not _GROUPED_DIGITS.fullmatch(",".join(row.numbers[8:])) and continues_outline(row, texts=False)


def needs_marker(text: str, cells: Sequence[object] = ()) -> bool:
    """Whether a text that follows these numbers would be taken for more points, or for damaged ones."""
    if DAMAGED_OUTLINE.match(f"{cells[-1]},{text}" if len(cells) % 2 else text):
        return True
    if text[:1].isalpha():
        return False
    row = split_row("0,0," + text)
    numbers = len(row.numbers) - 2 + len(cells) % 2
    return numbers >= 2 or (row.rest or "").lstrip(" ").startswith(MARKER)


def all_marked(rests: Sequence[str | None]) -> bool:
    """Whether the marker stands before every text. On one line among others, it is a text such as `####1234`."""
    texts = [rest for rest in rests if rest and rest.strip("#")]
    return len(texts) >= min(2, len(rests)) > 0 and all(map(_MARKED.match, texts))


def marks_words(rests: Sequence[str | None]) -> bool:
    """Whether the lines of one file show the marker. A receipt may have nothing but masked numbers."""
    return len(rests) > 1 and all_marked(rests) and any(map(str.isalpha, "".join(filter(None, rests))))


def numeric_text_at(numbers: list[str]) -> int | None:
    """Where a text such as `25,000` starts, in a line of nothing but numbers. None if they may all be points."""
    start = (len(numbers) - 2) // 2 * 2
    if start < 8:
        return None
    text = ",".join(numbers[start:])
    if _SCORED_NUMBER.fullmatch(text) and "." not in "".join(numbers[:start]):
        return start
    if not all(map(str.isdecimal, numbers[start:])):
        return None
    *outline, last = _points(numbers)
    reach = 2 * max(math.dist(outline[0], point) for point in outline)
    # A last cell such as 055 may be a text by itself, after a true point.
    padded = numbers[start + 1][0] == "0" and text[0] != "0" and _GROUPED_DIGITS.fullmatch(text)
    return start if padded or math.dist(outline[0], last) > reach + 2 else None


def _points(numbers: list[str]) -> list[tuple[float, float]]:
    values = list(map(float, numbers[: len(numbers) // 2 * 2]))
    return list(zip(values[::2], values[1::2], strict=True))


def _area(points: list[tuple[float, float]]) -> float:
    return abs(sum((a[0] - b[0]) * (a[1] + b[1]) for a, b in zip(points, points[1:] + points[:1], strict=True)))


def _is_simple(points: list[tuple[float, float]]) -> bool:
    from rrcdata.core.shapes import Shapes
    from rrcdata.geometry.polygons import defects

    return not defects(Shapes.of([points]))[1][0]


def family_member(previews: Sequence[FilePreview]) -> tuple[str, ...]:
    """Which of ic13, ic15, mlt and polygons the lines are: none, one, or the two that remain possible."""
    previews = [
        preview for preview in previews if PREFIXED.search(preview.name)
    ] or previews  # beside those, other files are notes
    return _family_member(tuple(tuple(preview.lines) for preview in previews if not _is_document(preview)))


def _is_document(preview: FilePreview) -> bool:
    return not preview.head[:1].isdigit() and bool(preview.is_json or preview.xml_root or "coords" in preview.name)


def _rows_of(lines: tuple[str, ...]) -> list[str]:
    return [line for line in lines if line[:1].isdigit() or not (is_blank(line) or is_prose(line))]


@lru_cache(maxsize=1)  # the four formats ask in turn
def _family_member(files: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    lines = [line for file in files for line in _rows_of(file)]
    quads: list[str | None] = []  # what follows the eight numbers
    longer, shorter = [], []
    for line in lines:
        match = PLAIN_LINE[8].fullmatch(line) or PLAIN_SPACED_LINE[8].fullmatch(line)
        rest = match[2] if match and match.lastindex == 2 else None
        if match and not (rest and MAY_GO_ON.match(rest)):
            quads.append(rest)
        elif len((row := split_row(line)).numbers) < 8:
            shorter.append(row)
        elif len(row.numbers) < 10 and not continues_outline(row):
            quads.append(_rest_with_commas(split_row(line, 8)))
        else:
            longer.append((line, row))
    rectangles = [row for row in shorter if len(row.numbers) >= 4]
    if 3 * (len(quads) + len(longer) + len(rectangles)) < len(lines) or not lines:
        return ()
    if len(rectangles) > len(quads) + len(longer):
        triangles = all(len(row.numbers) >= 6 and not any("." in n for n in row.numbers[4:6]) for row in rectangles)
        return ("ic13", "polygons") if triangles and len(rectangles) > 1 else ("ic13",)
    if _shows_outlines(files, quads, [row for _, row in longer]) or not (
        quads or any(_reads_as_text(row) for _, row in longer)
    ):
        # Nothing but ten numbers a line: pentagons are as odd as texts that are all like `25,500`.
        undecided = not quads and all(len(row.numbers) == 10 and row.rest is None for _, row in longer)
        return ("ic15", "polygons") if undecided else ("polygons",)
    quads += [_rest_with_commas(split_row(line, 8)) for line, _ in longer]
    rests = [rest or "" for rest in quads]
    return ("mlt",) if has_scripts(rests) or has_class_numbers(rests) else ("ic15",)


def _shows_outlines(files: tuple[tuple[str, ...], ...], quads: list[str | None], longer: list[Row]) -> bool:
    """Whether lines of eight numbers or more are `polygons`. One odd line must not decide that for all the others."""
    marked = [rest.partition(MARKER)[2] for rest in quads if rest and MARKER in rest and _MARKED.match(rest)]
    if marked and (all_marked(quads) or any(map(_is_marked_file, files))):
        return True
    # Where it is needed and nowhere else, it is the marker: before 12,50 but not in #### 1234.
    if marked and not longer and all(text[:1] not in "# " and needs_marker(text) for text in marked):
        return True
    texts = any(quads) or any(row.rest for row in longer)
    rare = 2 * len(longer) <= len(quads)  # then a tangled one is likelier two lines that ran together
    return any(continues_outline(row, texts=texts) and not _is_two_quads(row.numbers, rare=rare) for row in longer)


def _is_marked_file(lines: tuple[str, ...]) -> bool:
    return bool(lines) and MARKER in lines[0] and marks_words([split_row(line, 8).rest for line in lines])


def _is_two_quads(numbers: list[str], *, rare: bool) -> bool:
    """Whether two lines ran together: the whole is tangled, or a text has made the ninth number far too long."""
    if len(numbers) not in (16, 17) or not _is_simple(_points(numbers[:8])):
        return False
    tangled = rare and not _is_simple(_points(numbers))
    return tangled or len(numbers[8]) > max(map(len, numbers[:8] + numbers[9:16])) + 1


def _reads_as_text(row: Row) -> bool:
    more = row.numbers[8:]
    return bool(_SHARE.fullmatch(more[0]) or (row.rest is None and _GROUPED_DIGITS.fullmatch(",".join(more))))


def _rest_with_commas(row: Row) -> str | None:
    return row.rest and row.rest.replace(row.separator, ",", 1)
