"""Which side of an outline is the top of its text, and which way that reads."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects, edges_of, padded, starting_near
from rrcdata.geometry.untangling import Mended, rewound, untangled

_MOST_CLEANED = 128  # points; a longer outline is simplified on the way to its ends


class Sides(NamedTuple):
    """Two lines in reading direction, with as many points each."""

    top: Floats
    bottom: Floats


def sides(ring: Floats, *, trust_start: bool = True) -> Sides:
    """The top and the bottom of a simple outline.

    A clockwise outline is taken to start at the top left of its text. Where that says nothing, because the start is
    not trusted or lies mid-side, the text is taken to run from left to right.
    """
    ring = _with_clean_corners(_without_repeats(ring))
    if _signed_area(ring) < 0:
        trust_start = trust_start and len(ring) == 4 and not _starts_along_the_text(ring)
        ring = np.roll(ring[::-1], 1, axis=0)
    if len(ring) == 3:
        ring = padded(ring, 4)
    if len(ring) == 4:
        return _halves(ring, 0 if trust_start else _most_rightward_edge(ring))
    found = _paired_sides(ring) or _sides_between_ends(ring)
    starts_at_the_start = trust_start and (found.top[0] == ring[0]).all()
    if starts_at_the_start or _runs_rightwards(found):
        return found
    return Sides(found.bottom[::-1], found.top[::-1])


def all_sides(shapes: Shapes) -> list[Sides]:
    """The sides of any outlines with points: crossing ones are untangled, and flat ones are their bounding box."""
    flat = np.flatnonzero(defects(shapes).flat)
    shapes = untangled(shapes).shapes
    corners = Shapes.rectangles(shapes.bounds()[flat]).xy.reshape(-1, 4, 2)
    boxes = dict(zip(flat.tolist(), corners, strict=True))
    return [_halves(boxes[i], 0) if i in boxes else sides(shapes.ring(i)) for i in range(len(shapes))]


def rewound_from_the_start(shapes: Shapes) -> Mended:
    """Clockwise outlines. The changed ones start where `sides` took their text to, so crops stay alike."""
    clockwise, changed = rewound(shapes)
    index = np.flatnonzero(changed)
    faults = defects(shapes.take(index))
    index = index[~faults.flat & ~faults.crossing]
    rings = [starting_near(clockwise.ring(i), sides(shapes.ring(i)).top[0]) for i in index.tolist()]
    return Mended(clockwise.replaced(index, Shapes.of(rings)), changed)


def from_the_top_left(shapes: Shapes) -> Shapes:
    """A detector's outlines as a truth lists them: clockwise, and with level text starting at its top left.

    Detectors start a quadrilateral at any corner. A tall one may be a column or turned text, so its start is kept
    unless that would put the text upside down.
    """
    shapes = shapes.reversed(shapes.signed_areas() < 0)
    quads = np.flatnonzero(shapes.counts == 4)
    corners = shapes.corners(quads)
    edges = np.roll(corners, -1, axis=1) - corners
    lengths = np.linalg.norm(edges, axis=2)
    rightward = (edges[:, :, 0] / np.maximum(lengths, 1e-9)).argmax(axis=1)
    rows = np.arange(len(quads))
    tall = lengths[rows, rightward - 1] > 1.5 * lengths[rows, rightward]
    start = np.where(tall & (rightward != 2), 0, rightward)
    xy = shapes.xy.copy()
    xy[shapes.offsets[quads, None] + np.arange(4)] = corners[rows[:, None], (start[:, None] + np.arange(4)) % 4]
    return shapes.moved(xy)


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


def _without_repeats(ring: Floats) -> Floats:
    differs = np.ones(len(ring), bool)
    differs[1:] = (ring[1:] != ring[:-1]).any(axis=1)
    ring = ring[differs]
    closed = len(ring) > 3 and (ring[0] == ring[-1]).all()
    if closed:
        ring = ring[:-1]
    return ring


def _with_clean_corners(ring: Floats) -> Floats:
    """The outline of a mask has chipped corners, whose tiny edges would be taken for the ends of the text."""
    if not 4 < len(ring) <= _MOST_CLEANED:
        return ring
    lengths = np.linalg.norm(edges_of(ring), axis=1)
    thickness = 2 * abs(_signed_area(ring)) / lengths.sum()
    if lengths.min() > min(0.15 * thickness, 0.25 * lengths.mean()):
        return ring
    start = ring[0]
    while len(ring) > 4:
        before = np.roll(ring, 1, axis=0)
        chords = np.roll(ring, -1, axis=0) - before
        x, y = (ring - before).T
        bulges = np.abs(chords[:, 0] * y - chords[:, 1] * x) / np.maximum(np.linalg.norm(chords, axis=1), 1e-9)
        if bulges.min() > thickness / 8:
            break
        ring = np.delete(ring, bulges.argmin(), axis=0)
    return starting_near(ring, start)


def _starts_along_the_text(ring: Floats) -> bool:
    """Such a counter-clockwise outline was listed backwards. One that goes down first started at the top left."""
    first_edge = ring[1] - ring[0]
    last_edge = ring[-1] - ring[0]
    level = abs(first_edge[0]) > abs(first_edge[1])
    return bool(level and np.hypot(*first_edge) > np.hypot(*last_edge))


def _most_rightward_edge(ring: Floats) -> int:
    edges = edges_of(ring)
    cosines = edges[:, 0] / np.maximum(np.linalg.norm(edges, axis=1), 1e-9)
    return int(np.argmax(cosines))


def _runs_rightwards(found: Sides) -> bool:
    return bool(found.top[-1, 0] + found.bottom[-1, 0] >= found.top[0, 0] + found.bottom[0, 0])


def _halves(ring: Floats, start: int) -> Sides:
    ring = np.roll(ring, -start, axis=0)
    half = len(ring) // 2
    return Sides(ring[:half], ring[: half - 1 : -1])


def _paired_sides(ring: Floats) -> Sides | None:
    """The benchmarks' outlines have facing points along the top and the bottom."""
    if len(ring) % 2 or len(ring) > 64:
        return None
    options = [_halves(ring, start) for start in range(len(ring) // 2)]
    heights = np.array([np.linalg.norm(top - bottom, axis=1).mean() for top, bottom in options])
    best = 0 if heights[0] <= 1.1 * heights.min() else int(heights.argmin())
    found = options[best]
    band_area = heights[best] * distances_along((found.top + found.bottom) / 2)[-1]
    return found if 0.75 * band_area <= _signed_area(ring) <= 1.15 * band_area else None


def _sides_between_ends(ring: Floats) -> Sides:
    """For any other outline."""
    outline = shapely.Polygon(ring)
    simple = shapely.get_coordinates(outline.simplify(0.2 * outline.area / outline.length))[:-1]
    if len(simple) >= 4 and len(ring) > 16:
        ring = simple
    i, j = _end_edges(ring)
    top = np.concatenate([ring[j + 1 :], ring[: i + 1]])
    bottom = ring[j:i:-1]
    return Sides(resampled(top, 17), resampled(bottom, 17))


def _end_edges(ring: Floats) -> tuple[int, int]:
    """The ends of a text are two short edges, far apart, at which the outline turns back on itself."""
    edges = edges_of(ring)
    lengths = np.linalg.norm(edges, axis=1)
    headings = np.arctan2(edges[:, 1], edges[:, 0])
    turns = (headings - np.roll(headings, 1) + np.pi) % (2 * np.pi) - np.pi
    endness = (turns + np.roll(turns, -1)) / np.pi - 2 * lengths / lengths.sum()
    way_round = (np.cumsum(lengths) - lengths / 2) / lengths.sum()  # of each edge's middle, from 0 to 1

    def merit(pair: tuple[int, int]) -> float:
        i, j = pair
        return float(endness[i] + endness[j] - 4 * abs(way_round[j] - way_round[i] - 0.5))

    likely = sorted(np.argsort(-endness, kind="stable")[:24].tolist())
    apart = [(i, j) for i, j in combinations(likely, 2) if 1 < j - i < len(ring) - 1]
    return max(apart, key=merit, default=(0, len(ring) // 2))
