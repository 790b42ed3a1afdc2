"""Lines scored against words, or words against lines, by a protocol that matches one to one."""

from typing import NamedTuple

from rrcdata.core.arrays import Mask
from rrcdata.core.codes import CODES
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import LEVELS, Labels
from rrcdata.scoring.answers import written
from rrcdata.scoring.pairing import PairedLabels

_AS_IN_LINES = 0.2  # from this share of texts with a space in them
_AS_IN_WORDS = 0.05  # up to this share
_OWN_LINES = (
    " If the predictions have lines too, score those that `rrcdata convert PRED lines.parquet --level line` keeps."
)


class _Look(NamedTuple):
    """What one side's regions are like."""

    level: str | None  # that of most of them
    spaced: float | None  # the share of their texts that hold a space, if there are texts

    @staticmethod
    def of(labels: Labels, scored: Mask) -> "_Look":
        levels = labels.regions.level
        stated = {name: int((scored & (levels == name)).sum()) for name in levels.distinct()}
        texts = labels.regions.text[scored & written(labels)]
        spaced = texts.where(lambda text: len(text.split()) > 1, among=texts.matches(r"[\s\pZ]"))
        commonest = max(stated, key=stated.__getitem__) if scored.any() else None
        return _Look(commonest, spaced.mean() if len(texts) else None)


def flag_other_cuts(paired: PairedLabels, log: Log) -> None:
    """Warns if the two sides cut the text into different pieces. The score stays the official one."""
    truth = _Look.of(paired.truth, paired.cared)
    found = _Look.of(paired.found, ~paired.found.regions.ignore)
    if truth.level and found.level and truth.level != found.level:
        sign = f"the predictions are {found.level}s, and the truth has {truth.level}s"
        larger = LEVELS.index(found.level) < LEVELS.index(truth.level)
        _warn(paired, sign, None, log, larger=larger)
    elif truth.spaced is not None and found.spaced is not None:
        fewer, more = sorted([truth.spaced, found.spaced])
        if fewer <= _AS_IN_WORDS and more >= _AS_IN_LINES:
            larger = found.spaced > truth.spaced
            ours, theirs = ("lines", "words") if larger else ("words", "lines")
            shares = f"{found.spaced:.0%} of the predicted texts hold a space, and {truth.spaced:.0%} of the true ones"
            sign = f"the predictions look like {ours}, and the truth like {theirs}"
            may_have_lines = not larger and found.level == "word" and not truth.level
            _warn(paired, sign, shares, log, larger=larger, more=_OWN_LINES if may_have_lines else "")


def _warn(paired: PairedLabels, sign: str, detail: str | None, log: Log, *, larger: bool, more: str = "") -> None:
    punished = "joining what the truth keeps apart" if larger else "splitting what the truth keeps together"
    cause = f"{sign}, so a one-to-one score punishes them for {punished}, even where every letter is right"
    source = next(iter(paired.found.sources), None)
    places = [Place(source, detail=detail)] if source or detail else []
    log.add("lines-against-words", *places, cause=cause, cure=CODES["lines-against-words"].cure + more)
