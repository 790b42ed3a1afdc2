"""One COCO annotation, and the places where different programs put its outline and its text."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rrcdata.formats.parsing.json_files import Flag, Record, Text, transcription
from rrcdata.geometry.figures import box

_TEXT_KEYS = ("utf8_string", "transcription", "rec_text", "rec")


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


class Content(NamedTuple):
    points: list[float]
    text: str | None
    kept: dict[str, Any]  # what else the annotation says, for `extra`


def interpret(annotation: Annotation) -> Content:
    """Raises ValueError if there is no outline."""
    text, kept = _text_and_rest(annotation)
    segmentation: Any = annotation.segmentation
    if not segmentation and isinstance(kept.get("polys"), list):  # the results of ABCNet and DeepSolo
        segmentation = np.asarray(kept.pop("polys"), np.float64).ravel().tolist()

    if polygons := _polygons(segmentation):
        if len(polygons) > 1:
            kept["more_polygons"] = polygons[1:]
        return Content(_checked(polygons[0]), text, kept)
    if annotation.bbox is None or len(annotation.bbox) != 4:
        raise ValueError("there is neither a segmentation nor a bbox of four numbers")
    if isinstance(segmentation, dict) and segmentation:
        kept["mask"] = segmentation
    return Content(corners(annotation.bbox), text, kept)


def _text_and_rest(annotation: Annotation) -> tuple[str | None, dict[str, Any]]:
    """The text, and the attributes and unknown keys that do not hold it."""
    rest = dict(annotation.other or {})
    attributes = dict(annotation.attributes or {})
    text = annotation.text
    if isinstance(attributes.get("text"), str | int | float) and text in (None, attributes["text"]):
        text = attributes.pop("text")
    for key in _TEXT_KEYS:
        if text is None and isinstance(rest.get(key), str):
            text = rest.pop(key)
    if attributes:
        rest["attributes"] = attributes
    return transcription(text), rest


def _polygons(segmentation: Any) -> list[Any]:
    """COCO wants a list of flat polygons. One flat polygon and a list of points also occur."""
    if not isinstance(segmentation, list):
        return []
    if not all(isinstance(part, list) for part in segmentation):
        return [segmentation]
    parts = [part for part in segmentation if part]
    if len(parts) > 2 and all(len(part) == 2 for part in parts):
        return [list(chain.from_iterable(parts))]
    return parts


def _checked(polygon: list[Any]) -> list[float]:
    if len(polygon) % 2 or not all(isinstance(value, float) for value in polygon):
        raise ValueError("the segmentation is not a list of x and y values")
    return polygon


def corners(bbox: Sequence[float]) -> list[float]:
    x, y, width, height = bbox
    return box(x, y, round(x + width, 9), round(y + height, 9))
