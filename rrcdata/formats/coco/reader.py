"""Reading COCO datasets and result lists."""

from collections.abc import Callable
from itertools import chain
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, excerpt, misuse
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.files.source import Source
from rrcdata.formats.contract import FormatOptions
from rrcdata.formats.parsing.json_files import Flag, JsonFile, Record, Size, Text, transcription
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import box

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


def fits(preview: FilePreview) -> bool:
    if not preview.is_json or preview.head.strip() == "[]":
        return preview.is_json
    return (
        {"images", "annotations"} <= preview.json.keys.keys()
        or "image_id" in preview.json.sample()
        or _is_bare(preview.json)
    )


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
    position = {} if open_ended else read_images(images_file(options) if file.is_list else file, builder, log)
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
        labels = _with_corner_boxes(labels, log)
        return labels.with_pictures(file=np.full(len(position), file.where, object))
    if position and all(key.isdecimal() for key in position):
        log.add("numbered-pictures", Place(file.where))
    return labels.in_natural_order()


def _with_corner_boxes(labels: Labels, log: Log) -> Labels:
    """Some programs put two corners in `bbox`. That shows where most boxes leave their picture, and as corners none."""
    shapes, sizes = labels.regions.shapes, labels.extents()
    if len(shapes) < 2 or not shapes.is_rectangle().all():
        return labels
    bounds = shapes.bounds()
    near, far = bounds[:, :2], bounds[:, 2:] - bounds[:, :2]
    outside = (bounds[:, 2:] > 1.02 * sizes).any(axis=1)
    if 2 * outside.sum() < len(shapes) or not ((near < far) & (far <= sizes)).all():
        return labels
    cause = "the boxes fit their pictures only as left, top, right, bottom, so `bbox` was read as that"
    log.add("fields-inferred", cause=cause, cure="COCO's own order is x, y, width, height.", severity="warning")
    return labels.with_regions(shapes=Shapes.rectangles(np.hstack([near, far]).round(9)))


def images_file(options: CocoOptions) -> JsonFile:
    source = Source(options.images or "")
    if not source.is_file:
        raise misuse("the option images must name a COCO file", "Write coco:images=FILE.json.")
    return JsonFile(source, source.names[0])
