"""A path and a label on each line, with no quoting: PaddleOCR recognition, clovaai and PARSeq."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.icdar import words
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.parsing.fields import ends_in_confidences, split_last_number
from rrcdata.formats.parsing.line_faults import JOINED, names_a_picture
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line, csv_text, data_lines, is_table
from rrcdata.formats.trainers import paddle

_NAMED = re.compile(rf"\ufeff?({words.PICTURE_NAME})(?: *\t| )(.*)")
_SCORED = re.compile(r"(.*)\t([01](?:\.[0-9]+)?)\s*")  # as PaddleOCR prints what it recognised
_WHOLE_NUMBER = re.compile(r"\t(?:[2-9]|[0-9]{2,})$")
_TABBED = re.compile(r"\ufeff?([^\t]+)\t(.*)")
WORDS_ONLY = Holds(
    kinds=("word",), shape="none", text="required", ignore="no", file_name="required", empty=False, pictures="optional"
)


class WordListOptions(LayoutOptions):
    separator: Literal["tab", "space"] = Field("tab", description="To write. Every loader takes a tab.")
    column: int | None = Field(None, ge=2, description="To read: the one with the text, where there are more than two.")


def _fits(preview: FilePreview) -> bool:
    return (
        not preview.is_json
        and preview.mostly(_NAMED.fullmatch)
        and not words.fits(preview)
        and not paddle.fits(preview)
    )


def _read_file(preview: FilePreview, options: WordListOptions, log: Log) -> Labels:
    lines = preview.source.lines(preview.name)
    usual = _NAMED if any(map(_NAMED.fullmatch, lines[:20])) else _TABBED  # so that a header is no crop
    rows = []
    for number, line in data_lines(lines, preview.where, log, lambda line: not usual.fullmatch(line)):
        if match := _NAMED.fullmatch(line) or _TABBED.fullmatch(line):
            rows.append((number, match[1], "\t" if "\t" in line else " ", match[2].rstrip("\t")))  # empty last columns
        else:
            bad_line(
                log, preview.where, number, line, "the line is not a picture's path, a tab or a space, and a label"
            )
    if options.column is not None and rows and all(row[3].count("\t") < options.column - 2 for row in rows):
        cure = "Count again: the path is column 1, and tabs stand between the columns."
        raise refusal("bad-file", Place(preview.where), cause=f"no line has a column {options.column}", cure=cure)
    sample = rows[:: len(rows) // 1000 + 1]
    scored = ends_in_confidences([row[3] for row in sample], [row[2] for row in sample], options.role or "truth")
    counted = any(_WHOLE_NUMBER.search(row[3]) for row in sample)  # then 0 and 1 are of that column too
    builder, widened = Builder(), []
    for number, name, separator, rest in rows:
        last_is_text = options.column is not None and rest.count("\t") == options.column - 2
        if last_is_text or (counted and not scored):
            text, confidence = rest, None
        else:
            text, confidence = _text_and_confidence(rest, separator if scored else None)
        if options.column is None and names_a_picture(text, separator) and _may_follow(text, name, separator):
            bad_line(log, preview.where, number, text, JOINED, "Put a line end between the two.")
            continue
        kept = None
        if options.column is not None:
            text, kept = _column(text, options.column)
        elif "\t" in text:
            widened.append(Place(preview.where, number, detail=excerpt(text)))
        builder.picture(id_of(name), file_name=name, kind="word", file=preview.where, line=number)
        plain = csv_text(text, "\t", preview.name) if text[:1] == '"' and is_table(preview.name) else None
        builder.region(text=text if plain is None else plain, confidence=confidence, extra=kept)
    _report_columns(widened, len(rows), log)
    return with_marks(builder.build(), log)


def _text_and_confidence(rest: str, separator: str | None) -> tuple[str, float | None]:
    """`separator` is given where every line ends in a confidence."""
    if match := _SCORED.fullmatch(rest):
        return match[1], float(match[2])
    return (separator and split_last_number(rest, separator)) or (rest, None)


def _may_follow(text: str, name: str, separator: str) -> bool:
    """After a blank, a text may well speak of a file. Another record would have one of this line's kind."""
    return separator == "\t" or f"{name[name.rfind('.') :]} " in text


def _column(rest: str, column: int) -> tuple[str, str | None]:
    """The text in a column, and the other cells as `extra`. The path is column 1."""
    cells = rest.split("\t")
    text = cells.pop(column - 2) if column - 2 < len(cells) else ""
    return text, extra.pack("word-list", {"columns": cells} if cells else None)


def _report_columns(places: list[Place], lines: int, log: Log) -> None:
    if 2 * len(places) >= lines > 0:
        cause = "the list has more than two columns, and nothing says which of them is the text"
        cure = "Name it, as in --from word-list:column=2. The path is column 1."
        log.add("extra-column", *places, cause=cause, cure=cure, severity="error")
    elif places:
        log.add("extra-column", *places)


def _read(request: ReadRequest[WordListOptions], log: Log) -> Reading:
    return each_document(request, TEXT_SUFFIXES, _fits, lambda preview: _read_file(preview, request.options, log), log)


def _write(batches: Spool, out: Output, options: WordListOptions) -> None:
    labels = batches.whole()
    names = np.array(place_pictures(labels, out, options), object)[labels.owner]
    separator = "\t" if options.separator == "tab" else " "
    rows = zip(names, labels.regions.text, labels.regions.confidence.tolist(), strict=True)
    out.lines(
        out.main, (name + separator + text + words.last_cell(confidence, "\t") for name, text, confidence in rows)
    )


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
