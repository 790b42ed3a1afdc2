"""What is left of a line or a paragraph beside the regions in it. Points and directions are complex numbers."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_high

import numpy as np
import shapely

from rrcdata.core.arrays import Floats
from rrcdata.geometry.bands import Band, as_xy, exterior_of, rounded_like
from rrcdata.geometry.polygons import starting_near

_NARROW = 0.7  # in heights of the text: what is narrower is a space or a margin
_ROUGH = 0.1  # in heights too: a corner that stands out by less is smoothed away


def uncovered(whole: Band, parts: Sequence[Band]) -> Iterator[Floats]:
    """The outlines of the stretches that could hold text, row by row."""
    height = min(whole.height, median_high(part.height for part in parts or [whole]))
    rest = shapely.difference(_area(whole), shapely.union_all(list(map(_area, parts))))
    rows = [rest]
    if whole.height > 2 * height:
        rows = [rest.intersection(strip) for strip in _strips(whole, parts, _NARROW * height)]
    radius = _NARROW * height / 2
    for row in rows:
        wide = row.buffer(-radius, join_style="mitre").buffer(radius, join_style="mitre")
        for piece in shapely.get_parts(wide.simplify(_ROUGH * height)):
            if not piece.is_empty:
                ring = starting_near(exterior_of(piece), whole.ring()[0])
                yield rounded_like(ring, whole.ring())


def _area(band: Band) -> shapely.Geometry:
    return shapely.Polygon(band.ring()).buffer(0)


def _strips(whole: Band, parts: Sequence[Band], thinnest: float) -> Iterator[shapely.Polygon]:
    """They run the way that the parts do, and end at their tops and bottoms, so that no piece surrounds a part."""
    way = sum(part.way for part in parts) or 1
    way /= abs(way)
    outer = np.array(whole.top + whole.bottom) / way
    inner = [np.array(part.top + part.bottom) / way for part in parts]
    levels = [outer.imag.min()]
    for level in sorted(level for part in inner for level in (part.imag.min(), part.imag.max())):
        if level > levels[-1] + thinnest:
            levels.append(level)
    left = outer.real.min()
    right = outer.real.max()
    for top, bottom in pairwise([*levels, outer.imag.max()]):
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        yield shapely.Polygon(as_xy([complex(*corner) * way for corner in corners]))
