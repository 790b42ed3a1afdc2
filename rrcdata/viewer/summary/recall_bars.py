"""Recall by the height, the length and the script of the words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Mask, ratio
from rrcdata.core.columns import Texts
from rrcdata.scoring.properties import OF_REGIONS, in_order
from rrcdata.scoring.running import Run
from rrcdata.viewer.judging.formulas import by_region, keys_in
from rrcdata.viewer.judging.texts import compared_texts
from rrcdata.viewer.judging.verdicts import Verdicts
from rrcdata.viewer.summary.accounts import RECALL_LOST, costs
from rrcdata.viewer.summary.sections import Bar, Bars
from rrcdata.viewer.summary.wording import number, percent, range_label

_TITLES = {"height": "text height, in pixels", "length": "text length, in characters", "script": "script"}


class _Words(NamedTuple):
    """Those that count."""

    earned: Floats
    due: Floats  # what each could have earned
    faulty: Mask


def recall_bars(run: Run, verdicts: Verdicts) -> Iterator[Bars]:
    """By height, and by each other property that tells the words apart."""
    truth = run.paired.truth
    of_crops = truth.pictures.are_crops
    if run.protocol.kind != "scene" and not of_crops:
        return
    cared = run.tally.cared
    earned, due = _credit(run, verdicts)
    words = _Words(earned[cared], due[cared], verdicts.with_outcome("error")[verdicts.words[cared]])
    texts = compared_texts(run)[0].or_else("")
    for by, title in _TITLES.items():
        if by == "height" and of_crops and not truth.pictures.sized.all():  # opening every picture would take long
            continue
        bars = _bars(by, OF_REGIONS[by](truth, texts)[cared], words)
        if len(bars) > 1 or (bars and by == "height"):
            note = "A bar leads to those of its words that have an error."
            yield Bars(title=f"{'Accuracy' if of_crops else 'Recall'} by {title}", bars=bars, note=note)


def _credit(run: Run, verdicts: Verdicts) -> tuple[Floats, Floats]:
    """What each word earned, and what it could have."""
    lost = next((cost.total for cost in costs(run) if cost.heading == RECALL_LOST and not cost.shared_out), None)
    if lost:
        due = by_region(keys_in(lost)[0], run).words
        return due - by_region(lost, run).words, due
    found = verdicts.with_keys(["ok", "switch"])[verdicts.words]
    earned = found.astype(np.float64) if run.tally.credit is None else run.tally.credit
    return earned, np.ones(len(earned))


def _bars(by: str, values: Texts, words: _Words) -> list[Bar]:
    group = values.numbered()  # the unknown comes last, and gets no bar
    sizes = np.bincount(group)
    earned, due, faulty = (np.bincount(group, column) for column in words)
    shares = ratio(earned, due).clip(0, 1).round(9).tolist()
    bars = {}
    for i, value in enumerate(values[values.present].distinct()):
        label = value if by == "script" else range_label(value)
        link = {"view": "words", "side": "truth", "outcome": "error", by: value} if faulty[i] else None
        bars[value] = Bar(label, shares[i], f"{percent(shares[i])} of {number(int(sizes[i]))}", link)
    return [bars[value] for value in sorted(bars, key=in_order)]
