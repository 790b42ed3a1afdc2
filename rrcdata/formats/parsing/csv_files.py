"""CSV and TSV with a header, as spreadsheets and data frames save them. Cells stay strings."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.files.source import split_lines
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import is_blank, spreadsheet_cells

if TYPE_CHECKING:
    import _csv

SEPARATORS = "\t;,|"
_MOST_TITLES = 10  # lines above the header
_PREVIEW_LINES = 200
_SEPARATOR_HINT = re.compile(r'"?sep=."?\s*', re.IGNORECASE)  # Excel's first line
_UNNAMED = re.compile(r"Unnamed: \d+")  # what pandas calls a column that had no name

CsvRow = tuple[int, list[str]]  # the number of its first line, and its cells


@dataclass(frozen=True)
class Header:
    line: int
    names: tuple[str, ...]  # without the blanks round them; empty for a column without a name
    separator: str
    spaced: bool = False  # a blank follows each separator, and is no part of the cell
    quoting: bool = True  # if not, a quote is a character like any other


def headers(file: FilePreview) -> Iterator[Header]:
    """Each of a file's first lines, taken as its header."""
    numbered = enumerate(split_lines(file.head), 1)
    filled = ((number, line) for number, line in numbered if not is_blank(line))
    for number, line in islice(filled, _MOST_TITLES + 1):
        if not _SEPARATOR_HINT.fullmatch(line):
            yield _as_header(number, line)


def find_header(file: FilePreview, is_header: Callable[[tuple[str, ...]], bool]) -> Header | None:
    return next((header for header in headers(file) if is_header(header.names)), None)


def _as_header(number: int, line: str) -> Header:
    outside_quotes = re.sub(r'"[^"]*"', "", line)
    separator = max(SEPARATORS, key=outside_quotes.count)
    # The sign keeps the tab after an unnamed first column from being stripped.
    cells = spreadsheet_cells("#" + separator + line + separator + "#", separator)[1:-1]
    names = tuple("" if _UNNAMED.fullmatch(cell) else cell.strip() for cell in cells)
    spaced = 0 < outside_quotes.count(separator + " ") == outside_quotes.rstrip(separator).count(separator)
    return Header(number, names, separator, spaced)


def report_titles(file: FilePreview, header: Header, log: Log) -> None:
    for number, line in enumerate(split_lines(file.head)[: header.line - 1], 1):
        if not is_blank(line) and not _SEPARATOR_HINT.fullmatch(line):
            log.add("title-line", Place(file.where, number, detail=excerpt(line)))


def csv_rows(file: FilePreview, header: Header) -> Iterator[CsvRow]:
    """The rows below the header, without empty ones and without the header's repeats. Refuses broken quotes."""
    lines = islice(file.source.each_line(file.name), header.line, None)
    reader = _reader(header, lines, strict=True)
    number = header.line + 1
    try:
        for cells in reader:
            if _holds_data(cells, header):
                yield number, cells
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        cause = "a quoted cell does not end where its column does"
        cure = 'Put the whole cell between quotes, and write a quote inside it as "".'
        raise refusal("bad-file", Place(file.where, number, detail=str(error)), cause=cause, cure=cure) from None


def first_rows(file: FilePreview, header: Header) -> list[list[str]]:
    """A look at the table for recognition. It refuses nothing."""
    lines = split_lines(file.head)[header.line : header.line + _PREVIEW_LINES]
    reader = _reader(header, iter(lines), strict=False)
    try:
        return [cells for cells in reader if _holds_data(cells, header)]
    except csv.Error:
        return []


def _reader(header: Header, lines: Iterator[str], *, strict: bool) -> "_csv.Reader":
    return csv.reader(
        (line + "\n" for line in lines),
        delimiter=header.separator,
        skipinitialspace=header.spaced,
        quoting=csv.QUOTE_MINIMAL if header.quoting else csv.QUOTE_NONE,
        strict=strict,
    )


def _holds_data(cells: list[str], header: Header) -> bool:
    if not any(map(str.strip, cells)) or (len(cells) == 1 and is_blank(cells[0])):
        return False
    # Tables that were joined end to end repeat their header, perhaps with its byte-order mark.
    if len(cells) != len(header.names) or cells[-1].strip() != header.names[-1]:
        return True
    return tuple(cell.strip('\ufeff" ') for cell in cells) != header.names
