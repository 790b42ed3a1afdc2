"""Writing a word list, and the options that its reader shares."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Literal

from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.findings import Place, excerpt, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.transcriptions import is_quoted
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import WORDS_ONLY, Holds
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.crop_lists import NamedRow, are_scored, confidence_cell, crop_names
from rrcdata.formats.trainers.word_list_lines import DECIDING_ROWS, are_indented, are_padded

_SEPARATORS = {"tab": "\t", "space": " "}


class WordListOptions(LayoutOptions):
    separator: Literal["tab", "space"] = Field("tab", description="To write. Every loader takes a tab.")
    column: int | None = Field(None, ge=2, description="The one with the text, where there are more than two.")
    fields: Literal["text", "text+confidence"] | None = Field(
        None, description="What follows the name. By default, what the data shows."
    )


def write(batches: Spool, out: Output, options: WordListOptions) -> None:
    separator = _SEPARATORS[options.separator]
    placed = place_all(batches, out, options)
    out.line_batches(out.main, (_lines(labels, separator, options.column) for labels in placed))


def _lines(labels: Labels, separator: str, column: int | None) -> Iterator[str]:
    regions = labels.regions
    texts = map(partial(_among_columns, column), regions.text, regions.extra) if column else regions.text
    for name, text, confidence in zip(crop_names(labels), texts, regions.confidence, strict=True):
        yield name + separator + text + confidence_cell(confidence, "\t")


def _among_columns(column: int, text: str, kept: str | None) -> str:
    """Put a text back among the other cells that its line had."""
    cells = extra.unpack("word-list", kept).get("columns", [])
    before = cells[: column - 2] + [""] * (column - 2 - len(cells))
    return "\t".join([*before, text, *cells[column - 2 :]])


def _unless_misread(batches: Spool, options: WordListOptions) -> Spool:
    """A list has no quoting, so texts that all look like its layout cannot be told from that."""
    rows = list(islice(_as_rows(batches, _SEPARATORS[options.separator]), DECIDING_ROWS))
    texts = [row.rest for row in rows]
    as_scored = not batches.profile.scored and are_scored(rows, "truth")
    as_padded = are_indented(rows) or are_padded(texts, names_padded=False)
    as_icdar_words = 2 * sum(map(_is_like_an_icdar_word, rows)) > len(rows)
    if as_scored or as_padded or as_icdar_words:
        cause = "most texts have quotes, blanks or a number at an end, which would be read as the list's own layout"
        cure = "Use --to table, or use word-list:fields=text both to write the list and to read it."
        raise refusal("lost-text", Place(detail=excerpt(texts[0])), cause=cause, cure=cure)
    return batches


def _is_like_an_icdar_word(row: NamedRow) -> bool:
    return is_quoted(row.rest) or (row.separator == " " and row.rest.lstrip().startswith(tuple(",;，|")))


def _as_rows(batches: Spool, separator: str) -> Iterator[NamedRow]:
    for labels in batches:
        start = labels.part(0, min(len(labels.pictures), DECIDING_ROWS))
        for name, text in zip(crop_names(start), start.regions.text, strict=True):
            yield NamedRow(0, name, separator, text)


def holds(profile: Profile, options: WordListOptions) -> Holds:
    # A trainer would take a confidence for text, so only the copy of a list that had them has them.
    scored = options.fields == "text+confidence" or (options.fields is None and profile.format == "word-list")
    return replace(
        WORDS_ONLY,
        forbidden="[\t\r\n\x1a]",
        confidence="optional" if scored else "no",
        extra=("word-list",) if options.column else (),
        fit=None if options.fields else lambda batches, log: _unless_misread(batches, options),
    )
