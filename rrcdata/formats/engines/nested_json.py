"""Regions in JSON: most engines nest them alike, and differ only in the names of the keys.

A value of the wrong type raises a ValueError, which refuses its file.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from rrcdata.core.findings import excerpt
from rrcdata.core.labels import Level
from rrcdata.formats.engines.pages import Found
from rrcdata.formats.generic import table_names
from rrcdata.formats.parsing.json_files import Text, transcription
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import box

POINT = r'\[\s*"?-?[\d.]+(?:[eE][-+]?\d+)?"?\s*,\s*"?-?[\d.]+(?:[eE][-+]?\d+)?"?\s*\]'  # as a regular expression
BEFORE_ENTRY = r'(?:"[^"]*+"\s*+:|[\s\[\]{,]|null)*?'  # likewise: brackets, pictures' names and empty results
Item = dict[str, Any]
Layers = Sequence[tuple[str, Level]]  # from the outside in: the key of each list, and its items' level


class _Vertex(msgspec.Struct, gc=False):
    """Google leaves out a coordinate that is 0."""

    x: float | None = None
    y: float | None = None
    X: float | None = None
    Y: float | None = None


class Keys(NamedTuple):
    """What a format calls the parts of a region. Of several names, the first that has a value counts."""

    outline: tuple[str, ...]
    text: tuple[str, ...]
    score: tuple[str, ...] = ("confidence",)
    kept: tuple[str, ...] = ()  # these go to `extra`

    def region(self, item: Item, level: Level, children: Sequence[Found] = ()) -> Found:
        return Found(
            level,
            points(first_of(item, self.outline)),
            text(first_of(item, self.text)),
            number(first_of(item, self.score)),
            children,
            {key: item[key] for key in self.kept if item.get(key) is not None},
        )

    def keeping_the_rest(self, item: Item, level: Level) -> Found:
        """For objects to which people add keys of their own."""
        read = (*self.outline, *self.text, *self.score)
        others = tuple(name for name in item if name not in read and not _names_picture(name))
        return self._replace(kept=others).region(item, level)

    def nested(self, holder: Item, layers: Layers) -> list[Found]:
        """The regions inside an object."""
        if not layers:
            return []
        key, level = layers[0]
        return [self.region(item, level, self.nested(item, layers[1:])) for item in items(holder.get(key), key)]


def document(file: FilePreview) -> Any:
    file.json.check()
    return file.json.decode(msgspec.Raw(file.json.data), Any, "the file")


def top_keys(file: FilePreview) -> Mapping[str, Any]:
    """For recognisers: the members of the top-level object, or of the first one in a top-level list."""
    if not file.is_json:
        return {}
    return file.json.sample() if file.json.is_list else file.json.keys


def first_item(file: FilePreview, key: str) -> Item:
    """Likewise: the first object in the value of one of the `top_keys`. Empty if there is none."""
    if not file.json.is_list:
        return file.json.sample(file.json.keys[key])
    return file.json.sample(msgspec.Raw(msgspec.json.encode(file.json.sample()[key])))


def picture_name(item: Item) -> str | None:
    """People add it under any of the usual keys, when they save several pictures' results together."""
    return next((value for name, value in item.items() if isinstance(value, str) and _names_picture(name)), None)


@lru_cache(maxsize=256)
def _names_picture(name: str) -> bool:
    return table_names.key(name) in table_names.IMAGE


def first_of(item: Item, keys: tuple[str, ...]) -> Any:
    for key in keys:
        value = item.get(key)
        if value is not None and value != []:
            return value
    return None


def items(value: Any, what: str) -> list[Item]:
    """A list of objects. One object stands for a list of itself, and null for an empty one."""
    listed = [value] if isinstance(value, dict) else value or []
    if not isinstance(listed, list) or not all(isinstance(item, dict) for item in listed):
        raise ValueError(f"{what} is not a list of objects")
    return listed


def member(item: Item, key: str) -> Item:
    """The object under a key. Empty if there is none."""
    value = item.get(key) or {}
    if not isinstance(value, dict):
        raise ValueError(f"{key} is not an object")
    return value


def text(value: Any) -> str | None:
    return value if isinstance(value, str) else transcription(_converted(value, Text, "a text"))


def number(value: Any) -> float | None:
    """It may be in quotes, since people get NumPy's numbers into JSON with `default=str`."""
    if value is None or isinstance(value, float):
        return value
    converted: float = _converted(value, float, "a number")
    return converted


def whole_number(value: Any) -> int | None:
    converted: int | None = _converted(value, int | None, "a whole number")
    return converted


def pair(value: Any) -> tuple[float, float]:
    converted: tuple[float, float] = _converted(value, tuple[float, float], "two numbers")
    return converted


def points(value: Any) -> list[float]:
    """From flat numbers, pairs, or objects with x and y. Two corners are a box, and null is no outline."""
    listed = value if isinstance(value, list) else _converted(value, list[Any] | None, "an outline") or []
    if listed and isinstance(listed[0], dict):
        vertices = _converted(listed, list[_Vertex], "an outline")
        flat = [side for point in vertices for side in (point.x or point.X or 0.0, point.y or point.Y or 0.0)]
    elif listed and isinstance(listed[0], list | tuple):
        flat = [side for point in _converted(listed, list[tuple[float, float]], "an outline") for side in point]
    else:
        flat = _converted(listed, list[float], "an outline")
    if len(flat) % 2:
        raise ValueError(f"an outline has {len(flat)} numbers, which are no pairs")
    return box(*flat) if len(flat) == 4 else flat


def one_each(values: Any, name: str, count: int) -> list[Any]:
    """A list that runs beside others of this length; nulls, if it is absent."""
    listed: list[Any] | None = _converted(values, list[Any] | None, f"a list of {name}")
    if listed is not None and len(listed) != count:
        raise ValueError(f"{name} has {len(listed)} entries where {count} belong, so they cannot be paired")
    return [None] * count if listed is None else listed


def _converted(value: Any, kind: Any, what: str) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        raise ValueError(f"{excerpt(msgspec.json.encode(value).decode())} is not {what}") from None
