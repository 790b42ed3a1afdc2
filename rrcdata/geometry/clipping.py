"""The fast path: intersection areas of convex quadrilaterals, on arrays."""

from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Mask

_NEXT = [1, 2, 3, 0]


class Clipped(NamedTuple):
    shared: Floats
    doubtful: Mask  # rounding may have decided the area


class _Boundary(NamedTuple):
    shoelace: Floats  # twice the area that these parts of the boundary stand for
    aligned: Mask  # an edge of each lies on one line, or nearly


def clip_convex(a: Floats, b: Floats) -> Clipped:
    """The area that each pair shares. Both arguments have the shape (pairs, 4, 2).

    The intersection's boundary is the part of each outline that lies within the other, so its shoelace sum can be
    added up edge by edge, without ever building it.
    """
    whole = ((a == np.rint(a)) & (b == np.rint(b))).all(axis=(1, 2))
    origin = a[:, :1]
    a = _clockwise(np.ascontiguousarray((a - origin).T))
    b = _clockwise(np.ascontiguousarray((b - origin).T))
    reach = np.maximum(np.abs(a).max(axis=(0, 1)), np.abs(b).max(axis=(0, 1)))
    of_a = _boundary_within(a, b, reach, shared_edges=True)
    of_b = _boundary_within(b, a, reach, shared_edges=False)
    # Whether two edges lie on one line is exact for small integers, and a matter of rounding for anything else.
    exact = whole & (reach < 2**20)
    return Clipped((of_a.shoelace + of_b.shoelace) / 2, (of_a.aligned | of_b.aligned) & ~exact)


def _clockwise(xy: Floats) -> Floats:
    x, y = xy
    turn = (x[2] - x[0]) * (y[3] - y[1]) - (y[2] - y[0]) * (x[3] - x[1])
    return np.where(turn > 0, xy, xy[:, ::-1])


def _boundary_within(a: Floats, b: Floats, reach: Floats, *, shared_edges: bool) -> _Boundary:
    """The parts of a's edges that lie in b. Axes: b's edge, a's edge, pair."""
    ax, ay = a
    bx, by = b[:, :, None]
    ex = bx[_NEXT] - bx
    ey = by[_NEXT] - by
    start = ex * (ay - by) - ey * (ax - bx)  # positive inside
    end = start.take(_NEXT, axis=1)  # an index would give another memory layout, which slows all below
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = start / (start - end)
    enter = np.where((start < 0) & (end >= 0), crossing, 0).max(axis=0)
    leave = np.where((start >= 0) & (end < 0), crossing, 1).min(axis=0)
    outside = (start < 0) & (end < 0)
    aligned = (np.abs(start) + np.abs(end) <= 1e-6 * reach**2).any(axis=(0, 1))
    # An edge that both have counts once, and not at all if they only touch along it.
    few = np.flatnonzero(aligned)
    same_way = ex[..., few] * (ax[_NEXT] - ax)[:, few] + ey[..., few] * (ay[_NEXT] - ay)[:, few] > 0
    outside[..., few] |= (start[..., few] == 0) & (end[..., few] == 0) & ~(same_way & shared_edges)
    share = np.where(outside.any(axis=0), 0, np.maximum(leave - enter, 0))
    shoelace = (share * (ax * ay[_NEXT] - ay * ax[_NEXT])).sum(axis=0)
    return _Boundary(shoelace, aligned)
