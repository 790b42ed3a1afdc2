"""COCO lists its regions apart from its pictures, and links them by the picture's number."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core import limits
from rrcdata.core.arrays import Ints, batches, offsets_of
from rrcdata.core.builder import Builder
from rrcdata.core.headers import Header, with_header
from rrcdata.core.labels import Labels, Pictures, Regions, Role

_NO_POINTS = np.zeros((0, 2))


class Unsorted(NamedTuple):
    """A file's pictures, and its regions in the order in which it lists them."""

    pictures: Pictures
    regions: Regions
    owner: Ints  # for each region, the row of its picture

    def with_header(self, owner: str, header: Header) -> "Unsorted":
        return self._replace(pictures=with_header(Labels.without_regions(self.pictures), owner, header).pictures)

    def batches(self, role: Role = "truth", ranks: Ints | None = None) -> Iterator[Labels]:
        """`ranks` order the regions within their pictures. A batch is copied at a time, and there is at least one."""
        order = np.argsort(self.owner, kind="stable") if ranks is None else np.lexsort([ranks, self.owner])
        offsets = offsets_of(np.bincount(self.owner, minlength=len(self.pictures)))
        if (np.diff(order) > 0).all():
            yield Labels(self.pictures, self.regions, offsets, role)
            return
        for start, stop in batches(offsets, limits.BATCH_REGIONS):
            regions = self.regions[order[offsets[start] : offsets[stop]]]
            yield Labels(self.pictures[start:stop], regions, offsets[start : stop + 1] - offsets[start], role)


class NumberedBuilder:
    """A `Builder` whose regions may belong to any picture so far. Numbers are texts, since files mix 7 and "7"."""

    def __init__(self) -> None:
        self.rows: dict[str, int] = {}  # of the pictures, by their numbers
        self._heights: list[int | None] = []
        self._widths: list[int | None] = []
        self._pictures = Builder()
        self._regions = Builder()  # those since the last part
        self._owner = array("q")
        self._parts: list[Regions] = []
        self._points = bytearray()  # apart from the other columns, since joining them would double their memory

    def picture(self, number: str, picture_id: str, **columns: Any) -> None:
        self.many_pictures([number], [picture_id], **{name: [value] for name, value in columns.items()})

    def many_pictures(self, numbers: list[str], ids: list[str], **columns: list[Any]) -> None:
        self.rows.update(zip(numbers, count(self._pictures.pictures)))
        self._heights += columns.get("height", [None] * len(ids))
        self._widths += columns.get("width", [None] * len(ids))
        self._pictures.many_pictures(ids, **columns)

    def size(self, number: str) -> tuple[int | None, int | None]:
        """A picture's height and width, as a mask has them."""
        return self._heights[self.rows[number]], self._widths[self.rows[number]]

    def region(self, number: str, flat_points: Iterable[float], **columns: Any) -> None:
        self._owner.append(self.rows[number])
        self._regions.region(flat_points, **columns)
        self._end_part(limits.BATCH_REGIONS)

    def many_regions(self, rows: Ints, outlines: list[list[float]], **columns: list[Any]) -> None:
        """`rows` are those of their pictures."""
        self._owner.frombytes(rows.tobytes())
        self._regions.many_regions(outlines, **columns)
        self._end_part(limits.BATCH_REGIONS)

    def _end_part(self, least: int) -> None:
        """Turn the latest regions into columns, if they are so many."""
        if self._regions.regions < least:
            return
        regions = self._regions.build().regions
        self._points += regions.shapes.xy.data
        self._parts.append(regions.with_columns(shapes=regions.shapes.moved(_NO_POINTS)))
        self._regions = Builder()

    def finish(self) -> Unsorted:
        """Nothing can be added afterwards."""
        self._end_part(0)
        regions = Regions.concat(self._parts)
        shapes = regions.shapes.moved(np.frombuffer(self._points).reshape(-1, 2))
        pictures = self._pictures.build().pictures
        self._parts.clear()
        self._pictures = Builder()
        return Unsorted(pictures, regions.with_columns(shapes=shapes), np.frombuffer(self._owner, np.int64))

    def build(self) -> Labels:
        return Labels.concat(list(self.finish().batches()))
