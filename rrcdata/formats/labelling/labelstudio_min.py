"""Label Studio's JSON-MIN export: a flat object for each annotation, which is turned into the task that it came from.

The keys are those of the project's configuration, so the values must tell which is which. Each control has a list with
an item for each region that used it. Only their order ties the texts to the shapes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgspec

from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.formats.labelling.labelstudio_tasks import names_picture
from rrcdata.formats.parsing.json_files import JsonFile, known

Row = dict[str, Any]
_RECORDS = ("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement")
_SIZES = ("original_width", "original_height")
_GEOMETRY = ("points", "x", "y", "width", "height", "radiusX", "radiusY", "rotation")
_MARKS = frozenset([*_SIZES, "rectanglelabels", "polygonlabels", "ellipselabels", "closed"])  # of a shape
_ROW_MARKS = frozenset(["annotation_id", "annotator", "lead_time"])
_TEXT_NAME = re.compile("transcri|text", re.IGNORECASE)
_PERCENT = 101  # the editor lets a shape overshoot a little
_SAMPLE_ROWS = 2000  # in which recognition looks for a shape
NO_TEXT = "none"


class _Keys(NamedTuple):
    """What the keys of a file's rows stand for."""

    shapes: list[str]
    text: str | None
    choices: list[str]  # other controls that have a word for each region


class _WordKeys(NamedTuple):
    """The keys whose values are words, and so may be the texts or choices."""

    every: list[str]
    with_lists: list[str]  # those that have a list in some row
    one_per_region: list[str]  # those that have, in each row, a word for every region or no word at all


def is_min(file: JsonFile) -> bool:
    if not file.sample() or isinstance(file.sample().get("data"), dict):
        return False
    for raw in file.items()[:_SAMPLE_ROWS]:
        row = file.sample(raw)
        shapes = list(chain.from_iterable(filter(_is_shape_list, row.values())))
        if shapes:
            return _has_marks(row, shapes)
        if _ROW_MARKS.issubset(row) and _addresses(row) and _named_for_texts(row):
            return True
        if "id" not in row and "annotation_id" not in row and not _addresses(row):
            break
    return False


def _has_marks(row: Row, shapes: list[Row]) -> bool:
    """Other programs also list boxes for each picture, but in pixels."""
    if not any(isinstance(value, str) for value in row.values()):
        return False
    if _MARKS.intersection(shapes[0]) or _ROW_MARKS.intersection(row):
        return True
    if any(address.startswith(("/data/upload/", "/data/local-files/")) for address in _addresses(row)):
        return True
    has_own_keys = "transcription" in row or any("rotation" in shape or "labels" in shape for shape in shapes)
    has_own_texts = any(isinstance(shape.get("text"), str) for shape in shapes)  # Label Studio's are lists of lines
    return has_own_keys and not has_own_texts and all(map(_is_in_percent, shapes))


def _is_in_percent(shape: Row) -> bool:
    """A turned box may reach past its picture, though its first corner and its sides cannot."""
    stated = shape.get("points") or [[shape.get(key, 0) for key in ("x", "y", "width", "height")]]
    try:
        return all(value <= _PERCENT for values in stated for value in values)
    except TypeError:
        return False


def _named_for_texts(keys: Iterable[str]) -> list[str]:
    """Without shapes, only its name tells a text from a choice."""
    return list(filter(_TEXT_NAME.search, keys))


def _addresses(row: Row) -> list[str]:
    return [value for value in row.values() if isinstance(value, str) and names_picture(value)]


def _is_shape_list(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(map(_is_shape, value))


def _is_shape(item: Any) -> bool:
    return isinstance(item, dict) and ("points" in item or "rle" in item or {"x", "y"} <= item.keys())


def _is_text(item: Any) -> bool:
    """A text of several lines, or several choices, stay an object."""
    return isinstance(item, str) or (isinstance(item, dict) and ("text" in item or "choices" in item))


def min_tasks(file: JsonFile, text_key: str | None, log: Log) -> Iterator[tuple[msgspec.Raw, Row]]:
    """Each task as the full export has it, with the row at which its faults are reported."""
    rows = [(raw, file.decode(raw, Row, "a row")) for raw in file.items()]
    keys = _keys([row for _, row in rows], text_key, file)
    tasks: dict[object, tuple[msgspec.Raw, Row]] = {}
    for raw, row in rows:
        try:
            task = _task(row, keys)
        except ValueError as error:
            cause = "the texts cannot be paired with the shapes, since JSON-MIN ties them only by their order"
            cure = f"Export the project as JSON. If its regions have no texts, add --from labelstudio:text={NO_TEXT}."
            place = Place(file.where, image=next(iter(_addresses(row)), None), detail=str(error))
            log.add("bad-record", place, cause=cause, cure=cure)
            continue
        same_task = str([row["id"], task["data"]]) if "id" in row else len(tasks)
        if same_task in tasks:  # it has a row for each of its annotations
            tasks[same_task][1]["annotations"] += task["annotations"]
        else:
            tasks[same_task] = (raw, task)
    return iter(tasks.values())


def _keys(rows: list[Row], text_key: str | None, file: JsonFile) -> _Keys:
    """Tell from all the rows which keys have the shapes, the texts and the choices. The user may name `text_key`."""
    shape_keys = _shape_keys(rows)
    word_keys = _word_keys(rows, shape_keys)
    if not (shape_keys or text_key or _named_for_texts(word_keys.every)):
        cause = "the rows have neither `data`, as in a JSON export, nor shapes or texts, as in JSON-MIN"
        cure = "If a key has the texts of crops, name it with --from labelstudio:text=NAME."
        raise refusal("bad-file", Place(file.where), cause=cause, cure=cure)
    if text_key not in (None, NO_TEXT) and not any(text_key in row for row in rows):
        cure = f"Those with texts are: {', '.join(word_keys.every)}."
        raise misuse(f"no row of {file.where} has the key {text_key}", cure)
    text_key = text_key or _guess_text_key(word_keys, file)
    choice_keys = [key for key in word_keys.with_lists if key in word_keys.one_per_region and key != text_key]
    return _Keys(shape_keys, None if text_key == NO_TEXT else text_key, choice_keys)


def _shape_keys(rows: list[Row]) -> list[str]:
    keys = (key for row in rows for key, value in row.items() if _is_outlines(value))
    return list(dict.fromkeys(keys))


def _is_outlines(value: Any) -> bool:
    return _is_shape_list(value) and not all(map(_is_text, value))


def _word_keys(rows: list[Row], shape_keys: list[str]) -> _WordKeys:
    """Only the rows that have shapes count, if there are any."""
    annotated = [row for row in rows if any(map(row.get, shape_keys))] or rows
    keys = list(dict.fromkeys(key for row in annotated for key in _word_keys_in(row, shape_keys)))
    return _WordKeys(
        every=keys,
        with_lists=[key for key in keys if any(isinstance(row.get(key), list) for row in annotated)],
        one_per_region=[key for key in keys if all(_has_one_per_region(row, key, shape_keys) for row in annotated)],
    )


def _word_keys_in(row: Row, shape_keys: list[str]) -> Iterator[str]:
    for key in _control_keys(row, shape_keys):
        if key in _RECORDS or key in shape_keys:
            continue
        items = _items(row[key])
        is_address = isinstance(row[key], str) and row[key] in _addresses(row)[:1]
        if items and not is_address and all(map(_is_text, items)):
            yield key


def _control_keys(row: Row, shape_keys: list[str]) -> list[str]:
    """The keys that may be controls. An export puts a task's own data first, then `id`, and then the controls."""
    keys = list(row)
    start = keys.index("id") if shape_keys and "id" in row else 0
    is_reordered = any(key in shape_keys or key in _RECORDS for key in keys[:start])  # by some other program
    return keys if is_reordered else keys[start:]


def _has_one_per_region(row: Row, key: str, shape_keys: list[str]) -> bool:
    return len(_items(row.get(key))) in (0, len(_regions(row, shape_keys)))


def _guess_text_key(keys: _WordKeys, file: JsonFile) -> str | None:
    """The first sign that any key shows decides. If several keys show it, the user must choose."""
    candidates = (
        [key for key in keys.every if "transcri" in key.lower()]
        or _named_for_texts(keys.with_lists or keys.every)
        or keys.with_lists
        or keys.one_per_region
        or keys.every
    )
    if len(candidates) > 1:
        cause = f"the texts may be in {' or '.join(f'`{key}`' for key in candidates)}"
        cure = f"Choose with --from labelstudio:text={candidates[0]}, or text={NO_TEXT}."
        raise refusal("ambiguous-format", Place(file.where), cause=cause, cure=cure)
    return next(iter(candidates), None)


def _items(value: Any) -> list[Any]:
    """A control with one word has it without a list."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _regions(row: Row, shape_keys: list[str]) -> list[list[Row]]:
    """The shapes of each region, in the order of the longest list. A region is in several lists if it has labels."""
    if not shape_keys:  # a project for recognition, whose one region is the whole picture
        return [[]]
    regions: dict[tuple[str, int], list[Row]] = {}
    for shapes in sorted((_items(row.get(key)) for key in shape_keys), key=len, reverse=True):
        seen: defaultdict[str, int] = defaultdict(int)
        for shape in filter(_is_shape, shapes):
            geometry = str([shape.get(key) or 0 for key in _GEOMETRY])
            regions.setdefault((geometry, seen[geometry]), []).append(shape)
            seen[geometry] += 1
    return list(regions.values())


def _task(row: Row, keys: _Keys) -> Row:
    """Raises ValueError if the texts cannot be paired with the shapes."""
    regions = _regions(row, keys.shapes)
    controls = [key for key in (keys.text, *keys.choices) if key and regions and _items(row.get(key))]
    results = [_shape_result(position, shape) for position, shapes in enumerate(regions) for shape in shapes]
    for key in controls:
        items = _items(row[key])
        if len(items) != len(regions):
            raise ValueError(f"there are {len(regions)} shapes, and `{key}` has {len(items)}")
        if keys.shapes and all(len(_items(row.get(shapes))) < len(regions) for shapes in keys.shapes):
            raise ValueError(f"no one list has all the shapes: they are in {' and '.join(keys.shapes)}")
        kind = "text" if key == keys.text else "choices"
        results += [_word_result(position, item, kind) for position, item in enumerate(items)]
    records = {key: value for key, value in row.items() if key in _RECORDS and key != "id"}
    used = {*_RECORDS, *keys.shapes, *controls}
    data = {key: value for key, value in row.items() if key not in used and (key != keys.text or value)}
    is_annotated = bool(results or row.get("annotation_id")) or any(key in row for key in keys.shapes)
    works = [{"result": results, **records}] if is_annotated else []
    return {"data": data, "annotations": works, **known(id=row.get("id"))}


def _shape_result(position: int, shape: Row) -> Row:
    value = {key: item for key, item in shape.items() if key not in _SIZES}
    sizes = {key: shape.get(key) for key in _SIZES}
    return {"id": position, "type": "brush" if "rle" in shape else "shape", "value": value, **sizes}


def _word_result(position: int, item: Any, kind: str) -> Row:
    words = item.get("text", item.get("choices")) if isinstance(item, dict) else [item]
    return {"id": position, "value": {kind: words}}
