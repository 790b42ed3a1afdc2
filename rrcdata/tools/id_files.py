"""Files of picture ids, as benchmarks publish them, as people type them and as spreadsheets save them."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, id_of
from rrcdata.core.spreadsheets import from_inert
from rrcdata.files.source import Source, StrPath, split_lines
from rrcdata.formats.parsing.csv_files import Header, csv_rows, find_header, report_titles
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES

SHEET_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
_ID_COLUMN = re.compile(r"(?i)(?:(?:image|img|picture|photo|file)s?[-_ ]?(?:id|name|path|file)?|id|name|path)s?")
_QUOTED_NAME = rf'(?<=")[^"]*{PICTURE_SUFFIX}(?=")'
_BARE_NAME = rf'[^\t,;|"]*?{PICTURE_SUFFIX}(?=[\s,;|"\'”’\]]|$)'
# A cell without a name is passed over at once, or it would be searched again from each of its characters.
_FILE_NAME = re.compile(rf'({_QUOTED_NAME}|{_BARE_NAME})|[^\t,;|"]+')
_AROUND = " \xa0\u200b\ufeff\"'“”‘’[]="  # ="007" keeps a spreadsheet from dropping the zeros
_NO_ENTRY = re.compile(r'# |"?sep=.', re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"\d+(?=[.,]0+$)|[1-9]\d{0,2}(?:[,. \xa0\u202f']\d{3})+$")  # as a cell's format shows it
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)


class Entry(NamedTuple):
    name: str
    place: Place


def as_id(name: str, known: set[str]) -> str:
    return name if name in known else id_of(name)


def without_numbers(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def read_entries(path: StrPath, encoding: str | None, known: set[str], log: Log) -> Iterator[Entry]:
    """From a file, or from the lists in a folder or zip. `known` are the ids of the dataset."""
    if os.fspath(path).lower().endswith(SHEET_SUFFIXES):
        cause = "this is a spreadsheet's own file, and not a list"
        raise refusal("bad-file", Place(os.fspath(path)), cause=cause, cure="Save the sheet as CSV.")
    source = Source(path, encoding)
    names = source.select_all(TEXT_SUFFIXES)
    if not names:
        cure = "Name a text file with an id on each line."
        raise refusal("empty-source", Place(os.fspath(path)), cause="there is no list here", cure=cure)
    bases = set(map(base_name, known))
    for file in (FilePreview(source, name) for name in names):
        _refuse_wide_characters(file)
        header = find_header(file, lambda names: any(map(_ID_COLUMN.fullmatch, names)) and not _has_id(names, bases))
        if header and _is_first(file, header, bases):
            rows = _column(file, header, bases, log)
        else:
            rows = _lines(file, known, bases)
        for number, name in rows:
            yield Entry(_as_typed(name, bases, Place(file.where, number)), Place(file.where, number))


def _refuse_wide_characters(file: FilePreview) -> None:
    if 4 * file.head.count("\0") > len(file.head):
        cause = 'the file is not UTF-8, and looks like UTF-16, which Excel saves as "Unicode text"'
        raise refusal("bad-encoding", Place(file.where), cause=cause, cure="Save it as UTF-8.")


def _has_id(cells: Iterable[str], bases: set[str]) -> bool:
    return any(base_name(id_of(cell.strip(_AROUND))) in bases for cell in cells)


def _is_first(file: FilePreview, header: Header, bases: set[str]) -> bool:
    """Below an id, a word such as `image` is no header."""
    return not _has_id(split_lines(file.head)[: header.line - 1], bases)


def _column(file: FilePreview, header: Header, bases: set[str], log: Log) -> list[tuple[int, str]]:
    """Of the columns that are named like ids, the one with the most of this dataset's."""
    report_titles(file, header, log)
    rows = list(csv_rows(file, header))
    named = [i for i, name in enumerate(header.names) if _ID_COLUMN.fullmatch(name)]
    # A bare `id` beside a column of names is more likely a row number.
    named.sort(key=lambda i: header.names[i].lower() == "id")
    best = max(named, key=lambda i: sum(_has_id(cells[i : i + 1], bases) for _, cells in rows))
    names = ((number, _bare(cells[best].strip(), bases)) for number, cells in rows if best < len(cells))
    return [(number, name) for number, name in names if name]


def _bare(cell: str, bases: set[str]) -> str:
    """Without the quotes and brackets round it, unless they are part of a name, as in `image[1]`."""
    name = from_inert(cell)
    return name if base_name(name) in bases else cell.strip(_AROUND)


def _as_typed(name: str, bases: set[str], place: Place) -> str:
    """Undo what a spreadsheet does to an id that it takes for a number."""
    if not name[:1].isdigit() or name in bases:
        return name
    if _ROUNDED.fullmatch(name):
        cause = f"a spreadsheet has rounded the id to {excerpt(name)}"
        raise refusal("bad-line", place, cause=cause, cure="Format the column as text, and enter the ids again.")
    number = _WHOLE_NUMBER.match(name)
    return re.sub(r"\D", "", number[0]) if number else name


def _lines(file: FilePreview, known: set[str], bases: set[str]) -> list[tuple[int, str]]:
    rows = {}
    for number, line in enumerate(map(str.strip, file.source.lines(file.name)), 1):
        bare = line if line in known else line.strip(_AROUND + ",;\t|")
        if bare and not _NO_ENTRY.match(line):
            is_number = _ROUNDED.fullmatch(bare) or (line[0] == '"' and _WHOLE_NUMBER.match(bare))
            is_one_cell = is_number or as_id(bare, known) in known
            rows[number] = [bare] if is_one_cell else _names_on(line, bases)
    _refuse_columns_of_numbers(list(rows.values()), file.where)
    return [(number, name) for number, names in rows.items() for name in names]


def _refuse_columns_of_numbers(rows: list[list[str]], where: str) -> None:
    widths = set(map(len, rows))
    if len(rows) > 2 and widths in ({2}, {3}) and all(map(str.isdecimal, rows[0])):
        cause = "every line has several numbers, and they may be ids or an id with its label"
        raise refusal("bad-file", Place(where), cause=cause, cure="Put one id on each line.")


def _names_on(line: str, bases: set[str]) -> list[str]:
    """The cells of a line that name pictures. The others are labels, counts or remarks."""
    if files := list(filter(None, _FILE_NAME.findall(line))):
        return [name.strip(_AROUND) for name in files]
    first, *rest = _cells(line, bases)
    pattern = without_numbers(first)

    def is_name(cell: str) -> bool:
        return without_numbers(cell) == pattern or (base_name(cell) in bases and not cell.isdecimal())

    names = list(filter(is_name, rest))
    is_row_number = first.isdecimal() and first not in bases and not all(map(str.isdecimal, names))
    return names if is_row_number else [first, *names]


def _cells(line: str, bases: set[str]) -> list[str]:
    """An id may have blanks in it, so they divide a line only if it starts with a known name."""
    cells = [cell.strip(_AROUND) for cell in re.split("[\t,;|]", line)]
    if len(cells) == 1 and base_name(line.split()[0]) in bases:
        return line.split()
    return list(filter(None, cells)) or [line]
