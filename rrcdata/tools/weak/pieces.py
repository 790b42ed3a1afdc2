"""Pieces of a text that a method has split: which comes after which, and the outlines round them.

Points and directions are complex numbers here, so that turning is one multiplication.
"""

import cmath
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from rrcdata.core.arrays import Floats
from rrcdata.geometry.bands import as_xy
from rrcdata.geometry.polygons import starting_near

# Gaps are in heights of a character. Shop signs space their characters widely.
WORD_GAP = 2.0
_LINE_GAP = 1.5
_SIZE_RATIO = 3.0  # of the larger characters to the smaller
_FILLED = 0.7  # the share of a rectangle that pieces must fill, to have it as their outline
_DOWN = 1j


class _Span(NamedTuple):
    start: float
    stop: float

    @property
    def length(self) -> float:
        return self.stop - self.start

    def shared(self, other: "_Span") -> float:
        """Negative where there is a gap."""
        return min(self.stop, other.stop) - max(self.start, other.start)


def _span(points: Sequence[complex], way: complex) -> _Span:
    along = [(point / way).real for point in points]
    return _Span(min(along), max(along))


@dataclass(frozen=True)
class Piece:
    points: list[complex]
    text: str
    right: complex  # of the two directions of its sides, the one that is nearer to level
    width: float
    height: float

    @staticmethod
    def of(ring: Floats, text: str) -> "Piece":
        points = [complex(x, y) for x, y in ring.tolist()]
        edges = [stop - start for start, stop in pairwise([*points, points[0]]) if stop != start]
        # The fourth power gives all four sides of a rectangle one direction.
        right = cmath.rect(1, cmath.phase(sum(edge**4 / abs(edge) ** 2 for edge in edges)) / 4)
        return Piece(points, text, right, _span(points, right).length, _span(points, right * _DOWN).length)

    @property
    def middle(self) -> complex:
        return sum(self.points) / len(self.points)

    @cached_property
    def size(self) -> float:
        """The height of a character."""
        return min(self.height, max(self.width, self.height / max(len(self.text), 1)))

    @cached_property
    def ways(self) -> list[complex]:
        """The directions in which its line may go on."""
        is_column = self.height > 1.5 * self.width and len(self.text) > 1
        ways = [self.right]
        if _may_run_leftwards(self.text, is_column=is_column):
            ways.append(-self.right)
        first_edge = (self.points[1] - self.points[0]) / self.right
        climbs = (self.right / _DOWN).real > 0.1 or -first_edge.imag > abs(first_edge.real)
        if climbs and (is_column or len(self.text) == 1):  # by its slant, or by where its outline starts
            ways.append(self.right / _DOWN)
        return ways


def _may_run_leftwards(text: str, *, is_column: bool) -> bool:
    """Arabic and Hebrew do. So do columns of Chinese, and the single characters of old signs."""
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in text):
        return True
    return bool(text) and unicodedata.east_asian_width(text[0]) == "W" and (is_column or len(text) == 1)


def goes_on_line(last: Piece, piece: Piece) -> bool:
    """Whether it is the next piece on the same line."""
    gap = WORD_GAP * (last.size + piece.size) / 2
    return _are_of_a_size(last, piece) and any(_goes_on(last, piece, way, gap) for way in last.ways)


def _are_of_a_size(first: Piece, second: Piece) -> bool:
    return max(first.size, second.size) <= _SIZE_RATIO * min(first.size, second.size)


def _is_ahead(before: _Span, after: _Span, gap: float) -> bool:
    """Boxes that a method has cut apart often overlap a little."""
    return -0.6 * min(before.length, after.length) < after.start - before.stop <= gap


def _goes_on(last: Piece, piece: Piece, way: complex, gap: float) -> bool:
    ours = _span(last.points, way * _DOWN)
    theirs = _span(piece.points, way * _DOWN)
    in_line = ours.shared(theirs) >= 0.5 * min(ours.length, theirs.length)
    return in_line and _is_ahead(_span(last.points, way), _span(piece.points, way), gap)


def is_below(line: list[Piece], piece: Piece) -> bool:
    """Whether it begins the next line, or is the next piece of a column."""
    last = line[-1]
    if not _are_of_a_size(last, piece):
        return False
    size = (last.size + piece.size) / 2
    points = [point for each in line for point in each.points]
    if _span(points, last.right).shared(_span(piece.points, last.right)) < -size:
        return False
    down = last.right * _DOWN
    gap = _LINE_GAP if last.width > 1.5 * last.height else WORD_GAP
    return _is_ahead(_span(last.points, down), _span(piece.points, down), gap * size)


def outlines_round(pieces: list[Piece]) -> Iterator[Floats]:
    """First a rectangle, which every format holds, if they fill it well. Then a polygon that keeps close to them."""
    hulls = [shapely.LineString(as_xy(a.points + b.points)).convex_hull for a, b in pairwise(pieces)]
    band = shapely.union_all(hulls)
    if not isinstance(band, shapely.Polygon):
        return
    rectangle, area = _rectangle_round(pieces)
    if band.area >= _FILLED * area:
        yield rectangle
    ring = shapely.get_coordinates(band.exterior)[:-1]
    clockwise = ring if band.exterior.is_ccw else ring[::-1]  # y runs downwards, so the names are swapped
    yield starting_near(clockwise, as_xy(pieces[0].points)[0])


def _rectangle_round(pieces: list[Piece]) -> tuple[Floats, float]:
    """With its area. It lies along one of the pieces or along their row, and starts as the first of them does."""
    points = [point for piece in pieces for point in piece.points]

    def area(way: complex) -> float:
        return _span(points, way).length * _span(points, way * _DOWN).length

    row = cmath.rect(1, cmath.phase(pieces[-1].middle - pieces[0].middle))
    side = min([*(piece.right for piece in pieces), row], key=area)
    first_edge = pieces[0].points[1] - pieces[0].points[0] if len(pieces[0].points) == 4 else pieces[0].right
    way = max((side * turn for turn in (1, _DOWN, -1, -_DOWN)), key=lambda way: (first_edge / way).real)
    left, right = _span(points, way)
    top, bottom = _span(points, way * _DOWN)
    corners = [complex(x, y) * way for x, y in [(left, top), (right, top), (right, bottom), (left, bottom)]]
    is_whole = all(point.real.is_integer() and point.imag.is_integer() for point in points)
    return np.round(as_xy(corners), 0 if is_whole else 6) + 0.0, area(way)  # no minus zero
