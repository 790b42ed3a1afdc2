"""A path and a label on each line, with no quoting: PaddleOCR recognition, clovaai and PARSeq."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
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
    SHARE,
    Crop,
    NamedRow,
    are_scored,
    confidence_cell,
    crop_labels,
    crop_names,
    split_confidence,
)
from rrcdata.formats.parsing.fields import report_inferred
from rrcdata.formats.parsing.line_faults import JOINED, names_a_picture
from rrcdata.formats.parsing.line_lists import DataLines, in_batches
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line, csv_text, is_table
from rrcdata.formats.trainers import paddle
from rrcdata.formats.trainers.word_list_lines import (
    Order,
    has_ids_of_pictures,
    has_labels_first,
    has_names,
    list_lines,
    named_rows,
    order_of,
)

_SCORED = re.compile(rf"(.*)\t({SHARE})\s*")  # as PaddleOCR prints what it recognised
_WHOLE_NUMBER = re.compile(r"\t(?:[2-9]|[0-9]{2,})$")
_DECIDING_ROWS = 1000
WORDS_ONLY = Holds(
    kinds=("word",), shape="none", text="required", ignore="no", file_name="required", empty=False, pictures="optional"
)


class WordListOptions(LayoutOptions):
    separator: Literal["tab", "space"] = Field("tab", description="To write. Every loader takes a tab.")
    column: int | None = Field(None, ge=2, description="The one with the text, where there are more than two.")
    fields: Literal["text", "text+confidence"] | None = Field(
        None, description="What follows the name. By default, what the data shows."
    )


@dataclass(frozen=True)
class _Dialect:
    column: int | None  # the text's, where the user has named it
    as_written: bool = False  # the user has said that all after the name is the text
    scored: bool = False  # the lines end in a confidence
    counted: bool = False  # they end in a column of whole numbers instead, so 0 and 1 are of that column too
    indented: bool = False  # the blanks before a text are part of the separator
    padded: bool = False  # those after it fill its column


def _fits(preview: FilePreview) -> bool:
    if has_names(preview):
        return not _is_document(preview) and not words.fits(preview) and not paddle.fits(preview)
    return not preview.is_json and (has_labels_first(preview) or has_ids_of_pictures(preview))


def _is_document(preview: FilePreview) -> bool:
    """A line that lists several pictures starts as JSON does."""
    return preview.is_json and not re.match(r'\[\s*"[^\t]*\]\t', preview.lines[0])


def _read(request: ReadRequest[WordListOptions], log: Log) -> Reading:
    files = documents(request, TEXT_SUFFIXES, _fits, log)
    return each_list(request, files, lambda file: _read_list(file, request, log), log)


def _read_list(file: FilePreview, request: ReadRequest[WordListOptions], log: Log) -> Iterator[Labels]:
    order = order_of(file)
    lines = list_lines(file, order, log)
    dialect = _decide(lines, file, order, request.options, log)
    crops = _crops(named_rows(lines, file, order, log), dialect, file, log)
    for batch in in_batches(crops, request.is_full):
        yield with_marks(crop_labels(batch, file.where), log)


def _decide(lines: DataLines, file: FilePreview, order: Order, options: WordListOptions, log: Log) -> _Dialect:
    faults = Log()  # reading will meet them again, if it comes to that
    rows = list(named_rows(lines.sample(), file, order, faults))
    column = options.column
    if column and rows and all(_columns(row) < column for row in named_rows(lines, file, order, Log())):
        log.extend(faults.findings)
        cure = "Count again: the path is column 1, and tabs stand between the columns."
        raise refusal("bad-file", Place(file.where), cause=f"no line has a column {column}", cure=cure)
    if options.fields == "text":
        return _Dialect(column, as_written=True)
    sample = rows[:: len(rows) // _DECIDING_ROWS + 1]
    scored = options.fields is not None or (order != "label first" and are_scored(sample, options.role or "truth"))
    counted = not scored and any(_WHOLE_NUMBER.search(row.rest) for row in sample)
    dialect = _Dialect(column, scored=scored, counted=counted, indented=column is None and _are_indented(sample))
    dialect = replace(dialect, padded=_are_padded([_text_and_confidence(row, dialect)[0] for row in sample], file))
    if scored and options.fields is None:
        report_inferred("text+confidence", log)
    if dialect.indented or dialect.padded:
        cause = "the blanks round the texts were taken as separator and padding"
        log.add("assumed-reading", Place(file.where), cause=cause, cure="To keep them, use word-list:fields=text.")
    return dialect


def _are_indented(rows: list[NamedRow]) -> bool:
    """Whether more blanks follow every separator, or as many as bring all the texts under each other."""
    indents = [len(row.rest) - len(row.rest.lstrip(" \t")) for row in rows]
    if not any(indents):
        return False
    if all(indents):  # after a tab, a text or two may really start with a blank
        return len(rows) > 2 or all(row.separator == " " or row.rest[0] == "\t" for row in rows)
    starts = {len(row.name) + indent for row, indent in zip(rows, indents, strict=True)}
    return len(rows) > 2 and len(starts) == 1


def _are_padded(texts: list[str], file: FilePreview) -> bool:
    """Whether blanks follow every text, or fill the shorter ones to one width."""
    filled = [text for text in texts if text.endswith(" ")]
    if len(filled) == len(texts) > 2:
        return True
    width = max(map(len, filled), default=0)
    to_one_width = bool(filled) and all(len(text) >= width for text in texts)
    return to_one_width and (
        any(" \t" in line.partition("\t")[0] + "\t" for line in file.lines[:50]) or len(filled) > 2
    )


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
        elif not dialect.as_written and _runs_on(text, row):
            bad_line(log, file.where, row.line, text, JOINED, "Put a line end between the two.")
            continue
        elif not dialect.as_written and "\t" in text:
            widened.add("extra-column", Place(file.where, row.line, detail=excerpt(text)))
        if text.startswith('"') and is_table(file.name):
            text = csv_text(text, "\t", file.name) or text
        yield Crop(row.line, row.name, text, confidence, extra=kept)
    _report_columns(widened, count, log)


def _text_and_confidence(row: NamedRow, dialect: _Dialect) -> tuple[str, float | None]:
    text = row.rest.lstrip(" \t") if dialect.indented else row.rest
    confidence = None
    ends_in_text = dialect.as_written or (dialect.column is not None and _columns(row) == dialect.column)
    if not ends_in_text and not dialect.counted:
        text, confidence = split_confidence(text, row.separator, _SCORED, scored=dialect.scored)
    return text.rstrip(" ") if dialect.padded else text, confidence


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
    out.line_batches(out.main, (_lines(labels, separator, options.column) for labels in placed))


def _lines(labels: Labels, separator: str, column: int | None) -> Iterator[str]:
    regions = labels.regions
    texts = map(partial(_among_columns, column), regions.text, regions.extra) if column else regions.text
    for name, text, confidence in zip(crop_names(labels), texts, regions.confidence, strict=True):
        yield name + separator + text + confidence_cell(confidence, "\t")


def _among_columns(column: int, text: str, kept: str | None) -> str:
    """The inverse of `_pick_column`."""
    cells = extra.unpack("word-list", kept).get("columns", [])
    before = cells[: column - 2] + [""] * (column - 2 - len(cells))
    return "\t".join([*before, text, *cells[column - 2 :]])


def _holds(profile: Profile, options: WordListOptions) -> Holds:
    # A trainer would take a confidence for text, so only the copy of a list that had them has them.
    scored = options.fields == "text+confidence" or (options.fields is None and profile.format == "word-list")
    return replace(
        WORDS_ONLY,
        forbidden="[\t\r\n\x1a]",
        confidence="optional" if scored else "no",
        extra=("word-list",) if options.column else (),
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
