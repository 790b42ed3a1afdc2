"""The table of causes, with totals that equal the score's own counts."""

from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.scoring.running import Run
from rrcdata.scoring.sums import Groups
from rrcdata.viewer.judging.causes import Cause
from rrcdata.viewer.judging.formulas import by_group
from rrcdata.viewer.judging.verdicts import Verdicts
from rrcdata.viewer.summary import accounts
from rrcdata.viewer.summary.accounts import Equals
from rrcdata.viewer.summary.cells import count_cell, name_cell
from rrcdata.viewer.summary.sections import Cell, Table
from rrcdata.viewer.summary.wording import number

_MATCHED_ANYWAY = ("partial", "switch")
_UNITS_OF_CREDIT = {
    "chars_gt": "What is lost is counted in characters.",
    "images": "What is lost is counted in pictures, since each weighs the same.",
}


class _Side(NamedTuple):
    heading: str
    name: str  # in a link
    counts: Any  # by cause


class _Cost(NamedTuple):
    heading: str
    total: str
    parts: Any  # by cause


def cause_table(run: Run, verdicts: Verdicts) -> Table:
    sides = _sides(run, verdicts)
    groups = Groups(verdicts.words, verdicts.detections, len(verdicts.causes))
    costs = [_Cost(cost.heading, cost.total, by_group(cost.part, run, groups)) for cost in accounts.costs(run)]

    def total(name: str, causes: Mask, equals: Equals, *, is_whole: bool = False) -> list[Cell]:
        counts = [
            Cell(number(side.counts[causes].sum().item()), detail=formula)
            for side, formula in zip(sides, equals, strict=False)
        ]
        lost = [Cell(number(cost.parts[causes].sum().item()), detail=cost.total if is_whole else "") for cost in costs]
        return [Cell(name), *counts, *lost]

    errors = verdicts.with_outcome("error")
    unmatched = errors & ~verdicts.with_keys(_MATCHED_ANYWAY)
    equals = accounts.unmatched(run)
    if equals.words and (unmatched != errors).any():
        totals = [total("Unmatched", unmatched, equals), total("All errors", errors, Equals())]
    else:
        totals = [total("All errors", errors, equals)]
    totals.append(total("All that count", ~verdicts.with_outcome("ignored"), accounts.counted(run), is_whole=True))

    *rows, ignored = (_row(run, cause, position, sides, costs) for position, cause in enumerate(verdicts.causes))
    headings = ["Cause", *(side.heading for side in sides), *(cost.heading for cost in costs)]
    title = f"Errors by cause, under {run.protocol.name}"
    return Table(title=title, headings=headings, rows=rows, totals=[*totals, ignored], note=_note(run))


def _sides(run: Run, verdicts: Verdicts) -> list[_Side]:
    words = np.bincount(verdicts.words, minlength=len(verdicts.causes))
    detections = np.bincount(verdicts.detections, minlength=len(verdicts.causes))
    if run.protocol.kind == "pixels":  # a mask has no regions
        return [_Side("Characters", "truth", words)]
    predicted = "Detections" if run.protocol.kind == "scene" else "Answers"
    return [_Side("Words", "truth", words), _Side(predicted, "predicted", detections)]


def _row(run: Run, cause: Cause, position: int, sides: list[_Side], costs: list[_Cost]) -> list[Cell]:
    cells = [name_cell(cause)]
    for side, formula in zip(sides, accounts.of_cause(cause.key, run), strict=False):
        count = side.counts[position].item()
        link = {"view": "words", "cause": cause.key, "side": side.name}
        cells.append(count_cell(count, link, formula))
    return cells + [Cell(number(cost.parts[position].item())) for cost in costs]


def _note(run: Run) -> str:
    counts = run.tally.counts
    if "gt_pixels" in counts:
        return "The score counts pixels. A character is missed here if the mask lacks most of the text in its box."
    sentences = ["Each region has exactly one cause. Below a number stand the metrics that it equals."]
    sentences += [unit for key, unit in _UNITS_OF_CREDIT.items() if key in counts]
    if run.tally.credit is not None and not run.protocol.allows_splits:
        sentences.append("A match that earns three quarters of its credit is correct, and still loses the rest.")
    if run.tally.videos:
        sentences.append("A word counts once in each frame.")
    return " ".join(sentences)
