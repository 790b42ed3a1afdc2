"""Why each word and detection went wrong, under any protocol."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, Objects, ratio
from rrcdata.core.findings import Log
from rrcdata.core.shapes import Shapes
from rrcdata.scoring.matching import ranked_hits
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import f_measure
from rrcdata.scoring.running import Run

# Key, name, and what it counts.
CAUSES = [
    ("missed", "Missed", "words with no detection near"),
    ("false", "False alarm", "detections that stand for no word"),
    ("loose", "Loose box", "words whose detection overlaps too little"),
    ("split", "Split", "words found in several pieces"),
    ("merged", "Merged", "words that share one detection"),
    ("wrong", "Wrong text", "words found, but with the wrong text or script"),
]
HEIGHTS = [0, 12, 16, 24, 32, 48, 96]
NEAR = 0.1  # IoU from which an unmatched detection was an attempt at a word


@dataclass(frozen=True)
class Verdicts:
    """A cause, "ok" or "ignored" for each region, and the pairs that belong together, matched or not."""

    words: Objects
    detections: Objects
    pairs: list[tuple[int, int]]

    def count(self, cause: str) -> int:
        return int(((self.detections if cause == "false" else self.words) == cause).sum())


def judge(run: Run) -> Verdicts:
    tally, (word, detection, correct) = run.tally, run.tally.matches
    words = np.where(tally.cared, "missed", "ignored").astype(object)
    detections = np.where(tally.kept, "false", "ignored").astype(object)
    pairs: list[tuple[int, int]] = []

    def blame(cause: str, word: Ints, detection: Ints, mask: Mask) -> None:
        words[word[mask]], detections[detection[mask]] = cause, cause
        pairs.extend(zip(word[mask].tolist(), detection[mask].tolist(), strict=True))

    def several(index: Ints, mask: Mask) -> Mask:
        repeated: Mask = mask & (np.bincount(index, mask)[index] > 1)
        return repeated

    every = np.ones(len(word), bool)
    split, merged = several(word, every), several(detection, every)
    for cause, mask in [
        ("ok", correct & ~split & ~merged),
        ("split", correct & split),
        ("merged", correct & merged & ~split),
        ("wrong", ~correct),
    ]:
        blame(cause, word, detection, mask)
    if run.protocol.kind == "scene":
        near = run.paired.overlaps(0.5)

        def free() -> Mask:
            unexplained: Mask = (words[near.word] == "missed") & (detections[near.detection] == "false")
            return unexplained

        blame("split", near.word, near.detection, several(near.word, free() & (near.precision > 0.5)))
        # A detection that matched one word may still be the reason why its neighbour was missed.
        covering = several(near.detection, tally.cared[near.word] & tally.kept[near.detection] & (near.recall > 0.5))
        matched = detections.copy()
        blame("merged", near.word, near.detection, covering & (words[near.word] == "missed"))
        detections[:] = np.where(matched == "false", detections, matched)
        blame("loose", near.word, near.detection, free() & (near.iou > NEAR))
    return Verdicts(words, detections, pairs)


def text_heights(shapes: Shapes) -> Floats:
    """The short side of the rectangle with each outline's area and perimeter, which holds for curved text too."""
    half = shapes.reduce(np.add, np.linalg.norm(shapes.xy[shapes.following()] - shapes.xy, axis=1), 0.0) / 2
    heights: Floats = (half - np.sqrt(np.maximum(half**2 - 4 * np.abs(shapes.signed_areas()), 0))) / 2
    return heights


def recall_by_height(run: Run) -> list[tuple[str, int, int]]:
    """For each range of heights that has words: its name, the words found, and all its words."""
    cared, matches = run.tally.cared, run.tally.matches
    found = np.bincount(matches.word[matches.correct], minlength=len(cared)) > 0
    bins = np.digitize(text_heights(run.paired.truth.regions.shapes).round(6), HEIGHTS[1:])
    names = [f"{low}–{high}" for low, high in pairwise(HEIGHTS)] + [f"{HEIGHTS[-1]} and more"]
    rows = [
        (name, int((found & cared & (bins == i)).sum()), int((cared & (bins == i)).sum()))
        for i, name in enumerate(names)
    ]
    return [row for row in rows if row[2]]


def precision_recall(run: Run) -> dict[str, Floats] | None:
    """`threshold`, `precision`, `recall` and `hmean` when only detections from each confidence on are kept."""
    regions = run.paired.found.regions
    if run.protocol.kind != "scene" or not run.tally.kept.any() or not regions.scored.all():
        return None
    if getattr(run.options, "confidences", False):  # sorted matching: dropping the weakest changes no other match
        confidence, hit, _ = ranked_hits(run.paired, run.tally)
        last = np.flatnonzero(np.append(np.diff(confidence) != 0, True))
        hits = np.cumsum(hit)[last]
        return {"threshold": confidence[last], **f_measure(hits / (last + 1), ratio(hits, run.tally.cared.sum()))}
    steps = 40 if len(regions) < 10_000 else 8
    thresholds = np.unique(
        np.quantile(regions.confidence.to_numpy(np.nan)[run.tally.kept], np.linspace(0, 1, steps), method="lower")
    )[::-1]
    prefix, rows = run.ranking.removesuffix("hmean") if run.ranking.endswith("hmean") else "", []
    for threshold in thresholds:
        paired = PairedLabels(
            run.paired.truth,
            run.paired.found.keep_regions(regions.confidence.to_numpy(np.nan) >= threshold),
            run.paired.missing,
        )
        metrics = Run(run.protocol, run.options, paired, run.protocol.score(paired, run.options, Log())).metrics
        rows.append((metrics[prefix + "precision"], metrics[prefix + "recall"]))
    precision, recall = np.array(rows).T
    return {"threshold": thresholds, **f_measure(precision, recall)}
