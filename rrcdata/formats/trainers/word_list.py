"""A path and a label on each line, with no quoting: PaddleOCR recognition, clovaai and PARSeq."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.icdar import words
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.crop_lists import (
    PICTURE_NAME,
    SHARE,
    Crop,
    NamedRow,
    are_scored,
    confidence_cell,
    crop_labels,
    crop_names,
    split_confidence,
)
from rrcdata.formats.parsing.line_faults import JOINED, names_a_picture
from rrcdata.formats.parsing.line_lists import DataLines, NumberedLine, in_batches
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line, csv_text, is_table
from rrcdata.formats.trainers import paddle

_NAMED = re.compile(rf"\ufeff?({PICTURE_NAME})(?: *\t| )(.*)")
_TABBED = re.compile(r"\ufeff?([^\t]+)\t(.*)")  # where a name has no picture's extension
_SCORED = re.compile(rf"(.*)\t({SHARE})\s*")  # as PaddleOCR prints what it recognised
_WHOLE_NUMBER = re.compile(r"\t(?:[2-9]|[0-9]{2,})$")
_DECIDING_ROWS = 1000
WORDS_ONLY = Holds(
    kinds=("word",), shape="none", text="required", ignore="no", file_name="required", empty=False, pictures="optional"
)


class WordListOptions(LayoutOptions):
    separator: Literal["tab", "space"] = Field("tab", description="To write. Every loader takes a tab.")
    column: int | None = Field(None, ge=2, description="To read: the one with the text, where there are more than two.")


@dataclass(frozen=True)
class _Dialect:
    column: int | None  # the text's, where the user has named it
    scored: bool  # the lines end in a confidence
    counted: bool  # they end in a column of whole numbers instead, so 0 and 1 are of that column too


def _fits(preview: FilePreview) -> bool:
    return (
        not preview.is_json
        and preview.mostly(_NAMED.fullmatch)
        and not words.fits(preview)
        and not paddle.fits(preview)
    )


def _read(request: ReadRequest[WordListOptions], log: Log) -> Reading:
    files = documents(request, TEXT_SUFFIXES, _fits, log)
    return each_list(request, files, lambda file: _read_list(file, request, log), log)


def _read_list(file: FilePreview, request: ReadRequest[WordListOptions], log: Log) -> Iterator[Labels]:
    first_lines = islice(file.source.each_line(file.name), 20)
    usual = _NAMED if any(map(_NAMED.fullmatch, first_lines)) else _TABBED  # so that a header is no crop
    lines = DataLines(file, log, is_title=lambda line: not usual.fullmatch(line))
    dialect = _decide(lines, file, request.options, log)
    crops = _crops(_rows(lines, file, log), dialect, file, log)
    for batch in in_batches(crops, request.is_full):
        yield with_marks(crop_labels(batch, file.where), log)


def _rows(lines: Iterable[NumberedLine], file: FilePreview, log: Log) -> Iterator[NamedRow]:
    for number, line in lines:
        if match := _NAMED.fullmatch(line) or _TABBED.fullmatch(line):
            separator = "\t" if "\t" in line else " "
            yield NamedRow(number, match[1], separator, match[2].rstrip("\t"))  # without empty last columns
        else:
            bad_line(log, file.where, number, line, "the line is not a picture's path, a tab or a space, and a label")


def _decide(lines: DataLines, file: FilePreview, options: WordListOptions, log: Log) -> _Dialect:
    faults = Log()  # reading will meet them again, if it comes to that
    rows = list(_rows(lines.sample(), file, faults))
    column = options.column
    if column and rows and all(_columns(row) < column for row in _rows(lines, file, Log())):
        log.extend(faults.findings)
        cure = "Count again: the path is column 1, and tabs stand between the columns."
        raise refusal("bad-file", Place(file.where), cause=f"no line has a column {column}", cure=cure)
    sample = rows[:: len(rows) // _DECIDING_ROWS + 1]
    scored = are_scored(sample, options.role or "truth")
    counted = not scored and any(_WHOLE_NUMBER.search(row.rest) for row in sample)
    return _Dialect(column, scored, counted)


def _columns(row: NamedRow) -> int:
    return row.rest.count("\t") + 2


def _crops(rows: Iterable[NamedRow], dialect: _Dialect, file: FilePreview, log: Log) -> Iterator[Crop]:
    widened = Log()
    count = 0
    for row in rows:
        count += 1
        text, confidence = _text_and_confidence(row, dialect)
        kept = None
        if dialect.column:
            text, kept = _pick_column(text, dialect.column)
        elif _runs_on(text, row):
            bad_line(log, file.where, row.line, text, JOINED, "Put a line end between the two.")
            continue
        elif "\t" in text:
            widened.add("extra-column", Place(file.where, row.line, detail=excerpt(text)))
        if text.startswith('"') and is_table(file.name):
            text = csv_text(text, "\t", file.name) or text
        yield Crop(row.line, row.name, text, confidence, extra=kept)
    _report_columns(widened, count, log)


def _text_and_confidence(row: NamedRow, dialect: _Dialect) -> tuple[str, float | None]:
    ends_in_text = dialect.column is not None and _columns(row) == dialect.column
    if ends_in_text or dialect.counted:
        return row.rest, None
    return split_confidence(row.rest, row.separator, _SCORED, scored=dialect.scored)


def _runs_on(text: str, row: NamedRow) -> bool:
    """Whether another record follows the text."""
    if not names_a_picture(text, row.separator):
        return False
    # After a blank, a text may well speak of a file. Another record would have one of this line's kind.
    extension = row.name[row.name.rfind(".") :]
    return row.separator == "\t" or f"{extension} " in text


def _pick_column(rest: str, column: int) -> tuple[str, str | None]:
    """The text in a column, and the other cells as `extra`. The path is column 1."""
    cells = rest.split("\t")
    text = cells.pop(column - 2) if column - 2 < len(cells) else ""
    return text, extra.pack("word-list", {"columns": cells} if cells else None)


def _report_columns(widened: Log, rows: int, log: Log) -> None:
    """A tab in a few labels is a doubt. In half of them, it is a column."""
    for found in widened.findings:
        if 2 * found.count < rows:
            log.extend([found])
        else:
            cause = "the list has more than two columns, and nothing says which of them is the text"
            cure = "Name it, as in --from word-list:column=2. The path is column 1."
            log.add(found.code, *found.places, count=found.count, cause=cause, cure=cure, severity="error")


def _write(batches: Spool, out: Output, options: WordListOptions) -> None:
    separator = "\t" if options.separator == "tab" else " "
    placed = place_all(batches, out, options)
    out.line_batches(out.main, (_lines(labels, separator) for labels in placed))


def _lines(labels: Labels, separator: str) -> Iterator[str]:
    regions = labels.regions
    for name, text, confidence in zip(crop_names(labels), regions.text, regions.confidence, strict=True):
        yield name + separator + text + confidence_cell(confidence, "\t")


def _holds(profile: Profile, options: WordListOptions) -> Holds:
    # A trainer would take a confidence for text, so only the copy of a list that had them has them.
    return replace(
        WORDS_ONLY, forbidden="[\t\r\n\x1a]", confidence="optional" if profile.format == "word-list" else "no"
    )


WORD_LIST = Format(
    name="word-list",
    summary="a path and a label per line: PaddleOCR recognition, clovaai, PARSeq",
    verified="real PaddleOCR and MMOCR lists",
    options=WordListOptions,
    suffixes=TEXT_SUFFIXES,
    file="labels.txt",
    folder=True,
    recognise=any_file(_fits),
    read=_read,
    write=_write,
    holds=_holds,
)
