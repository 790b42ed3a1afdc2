"""Geometry that needs Shapely: validity, filled areas and enclosing rectangles."""

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Mask, Objects, batches, owners
from rrcdata.core.shapes import Shapes


def polygons(shapes: Shapes) -> Objects:
    """Shapely polygons, valid or not. Outlines of fewer than three points become empty ones."""
    result = np.full(len(shapes), shapely.Polygon(), dtype=object)
    index = np.flatnonzero(shapes.counts >= 3)
    if len(index):
        rings = shapes.take(index)
        result[index] = shapely.polygons(shapely.linearrings(rings.xy, indices=owners(rings.offsets)))
    return result


def convex_quads(shapes: Shapes) -> Mask:
    """Quadrilaterals that turn the same way at all four corners."""
    mask = np.zeros(len(shapes), bool)
    quads = np.flatnonzero(shapes.counts == 4)
    for start in range(0, len(quads), 1 << 16):
        index = quads[start : start + (1 << 16)]
        x, y = shapes.corners(index).T
        dx, dy = np.roll(x, -1, axis=0) - x, np.roll(y, -1, axis=0) - y
        turns = dx * np.roll(dy, -1, axis=0) - dy * np.roll(dx, -1, axis=0)
        mask[index] = (turns > 1e-6).all(axis=0) | (turns < -1e-6).all(axis=0)
    return mask


def defects(shapes: Shapes) -> tuple[Mask, Mask]:
    """Which outlines are flat (all points on one line), and which others cross or touch themselves."""
    flat, crossing = np.zeros(len(shapes), bool), np.zeros(len(shapes), bool)
    doubtful = np.flatnonzero(~convex_quads(shapes) & (shapes.counts > 0))
    subset = shapes.take(doubtful)
    for start, stop in batches(subset.offsets, 1 << 18):
        outlines, index = polygons(subset.part(start, stop)), doubtful[start:stop]
        flat[index] = shapely.area(shapely.convex_hull(outlines)) == 0
        crossing[index] = ~flat[index] & ~shapely.is_valid(outlines)
    return flat, crossing


def contains(ring: Floats, points: Floats) -> Mask:
    """The crossing-number rule: a point on a left or top edge is inside, on a right or bottom edge outside."""
    (x1, y1), (x2, y2) = ring.T, np.concatenate([ring[1:], ring[:1]]).T
    x, y = points[:, :1], points[:, 1:]
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = ((y1 > y) != (y2 > y)) & (x < (x2 - x1) * (y - y1) / (y2 - y1) + x1)
    inside: Mask = crossings.sum(axis=1) % 2 == 1
    return inside


def even_odd(shapes: Shapes) -> Objects:
    """The area that each outline fills by the even-odd rule, as valid geometry."""
    result = polygons(shapes)
    for i in np.flatnonzero(~shapely.is_valid(result)).tolist():
        faces = shapely.get_parts(shapely.polygonize([shapely.node(result[i].exterior)]))
        inside = contains(shapes.ring(i), shapely.get_coordinates(shapely.point_on_surface(faces)))
        result[i] = shapely.union_all(faces[inside]) if inside.any() else shapely.Polygon()
    return result


def enclosing_rectangles(shapes: Shapes) -> Shapes:
    """The smallest rotated rectangle round each outline: clockwise, from the corner nearest its first point."""
    corners = Shapes.rectangles(shapes.bounds()).xy.reshape(-1, 4, 2)
    hulls = shapely.convex_hull(polygons(shapes))
    solid = np.flatnonzero(shapely.area(hulls) > 0)
    for i, hull in zip(solid, hulls[solid], strict=True):
        corners[i] = _smallest_rectangle(shapely.get_coordinates(hull))
    first = np.linalg.norm(corners - shapes.xy[shapes.offsets[:-1], None], axis=2).argmin(axis=1)
    order = (first[:, None] + np.arange(4)) % 4
    return Shapes.uniform(np.round(corners[np.arange(len(corners))[:, None], order], 6) + 0.0)


def _smallest_rectangle(hull: Floats) -> Floats:
    # One side lies along a hull edge. GEOS's own answer changed between versions, and output bytes must not.
    along = np.diff(hull, axis=0)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    across = along[:, ::-1] * [-1, 1]
    u, v = hull @ along.T, hull @ across.T
    best = np.round(np.ptp(u, axis=0) * np.ptp(v, axis=0), 6).argmin()
    (u0, u1), (v0, v1) = ((side[:, best].min(), side[:, best].max()) for side in (u, v))
    corners: Floats = np.array([[u0, v0], [u1, v0], [u1, v1], [u0, v1]]) @ np.array([along[best], across[best]])
    return corners
