"""Which words follow one another on a line, judged by their places alone.

Lengths are in heights of the words. Points and directions are complex numbers.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.grouping import Grouping
from rrcdata.geometry.bands import Band, is_usual

GAP = 1.75  # the widest between two words of a line
_PLAIN_GAP = 0.55  # the share of that up to which a gap is never too wide
_STRETCH = 3.5  # a wider gap ends a line if it is so many times the line's usual one, as between two columns
_SIZE_RATIO = 2.0  # "a" is about half as high as "Jay"
_TURN = np.radians(35)  # from the end of one word to the start of the next; up to twice that for bent words
_LEVEL = 0.5  # the share of the lower word's height that must lie beside the other
_OVERLAP = 0.5  # the share of the shorter word that may lie on the other
_ALONG = 0.37  # the cosine between words and their row up to which they are stacked, and do not show its direction
_BLOCK = 256  # words whose neighbours are looked up at once, which bounds the memory where many lie in a heap
_NEAREST = 8  # successors that are kept for each word

Points = NDArray[np.complex128]


class Way(NamedTuple):
    """One way to read a word. A single Chinese character has two: in a row, and in a column."""

    word: int
    band: Band
    group: int  # only words of one group are joined
    gap: float = GAP
    is_small: bool = False  # punctuation, whose size and direction say nothing
    is_second: bool = False


class _Ends(NamedTuple):
    """Columns with a row for each way."""

    word: Ints
    group: Ints
    gap: Floats
    is_small: Mask
    is_second: Mask
    height: Floats
    length: Floats
    head: Points
    tail: Points
    entering: Points
    leaving: Points

    def take(self, index: Ints) -> "_Ends":
        return _Ends._make(column[index] for column in self)


def chains(ways: Sequence[Way]) -> Iterator[list[Way]]:
    """The lines of one picture, each with its words as they lie. Every word is in one, and the nearest join first."""
    following: dict[int, int] = {}
    followers: set[int] = set()
    chosen: dict[int, int] = {}  # for each word, the way in which it is read
    lines: Grouping[int] = Grouping()
    for first, second in _links(ways):
        taken = first in following or second in followers or lines.lead(first) == lines.lead(second)
        if taken or any(chosen.get(ways[way].word, way) != way for way in (first, second)):
            continue
        following[first] = second
        followers.add(second)
        chosen |= {ways[first].word: first, ways[second].word: second}
        lines.join(first, second)
    for index, way in enumerate(ways):
        if chosen.setdefault(way.word, index) == index and index not in followers:
            chain = [index]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            yield from _without_gutters([ways[link] for link in chain])


def in_line(ways: Sequence[Way]) -> list[int]:
    """Words that are known to be one line, in the order in which they lie."""
    lines = list(chains(ways))
    if len(lines) == 1:  # only this follows a bend of more than half a circle
        return [way.word for way in lines[0]]
    bands = {way.word: way.band for way in ways if not way.is_second}
    centres = {word: (band.middle[0] + band.middle[-1]) / 2 for word, band in bands.items()}
    first = max(centres.values(), key=lambda centre: abs(centre - centres[ways[0].word]))
    last = max(centres.values(), key=lambda centre: abs(centre - first))
    row = (last - first) or 1
    progress = sum(band.way / row for band in bands.values()).real * abs(row)
    is_shown = abs(progress) > _ALONG * sum(band.length for band in bands.values())
    is_forwards = progress > 0 if is_shown else is_usual(row)
    return sorted(centres, key=lambda word: (centres[word] / row).real, reverse=not is_forwards)


def _without_gutters(line: list[Way]) -> Iterator[list[Way]]:
    """A line with tight spaces ends at a gap that a loosely set one would span."""
    gaps = [abs(way.band.middle[0] - last.band.middle[-1]) for last, way in pairwise(line)]
    start = 0
    if len(gaps) > 1:
        heights = [way.band.height for way in line]
        usual = median_low(gaps)
        for stop, gap in enumerate(gaps, 1):
            if gap > max(_PLAIN_GAP * line[stop].gap * max(heights[stop - 1 : stop + 1]), _STRETCH * usual):
                yield line[start:stop]
                start = stop
    yield line[start:]


def _links(ways: Sequence[Way]) -> Iterator[tuple[int, int]]:
    """The pairs of which the second could follow the first, the likeliest first."""
    if len(ways) < 2:
        return iter(())
    columns = zip(*map(_ends_of, ways), strict=True)
    ends = _Ends._make(map(np.array, columns))
    heads = shapely.STRtree(np.asarray(shapely.points(ends.head.real, ends.head.imag)))
    blocks = np.split(np.arange(len(ways)), range(_BLOCK, len(ways), _BLOCK))
    links = [_links_from(block, ends, heads) for block in blocks]
    first, second, cost = map(np.concatenate, zip(*links, strict=True))
    # Ties go by place, so that the order of the file decides nothing.
    order = np.lexsort((ends.head[second].real, ends.head[second].imag, ends.tail[first].real, cost.round(9)))
    return zip(first[order].tolist(), second[order].tolist(), strict=True)


def _ends_of(way: Way) -> tuple[Any, ...]:
    middle = way.band.middle
    height = way.band.height
    entering = _direction(middle, height)
    leaving = -_direction(middle[::-1], height)
    facts = (way.word, way.group, way.gap, way.is_small, way.is_second)
    return (*facts, height, way.band.length, middle[0], middle[-1], entering, leaving)


def _direction(line: list[complex], reach: float) -> complex:
    """In which a line sets out. A stretch shorter than the reach would show mostly the labeller's hand."""
    way = next((point for point in line if abs(point - line[0]) >= reach), line[-1]) - line[0]
    return way / abs(way) if way else 1 + 0j


def _links_from(block: Ints, ends: _Ends, heads: shapely.STRtree) -> tuple[Ints, Ints, Floats]:
    own = ends.take(block)
    largest = np.where(own.is_small, ends.height.max(), _SIZE_RATIO * own.height)
    reach = np.maximum((own.gap + 1) * largest, _OVERLAP * own.length + largest)
    x = own.tail.real
    y = own.tail.imag
    near, second = heads.query(shapely.box(x - reach, y - reach, x + reach, y + reach))
    first = block[near]
    cost = _costs(ends.take(first), ends.take(second))
    order = np.lexsort((cost, first))
    rank = np.arange(len(order)) - np.searchsorted(first[order], first[order])
    kept = order[(rank < _NEAREST) & np.isfinite(cost[order])]
    return first[kept], second[kept], cost[kept]


def _costs(first: _Ends, second: _Ends) -> Floats:
    """Infinite where the second cannot follow the first."""
    higher = np.maximum(np.maximum(first.height, second.height), 1e-9)
    lower = np.minimum(first.height, second.height)
    turn = np.angle(second.entering / first.leaving)
    # The longer a word is, the better it shows the direction.
    share = second.length / np.maximum(first.length + second.length, 1e-9)
    step = (second.head - first.tail) / (first.leaving * np.exp(1j * turn * share))
    gap = step.real
    shift = np.abs(step.imag)
    small = np.where(first.height < second.height, first.is_small, second.is_small)
    bend = sum(np.angle(ends.leaving / ends.entering) for ends in (first, second)) * np.sign(turn)

    fits = (first.group == second.group) & (first.word != second.word)
    fits &= np.abs(turn) <= _TURN + np.clip(bend, 0, _TURN)
    fits &= small | (higher <= _SIZE_RATIO * lower)
    fits &= (higher + lower) / 2 - shift >= np.where(small, 0, _LEVEL) * lower
    fits &= (gap > -_OVERLAP * np.minimum(first.length, second.length)) & (gap <= first.gap * higher)
    cost = (np.maximum(gap, 0) + np.where(small, 0.2, 1) * shift) / higher + np.abs(turn)
    cost += 0.1 * (first.is_second | second.is_second)  # in an even grid, rows win
    costs: Floats = np.where(fits, cost, np.inf)
    return costs
