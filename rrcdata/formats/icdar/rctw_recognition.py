"""Telling RCTW-17 from the other lines of numbers, where a confidence or a class can stand in the place of its flag."""

import re
from collections.abc import Sequence

from rrcdata.core.ids import base_name
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.formats.contract import NO_FIT, SPECIFIC_FIT, few_of
from rrcdata.formats.generic import table_names
from rrcdata.formats.icdar.line_headers import Header, find_header
from rrcdata.formats.icdar.rctw_files import IN_QUOTES, is_named_as_rctw_result, task_of
from rrcdata.formats.parsing.fields import is_script
from rrcdata.formats.parsing.line_grammar import continues_outline
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import NUMBER, Row, is_table, split_row, starts_with_points

_TRUTH_NAME = re.compile(r"image_\d+\.\w+", re.IGNORECASE)
_SHARE = re.compile(r"\s*[01]\.\d+\s*")
_GAP = r'[",，;|\t ]++'
# Eight numbers in any spelling, and a flag. Most sources have no such line, and are spared the rest.
_FLAGGED_LINE = re.compile(rf'(?<![^\r\n])[" ]*+(?:{NUMBER}(?:,\d++(?=[;\t]))?{_GAP}){{8}}[01](?:\.0*+[eE+0]*+)?{_GAP}')
_START = 8192  # characters of each file, in which to look for it
_LINES = 50  # of each file, which tell its kind


def recognise(previews: Sequence[FilePreview]) -> int:
    if any(is_named_as_rctw_result(preview.name) for preview in previews):
        return SPECIFIC_FIT
    filled = [preview for preview in previews if preview.head.strip()]
    if not filled:
        return SPECIFIC_FIT if previews and all(map(task_of, previews[0].source.names)) else NO_FIT
    return SPECIFIC_FIT if _hold_results(few_of(filled)) or _hold_truth(few_of(filled)) else NO_FIT


def _hold_results(previews: Sequence[FilePreview]) -> bool:
    """Other competitions and projects have tasks 1 and 2 as well, so under other names every file must fit."""
    if not any(task_of(preview.name) for preview in previews):
        return False
    previews = _with_points(previews)
    return bool(previews) and all(map(_holds_results, previews))


def _with_points(previews: Sequence[FilePreview]) -> list[FilePreview]:
    """Without the notes that lie beside the labels."""
    return [preview for preview in previews if preview.mostly(starts_with_points)]


def _holds_results(preview: FilePreview) -> bool:
    task = task_of(preview.name)
    header = _header(preview)
    if task is None or (header and len(header.tail) != 1):
        return False
    return preview.mostly(_is_scored if task == "1" else _is_transcribed)


def _header(preview: FilePreview) -> Header | None:
    found = find_header(preview.lines)
    return found and found[1]


def _is_scored(line: str) -> bool:
    """YOLO has nine numbers too, with blanks between them."""
    row = split_row(line)
    return row.is_only(9) and row.separator != " "


def _is_transcribed(line: str) -> bool:
    row = split_row(line)
    if len(row.numbers) < 8 or row.separator == " " or continues_outline(row):
        return False
    return not looks_like_columns(split_row(line, 8).rest or "", row.separator)


def looks_like_columns(text: str, separator: str = ",") -> bool:
    """Whether a script or a confidence seems to stand beside the text, as in mlt and ic15."""
    cells = text.split(separator)
    return len(cells) > 1 and bool(is_script(cells[0]) or _SHARE.fullmatch(cells[0]) or _SHARE.fullmatch(cells[-1]))


def _hold_truth(previews: Sequence[FilePreview]) -> bool:
    if not any(_FLAGGED_LINE.search(preview.head, 0, _START) for preview in previews):
        return False
    previews = [preview for preview in _with_points(previews) if not task_of(preview.name)]
    if any(map(_is_a_table, previews)):
        return False
    rows = [split_row(line, 9) for preview in previews for line in preview.lines[:_LINES] if starts_with_points(line)]
    if _have_confidences(rows, previews):
        return False
    if 2 * sum(map(is_rctw_row, rows)) > len(rows):
        return True
    return bool(rows) and all(map(_is_flagged, rows)) and _lost_their_quotes(rows, previews)


def _is_a_table(preview: FilePreview) -> bool:
    """A text file may have a header that names just RCTW-17's columns."""
    header = _header(preview)
    if header is None:
        return False
    has_flag_and_text = len(header.tail) == 2 and header.tail[0] in table_names.FIELDS["ignore"]
    return is_table(preview.name) or len(header.coordinates) != 8 or not has_flag_and_text


def _have_confidences(rows: list[Row], previews: Sequence[FilePreview]) -> bool:
    """Whether the ninth numbers are confidences. Where they are all 0 or 1, it takes two signs of that."""
    cells = [row.numbers[8] for row in rows if len(row.numbers) == 9]
    if any(0 < float(cell) < 1 for cell in cells):
        return True
    none_is_zero = all(map(float, cells))
    have_decimals = any("." in cell for cell in cells)
    return sum([none_is_zero, have_decimals, any(map(_is_of_results, previews))]) >= 2


def _is_of_results(preview: FilePreview) -> bool:
    return preview.role == "results" or _is_named_res(preview)


def _is_named_res(preview: FilePreview) -> bool:
    return base_name(preview.name).lower().startswith("res_")


def _is_flagged(row: Row) -> bool:
    return len(row.numbers) == 9 and float(row.numbers[8]) in (0, 1) and row.has_rest


def is_rctw_row(row: Row) -> bool:
    """Whether a row of nine numbers is four corners, a flag and a text in quotes.

    ic13-chars has such rows too, with blanks. Its fifth number, the centre, never lies below its ninth, the bottom.
    """
    if not _is_flagged(row) or not IN_QUOTES.fullmatch(row.rest or ""):
        return False
    return not row.separator.isspace() or float(row.numbers[4]) > 1


def _lost_their_quotes(rows: list[Row], previews: Sequence[FilePreview]) -> bool:
    """Whether a spreadsheet has taken the quotes off. A class or a price looks alike, so it takes two signs."""
    if any(map(_is_named_res, previews)):
        return False
    are_named_so = all(_TRUTH_NAME.fullmatch(base_name(preview.name)) for preview in previews)
    has_plain_word = any(_text(row)[:1].isalpha() for row in rows if not float(row.numbers[8]))
    has_difficult_mark = any(_text(row) == DONT_CARE for row in rows if float(row.numbers[8]))
    return sum([are_named_so, has_plain_word, has_difficult_mark]) >= 2


def _text(row: Row) -> str:
    """One copy of MLT has a digit for its script, and a blank after that comma alone. That blank stays."""
    text = (row.rest or "").rstrip(" " + row.separator)
    return text.lstrip() if row.spaced else text
