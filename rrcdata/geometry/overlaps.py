"""The areas that words and detections share, for a whole dataset at once."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from rrcdata.core.arrays import Floats, Ints, Mask, Objects, batches, owners, range_pairs, ratio
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.clipping import clip_convex
from rrcdata.geometry.polygons import convex_quads, even_odd

Fill = Callable[[Shapes], Objects]  # the valid geometry that outlines stand for
# Clipping and GEOS agree to about 1e-13; a ratio this near a threshold is left to GEOS.
MARGIN = 1e-7
_BLOCK = 4096  # pairs clipped at once: few enough to stay in the processor's cache
_THREADS = min(os.cpu_count() or 1, 4)  # more would mostly wait for the lock
_LEFT, _TOP, _RIGHT, _BOTTOM = range(4)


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


class _Boxes(NamedTuple):
    bounds: Floats
    picture: Ints


class _Outlines(NamedTuple):
    """The words or the detections of a run of pictures."""

    shapes: Shapes
    boxes: _Boxes
    areas: Floats
    first: int  # the first one's index in the whole dataset

    @staticmethod
    def of(shapes: Shapes, areas: Floats, offsets: Ints) -> "_Outlines":
        first = int(offsets[0])
        stop = int(offsets[-1])
        part = shapes.part(first, stop)
        return _Outlines(part, _Boxes(part.bounds(), owners(offsets)), areas[first:stop], first)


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
    word_area = np.abs(words.signed_areas())
    detection_area = np.abs(detections.signed_areas())

    def within(run: tuple[int, int]) -> tuple[Ints, Ints, Floats]:
        start, stop = run
        some_words = _Outlines.of(words, word_area, word_offsets[start : stop + 1])
        some_detections = _Outlines.of(detections, detection_area, detection_offsets[start : stop + 1])
        pairs = _measured_pairs(some_words, some_detections, thresholds, fill)
        return pairs.word + some_words.first, pairs.detection + some_detections.first, pairs.shared

    runs = list(batches(word_offsets + detection_offsets, 1 << 16))
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    with ThreadPoolExecutor(_THREADS) as threads:  # NumPy and GEOS work without the interpreter lock
        found += threads.map(within, runs) if len(runs) > 1 else map(within, runs)
    word, detection, shared = (np.concatenate(column) for column in zip(*found, strict=True))
    return Overlaps(word, detection, shared, word_area, detection_area)


def _measured_pairs(
    words: _Outlines, detections: _Outlines, thresholds: Sequence[float] | None, fill: Fill
) -> Overlaps:
    """Each pair takes the cheapest way that is exact for it: as two boxes, by clipping, or through GEOS."""
    word, detection = _touching(words.boxes, detections.boxes)
    pairs = Overlaps(word, detection, np.zeros(len(word)), words.areas, detections.areas)
    upright = words.shapes.is_rectangle()[word] & detections.shapes.is_rectangle()[detection]
    pairs.shared[upright] = _shared_boxes(
        words.boxes.bounds[word[upright]], detections.boxes.bounds[detection[upright]]
    )
    pending = ~upright
    if thresholds is not None:
        pending = _clip(pairs, words.shapes, detections.shapes, pending, thresholds)
    filled_words = _filled(words.shapes, word[pending], fill)
    filled_detections = _filled(detections.shapes, detection[pending], fill)
    pairs.shared[pending] = shapely.area(shapely.intersection(filled_words, filled_detections))
    return pairs.where(pairs.shared > 0)


def _touching(words: _Boxes, detections: _Boxes) -> tuple[Ints, Ints]:
    """The pairs of bounding boxes that overlap within a picture, in order.

    Of two boxes that overlap, one has its top within the other's height, so two sweeps down the page find all.
    """
    pairs = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
    pairs += _tops_within(words, detections, equal_tops=True)
    pairs += [(word, detection) for detection, word in _tops_within(detections, words, equal_tops=False)]
    word, detection = (np.concatenate(column) for column in zip(*pairs, strict=True))
    order = np.argsort(word * len(detections.bounds) + detection)
    return word[order], detection[order]


def _tops_within(upper: _Boxes, lower: _Boxes, *, equal_tops: bool) -> Iterator[tuple[Ints, Ints]]:
    """Batches of overlapping pairs in which the lower box has its top within the upper one's height."""
    tops = _sort_keys(lower, _TOP)
    order = np.argsort(tops, kind="stable")
    tops = tops[order]
    left = lower.bounds[order, _LEFT]
    right = lower.bounds[order, _RIGHT]
    first = np.searchsorted(tops, _sort_keys(upper, _TOP), side="left" if equal_tops else "right")
    counts = np.maximum(np.searchsorted(tops, _sort_keys(upper, _BOTTOM)) - first, 0)
    for i, j in range_pairs(first, counts):
        across = (left[j] < upper.bounds[i, _RIGHT]) & (upper.bounds[i, _LEFT] < right[j])
        yield i[across], order[j[across]]


def _sort_keys(boxes: _Boxes, edge: int) -> NDArray[np.complex128]:
    """Complex numbers sort by their real part first, which makes (picture, y) one exact key."""
    keys: NDArray[np.complex128] = boxes.picture + 1j * np.nan_to_num(boxes.bounds[:, edge])
    return keys


def _shared_boxes(a: Floats, b: Floats) -> Floats:
    sides = np.maximum(np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2]), 0)
    areas: Floats = sides[:, 0] * sides[:, 1]
    return areas


def _clip(pairs: Overlaps, words: Shapes, detections: Shapes, pending: Mask, thresholds: Sequence[float]) -> Mask:
    """Fill in what clipping can decide, and return the pairs that remain."""
    index = np.flatnonzero(pending & convex_quads(words)[pairs.word] & convex_quads(detections)[pairs.detection])
    pending = pending.copy()
    for start in range(0, len(index), _BLOCK):
        block = index[start : start + _BLOCK]
        clipped = clip_convex(words.corners(pairs.word[block]), detections.corners(pairs.detection[block]))
        pairs.shared[block] = clipped.shared
        pending[block] = clipped.doubtful | _too_close_to_call(pairs.where(block), thresholds)
    return pending


def _too_close_to_call(pairs: Overlaps, thresholds: Sequence[float]) -> Mask:
    close: Mask = (pairs.shared != 0) & (pairs.iou < MARGIN)
    for threshold in filter(None, thresholds):
        for share in (pairs.iou, pairs.recall, pairs.precision):
            close |= np.abs(share - threshold) < MARGIN
    return close


def _filled(shapes: Shapes, index: Ints, fill: Fill) -> Objects:
    used, position = np.unique(index, return_inverse=True)
    return fill(shapes.take(used))[position]
