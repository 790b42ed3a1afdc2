"""Which side of an outline is the top of its text, and which way that reads."""

from itertools import combinations

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects
from rrcdata.geometry.untangling import rewound, untangled


def sides(ring: Floats, *, trust_start: bool = True) -> tuple[Floats, Floats]:
    """The top and the bottom of a simple outline, in reading direction, with as many points each.

    A clockwise outline is taken to start at the top left of its text. Where that says nothing, because the start is
    not trusted or lies mid-side, the text is taken to run from left to right.
    """
    ring = ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1) | (np.arange(len(ring)) == 0)]
    ring = ring[:-1] if len(ring) > 3 and (ring[0] == ring[-1]).all() else ring
    if _signed_area(ring) < 0:
        # Going down the left end first, it started at the top left. Going along the text, it was listed backwards.
        first, last = ring[1] - ring[0], ring[-1] - ring[0]
        trust_start &= len(ring) == 4 and not (abs(first[0]) > abs(first[1]) and np.hypot(*first) > np.hypot(*last))
        ring = np.roll(ring[::-1], 1, axis=0)
    if len(ring) == 3:
        ring = np.concatenate([ring, ring[-1:]])
    if len(ring) == 4:
        start = 0 if trust_start else int(np.argmax(_rightwards(np.roll(ring, -1, axis=0) - ring)))
        return _halves(ring, start)
    top, bottom = _paired_sides(ring) or _sides_between_ends(ring)
    if (trust_start and (top[0] == ring[0]).all()) or top[-1, 0] + bottom[-1, 0] >= top[0, 0] + bottom[0, 0]:
        return top, bottom
    return bottom[::-1], top[::-1]


def all_sides(shapes: Shapes) -> list[tuple[Floats, Floats]]:
    """The sides of any outlines with points: crossing ones are untangled, and flat ones are their bounding box."""
    flat = np.flatnonzero(defects(shapes)[0])
    shapes = untangled(shapes)[0]
    boxes = dict(zip(flat.tolist(), Shapes.rectangles(shapes.bounds()[flat]).xy.reshape(-1, 4, 2), strict=True))
    return [_halves(boxes[i], 0) if i in boxes else sides(shapes.ring(i)) for i in range(len(shapes))]


def rewound_from_the_start(shapes: Shapes) -> tuple[Shapes, Mask]:
    """Clockwise outlines, and which were changed. Those start where `sides` took their text to, so crops stay alike."""
    clockwise, changed = rewound(shapes)
    index = np.flatnonzero(changed)
    index = index[~np.logical_or(*defects(shapes.take(index)))]
    rings = []
    for i in index.tolist():
        ring, start = clockwise.ring(i), sides(shapes.ring(i))[0][0]
        rings.append(np.roll(ring, -np.linalg.norm(ring - start, axis=1).argmin(), axis=0))
    return clockwise.replaced(index, Shapes.of(rings)), changed


def resampled(line: Floats, count: int) -> Floats:
    """Points at equal steps along a line."""
    along = distances_along(line)
    steps = np.linspace(0, along[-1], count)
    return np.stack([np.interp(steps, along, line[:, axis]) for axis in (0, 1)], axis=1)


def distances_along(line: Floats) -> Floats:
    return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1))])


def _signed_area(ring: Floats) -> float:
    following = np.roll(ring, -1, axis=0)
    return float((ring[:, 0] * following[:, 1] - ring[:, 1] * following[:, 0]).sum() / 2)


def _rightwards(edges: Floats) -> Floats:
    cosines: Floats = edges[:, 0] / np.maximum(np.linalg.norm(edges, axis=1), 1e-9)
    return cosines


def _halves(ring: Floats, start: int) -> tuple[Floats, Floats]:
    ring = np.roll(ring, -start, axis=0)
    return ring[: len(ring) // 2], ring[: len(ring) // 2 - 1 : -1]


def _paired_sides(ring: Floats) -> tuple[Floats, Floats] | None:
    """The benchmarks' outlines have facing points along the top and the bottom."""
    if len(ring) % 2 or len(ring) > 64:
        return None
    options = [_halves(ring, start) for start in range(len(ring) // 2)]
    rungs = np.array([np.linalg.norm(top - bottom, axis=1).mean() for top, bottom in options])
    best = 0 if rungs[0] <= 1.1 * rungs.min() else int(rungs.argmin())
    top, bottom = options[best]
    square = rungs[best] * distances_along((top + bottom) / 2)[-1]
    return (top, bottom) if 0.75 * square <= _signed_area(ring) <= 1.15 * square else None


def _sides_between_ends(ring: Floats) -> tuple[Floats, Floats]:
    """For any other outline: the ends are two short edges, far apart, at which it turns back on itself."""
    outline = shapely.Polygon(ring)
    simple = shapely.get_coordinates(outline.simplify(0.2 * outline.area / outline.length))[:-1]
    ring = simple if len(simple) >= 4 and len(ring) > 16 else ring
    edges = np.roll(ring, -1, axis=0) - ring
    lengths, headings = np.linalg.norm(edges, axis=1), np.arctan2(edges[:, 1], edges[:, 0])
    turns = (headings - np.roll(headings, 1) + np.pi) % (2 * np.pi) - np.pi
    endness = (turns + np.roll(turns, -1)) / np.pi - 2 * lengths / lengths.sum()
    middle = (np.cumsum(lengths) - lengths / 2) / lengths.sum()
    likely = sorted(np.argsort(-endness, kind="stable")[:24].tolist())
    pairs = [(i, j) for i, j in combinations(likely, 2) if 1 < j - i < len(ring) - 1] or [(0, len(ring) // 2)]
    i, j = max(pairs, key=lambda pair: endness[list(pair)].sum() - 4 * abs(middle[pair[1]] - middle[pair[0]] - 0.5))
    top, bottom = np.concatenate([ring[j + 1 :], ring[: i + 1]]), ring[j:i:-1]
    return resampled(top, 17), resampled(bottom, 17)
