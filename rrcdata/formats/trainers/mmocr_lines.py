"""MMOCR 0.x: a JSON object on each line, for a crop and its text or for a scene and its COCO annotations."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.formats.coco.annotation import Shape, check_mask_size, interpret
from rrcdata.formats.contract import ReadRequest
from rrcdata.formats.parsing.crop_lists import Crop, crop_labels
from rrcdata.formats.parsing.json_files import Record, Size, Text, convert_record, transcription
from rrcdata.formats.parsing.json_lines import json_records
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.row_batches import in_batches, with_role_by_confidence
from rrcdata.formats.picture_batches import built_batches
from rrcdata.formats.trainers.mmocr_header import NAME

_TEXT_CATEGORY = 1
# Of a line that is longer than a preview: plain values, and then the list.
_SCENE_START = re.compile(r'\s*\{[^\[{]*"file_name"[^\[{]*"annotations"\s*:\s*\[')


class CropLine(Record):
    filename: str
    text: Text
    score: float | None = None


class SceneLine(Record):
    file_name: str
    annotations: list[dict[str, Any]]
    width: Size = None
    height: Size = None


def is_recognition(preview: FilePreview) -> bool:
    return preview.is_json and preview.mostly(lambda line: {"filename", "text"} <= _object(line).keys())


def is_detection(preview: FilePreview) -> bool:
    return preview.is_json and preview.mostly(_is_scene_line)


def _is_scene_line(line: str) -> bool:
    values = _object(line)
    if not values:
        return _SCENE_START.match(line) is not None
    shapes = values.get("annotations")
    if "file_name" not in values or not isinstance(shapes, list):
        return False
    return all(isinstance(shape, dict) and ("bbox" in shape or "segmentation" in shape) for shape in shapes[:1])


def _object(line: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except (ValueError, RecursionError):
        return {}


def read_crops(file: FilePreview, request: ReadRequest[Any], log: Log) -> Iterator[Labels]:
    crops = (
        Crop(number, line.filename, transcription(line.text), line.score, extra=extra.pack(NAME, line.other))
        for number, line in json_records(file, CropLine, log)
    )
    for batch in in_batches(crops, request.is_full):
        yield with_marks(crop_labels(batch, file.where), log)


def read_scenes(file: FilePreview, request: ReadRequest[Any], log: Log) -> Iterator[Labels]:
    def add(numbered: tuple[int, SceneLine], builder: Builder) -> None:
        number, scene = numbered
        picture_id = id_of(scene.file_name)
        builder.picture(
            picture_id,
            file_name=scene.file_name,
            width=scene.width,
            height=scene.height,
            extra=extra.pack(NAME, scene.other),
            file=file.where,
            line=number,
        )
        for position, values in enumerate(scene.annotations):
            try:
                _add_region(builder, convert_record(values, Shape), scene, Place(file.where, number, picture_id), log)
            except (ValueError, TypeError, OverflowError) as error:
                log.add("bad-record", Place(file.where, number, picture_id, position, str(error)))

    batches = built_batches(request, json_records(file, SceneLine, log), add)
    return with_role_by_confidence(with_marks(batch, log) for batch in batches)


def _add_region(builder: Builder, shape: Shape, scene: SceneLine, place: Place, log: Log) -> None:
    check_mask_size(shape, scene.height, scene.width)
    points, text, ignore, kept, remarks = interpret(shape)
    for remark in remarks:
        remark.report(log, place)
    kept.pop("spelling", None)  # only a COCO copy follows it
    kept |= kept.pop("text", {})
    kept = extra.as_named(kept)
    if shape.category_id not in (None, _TEXT_CATEGORY):
        kept["category_id"] = shape.category_id
    if points:
        packed = extra.pack(NAME, kept)
        builder.region(points, text=text, ignore=ignore, confidence=shape.score, script=shape.script, extra=packed)


def as_line(entry: dict[str, Any], *, is_crop: bool) -> str:
    """From an entry of the newer layout's `data_list`."""
    others = dict(entry)
    name = others.pop("img_path")
    instances = others.pop("instances")
    if is_crop:
        line = {"filename": name, **instances[0]}
    else:
        line = {"file_name": name, "annotations": list(map(_as_annotation, instances))}
    return msgspec.json.encode(line | others).decode()


def _as_annotation(instance: dict[str, Any]) -> dict[str, Any]:
    others = dict(instance)
    left, top, right, bottom = others.pop("bbox")
    shape = {
        "iscrowd": int(others.pop("ignore")),
        "category_id": others.pop("bbox_label") + _TEXT_CATEGORY,
        "bbox": [left, top, round(right - left, 9), round(bottom - top, 9)],
        "segmentation": [others.pop("polygon")],
    }
    return shape | others
