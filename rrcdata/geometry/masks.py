"""The outline of a mask that is given as runs of pixels. No picture is ever drawn: the cost follows the runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from rrcdata.core import limits
from rrcdata.core.arrays import Floats, Ints, ranges
from rrcdata.geometry.polygons import edges_of

TOLERANCE = 1.0  # pixels by which an outline may miss the contour
_AREA_TOLERANCE = 0.05  # a mask that is only a few pixels thick would lose too much to a whole pixel
_ROUNDING = 0.01  # pixels by which a point in the middle of a side may miss it
_SPECK = 0.05  # of the largest part's area; a smaller part is noise
_MOST_PARTS = 64  # that are joined
_MOST_CORNERS = 2 * limits.POINTS  # before simplifying, which takes quadratic time on a shape like a comb


class Traced(NamedTuple):
    outline: Floats  # clockwise from the top left; no points if the mask is empty
    parts: int
    holes: int


class _Spans(NamedTuple):
    """Stretches of foreground, each within one column. They end above `bottom`."""

    column: Ints
    top: Ints
    bottom: Ints


class _Contour(NamedTuple):
    points: Floats
    area: int  # negative round a hole


def trace(runs: Ints, height: int) -> Traced:
    """The runs go down the columns, and are background and foreground in turn.

    Holes are filled. Parts that lie about as close as the text is high are joined, and then the largest counts.
    Raises ValueError for a contour that is too long.
    """
    contours = _contours(_spans(runs, height))
    parts = sorted((contour for contour in contours if contour.area > 0), key=lambda part: -part.area)
    if not parts:
        return Traced(np.zeros((0, 2)), 0, 0)
    rings = [_turning(part.points) for part in parts[:_MOST_PARTS] if part.area >= _SPECK * parts[0].area]
    if sum(map(len, rings)) > _MOST_CORNERS:
        raise ValueError(f"the mask's contour is past the limit of {_MOST_CORNERS} corners")
    pieces = list(map(_filled, rings))
    whole = pieces[0] if len(pieces) == 1 else _largest(_joined(pieces))
    return Traced(_simplified(whole), len(parts), len(contours) - len(parts))


def enclosing(polygons: Sequence[Sequence[float]]) -> list[float]:
    """One flat outline round several. They were drawn on purpose, so none is dropped for being small or far off."""
    rings = [np.reshape(polygon, (-1, 2)) for polygon in polygons if len(polygon) >= 6]
    drawn = [shapely.Polygon(ring) for ring in rings if (np.abs(ring) < limits.PIXELS).all()]
    filled = (shapely.make_valid(polygon).buffer(0) for polygon in drawn)
    pieces = sorted((piece for piece in filled if piece.area), key=lambda piece: -piece.area)
    if not pieces:
        return list(polygons[0])
    corners = _plain_corners(_largest(_joined(pieces[:_MOST_PARTS])))
    outline = shapely.Polygon(corners)
    if not outline.is_valid or not shapely.covers(outline.buffer(2 * _ROUNDING), pieces).all():
        corners = _plain_corners(shapely.GeometryCollection(pieces).convex_hull)
    flat: list[float] = _from_top_left(corners).ravel().tolist()
    return flat


def _plain_corners(polygon: Any) -> Floats:
    corners: Floats = shapely.get_coordinates(polygon.simplify(_ROUNDING))[:-1].round(6)
    return corners


def _spans(runs: Ints, height: int) -> _Spans:
    # A run of no pixels changes the colour twice in one place, which is no change.
    places, uses = np.unique(np.cumsum(runs[: len(runs) // 2 * 2]), return_counts=True)
    starts, stops = places[uses % 2 == 1].reshape(-1, 2).T
    first = starts // height
    widths = (stops - 1) // height - first + 1
    column = ranges(first, widths)
    top = np.maximum(np.repeat(starts, widths) - column * height, 0)
    bottom = np.minimum(np.repeat(stops, widths) - column * height, height)
    return _Spans(column, top, bottom)


def _contours(spans: _Spans) -> list[_Contour]:
    """Going clockwise, a span's bottom edge runs to the left and its top edge to the right.

    Down each line between two columns, the first edge that arrives leads to the first that leaves, and so on.
    """
    y = np.concatenate([spans.bottom, spans.top])
    start_x = np.concatenate([spans.column + 1, spans.column])
    stop_x = np.concatenate([spans.column, spans.column + 1])
    # The sort is stable and the bottoms come first, so pixels that share only a corner stay apart.
    following = np.empty(len(y), np.int64)
    following[np.lexsort((y, stop_x))] = np.lexsort((y, start_x))
    edges = np.stack([start_x, y, stop_x, y], axis=1).astype(np.float64)
    areas = y * (start_x - stop_x)
    return [_Contour(edges[cycle].reshape(-1, 2), int(areas[cycle].sum())) for cycle in _cycles(following.tolist())]


def _cycles(following: list[int]) -> list[Ints]:
    cycles = []
    seen = bytearray(len(following))
    item = 0
    while (item := seen.find(0, item)) >= 0:  # each cycle ends where it began
        cycle = []
        while not seen[item]:
            seen[item] = 1
            cycle.append(item)
            item = following[item]
        cycles.append(np.array(cycle))
    return cycles


def _turning(points: Floats) -> Floats:
    """Without the points in the middle of a level side."""
    y = points[:, 1]
    corners: Floats = points[np.roll(y, 1) != np.roll(y, -1)]
    return corners


def _filled(corners: Floats) -> Any:
    """A contour may touch itself, where a hole opens to the outside at a pixel's corner."""
    polygon = shapely.Polygon(corners)
    return polygon if polygon.is_valid else _largest(polygon.buffer(0))


def _largest(geometry: Any) -> Any:
    """The largest polygon, without its holes."""
    return shapely.Polygon(max(shapely.get_parts(geometry), key=shapely.area).exterior)


def _joined(pieces: list[Any]) -> Any:
    """Growing and shrinking again closes the gaps within a word, and leaves a curve's shape."""
    reach = 2 * pieces[0].area / pieces[0].length  # about the thickness of a long piece
    grown = shapely.buffer(shapely.simplify(pieces, TOLERANCE), reach, join_style="mitre")
    try:
        return shapely.union_all([shapely.union_all(grown).buffer(-reach, join_style="mitre"), *pieces])
    except shapely.errors.GEOSException:  # a sliver can cross itself as it grows or shrinks
        return pieces[0]


def _simplified(polygon: Any) -> Floats:
    contour = shapely.get_coordinates(polygon)[:-1]
    smooth = _without_steps(contour)
    start = np.square(smooth - smooth.mean(axis=0)).sum(axis=1).argmax()  # it will stay, so it must be a corner
    line = shapely.linestrings(np.concatenate([smooth[start:], smooth[: start + 1]]))
    for share in (1, 0.7, 0.5, 0.25):
        corners = shapely.get_coordinates(shapely.simplify(line, share * TOLERANCE, preserve_topology=False))[:-1]
        if len(corners) >= 4 and _stands_for(shapely.polygons(corners), polygon):
            return _from_top_left(corners)
    return _from_top_left(contour)


def _without_steps(ring: Floats) -> Floats:
    """Each step of one pixel becomes its middle, since the staircase of a slanted side is wider than the tolerance."""
    edges = edges_of(ring)
    goes_on = (np.roll(edges, 1, axis=0) * np.roll(edges, -1, axis=0)).sum(axis=1) > 0
    steps = goes_on & (np.abs(edges).sum(axis=1) == 1)
    points: Floats = (ring + steps[:, None] * edges / 2)[steps | ~np.roll(steps, 1)]
    return points


def _stands_for(simple: Any, polygon: Any) -> bool:
    if not simple.is_valid or abs(simple.area - polygon.area) > _AREA_TOLERANCE * polygon.area:
        return False
    border = simple.exterior
    shapely.prepare(border)
    return bool(shapely.dwithin(border, shapely.points(shapely.get_coordinates(polygon)), TOLERANCE).all())


def _from_top_left(ring: Floats) -> Floats:
    """The same outline, clockwise on screen."""
    if not shapely.is_ccw(shapely.linearrings(ring)):  # Shapely's y points up
        ring = ring[::-1]
    x, y = ring.T
    first = np.lexsort((y, x + y))[0]
    return np.concatenate([ring[first:], ring[:first]])
