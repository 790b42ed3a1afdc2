"""Many outlines in two flat arrays, and what can be computed on them without a geometry library."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rrcdata.core.arrays import Floats, Ints, Mask, batches, filled, is_whole, offsets_of, ranges
from rrcdata.core.transcriptions import plain_number


@dataclass(frozen=True)
class Shapes:
    """Outline `i` is `xy[offsets[i]:offsets[i + 1]]`. A region without a place has no points."""

    xy: Floats
    offsets: Ints

    @staticmethod
    def of(rings: Sequence[ArrayLike]) -> "Shapes":
        arrays = [np.asarray(ring, np.float64).reshape(-1, 2) for ring in rings]
        return Shapes(np.concatenate([np.zeros((0, 2)), *arrays]), offsets_of([len(ring) for ring in arrays]))

    @staticmethod
    def uniform(points: Floats) -> "Shapes":
        """From an array of shape (outlines, points, 2)."""
        return Shapes(points.reshape(-1, 2), np.arange(len(points) + 1) * points.shape[1])

    @staticmethod
    def rectangles(bounds: Floats) -> "Shapes":
        """From rows of left, top, right, bottom: four corners each, clockwise from the top left."""
        return Shapes.uniform(bounds[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2))

    @staticmethod
    def empty(length: int) -> "Shapes":
        return Shapes(np.zeros((0, 2)), filled(0, length + 1, np.int64))

    @staticmethod
    def concat(parts: Sequence["Shapes"]) -> "Shapes":
        counts = np.concatenate([part.counts for part in parts])
        return Shapes(np.concatenate([part.xy for part in parts]), offsets_of(counts))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    def ring(self, index: int) -> Floats:
        return self.xy[self.offsets[index] : self.offsets[index + 1]]

    def part(self, start: int, stop: int) -> "Shapes":
        """A run of outlines, without copying their points."""
        offsets = self.offsets[start : stop + 1]
        return Shapes(self.xy[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, index: Ints) -> "Shapes":
        starts = self.offsets[index]
        counts = self.offsets[index + 1] - starts
        return Shapes(self.xy.take(ranges(starts, counts), axis=0), offsets_of(counts))

    def first_points(self, most: int | Ints) -> "Shapes":
        counts = np.minimum(self.counts, most)
        return Shapes(self.xy.take(ranges(self.offsets[:-1], counts), axis=0), offsets_of(counts))

    def __getitem__(self, key: slice | Ints) -> "Shapes":
        if not isinstance(key, slice):
            return self.take(key)
        start, stop, _ = key.indices(len(self))
        return self.part(start, stop)

    def corners(self, index: Ints) -> Floats:
        """The outlines at `index`, which must be quadrilaterals, with shape (outlines, 4, 2)."""
        return self.xy.take(self.offsets[index, None] + np.arange(4), axis=0)

    def replaced(self, index: Ints, others: "Shapes") -> "Shapes":
        if not len(index):
            return self
        order = np.arange(len(self))
        order[index] = len(self) + np.arange(len(index))
        return Shapes.concat([self, others]).take(order)

    def moved(self, xy: Floats) -> "Shapes":
        return Shapes(xy, self.offsets)

    def truncated(self) -> "Shapes":
        """With coordinates cut to integers, as some of the portal's scripts do."""
        return self.moved(np.trunc(self.xy))

    def reversed(self, mask: Mask) -> "Shapes":
        """With these outlines running the other way from the same first point."""
        order = np.arange(len(self.xy))
        starts = self.offsets[:-1][mask]
        stops = self.offsets[1:][mask]
        moving = np.maximum(stops - starts - 1, 0)
        later = ranges(starts + 1, moving)
        order[later] = np.repeat(starts + stops, moving) - later
        return self.moved(self.xy[order])

    def reduce(self, operation: np.ufunc, values: Any, default: Any) -> Any:
        """Reduce one value (or row) per point to one per outline."""
        result = np.full((len(self), *values.shape[1:]), default, dtype=values.dtype)
        placed = self.counts > 0
        if placed.any():
            result[placed] = operation.reduceat(values, self.offsets[:-1][placed], axis=0)
        return result

    def any_point(self, mask: Mask) -> Mask:
        """Outlines with a point, or a coordinate, where the mask holds."""
        if mask.ndim == 2:
            mask = mask[:, 0] | mask[:, 1]
        found: Mask = self.reduce(np.logical_or, mask, False)
        return found

    def bounds(self) -> Floats:
        """Left, top, right and bottom of each outline; NaN where it has no points."""
        lowest = [self.reduce(np.minimum, axis, np.nan) for axis in self.xy.T]
        highest = [self.reduce(np.maximum, axis, np.nan) for axis in self.xy.T]
        return np.stack([*lowest, *highest], axis=1)

    def following(self) -> Ints:
        """For each point, the index of the next one round its outline."""
        following = np.arange(1, len(self.xy) + 1)
        placed = self.counts > 0
        following[self.offsets[1:][placed] - 1] = self.offsets[:-1][placed]
        return following

    def signed_areas(self) -> Floats:
        """Shoelace areas: positive for outlines that run clockwise on screen."""
        areas = np.zeros(len(self))
        for start, stop in batches(self.offsets, 1 << 19):
            part = self.part(start, stop)
            x, y = part.xy.T
            following = part.following()
            areas[start:stop] = part.reduce(np.add, (x - x[following]) * (y + y[following]), 0.0) / 2
        return areas

    def is_rectangle(self) -> Mask:
        """Upright rectangles, from any corner and in either direction."""
        index = np.flatnonzero(self.counts == 4)
        x, y = self.corners(index).T
        across = (y[0] == y[1]) & (x[1] == x[2]) & (y[2] == y[3]) & (x[3] == x[0])
        down = (x[0] == x[1]) & (y[1] == y[2]) & (x[2] == x[3]) & (y[3] == y[0])
        mask = np.zeros(len(self), bool)
        mask[index] = across | down
        return mask

    def differs(self, other: "Shapes", tolerance: float = 0.0) -> Mask:
        """Outlines whose points are not those of the outline at the same index in `other`."""
        differs: Mask = self.counts != other.counts
        index = np.flatnonzero(~differs)
        ours = self.take(index)
        theirs = other.take(index)
        differs[index] = ours.any_point(np.abs(ours.xy - theirs.xy) > tolerance)
        return differs

    def flat(self) -> list[list[float]]:
        """Each outline as `[x1, y1, x2, ...]`, with whole numbers as ints."""
        if len(self) and (self.counts == self.counts[0]).all():
            return plain_numbers(self.xy.reshape(len(self), 2 * self.counts[0]))
        values = plain_numbers(self.xy.ravel())
        return [values[start:stop] for start, stop in pairwise((self.offsets * 2).tolist())]

    def pairs(self) -> list[list[list[float]]]:
        """Each outline as `[[x1, y1], ...]`, with whole numbers as ints."""
        values = plain_numbers(self.xy)
        return [values[start:stop] for start, stop in pairwise(self.offsets.tolist())]


def plain_numbers(values: Floats) -> list[Any]:
    """Nested lists in which whole numbers are ints."""
    if is_whole(values) and np.abs(values).max(initial=0) < 2**62:
        return list(values.astype(np.int64).tolist())
    plain = np.fromiter(map(plain_number, values.ravel().tolist()), object, values.size)
    return list(plain.reshape(values.shape).tolist())
