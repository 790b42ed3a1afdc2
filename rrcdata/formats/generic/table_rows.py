"""From the rows of a table to pictures and regions. A row is read only if every cell of it is understood."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from rrcdata.core import extra
from rrcdata.core.findings import Log, excerpt
from rrcdata.core.ids import PICTURE_SUFFIX
from rrcdata.core.integrity import MAX_SIZE
from rrcdata.core.spreadsheets import from_inert
from rrcdata.formats.generic.table_columns import Columns, Outline
from rrcdata.formats.generic.table_names import NAME, key
from rrcdata.formats.parsing.cells import NO_VALUE, BadRow, number, pixels
from rrcdata.formats.parsing.crop_lists import is_picture_name
from rrcdata.formats.parsing.csv_files import CsvRow, Header, csv_rows
from rrcdata.formats.parsing.marks import YES
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, is_csv_quoted
from rrcdata.geometry.figures import box

_EASYOCR = ["filename", "words"]
_FLAGS = dict.fromkeys([*YES, "x"], True) | dict.fromkeys(["", "0", "0.0", "false", "no"], False)
_ANOTHER_ROW = re.compile(rf"\n.*{PICTURE_SUFFIX}[,;\t|]|^[^\n,;\t|]*+[,;\t|].*{PICTURE_SUFFIX}\n", re.MULTILINE)


class Entry(NamedTuple):
    line: int
    name: str
    picture: dict[str, Any]  # columns of `Pictures`
    points: list[float]
    region: dict[str, Any]  # columns of `Regions`


def uses_quotes(file: FilePreview, header: Header) -> bool:
    """Whether the cells follow CSV's rules. EasyOCR's lists and many TSV files have no quoting, and a row shows it."""
    two_columns = _may_run_to_the_end(header)
    if not two_columns and header.separator != "\t":
        return True
    is_easyocr = list(map(key, header.names)) == _EASYOCR
    rows = 0
    trailing = 0  # rows that end in a separator
    wide = 0  # texts with the separator in them, and no quotes round them
    stray = 0  # texts with a quote that is not CSV's
    escaped = 0  # texts in quotes that CSV needs
    for _, cells in csv_rows(file, replace(header, quoting=False)):
        if not _is_unquoted_row(cells, header):
            return True
        texts = [header.separator.join(cells[1:])] if two_columns else cells
        rows += 1
        trailing += cells[2:] == [""]
        for text in texts:
            quoted = is_csv_quoted(text.removesuffix(header.separator))
            wide += not quoted and header.separator in text
            stray += not quoted and '"' in text
            escaped += quoted and (header.separator in text[:-1] or '"' in text[1:-2])
    if two_columns and trailing == rows:
        return True
    has_further_column = rows > 1 and wide == rows
    if not is_easyocr and (escaped or has_further_column):
        return True
    return not (stray or wide)


def _is_unquoted_row(cells: list[str], header: Header) -> bool:
    """Whether the line is a row as it stands, rather than one with a quoted name, or the second line of a cell."""
    if _may_run_to_the_end(header):
        return is_picture_name(cells[0])
    return any(map(is_picture_name, cells)) or (len(cells) == len(header.names) and not is_csv_quoted(cells[0]))


def _may_run_to_the_end(header: Header) -> bool:
    """Without quoting, all that follows the name in a table of two columns is the text. A tab never is."""
    return len(header.names) == 2 and header.separator != "\t"


def rows_of(file: FilePreview, header: Header) -> Iterator[CsvRow]:
    rows = csv_rows(file, header)
    if header.quoting or not _may_run_to_the_end(header):
        return rows
    return ((line, [cells[0], header.separator.join(cells[1:])]) for line, cells in rows)


def entries(file: FilePreview, header: Header, columns: Columns, log: Log, *, guarded: bool) -> Iterator[Entry]:
    for line, cells in rows_of(file, header):
        try:
            whole = _one_for_each_column(cells, header, columns)
            yield _entry(line, list(map(from_inert, whole)) if guarded else whole, columns, header.separator)
        except BadRow as fault:
            bad_line(log, file.where, line, header.separator.join(cells), *fault.args)


def _one_for_each_column(cells: list[str], header: Header, columns: Columns) -> list[str]:
    width = len(header.names)
    beyond = cells[width:] if header.names[-1] else cells[width - 1 :]
    if any(beyond):
        cure = "Put quotes round a cell that holds the separator, or give the further column a name."
        raise BadRow("the row has more cells than the header has names", cure)
    if any("\n" in cell and _ANOTHER_ROW.search(cell) for cell in cells):
        cure = 'Put the whole cell between quotes, and write a quote inside it as "".'
        raise BadRow("a quote opens a cell that takes in the next rows", cure)
    if len(cells) >= width:
        return cells
    # Some programs leave out the empty cells at a row's end, but a picture's name alone is a damaged row.
    if columns.text is not None and columns.text >= len(cells) and not columns.outline:
        raise BadRow("the row ends before its text")
    return cells + [""] * (width - len(cells))


def _entry(line: int, cells: list[str], columns: Columns, separator: str) -> Entry:
    fields = {field: cells[column].strip() for field, column in columns.fields.items()}
    picture: dict[str, Any] = {side: _size(fields[side], separator) for side in ("width", "height") if side in fields}
    if "split" in fields:
        picture["split"] = fields["split"] or None
    region = _region(cells, fields, columns)
    points = _points(cells, columns.outline, separator) if columns.outline else []
    if columns.outline and not points and (region["text"] or region["ignore"]):
        raise BadRow("the row has a label and no box")
    return Entry(line, _name(cells, columns), picture, points, region)


def _name(cells: list[str], columns: Columns) -> str:
    if columns.image is None:
        return ""
    name = cells[columns.image].strip()
    if not name or (columns.has_extensions and not re.search(r"[.\d]", name)):  # such as a row of totals
        raise BadRow("the row names no picture")
    folder = "" if columns.folder is None else cells[columns.folder].strip().rstrip("/\\")
    return f"{folder}/{name}" if folder else name


def _region(cells: list[str], fields: dict[str, str], columns: Columns) -> dict[str, Any]:
    flag = fields.get("ignore", "")
    ignore = _FLAGS.get(flag.lower())
    if ignore is None:
        raise BadRow(f"the do-not-care column has {excerpt(flag)}, which is neither 0 nor 1")
    text = None if columns.text is None else cells[columns.text]
    others = {name: cells[column] for name, column in columns.others.items() if cells[column]}
    return {
        "text": None if ignore and not text else text,
        "ignore": ignore,
        "confidence": _confidence(fields.get("confidence", "")),
        "script": fields.get("script") or None,
        "extra": extra.pack(NAME, others),
    }


def _points(cells: list[str], outline: Outline, separator: str) -> list[float]:
    """Read a row's outline. The list is empty where the row stands for a picture without text."""
    chosen = [cells[column].strip() for column in outline.columns]
    while chosen and chosen[-1].lower() in NO_VALUE:  # outlines of several lengths share numbered columns
        chosen.pop()
    if len(outline.columns) == 1:
        chosen = re.findall(r"[^\s,;()\[\]]+", "".join(chosen))
    numbers = [pixels(cell, separator) for cell in chosen]
    if not numbers or (outline.layout == "points" and len(numbers) >= 6 and len(numbers) % 2 == 0):
        return numbers
    if outline.layout == "points" or len(numbers) != 4:
        raise BadRow(f"{len(numbers)} numbers make no {'outline' if outline.layout == 'points' else 'box'}")
    left, top, right, bottom = numbers
    if outline.layout == "xywh":
        right += left
        bottom += top
    if right < left or bottom < top:
        cure = "Correct it. If the last two are a width and a height, name the four columns with the option xywh."
        raise BadRow("the right is less than the left, or the bottom less than the top", cure)
    return box(left, top, right, bottom)


def _size(cell: str, separator: str) -> int | None:
    size = 0 if cell.lower() in NO_VALUE else round(pixels(cell, separator))
    if not 0 <= size <= MAX_SIZE:
        raise BadRow(f"no picture has a width or height of {excerpt(cell)}")
    return size or None


def _confidence(cell: str) -> float | None:
    if cell.lower() in NO_VALUE:
        return None
    return number(cell[:-1].strip()) / 100 if cell.endswith("%") else number(cell)
