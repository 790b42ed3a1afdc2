"""Cutting the lines of an ICDAR list of crops after the picture's name."""

import re
from collections.abc import Iterable, Iterator

from rrcdata.core.findings import Log
from rrcdata.core.ids import PICTURE_SUFFIX
from rrcdata.core.transcriptions import is_quoted, quote
from rrcdata.formats.parsing.crop_lists import PICTURE_NAME, NamedRow, bare_title_test, lists_pictures_at_hand
from rrcdata.formats.parsing.line_lists import DataLines, NumberedLine
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, csv_text, is_table, spreadsheet_cells, unsaved

# After a tab or a blank the text must be quoted; otherwise the line is a word-list's.
_LINE = re.compile(
    rf'\ufeff?\s*+(?P<quote>"?)(?P<name>{PICTURE_NAME})(?P=quote)'
    r'(?: *(?P<mark>[,;，|])|(?P<blank>\t| )(?=\s*".*"\s*$))(?P<rest>.*)'
)
# COCO-Text's crops have ids, not names.
_BARE_LINE = re.compile(r'\s*(?P<quote>"?)(?P<name>[\w./\\-]+)(?P=quote) *(?P<mark>[,;])(?P<rest>.*)')
# Where a file had no final line end and lines were added, the quotes still show where each record starts.
_NEXT_RECORD = re.compile(rf'(?<=[^\\, ]") *(?=\ufeff?[\w/.-]+{PICTURE_SUFFIX}, ?")')


def has_names(preview: FilePreview) -> bool:
    if not preview.mostly(_is_word_line):
        return False
    # Among unquoted labels after a blank, a quoted one is just a label of a word-list.
    return not any(re.match(rf'(?>{PICTURE_NAME})[ \t]+[^\s",;，|]', line) for line in preview.lines[:50])


def has_ids_of_pictures(preview: FilePreview) -> bool:
    return lists_pictures_at_hand(preview, _BARE_LINE)


def _is_word_line(line: str) -> bool:
    match = _LINE.fullmatch(line)
    return match is not None and not re.search(rf"^{PICTURE_NAME}\s", match["name"])


def _is_bare(file: FilePreview) -> bool:
    return not any(map(_LINE.fullmatch, file.lines[:20]))


def word_lines(file: FilePreview, log: Log) -> DataLines:
    is_title = bare_title_test(file, _BARE_LINE) if _is_bare(file) else lambda line: not _LINE.fullmatch(line)
    return DataLines(file, log, is_title)


def named_rows(lines: Iterable[NumberedLine], file: FilePreview, log: Log) -> Iterator[NamedRow]:
    """A text that was in any kind of quotes comes in ICDAR's."""
    bare = _is_bare(file)
    quoted = sum(line.rstrip().endswith('"') for line in file.lines)
    quotes_are_text = bare and not is_table(file.name) and 2 * quoted < len(file.lines)
    for number, line in lines:
        records = _NEXT_RECORD.split(line) if line.count('"') > 3 else [line]
        for record in records:
            match = _match(record, bare=bare)
            if match is None:
                bad_line(log, file.where, number, record, 'the line is not of the form word_1.png, "text"')
                continue
            separator = match["mark"] or match["blank"]
            rest = match["rest"]
            if match.re is _BARE_LINE and _is_barred(rest):
                rest = quote(rest[1:-1])
            elif quotes_are_text and is_quoted(rest):
                rest = quote(rest)
            else:
                rest = _as_typed(rest, separator, file.name, all_quoted=bool(match["quote"]))
            yield NamedRow(number, match["name"], separator, rest)


def _match(record: str, *, bare: bool) -> re.Match[str] | None:
    """A `bare` list has ids without extensions. Among names that have one, an id needs a digit to count."""
    match = _LINE.fullmatch(record) if "." in record else None
    if match:
        return match
    match = _BARE_LINE.fullmatch(record)
    if match and (bare or re.search(r"\d", match["name"])):
        return match
    return None


def _is_barred(text: str) -> bool:
    """COCO-Text's lists put a text that has a comma between bars."""
    return text.startswith("|") and text.endswith("|") and "," in text


def _as_typed(rest: str, separator: str, file: str, *, all_quoted: bool) -> str:
    """What follows a name, without the quoting that a spreadsheet adds: to all cells, or to those that need it."""
    restored = unsaved(rest, separator)
    if restored != rest:
        return restored
    if all_quoted and len(cells := spreadsheet_cells(rest, separator)) == 1:
        return cells[0] if is_quoted(cells[0]) else quote(cells[0])
    if rest.startswith('"') and (text := csv_text(rest, separator, file)) is not None:
        return quote(text)
    return rest
