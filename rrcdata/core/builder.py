"""Filling the columns one picture and one region at a time."""

import struct
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from rrcdata.core.labels import Labels, Pictures, Regions, Role
from rrcdata.core.shapes import Shapes


class Builder:
    """Regions belong to the picture that was added last. Keywords are the columns of `Pictures` and `Regions`."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._coordinates = array("d")
        self._ends = array("q", [0])
        self._pictures: defaultdict[str, list[Any]] = defaultdict(list)
        self._regions: defaultdict[str, list[Any]] = defaultdict(list)

    @property
    def pictures(self) -> int:
        return len(self._starts)

    @property
    def regions(self) -> int:
        return len(self._ends) - 1

    def picture(self, picture_id: str, **columns: Any) -> None:
        _append(self._pictures, len(self._starts), {"id": picture_id, **columns})
        self._starts.append(len(self._ends) - 1)

    def region(self, flat_points: Iterable[float] = (), **columns: Any) -> None:
        _append(self._regions, len(self._ends) - 1, columns)
        self._coordinates.extend(flat_points)
        self._ends.append(len(self._coordinates) // 2)

    def many_pictures(self, ids: list[str], **columns: list[Any]) -> None:
        """The quick way for a long list: each column has a value for each picture."""
        _extend(self._pictures, self.pictures, {"id": ids, **columns})
        self._starts += [self.regions] * len(ids)

    def many_regions(self, outlines: list[list[float]], **columns: list[Any]) -> None:
        """The quick way for many regions. Each outline is a flat list of x and y."""
        _extend(self._regions, self.regions, columns)
        ends = self._ends[-1] + np.cumsum(np.fromiter(map(len, outlines), np.int64, len(outlines)) // 2)
        self._ends.frombytes(ends.tobytes())
        self._coordinates.frombytes(b"".join([_packer(len(outline))(*outline) for outline in outlines]))

    def build(self, role: Role = "truth", owner: list[int] | None = None) -> Labels:
        """`owner` gives each region's picture, for files that list regions apart from their pictures."""
        pictures = self.pictures
        regions = self.regions
        shapes = Shapes(np.frombuffer(self._coordinates).reshape(-1, 2), np.frombuffer(self._ends, np.int64))
        labels = Labels(
            Pictures.of(pictures, **_complete(Pictures, self._pictures, pictures)),
            Regions.of(regions, shapes=shapes, **_complete(Regions, self._regions, regions)),
            np.array([*self._starts, regions], np.int64),
            role,
        )
        if owner is None:
            return labels
        pictures_of = np.array(owner, np.int64)
        order = np.argsort(pictures_of, kind="stable")
        return labels.with_other_regions(labels.regions[order], pictures_of[order])


@lru_cache(maxsize=1024)
def _packer(count: int) -> Callable[..., bytes]:
    """It unboxes numbers in half the time that `array` and NumPy take."""
    return struct.Struct(f"{count}d").pack


def _extend(columns: defaultdict[str, list[Any]], row: int, values: dict[str, list[Any]]) -> None:
    for name, more in values.items():
        if more and (more[0] is not None or more.count(None) < len(more)):
            column = columns[name]
            column += [None] * (row - len(column))
            column += more


def _append(columns: defaultdict[str, list[Any]], row: int, values: dict[str, Any]) -> None:
    # A column exists only from its first value on, so that columns nobody uses cost nothing.
    for name, value in values.items():
        if value is not None:
            column = columns[name]
            if len(column) < row:
                column.extend([None] * (row - len(column)))
            column.append(value)


def _complete(kind: type[Pictures | Regions], columns: dict[str, list[Any]], length: int) -> dict[str, list[Any]]:
    defaults = kind.defaults()
    complete = {}
    for name, column in columns.items():
        default = defaults[name]
        stated = column if default is None else [default if value is None else value for value in column]
        complete[name] = stated + [default] * (length - len(column))
    return complete
