"""Cutting outlines off at the border of their picture, so that they still cover the part of the word that shows."""

from typing import NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, owners
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects, polygons
from rrcdata.geometry.untangling import untangled

CLOSE = 0.95  # the overlap with the visible part at which moving the points to the border is good enough


class Within(NamedTuple):
    shapes: Shapes
    fit: Floats  # each outline's intersection over union with the visible part of the original


def within(shapes: Shapes, sizes: Floats, *, keep_quads: bool) -> Within:
    """`sizes` has the width and height of each outline's picture, which may be infinite."""
    moved = shapes.moved(np.clip(shapes.xy, 0, sizes[owners(shapes.offsets)]))
    fit = np.ones(len(shapes))
    index = np.flatnonzero(shapes.any_point(moved.xy != shapes.xy) & ~shapes.is_rectangle() & (shapes.counts >= 3))
    index = index[~defects(shapes.take(index))[0]]
    crossing = untangled(shapes.take(index))[0]
    far = np.minimum(sizes[index], crossing.bounds()[:, 2:].clip(0) + 1)
    visible = shapely.intersection(shapely.make_valid(polygons(crossing)), shapely.box(0, 0, far[:, 0], far[:, 1]))
    rings = []
    for i, seen in zip(index.tolist(), visible, strict=True):
        ring, fit[i] = _best_ring(shapes.ring(i), moved.ring(i), seen, keep_quads=keep_quads)
        rings.append(ring)
    return Within(moved.replaced(index, Shapes.of(rings)), fit)


def _best_ring(original: Floats, moved: Floats, seen: shapely.Geometry, *, keep_quads: bool) -> tuple[Floats, float]:
    if not shapely.area(seen):
        return np.repeat(moved[:1], len(moved), axis=0), 1.0  # nothing shows, though the moved points may span a corner
    fit = _overlap(moved, seen)
    if fit >= CLOSE:
        return moved, fit
    largest = max(shapely.get_parts(seen), key=shapely.area)
    cut = shapely.get_coordinates(shapely.get_exterior_ring(largest))[:-1]
    if keep_quads and len(original) == 4:
        cut = _as_quad(cut)
    cut = (np.rint(cut) if np.array_equal(original, np.rint(original)) else cut.round(6)) + 0.0
    if (Shapes.of([cut]).signed_areas()[0] < 0) != (Shapes.of([original]).signed_areas()[0] < 0):
        cut = cut[::-1]
    cut = np.roll(cut, -_start(original, cut), axis=0)
    return max([(moved, fit), (cut, _overlap(cut, seen))], key=lambda option: option[1])


def _start(original: Floats, cut: Floats) -> int:
    """The first point says where the text starts, so the cut outline starts on the first edge if that shows."""
    on_first_edge = shapely.distance(shapely.LineString(original[:2]), shapely.points(cut)) <= 1
    distances = np.linalg.norm(cut - original[0], axis=1)
    return int(np.where(on_first_edge | (on_first_edge.sum() < 2), distances, np.inf).argmin())


def _as_quad(ring: Floats) -> Floats:
    while len(ring) > 4:  # drop the corner that takes the least area with it
        before, after = np.roll(ring, 1, axis=0) - ring, np.roll(ring, -1, axis=0) - ring
        ring = np.delete(ring, np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]).argmin(), axis=0)
    return np.pad(ring, ((0, 4 - len(ring)), (0, 0)), mode="edge")


def _overlap(ring: Floats, seen: shapely.Geometry) -> float:
    outline = shapely.make_valid(shapely.Polygon(ring))
    shared = shapely.area(shapely.intersection(outline, seen))
    return float(shared / (shapely.area(outline) + shapely.area(seen) - shared))
