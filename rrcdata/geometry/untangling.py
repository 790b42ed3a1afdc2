"""Making a self-crossing outline simple, with the points that it has."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects, edges_of, padded, starting_near

_PASSES = 50
_PASSES_IF_LONG = 8
FEW_POINTS = 64  # as many as a hand clicks
_NEIGHBOURS = 8  # an edge of a plain outline has three, with itself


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
    """The outlines with all running clockwise. Each keeps its first point."""
    backwards = shapes.signed_areas() < 0
    return Mended(shapes.reversed(backwards), backwards)


def _untangle(ring: Floats) -> Floats:
    # One slip in the order is the likeliest cause, and undoing it gives back the outline that was meant.
    orders = sorted(_after_one_slip(ring), key=_length)
    simple = next(filter(_is_simple, orders), None)
    if simple is None:
        simple = starting_near(_made_simple(min([ring, *orders[:1]], key=_length)), ring[0])
    return padded(simple, len(ring))


def _made_simple(tangle: Floats) -> Floats:
    """A scribble's crossings grow with the square of its points, so it keeps only as many as can be put in order."""
    ring = tangle
    simple = None
    if len(ring) > FEW_POINTS:
        ring = ring[_edge_lengths(ring) > 0]
    while simple is None and len(ring) > FEW_POINTS:
        if _neighbours_per_edge(ring) <= _NEIGHBOURS:
            simple = _without_spikes(_without_crossings(ring, _PASSES_IF_LONG))
        ring = ring[::2]
    if simple is None:
        simple = _without_spikes(_without_crossings(ring, _PASSES))
    if simple is None:
        simple = shapely.get_coordinates(shapely.MultiPoint(tangle).convex_hull)[:-1]
    return simple


def _is_simple(ring: Floats) -> bool:
    return bool(shapely.Polygon(ring).is_valid)


def _edge_lengths(ring: Floats) -> Floats:
    lengths: Floats = np.hypot(*edges_of(ring).T)
    return lengths


def _length(ring: Floats) -> float:
    return float(_edge_lengths(ring).sum())


def _after_one_slip(ring: Floats) -> Iterator[Floats]:
    """The orders that were meant if both sides of a text run the same way, or if their points take turns."""
    count = len(ring)
    if count <= 4:
        return
    if count % 2 == 0:
        yield _reversed_between(ring, count // 2 - 1, count - 1)
        yield np.concatenate([ring[::2], ring[1::2][::-1]])
    # Sides with unequal numbers of points are joined by the longest edges, or by two that cross.
    yield _reversed_between(ring, *sorted(np.argsort(_edge_lengths(ring))[-2:]))
    if count <= FEW_POINTS:
        for i, j in _crossings(ring)[:FEW_POINTS]:
            yield _reversed_between(ring, i, j)


def _reversed_between(ring: Floats, i: int, j: int) -> Floats:
    """With the run of points between two edges reversed."""
    return np.concatenate([ring[: i + 1], ring[j:i:-1], ring[j + 1 :]])


def _crossings(ring: Floats) -> list[list[int]]:
    """The pairs of edges that cross, in order."""
    ends = np.stack([ring, np.roll(ring, -1, axis=0)], axis=1)
    edges = np.asarray(shapely.linestrings(ends))
    near = shapely.STRtree(edges).query(edges).T
    near = near[near[:, 0] + 1 < near[:, 1]]
    first = ends[near[:, 0]]
    second = ends[near[:, 1]]
    return sorted(near[_separates_ends(first, second) & _separates_ends(second, first)].tolist())


def _separates_ends(edges: Floats, others: Floats) -> Mask:
    """Whether the line through each edge has the other's ends on opposite sides."""
    along = edges[:, 1:] - edges[:, :1]
    to_ends = others - edges[:, :1]
    sides = np.sign(along[..., 0] * to_ends[..., 1] - along[..., 1] * to_ends[..., 0])
    opposite: Mask = sides[:, 0] * sides[:, 1] < 0
    return opposite


def _neighbours_per_edge(ring: Floats) -> float:
    """How many edges' bounding boxes meet that of an edge, on a sample of them."""
    following = np.roll(ring, -1, axis=0)
    left, top = np.minimum(ring, following).T
    right, bottom = np.maximum(ring, following).T
    sample = np.arange(0, len(ring), len(ring) // FEW_POINTS)[:, None]
    meeting = (left <= right[sample]) & (right >= left[sample]) & (top <= bottom[sample]) & (bottom >= top[sample])
    return float(meeting.sum() / len(sample))


def _without_crossings(ring: Floats, passes: int) -> Floats:
    """Reversing the run between two crossing edges removes the crossing and shortens the outline, so this ends."""
    ring = ring.copy()
    for _ in range(passes):
        crossings = _crossings(ring)
        if not crossings:
            break
        last_moved = -1
        for i, j in crossings:
            if i > last_moved:
                ring[i + 1 : j + 1] = ring[j:i:-1].copy()
                last_moved = j
    return ring


def _without_spikes(ring: Floats) -> Floats | None:
    """No order of its points mends a spike for certain, but a zero-width buffer may cut it off."""
    if _is_simple(ring):
        return ring
    buffered = shapely.Polygon(ring).buffer(0)
    if isinstance(buffered, shapely.Polygon):
        simple: Floats = shapely.get_coordinates(buffered.exterior)[:-1]
        if 3 <= len(simple) <= len(ring) and set(map(tuple, simple.tolist())) <= set(map(tuple, ring.tolist())):
            return simple
    return None
