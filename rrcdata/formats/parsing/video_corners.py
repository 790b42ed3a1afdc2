"""The corners of a video's words, which the released files do not list as a ring.

They run top left, bottom left, top right, bottom right, and some words have their right side first. The table has them
clockwise from the top left, and notes the file's order so that a copy has it again.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rrcdata.core import limits
from rrcdata.core.arrays import Floats, Ints, Mask, marked
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.core.tracks import from_video, with_spelling

# The three ways to join four points.
_AS_LISTED = [0, 1, 2, 3]
_RELEASED = [0, 2, 3, 1]
_DIAGONAL_FIRST = [0, 2, 1, 3]
_RIGHT_SIDE_FIRST = [2, 0, 1, 3]  # the released ring, the other way round


def with_rings(labels: Labels, among: Mask, *, by_frame: bool = False) -> Labels:
    """With these regions' quadrilaterals as rings. All are taken to be listed alike, or those of one frame."""
    shapes = labels.regions.shapes
    wild = shapes.any_point(~(np.abs(shapes.xy) <= limits.COORDINATE))  # these are refused later
    index = _quadrilaterals(labels, among & ~wild)
    orders = _ring_orders(shapes.corners(index), labels.owner[index] if by_frame else np.zeros_like(index))
    moved = (orders != _AS_LISTED).any(axis=1)
    if not moved.any():
        return labels
    index = index[moved]
    rings = _in_order(shapes.corners(index), orders[moved])
    changed = marked(index, len(shapes))
    rows = zip(labels.regions.extra[changed], orders[moved].tolist(), strict=True)
    notes = (with_spelling(packed, corners=order) for packed, order in rows)
    return labels.with_regions(
        shapes=shapes.replaced(index, Shapes.uniform(rings)), extra=labels.regions.extra.changed(changed, notes)
    )


def as_listed(points: list[list[float]], spelling: dict[str, Any]) -> list[list[float]]:
    """A ring in the order that its file had."""
    order = spelling.get("corners")
    if order is None or len(points) != 4:
        return points
    return [points[order.index(corner)] for corner in _AS_LISTED]


def start_anywhere(batches: Iterable[Labels]) -> bool:
    """Whether these videos' rings start at any corner, as in copies that fitted a rectangle to each word.

    That shows in wide words whose first edge is their left side.
    """
    rings = 0
    from_below = 0
    for starts in map(_start_from_below, batches):
        rings += len(starts)
        from_below += int(starts.sum())
    return 10 * from_below > rings


def _start_from_below(labels: Labels) -> Mask:
    rings = from_video(labels) & ~labels.regions.extra.contains('"corners"')
    edges = _edges(labels.regions.shapes.corners(_quadrilaterals(labels, rings & ~labels.regions.ignore)))
    upwards = -edges[:, 0, 1]
    from_below: Mask = (upwards > np.abs(edges[:, 0, 0])) & (edges[:, 1, 0] > 2 * upwards)
    return from_below


def _quadrilaterals(labels: Labels, among: Mask) -> Ints:
    return np.flatnonzero(among & (labels.regions.shapes.counts == 4))


def _ring_orders(corners: Floats, groups: Ints) -> Ints:
    """For each quadrilateral, the positions of its corners in the order of its ring."""
    released = _is_the_ring(corners, _RELEASED)
    diagonal = _is_the_ring(corners, _DIAGONAL_FIRST) & ~released
    # With a dent, or with two corners in one place, every order is a ring. Then the other words must tell.
    votes = np.bincount(groups, released.astype(int) - _is_convex(corners))
    released |= (votes[groups] > 0) & ~diagonal & (_area(corners, _RELEASED) >= _area(corners, _AS_LISTED))

    orders = np.tile(_AS_LISTED, (len(corners), 1))
    orders[released] = _RELEASED
    orders[diagonal] = _DIAGONAL_FIRST
    backwards = (released | diagonal) & (_signed_areas(_in_order(corners, orders)) < 0)
    orders[backwards & released] = _RIGHT_SIDE_FIRST
    orders[backwards & diagonal] = _DIAGONAL_FIRST[::-1]
    doubtful = backwards | diagonal
    orders[doubtful] = _upright(corners[doubtful], orders[doubtful])
    return orders


def _is_the_ring(corners: Floats, order: list[int]) -> Mask:
    """Whether this order gives the convex hull, and the file's own does not."""
    larger: Mask = _area(corners, order) > _area(corners, _AS_LISTED) * (1 + 1e-9)
    return larger & _is_convex(corners[:, order])


def _upright(corners: Floats, orders: Ints) -> Ints:
    """A word that departs from the released order is taken to read rightwards, unless it runs steeply up or down."""
    edges = _edges(_in_order(corners, orders))
    lengths = np.linalg.norm(edges, axis=2)
    start = (edges[..., 0] / np.maximum(lengths, 1e-9)).argmax(axis=1)
    steep = (start % 2 == 1) & (lengths[:, 0] + lengths[:, 2] > lengths[:, 1] + lengths[:, 3])
    start[steep] = 0
    return np.take_along_axis(orders, (start[:, None] + np.arange(4)) % 4, axis=1)


def _in_order(corners: Floats, orders: Ints) -> Floats:
    return np.take_along_axis(corners, orders[..., None], axis=1)


def _edges(rings: Floats) -> Floats:
    return np.roll(rings, -1, axis=1) - rings


def _is_convex(rings: Floats) -> Mask:
    """A corner may lie on the line between its neighbours."""
    dx, dy = _edges(rings).T
    turns = dx * np.roll(dy, -1, axis=0) - dy * np.roll(dx, -1, axis=0)
    one_way: Mask = (turns >= 0).all(axis=0) != (turns <= 0).all(axis=0)
    return one_way


def _signed_areas(rings: Floats) -> Floats:
    return Shapes.uniform(rings).signed_areas()


def _area(corners: Floats, order: list[int]) -> Floats:
    return np.abs(_signed_areas(corners[:, order]))
