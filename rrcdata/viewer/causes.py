"""Why each word and detection went wrong, under any protocol."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, Objects, marked, present, ratio
from rrcdata.core.findings import Log
from rrcdata.geometry.heights import HEIGHTS, text_heights
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.protocol import Matches, Tally, f_measure
from rrcdata.scoring.running import Run


class Cause(NamedTuple):
    key: str
    name: str
    meaning: str


class HeightRange(NamedTuple):
    name: str
    found: int
    words: int


CAUSES = [
    Cause("missed", "Missed", "words with no detection near"),
    Cause("false", "False alarm", "detections that stand for no word"),
    Cause("loose", "Loose box", "words whose detection overlaps too little"),
    Cause("split", "Split", "words found in several pieces"),
    Cause("merged", "Merged", "words that share one detection"),
    Cause("wrong", "Wrong text", "words found, but with the wrong text or script"),
    Cause("switch", "Identity switch", "words found, but by another track than last time"),
]
NEAR = 0.1  # IoU from which an unmatched detection was an attempt at a word
TIGHT = 0.75  # the share of its credit that a match must earn; under tiou hardly any earns it all


@dataclass(frozen=True)
class Verdicts:
    """A cause, "ok" or "ignored" for each region, and the pairs that belong together, matched or not."""

    words: Objects
    detections: Objects
    pairs: list[tuple[int, int]]

    def count(self, cause: str) -> int:
        regions = self.detections if cause == "false" else self.words
        return int((regions == cause).sum())


def judge(run: Run) -> Verdicts:
    tally = run.tally
    if tally.edits:  # the errors belong to the whole text, and not to a region
        return Verdicts(_compared(tally.cared), _compared(tally.kept), [])
    words = np.where(tally.cared, "missed", "ignored").astype(object)
    detections = np.where(tally.kept, "false", "ignored").astype(object)
    verdicts = Verdicts(words, detections, [])
    _judge_matches(verdicts, tally)
    if run.protocol.kind == "scene":
        _judge_near_misses(verdicts, run.paired.overlaps(0.5), tally)
    if tally.causes is not None:
        known = present(tally.causes)
        words[known] = tally.causes[known]
    return verdicts


def _compared(counted: Mask) -> Objects:
    return np.where(counted, "compared", "ignored").astype(object)


def causes_under(run: Run) -> list[Cause]:
    """Those that can occur. A mask has no detections to judge, and only a video has tracks."""
    if run.protocol.kind == "pixels":
        return [cause for cause in CAUSES if cause.key in ("missed", "split", "merged")]
    return [cause for cause in CAUSES if cause.key != "switch" or run.protocol.unit == "video"]


def _judge_matches(verdicts: Verdicts, tally: Tally) -> None:
    matches = tally.matches
    every = np.ones(len(matches.word), bool)
    split = _several(matches.word, every)
    merged = _several(matches.detection, every)
    loose = ~every
    if tally.credit is not None:  # only what the protocol made it pay for is an error
        credit = tally.credit[matches.word].round(9)
        split &= credit < 1
        merged &= credit < 1
        loose = ~split & ~merged & (credit < TIGHT)
    _blame(verdicts, "ok", matches, matches.correct & ~split & ~merged & ~loose)
    _blame(verdicts, "loose", matches, matches.correct & loose)
    _blame(verdicts, "split", matches, matches.correct & split)
    _blame(verdicts, "merged", matches, matches.correct & merged & ~split)
    _blame(verdicts, "wrong", matches, ~matches.correct)


def _judge_near_misses(verdicts: Verdicts, near: Overlaps, tally: Tally) -> None:
    pieces = _unexplained(verdicts, near) & (near.precision > 0.5)
    _blame(verdicts, "split", near, _several(near.word, pieces))

    # A detection that matched one word may still be the reason why its neighbour was missed. It keeps its verdict.
    covering = tally.cared[near.word] & tally.kept[near.detection] & (near.recall > 0.5)
    judged = verdicts.detections != "false"
    earlier = verdicts.detections[judged]
    _blame(verdicts, "merged", near, _several(near.detection, covering) & (verdicts.words[near.word] == "missed"))
    verdicts.detections[judged] = earlier

    _blame(verdicts, "loose", near, _unexplained(verdicts, near) & (near.iou > NEAR))


def _blame(verdicts: Verdicts, cause: str, pairs: Matches | Overlaps, mask: Mask) -> None:
    words = pairs.word[mask]
    detections = pairs.detection[mask]
    verdicts.words[words] = cause
    verdicts.detections[detections] = cause
    verdicts.pairs.extend(zip(words.tolist(), detections.tolist(), strict=True))


def _unexplained(verdicts: Verdicts, pairs: Overlaps) -> Mask:
    both: Mask = (verdicts.words[pairs.word] == "missed") & (verdicts.detections[pairs.detection] == "false")
    return both


def _several(region: Ints, mask: Mask) -> Mask:
    """Of the pairs where the mask holds, those that share their region with another."""
    repeated: Mask = mask & (np.bincount(region, mask)[region] > 1)
    return repeated


def recall_by_height(run: Run) -> list[HeightRange]:
    """Only the ranges that have words."""
    cared = run.tally.cared
    matches = run.tally.matches
    found = marked(matches.word[matches.correct], len(cared))
    bins = np.digitize(text_heights(run.paired.truth.regions.shapes).round(6), HEIGHTS[1:])
    names = [f"{low}–{high}" for low, high in pairwise(HEIGHTS)] + [f"{HEIGHTS[-1]} and more"]
    ranges = []
    for i, name in enumerate(names):
        words = cared & (bins == i)
        if words.any():
            ranges.append(HeightRange(name, int((found & words).sum()), int(words.sum())))
    return ranges


def precision_recall(run: Run) -> dict[str, Floats] | None:
    """`threshold`, `precision`, `recall` and `hmean` when only detections from each confidence on are kept."""
    if run.protocol.kind != "scene" or not run.tally.kept.any() or not run.paired.found.regions.scored.all():
        return None
    if run.protocol.pooled or getattr(run.options, "confidences", False):
        return _curve_from_ranking(run)
    return _curve_by_rescoring(run) if "recall" in run.metrics else None


def _curve_from_ranking(run: Run) -> dict[str, Floats]:
    """Where matching goes by confidence, dropping the weakest detections changes no other match."""
    confidence, hit, _ = run.ranked_hits
    last_of_equals = np.flatnonzero(np.append(np.diff(confidence) != 0, True))
    hits = np.cumsum(hit)[last_of_equals]
    figures = f_measure(hits / (last_of_equals + 1), ratio(hits, run.tally.cared.sum()))
    return {"threshold": confidence[last_of_equals], **figures}


def _curve_by_rescoring(run: Run) -> dict[str, Floats]:
    found = run.paired.found
    confidence = found.regions.confidence.to_numpy(np.nan)
    steps = 40 if len(confidence) < 10_000 else 8
    quantiles = np.quantile(confidence[run.tally.kept], np.linspace(0, 1, steps), method="lower")
    thresholds = np.unique(quantiles)[::-1]
    prefix = run.ranking.removesuffix("hmean") if run.ranking.endswith("hmean") else ""
    precision = []
    recall = []
    for threshold in thresholds:
        paired = replace(run.paired, found=found.keep_regions(confidence >= threshold))
        tally = run.protocol.score(paired, run.options, Log())
        metrics = Run(run.protocol, run.options, paired, tally).metrics
        precision.append(metrics[prefix + "precision"])
        recall.append(metrics[prefix + "recall"])
    return {"threshold": thresholds, **f_measure(np.array(precision), np.array(recall))}
