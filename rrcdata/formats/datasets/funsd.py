"""FUNSD: a JSON file for each form, with its entities and their words. XFUND has many such forms in one file."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Raw

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import folder_prefix, id_of
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.source import Source
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import PictureDocuments
from rrcdata.formats.parsing.json_files import (
    NULL,
    JsonFile,
    Record,
    Size,
    Text,
    convert_record,
    known,
    start_of,
    transcription,
    with_inner_records,
)
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.pictures_beside import PicturesBeside
from rrcdata.geometry.figures import box

NAME = "funsd"
_SPLITS = {"training_data": "train", "testing_data": "test"}
_LABEL_FOLDER = re.compile(r"(?<![^/])(?:\w+_)?annotations(?=/[^/]*$)", re.IGNORECASE)


class Word(Record):
    box: tuple[float, float, float, float]
    text: Text = None


class Entity(Word):
    words: list[Word] | None = None
    id: Any = None
    label: Any = None
    linking: Any = None

    @classmethod
    def tidy(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Words may have unknown keys too."""
        return with_inner_records(values, "words", Word)


class Scan(Record):
    fname: str
    width: Size = None
    height: Size = None


class Document(Record):
    """One of XFUND's forms."""

    img: Scan
    document: Raw = NULL
    id: Any = None
    uid: Any = None

    @classmethod
    def tidy(cls, values: dict[str, Any]) -> dict[str, Any]:
        scan = values.get("img")
        return values | {"img": convert_record(scan, Scan)} if isinstance(scan, dict) else values


def _is_xfund(file: JsonFile) -> bool:
    return "documents" in file.keys and "form" not in file.keys


def _fits(preview: FilePreview) -> bool:
    if not preview.is_json:
        return False
    file = preview.json
    if _is_xfund(file):
        return {"document", "img"} <= file.sample(file.keys["documents"]).keys()
    form = file.keys.get("form", NULL)
    return start_of(form) == b"[" and ("box" in file.sample(form) or not bytes(form)[1:-1].strip())


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source

    def read_file(self, preview: FilePreview, picture_id: str, builder: Builder, log: Log) -> None:
        file = preview.json
        if _is_xfund(file):
            _add_documents(file, folder_prefix(picture_id), builder, log)
            return
        file.expect("FUNSD's, with a `form`", "form")
        entities = file.optional_records(file.keys["form"], Entity, log, picture_id)
        builder.picture(
            picture_id,
            file_name=f"{picture_id}.png",
            split=_SPLITS.get(Path(os.path.abspath(file.where)).parent.parent.name.lower()),
            labelled=entities is not None,
            extra=extra.pack(NAME, file.others("form")),
            file=file.where,
            picture=self._picture_outside(picture_id),
        )
        _add_entities(entities or [], builder)

    def _picture_outside(self, picture_id: str) -> PictureFile | None:
        """If the source is annotations/ or a file in it, no search looks into the images/ beside that."""
        if self._images is None:
            return None
        source, pictures = self._images
        found = pictures.named(picture_id)
        return source.picture(found[0]) if len(found) == 1 else None

    @cached_property
    def _images(self) -> tuple[Source, PicturesBeside] | None:
        folder = self._source.path.parent if self._source.is_file else self._source.path
        images = os.path.normpath(folder / ".." / "images")
        is_label_folder = _LABEL_FOLDER.match(os.path.basename(os.path.abspath(folder)) + "/")
        if not is_label_folder or not os.path.isdir(images):
            return None
        source = Source(images)
        return source, PicturesBeside(source)


def _add_documents(file: JsonFile, folder: str, builder: Builder, log: Log) -> None:
    split = file.value("split", str | None)
    header = file.others("documents", "split", "version")
    for raw in file.items("documents"):
        if form := file.record(raw, Document, log):
            name = folder + form.img.fname
            entities = file.optional_records(form.document, Entity, log, name)
            kept = header | known(id=form.id, uid=form.uid) | (form.other or {}) | (form.img.other or {})
            builder.picture(
                id_of(name),
                file_name=name,
                width=form.img.width,
                height=form.img.height,
                split=split,
                labelled=entities is not None,
                extra=extra.pack(NAME, kept),
                file=file.where,
            )
            _add_entities(entities or [], builder)


def _add_entities(entities: list[Entity], builder: Builder) -> None:
    first = builder.regions
    for entity in entities:
        position = builder.regions - first
        kept = known(id=entity.id, label=entity.label, linking=entity.linking)
        _add_region(entity, builder, "paragraph", None, kept)
        for word in entity.words or ():
            _add_region(word, builder, "word", position, {})


def _add_region(item: Word, builder: Builder, level: str, parent: int | None, kept: dict[str, Any]) -> None:
    builder.region(
        box(*item.box),
        text=transcription(item.text) or None,
        ignore=item.text == "",  # signatures, and what could not be read
        level=level,
        parent=parent,
        extra=extra.pack(NAME, kept | (item.other or {})),
    )


def _named_after_pictures(labels: Labels) -> Labels:
    """The form training_data/annotations/1.json is the picture training_data/images/1.png."""

    def moved(name: str) -> str:
        return _LABEL_FOLDER.sub("images", name)

    return labels.with_pictures(id=labels.pictures.id.map(moved), file_name=labels.pictures.file_name.map(moved))


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    files = PictureDocuments(request, (".json",), _fits)
    return Reading(files.wheres, map(_named_after_pictures, files.batches(_Reader(request.source).read_file, log)))


FUNSD = Format(
    name=NAME,
    summary="The forms of FUNSD and XFUND, with entities such as questions and answers, and their words",
    verified="all of FUNSD's released files; for XFUND, only excerpts that others printed",
    options=FormatOptions,
    suffixes=(".json",),
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
)
