"""The fast path: intersection areas of convex quadrilaterals, on arrays."""

import numpy as np

from rrcdata.core.arrays import Floats, Mask

_NEXT = [1, 2, 3, 0]


def clip_convex(a: Floats, b: Floats) -> tuple[Floats, Mask]:
    """The area that each pair shares, and which answers are doubtful. Both have the shape (pairs, 4, 2).

    The intersection's boundary is the part of each outline that lies within the other, so its shoelace sum can be
    added up edge by edge, without ever building it.
    """
    whole = ((a == np.rint(a)) & (b == np.rint(b))).all(axis=(1, 2))
    a, b = (_clockwise(np.ascontiguousarray((corners - a[:, :1]).T)) for corners in (a, b))
    reach = np.maximum(np.abs(a).max(axis=(0, 1)), np.abs(b).max(axis=(0, 1)))
    ours, aligned = _boundary_within(a, b, reach, shared_edges=True)
    theirs, also_aligned = _boundary_within(b, a, reach, shared_edges=False)
    # Whether two edges lie on one line is exact for small integers, and a matter of rounding for anything else.
    return (ours + theirs) / 2, (aligned | also_aligned) & ~(whole & (reach < 2**20))


def _clockwise(xy: Floats) -> Floats:
    x, y = xy
    turn = (x[2] - x[0]) * (y[3] - y[1]) - (y[2] - y[0]) * (x[3] - x[1])
    return np.where(turn > 0, xy, xy[:, ::-1])


def _boundary_within(a: Floats, b: Floats, reach: Floats, *, shared_edges: bool) -> tuple[Floats, Mask]:
    """Twice the shoelace sum over the parts of a's edges that lie in b. Axes: b's edge, a's edge, pair."""
    (ax, ay), (bx, by) = a, b[:, :, None]
    ex, ey = bx[_NEXT] - bx, by[_NEXT] - by
    start = ex * (ay - by) - ey * (ax - bx)  # positive inside
    end = start[:, _NEXT]
    with np.errstate(divide="ignore", invalid="ignore"):
        crossing = start / (start - end)
    enter = np.where((start < 0) & (end >= 0), crossing, 0).max(axis=0)
    leave = np.where((start >= 0) & (end < 0), crossing, 1).min(axis=0)
    outside = (start < 0) & (end < 0)
    aligned = np.abs(start) + np.abs(end) <= 1e-6 * reach**2
    if aligned.any():  # an edge that both have counts once, and not at all if they only touch along it
        same_way = ex * (ax[_NEXT] - ax) + ey * (ay[_NEXT] - ay) > 0
        outside |= (start == 0) & (end == 0) & ~(same_way & shared_edges)
    share = np.where(outside.any(axis=0), 0, np.maximum(leave - enter, 0))
    return (share * (ax * ay[_NEXT] - ay * ax[_NEXT])).sum(axis=0), aligned.any(axis=(0, 1))
