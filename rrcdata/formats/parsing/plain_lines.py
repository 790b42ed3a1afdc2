"""The fast way through lines of points: many files at once, where every line is as in the released files.

Such a line has numbers with bare commas between them, and then perhaps a comma and a rest that is clearly no more
points. Nothing is reported here. A file with any other line is left to the careful way, which names its faults.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow._compute import MatchSubstringOptions, TrimOptions, call_function

from rrcdata.core import arrow
from rrcdata.core.arrays import Ints, Mask, offsets_of, ranges
from rrcdata.core.columns import Texts
from rrcdata.core.shapes import Shapes
from rrcdata.formats.parsing.line_grammar import BARS, DAMAGED_OUTLINE, MARKER, MAY_GO_ON

_NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]{1,30})?"
_POINT = f"{_NUMBER},{_NUMBER}"
_REST = r"[^\r\x1a]*"  # these two may end a line or a file
_LINE_END = r"\r{0,2}$"
_NUMBER_SIGNS = "0123456789,.-"
_DOUBT_AFTER_OUTLINE = re.compile(rf"{MARKER}|{re.escape(BARS)}|{DAMAGED_OUTLINE.pattern}|[+\d\s]")
_LIKE_TESSERACT = r"^[15],1(?:,[01]){4},"  # its table starts with a row of small numbers, which are no points


class PlainLines(NamedTuple):
    """File `i` has the lines `offsets[i]` to `offsets[i + 1]`. They are all of its lines only where it `is_plain`."""

    is_plain: Mask
    offsets: Ints
    points: Shapes  # each line's numbers, in pairs
    rests: Texts  # null where a line ends with its numbers


class _Divided(NamedTuple):
    counts: Ints  # of each line's numbers
    rests: Texts
    doubtful: Mask


def plain_lines(texts: Sequence[str | None], count: int | None) -> PlainLines:
    """Parse the files that have these texts. `count` is how many numbers a line has, or None for any even count."""
    files = Texts.of(texts)
    all_lines, all_offsets = arrow.split(files.to_arrow(), "\n")
    fitting = arrow.matches(all_lines, _line_pattern(count))
    unfit = ~fitting
    last = all_offsets[1:][files.present] - 1
    unfit[last] &= Texts(all_lines)[last] != ""  # a final line end starts no line

    lines = arrow.compute("filter", all_lines, arrow.from_mask(fitting))
    lines = call_function("ascii_rtrim", [lines], TrimOptions("\r"))
    offsets = offsets_of(fitting)[all_offsets]
    cells, cell_offsets = arrow.split(lines, ",", count)
    counts, rests, doubtful = _after_count(cells, cell_offsets, count) if count else _after_outlines(lines)

    is_plain = files.present & (_sums(unfit, all_offsets) == 0) & (_sums(doubtful, offsets) == 0)
    is_plain &= ~arrow.matches(files.to_arrow(), _LIKE_TESSERACT)
    if count is None:  # where only some outlines have a text, the last numbers of the others may be one
        with_texts = _sums(rests.present, offsets)
        is_plain &= (with_texts == 0) | (with_texts == np.diff(offsets))
    return PlainLines(is_plain, offsets, _points(cells, cell_offsets[:-1], counts), rests)


def _line_pattern(count: int | None) -> str:
    if count:
        return rf"^{_POINT}(?:,{_POINT}){{{count // 2 - 1}}}(?:,{_REST})?{_LINE_END}"
    return rf"^{_POINT}(?:,{_POINT})*(?:,[^\r\x1a{_NUMBER_SIGNS}]{_REST})?{_LINE_END}"


def _after_count(cells: arrow.Array, offsets: Ints, count: int) -> _Divided:
    """The lines were cut no more than `count` times, so one cell holds all the rest."""
    last_cells = arrow.from_numbers(offsets[1:] - 1, valid=np.diff(offsets) > count)
    rests = Texts(arrow.compute("take", cells, last_cells))
    doubtful = rests.where(MAY_GO_ON.match, among=rests.contains(",") | rests.contains(MARKER))
    return _Divided(np.full(len(rests), count), rests, doubtful)


def _after_outlines(lines: arrow.Array) -> _Divided:
    rests = call_function("ascii_ltrim", [lines], TrimOptions(_NUMBER_SIGNS))
    commas = _commas(lines) - _commas(rests)
    has_rest = commas % 2 == 0  # pairs have an odd number of commas between them
    texts = Texts(rests).replaced(~has_rest, None)
    return _Divided(commas + ~has_rest, texts, texts.where(_DOUBT_AFTER_OUTLINE.match))


def _points(cells: arrow.Array, starts: Ints, counts: Ints) -> Shapes:
    spelled = arrow.compute("take", cells, arrow.from_numbers(ranges(starts, counts)))
    numbers = arrow.to_numbers(arrow.cast(spelled, pa.float64()), 0) + 0.0  # so that -0 is 0
    return Shapes(numbers.reshape(-1, 2), offsets_of(counts // 2))


def _commas(texts: arrow.Array) -> Ints:
    return arrow.to_numbers(call_function("count_substring", [texts], MatchSubstringOptions(",")), 0)


def _sums(mask: Mask, offsets: Ints) -> Ints:
    """How often it holds in each file."""
    return np.diff(offsets_of(mask)[offsets])
