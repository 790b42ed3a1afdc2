"""IC13 Task 2.2: a row per character, `R G B cx cy left top right bottom "c"`, with blank lines between words."""

import re
from dataclasses import replace

import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import plain_numbers
from rrcdata.core.transcriptions import is_quoted, plain_number
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Holds, Reading, ReadRequest, most_lines
from rrcdata.formats.icdar.lines import LINE_BREAKS
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, PictureFiles, bad_line, data_lines, is_blank, split_row
from rrcdata.geometry.figures import box

NAME = "ic13-chars"
_ROW = re.compile(r'\s*#?(?:-?[\d.]++[ \t]++){9}".*"\s*')
Character = tuple[int, bool, list[float], str]  # line, do-not-care, numbers, text


def picture_id(label_id: str) -> str:
    return re.sub("(?i)(?<=.)_GT$", "", label_id)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    files, builder = PictureFiles(request.source, TEXT_SUFFIXES, log), Builder()
    for label_id, where, lines in files:
        builder.picture(picture_id(label_id), file=where)
        words: list[list[Character]] = []
        for number, line in data_lines(lines, where, log):
            # A leading # marks do-not-care; it is no comment.
            ignore, row = line.lstrip().startswith("#"), split_row(line.lstrip().removeprefix("#"), 9)
            numbers = list(map(float, row.numbers))
            if len(numbers) < 9 or not is_quoted(row.rest or "") or not np.isfinite(numbers).all():
                bad_line(log, where, number, line, 'the line is not R G B cx cy left top right bottom "c"')
                continue
            if not words or is_blank(lines[number - 2]):
                words.append([])
            words[-1].append((number, ignore, numbers, (row.rest or "").strip()[1:-1]))  # a quote is not escaped
        position = 0
        for characters in words:
            position += _add_word(builder, characters, position)
    return Reading.whole(builder.build(files.role))


def _add_word(builder: Builder, characters: list[Character], position: int) -> int:
    """Add a word and its characters, and return how many regions that made. Do-not-care rows form no word."""
    read = [character for character in characters if not character[1]]
    if read:
        boxes = np.array([numbers[5:] for _, _, numbers, _ in read])
        points = box(*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0))
        builder.region(points, text="".join(text for *_, text in read), level="word", line=read[0][0])
    for line, ignore, numbers, text in characters:
        plain = list(map(plain_number, numbers))
        builder.region(
            box(*numbers[5:]),
            text=None if ignore and not text.strip() else text,
            ignore=ignore,
            level="char",
            parent=position if read else None,
            extra=extra.pack(NAME, {"colour": plain[:3], "centre": plain[3:5]}),
            line=line,
        )
    return len(characters) + bool(read)


def _fit(labels: Labels, log: Log) -> Labels:
    regions = labels.regions
    chars = regions.level == "char"
    if len(regions) and not chars.any():
        cause = f"{NAME} holds the boxes of characters, and there are none"
        raise refusal("wrong-kind", cause=cause, cure="For the boxes of words, use ic13.")
    linked = chars & regions.parent.present
    parents = np.isin(np.arange(len(regions)), (labels.offsets[labels.owner] + regions.parent.to_numpy(0))[linked])
    labels.flag_regions(log, "lost-regions", ~chars & ~parents, cause="without characters of its own, so left out")
    labels.flag_regions(log, "filled-in", chars & ~linked & ~regions.ignore, cause="in no word, so written as one")
    coloured = np.array(["colour" in extra.unpack(NAME, kept) for kept in regions.extra], bool)
    labels.flag_regions(log, "filled-in", chars & ~coloured, cause="the format needs a colour, so black was written")
    foreign = parents & (labels.per_picture(coloured) == 0)[labels.owner]
    labels.flag_regions(log, "lost-shape", foreign, cause="a word is stored only as its characters")
    return labels.keep_regions(chars | parents)


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    labels = batches.whole()
    regions = labels.regions
    texts = regions.text.or_else(" ")
    bounds = plain_numbers(regions.shapes.bounds())
    for name, group in zip(labels.pictures.id, labels.grouped(list(range(len(regions)))), strict=True):
        words: dict[int, list[str]] = {}
        for position, i in enumerate(group):
            if regions.level[i] == "char":
                kept, (left, top, right, bottom) = extra.unpack(NAME, regions.extra[i]), bounds[i]
                cells = [
                    *kept.get("colour", [0, 0, 0]),
                    *kept.get("centre", [(left + right) // 2, (top + bottom) // 2]),
                ]
                row = f'{"#" * bool(regions.ignore[i])}{" ".join(map(str, cells + bounds[i]))} "{texts[i]}"\n'
                words.setdefault(position if regions.parent[i] is None else regions.parent[i], []).append(row)
        out.write(f"{name}_GT.txt", "\n".join(map("".join, words.values())))


_HOLDS = Holds(shape="rectangle", text="required", forbidden=LINE_BREAKS, marks=(), ignore="flag", parent=True)

IC13_CHARS = Format(
    name=NAME,
    summary="IC13 Task 2.2: character boxes and colours, grouped into words",
    verified="released files",
    options=FormatOptions,
    suffixes=TEXT_SUFFIXES,
    recognise=most_lines(_ROW.fullmatch, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=replace(
        _HOLDS, levels=("word", "char"), extra=(NAME,), fit=lambda batches, log: [_fit(batches.whole(), log)]
    ),
)
