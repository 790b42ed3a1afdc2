"""docTR: a folder with images/ and a labels.json from file names to polygons, or to texts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.headers import FileHeaders, with_header, without_header
from rrcdata.core.ids import id_of, is_picture
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import plain_numbers
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import WORDS_ONLY, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.json_files import (
    JsonFile,
    Record,
    Text,
    start_of,
    transcription,
    with_inner_records,
    write_joined,
)
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.pieces import pieces
from rrcdata.geometry.figures import box, box_round

NAME = "doctr"
Polygons = list[list[tuple[float, float]]]
_USUAL_CLASS = "words"
_LARGEST_PAGE = 1 << 24  # bytes; a larger object is another format's collection, and slow to look into


class Word(Record):
    geometry: tuple[float, float, float, float]
    value: Text = None


class Page(Record):
    polygons: Polygons | dict[str, Polygons] | None = None
    typed_words: list[Word] | None = None

    @classmethod
    def tidy(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Words may have unknown keys too."""
        return with_inner_records(values, "typed_words", Word)

    def __post_init__(self) -> None:
        if self.polygons is None and self.typed_words is None:
            raise ValueError("there are neither `polygons` nor `typed_words`")


def _fits(preview: FilePreview) -> bool:
    if not preview.is_json or not preview.json.members:
        return False
    name, raw = preview.json.members[0]
    if start_of(raw) == b'"':
        return is_picture(name)
    if start_of(raw) != b"{" or len(raw) >= _LARGEST_PAGE:
        return False
    return bool({"polygons", "typed_words"} & preview.json.sample(raw).keys())


def _read(request: ReadRequest[LayoutOptions], log: Log) -> Reading:
    return each_document(request, (".json",), _fits, lambda preview: _read_file(preview.json, log), log)


def _read_file(file: JsonFile, log: Log) -> Labels:
    file.expect("an object from file names to polygons or texts")
    builder = Builder()
    classes: dict[str, None] = {}
    for name, raw in file.members:
        if start_of(raw) in b'"-0123456789':  # a text, which may have been saved as a number
            builder.picture(id_of(name), file_name=name, kind="word", file=file.where)
            builder.region(text=transcription(file.decode(raw, Text, name)))
        elif page := file.record(raw, Page, log, name):
            builder.picture(id_of(name), file_name=name, extra=extra.pack(NAME, page.other), file=file.where)
            _add_regions(builder, page)
            classes |= dict.fromkeys(page.polygons if isinstance(page.polygons, dict) else ())
    header = {"classes": list(classes)} if classes else {}
    return with_marks(with_header(builder.build(), NAME, header), log)


def _add_regions(builder: Builder, page: Page) -> None:
    by_class = page.polygons if isinstance(page.polygons, dict) else {"": page.polygons or []}
    for name, polygons in by_class.items():
        kept = extra.pack(NAME, {"class": name}) if name else None
        for points in polygons:
            builder.region(_outline(points), extra=kept)
    for word in page.typed_words or ():
        builder.region(box(*word.geometry), text=transcription(word.value), extra=extra.pack(NAME, word.other))


def _outline(points: list[tuple[float, float]]) -> Iterable[float]:
    """docTR takes a polygon's bounds, so two corners are a box."""
    if len(points) != 2:
        return chain.from_iterable(points)
    return box_round(points)


def _write(batches: Spool, out: Output, options: LayoutOptions) -> None:
    placed = place_all(batches, out, options, "images/")
    members_of = _layout(batches, _classes(out.parts or [batches]))
    with out.open(out.main) as file:
        write_joined(file, map(members_of, pieces(placed)), b"{}", separator=b",")


def _layout(batches: Spool, classes: list[str]) -> Callable[[Labels], dict[str, Any]]:
    """The function that makes the file's members. One serves for the whole file."""
    if batches.profile.of_words:
        return _crops
    if batches.profile.texts:
        return _typed_word_pages
    return partial(_pages_by_class, classes) if classes else _polygon_pages


def _classes(parts: Sequence[Iterable[Labels]]) -> list[str]:
    """The classes of all the files that are written together, since docTR numbers those that each file names."""
    headers = FileHeaders(NAME, chain(*parts)).by_digest.values()
    listed = [name for header in headers for name in header.get("classes", ())]
    used = [_class_of(kept) for batch in chain(*parts) for kept in batch.regions.extra.distinct()]
    if not listed and not any(used):
        return []
    return list(dict.fromkeys(listed + [name or _USUAL_CLASS for name in used]))


def _class_of(kept: str | None) -> Any:
    return extra.unpack(NAME, kept).get("class")


def _crops(labels: Labels) -> dict[str, Any]:
    return dict(zip(labels.pictures.file_name, labels.regions.text, strict=True))


def _typed_word_pages(labels: Labels) -> dict[str, Any]:
    boxes = plain_numbers(labels.regions.shapes.bounds())
    rows = zip(boxes, labels.regions.text, labels.regions.extra, strict=True)
    words = [{"geometry": bounds, "value": text} | extra.unpack(NAME, kept) for bounds, text, kept in rows]
    return _pages(labels, "typed_words", labels.grouped(words))


def _polygon_pages(labels: Labels) -> dict[str, Any]:
    return _pages(labels, "polygons", labels.grouped(labels.regions.shapes.pairs()))


def _pages_by_class(classes: list[str], labels: Labels) -> dict[str, Any]:
    pages: list[dict[str, list[Any]]] = [{} for _ in range(len(labels.pictures))]
    regions = labels.regions
    for picture, kept, points in zip(labels.owner.tolist(), regions.extra, regions.shapes.pairs(), strict=True):
        pages[picture].setdefault(_class_of(kept) or _USUAL_CLASS, []).append(points)
    return _pages(labels, "polygons", [page | {name: [] for name in classes if name not in page} for page in pages])


def _pages(labels: Labels, key: str, values: list[Any]) -> dict[str, Any]:
    """Each picture's object, with its value under the key."""
    rows = zip(labels.pictures.file_name, labels.pictures.extra, values, strict=True)
    return {name: without_header(NAME, kept) | {key: value} for name, kept, value in rows}


def _holds(profile: Profile, options: LayoutOptions) -> Holds:
    if profile.of_words:
        return WORDS_ONLY
    if profile.format == NAME and profile.texts:  # a copy of `typed_words` keeps its texts
        return replace(_SCENES, shape="rectangle", text="optional", empty=True)
    return _SCENES


# Its loader raises on an empty list, and on polygons with other than four points.
_SCENES = Holds(
    shape="quad", text="no", ignore="no", file_name="required", empty=False, pictures="optional", extra=(NAME,)
)

DOCTR = Format(
    name=NAME,
    summary="docTR's labels: outlines for detection, or the texts of crops for recognition",
    verified="docTR, which trains on the export; no real file",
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
