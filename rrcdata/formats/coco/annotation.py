"""One COCO annotation, and the places where different programs put its outline."""

import math
import zlib
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Floats
from rrcdata.core.findings import Log, Place
from rrcdata.core.shapes import Shapes
from rrcdata.formats.coco.run_lengths import RunLengths
from rrcdata.formats.coco.texts import TextAndFlag, take_text
from rrcdata.formats.parsing.json_files import Flag, Record, Text, known, transcription
from rrcdata.geometry.figures import box, turned

USUAL_ATTRIBUTES = {"text", "occluded", "rotation"}  # those of CVAT and of an export


class Shape(Record):
    """An annotation that lies inside its picture's record."""

    id: int | str | None = None
    category_id: int | str | None = None
    bbox: list[float] | None = None
    segmentation: list[list[float] | float] | dict[str, Any] | None = None
    area: float | None = None
    iscrowd: Flag = None
    ignore: Flag = None
    text: Text | dict[str, Any] = None
    attributes: dict[str, Any] | None = None
    score: float | None = None
    script: str | None = None


class Annotation(Shape, kw_only=True):
    image_id: int | str


class Remark(NamedTuple):
    """A finding on how an outline came about."""

    code: str
    cause: str | None = None
    cure: str | None = None

    def report(self, log: Log, place: Place) -> None:
        log.add(self.code, place, cause=self.cause, cure=self.cure)


_TRACED = Remark("traced-mask")
_HOLES = Remark("unsupported-shape", "the mask has holes, which its outline encloses", "A COCO copy keeps the mask.")
_PARTS = _HOLES._replace(
    cause="the mask has several parts: those that lie close were joined, and the outline is that of the largest"
)
_EMPTY_BESIDE_BOX = Remark("unsupported-shape", "the mask has no pixels, so `bbox` is the outline", "")
_EMPTY = Remark("lost-regions", "the mask has no pixels and there is no `bbox`, so it was left out", "")
_POLYGONS = Remark("unsupported-shape", "several polygons, which one outline encloses", "A COCO copy keeps them.")


class Content(NamedTuple):
    points: list[float]  # none if the annotation marks nothing
    text: str | None
    ignore: bool
    kept: dict[str, Any]  # what else the annotation says, for `extra`
    remarks: Sequence[Remark] = ()


def interpret(shape: Shape, text_key: str | None = None) -> Content:
    """Find an annotation's outline, text and flag. Raises ValueError if there is no outline."""
    text, ignore, kept, spelling = _text_and_flag(shape, text_key)
    remarks: list[Remark] = []
    if isinstance(shape.segmentation, dict) and shape.segmentation:
        points, remarks = _mask_outline(shape, shape.segmentation)
    elif polygons := _polygons(shape.segmentation or _take_polys(kept)):
        points = outline_round(polygons)
        if len(polygons) > 1:
            remarks = [_POLYGONS]
    else:
        points = _turned_box(shape.bbox, _take_rotation(kept))
    if remarks:  # the outline only stands for what the file has
        fields = known(segmentation=shape.segmentation, bbox=shape.bbox, area=shape.area)
        spelling["mask"] = {"outline": checksum(points), "fields": fields}
    if spelling:
        kept["spelling"] = spelling
    return Content(points, text, bool(ignore or shape.iscrowd or shape.ignore), kept, remarks)


def outline_round(polygons: list[Any]) -> list[float]:
    """COCO gives a region in several polygons where something hides its middle."""
    if len(polygons) == 1:
        return _checked(polygons[0])
    from rrcdata.geometry.masks import enclosing

    return enclosing(list(map(_checked, polygons)))


def mask_size(shape: Shape) -> tuple[int, int] | None:
    """The height and width of its picture, if it has a mask."""
    mask = shape.segmentation
    return RunLengths.of(mask).size if isinstance(mask, dict) and mask else None


def check_mask_size(shape: Shape, height: int | None, width: int | None) -> None:
    """Raises ValueError, since the outline would be in another picture's pixels."""
    size = mask_size(shape)
    if size and height and width and size != (height, width):
        raise ValueError(f"the mask's `size` is {list(size)}, and the picture's height and width are {[height, width]}")


def checksum(points: Sequence[float]) -> int:
    """A mask is written back only while its outline is the one that was traced."""
    return zlib.crc32(np.asarray(points, "<f8").tobytes())


def _text_and_flag(shape: Shape, text_key: str | None) -> TextAndFlag:
    text = shape.text
    attributes = shape.attributes or {}
    if not (text_key or shape.other or isinstance(text, dict)) and attributes.keys() <= USUAL_ATTRIBUTES:
        # Nearly all annotations are like this, and the general way takes several times as long.
        others = attributes.copy()
        inner = others.pop("text", text)
        if inner == text or (text is None and isinstance(inner, str)):
            return TextAndFlag(transcription(inner), False, {"attributes": others} if others else {}, {})
    taken = take_text(known(text=text, attributes=attributes or None) | (shape.other or {}), text_key)
    return taken._replace(rest=extra.set_aside(taken.rest, "category", "spelling"))


def _mask_outline(shape: Shape, segmentation: dict[str, Any]) -> tuple[list[float], list[Remark]]:
    outline, parts, holes = RunLengths.of(segmentation).traced()
    if not parts and any(shape.bbox or ()):
        return _turned_box(shape.bbox, 0), [_EMPTY_BESIDE_BOX]
    if not parts:
        return [], [_EMPTY]
    doubts = []
    if parts > 1:
        doubts.append(_PARTS)
    if holes:
        doubts.append(_HOLES)
    return outline.ravel().tolist(), doubts or [_TRACED]


def _take_polys(kept: dict[str, Any]) -> list[float] | None:
    """The outline in the results of ABCNet and DeepSolo."""
    if not isinstance(kept.get("polys"), list):
        return None
    flat: list[float] = np.asarray(kept.pop("polys"), np.float64).ravel().tolist()
    return flat


def _take_rotation(kept: dict[str, Any]) -> float:
    """CVAT gives a turned box as the upright one and this angle. Once in the outline, it must not be applied again."""
    attributes = kept.get("attributes", {})
    if not attributes.get("rotation"):
        return 0
    degrees = attributes.pop("rotation")
    if not attributes:
        del kept["attributes"]
    try:
        return float(degrees)
    except (TypeError, ValueError):
        raise ValueError("`attributes.rotation` is not a number of degrees") from None


def _turned_box(bbox: list[float] | None, degrees: float) -> list[float]:
    if bbox is None or len(bbox) != 4:
        raise ValueError("there is neither a segmentation nor a bbox of four numbers")
    if not degrees:
        return corners(bbox)
    x, y, width, height = bbox
    points = turned(corners(bbox), math.radians(degrees), (x + width / 2, y + height / 2))
    return [round(float(value), 6) + 0.0 for value in points]  # adding turns -0.0 into 0.0


def _polygons(segmentation: Any) -> list[Any]:
    """COCO wants a list of flat polygons. One flat polygon and a list of points also occur."""
    if not isinstance(segmentation, list):
        return []
    if len(segmentation) == 1 and segmentation[0] and isinstance(segmentation[0], list):  # as nearly all are
        return segmentation
    if set(map(type, segmentation)) - {list}:
        return [segmentation]
    parts = list(filter(None, segmentation))
    if len(parts) > 2 and all(len(part) == 2 for part in parts):
        return [list(chain.from_iterable(parts))]
    return parts


def _checked(polygon: list[Any]) -> list[float]:
    if len(polygon) % 2 or set(map(type, polygon)) - {float}:
        raise ValueError("the segmentation is not a list of x and y values")
    return polygon


def bboxes(shapes: Shapes) -> Floats:
    """The x, y, width and height of each outline."""
    bounds = shapes.bounds()
    return np.hstack([bounds[:, :2], bounds[:, 2:] - bounds[:, :2]])


def corners(bbox: Sequence[float]) -> list[float]:
    x, y, width, height = bbox
    return box(x, y, round(x + width, 9), round(y + height, 9))
