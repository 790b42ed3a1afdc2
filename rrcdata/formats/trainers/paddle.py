"""PaddleOCR's detection labels and PPOCRLabel's projects: a path, a tab and a JSON list on each line."""

import json
import re
from dataclasses import replace
from itertools import chain
from typing import Literal

import msgspec
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name, id_of, relative_name
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import by_confidence, each_document
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.parsing.json_files import Record, Text, convert_record, known, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, data_lines, spreadsheet_cells

MARKS = (DONT_CARE, "*")
STATE = "fileState.txt"
LINE = re.compile(r"""\ufeff?([^\t\[]+?|[^\t]+(?=\t))(?<!":)(\t| +)(\[\s*(?:\{\s*["'].*|\]\s*))""")
_LIST_CELL = re.compile(r'[^\[]*?([\t,;])(?:"\[\s*\{\s*""|"?\[\s*\])')


class PaddleOptions(LayoutOptions):
    project: bool = Field(False, description="Write a PPOCRLabel project: a folder with the pictures and their state.")
    empty: Literal["drop", "keep"] | None = Field(
        None,
        description="Pictures without regions, each of which PaddleOCR replaces by another sample, even in evaluation. "
        "By default, only a copy of its own labels keeps them.",
    )


class Item(Record):
    points: list[tuple[float, float]]
    transcription: Text = None
    difficult: bool = False
    score: float | None = None


def _split(line: str) -> re.Match[str] | None:
    if saved := _LIST_CELL.match(line):  # as a spreadsheet or a CSV writer saves the two cells
        line = "\t".join(spreadsheet_cells(line, saved[1]))
    return LINE.fullmatch(line)


def fits(preview: FilePreview) -> bool:
    return not preview.is_json and preview.mostly(_split)


def _read_file(preview: FilePreview, log: Log) -> Labels:
    builder = Builder()
    for number, line in data_lines(
        preview.source.lines(preview.name), preview.where, log, lambda line: "[" not in line
    ):
        match = _split(line)
        try:
            if match is None:
                raise ValueError("it is not a path, a tab and a list")
            items = [convert_record(item, Item) for item in msgspec.json.decode(match[3], type=list[dict[str, object]])]
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            bad_line(log, preview.where, number, f"{error}", "the line is not a path, a tab and a JSON list of regions")
            continue
        if match[2] != "\t":
            log.add("no-tab", Place(preview.where, number))
        builder.picture(id_of(match[1].strip()), file_name=match[1].strip(), file=preview.where, line=number)
        for item in items:
            kept = extra.pack("paddle", (item.other or {}) | known(difficult=item.difficult or None))
            builder.region(
                chain.from_iterable(item.points),
                text=transcription(item.transcription),
                confidence=item.score,
                extra=kept,
            )
    return by_confidence(with_marks(builder.build(), log, MARKS))


def _read(request: ReadRequest[PaddleOptions], log: Log) -> Reading:
    return each_document(request, (".txt",), fits, lambda preview: _read_file(preview, log), log)


def _text(text: str) -> str:
    # PPOCRLabel swaps these three words for Python's over the whole line, even inside `annulled`.
    spelled = json.dumps(text, ensure_ascii=False)
    return re.sub("true|false|null", lambda word: f"{word[0][:-1]}\\u{ord(word[0][-1]):04x}", spelled)


def _write(batches: Spool, out: Output, options: PaddleOptions) -> None:
    labels = batches.whole()
    if options.project:  # it lists one flat folder, and puts that folder's name before each file's
        flat = list(map(base_name, map(relative_name, labels.pictures.names())))
        if len(set(flat)) < len(flat):
            flat = [relative_name(name).replace("/", "_") for name in labels.pictures.names()]
            labels.flag_pictures(out.log, "lost-id", labels.pictures.file_name != Texts.of(flat), flat.__getitem__)
        labels = labels.with_pictures(file_name=Texts.of(flat))
    folder = f"{out.folder_name}/" if options.project else ""
    names = [folder + name for name in place_pictures(labels, out, options)]
    r, items = labels.regions, []
    for text, points, score, kept in zip(
        r.marked_texts(), r.shapes.pairs(), r.confidence.tolist(), r.extra, strict=True
    ):
        fields = known(points=points, difficult=False if options.project else None, score=score) | extra.unpack(
            "paddle", kept
        )
        items.append(f'{{"transcription": {_text(text)}, {json.dumps(fields, ensure_ascii=False)[1:]}')
    out.lines(
        out.main, (f"{name}\t[{', '.join(group)}]" for name, group in zip(names, labels.grouped(items), strict=True))
    )
    if options.project:  # when it saves, it forgets every picture that is not confirmed here
        out.lines(STATE, (f"{name}\t1" for name in names))


_HOLDS = Holds(
    text="required", marks=MARKS, confidence="optional", file_name="required", extra=("paddle",), pictures="optional"
)


def _holds(profile: Profile, options: PaddleOptions) -> Holds:
    keep = profile.format == "paddle" if options.empty is None else options.empty == "keep"
    return replace(_HOLDS, empty=keep or options.project)


PADDLE = Format(
    name="paddle",
    summary="PaddleOCR detection labels, and PPOCRLabel projects",
    verified="a real Label.txt; the loaders' source",
    options=PaddleOptions,
    suffixes=(".txt",),
    file="Label.txt",
    folder=True,
    frame="view",
    recognise=any_file(fits, SPECIFIC_FIT),
    read=_read,
    write=_write,
    holds=_holds,
)
