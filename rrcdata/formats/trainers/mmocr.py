"""MMOCR 1.x: `metainfo` and a `data_list`, for detection, spotting or recognition. Its older JSON lines read too."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal

import msgspec
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.batching import regrouped
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import plain_numbers
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.crop_lists import Crop, crop_labels
from rrcdata.formats.parsing.json_files import Flag, Record, Size, Text, known, transcription, write_joined
from rrcdata.formats.parsing.line_lists import in_batches, json_records, with_role_by_confidence
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.trainers.word_list import WORDS_ONLY
from rrcdata.geometry.figures import box

_DATASETS = {"textdet": "TextDetDataset", "textspotting": "TextSpottingDataset", "textrecog": "TextRecogDataset"}
_LINE_REGIONS = 1 << 15  # on one line of the file that is written


class MmocrOptions(LayoutOptions):
    task: Literal["textdet", "textspotting", "textrecog"] | None = Field(
        None, description="By default textrecog for crops, textspotting for scenes with texts, else textdet."
    )


class Entry(Record):
    img_path: str
    width: Size = None
    height: Size = None
    instances: list[Any] | None = None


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


class OldLine(Record):
    filename: str
    text: Text


def _is_old(preview: FilePreview) -> bool:
    return preview.is_json and preview.mostly(
        lambda line: line.lstrip()[:1] == "{" and '"filename"' in line and '"text"' in line
    )


def _fits(preview: FilePreview) -> bool:
    return _is_old(preview) or (preview.is_json and "data_list" in preview.json.keys)


def _read(request: ReadRequest[MmocrOptions], log: Log) -> Reading:
    def read(file: FilePreview) -> Iterable[Labels]:
        return _read_old_lines(file, request, log) if _is_old(file) else [_read_document(file, log)]

    return each_list(request, documents(request, (".json", ".jsonl"), _fits, log), read, log)


def _read_old_lines(file: FilePreview, request: ReadRequest[MmocrOptions], log: Log) -> Iterator[Labels]:
    crops = (
        Crop(number, line.filename, transcription(line.text), extra=extra.pack("mmocr", line.other))
        for number, line in json_records(file, OldLine, log)
    )
    for batch in in_batches(crops, request.is_full):
        yield with_marks(crop_labels(batch, file.where), log)


def _read_document(file: FilePreview, log: Log) -> Labels:
    document = file.json
    document.expect("an MMOCR file with a `data_list`", "data_list")
    metainfo = document.value("metainfo", dict[str, Any] | None) or {}
    builder = Builder()
    for raw in document.items("data_list"):
        entry = document.record(raw, Entry, log)
        if entry is None:
            continue
        listed = msgspec.Raw(msgspec.json.encode(entry.instances or []))
        instances = document.records(listed, Instance, log, entry.img_path)
        builder.picture(
            id_of(entry.img_path),
            file_name=entry.img_path,
            width=entry.width,
            height=entry.height,
            kind="word" if _is_crop(metainfo.get("task_name"), instances) else "scene",
            labelled=entry.instances is not None,
            extra=extra.pack("mmocr", entry.other),
            file=file.where,
        )
        for instance in instances:
            _add_region(builder, instance)
    return next(with_role_by_confidence([with_marks(builder.build(), log)]))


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
        extra=extra.pack("mmocr", kept),
    )


def _task(profile: Profile, options: MmocrOptions) -> str:
    if options.task:
        return options.task
    if profile.of_words:
        return "textrecog"
    return "textspotting" if profile.texts else "textdet"


def _holds(profile: Profile, options: MmocrOptions) -> Holds:
    task = _task(profile, options)
    holds = replace(WORDS_ONLY, confidence="optional", extra=("mmocr",))
    if task == "textrecog":
        return holds
    text: Literal["no", "required"] = "no" if task == "textdet" else "required"
    return replace(holds, kinds=("scene",), shape="polygon", text=text, ignore="flag", size="optional", empty=True)


def _write(batches: Spool, out: Output, options: MmocrOptions) -> None:
    task = _task(batches.profile, options)
    category = None if task == "textrecog" else [{"id": 0, "name": "text"}]
    metainfo = known(dataset_type=_DATASETS[task], task_name=task, category=category)
    placed = place_all(batches, out, options)
    with out.open(out.main) as file:
        file.write(b'{"metainfo":' + msgspec.json.encode(metainfo) + b',\n"data_list":')
        write_joined(file, (_entries(labels, task) for labels in regrouped(placed, _LINE_REGIONS)))
        file.write(b"}\n")


def _entries(labels: Labels, task: str) -> list[dict[str, Any]]:
    pictures = labels.pictures
    groups = labels.grouped(_instances(labels.regions, task))
    rows = zip(pictures.file_name, pictures.height, pictures.width, groups, pictures.extra, strict=True)
    return [
        known(img_path=name, height=height, width=width, instances=instances) | extra.unpack("mmocr", kept)
        for name, height, width, instances, kept in rows
    ]


def _instances(regions: Regions, task: str) -> list[dict[str, Any]]:
    texts = [None] * len(regions) if task == "textdet" else regions.marked_texts()
    instances = [known(text=text, score=score) for text, score in zip(texts, regions.confidence, strict=True)]
    if task != "textrecog":
        shapes = regions.shapes
        rows = zip(instances, shapes.flat(), plain_numbers(shapes.bounds()), regions.ignore.tolist(), strict=True)
        for instance, polygon, bounds, ignore in rows:
            instance.update(polygon=polygon, bbox=bounds, bbox_label=0, ignore=ignore)
    return [instance | extra.unpack("mmocr", kept) for instance, kept in zip(instances, regions.extra, strict=True)]


MMOCR = Format(
    name="mmocr",
    summary="MMOCR 1.x detection, spotting and recognition",
    verified="MMOCR's samples; MMEngine loads the export",
    options=MmocrOptions,
    suffixes=(".json", ".jsonl"),
    file="annotations.json",
    frame="stored",
    recognise=any_file(_fits),
    read=_read,
    write=_write,
    holds=_holds,
)
