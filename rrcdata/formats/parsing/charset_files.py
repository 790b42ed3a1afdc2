"""The characters in a dictionary file: one on each line, all in a row, or in a column as a spreadsheet saves it."""

import csv
import re
from itertools import dropwhile

from rrcdata.core.findings import Place, excerpt, refusal
from rrcdata.files.source import Source
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, is_table

_HEADING = re.compile(
    r'(?i)"?sep=."?|# \w\w.*|\W*(?:char(?:acter)?s?|charset|symbols?|letters?|glyphs?|alphabet|dictionary)\W*'
)
_EMPTY_ROW = re.compile(r'|""|```\w*| {3,}')
_PHRASE = re.compile(r"[^\W\d]{2} +\w{2}")
_COUNTED = re.compile(r"(.) +\d+\s*")
_NUMBERED = re.compile(r"\d+ +(.)\s*")

_Cells = list[str]


def characters_in(source: Source) -> str:
    """Read the characters in their order, which numbers them for a trainer."""
    names = source.select_all((".txt",)) or source.select_all(TEXT_SUFFIXES)
    return "".join(cell for name in names for cell in _entries(source.lines(name), source.where(name)))


def _entries(lines: list[str], where: str) -> _Cells:
    lines = [line for line in lines if not _EMPTY_ROW.fullmatch(line)]
    below_titles = list(dropwhile(_is_title, lines))
    column = _lone_column(below_titles)
    if is_table(where) and _are_characters(column[1:]) and column[0].isalpha() and len(column[0]) > 2:
        return column[1:]  # below its name, in any language
    for cells in (column, _beside_numbers(below_titles)):
        if _are_characters(cells):
            return cells
    rows = list(map(_unquoted, lines)) if is_table(where) else lines
    return _lone_row(below_titles) or _column_of_characters(below_titles, where) or rows


def _is_title(line: str) -> bool:
    """A row of an alphabet may have a blank too, but it has each letter once."""
    letters = list(filter(str.isalpha, line))
    return bool(_HEADING.fullmatch(line) or (_PHRASE.search(line) and len(set(letters)) < len(letters)))


def _lone_row(lines: list[str]) -> _Cells:
    """Empty unless the file is one row with a character in each cell."""
    cells = _cells(lines[0], _separator(lines)) if len(lines) == 1 else []
    return cells if len(cells) > 2 and all(len(cell) <= 1 for cell in cells) else []


def _separator(lines: list[str]) -> str:
    return max("\t;,", key=lambda separator: sum(line.count(separator) for line in lines))


def _are_characters(cells: _Cells) -> bool:
    return len(cells) > 1 and 2 * sum(len(cell) == 1 for cell in cells) > len(cells)


def _lone_column(lines: list[str]) -> _Cells:
    return [_unquoted(line.strip(" \t\ufeff") or line[:1]) for line in lines]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _beside_numbers(lines: list[str]) -> _Cells:
    """Without the count after each character, or its number before it."""
    counted = sum(_COUNTED.fullmatch(line) is not None for line in lines)
    numbered = sum(_NUMBERED.fullmatch(line) is not None for line in lines)
    pattern = _COUNTED if counted >= numbered else _NUMBERED
    return [match[1] if (match := pattern.fullmatch(line)) else line for line in lines]


def _column_of_characters(lines: list[str], where: str) -> _Cells:
    """Beside their counts, their numbers or empty columns. Empty if the lines are no such table."""
    separator = _separator(lines)
    rows = [_cells(line, separator) for line in lines]
    width = max(map(len, rows), default=0)
    if not 1 < width <= 8:
        return []
    columns = [[row[index] for row in rows if index < len(row) and row[index]] for index in range(width)]
    fitting = [column for column in columns if 2 * len(column) > len(rows) and _are_characters(column)]
    if len(fitting) > 1:
        fitting = [column for column in fitting if not all(map(str.isdecimal, column[1:]))] or fitting
    if len(fitting) > 1:
        cause = "several columns hold single characters, and nothing says which is meant"
        raise refusal("bad-file", Place(where, detail=excerpt(lines[-1])), cause=cause, cure="Keep only that column.")
    # A word is the column's name, or that of a last row with the total.
    return [cell for column in fitting for cell in column if len(cell) == 1 or not cell.isascii()]


def _cells(line: str, separator: str) -> _Cells:
    """A line that is no CSV was typed or printed, so its quote is a character. So is a separator that begins it."""
    if line[0] == separator and line[1:2] == separator and line.strip(separator):
        return [separator, *line[2:].split(separator)]
    try:
        cells = next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() or cell[:1] for cell in cells]
