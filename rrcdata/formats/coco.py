"""COCO datasets and result lists."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

import msgspec
import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, excerpt, misuse
from rrcdata.core.ids import id_of, natural_key, pair_ids
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import box, plain_numbers
from rrcdata.files.source import Source
from rrcdata.files.staging import Output
from rrcdata.formats.base import Format, FormatOptions, Holds, any_file
from rrcdata.formats.jsonfile import Flag, JsonFile, Record, Size, Text, known, transcription, write_joined
from rrcdata.formats.lists import read_each
from rrcdata.formats.marks import with_marks
from rrcdata.formats.numbering import kept_numbers, picture_numbers
from rrcdata.formats.peek import Peek

TEXT_CATEGORY = {"id": 1, "name": "text"}
_TEXT_KEYS = ("utf8_string", "transcription", "rec_text", "rec")


class CocoOptions(FormatOptions):
    dont_care: Literal["crowd", "drop"] = Field("crowd", description="Write do-not-care as iscrowd, or leave it out.")
    images: str | None = Field(None, description="The COCO dataset whose picture numbers a result list uses.")


class Image(Record):
    id: int | str
    file_name: str
    width: Size = None
    height: Size = None
    split: str | None = None


class Annotation(Record):
    image_id: int | str
    id: int | str | None = None
    category_id: int | str | None = None
    bbox: list[float] | None = None
    segmentation: list[list[float] | float] | dict[str, Any] | None = None
    area: float | None = None
    iscrowd: Flag = None
    ignore: Flag = None
    text: Text = None
    attributes: dict[str, Any] | None = None
    score: float | None = None
    script: str | None = None


# Takes an annotation, whose `other` it may consume, and gives the flat points and the text.
Interpreter = Callable[[Annotation], tuple[list[float], str | None]]


def fits(peek: Peek) -> bool:
    if not peek.is_json or peek.head.strip() == "[]":
        return peek.is_json
    return {"images", "annotations"} <= peek.json.keys.keys() or "image_id" in peek.json.sample() or _is_bare(peek.json)


def _is_bare(file: JsonFile) -> bool:
    """A dataset of pictures only, as COCO publishes for test sets."""
    return "images" in file.keys and "file_name" in file.sample(file.keys["images"])


def interpret(annotation: Annotation) -> tuple[list[float], str | None]:
    other = annotation.other = annotation.other or {}
    attributes = annotation.attributes or {}
    text = annotation.text
    if isinstance(attributes.get("text"), str | int | float) and text in (None, attributes["text"]):
        text = attributes.pop("text")
    for key in _TEXT_KEYS if text is None else ():
        if isinstance(other.get(key), str):
            text = other.pop(key)
            break
    if attributes:
        other["attributes"] = attributes
    return _outline(annotation), transcription(text)


def _outline(annotation: Annotation) -> list[float]:
    parts: Any = annotation.segmentation
    other = annotation.other if annotation.other is not None else {}
    if not parts and isinstance(other.get("polys"), list):  # the results of ABCNet and DeepSolo
        parts = np.asarray(other.pop("polys"), np.float64).ravel().tolist()
    if isinstance(parts, list) and parts:
        parts = [part for part in parts if part] if all(isinstance(part, list) for part in parts) else [parts]
        if len(parts) > 2 and all(len(part) == 2 for part in parts):  # a list of points
            parts = [list(chain.from_iterable(parts))]
        if parts:
            if len(parts[0]) % 2 or not all(isinstance(value, float) for value in parts[0]):
                raise ValueError("the segmentation is not a list of x and y values")
            if len(parts) > 1:
                other["more_polygons"] = parts[1:]
            return list(parts[0])
    if annotation.bbox is None or len(annotation.bbox) != 4:
        raise ValueError("there is neither a segmentation nor a bbox of four numbers")
    if isinstance(parts, dict) and parts:
        other["mask"] = parts
    x, y, width, height = annotation.bbox
    return box(x, y, round(x + width, 9), round(y + height, 9))


def read_images(file: JsonFile, builder: Builder, log: Log) -> dict[str, int]:
    """Add the pictures of a dataset, and return their positions by number."""
    file.expect("a COCO dataset with `images`, or a list of results", "images")
    position: dict[str, int] = {}
    header = file.others("images", "annotations", "categories")
    for raw in file.items("images"):
        image = file.record(raw, Image, log)
        if image and str(image.id) in position:
            log.add("repeated-id", Place(file.where, image=image.file_name, detail=f"image id {image.id}"))
        elif image:
            kept = {"id": image.id, **(image.other or {}), **({"header": header} if header and not position else {})}
            position[str(image.id)] = len(position)
            builder.picture(
                id_of(image.file_name),
                file_name=image.file_name,
                width=image.width,
                height=image.height,
                split=image.split,
                extra=extra.pack("coco", kept),
                file=file.where,
            )
    return position


def read_file(file: JsonFile, options: CocoOptions, log: Log, interpreter: Interpreter = interpret) -> Labels:
    file.check()
    builder, owner = Builder(), []
    seen: set[int | str] = set()
    open_ended = file.is_list and options.images is None
    position = {} if open_ended else read_images(_images_file(options) if file.is_list else file, builder, log)
    categories = {str(c.get("id")): c for c in file.value("categories", list[dict[str, Any]] | None) or []}
    for number, raw in enumerate(file.items(None if file.is_list else "annotations"), 1):
        annotation = file.record(raw, Annotation, log, region=number - 1)
        if annotation is None:
            continue
        key = str(annotation.image_id)
        if key not in position and open_ended:
            position[key] = len(position)
            picture_id = key if isinstance(annotation.image_id, int) else id_of(key)
            builder.picture(picture_id, extra=extra.pack("coco", {"id": annotation.image_id}), file=file.where)
        try:
            if key not in position:
                raise ValueError(f"image_id {key} is not among the images")
            points, text = interpreter(annotation)
        except (ValueError, TypeError) as error:
            file.fault(log, raw, str(error), key, number - 1)
            continue
        kept = annotation.other or {}
        if "mask" in kept or "more_polygons" in kept:
            cause = "a mask or several polygons, of which only the box or the first polygon is the outline"
            log.add("unsupported-shape", Place(file.where, None, key, number - 1), cause=cause)
        if annotation.id not in (None, number):
            kept["id"] = annotation.id
        if annotation.id in seen and not file.is_list:
            cause, cure = "two annotations have the same id", "Trainers refuse that; an export numbers them anew."
            log.add("repeated-id", Place(file.where, None, key, number - 1), cause=cause, cure=cure, severity="warning")
        elif annotation.id is not None:
            seen.add(annotation.id)
        if len(categories) > 1 or (open_ended and annotation.category_id not in (None, 0, 1)):
            kept["category"] = categories.get(str(annotation.category_id), {"id": annotation.category_id})
        owner.append(position[key])
        builder.region(
            points,
            text=text,
            ignore=annotation.iscrowd or annotation.ignore or None,
            confidence=annotation.score,
            script=annotation.script,
            extra=extra.pack("coco", kept),
        )
    if len(categories) == 1 and (only := next(iter(categories.values()))).get("name", "text") != "text":
        cause = f"the only category, {excerpt(str(only['name']))}, was read as plain text regions"
        log.add("lost-extra", Place(file.where), cause=cause, cure="An export calls it text.", severity="info")
    labels = with_marks(builder.build("results" if file.is_list else "truth", owner), log)
    if not open_ended:
        return labels.with_pictures(file=np.full(len(position), file.where, object))
    if position and all(key.isdecimal() for key in position):
        log.add("numbered-pictures", Place(file.where))
    return labels.in_natural_order()


def _images_file(options: CocoOptions) -> JsonFile:
    source = Source(options.images or "")
    if not source.is_file:
        raise misuse("the option images must name a COCO file", "Write coco:images=FILE.json.")
    return JsonFile(source, source.names[0])


def _read(source: Source, options: CocoOptions, log: Log) -> Labels:
    return read_each(source, (".json",), fits, lambda peek: read_file(peek.json, options, log), log)


def holds(labels: Labels, options: CocoOptions) -> Holds:
    dataset = Holds(
        shape="polygon",
        ignore="flag" if options.dont_care == "crowd" else "no",
        confidence="optional",
        script="optional",
        size="required",
        file_name="required",
        split=True,
        extra=("coco",),
    )
    if labels.role == "truth":
        return dataset
    return replace(dataset, confidence="required", size="no", file_name="no", split=False)


def result_numbers(labels: Labels, options: CocoOptions, log: Log) -> list[int]:
    if options.images is None:
        if kept_numbers(labels) is None:
            cause = "a result list has no names, so the pictures were numbered from 1 in their order"
            cure = "The numbers fit the truth only if no picture is missing. To be sure, add :images=TRUTH.json."
            log.add("numbered-pictures", cause=cause, cure=cure)
        return picture_numbers(labels)
    builder = Builder()
    read_images(_images_file(options), builder, log)
    truth = builder.build()
    paired, numbers = pair_ids(labels.pictures.id.tolist(), truth.pictures.id.tolist()), picture_numbers(truth)
    labels.flag_pictures(log, "unknown-picture", np.array(paired, int) < 0, cause=f"not in {options.images}")
    log.check()
    return [numbers[i] for i in paired]


def annotations(labels: Labels, numbers: list[int], first: int) -> list[dict[str, Any]]:
    """The annotations of a run of pictures, with ids that count on from `first`."""
    regions, shapes = labels.regions, labels.regions.shapes
    bounds = shapes.bounds()
    boxes = plain_numbers(np.hstack([bounds[:, :2], bounds[:, 2:] - bounds[:, :2]]).round(9))
    areas = np.round(np.abs(shapes.signed_areas()), 9).tolist()
    images = [numbers[i] for i in labels.owner.tolist()]
    columns = zip(images, boxes, areas, regions.ignore.astype(int).tolist(), shapes.flat(), strict=True)
    items: list[dict[str, Any]] = [
        {
            "id": i,
            "image_id": image,
            "category_id": 1,
            "bbox": bbox,
            "area": area,
            "iscrowd": crowd,
            "segmentation": [flat],
        }
        for i, (image, bbox, area, crowd, flat) in enumerate(columns, first)
    ]
    for item, text, score, script, kept in zip(
        items, regions.text, regions.confidences(), regions.script, regions.extra, strict=True
    ):
        if text is not None:  # MMOCR looks for the first, Datumaro for the second
            item["text"], item["attributes"] = text, {"text": text}
        if score is not None or script is not None:
            item.update(known(score=score, script=script))
        if kept is not None:
            _restore(item, extra.unpack("coco", kept))
    return items


def _restore(item: dict[str, Any], kept: dict[str, Any]) -> None:
    item["category_id"] = kept.pop("category", TEXT_CATEGORY)["id"]
    item["segmentation"] = kept.pop("mask", None) or item["segmentation"] + kept.pop("more_polygons", [])
    if "attributes" in kept:
        item["attributes"] = kept.pop("attributes") | item.get("attributes", {})
    kept.pop("id", None)
    item.update(kept)


def _annotation_ids(labels: Labels) -> list[int] | None:
    """The source's annotation ids, if they still are unique and start at 1 or later, as the scorer needs."""
    if not any(labels.regions.extra):
        return None
    ids = [extra.unpack("coco", kept).get("id", i) for i, kept in enumerate(labels.regions.extra, 1)]
    return ids if all(isinstance(i, int) and i > 0 for i in ids) and len(set(ids)) == len(ids) else None


def _categories(labels: Labels) -> list[dict[str, Any]]:
    used = (extra.unpack("coco", kept).get("category", TEXT_CATEGORY) for kept in set(labels.regions.extra) or [None])
    by_id = {str(category["id"]): {"name": "text", **category} for category in used}
    return [by_id[key] for key in sorted(by_id, key=natural_key)]


def write_file(
    labels: Labels,
    out: Output,
    options: CocoOptions,
    amend: Callable[[Labels, list[dict[str, Any]]], None] | None = None,
) -> None:
    results = labels.role == "results"
    numbers = result_numbers(labels, options, out.log) if results else picture_numbers(labels)
    ids = _annotation_ids(labels)

    def batches() -> Iterator[list[dict[str, Any]]]:
        picture = region = 0
        for part in labels.batches(1 << 13):
            items = annotations(part, numbers[picture : picture + len(part.pictures)], region + 1)
            for item, kept in zip(items, ids[region : region + len(items)] if ids else (), strict=False):
                item["id"] = kept
            if amend:
                amend(part, items)
            picture, region = picture + len(part.pictures), region + len(items)
            yield items

    with out.open(out.main) as file:
        if not results:
            images = _images(labels, numbers)
            header: dict[str, Any] = {"info": {}, "licenses": []}
            for image in images:
                header.update(image.pop("header", {}))
            file.write(msgspec.json.encode({**header, "categories": _categories(labels), "images": images})[:-1])
            file.write(b',\n"annotations":')
        write_joined(file, batches())
        file.write(b"\n" if results else b"}\n")


def _images(labels: Labels, numbers: list[int]) -> list[dict[str, Any]]:
    p = labels.pictures
    return [
        extra.unpack("coco", kept) | known(id=number, file_name=name, width=width, height=height, split=split)
        for number, name, width, height, split, kept in zip(
            numbers, p.file_name, p.width.tolist(), p.height.tolist(), p.split, p.extra, strict=True
        )
    ]


COCO = Format(
    name="coco",
    summary="COCO datasets and result lists",
    verified="pycocotools loads and scores the export",
    options=CocoOptions,
    suffixes=(".json",),
    file="instances.json",
    recognise=any_file(fits),
    read=_read,
    write=write_file,
    holds=holds,
)
