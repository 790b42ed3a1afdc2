"""IC13 Task 2.2: a row per character, `R G B cx cy left top right bottom "c"`, with blank lines between words."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, refusal
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.shapes import plain_numbers
from rrcdata.core.transcriptions import is_quoted, plain_number
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Holds, Reading, ReadRequest, most_lines
from rrcdata.formats.icdar.line_writer import LINE_BREAKS
from rrcdata.formats.icdar.rctw_recognition import is_rctw_row
from rrcdata.formats.parsing.picture_texts import PictureText
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line, data_lines, is_blank, split_row
from rrcdata.formats.picture_batches import each_picture_text
from rrcdata.geometry.figures import box

NAME = "ic13-chars"
_ROW = re.compile(r'\s*#?(?:-?[\d.]++[ \t]++){9}".*"\s*')


class Character(NamedTuple):
    line: int
    ignore: bool
    colour: list[float]
    centre: list[float]
    bounds: list[float]
    text: str


def picture_id(label_id: str) -> str:
    return re.sub("(?i)(?<=.)_GT$", "", label_id)


def _is_row(line: str) -> bool:
    return _ROW.fullmatch(line) is not None and not is_rctw_row(split_row(line, 9))


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    return each_picture_text(request, TEXT_SUFFIXES, _read_picture, log)


def _read_picture(file: PictureText, builder: Builder, log: Log) -> None:
    builder.picture(picture_id(file.id), file=file.where)
    first_region = builder.regions
    for characters in _words(file, log):
        _add_word(builder, characters, position=builder.regions - first_region)


def _words(file: PictureText, log: Log) -> list[list[Character]]:
    words: list[list[Character]] = []
    for number, line in data_lines(file.lines, file.where, log):
        character = _character(number, line)
        if character is None:
            bad_line(log, file.where, number, line, 'the line is not R G B cx cy left top right bottom "c"')
        elif not words or is_blank(file.lines[number - 2]):
            words.append([character])
        else:
            words[-1].append(character)
    return words


def _character(number: int, line: str) -> Character | None:
    line = line.lstrip()
    row = split_row(line.removeprefix("#"), 9)
    values = list(map(float, row.numbers))
    quoted = (row.rest or "").strip()
    if len(values) < 9 or not is_quoted(quoted) or not all(map(math.isfinite, values)):
        return None
    return Character(
        line=number,
        ignore=line.startswith("#"),  # it is no comment
        colour=list(map(plain_number, values[:3])),
        centre=list(map(plain_number, values[3:5])),
        bounds=values[5:],
        text=quoted[1:-1],  # a quote is not escaped
    )


def _add_word(builder: Builder, characters: list[Character], position: int) -> None:
    """Add a word, at this position in its picture, and then its characters. Do-not-care rows form no word."""
    legible = [character for character in characters if not character.ignore]
    if legible:
        bounds = np.array([character.bounds for character in legible])
        points = box(*bounds[:, :2].min(axis=0), *bounds[:, 2:].max(axis=0))
        text = "".join(character.text for character in legible)
        builder.region(points, text=text, level="word", line=legible[0].line)
    for character in characters:
        builder.region(
            box(*character.bounds),
            text=None if character.ignore and not character.text.strip() else character.text,
            ignore=character.ignore,
            level="char",
            parent=position if legible else None,
            extra=extra.pack(NAME, {"colour": character.colour, "centre": character.centre}),
            line=character.line,
        )


def _fit(batches: Spool, log: Log) -> Iterator[Labels]:
    if batches.profile.regions and "char" not in batches.profile.levels:
        cause = f"{NAME} holds the boxes of characters, and there are none"
        raise refusal("wrong-kind", cause=cause, cure="For the boxes of words, use ic13.")
    return (_characters_and_their_words(batch, log) for batch in batches)


def _characters_and_their_words(labels: Labels, log: Log) -> Labels:
    regions = labels.regions
    chars = regions.level == "char"
    linked = chars & regions.parent.present
    parents = labels.parents_of(chars)
    labels.flag_regions(log, "lost-regions", ~chars & ~parents, cause="without characters of its own, so left out")
    labels.flag_regions(log, "filled-in", chars & ~linked & ~regions.ignore, cause="in no word, so written as one")
    coloured = regions.extra.where(lambda kept: "colour" in extra.unpack(NAME, kept))
    labels.flag_regions(log, "filled-in", chars & ~coloured, cause="the format needs a colour, so black was written")
    foreign = parents & ~labels.in_pictures_with(coloured)
    labels.flag_regions(log, "lost-shape", foreign, cause="a word is stored only as its characters")
    return labels.keep_regions(chars | parents)


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    for labels in batches:
        rows = labels.grouped(_rows(labels.regions))
        parents = labels.grouped(labels.regions.parent.tolist())
        for name, content in zip(labels.pictures.id, map(_file_content, rows, parents), strict=True):
            out.write(f"{name}_GT.txt", content)


def _rows(regions: Regions) -> list[str | None]:
    """The row of each character, and None for each word."""
    bounds = plain_numbers(regions.shapes.bounds())
    columns = zip(regions.level, bounds, regions.text.or_else(" "), regions.ignore, regions.extra, strict=True)
    return [_row(*character) if level == "char" else None for level, *character in columns]


def _row(bounds: list[float], text: str, ignore: bool, kept: str | None) -> str:
    left, top, right, bottom = bounds
    own = extra.unpack(NAME, kept)
    colour = own.get("colour", [0, 0, 0])
    centre = own.get("centre", [(left + right) // 2, (top + bottom) // 2])
    numbers = " ".join(map(str, [*colour, *centre, *bounds]))
    mark = "#" if ignore else ""
    return f'{mark}{numbers} "{text}"\n'


def _file_content(rows: list[str | None], parents: list[int | None]) -> str:
    """A character without a parent is a word by itself."""
    words: dict[int, list[str]] = {}
    for position, (row, parent) in enumerate(zip(rows, parents, strict=True)):
        if row:
            words.setdefault(position if parent is None else parent, []).append(row)
    return "\n".join(map("".join, words.values()))


IC13_CHARS = Format(
    name=NAME,
    summary="Characters of ICDAR 2013 Task 2.2, grouped into words: a colour, a centre, a box and the character",
    verified="released files",
    options=FormatOptions,
    suffixes=TEXT_SUFFIXES,
    recognise=most_lines(_is_row, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=Holds(
        shape="rectangle",
        text="required",
        forbidden=LINE_BREAKS,
        marks=(),
        ignore="flag",
        parent=True,
        levels=("word", "char"),
        extra=(NAME,),
        fit=_fit,
    ),
)
