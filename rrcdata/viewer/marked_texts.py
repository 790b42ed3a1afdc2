"""A picture's two texts side by side, with the characters or words that differ marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from rrcdata.scoring.edits import Edits, Step, Units, levenshtein

_CAUSE_OF = {"replace": "substitutions", "delete": "deletions", "insert": "insertions"}
_ROW_LENGTH = 60  # characters of the truth, after which a row ends at the next word
# These bound the size of the page.
_WHOLE_UP_TO = 40  # rows; of a longer text, only those with an error are shown
_MOST_ROWS = 200
_MOST_UNITS = 5000  # in a cell


class Piece(NamedTuple):
    text: str
    cause: str | None


class TextRow(NamedTuple):
    truth: list[Piece]
    predicted: list[Piece]


@dataclass(frozen=True)
class MarkedTexts:
    rows: list[TextRow]
    left_off: int  # rows


def marked_texts(edits: Edits, picture: int) -> MarkedTexts:
    truth = edits.split(edits.truth[picture])
    predicted = edits.split(edits.predicted[picture])
    steps = list(edits.align(truth, predicted))
    of_truth = {i: _CAUSE_OF[step] for step, i, _ in steps if step != "insert"}
    of_predicted = {j: _CAUSE_OF[step] for step, _, j in steps if step != "delete"}
    starts = _row_starts(truth, steps) if edits.align is levenshtein else [(0, 0)]
    bounds = pairwise([*starts, (len(truth), len(predicted))])
    spans = [(range(i, next_i), range(j, next_j)) for (i, j), (next_i, next_j) in bounds]
    if len(spans) > _WHOLE_UP_TO:
        spans = [(due, read) for due, read in spans if of_truth.keys() & due or of_predicted.keys() & read]
    rows = [
        TextRow(_pieces(truth, due, of_truth), _pieces(predicted, read, of_predicted))
        for due, read in spans[:_MOST_ROWS]
    ]
    return MarkedTexts(rows, len(starts) - len(rows))


def _row_starts(truth: Units, steps: list[Step]) -> list[tuple[int, int]]:
    """Places in the truth, each with the place in the prediction that is aligned with it."""
    cuts = np.array(list(_cuts(truth)), np.int64)
    inserted = np.searchsorted([i for step, i, _ in steps if step == "insert"], cuts)
    deleted = np.searchsorted([i for step, i, _ in steps if step == "delete"], cuts)
    return [(0, 0), *zip(cuts.tolist(), (cuts + inserted - deleted).tolist(), strict=True)]


def _cuts(units: Units) -> Iterator[int]:
    """After a word where possible. Chinese has no spaces to wait for."""
    between = _between(units)
    length = 0
    for position, unit in enumerate(units[:-1], 1):
        length += len(unit + between)
        if length >= (_ROW_LENGTH if between or unit == " " else _ROW_LENGTH * 1.5):
            yield position
            length = 0


def _between(units: Units) -> str:
    return "" if isinstance(units, str) else " "


def _pieces(units: Units, span: range, causes: dict[int, str]) -> list[Piece]:
    between = _between(units)
    pieces = []
    for cause, run in groupby(span[:_MOST_UNITS], causes.get):
        pieces.append(Piece(between.join(units[i] for i in run), cause))
        pieces.append(Piece(between, None))
    ending = " …" if len(span) > _MOST_UNITS else ""
    return [*pieces[:-1], Piece(ending, None)]  # in the place of the last separator
