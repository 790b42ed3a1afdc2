"""The `objects` column of Hugging Face datasets. No file says how its boxes are meant, so the boxes must show it."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

import msgspec

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.formats.coco.annotation import outline_round
from rrcdata.geometry.figures import box

Convention = Literal["xywh", "xyxy", "cxcywh"]
Fields = dict[str, Any]
_BOX_KEYS = ("bbox", "bboxes", "boxes", "box")
_OUTLINE_KEYS = ("points", "polygon", "polygons", "segmentation")
_TEXT_KEYS = ("text", "texts", "transcription", "transcriptions", "word", "words", "utf8_string")
_MEANINGS = {"xywh": "a corner and a size", "xyxy": "two corners", "cxcywh": "a centre and a size"}
_SLACK = 1.05  # by which careless boxes overshoot their picture


class Boxes(NamedTuple):
    """How the four numbers of a dataset's boxes are meant."""

    convention: Convention = "xywh"
    shares: bool = False  # of the picture's size, and not pixels


class Example(NamedTuple):
    """A box, and what else is known that could tell its convention."""

    numbers: Sequence[float]
    area: float | None
    size: Sequence[int]  # its picture's; zeros if that is not known


def objects_of(column: Any) -> list[Fields] | None:
    """`datasets` stores a list of records, or a record of lists. None if the column holds neither."""
    if isinstance(column, list) and (not column or _has_places(column[0])):
        return msgspec.convert(column, list[Fields])
    if not _has_places(column):
        return None
    lists = {key: value for key, value in column.items() if value and isinstance(value, list)}
    if len(set(map(len, lists.values()))) > 1:
        raise ValueError(f"the lists of `objects` differ in length: {', '.join(lists)}")
    shared = {key: value for key, value in column.items() if not isinstance(value, list)}
    return [shared | dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True)]


def _has_places(record: Any) -> bool:
    return isinstance(record, dict) and not record.keys().isdisjoint(_BOX_KEYS + _OUTLINE_KEYS)


def _place_key(fields: Fields) -> str:
    """An outline is better than a box. A run-length mask is neither."""
    for key in _OUTLINE_KEYS + _BOX_KEYS:
        if isinstance(fields.get(key), list) and fields[key] not in ([], [[]]):
            return key
    raise ValueError("an object has neither a box nor an outline")


def box_of(fields: Fields) -> list[float] | None:
    """The four numbers of an object that has no better outline, unless they are two points."""
    stated = fields[_place_key(fields)]
    return _flat(stated) if len(stated) == 4 and not isinstance(stated[0], list) else None


def _flat(stated: list[Any]) -> list[float]:
    """Numbers, pairs of numbers, or COCO's list of polygons."""
    if isinstance(stated[0], list):
        lists = msgspec.convert(stated, list[list[float]], strict=False)
        return list(chain.from_iterable(lists)) if len(lists[0]) == 2 else outline_round(lists)
    return msgspec.convert(stated, list[float], strict=False)


def examples(stated: list[Fields], size: Sequence[int]) -> Iterator[Example]:
    for fields in stated:
        area = fields.get("area")
        if numbers := box_of(fields):
            yield Example(numbers, area if isinstance(area, int | float) else None, size)


def decide_boxes(examples: list[Example], named: Convention | None, place: Place, log: Log) -> Boxes:
    """The convention under which the boxes are sound, if they are under one only."""
    shares = bool(examples) and all(max(example.numbers) <= _SLACK for example in examples)
    if named or not examples:
        return Boxes(named or "xywh", shares)
    # No usual program stores a centre in pixels.
    candidates: list[Convention] = ["xywh", "xyxy", "cxcywh"] if shares else ["xywh", "xyxy"]
    faults = {
        convention: sum(_is_unsound(example, Boxes(convention, shares)) for example in examples)
        for convention in candidates
    }
    best, runner_up, *_ = sorted(candidates, key=faults.__getitem__)
    # A few boxes are faulty in any dataset, and prove nothing.
    if faults[runner_up] <= max(4 * faults[best], len(examples) // 10):
        cause = f"the boxes of `objects`, such as {list(examples[0].numbers)}, can be read in more than one way"
        choices = ", or ".join(f"--from hf:bbox={convention} for {_MEANINGS[convention]}" for convention in candidates)
        raise refusal("ambiguous-format", place, cause=cause, cure=f"Add {choices}.")
    cause = f"each box of `objects` was read as {_MEANINGS[best]}, since only that fits"
    log.add("assumed-reading", place, cause=cause, cure="The option hf:bbox chooses another reading.")
    return Boxes(best, shares)


def _is_unsound(example: Example, boxes: Boxes) -> bool:
    left, top, right, bottom = _edges(example.numbers, boxes.convention)
    width, height = (1, 1) if boxes.shares else example.size
    if right <= left or bottom <= top:
        return True
    if width and (right > width * _SLACK or bottom > height * _SLACK):
        return True
    if boxes.shares:
        return min(left, top) < 1 - _SLACK
    # An area may be that of a mask, which is smaller than its box.
    area = (right - left) * (bottom - top)
    other_area = example.numbers[2] * example.numbers[3] if boxes.convention == "xyxy" else _corner_area(example)
    return _is_area(example.area, other_area) and not _is_area(example.area, area)


def _corner_area(example: Example) -> float:
    left, top, right, bottom = example.numbers
    return (right - left) * (bottom - top)


def _is_area(stated: float | None, area: float) -> bool:
    return stated is not None and abs(stated - area) <= 0.01 * area


def _edges(numbers: Sequence[float], convention: Convention) -> Sequence[float]:
    if convention == "xyxy":
        return numbers
    x, y, width, height = numbers
    if convention == "cxcywh":
        return x - width / 2, y - height / 2, x + width / 2, y + height / 2
    return x, y, x + width, y + height


def object_region(fields: Fields, boxes: Boxes, text_key: str | None) -> Fields:
    """The record that a `regions` column would have. It is in shares of the picture if the boxes are."""
    place_key = _place_key(fields)
    stated = fields[place_key]
    region = {key: value for key, value in fields.items() if key not in (*_BOX_KEYS, place_key, "area")}
    numbers = box_of(fields)
    flat = [round(edge, 9) for edge in _edges(numbers, boxes.convention)] if numbers else _flat(stated)
    if len(flat) == 4:
        flat = box(*flat)
    if len(flat) < 6 or len(flat) % 2:
        raise ValueError(f"`{place_key}` is neither a box nor an outline")
    if isinstance(stated[0], list) and len(stated[0]) > 2 and len(stated) > 1:
        region["parts"] = stated
    text_key = text_key or next((key for key in _TEXT_KEYS if key in region), "text")
    for name, key in {"text": text_key, "ignore": "iscrowd", "confidence": "score"}.items():
        if key in region and name not in region:
            region[name] = region.pop(key)
    return region | {"points": list(zip(flat[::2], flat[1::2], strict=True))}
