"""Tesseract's TSV, also as pandas, spreadsheets and pytesseract save it again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rrcdata.core.findings import Log
from rrcdata.core.labels import Level
from rrcdata.formats.engines.nested_json import document, one_each, top_keys
from rrcdata.formats.engines.pages import Found, Page, without_blanks
from rrcdata.formats.engines.reading import Engine
from rrcdata.formats.generic.table_names import IMAGE, key
from rrcdata.formats.parsing.cells import NO_VALUE, BadRow, number, whole_pixels
from rrcdata.formats.parsing.csv_files import CsvRow, Header, csv_rows, find_header, report_titles
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line, csv_text
from rrcdata.geometry.figures import sized_box

_PLACE = ("pagenum", "blocknum", "parnum", "linenum", "wordnum")
_NUMBERS = ("level", *_PLACE, "left", "top", "width", "height", "conf")
_COLUMNS = (*_NUMBERS, "text")
_LEVELS: dict[int, Level] = {3: "paragraph", 4: "line", 5: "word"}  # 1 is a page, and 2 a block
_HOLDING_LEVELS = (3, 4)
_PAGE_ROW = re.compile(r"\s*1([\t,;])\d+(?:\1[0]){6}(?:\1\d+){2}\1-1\b")  # the library's own call writes no header
_MARK = re.compile("block.?num", re.IGNORECASE)


class _Row(NamedTuple):
    picture: str | None  # in a table of many
    level: int
    place: tuple[float, ...]  # the numbers of its page, block, paragraph, line and word
    size: tuple[float, float]
    found: Found


def _has_columns(names: Iterable[str]) -> bool:
    return {"level", "blocknum"} <= set(map(key, names))


def _fits(file: FilePreview) -> bool:
    if file.is_json:
        return _has_columns(top_keys(file)) and not file.json.is_list
    if _PAGE_ROW.match(file.head):
        return True
    return _MARK.search(file.head, 0, 4096) is not None and find_header(file, _has_columns) is not None


def _pages(file: FilePreview, log: Log) -> Iterator[Page]:
    names, table = _columns_of_json(file) if file.is_json else _table(file, log)
    keys = list(map(key, names))
    if missing := [name for name in _COLUMNS if name not in keys]:
        raise ValueError(f"it lacks the column {missing[0].replace('num', '_num')}; save all twelve")
    if keys.index("parnum") < keys.index("blocknum") and "###PAGE###" in file.head:
        raise ValueError("it is the table of Poppler's pdftotext, whose coordinates are no pixels")
    columns = [keys.index(name) for name in _COLUMNS]
    picture = next((keys.index(name) for name in IMAGE if name in keys), None)
    rows = []
    for line, cells in table:
        cells += [""] * (len(names) - len(cells))
        try:
            rows.append(_row([cells[i] for i in columns], None if picture is None else cells[picture], line or None))
        except BadRow:
            bad_line(log, file.where, line, "\t".join(cells), "the line is not Tesseract's eleven numbers and a text")
    for page in _of_each_page(rows) or [[]]:
        yield without_blanks(_page(page), file.where, log)


def _columns_of_json(file: FilePreview) -> tuple[tuple[str, ...], list[CsvRow]]:
    """What pytesseract returns as a dictionary."""
    whole = document(file)
    if not isinstance(whole, dict) or not _has_columns(whole) or not isinstance(whole.get("level"), list):
        raise ValueError("it lacks some of the twelve columns")
    columns = [one_each(values, name, len(whole["level"])) for name, values in whole.items() if key(name) in _COLUMNS]
    rows = [(0, ["" if value is None else str(value) for value in row]) for row in zip(*columns, strict=True)]
    return tuple(name for name in whole if key(name) in _COLUMNS), rows


def _table(file: FilePreview, log: Log) -> tuple[tuple[str, ...], list[CsvRow]]:
    header = find_header(file, _has_columns)
    if header:
        report_titles(file, header, log)
    elif file.lines:
        header = Header(0, _COLUMNS, max("\t,;", key=file.lines[0].count))
    else:
        raise ValueError("it is empty, as when Tesseract could not open the picture")
    all_quoted = file.lines[0].lstrip().startswith('"') or '"level"' in file.head[:4096].lower()
    is_csv_of_more = header.separator != "\t" and len(header.names) > len(_COLUMNS)
    if all_quoted or is_csv_of_more or key(header.names[-1]) != "text":
        return header.names, list(csv_rows(file, header))

    # Tesseract quotes nothing, and its words may hold a lone quote.
    last = len(header.names) - 1
    rows = list(csv_rows(file, replace(header, quoting=False)))
    for _, cells in rows:
        cells[last:] = [header.separator.join(cells[last:])]
    quoted = [cells for _, cells in rows if '"' in cells[-1]]
    unquoted = [csv_text(cells[-1], header.separator, "saved.csv") for cells in quoted]
    if None not in unquoted:  # a CSV writer has saved it again
        for cells, text in zip(quoted, unquoted, strict=True):
            cells[-1] = text or ""
    return header.names, rows


def _row(cells: list[str], picture: str | None, line: int | None) -> _Row:
    *numbers, confidence = map(str.strip, cells[:-1])
    level, *place = map(number, numbers[:-4])
    left, top, width, height = whole_pixels(numbers[-4:])
    if level not in range(1, 6):
        raise BadRow
    score = None if confidence.lower() in NO_VALUE else number(confidence) / 100
    outline = sized_box(left, top, width, height)
    found = Found(_LEVELS.get(int(level)), outline, cells[-1] or None, score, line=line)
    return _Row(picture, int(level), tuple(place), (width, height), found)


def _of_each_page(rows: list[_Row]) -> list[list[_Row]]:
    """In tables that were joined end to end, the same page number starts again."""
    pages = defaultdict(list)
    starts: defaultdict[tuple[str | None, float], int] = defaultdict(int)
    for row in rows:
        page = (row.picture, row.place[0])
        starts[page] += row.level == 1
        pages[page, max(starts[page], 1)].append(row)
    return list(pages.values())


def _page(rows: list[_Row]) -> Page:
    """A row finds its parent by its numbers, since people filter and sort such tables."""
    page = Page([])
    inside: defaultdict[tuple[float, ...], list[Found]] = defaultdict(list)
    holders = {row.place[: row.level] for row in rows if row.level in _HOLDING_LEVELS}
    for row in rows:
        page.name = row.picture
        page.number = int(row.place[0]) if row.place[0].is_integer() else None
        if row.level == 1:
            page.size = row.size
        if row.level in _LEVELS:
            above = (row.place[:level] for level in range(row.level - 1, 2, -1))  # its line, and then its paragraph
            parent = next((place for place in above if place in holders), ())
            inside[parent].append(row.found)
    for row in rows:
        if row.level in _HOLDING_LEVELS:
            row.found.children = inside.pop(row.place[: row.level], [])
    page.found = inside[()]
    return page


TESSERACT = Engine(name="tesseract", suffixes=(*TEXT_SUFFIXES, ".json"), fits=_fits, pages=_pages).format(
    summary="Tesseract's TSV, with a row for each page, block, paragraph, line and word",
    verified="files that Tesseract 5.5 wrote",
    frame="stored",
    nearest="hocr",
)
