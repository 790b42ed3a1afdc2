"""Geometry that needs Shapely: validity, filled areas and enclosing rectangles."""

from typing import NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Mask, Objects, batches, offsets_of, owners, rounded
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.figures import box

_BLOCK = 1 << 16  # quadrilaterals at once, to bound the memory of temporaries


class Defects(NamedTuple):
    flat: Mask  # all points lie on one line
    crossing: Mask  # not flat, and it crosses or touches itself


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
    for start in range(0, len(quads), _BLOCK):
        index = quads[start : start + _BLOCK]
        x, y = shapes.corners(index).T
        dx = edges_of(x)
        dy = edges_of(y)
        turns = dx * np.roll(dy, -1, axis=0) - dy * np.roll(dx, -1, axis=0)
        mask[index] = (turns > 1e-6).all(axis=0) | (turns < -1e-6).all(axis=0)
    return mask


def defects(shapes: Shapes) -> Defects:
    flat = np.zeros(len(shapes), bool)
    crossing = np.zeros(len(shapes), bool)
    doubtful = np.flatnonzero(~convex_quads(shapes) & (shapes.counts > 0))
    subset = shapes.take(doubtful)
    for start, stop in batches(subset.offsets, 1 << 18):
        outlines = polygons(subset.part(start, stop))
        index = doubtful[start:stop]
        flat[index] = shapely.area(shapely.convex_hull(outlines)) == 0
        crossing[index] = ~flat[index] & ~shapely.is_valid(outlines)
    return Defects(flat, crossing)


def hulls(shapes: Shapes) -> Shapes:
    """The convex hull of each outline. One whose points lie on a line stays as it is."""
    doubtful = np.flatnonzero(~convex_quads(shapes))
    convex = shapely.convex_hull(polygons(shapes.take(doubtful)))
    solid = shapely.area(convex) > 0
    closed = Shapes(shapely.get_coordinates(convex[solid]), offsets_of(shapely.get_num_coordinates(convex[solid])))
    return shapes.replaced(doubtful[solid], closed.first_points(closed.counts - 1))


def edges_of(ring: Floats) -> Floats:
    """The step from each point of an outline to the next."""
    return np.roll(ring, -1, axis=0) - ring


def starting_near(ring: Floats, point: Floats) -> Floats:
    """The same outline, listed from the corner that is nearest to a point."""
    nearest = np.linalg.norm(ring - point, axis=1).argmin()
    return np.roll(ring, -nearest, axis=0)


def padded(ring: Floats, count: int) -> Floats:
    """The same outline with this many points: the last one is repeated."""
    return np.pad(ring, ((0, count - len(ring)), (0, 0)), mode="edge")


def contains(ring: Floats, points: Floats) -> Mask:
    """The crossing-number rule: a point on a left or top edge is inside, on a right or bottom edge outside."""
    x1, y1 = ring.T
    x2, y2 = np.concatenate([ring[1:], ring[:1]]).T
    x = points[:, :1]
    y = points[:, 1:]
    with np.errstate(all="ignore"):  # a level edge divides by zero, and is not crossed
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


def made_valid(shapes: Shapes) -> Objects:
    """Each outline as Shapely's `make_valid` mends it, which keeps both lobes of a bow tie."""
    result = polygons(shapes)
    invalid = ~shapely.is_valid(result)
    result[invalid] = shapely.make_valid(result[invalid])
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
    corners = corners[np.arange(len(corners))[:, None], order]
    return Shapes.uniform(rounded(corners, 6))


def _smallest_rectangle(hull: Floats) -> Floats:
    # One side lies along a hull edge. GEOS's own answer changed between versions, and output bytes must not.
    along = np.diff(hull, axis=0)
    along /= np.hypot(*along.T)[:, None]  # the square of a very short edge would round to zero
    across = along[:, ::-1] * [-1, 1]
    u = hull @ along.T  # each point's coordinates in the frame of each edge
    v = hull @ across.T
    best = np.round(np.ptp(u, axis=0) * np.ptp(v, axis=0), 6).argmin()
    upright = box(u[:, best].min(), v[:, best].min(), u[:, best].max(), v[:, best].max())
    corners: Floats = np.reshape(upright, (4, 2)) @ np.array([along[best], across[best]])
    return corners
