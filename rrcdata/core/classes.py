"""The classes of regions, such as `plate` and `sign`, which YOLO, COCO and CVAT each keep in `extra` in their own way.

A region has its class. A picture's `header` lists all those of its source, so that no part of a dataset forgets one.
"""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from rrcdata.core import extra
from rrcdata.core.headers import Header, with_header
from rrcdata.core.ids import natural_key
from rrcdata.core.labels import Labels
from rrcdata.core.numbered_lists import entries_in

# The formats that have classes, and the keys under which each keeps a region's.
_KEYS = {"yolo": ("class", "name"), "coco": ("category",), "cvat": ("label",)}


class RegionClass(NamedTuple):
    number: int | None  # YOLO's; in other formats only the name counts
    name: str


TEXT_CLASS = RegionClass(None, "text")  # of a region that states none


def class_of(kept: str | None) -> RegionClass | None:
    """From a region's `extra`."""
    for owner in _KEYS:
        if stated := _stated_class(owner, kept):
            return stated
    return None


def _stated_class(owner: str, kept: str | None) -> RegionClass | None:
    values = extra.unpack(owner, kept)
    number = values.get("class")
    if owner == "yolo" and isinstance(number, int):
        return RegionClass(number, str(values.get("name") or unnamed(number)))
    name = _category_name(values.get("category")) if owner == "coco" else values.get("label")
    return RegionClass(None, name) if name and isinstance(name, str) else None


def _category_name(category: Any) -> Any:
    return category.get("name") if isinstance(category, dict) else None


def unnamed(number: int) -> str:
    """What a YOLO class is called where no file names it."""
    return f"class_{number}" if number else TEXT_CLASS.name


def carried_keys(kept: str, owners: Iterable[str]) -> set[str]:
    """The keys of a region's `extra` that are no loss for a format with these owners, since it writes the class."""
    if _KEYS.keys().isdisjoint(owners):
        return set()
    for owner, keys in _KEYS.items():
        if _stated_class(owner, kept):
            return set(keys)
    return set()


def listed_classes(kept: str | None) -> list[RegionClass]:
    """From a picture's `extra`: the classes that its source declares."""
    yolo, coco, cvat = (extra.unpack(owner, kept).get("header") or {} for owner in _KEYS)
    numbered = [RegionClass(number, name) for number, name in yolo.get("names", [])]
    categories = sorted(entries_in(coco, "categories"), key=lambda category: natural_key(str(category.get("id"))))
    names = [*map(_category_name, categories), *cvat.get("labels", [])]
    return numbered + [RegionClass(None, name) for name in names if isinstance(name, str)]


def yolo_header(names: dict[int, str]) -> Header:
    """Empty for the one class that an export has by itself."""
    return {} if names in ({}, {0: TEXT_CLASS.name}) else {"names": sorted(names.items())}


def class_numbers(batches: Iterable[Labels]) -> dict[RegionClass, int]:
    """A number from 0 for each class that is declared or used. Where sources disagree, the first one's numbers hold."""
    listed: dict[RegionClass, None] = {}
    used: set[RegionClass] = set()
    for labels in batches:
        for kept in labels.pictures.extra[labels.pictures.extra.contains('"header"')].distinct():
            listed |= dict.fromkeys(listed_classes(kept))
        used.update(class_of(kept) or TEXT_CLASS for kept in labels.regions.extra.distinct())
    others = sorted(used - listed.keys(), key=_text_first)
    return _numbered([*listed, *others])


def _text_first(region_class: RegionClass) -> tuple[bool, int, str]:
    """Plain text sorts before the other classes, so that it stays class 0 where it can."""
    return region_class != TEXT_CLASS, region_class.number or 0, region_class.name


def _numbered(classes: list[RegionClass]) -> dict[RegionClass, int]:
    """Each class keeps its number unless an earlier one has it. Then classes of one name share a number."""
    stated = {entry: entry.number for entry in classes if entry.number is not None}
    if len(stated) == len(classes) == len(set(stated.values())):
        return stated
    by_name: dict[str, int] = {}
    taken: set[int] = set()
    free: Iterator[int] = (number for number in count() if number not in taken)
    for number, name in classes:
        if name not in by_name:
            by_name[name] = next(free) if number is None or number in taken else number
            taken.add(by_name[name])
    return {entry: by_name[entry.name] for entry in classes}


def nameless_classes(labels: Labels) -> set[RegionClass]:
    """Those that a YOLO dataset uses, if no file of it names any."""
    extras = labels.regions.extra.distinct()
    stated = list(filter(None, (extra.unpack("yolo", kept) for kept in extras)))
    if not (stated or labels.format == "yolo") or any(values.get("name") for values in stated):
        return set()
    return {class_of(kept) or TEXT_CLASS for kept in extras}


def with_common_classes(labels: Labels) -> Labels:
    """Joined YOLO datasets get one list of classes, so that any part of the result numbers them as the whole does."""
    of_yolo = labels.pictures.extra.contains('"yolo"')
    listings = {tuple(listed_classes(kept)) for kept in labels.pictures.extra[of_yolo].distinct()}
    if not listings or (len(listings) == 1 and of_yolo.all()):
        return labels
    numbers = class_numbers([labels])
    header = yolo_header({number: entry.name for entry, number in numbers.items()})

    def renumbered(kept: str) -> str | None:
        own = _stated_class("yolo", kept)
        return extra.amend("yolo", kept, {"class": numbers[own], "name": own.name}) if own else kept

    return with_header(labels, "yolo", header).with_regions(extra=labels.regions.extra.map(renumbered))
