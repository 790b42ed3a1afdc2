"""Making a self-crossing outline simple, with the points that it has."""

from typing import NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects, padded, starting_near

_PASSES = 50


class Mended(NamedTuple):
    shapes: Shapes
    changed: Mask


def untangled(shapes: Shapes) -> Mended:
    """The outlines with none crossing itself. Each keeps its number of points."""
    crossing = defects(shapes).crossing
    index = np.flatnonzero(crossing)
    rings = [_untangle(shapes.ring(i)) for i in index.tolist()]
    return Mended(shapes.replaced(index, Shapes.of(rings)), crossing)


def rewound(shapes: Shapes) -> Mended:
    backwards = shapes.signed_areas() < 0
    return Mended(shapes.reversed(backwards), backwards)


def _untangle(ring: Floats) -> Floats:
    ring = _without_crossings(ring)
    if shapely.Polygon(ring).is_valid:
        return ring
    # What still touches itself has a spike or a pinch, which no order of its points mends for certain.
    simple = starting_near(_with_fewer_points(ring), ring[0])
    return padded(simple, len(ring))


def _without_crossings(ring: Floats) -> Floats:
    """Reversing the run between two crossing edges removes the crossing and shortens the outline, so this ends."""
    ring = ring.copy()
    for _ in range(_PASSES):
        edges = np.asarray(shapely.linestrings(np.stack([ring, np.roll(ring, -1, axis=0)], axis=1)))
        crossings = shapely.STRtree(edges).query(edges, predicate="crosses")
        if not crossings.size:
            break
        last_moved = -1
        for i, j in sorted(map(sorted, crossings.T.tolist())):
            if i > last_moved:
                ring[i + 1 : j + 1] = ring[j:i:-1].copy()
                last_moved = j
    return ring


def _with_fewer_points(ring: Floats) -> Floats:
    """A simple outline of some of the points: what a zero-width buffer leaves, or else the convex hull."""
    buffered = shapely.Polygon(ring).buffer(0)
    if isinstance(buffered, shapely.Polygon):
        simple = shapely.get_coordinates(buffered.exterior)[:-1]
        if 3 <= len(simple) <= len(ring) and set(map(tuple, simple)) <= set(map(tuple, ring)):
            return simple
    return shapely.get_coordinates(shapely.MultiPoint(ring).convex_hull)[:-1]
