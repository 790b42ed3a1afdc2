"""Cutting outlines off at the border of their picture, so that they still cover the part of the word that shows."""

from typing import NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Objects, is_whole, owners, rounded
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects, edges_of, padded, polygons
from rrcdata.geometry.untangling import FEW_POINTS, untangled

CLOSE = 0.95  # the overlap with the visible part at which moving the points to the border is good enough


class Within(NamedTuple):
    shapes: Shapes
    fit: Floats  # each outline's intersection over union with the visible part of the original


class _Candidate(NamedTuple):
    ring: Floats
    fit: float


def within(shapes: Shapes, sizes: Floats, *, keep_quads: bool) -> Within:
    """`sizes` has the width and height of each outline's picture, which may be infinite."""
    shapes = _without_long_tangles(shapes, sizes)
    moved = shapes.moved(np.clip(shapes.xy, 0, sizes[owners(shapes.offsets)]))
    sticks_out = shapes.any_point(moved.xy != shapes.xy)
    index = np.flatnonzero(sticks_out & ~shapes.is_rectangle() & (shapes.counts >= 3))
    index = index[~defects(shapes.take(index)).flat]
    fit = np.ones(len(shapes))
    rings = []
    for i, visible in zip(index.tolist(), _visible_parts(shapes.take(index), sizes[index]), strict=True):
        best = _best_ring(shapes.ring(i), moved.ring(i), visible, keep_quads=keep_quads)
        rings.append(best.ring)
        fit[i] = best.fit
    return Within(moved.replaced(index, Shapes.of(rings)), fit)


def _without_long_tangles(shapes: Shapes, sizes: Floats) -> Shapes:
    """To measure a tangle takes time for each of its crossings, so long ones that need a cut are untangled first."""
    bounds = shapes.bounds()
    sticks_out = (bounds[:, :2] < 0).any(axis=1) | (bounds[:, 2:] > sizes).any(axis=1)
    index = np.flatnonzero(sticks_out & (shapes.counts > FEW_POINTS))
    return shapes.replaced(index, untangled(shapes.take(index)).shapes)


def _visible_parts(shapes: Shapes, sizes: Floats) -> Objects:
    simple = untangled(shapes).shapes
    right, bottom = np.minimum(sizes, simple.bounds()[:, 2:].clip(0) + 1).T  # Shapely takes no infinite box
    return shapely.intersection(shapely.make_valid(polygons(simple)), shapely.box(0, 0, right, bottom))


def _best_ring(original: Floats, moved: Floats, visible: shapely.Geometry, *, keep_quads: bool) -> _Candidate:
    if not shapely.area(visible):  # nothing shows, though the moved points may span a corner
        return _Candidate(np.repeat(moved[:1], len(moved), axis=0), 1.0)
    by_moving = _Candidate(moved, _overlap(moved, visible))
    if by_moving.fit >= CLOSE:
        return by_moving
    cut = _cut_ring(original, visible, keep_quads=keep_quads)
    by_cutting = _Candidate(cut, _overlap(cut, visible))
    return by_cutting if by_cutting.fit > by_moving.fit else by_moving


def _cut_ring(original: Floats, visible: shapely.Geometry, *, keep_quads: bool) -> Floats:
    """The outline of the largest visible piece, with the original's precision, direction and start."""
    largest = max(shapely.get_parts(visible), key=shapely.area)
    cut = shapely.get_coordinates(shapely.get_exterior_ring(largest))[:-1]
    if keep_quads and len(original) == 4:
        cut = _as_quad(cut)
    cut = rounded(cut, 0 if is_whole(original) else 6)
    if _runs_backwards(cut) != _runs_backwards(original):
        cut = cut[::-1]
    return np.roll(cut, -_start(original, cut), axis=0)


def _runs_backwards(ring: Floats) -> bool:
    return bool(Shapes.of([ring]).signed_areas()[0] < 0)


def _start(original: Floats, cut: Floats) -> int:
    """The first point says where the text starts, so the cut outline starts on the first edge if that shows."""
    on_first_edge = shapely.distance(shapely.LineString(original[:2]), shapely.points(cut)) <= 1
    distances = np.linalg.norm(cut - original[0], axis=1)
    if on_first_edge.sum() >= 2:
        distances[~on_first_edge] = np.inf
    return int(distances.argmin())


def _as_quad(ring: Floats) -> Floats:
    while len(ring) > 4:
        before = np.roll(ring, 1, axis=0) - ring
        after = edges_of(ring)
        area_lost = np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0])
        ring = np.delete(ring, area_lost.argmin(), axis=0)
    return padded(ring, 4)


def _overlap(ring: Floats, visible: shapely.Geometry) -> float:
    outline = shapely.make_valid(shapely.Polygon(ring))
    shared = shapely.area(shapely.intersection(outline, visible))
    return float(shared / (shapely.area(outline) + shapely.area(visible) - shared))
