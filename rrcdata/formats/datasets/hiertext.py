"""HierText: one JSON document of pictures, paragraphs, lines and words. Despite its name, a .jsonl file is that too."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import msgspec
from msgspec import Raw

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.headers import with_header
from rrcdata.core.ids import is_picture
from rrcdata.core.labels import Labels, Level, Role
from rrcdata.files.gzipped import unpacked
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.datasets import hiertext_writer
from rrcdata.formats.datasets.hiertext_writer import NAME
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.parsing.json_files import INVALID, NULL, Flag, JsonFile, Record, Size, Text, known, transcription
from rrcdata.formats.parsing.json_parts import BETWEEN_PAGES, json_parts
from rrcdata.formats.parsing.preview import HEAD_BYTES, FilePreview
from rrcdata.formats.picture_batches import built_batches

_SUFFIXES = (".jsonl", ".json", ".jsonl.gz", ".json.gz")
_PICTURES = re.compile(r'"annotations"\s*:\s*\[\s*\{')
_PARAGRAPHS = re.compile(r'"paragraphs"\s*:\s*\[')
_OBJECT_ON_A_LINE = re.compile(rb"\s*+(\{[^\n]*+)\n\s*+\{")  # and the start of another

Vertices = list[tuple[float, float]]


class Word(Record):
    vertices: Vertices
    text: Text = None
    legible: Flag = None
    handwritten: Flag = None
    vertical: Flag = None


class Line(Record):
    vertices: Vertices | None = None
    text: Text = None
    legible: Flag = None
    handwritten: Flag = None
    vertical: Flag = None
    words: Raw = NULL


class Paragraph(Record):
    vertices: Vertices | None = None
    legible: Flag = None
    lines: Raw = NULL


class Picture(Record):
    image_id: str | int
    paragraphs: Raw
    image_width: Size = None
    image_height: Size = None


def _fits(preview: FilePreview) -> bool:
    """By its start alone, since the training file unpacks to a gigabyte."""
    source = unpacked(preview.source, preview.name)
    head = preview.head if source is preview.source else source.head(preview.name, HEAD_BYTES)
    pictures = head.lstrip().startswith("{") and _PICTURES.search(head)
    return bool(pictures and _PARAGRAPHS.search(head, pictures.end()))


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    return each_list(request, documents(request, _SUFFIXES, _fits, log), partial(_read_file, request, log), log)


def _read_file(request: ReadRequest[FormatOptions], log: Log, preview: FilePreview) -> Iterator[Labels]:
    """The batches wait until the file's end, since `info` may come last, and any picture may show it to be truth."""
    header: dict[str, Any] = {}

    def pictures() -> Iterator[tuple[JsonFile, Raw]]:
        source = unpacked(preview.source, preview.name)
        for part in json_parts(source, preview.name, BETWEEN_PAGES):
            if not part.is_valid and _is_json_lines(part.data):
                cause = "the file has a JSON object on each line, and HierText is one object, despite the name .jsonl"
                cure = 'Put the pictures in one list, with commas between them: {"annotations": [PICTURE, PICTURE]}.'
                raise refusal("bad-file", Place(part.where), cause=cause, cure=cure)
            part.expect("one JSON object with a list of `annotations`", "annotations")
            header.update(part.others("annotations"))
            yield from ((part, raw) for raw in part.items("annotations"))

    batches = Spool(built_batches(request, pictures(), lambda item, builder: _add_picture(*item, builder, log)))
    role: Role = "truth" if batches.profile.sized else "results"
    for batch in batches:
        yield replace(with_header(batch, NAME, header), role=role)


def _is_json_lines(data: bytes) -> bool:
    first = _OBJECT_ON_A_LINE.match(data)
    try:
        return bool(first and msgspec.json.decode(first[1], type=Raw))
    except INVALID:
        return False


def _add_picture(file: JsonFile, raw: Raw, builder: Builder, log: Log) -> None:
    picture = file.record(raw, Picture, log)
    if picture is None:
        return
    name = str(picture.image_id)
    builder.picture(
        name,
        file_name=name if is_picture(name) else f"{name}.jpg",
        width=picture.image_width,
        height=picture.image_height,
        extra=extra.pack(NAME, picture.other),
        file=file.where,
    )
    first = builder.regions
    for paragraph in file.records(picture.paragraphs, Paragraph, log, name):
        its_paragraph = builder.regions - first
        lines = file.optional_records(paragraph.lines, Line, log, name)
        _add_paragraph(builder, paragraph, only_outlined=lines is None)
        for line in lines or ():
            its_line = builder.regions - first
            _add_text(builder, line, "line", its_paragraph)
            for word in file.optional_records(line.words, Word, log, name) or ():
                _add_text(builder, word, "word", its_line)


def _add_paragraph(builder: Builder, paragraph: Paragraph, *, only_outlined: bool) -> None:
    """One that has nothing but an outline marks an unreadable area."""
    ignore = only_outlined if paragraph.legible is None else not paragraph.legible
    points = chain.from_iterable(paragraph.vertices or ())
    builder.region(points, ignore=ignore, level="paragraph", extra=extra.pack(NAME, paragraph.other))


def _add_text(builder: Builder, item: Line | Word, level: Level, parent: int) -> None:
    kept = _packed_style(item.handwritten, item.vertical)
    builder.region(
        chain.from_iterable(item.vertices or ()),
        text=transcription(item.text) or None,
        ignore=item.legible is not None and not item.legible,
        level=level,
        parent=parent,
        extra=extra.amend(NAME, kept, item.other) if item.other else kept,
    )


@lru_cache(maxsize=16)
def _packed_style(handwritten: Flag, vertical: Flag) -> str | None:
    flags = known(handwritten=handwritten, vertical=vertical)
    return extra.pack(NAME, {key: bool(value) for key, value in flags.items()})


HIERTEXT = Format(
    name=NAME,
    summary="HierText's JSON of paragraphs, lines and words, as truth or results, plain or gzipped",
    verified="the dataset's description and its scoring script; no released file",
    options=FormatOptions,
    suffixes=_SUFFIXES,
    file="labels.jsonl",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=hiertext_writer.write,
    holds=hiertext_writer.holds,
)
