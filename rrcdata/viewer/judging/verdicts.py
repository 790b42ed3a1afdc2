"""One cause for each word and each detection of a run."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, Objects, present
from rrcdata.scoring.edits import Edits
from rrcdata.scoring.groups import several
from rrcdata.scoring.running import Run
from rrcdata.viewer.judging.blame import Blame
from rrcdata.viewer.judging.causes import Cause, region_causes, with_outcome
from rrcdata.viewer.judging.formulas import by_region
from rrcdata.viewer.judging.near_misses import judge_near_misses

TIGHT = 0.75  # the share of its credit that a match must earn where that goes by area, since hardly any earns it all


@dataclass(frozen=True, eq=False)
class Verdicts:
    causes: list[Cause]  # those that can occur
    words: Ints  # for each region of the truth, its position in `causes`
    detections: Ints
    pairs: tuple[Ints, Ints]  # the words and detections that belong together, matched or not; by word

    def with_outcome(self, outcome: str) -> Mask:
        """For each cause. Index it by `words` or `detections` for a mask of regions."""
        return with_outcome(self.causes, outcome)

    def with_keys(self, keys: Iterable[str]) -> Mask:
        """For each cause, whether it has one of these keys."""
        return np.isin([cause.key for cause in self.causes], list(keys))


def judge(run: Run) -> Verdicts:
    tally = run.tally
    causes = region_causes(run)
    blame = Blame([cause.key for cause in causes], len(tally.cared), len(tally.kept))
    if tally.edits:
        _judge_texts(blame, run, tally.edits)
    else:
        blame.on_words("missed", tally.cared)
        _judge_matches(blame, run)
    blame.on_words("ignored", ~tally.cared)
    blame.on_detections("ignored", ~tally.kept)
    if run.protocol.kind == "scene":
        judge_near_misses(blame, run)
    if tally.causes is not None:
        _take_over(blame, run, tally.causes)
    return Verdicts(causes, blame.words, blame.detections, blame.pairs())


def _judge_texts(blame: Blame, run: Run, edits: Edits) -> None:
    """A crop's regions share its verdict. The errors of a scene belong to its whole text, and not to a region."""
    truth = run.paired.truth
    found = run.paired.found
    tally = run.tally
    crops = truth.pictures.kind == "word"
    faulty = np.bincount(edits.picture, minlength=len(crops)) > 0
    has_words = truth.per_picture(tally.cared) > 0
    answered = found.per_picture(tally.kept) > 0
    of_pictures = {
        "compared": ~crops,
        "ok": crops & ~faulty,
        "wrong": crops & faulty & has_words & answered,
        "missed": crops & faulty & ~answered,
        "false": crops & faulty & ~has_words,
    }
    for key, pictures in of_pictures.items():
        blame.on_words(key, tally.cared & pictures[truth.owner])
        blame.on_detections(key, tally.kept & pictures[found.owner])
    blame.join(tally.matches, np.ones(len(tally.matches.word), bool))


def _judge_matches(blame: Blame, run: Run) -> None:
    matches = run.tally.matches
    if run.protocol.kind == "word":  # an empty truth needs no answer
        blame.on_words("ok", by_region("correct", run).words > 0)
    else:
        blame.on_detections("false", run.tally.kept)
    blame.on_pairs("ok", matches, matches.correct)
    if run.tally.credit is not None:
        _judge_credit(blame, run, run.tally.credit[matches.word].round(9))
    blame.on_pairs("wrong", matches, ~matches.correct)
    if "duplicates" in run.tally.counts:
        blame.on_detections("duplicate", by_region("duplicates", run).detections > 0)


def _judge_credit(blame: Blame, run: Run, credit: Floats) -> None:
    """Only what the protocol made a match pay for is an error. `credit` is for each match."""
    matches = run.tally.matches
    costly = credit < (1 if run.protocol.allows_splits else TIGHT)
    blame.on_pairs("wrong" if run.protocol.reads_texts(run.options) else "partial", matches, costly)
    blame.on_pairs("merged", matches, costly & several(matches.detection))
    blame.on_pairs("split", matches, costly & several(matches.word))


def _take_over(blame: Blame, run: Run, causes: Objects) -> None:
    """The causes of words that only the protocol knows. A matched detection goes with its word."""
    known = present(causes)
    matches = run.tally.matches
    for key in set(causes[known].tolist()):
        words = causes == key
        blame.on_words(key, words)
        blame.on_pairs(key, matches, words[matches.word])
