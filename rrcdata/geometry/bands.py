"""A text's outline as a band that runs the way the text does: pieces of one, and the outline round several.

Points and directions are complex numbers here, so that turning is one multiplication.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, Mask, is_whole, rounded
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import convex_quads, defects, starting_near
from rrcdata.geometry.reading_order import from_the_top_left, sides
from rrcdata.geometry.untangling import untangled

_STEEP = 2.5  # rise over run, past which a text of unknown direction is read downwards
_STRAIGHT = 1.5  # the height of a rectangle over that of its highest word, up to which it is their outline
_COVERED = 0.995


class Band(NamedTuple):
    """Facing points along the top and the bottom, from the left of the text to its right, or down a column."""

    top: list[complex]
    bottom: list[complex]
    is_column: bool = False  # its characters stand upright, so `top` is the side to their right

    @property
    def middle(self) -> list[complex]:
        return [(upper + lower) / 2 for upper, lower in zip(self.top, self.bottom, strict=True)]

    @property
    def way(self) -> complex:
        """From its start to its end."""
        return (self.top[-1] + self.bottom[-1] - self.top[0] - self.bottom[0]) / 2

    @property
    def length(self) -> float:
        return sum(abs(stop - start) for start, stop in pairwise(self.middle))

    @property
    def height(self) -> float:
        """Square to the way that it runs, so that italics are no higher."""
        ring = self.top + self.bottom[::-1]
        area = sum((start.conjugate() * stop).imag for start, stop in pairwise([*ring, ring[0]])) / 2
        return abs(area) / (self.length or 1)

    def reversed(self) -> "Band":
        return Band(self.bottom[::-1], self.top[::-1])

    def downwards(self) -> "Band":
        """The same four corners, read as a column."""
        return Band([self.top[-1], self.bottom[-1]], [self.top[0], self.bottom[0]], is_column=True)

    def ring(self) -> Floats:
        """Clockwise from the top left of the text."""
        points = self.top + self.bottom[::-1]
        if self.is_column and len(points) == 4:
            points = [points[-1], *points[:-1]]
        return as_xy(points)


def as_xy(points: Sequence[complex]) -> Floats:
    return np.array([(point.real, point.imag) for point in points])


def _as_points(xy: Floats) -> list[complex]:
    return [complex(x, y) for x, y in xy.tolist()]


def solid(shapes: Shapes) -> Mask:
    """The outlines that have an area."""
    mask: Mask = (shapes.counts >= 3) & ~defects(shapes).flat
    return mask


def bands_of(shapes: Shapes, tallest: Floats, *, predicted: bool) -> list[Band]:
    """For solid outlines. `tallest` has the height over the length from which each text must run the other way.

    As for upright crops, a clockwise outline of the truth starts at its text's top left, and others run rightwards.
    """
    shapes = untangled(shapes).shapes
    if predicted:
        shapes = from_the_top_left(shapes)
    trusted = (shapes.signed_areas() > 0) & ((shapes.counts == 4) | (not predicted))
    plain = trusted & convex_quads(shapes)
    bands = [
        _band(shapes.ring(i), limit, plain=plain[i], trusted=trusted[i]) for i, limit in enumerate(tallest.tolist())
    ]
    for i in np.flatnonzero(~trusted & (shapes.counts > 4) & (not predicted)).tolist():
        bands[i] = _upwards_if_listed_so(bands[i], complex(*shapes.ring(i)[0]))
    return bands


def _upwards_if_listed_so(band: Band, first: complex) -> Band:
    """The spotters' copies of CTW1500 and Total-Text list outlines backwards, but still from where the text starts."""
    starts_below = band.is_column and first == band.top[-1]
    return band.reversed() if starts_below else band


def usual_band(ring: Floats, tallest: float) -> Band:
    """For a simple outline whose first point says nothing."""
    return _band(ring, tallest, plain=False, trusted=False)


def _band(ring: Floats, tallest: float, *, plain: bool, trusted: bool) -> Band:
    """A `trusted` outline starts at its text's top left. A `plain` one is also a convex quadrilateral."""
    top, bottom = (ring[:2], ring[:1:-1]) if plain else sides(ring, trust_start=trusted)
    band = Band(_as_points(top), _as_points(bottom))
    if len(top) == 2 and band.height >= tallest * band.length:
        return _in_usual_direction(band.downwards())
    if trusted and band.top[0] == complex(*ring[0]):
        return band
    return _in_usual_direction(band)


def _in_usual_direction(band: Band) -> Band:
    usual = band if is_usual(band.way) else band.reversed()
    return usual._replace(is_column=_is_steep(band.way))


def is_usual(way: complex) -> bool:
    """Whether a text of unknown direction is read this way, and not the opposite."""
    return (way.imag if _is_steep(way) else way.real) >= 0


def _is_steep(way: complex) -> bool:
    return abs(way.imag) > _STEEP * abs(way.real)


def pieces(band: Band, spans: Sequence[tuple[float, float]]) -> Iterator[Band]:
    """The parts between these shares of the text's length."""
    along = [0.0, *accumulate(abs(stop - start) for start, stop in pairwise(band.middle))]
    for span in spans:
        start, stop = (along[-1] * _in_perspective(band, share) for share in span)
        margin = 0.05 * (stop - start)  # a corner nearer to the cut would only make a tiny edge
        stops = [start, *(corner for corner in along if start + margin < corner < stop - margin), stop]
        top, bottom = (np.interp(stops, along, side).tolist() for side in (band.top, band.bottom))
        yield Band(top, bottom, band.is_column)


def _in_perspective(band: Band, share: float) -> float:
    """The higher end of a quadrilateral is nearer to the camera, so its characters take more room."""
    first = abs(band.top[0] - band.bottom[0])
    last = abs(band.top[-1] - band.bottom[-1])
    if len(band.top) > 2 or not first or not last:
        return share
    return share * first / (share * first + (1 - share) * last)


def rounded_like(ring: Floats, model: Floats) -> Floats:
    """In whole numbers if the model is, and if that leaves a valid outline."""
    whole = rounded(ring)
    if is_whole(model) and is_sound(whole):
        return whole
    return rounded(ring, 6)


def is_sound(ring: Floats) -> bool:
    """Whether it is simple and clockwise. Since y runs downwards, Shapely's names are swapped."""
    outline = shapely.linearrings(ring)
    return bool(shapely.is_valid(outline) and shapely.is_ccw(outline))


def outline_round(bands: Sequence[Band], rings: Sequence[Floats]) -> Floats:
    """For the outlines of one line, in the order in which they lie: a rectangle, unless they bend."""
    xy = np.concatenate(rings)
    rectangle = rectangle_along(bands, xy)
    if rectangle.height > _STRAIGHT * max(band.height for band in bands):
        return _bent_outline(bands, rings)
    ring = rounded(rectangle.ring(), 6)
    if is_whole(ring) or not is_whole(xy):
        return ring
    return rounded(_grown(rectangle, 0.71).ring())  # rounding moves a corner by less than that


def rectangle_along(bands: Sequence[Band], xy: Floats) -> Band:
    """Round these points. It lies the way that the words do, unless their row gives a much smaller one."""
    own_way = sum(band.way for band in bands)
    row = bands[-1].middle[-1] - bands[0].middle[0]
    own, along_row = (_rectangle(xy, way or 1) for way in (own_way, row))
    best = along_row if along_row.height < 0.85 * own.height else own
    return best._replace(is_column=bands[0].is_column)


def _rectangle(xy: Floats, way: complex) -> Band:
    way /= abs(way)
    turned = (xy[:, 0] + 1j * xy[:, 1]) / way
    ends = (float(turned.real.min()), float(turned.real.max()))
    top, bottom = ([complex(x, y) * way for x in ends] for y in (turned.imag.min(), turned.imag.max()))
    return Band(top, bottom)


def _grown(rectangle: Band, margin: float) -> Band:
    top_left, top_right = rectangle.top
    bottom_left, bottom_right = rectangle.bottom
    right = margin * (top_right - top_left) / abs(top_right - top_left)
    down = right * 1j
    top = [top_left - right - down, top_right + right - down]
    return rectangle._replace(top=top, bottom=[bottom_left - right + down, bottom_right + right + down])


def _bent_outline(bands: Sequence[Band], rings: Sequence[Floats]) -> Floats:
    """With facing points along the top and the bottom, as benchmarks have them, wherever that covers the words."""
    words = shapely.union_all(shapely.make_valid([shapely.Polygon(ring) for ring in rings]))
    joined = Band([point for band in bands for point in band.top], [point for band in bands for point in band.bottom])
    ring = rounded_like(joined.ring(), np.concatenate(rings))
    if is_sound(ring) and shapely.Polygon(ring).intersection(words).area >= _COVERED * words.area:
        return ring
    bridges = (
        shapely.MultiPoint(as_xy([last.top[-1], last.bottom[-1], band.top[0], band.bottom[0]])).convex_hull
        for last, band in pairwise(bands)
    )
    whole = shapely.union_all([words, *bridges])
    ring = exterior_of(whole if isinstance(whole, shapely.Polygon) else whole.convex_hull)
    if not is_sound(ring):
        ring = exterior_of(whole.convex_hull)
    return starting_near(ring, as_xy(bands[0].top)[0])


def exterior_of(polygon: shapely.Geometry) -> Floats:
    """Clockwise."""
    exterior = shapely.get_exterior_ring(polygon)
    ring = rounded(shapely.get_coordinates(exterior)[:-1], 6)
    return ring if shapely.is_ccw(exterior) else ring[::-1]
