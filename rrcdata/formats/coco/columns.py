"""Annotations of the usual kind, read many at once. `annotation.interpret` gives the same for each of them."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.formats.coco.annotation import USUAL_ATTRIBUTES, corners

_Number = Annotated[int, msgspec.Meta(ge=0, lt=10**18)]  # fits in an array
_WHOLE_NUMBER = re.compile("0|[1-9][0-9]{0,17}")


class UsualAnnotation(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    image_id: _Number | str
    id: _Number | None = None
    category_id: int | None = None
    bbox: tuple[float, float, float, float] | None = None
    segmentation: list[list[float]] | None = None
    area: float | None = None
    iscrowd: bool | int | None = None
    ignore: bool | int | None = None
    text: str | None = None
    attributes: dict[str, str | bool | int | float | None] | None = None
    score: float | None = None
    script: str | None = None


def take_texts(annotations: list[UsualAnnotation]) -> list[Any] | None:
    """Take the texts out of the annotations, which keep their other attributes.

    The result is None if one of those attributes may say more, or if the two places of a text disagree.
    """
    outer = [annotation.text for annotation in annotations]
    inner = [
        annotation.attributes.pop("text", annotation.text) if annotation.attributes else annotation.text
        for annotation in annotations
    ]
    other_keys = {key for annotation in annotations if annotation.attributes for key in annotation.attributes}
    if not other_keys <= USUAL_ATTRIBUTES:
        return None
    return inner if inner == outer or all(map(_agree, outer, inner)) else None


def _agree(outer: str | None, inner: object) -> bool:
    return outer == inner or (outer is None and isinstance(inner, str))


def outlines_of(annotations: list[UsualAnnotation]) -> list[list[float]] | None:
    """None unless each is one polygon or an upright box."""
    outlines = [
        annotation.segmentation[0]
        if annotation.segmentation and len(annotation.segmentation) == 1
        else _box(annotation)
        for annotation in annotations
    ]
    return outlines if all(length and length % 2 == 0 for length in set(map(len, outlines))) else None


def _box(annotation: UsualAnnotation) -> list[float]:
    """Empty if the outline is something else."""
    is_turned = annotation.attributes and annotation.attributes.get("rotation")
    return corners(annotation.bbox) if annotation.bbox and not (annotation.segmentation or is_turned) else []


class PictureRows:
    """Looks up whole numbers in a sorted array. In shuffled order, a large dict takes ten times as long."""

    def __init__(self, rows: Mapping[str, int]) -> None:
        whole = [number for number in rows if _WHOLE_NUMBER.fullmatch(number)]
        numbers = np.array(list(map(int, whole)), np.int64)
        order = np.argsort(numbers)
        self._numbers = numbers[order]
        self._rows = np.array([rows[number] for number in whole], np.int64)[order]

    def of(self, image_ids: list[Any]) -> Ints | None:
        """None unless all of them are among those numbers."""
        if not len(self._numbers) or set(map(type, image_ids)) != {int}:
            return None
        wanted = np.array(image_ids, np.int64)
        found = wanted - self._numbers[0]  # which is right where the numbers have no gaps
        if not np.array_equal(self._numbers.take(found, mode="clip"), wanted):
            found = np.searchsorted(self._numbers, wanted)
        if not np.array_equal(self._numbers.take(found, mode="clip"), wanted):
            return None
        rows: Ints = self._rows.take(found, mode="clip")
        return rows
