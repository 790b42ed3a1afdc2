"""The pixels of polygons, as OpenCV 4.1's `fillPoly` sets them. No picture is drawn: a mask is its runs along rows."""

from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints, Mask, owners, ranges
from rrcdata.core.shapes import Shapes

_ONE = 1 << 16  # OpenCV follows an edge in fixed-point numbers
_X, _Y = range(2)


class Runs(NamedTuple):
    """Stretches of pixels, each within one row. Both ends belong to it."""

    owner: Ints
    row: Ints
    first: Ints
    last: Ints

    def where(self, keep: Mask) -> "Runs":
        return Runs(*(column[keep] for column in self))


class _Edges(NamedTuple):
    owner: Ints
    start: Ints  # this and the next two have a row for x and one for y
    end: Ints
    far: Ints  # the last column and the last row of the edge's picture

    def where(self, keep: Mask) -> "_Edges":
        return _Edges(*(column[..., keep] for column in self))


def filled(shapes: Shapes, sizes: Ints) -> Runs:
    """The pixels of each polygon: its outline and its inside, which overlap.

    The points must be whole numbers. `sizes` has a row for each polygon, with its picture's width and height.
    """
    owner = owners(shapes.offsets)
    points = shapes.xy.T.astype(np.int64)
    edges = _Edges(owner, points, points[:, shapes.following()], sizes.T[:, owner] - 1)
    parts = (*_outline(_clipped(edges)), _inside(edges))
    return Runs(*map(np.concatenate, zip(*parts, strict=True)))


def rows_crossed(shapes: Shapes, heights: Ints) -> Ints:
    """For each polygon, how many rows of its picture its edges pass through in all. That is what it costs to fill."""
    y = np.clip(shapes.xy[:, _Y], 0, np.repeat(heights, shapes.counts)).astype(np.int64)
    crossed: Ints = shapes.reduce(np.add, np.abs(y - y[shapes.following()]) + 1, 0)
    return crossed


def thinned(runs: Runs, stride: int) -> Runs:
    """Every so many rows and columns from the first on, as a smaller picture."""
    if stride == 1:
        return runs
    smaller = Runs(runs.owner, runs.row // stride, _ceiling(runs.first, stride), runs.last // stride)
    return smaller.where((runs.row % stride == 0) & (smaller.first <= smaller.last))


def _clipped(edges: _Edges) -> _Edges:
    """The parts within the picture. Each step rounds, so the order of the steps matters."""
    for axis in (_Y, _X):
        before = (edges.start < 0) & (edges.end < 0)
        beyond = (edges.start > edges.far) & (edges.end > edges.far)
        edges = edges.where(~np.logical_or(*(before | beyond)))
        _move_inside(edges.start, edges, axis)
        _move_inside(edges.end, edges, axis)
    return edges


def _move_inside(points: Ints, edges: _Edges, axis: int) -> None:
    """Slide one end of each edge along it, in place, until it is within the picture on one axis."""
    border = np.clip(points[axis], 0, edges.far[axis])
    moving = np.flatnonzero(border != points[axis])
    step = (edges.end[:, moving] - edges.start[:, moving]).astype(np.float64)
    distance = border[moving] - points[axis, moving]
    points[1 - axis, moving] += np.trunc(distance * step[1 - axis] / step[axis]).astype(np.int64)
    points[axis] = border


def _outline(edges: _Edges) -> tuple[Runs, Runs]:
    """Bresenham's lines, each drawn from its left end."""
    backwards = edges.end[_X] < edges.start[_X]
    left = np.where(backwards, edges.end, edges.start)
    right = np.where(backwards, edges.start, edges.end)
    edges = edges._replace(start=left, end=right)
    across, down = np.abs(right - left)
    return _steep_lines(edges.where(down > across)), _flat_lines(edges.where(down <= across))


def _steps_down(edges: _Edges) -> tuple[Ints, Ints, Ints]:
    """For each row of each edge: the edge, how many rows lie before this one, and the row."""
    rise = edges.end[_Y] - edges.start[_Y]
    rows = np.abs(rise) + 1
    edge = np.repeat(np.arange(len(rows)), rows)
    step = ranges(np.zeros_like(rows), rows)
    return edge, step, edges.start[_Y][edge] + np.sign(rise)[edge] * step


def _steep_lines(edges: _Edges) -> Runs:
    """These have one pixel in each row."""
    edge, step, row = _steps_down(edges)
    across, down = np.abs(edges.end - edges.start)[:, edge]
    column = edges.start[_X][edge] + (2 * across * step + down - 1) // (2 * down)
    return Runs(edges.owner[edge], row, column, column)


def _flat_lines(edges: _Edges) -> Runs:
    """These have one pixel in each column, so a row's run ends where the next row's begins."""
    edge, step, row = _steps_down(edges)
    across, down = np.abs(edges.end - edges.start)[:, edge]
    first = np.where(step == 0, 0, _ceiling(across * (2 * step - 1) + 1, np.maximum(2 * down, 1)))
    last = np.where(step == down, across, np.roll(first, -1) - 1)
    left = edges.start[_X][edge]
    return Runs(edges.owner[edge], row, left + first, left + last)


def _inside(edges: _Edges) -> Runs:
    """What lies between each two crossings of a row. An edge crosses the row of its top, but not that of its bottom."""
    edges = edges.where(edges.start[_Y] != edges.end[_Y])
    upwards = edges.end[_Y] < edges.start[_Y]
    top = np.where(upwards, edges.end, edges.start)
    bottom = np.where(upwards, edges.start, edges.end)
    across, down = bottom - top
    slope = np.sign(across) * (np.abs(across) * _ONE // down)

    first_row = np.maximum(top[_Y], 0)
    rows = np.maximum(np.minimum(bottom[_Y], edges.far[_Y] + 1) - first_row, 0)
    edge = np.repeat(np.arange(len(rows)), rows)
    row = ranges(first_row, rows)
    crossing = top[_X][edge] * _ONE + slope[edge] * (row - top[_Y][edge])

    order = np.lexsort((crossing, edges.owner[edge] * (row.max(initial=0) + 1) + row))
    entering = order[0::2]
    leaving = order[1::2]
    first = np.maximum(_ceiling(crossing[entering], _ONE), 0)
    last = np.minimum(crossing[leaving] // _ONE, edges.far[_X][edge[leaving]])
    return Runs(edges.owner[edge[entering]], row[entering], first, last).where(first <= last)


def _ceiling(numerator: Ints, denominator: Ints | int) -> Ints:
    return -(-numerator // denominator)
