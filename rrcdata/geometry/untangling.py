"""Making a self-crossing outline simple, with the points that it has."""

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects


def untangled(shapes: Shapes) -> tuple[Shapes, Mask]:
    """The outlines with none crossing itself, and which were changed. Each keeps its number of points."""
    crossing = defects(shapes)[1]
    index = np.flatnonzero(crossing)
    return shapes.replaced(index, Shapes.of([_untangle(shapes.ring(i)) for i in index.tolist()])), crossing


def rewound(shapes: Shapes) -> tuple[Shapes, Mask]:
    backwards = shapes.signed_areas() < 0
    return shapes.reversed(backwards), backwards


def _untangle(ring: Floats) -> Floats:
    ring = ring.copy()
    # Reversing the run between two crossing edges removes the crossing and shortens the outline, so this ends.
    for _ in range(50):
        edges = np.asarray(shapely.linestrings(np.stack([ring, np.roll(ring, -1, axis=0)], axis=1)))
        crossings = shapely.STRtree(edges).query(edges, predicate="crosses")
        if not crossings.size:
            break
        done = -1
        for i, j in sorted(map(sorted, crossings.T.tolist())):
            if i > done:
                ring[i + 1 : j + 1], done = ring[j:i:-1].copy(), j
    if shapely.Polygon(ring).is_valid:
        return ring
    # What still touches itself has a spike or a pinch, which no order of its points mends for certain.
    hull = shapely.get_coordinates(shapely.MultiPoint(ring).convex_hull)[:-1]
    mended = shapely.Polygon(ring).buffer(0)
    simple = shapely.get_coordinates(mended.exterior)[:-1] if isinstance(mended, shapely.Polygon) else hull
    if not 3 <= len(simple) <= len(ring) or not {*map(tuple, simple)} <= {*map(tuple, ring)}:
        simple = hull
    simple = np.roll(simple, -np.linalg.norm(simple - ring[0], axis=1).argmin(), axis=0)
    return np.pad(simple, ((0, len(ring) - len(simple)), (0, 0)), mode="edge")
