"""Recall by the height, the length and the script of the words."""

from collections.abc import Iterator

import numpy as np

from rrcdata.core.arrays import Floats, ratio
from rrcdata.core.columns import Texts
from rrcdata.scoring.pairing import plain_texts
from rrcdata.scoring.properties import OF_REGIONS, in_order
from rrcdata.scoring.running import Run
from rrcdata.viewer.judging.formulas import by_region, keys_in
from rrcdata.viewer.judging.verdicts import Verdicts
from rrcdata.viewer.summary.accounts import RECALL_LOST, costs
from rrcdata.viewer.summary.sections import Bar, Bars
from rrcdata.viewer.summary.wording import number, percent

_TITLES = {"height": "text height, in pixels", "length": "text length, in characters", "script": "script"}


def recall_bars(run: Run, verdicts: Verdicts) -> Iterator[Bars]:
    """For each property that tells the words apart."""
    truth = run.paired.truth
    of_crops = bool((truth.pictures.kind == "word").all())
    if run.protocol.kind != "scene" and not of_crops:
        return
    earned, due = _credit(run, verdicts)
    texts = plain_texts(truth) if of_crops else run.paired.words
    for by, title in _TITLES.items():
        if by == "height" and of_crops and not truth.pictures.sized.all():  # opening every picture would take long
            continue
        cared = run.tally.cared
        bars = _bars(by, OF_REGIONS[by](truth, texts)[cared], earned[cared], due[cared])
        if len(bars) > (by != "height"):
            note = "Each bar leads to its words that have an error."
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


def _bars(by: str, values: Texts, earned: Floats, due: Floats) -> list[Bar]:
    known = values.present
    group = values[known].numbered()
    shares = ratio(np.bincount(group, earned[known]), np.bincount(group, due[known])).clip(0, 1).round(9)
    rows = zip(values[known].distinct(), shares.tolist(), np.bincount(group).tolist(), strict=True)
    bars = []
    for value, share, words in sorted(rows, key=lambda row: in_order(row[0])):
        label = value if by == "script" else value.replace("-", "–").replace("+", " and more")
        link = {"view": "words", "side": "truth", "outcome": "error", by: value}
        bars.append(Bar(label, share, f"{percent(share)} of {number(words)}", link if share < 1 else None))
    return bars
