"""MMOCR detection, spotting and recognition: the `metainfo` and `data_list` of 1.x, or the lines of 0.x."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

import msgspec
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.batching import regrouped
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.headers import FileHeaders, with_header, without_header
from rrcdata.core.ids import id_of
from rrcdata.core.labels import KINDS, Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import plain_numbers
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, WORDS_ONLY, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.json_files import (
    NULL,
    Flag,
    JsonFile,
    Record,
    Size,
    Text,
    known,
    transcription,
    write_joined,
)
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.row_batches import with_role_by_confidence
from rrcdata.formats.trainers.mmocr_header import NAME, Classes, header_of, unusual
from rrcdata.formats.trainers.mmocr_lines import as_line, is_detection, is_recognition, read_crops, read_scenes
from rrcdata.geometry.figures import box

_LINES_SUFFIXES = (".jsonl", ".txt")
_SUFFIXES = (".json", *_LINES_SUFFIXES)
_LINE_REGIONS = 1 << 15  # on one line of the file that is written


class MmocrOptions(LayoutOptions):
    task: Literal["textdet", "textspotting", "textrecog"] | None = Field(
        None, description="By default textrecog for crops, textspotting for scenes with texts, else textdet."
    )


class Entry(Record):
    img_path: str
    width: Size = None
    height: Size = None
    instances: msgspec.Raw = NULL


class Instance(Record):
    polygon: list[float] | None = None
    bbox: tuple[float, float, float, float] | None = None
    mask: list[float] | None = None  # what its documentation calls the polygon
    bbox_label: int = 0
    ignore: Flag = None
    text: Text = None
    score: float | None = None

    def __post_init__(self) -> None:
        self.polygon = self.polygon or self.mask
        if len(self.polygon or ()) % 2:
            raise ValueError("`polygon` has an odd number of values")


def _fits(preview: FilePreview) -> bool:
    if is_detection(preview) or is_recognition(preview):
        return True
    return preview.is_json and "data_list" in preview.json.keys and not _foreign_keys(preview.json)


def _foreign_keys(document: JsonFile) -> list[str]:
    """Other programs have a `data_list` too. These are the keys of its first entry, if none names the picture."""
    first = document.sample(document.keys["data_list"])
    return [] if first.keys() & {"img_path", "instances"} else list(first)


def _recognise(previews: Sequence[FilePreview]) -> int:
    # Hugging Face's lines have `file_name` too, but not `annotations`.
    return any_file(is_detection, SPECIFIC_FIT)(previews) or any_file(_fits)(previews)


def _read(request: ReadRequest[MmocrOptions], log: Log) -> Reading:
    def read(file: FilePreview) -> Iterable[Labels]:
        if is_detection(file):
            return read_scenes(file, request, log)
        return read_crops(file, request, log) if is_recognition(file) else [_read_document(file, log)]

    # A .txt beside the JSON is a dictionary, as a rule, and no reason for a warning.
    has_lines = any(map(_fits, map(request.preview, request.source.select((".txt",)))))
    suffixes = _SUFFIXES if has_lines else (".json", ".jsonl")
    return each_list(request, documents(request, suffixes, _fits, log), read, log)


def _read_document(file: FilePreview, log: Log) -> Labels:
    document = file.json
    document.expect("an MMOCR file with a `data_list`", "data_list")
    if keys := _foreign_keys(document):
        cause = f"the entries of `data_list` have no img_path, but {excerpt(', '.join(keys))}"
        raise refusal("bad-file", Place(file.where), cause=cause, cure="With img_name it is DBNet's: use --from dbnet.")
    metainfo = document.value("metainfo", dict[str, Any] | None) or {}
    builder = Builder()
    for raw in document.items("data_list"):
        entry = document.record(raw, Entry, log)
        if entry is None:
            continue
        instances = document.optional_records(entry.instances, Instance, log, entry.img_path)
        builder.picture(
            id_of(entry.img_path),
            file_name=entry.img_path,
            width=entry.width,
            height=entry.height,
            kind="word" if _is_crop(metainfo.get("task_name"), instances or []) else "scene",
            labelled=instances is not None,
            extra=extra.pack(NAME, entry.other),
            file=file.where,
        )
        for instance in instances or ():
            _add_region(builder, instance)
    header = document.others("metainfo", "data_list") | known(metainfo=unusual(metainfo) or None)
    labels = with_marks(with_header(builder.build(), NAME, header), log)
    return next(with_role_by_confidence([labels]))


def _is_crop(task: object, instances: list[Instance]) -> bool:
    """Where the file names no task, a text without an outline shows a crop."""
    if task:
        return task == "textrecog"
    return bool(instances) and not (instances[0].polygon or instances[0].bbox)


def _add_region(builder: Builder, instance: Instance) -> None:
    kept = (instance.other or {}) | known(bbox_label=instance.bbox_label or None)
    builder.region(
        instance.polygon or (box(*instance.bbox) if instance.bbox else ()),
        text=transcription(instance.text),
        ignore=bool(instance.ignore),
        confidence=instance.score,
        extra=extra.pack(NAME, kept),
    )


def _task(profile: Profile, options: MmocrOptions) -> str:
    if options.task:
        return options.task
    if profile.of_words:
        return "textrecog"
    return "textspotting" if profile.texts else "textdet"


def _holds(profile: Profile, options: MmocrOptions) -> Holds:
    task = _task(profile, options)
    holds = replace(WORDS_ONLY, confidence="optional", extra=(NAME,))
    if profile.unlabelled and profile.role == "truth":  # beside labelled ones, they would be learnt as background
        return replace(holds, kinds=KINDS, size="optional", empty=True, unlabelled=True)
    if task == "textrecog":
        return holds
    text: Literal["no", "required"] = "no" if task == "textdet" else "required"
    return replace(holds, kinds=("scene",), shape="polygon", text=text, ignore="flag", size="optional", empty=True)


def _write(batches: Spool, out: Output, options: MmocrOptions) -> None:
    task = _task(batches.profile, options)
    classes = Classes(out.parts or [batches])
    header = header_of(batches, task, classes, out.log, task_is_named=options.task is not None)
    placed = place_all(batches, out, options)
    runs = (_entries(labels, task, classes) for labels in regrouped(placed, _LINE_REGIONS))
    if out.main.lower().endswith(_LINES_SUFFIXES):
        if batches.profile.unlabelled:
            cause = "the pictures are not labelled, and the lines of 0.x would present them as having no text"
            raise refusal("no-labels", Place(out.main), cause=cause, cure="Write a .json file.")
        if FileHeaders(NAME, batches).by_digest:
            out.log.add("lost-extra", cause="the lines of 0.x have no place for `metainfo`", cure="Write a .json file.")
        out.line_batches(out.main, ([as_line(entry, is_crop=task == "textrecog") for entry in run] for run in runs))
        return
    with out.open(out.main) as file:
        file.write(msgspec.json.encode(header).removesuffix(b"}") + b',\n"data_list":')
        write_joined(file, runs)
        file.write(b"}\n")


def _entries(labels: Labels, task: str, classes: Classes) -> list[dict[str, Any]]:
    pictures = labels.pictures
    groups = labels.grouped(_instances(labels, task, classes))
    # MMOCR would train and score on an empty list as on a picture without text.
    stated = [group if labelled else None for group, labelled in zip(groups, pictures.labelled.tolist(), strict=True)]
    rows = zip(pictures.file_name, pictures.height, pictures.width, stated, pictures.extra, strict=True)
    return [
        known(img_path=name, height=height, width=width, instances=instances) | without_header(NAME, kept)
        for name, height, width, instances, kept in rows
    ]


def _instances(labels: Labels, task: str, classes: Classes) -> list[dict[str, Any]]:
    regions = labels.regions
    kept = [extra.unpack(NAME, packed) for packed in regions.extra]
    texts = [None] * len(regions) if task == "textdet" else regions.marked_texts()
    instances = [known(text=text, score=score) for text, score in zip(texts, regions.confidence, strict=True)]
    if task != "textrecog":
        shapes = regions.shapes
        numbers = classes.numbers(labels, [own.pop("bbox_label", 0) for own in kept])
        columns = (shapes.flat(), plain_numbers(shapes.bounds()), numbers, regions.ignore.tolist())
        for instance, polygon, bounds, number, ignore in zip(instances, *columns, strict=True):
            instance.update(polygon=polygon, bbox=bounds, bbox_label=number, ignore=ignore)
    return [instance | own for instance, own in zip(instances, kept, strict=True)]


MMOCR = Format(
    name=NAME,
    summary="MMOCR's labels for detection, spotting or recognition: 1.x as .json, and 0.x as .txt or .jsonl",
    verified="MMOCR's samples, and MMOCR itself, which trains on the export",
    options=MmocrOptions,
    suffixes=_SUFFIXES,
    file="annotations.json",
    frame="stored",
    recognise=_recognise,
    read=_read,
    write=_write,
    holds=_holds,
)
