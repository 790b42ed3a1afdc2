"""The pixels that masks share, where each mask is the union of some polygons."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, batches, offsets_of, owners, range_pairs
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.geometry.rasters import filled, rows_crossed, thinned

_ROWS_AT_ONCE = 1 << 16  # few enough to stay in the processor's cache


class Masks(NamedTuple):
    """Mask `i` is made of the polygons `parts[i]` up to `parts[i + 1]`, and `offsets` gives each picture's masks."""

    polygons: Shapes  # with whole numbers
    parts: Ints
    offsets: Ints

    def of_pictures(self, start: int, stop: int) -> "Masks":
        offsets = self.offsets[start : stop + 1]
        parts = self.parts[offsets[0] : offsets[-1] + 1]
        return Masks(self.polygons.part(parts[0], parts[-1]), parts - parts[0], offsets - offsets[0])

    def rows_crossed(self, sizes: Ints) -> Ints:
        """For each picture, what its masks cost to make."""
        of_pictures = self.parts[self.offsets]
        crossed = rows_crossed(self.polygons, sizes[owners(of_pictures), 1])
        return np.diff(offsets_of(crossed)[of_pictures])


class _Stretches(NamedTuple):
    """Runs of pixels in rising order, with all the rows of all the pictures laid end to end."""

    mask: Ints
    start: Ints
    stop: Ints

    def areas(self, masks: int) -> Floats:
        return np.bincount(self.mask, self.stop - self.start, minlength=masks).astype(np.float64)


def pixel_overlaps(truth: Masks, found: Masks, sizes: Ints, stride: int = 1) -> Overlaps:
    """Pair the masks of each picture. `sizes` has each picture's width and height, and areas are counts of pixels."""
    nothing = np.zeros(0, np.int64)
    columns = [(nothing, nothing, np.zeros(0), np.zeros(0), np.zeros(0))]
    cost = truth.rows_crossed(sizes) + found.rows_crossed(sizes)
    for start, stop in batches(offsets_of(cost), _ROWS_AT_ONCE):
        some = _overlaps(truth.of_pictures(start, stop), found.of_pictures(start, stop), sizes[start:stop], stride)
        word = some.word + truth.offsets[start]
        detection = some.detection + found.offsets[start]
        columns.append((word, detection, some.shared, some.word_area, some.detection_area))
    return Overlaps(*map(np.concatenate, zip(*columns, strict=True)))


def _overlaps(truth: Masks, found: Masks, sizes: Ints, stride: int) -> Overlaps:
    ours = _stretches(truth, sizes, stride)
    theirs = _stretches(found, sizes, stride)
    detections = int(found.offsets[-1])
    pairs = np.zeros(0, np.int64)  # each as one number
    shared = np.zeros(0)
    for i, j in _touching(ours, theirs):
        lengths = np.minimum(ours.stop[i], theirs.stop[j]) - np.maximum(ours.start[i], theirs.start[j])
        pairs, pair = np.unique(np.append(pairs, ours.mask[i] * detections + theirs.mask[j]), return_inverse=True)
        shared = np.bincount(pair, np.append(shared, lengths)).astype(np.float64)
    word, detection = np.divmod(pairs, max(detections, 1))
    return Overlaps(word, detection, shared, ours.areas(int(truth.offsets[-1])), theirs.areas(detections))


def _stretches(masks: Masks, sizes: Ints, stride: int) -> _Stretches:
    """Those of one mask do not overlap."""
    picture = owners(masks.offsets)
    mask_of_polygon = owners(masks.parts)
    runs = thinned(filled(masks.polygons, sizes[picture[mask_of_polygon]]), stride)
    mask = mask_of_polygon[runs.owner]

    # First each mask gets a picture to itself, so that one pass joins the runs of them all.
    width, height = sizes.max(axis=0).tolist()
    room = width * height + 1
    row_start = mask * room + runs.row * width
    start, stop = _joined(row_start + runs.first, row_start + runs.last + 1)
    mask = start // room
    shift = (picture[mask] - mask) * room
    order = np.argsort(start + shift, kind="stable")
    return _Stretches(mask[order], (start + shift)[order], (stop + shift)[order])


def _joined(start: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """The union of some ranges. There is a gap wherever as many have stopped as have started."""
    start = np.sort(start)
    stop = np.sort(stop)
    after_gap = np.ones(len(start), bool)
    after_gap[1:] = start[1:] > stop[:-1]
    return start[after_gap], stop[np.roll(after_gap, -1)]


def _touching(ours: _Stretches, theirs: _Stretches) -> Iterator[tuple[Ints, Ints]]:
    """Batches of the pairs that overlap. Of two that do, one starts within the other."""
    yield from _starting_within(ours.start, ours.stop, theirs.start)
    yield from ((i, j) for j, i in _starting_within(theirs.start + 1, theirs.stop, ours.start))


def _starting_within(start: Ints, stop: Ints, others: Ints) -> Iterator[tuple[Ints, Ints]]:
    first = np.searchsorted(others, start)
    return range_pairs(first, np.searchsorted(others, stop) - first)
