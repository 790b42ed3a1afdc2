"""docTR: a folder with images/ and a labels.json from file names to polygons, or to texts."""

from dataclasses import replace
from itertools import chain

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
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.parsing.json_files import JsonFile, Record, Text, start_of, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.trainers.word_list import WORDS_ONLY
from rrcdata.geometry.figures import box

Polygons = list[list[tuple[float, float]]]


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
    crop = start_of(raw) == b'"' and name.lower().endswith(PICTURE_SUFFIXES)
    return crop or (
        start_of(raw) == b"{"
        and len(raw) < 1 << 24
        and bool({"polygons", "typed_words"} & preview.json.sample(raw).keys())
    )


def _read_file(file: JsonFile, log: Log) -> Labels:
    file.expect("an object from file names to polygons or texts")
    builder = Builder()
    for name, raw in file.members:
        if start_of(raw) in b'"-0123456789':
            builder.picture(id_of(name), file_name=name, kind="word", file=file.where)
            builder.region(text=transcription(file.decode(raw, Text, name)))
        elif page := file.record(raw, Page, log, name):
            builder.picture(id_of(name), file_name=name, extra=extra.pack("doctr", page.other), file=file.where)
            classes = page.polygons if isinstance(page.polygons, dict) else {"": page.polygons or []}
            for label, polygons in classes.items():
                for points in polygons:
                    builder.region(
                        chain.from_iterable(points), extra=extra.pack("doctr", {"class": label} if label else None)
                    )
            for word in page.typed_words or ():
                builder.region(box(*word.geometry), text=transcription(word.value))
    return with_marks(builder.build(), log)


def _read(request: ReadRequest[LayoutOptions], log: Log) -> Reading:
    return each_document(request, (".json",), _fits, lambda preview: _read_file(preview.json, log), log)


def _write(batches: Spool, out: Output, options: LayoutOptions) -> None:
    labels = batches.whole()
    names, regions = place_pictures(labels, out, options, "images/"), labels.regions
    if Profile.of(labels).of_words:
        out.write(out.main, msgspec.json.encode(dict(zip(names, regions.text, strict=True))))
        return
    if regions.text.present.any():
        _write_words(labels, names, out)
        return
    classes = [extra.unpack("doctr", kept).get("class") for kept in regions.extra]
    groups, pages = labels.grouped(list(zip(classes, regions.shapes.pairs(), strict=True))), {}
    named = any(classes)
    for name, kept, group in zip(names, labels.pictures.extra, groups, strict=True):
        by_class: dict[str, list[object]] = {}
        for label, points in group:
            by_class.setdefault(label or "words", []).append(points)
        pages[name] = extra.unpack("doctr", kept) | {"polygons": by_class if named else by_class["words"]}
    out.write(out.main, msgspec.json.encode(pages))


def _write_words(labels: Labels, names: list[str], out: Output) -> None:
    boxes = zip(plain_numbers(labels.regions.shapes.bounds()), labels.regions.text, strict=True)
    groups = labels.grouped([{"geometry": bounds, "value": text} for bounds, text in boxes])
    pages = zip(names, labels.pictures.extra, groups, strict=True)
    out.write(
        out.main,
        msgspec.json.encode(
            {name: extra.unpack("doctr", kept) | {"typed_words": words} for name, kept, words in pages}
        ),
    )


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
