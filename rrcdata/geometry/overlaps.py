"""The areas that words and detections share, for a whole dataset at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Ints, Mask, Objects, batches, offsets_of, owners, ranges, ratio
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.clipping import clip_convex
from rrcdata.geometry.polygons import convex_quads, even_odd

Fill = Callable[[Shapes], Objects]  # the valid geometry that outlines stand for
# Clipping and GEOS agree to about 1e-13; a ratio this near a threshold is left to GEOS.
MARGIN = 1e-7


@dataclass(frozen=True)
class Overlaps:
    """The pairs that share some area, ordered by word and then by detection."""

    word: Ints
    detection: Ints
    shared: Floats
    word_area: Floats  # of every word, paired or not
    detection_area: Floats

    @cached_property
    def recall(self) -> Floats:
        """The share of the word that the detection covers."""
        return ratio(self.shared, self.word_area[self.word])

    @cached_property
    def precision(self) -> Floats:
        """The share of the detection that lies on the word."""
        return ratio(self.shared, self.detection_area[self.detection])

    @cached_property
    def union(self) -> Floats:
        return self.word_area[self.word] + self.detection_area[self.detection] - self.shared

    @cached_property
    def iou(self) -> Floats:
        return ratio(self.shared, self.union)

    def where(self, keep: Mask | Ints) -> "Overlaps":
        return Overlaps(self.word[keep], self.detection[keep], self.shared[keep], self.word_area, self.detection_area)


def overlaps(
    words: Shapes,
    word_offsets: Ints,
    detections: Shapes,
    detection_offsets: Ints,
    *,
    thresholds: Sequence[float] | None = None,
    fill: Fill = even_odd,
) -> Overlaps:
    """Pair the outlines of each picture. The offsets say which outlines each picture has.

    As in the Polygon library of the official scripts, an outline's own area is its absolute shoelace sum, while
    intersections use the area that it fills. Given the `thresholds` that ratios will be compared with, convex
    quadrilaterals that are clear of them take a fast path.
    """
    areas = np.abs(words.signed_areas()), np.abs(detections.signed_areas())
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    for start, stop in batches(word_offsets + detection_offsets, 1 << 16):
        ours, theirs = word_offsets[start : stop + 1], detection_offsets[start : stop + 1]
        a, b = words.part(ours[0], ours[-1]), detections.part(theirs[0], theirs[-1])
        a_bounds, b_bounds = a.bounds(), b.bounds()
        word, detection = touching(a_bounds, owners(ours), b_bounds, owners(theirs))
        pairs = Overlaps(word, detection, np.zeros(len(word)), areas[0][ours[0] :], areas[1][theirs[0] :])
        boxes = a.is_rectangle()[word] & b.is_rectangle()[detection]
        pairs.shared[boxes] = _shared_boxes(a_bounds[word[boxes]], b_bounds[detection[boxes]])
        pending = ~boxes if thresholds is None else _clip(pairs, a, b, ~boxes, thresholds)
        pairs.shared[pending] = shapely.area(
            shapely.intersection(_filled(a, word[pending], fill), _filled(b, detection[pending], fill))
        )
        pairs = pairs.where(pairs.shared > 0)
        found.append((pairs.word + ours[0], pairs.detection + theirs[0], pairs.shared))
    word, detection, shared = (np.concatenate(column) for column in zip(*found, strict=True))
    return Overlaps(word, detection, shared, *areas)


def touching(a: Floats, a_picture: Ints, b: Floats, b_picture: Ints) -> tuple[Ints, Ints]:
    """The pairs of bounding boxes that overlap within a picture, in order.

    Of two boxes that overlap, one has its top within the other's height, so two sweeps down the page find all.
    """
    pairs = [(np.zeros(0, np.int64), np.zeros(0, np.int64)), *_tops_within(a, a_picture, b, b_picture, level=True)]
    pairs += [(j, i) for i, j in _tops_within(b, b_picture, a, a_picture, level=False)]
    first, second = (np.concatenate(column) for column in zip(*pairs, strict=True))
    order = np.argsort(first * len(b) + second)
    return first[order], second[order]


def _tops_within(a: Floats, a_picture: Ints, b: Floats, b_picture: Ints, *, level: bool) -> Iterator[tuple[Ints, Ints]]:
    # Complex numbers sort by their real part first, which makes (picture, y) one exact key.
    tops = b_picture + 1j * np.nan_to_num(b[:, 1])
    order = np.argsort(tops, kind="stable")
    tops, left, right = tops[order], b[order, 0], b[order, 2]
    first = np.searchsorted(tops, a_picture + 1j * np.nan_to_num(a[:, 1]), side="left" if level else "right")
    counts = np.maximum(np.searchsorted(tops, a_picture + 1j * np.nan_to_num(a[:, 3])) - first, 0)
    for start, stop in batches(offsets_of(counts), 1 << 20):
        i, j = np.repeat(np.arange(start, stop), counts[start:stop]), ranges(first[start:stop], counts[start:stop])
        across = (left[j] < a[i, 2]) & (a[i, 0] < right[j])
        yield i[across], order[j[across]]


def _shared_boxes(a: Floats, b: Floats) -> Floats:
    sides = np.maximum(np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2]), 0)
    areas: Floats = sides[:, 0] * sides[:, 1]
    return areas


def _clip(pairs: Overlaps, a: Shapes, b: Shapes, pending: Mask, thresholds: Sequence[float]) -> Mask:
    """Fill in what clipping can decide, and return the pairs that remain."""
    index = np.flatnonzero(pending & convex_quads(a)[pairs.word] & convex_quads(b)[pairs.detection])
    pending = pending.copy()
    for start in range(0, len(index), 4096):  # small enough to stay in the processor's cache
        block = index[start : start + 4096]
        pairs.shared[block], doubtful = clip_convex(a.corners(pairs.word[block]), b.corners(pairs.detection[block]))
        clipped = pairs.where(block)
        doubtful |= (clipped.shared != 0) & (clipped.iou < MARGIN)
        for threshold in filter(None, thresholds):
            for share in (clipped.iou, clipped.recall, clipped.precision):
                doubtful |= np.abs(share - threshold) < MARGIN
        pending[block] = doubtful
    return pending


def _filled(shapes: Shapes, index: Ints, fill: Fill) -> Objects:
    used, position = np.unique(index, return_inverse=True)
    return fill(shapes.take(used))[position]
