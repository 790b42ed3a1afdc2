"""A path and a label on each line, with no quoting: PaddleOCR recognition, clovaai and PARSeq."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.ids import PICTURE_SUFFIX
from rrcdata.core.labels import Labels
from rrcdata.core.sampling import spread_sample
from rrcdata.formats.contract import Format, Reading, ReadRequest, any_file
from rrcdata.formats.datasets import mjsynth
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.icdar import words
from rrcdata.formats.parsing.crop_lists import (
    PLAIN_NAME,
    SHARE,
    Crop,
    NamedRow,
    PlainLine,
    are_scored,
    crop_batches,
    split_confidence,
)
from rrcdata.formats.parsing.field_inference import report_inferred
from rrcdata.formats.parsing.line_faults import JOINED, names_a_picture
from rrcdata.formats.parsing.line_lists import DataLines, Lines
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line, csv_text, is_table
from rrcdata.formats.trainers import paddle
from rrcdata.formats.trainers.word_list_lines import (
    DECIDING_ROWS,
    Order,
    are_indented,
    are_padded,
    has_ids_of_pictures,
    has_labels_first,
    has_names,
    list_lines,
    named_rows,
    order_of,
)
from rrcdata.formats.trainers.word_list_writer import WordListOptions, holds, write

_SCORED = re.compile(rf"(.*)\t({SHARE})\s*")  # as PaddleOCR prints what it recognised
_WHOLE_NUMBER = re.compile(r"\t(?:[2-9]|[0-9]{2,})$")
_PADDED_NAME = re.compile(r"[^\t]* \t")
_PLAIN_TEXT = r'(?:[^\t"][^\t]*)?'
_TABBED = PlainLine(f"{PLAIN_NAME}\t{_PLAIN_TEXT}", "\t")
_SPACED = PlainLine(f"{PLAIN_NAME} {_PLAIN_TEXT}", " ", unless=f" .*{PICTURE_SUFFIX} ")  # two records that ran together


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
        return not _is_document(preview) and not any(other.fits(preview) for other in (words, paddle, mjsynth))
    return has_labels_first(preview) or has_ids_of_pictures(preview)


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
    plain = _plain_line(file, dialect) if order == "name first" else None
    widened = Log(log.places_kept)

    def crops_of(others: Lines) -> Iterator[Crop]:
        return _crops(named_rows(others, file, order, log), dialect, file, log, widened)

    rows = 0
    for labels in crop_batches(lines.batches(request.batch_size), plain, crops_of, file.where):
        rows += len(labels.pictures)
        yield with_marks(labels, log)
    _report_columns(widened, rows, log)


def _plain_line(file: FilePreview, dialect: _Dialect) -> PlainLine | None:
    if dialect.column or dialect.scored or dialect.indented or dialect.padded:
        return None
    return _TABBED if file.mostly(lambda line: "\t" in line) else _SPACED


def _decide(lines: DataLines, file: FilePreview, order: Order, options: WordListOptions, log: Log) -> _Dialect:
    faults = Log()  # reading will meet them again, if it comes to that
    rows = list(named_rows(lines.sample(), file, order, faults))
    column = options.column
    if column and rows and all(_columns(row) < column for row in named_rows(lines, file, order, Log())):
        log.extend(faults.findings)
        cure = "Count again: the path is column 1, and tabs stand between the columns."
        raise refusal("bad-file", Place(file.where), cause=f"no line has a column {column}", cure=cure)
    return _dialect_of(rows, file, order, options, log)


def _dialect_of(rows: list[NamedRow], file: FilePreview, order: Order, options: WordListOptions, log: Log) -> _Dialect:
    column = options.column
    if options.fields == "text":
        return _Dialect(column, as_written=True)
    sample = spread_sample(rows, DECIDING_ROWS)
    scored = options.fields is not None or (order != "label first" and are_scored(sample, options.role or "truth"))
    counted = not scored and any(_WHOLE_NUMBER.search(row.rest) for row in sample)
    dialect = _Dialect(column, scored=scored, counted=counted, indented=column is None and are_indented(sample))
    texts = [_text_and_confidence(row, dialect)[0] for row in sample]
    names_padded = any(_PADDED_NAME.match(line) for line in file.lines[:50])
    dialect = replace(dialect, padded=are_padded(texts, names_padded=names_padded))
    if scored and options.fields is None:
        report_inferred("text+confidence", log)
    if dialect.indented or dialect.padded:
        cause = "the blanks round the texts were taken as separator and padding"
        log.add("assumed-reading", Place(file.where), cause=cause, cure="To keep them, use word-list:fields=text.")
    return dialect


def _columns(row: NamedRow) -> int:
    return row.rest.count("\t") + 2


def _crops(rows: Iterable[NamedRow], dialect: _Dialect, file: FilePreview, log: Log, widened: Log) -> Iterator[Crop]:
    """Texts that have a tab go to `widened`."""
    for row in rows:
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


WORD_LIST = Format(
    name="word-list",
    summary="A crop's path and its text on each line, for the recognisers of PaddleOCR, clovaai and PARSeq",
    verified="real PaddleOCR and MMOCR lists",
    options=WordListOptions,
    suffixes=TEXT_SUFFIXES,
    file="labels.txt",
    folder=True,
    recognise=any_file(_fits),
    read=_read,
    write=write,
    holds=holds,
)
