"""docTR: a folder with images/ and a labels.json from file names to polygons, or to texts."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Any

import msgspec

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import PICTURE_SUFFIXES, id_of
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import plain_numbers
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.json_files import JsonFile, Record, Text, start_of, transcription, write_joined
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.pieces import pieces
from rrcdata.formats.trainers.word_list import WORDS_ONLY
from rrcdata.geometry.figures import box

Polygons = list[list[tuple[float, float]]]
_LARGEST_PAGE = 1 << 24  # bytes; a larger object is another format's collection, and slow to look into


class Word(msgspec.Struct):
    geometry: tuple[float, float, float, float]
    value: Text = None


class Page(Record):
    polygons: Polygons | dict[str, Polygons] | None = None
    typed_words: list[Word] | None = None

    def __post_init__(self) -> None:
        if self.polygons is None and self.typed_words is None:
            raise ValueError("there are neither `polygons` nor `typed_words`")


def _fits(preview: FilePreview) -> bool:
    if not preview.is_json or not preview.json.members:
        return False
    name, raw = preview.json.members[0]
    if start_of(raw) == b'"':
        return name.lower().endswith(PICTURE_SUFFIXES)
    if start_of(raw) != b"{" or len(raw) >= _LARGEST_PAGE:
        return False
    return bool({"polygons", "typed_words"} & preview.json.sample(raw).keys())


def _read(request: ReadRequest[LayoutOptions], log: Log) -> Reading:
    return each_document(request, (".json",), _fits, lambda preview: _read_file(preview.json, log), log)


def _read_file(file: JsonFile, log: Log) -> Labels:
    file.expect("an object from file names to polygons or texts")
    builder = Builder()
    for name, raw in file.members:
        if start_of(raw) in b'"-0123456789':  # a text, which may have been saved as a number
            builder.picture(id_of(name), file_name=name, kind="word", file=file.where)
            builder.region(text=transcription(file.decode(raw, Text, name)))
        elif page := file.record(raw, Page, log, name):
            builder.picture(id_of(name), file_name=name, extra=extra.pack("doctr", page.other), file=file.where)
            _add_regions(builder, page)
    return with_marks(builder.build(), log)


def _add_regions(builder: Builder, page: Page) -> None:
    by_class = page.polygons if isinstance(page.polygons, dict) else {"": page.polygons or []}
    for name, polygons in by_class.items():
        kept = extra.pack("doctr", {"class": name}) if name else None
        for points in polygons:
            builder.region(chain.from_iterable(points), extra=kept)
    for word in page.typed_words or ():
        builder.region(box(*word.geometry), text=transcription(word.value))


def _write(batches: Spool, out: Output, options: LayoutOptions) -> None:
    placed = place_all(batches, out, options, "images/")
    with out.open(out.main) as file:
        write_joined(file, map(_layout(batches), pieces(placed)), b"{}", separator=b",")


def _layout(batches: Spool) -> Callable[[Labels], dict[str, Any]]:
    """The function that makes the file's members. One serves for the whole file."""
    if batches.profile.of_words:
        return _crops
    if batches.profile.texts:
        return _typed_word_pages
    if any(_class_of(kept) for batch in batches for kept in batch.regions.extra.distinct()):
        return _pages_by_class
    return _polygon_pages


def _class_of(kept: str | None) -> Any:
    return extra.unpack("doctr", kept).get("class")


def _crops(labels: Labels) -> dict[str, Any]:
    return dict(zip(labels.pictures.file_name, labels.regions.text, strict=True))


def _typed_word_pages(labels: Labels) -> dict[str, Any]:
    boxes = plain_numbers(labels.regions.shapes.bounds())
    words = [{"geometry": bounds, "value": text} for bounds, text in zip(boxes, labels.regions.text, strict=True)]
    return _pages(labels, "typed_words", labels.grouped(words))


def _polygon_pages(labels: Labels) -> dict[str, Any]:
    return _pages(labels, "polygons", labels.grouped(labels.regions.shapes.pairs()))


def _pages_by_class(labels: Labels) -> dict[str, Any]:
    pages: list[dict[str, list[Any]]] = [{} for _ in range(len(labels.pictures))]
    regions = labels.regions
    for picture, kept, points in zip(labels.owner.tolist(), regions.extra, regions.shapes.pairs(), strict=True):
        pages[picture].setdefault(_class_of(kept) or "words", []).append(points)
    return _pages(labels, "polygons", pages)


def _pages(labels: Labels, key: str, values: list[Any]) -> dict[str, Any]:
    """Each picture's object, with its value under the key."""
    rows = zip(labels.pictures.file_name, labels.pictures.extra, values, strict=True)
    return {name: extra.unpack("doctr", kept) | {key: value} for name, kept, value in rows}


def _holds(profile: Profile, options: LayoutOptions) -> Holds:
    if profile.of_words:
        return WORDS_ONLY
    if profile.format == "doctr" and profile.texts:  # a copy of `typed_words` keeps its texts
        return replace(_SCENES, shape="rectangle", text="optional", empty=True)
    return _SCENES


# Its loader raises on an empty list, and on polygons with other than four points.
_SCENES = Holds(
    shape="quad", text="no", ignore="no", file_name="required", empty=False, pictures="optional", extra=("doctr",)
)

DOCTR = Format(
    name="doctr",
    summary="docTR detection and recognition",
    verified="no real sample; the loaders' source",
    options=LayoutOptions,
    suffixes=(".json",),
    file="labels.json",
    folder=True,
    frame="stored",
    recognise=any_file(_fits),
    read=_read,
    write=_write,
    holds=_holds,
)
