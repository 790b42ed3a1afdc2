"""Masks as runs, against the same rule worked out one pixel at a time."""

from itertools import pairwise

import numpy as np
import pytest

from rrcdata.core.arrays import offsets_of
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.pixel_overlaps import Masks, pixel_overlaps


def clipped(ends, size):
    for axis in (1, 0):
        if any(all(end[a] < 0 for end in ends) or all(end[a] >= size[a] for end in ends) for a in (0, 1)):
            return None
        for end in ends:
            border = min(max(end[axis], 0), size[axis] - 1)
            if border != end[axis]:
                step = np.subtract(ends[1], ends[0])
                end[1 - axis] += int((border - end[axis]) * step[1 - axis] / step[axis])
                end[axis] = border
    return ends


def outline(start, end):
    if end[0] < start[0]:
        return outline(end, start)
    step = np.subtract(end, start)
    short, long = sorted(np.abs(step))
    moves = [(k, (2 * short * k + long - 1) // (2 * long) if long else 0) for k in range(long + 1)]
    steep = abs(step[1]) > step[0]
    return {tuple(start + np.sign(step) * (move[::-1] if steep else move)) for move in moves}


def pixels(ring, size):
    edges = list(pairwise([*ring, ring[0]]))
    found = set()
    for ends in filter(None, (clipped([list(start), list(end)], size) for start, end in edges)):
        found |= outline(*ends)
    downwards = [sorted(edge, key=lambda point: point[1]) for edge in edges]
    for y in range(size[1]):
        crossed = [(top, bottom) for top, bottom in downwards if top[1] <= y < bottom[1]]
        xs = sorted(65536 * a[0] + int(65536 * (b[0] - a[0]) / (b[1] - a[1])) * (y - a[1]) for a, b in crossed)
        for left, right in zip(xs[::2], xs[1::2], strict=True):
            found |= {(x, y) for x in range(size[0]) if left <= 65536 * x <= right}
    return found


@pytest.mark.parametrize("stride", [1, 3])
def test_areas_and_intersections_are_those_of_the_pixels(stride):
    """Each picture has one mask of two polygons on each side. They cross themselves and overhang the picture."""
    chance = np.random.default_rng(stride)
    sizes = chance.integers(1, 30, (100, 2))
    sides = []
    expected = []
    for _ in range(2):
        rings = [chance.integers(-10, 40, (chance.integers(1, 7), 2)).tolist() for _ in range(2 * len(sizes))]
        sides.append(Masks(Shapes.of(rings), offsets_of([2] * len(sizes)), np.arange(len(sizes) + 1)))
        unions = [pixels(rings[2 * i], size) | pixels(rings[2 * i + 1], size) for i, size in enumerate(sizes.tolist())]
        expected.append([{(x, y) for x, y in union if x % stride == y % stride == 0} for union in unions])
    pairs = pixel_overlaps(*sides, sizes, stride)
    assert [pairs.word_area.tolist(), pairs.detection_area.tolist()] == [list(map(len, side)) for side in expected]
    shared = [(i, i, len(a & b)) for i, (a, b) in enumerate(zip(*expected, strict=True)) if a & b]
    assert list(zip(pairs.word, pairs.detection, pairs.shared, strict=True)) == shared
