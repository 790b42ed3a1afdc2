"""Rows of numbers as people save them: any usual separator, quoted cells, a title, other digits."""

import csv
import re
from collections.abc import Callable
from typing import NamedTuple

from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.transcriptions import is_quoted

TEXT_SUFFIXES = (".txt", ".csv", ".tsv")
NUMBER = r"[-+−－]?(?:\d++(?:[.．]\d*+)?|\.\d++)(?:[eE][-+]?\d++)?"
_NUMBER_OR_DECIMAL_COMMA = NUMBER.replace("[.．]", "[.．,]")
_SPELLINGS = str.maketrans("−－．,", "--..")
# A separator, its pattern, and the numbers that it can separate. Those that allow a decimal comma are tried first.
_SEPARATORS = [
    (";", ";", _NUMBER_OR_DECIMAL_COMMA),
    ("\t", "\t", _NUMBER_OR_DECIMAL_COMMA),
    ("|", r"\|", _NUMBER_OR_DECIMAL_COMMA),
    (",", "[,，]", NUMBER),
]
_START = {
    separator: re.compile(rf'\s*["\[(]*\s*{number}"?[^\S\t]*{pattern}') for separator, pattern, number in _SEPARATORS
}
_CELL = {
    separator: re.compile(rf"[^\S\t]*({number})[^\S\t]*(?:({pattern})|\s*$)")
    for separator, pattern, number in _SEPARATORS
}
_CELL[" "] = re.compile(rf"\s*({NUMBER})(?:(\s)|$)")
_PLAIN_ROW = re.compile(r"([0-9]++(?:,[0-9]++){2,}+)(?:,([A-Za-z#].*))?")  # as in the released files
_BLANK = re.compile(r'[\s,;，|"\ufeff]*|\s*```\w*\s*')
_NUMERIC_CELL = re.compile(rf'(?:^|(?<=[\s,;，|"\[(]))(?:{NUMBER}|(?i:nan|-?inf))(?=$|[\s,;，|"\])])')
_CSV_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


class Row(NamedTuple):
    numbers: list[str]  # the leading cells that are numbers, spelled for float()
    rest: str | None  # all that follows their last separator; None if the line ends with them
    separator: str
    spaced: bool  # a space follows the separators between the numbers

    def is_only(self, count: int) -> bool:
        """Whether the line is this many numbers and nothing else."""
        return len(self.numbers) == count and not self.has_rest

    @property
    def has_rest(self) -> bool:
        return bool(self.rest and self.rest.strip())


def split_row(line: str, most: int | None = None) -> Row:
    """Take up to `most` numbers from the start of a line."""
    if most is None and (plain := _PLAIN_ROW.fullmatch(line)):
        return Row(plain[1].split(","), plain[2], ",", spaced=False)
    line = line.lstrip("\ufeff")
    separator = _separator_of(line)
    if line.lstrip().startswith('"') and separator != " ":  # a spreadsheet quoted every cell
        line = separator.join(spreadsheet_cells(line, separator))
    cell = _CELL[separator]
    numbers: list[str] = []
    position = 0
    spaced = False
    while len(numbers) != most and (match := cell.match(line, position)):
        if len(numbers) == 1:
            spaced = separator != " " and line[position] == " "
        numbers.append(match[1] if match[1].isdecimal() else match[1].translate(_SPELLINGS))
        position = match.end()
        if match[2] is None:
            return Row(numbers, None, separator, spaced)
    return Row(numbers, line[position:], separator, spaced)


def _separator_of(line: str) -> str:
    """It shows after the first number."""
    for separator, start in _START.items():
        if start.match(line):
            return separator
    return " "


def spreadsheet_cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def csv_text(cell: str, separator: str, file: str) -> str | None:
    """The text of a cell that a CSV writer has quoted because it had to; None for any other cell.

    Outside a .csv or .tsv file only doubled quotes show that, since a sign may itself read "Tea, cakes".
    """
    if not is_csv_quoted(cell):
        return None
    inner = cell[1:-1]
    return inner.replace('""', '"') if '"' in inner or (is_table(file) and separator in inner) else None


def is_csv_quoted(cell: str) -> bool:
    return _CSV_QUOTED.fullmatch(cell) is not None


def is_table(file: str) -> bool:
    return file.lower().endswith((".csv", ".tsv"))


def unsaved(rest: str, separator: str) -> str:
    """A spreadsheet takes ` "a, b"` for two cells with quotes in them, and quotes those again. This undoes it."""
    if not rest.startswith('" ""'):
        return rest
    text = ",".join(spreadsheet_cells(rest, separator)).rstrip(",")
    return text if is_quoted(text) else rest


def is_blank(line: str) -> bool:
    """Empty, or only the separators that a spreadsheet leaves for an empty row."""
    return _BLANK.fullmatch(line) is not None


def is_prose(line: str) -> bool:
    """A title or a header, as opposed to a damaged row of numbers."""
    if re.match(r'\s*"?[-+]?[\d.]+"?\s*[,;\t]', line) or "\0" in line:
        return False
    return len(_NUMERIC_CELL.findall(line[:2000])) < 3 and any(map(str.isalpha, line[:2000]))


def data_lines(
    lines: list[str], where: str, log: Log, is_title: Callable[[str], bool] = is_prose
) -> list[tuple[int, str]]:
    """The lines that should hold data, with their numbers. Titles before the first of them are passed over."""
    rows = [(number, line) for number, line in enumerate(lines, 1) if line[:1].isdigit() or not is_blank(line)]
    first = next((i for i, (_, line) in enumerate(rows) if not is_title(line)), 0)
    for number, line in rows[:first]:
        log.add("title-line", Place(where, number, detail=excerpt(line)))
    return rows[first:]


def bad_line(log: Log, where: str, number: int, line: str, cause: str, cure: str | None = None) -> None:
    if "\0" in line:
        cause = "the line holds NUL bytes, so the file is not UTF-8 text"
        cure = "For UTF-16, add --encoding utf-16-le."
    log.add("bad-line", Place(where, number, detail=excerpt(line)), cause=cause, cure=cure)


def starts_with_points(line: str) -> bool:
    return len(split_row(line, 4).numbers) == 4
