"""PaddleOCR's detection labels and PPOCRLabel's projects: a path, a tab and a JSON list on each line."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import msgspec
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import offsets_of
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import id_of, relative_name
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.core.name_columns import relative_names
from rrcdata.core.profile import Profile
from rrcdata.core.repeats import Repeats
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.json_files import Record, Text, convert_record, known, transcription
from rrcdata.formats.parsing.line_lists import DataLines
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.row_batches import in_batches, shapes_of, with_role_by_confidence
from rrcdata.formats.parsing.rows import bad_line, spreadsheet_cells

MARKS = (DONT_CARE, "*")
STATE = "fileState.txt"
_LINE = re.compile(
    r"""\ufeff?(?P<path>[^\t\[]+?|[^\t]+(?=\t))(?<!":)(?P<separator>\t|(?<! ) ++)(?P<list>\[\s*(?:\{\s*["'].*|\]\s*))"""
)
_LIST_CELL = re.compile(r'[^\[]*?([\t,;])(?:"\[\s*\{\s*""|"?\[\s*\])')
_BARE_OUTLINES = re.compile(r"\[\s*\[\s*\[")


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


class _Page(NamedTuple):
    line: int
    name: str
    items: list[Item]


def _split(line: str) -> re.Match[str] | None:
    if saved := _LIST_CELL.match(line):  # as a spreadsheet or a CSV writer saves the two cells
        line = "\t".join(spreadsheet_cells(line, saved[1]))
    return _LINE.fullmatch(line)


def fits(preview: FilePreview) -> bool:
    if preview.is_json or not preview.mostly(_split):
        return False
    # A detector's results have `[]` too, but bare outlines in place of the objects.
    return '"points"' in preview.head or not _BARE_OUTLINES.search(preview.head)


def _read(request: ReadRequest[PaddleOptions], log: Log) -> Reading:
    files = documents(request, (".txt",), fits, log)
    return each_list(request, files, lambda file: _read_list(file, request, log), log)


def _read_list(file: FilePreview, request: ReadRequest[PaddleOptions], log: Log) -> Iterator[Labels]:
    batches = in_batches(_pages(file, log), request.is_full, regions_of=lambda page: len(page.items))
    return with_role_by_confidence(with_marks(_labels(pages, file.where), log, MARKS) for pages in batches)


def _pages(file: FilePreview, log: Log) -> Iterator[_Page]:
    for number, line in DataLines(file, log, is_title=lambda line: "[" not in line):
        match = _split(line)
        try:
            if match is None:
                raise ValueError("it is not a path, a tab and a list")
            objects = msgspec.json.decode(match["list"], type=list[dict[str, object]])
            items = [convert_record(values, Item) for values in objects]
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            bad_line(log, file.where, number, str(error), "the line is not a path, a tab and a JSON list of regions")
            continue
        if match["separator"] != "\t":
            log.add("no-tab", Place(file.where, number))
        yield _Page(number, match["path"].strip(), items)


def _labels(pages: list[_Page], file: str) -> Labels:
    pictures = Pictures.of(
        len(pages),
        id=[id_of(page.name) for page in pages],
        file_name=[page.name for page in pages],
        file=file,
        line=[page.line for page in pages],
    )
    items = [item for page in pages for item in page.items]
    regions = Regions.of(
        len(items),
        shapes=shapes_of([item.points for item in items]),
        text=[transcription(item.transcription) for item in items],
        confidence=[item.score for item in items],
        extra=list(map(_extra, items)),
    )
    return Labels(pictures, regions, offsets_of([len(page.items) for page in pages]))


def _extra(item: Item) -> str | None:
    return extra.pack("paddle", (item.other or {}) | known(difficult=item.difficult or None))


def _write(batches: Spool, out: Output, options: PaddleOptions) -> None:
    if options.project:
        _write_project(batches, out, options)
    else:
        out.line_batches(out.main, map(_lines, place_all(batches, out, options)))


def _write_project(batches: Spool, out: Output, options: PaddleOptions) -> None:
    """PPOCRLabel lists one flat folder, and puts that folder's name before each file's."""
    placed = place_all(_flattened(batches, out.log), out, options)
    folder = f"{out.folder_name}/"
    out.line_batches(out.main, (_lines(labels, folder, difficult=False) for labels in placed))
    # When it saves, it forgets every picture that is not confirmed here.
    out.line_batches(STATE, (_confirmations(labels, folder) for labels in placed))


def _flattened(batches: Spool, log: Log) -> Spool:
    """With file names that have no folders. If base names would clash, the folders become part of all the names."""
    repeats = Repeats()
    if all((repeats.earlier(_base_names(labels)) < 0).all() for labels in batches):
        return batches.map(lambda labels: labels.with_pictures(file_name=_base_names(labels)))
    return batches.map(lambda labels: _with_joined_names(labels, log))


def _base_names(labels: Labels) -> Texts:
    return relative_names(labels.pictures.name_column()).cut("/", from_end=True)[1]


def _with_joined_names(labels: Labels, log: Log) -> Labels:
    names = [relative_name(name).replace("/", "_") for name in labels.pictures.names()]
    labels.flag_pictures(log, "lost-id", labels.pictures.file_name != Texts.of(names), names.__getitem__)
    return labels.with_pictures(file_name=names)


def _lines(labels: Labels, folder: str = "", difficult: bool | None = None) -> Iterator[str]:
    """`difficult` is written for the regions that have not kept their own."""
    regions = labels.regions
    items = []
    rows = zip(regions.marked_texts(), regions.shapes.pairs(), regions.confidence, regions.extra, strict=True)
    for text, points, score, kept in rows:
        fields = known(points=points, difficult=difficult, score=score) | extra.unpack("paddle", kept)
        members = json.dumps(fields, ensure_ascii=False)[1:-1]
        items.append(f'{{"transcription": {_json_text(text)}, {members}}}')
    for name, own in zip(labels.pictures.file_name, labels.grouped(items), strict=True):
        yield f"{folder}{name}\t[{', '.join(own)}]"


def _json_text(text: str) -> str:
    # PPOCRLabel swaps these three words for Python's over the whole line, even inside `annulled`.
    spelled = json.dumps(text, ensure_ascii=False)
    return re.sub("true|false|null", lambda word: f"{word[0][:-1]}\\u{ord(word[0][-1]):04x}", spelled)


def _confirmations(labels: Labels, folder: str) -> list[str]:
    return [f"{folder}{name}\t1" for name in labels.pictures.file_name]


_HOLDS = Holds(
    text="required", marks=MARKS, confidence="optional", file_name="required", extra=("paddle",), pictures="optional"
)


def _holds(profile: Profile, options: PaddleOptions) -> Holds:
    keep = profile.format == "paddle" if options.empty is None else options.empty == "keep"
    return replace(_HOLDS, empty=keep or options.project)


PADDLE = Format(
    name="paddle",
    summary="Detection labels of PaddleOCR, and projects of PPOCRLabel: a path, a tab and JSON",
    verified="a real Label.txt, and PaddleOCR, which loads the export",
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
