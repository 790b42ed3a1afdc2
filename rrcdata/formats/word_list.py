"""A path and a label on each line, with no quoting: PaddleOCR recognition, clovaai and PARSeq."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source
from rrcdata.files.staging import Output
from rrcdata.formats import paddle, words
from rrcdata.formats.base import Format, Holds, any_file
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.lists import read_each
from rrcdata.formats.marks import with_marks
from rrcdata.formats.peek import Peek
from rrcdata.formats.rows import TEXT_SUFFIXES, bad_line, data_lines

_NAMED = re.compile(rf"\ufeff?({words.PICTURE_NAME})(?: *\t| )(.*)")
_SCORED = re.compile(r"(.*)\t([01](?:\.[0-9]+)?)\s*")  # as PaddleOCR prints what it recognised
_TABBED = re.compile(r"\ufeff?([^\t]+)\t(.*)")
WORDS_ONLY = Holds(
    kinds=("word",), shape="none", text="required", ignore="no", file_name="required", empty=False, pictures="optional"
)


class WordListOptions(LayoutOptions):
    separator: Literal["tab", "space"] = Field("tab", description="To write. Every loader takes a tab.")


def _fits(peek: Peek) -> bool:
    return not peek.is_json and peek.mostly(_NAMED.fullmatch) and not words.fits(peek) and not paddle.fits(peek)


def _read_file(peek: Peek, log: Log) -> Labels:
    builder, lines = Builder(), peek.source.lines(peek.name)
    usual = _NAMED if any(map(_NAMED.fullmatch, lines[:20])) else _TABBED  # so that a header is no crop
    for number, line in data_lines(lines, peek.where, log, lambda line: not usual.fullmatch(line)):
        if match := _NAMED.fullmatch(line) or _TABBED.fullmatch(line):
            builder.picture(id_of(match[1]), file_name=match[1], kind="word", file=peek.where, line=number)
            rest = match[2].rstrip("\t")  # empty last columns
            scored = _SCORED.fullmatch(rest)
            text = scored[1] if scored else rest
            if "\t" in text:
                log.add("extra-column", Place(peek.where, number, detail=excerpt(text)))
            builder.region(text=text, confidence=float(scored[2]) if scored else None)
        else:
            bad_line(log, peek.where, number, line, "the line is not a picture's path, a tab or a space, and a label")
    return with_marks(builder.build(), log)


def _read(source: Source, options: WordListOptions, log: Log) -> Labels:
    return read_each(source, TEXT_SUFFIXES, _fits, lambda peek: _read_file(peek, log), log)


def _write(labels: Labels, out: Output, options: WordListOptions) -> None:
    names = np.array(place_pictures(labels, out, options), object)[labels.owner]
    separator = "\t" if options.separator == "tab" else " "
    out.lines(out.main, (name + separator + text for name, text in zip(names, labels.regions.text, strict=True)))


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
    holds=replace(WORDS_ONLY, forbidden="[\t\r\n\x1a]"),
)
