"""MMOCR 1.x: `metainfo` and a `data_list`, for detection, spotting or recognition. Its older JSON lines read too."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import msgspec
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import plain_numbers
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import by_confidence, each_document
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.parsing.json_files import Flag, Record, Size, Text, json_lines, known, transcription, write_joined
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.trainers.word_list import WORDS_ONLY
from rrcdata.geometry.figures import box

_DATASETS = {"textdet": "TextDetDataset", "textspotting": "TextSpottingDataset", "textrecog": "TextRecogDataset"}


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


def _read_file(preview: FilePreview, log: Log) -> Labels:
    builder = Builder()
    if _is_old(preview):
        for number, line in json_lines(preview.source, preview.name, OldLine, log):
            builder.picture(id_of(line.filename), file_name=line.filename, kind="word", file=preview.where, line=number)
            builder.region(text=transcription(line.text), extra=extra.pack("mmocr", line.other))
        return with_marks(builder.build(), log)
    file = preview.json
    file.expect("an MMOCR file with a `data_list`", "data_list")
    task = (file.value("metainfo", dict[str, Any] | None) or {}).get("task_name")
    for raw in file.items("data_list"):
        if entry := file.record(raw, Entry, log):
            instances = file.records(
                msgspec.Raw(msgspec.json.encode(entry.instances or [])), Instance, log, entry.img_path
            )
            crop = task == "textrecog" or (
                not task and bool(instances) and not (instances[0].polygon or instances[0].bbox)
            )
            builder.picture(
                id_of(entry.img_path),
                file_name=entry.img_path,
                width=entry.width,
                height=entry.height,
                kind="word" if crop else "scene",
                labelled=entry.instances is not None,
                extra=extra.pack("mmocr", entry.other),
                file=preview.where,
            )
            for item in instances:
                kept = extra.pack("mmocr", (item.other or {}) | known(bbox_label=item.bbox_label or None))
                points = item.polygon or (box(*item.bbox) if item.bbox else ())
                builder.region(
                    points, text=transcription(item.text), ignore=bool(item.ignore), confidence=item.score, extra=kept
                )
    return by_confidence(with_marks(builder.build(), log))


def _read(request: ReadRequest[MmocrOptions], log: Log) -> Reading:
    return each_document(request, (".json", ".jsonl"), _fits, lambda preview: _read_file(preview, log), log)


def _task(profile: Profile, options: MmocrOptions) -> str:
    return options.task or ("textrecog" if profile.of_words else "textspotting" if profile.texts else "textdet")


def _holds(profile: Profile, options: MmocrOptions) -> Holds:
    task = _task(profile, options)
    holds = replace(WORDS_ONLY, confidence="optional", extra=("mmocr",))
    if task == "textrecog":
        return holds
    text: Literal["no", "required"] = "no" if task == "textdet" else "required"
    return replace(holds, kinds=("scene",), shape="polygon", text=text, ignore="flag", size="optional", empty=True)


def _entries(labels: Labels, names: Iterator[str], task: str) -> list[dict[str, Any]]:
    r, p = labels.regions, labels.pictures
    texts = [None] * len(r) if task == "textdet" else r.marked_texts()
    instances = [known(text=text, score=score) for text, score in zip(texts, r.confidence.tolist(), strict=True)]
    if task != "textrecog":
        for item, flat, bounds, ignore in zip(
            instances, r.shapes.flat(), plain_numbers(r.shapes.bounds()), r.ignore.tolist(), strict=True
        ):
            item.update(polygon=flat, bbox=bounds, bbox_label=0, ignore=ignore)
    instances = [item | extra.unpack("mmocr", kept) for item, kept in zip(instances, r.extra, strict=True)]
    return [
        known(img_path=next(names), height=height or None, width=width or None, instances=group)
        | extra.unpack("mmocr", kept)
        for height, width, kept, group in zip(
            p.height.tolist(), p.width.tolist(), p.extra, labels.grouped(instances), strict=True
        )
    ]


def _write(batches: Spool, out: Output, options: MmocrOptions) -> None:
    labels = batches.whole()
    task, names = _task(batches.profile, options), iter(place_pictures(labels, out, options))
    category = None if task == "textrecog" else [{"id": 0, "name": "text"}]
    with out.open(out.main) as file:
        metainfo = known(dataset_type=_DATASETS[task], task_name=task, category=category)
        file.write(b'{"metainfo":' + msgspec.json.encode(metainfo) + b',\n"data_list":')
        write_joined(file, (_entries(part, names, task) for part in labels.batches()))
        file.write(b"}\n")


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
