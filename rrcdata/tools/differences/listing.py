"""The list of changes, in the order of the pictures."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.ids import natural_key
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.tools.differences.changes import MAIN, Changes
from rrcdata.tools.differences.tables import Points, points_of


@dataclass(frozen=True, slots=True)
class Difference:
    """One region or picture that changed, in a `Diff`. A field is `None` where it does not apply.

    Attributes:
        image: The id of the picture.
        changes: What happened, as the keys that it is counted under in the `Diff`.
        old_region: The region's position in its picture in the earlier version, from 0.
        new_region: Its position in the later version.
        old_text: Its text in the earlier version.
        new_text: Its text in the later version.
        old_points: Its outline in the earlier version.
        new_points: Its outline in the later version.
        iou: The area that the two outlines share, divided by the area that they cover together.
        detail: What the other fields do not show, such as the old and the new script.

    Example:
        >>> change = rrcdata.diff("gt", rrcdata.transform("gt", case="upper")).differences[0]
        >>> change.changes, change.old_text, change.new_text, change.iou
        (('retexted',), 'Tea,', 'TEA,', 1.0)
    """

    image: str
    changes: tuple[str, ...]
    old_region: int | None = None
    new_region: int | None = None
    old_text: str | None = None
    new_text: str | None = None
    old_points: Points | None = None
    new_points: Points | None = None
    iou: float | None = None
    detail: str | None = None


def listed(changes: Changes) -> tuple[Difference, ...]:
    rows = [*of_pictures(changes), *of_old_regions(changes), *_of_added_regions(changes)]
    return tuple(sorted(rows, key=lambda row: natural_key(row.image)))


def of_pictures(changes: Changes) -> Iterator[Difference]:
    """In the order of the rows."""
    versions = changes.versions
    index, names = _changed(changes.to_pictures)
    for i, image, own in zip(index.tolist(), versions.old.pictures.id[index], names, strict=True):
        others = [name for name in own if name in changes.of_pictures]
        details = [_before_and_after(name, versions.old.pictures, i, versions.new.pictures, i) for name in others]
        yield Difference(image, own, detail="; ".join(details) or None)


def of_old_regions(changes: Changes) -> Iterator[Difference]:
    """In the order of the rows."""
    old = changes.versions.old
    new = changes.versions.new
    table = changes.table
    index, names = _changed(changes.to_old_regions)
    partner = table.partner[index]
    after = _described(new, partner[partner >= 0])
    images = old.pictures.id[old.owner[index]]
    rows = zip(index.tolist(), partner.tolist(), images, names, _described(old, index), table.iou(index), strict=True)
    for i, j, image, own, (position, text, points), iou in rows:
        new_position, new_text, new_points = next(after) if j >= 0 else (None, None, None)
        others = [name for name in own if name not in ("removed", *MAIN)]
        details = [_before_and_after(name, old.regions, i, new.regions, j) for name in others]
        if "retexted" in own and text is not None and new_text is not None and _look_alike(text, new_text):
            details.insert(0, f"text {text!a} became {new_text!a}")
        yield Difference(
            image=image,
            changes=own,
            old_region=position,
            new_region=new_position,
            old_text=text,
            new_text=new_text,
            old_points=points,
            new_points=new_points,
            iou=None if np.isnan(iou) else round(float(iou), 4),
            detail="; ".join(details) or None,
        )


def _of_added_regions(changes: Changes) -> Iterator[Difference]:
    new = changes.versions.new
    index = np.flatnonzero(changes.table.added)
    images = changes.versions.old.pictures.id[new.owner[index]]
    for image, (position, text, points) in zip(images, _described(new, index), strict=True):
        yield Difference(image, ("added",), new_region=position, new_text=text, new_points=points)


def _changed(masks: dict[str, Mask]) -> tuple[Ints, list[tuple[str, ...]]]:
    """The rows where any mask holds, and for each the names of those that do."""
    # Each mask sets one bit, so that the names are put together once for each combination, and not for each row.
    bits = np.sum([mask.astype(np.int16) << bit for bit, mask in enumerate(masks.values())], axis=0)
    index = np.flatnonzero(bits)
    codes = bits[index].tolist()
    names = {code: tuple(name for bit, name in enumerate(masks) if code >> bit & 1) for code in set(codes)}
    return index, [names[code] for code in codes]


def _described(labels: Labels, index: Ints) -> Iterator[tuple[int, str | None, Points | None]]:
    regions = labels.regions[index]
    return zip(labels.positions()[index].tolist(), regions.marked_texts(), points_of(regions.shapes), strict=True)


def _before_and_after(name: str, old: Pictures | Regions, i: int, new: Pictures | Regions, j: int) -> str:
    return f"{name} {_value(name, old, i)} became {_value(name, new, j)}"


def _value(name: str, rows: Pictures | Regions, i: int) -> object:
    if isinstance(rows, Pictures) and name == "size":
        return f"{rows.width[i]}x{rows.height[i]}" if rows.width[i] else "none"
    value = getattr(rows, name)[i]
    return "none" if value is None else value


def _look_alike(first: str, second: str) -> bool:
    """Whether they differ only by blanks, by their Unicode form, or by letters of another script among Latin ones."""
    ours = _visible(first)
    theirs = _visible(second)
    if len(ours) != len(theirs):
        return False
    return all(a == b or a.isascii() != b.isascii() for a, b in zip(ours, theirs, strict=True))


def _visible(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    signs = unicodedata.normalize("NFKC", text)
    return "".join(sign for sign in signs if unicodedata.category(sign)[0] not in "CZ" and not _is_selector(sign))


def _is_selector(sign: str) -> bool:
    return "\ufe00" <= sign <= "\ufe0f"
