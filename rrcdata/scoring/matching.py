"""The steps that protocols share: discarding, pairing one to one, ranking, and their preconditions."""

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.findings import Log, refusal
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Tally


def kept_detections(pairs: Overlaps, cared: Mask, inside: Mask) -> Mask:
    """The detections that no single do-not-care region discards. `inside` says which pairs overlap enough to."""
    kept = np.ones(len(pairs.detection_area), bool)
    kept[pairs.detection[inside & ~cared[pairs.word]]] = False
    return kept


def one_to_one(pairs: Overlaps, *priority: Floats | Ints) -> Overlaps:
    """Take each pair whose word and detection are both free, in the order of the keys and then of the files."""
    order = np.lexsort(priority[::-1]) if priority else np.arange(len(pairs.word))
    word, detection = pairs.word[order], pairs.detection[order]
    chosen = (np.bincount(word)[word] == 1) & (np.bincount(detection)[detection] == 1)
    contested = np.flatnonzero(~chosen)
    used_words, used_detections = set(), set()
    for i, w, d in zip(contested.tolist(), word[contested].tolist(), detection[contested].tolist(), strict=True):
        if w not in used_words and d not in used_detections:
            chosen[i] = True
            used_words.add(w)
            used_detections.add(d)
    return pairs.where(np.sort(order[chosen]))


def ranked_hits(paired: PairedLabels, tally: Tally) -> tuple[Floats, Mask, Ints]:
    """The kept detections' confidences, descending; whether each is a correct match; and its picture.

    Ties stay in input order. The scripts' unstable sort makes their AP vary there from one Python to the next.
    """
    hit = np.zeros(len(tally.kept), bool)
    hit[tally.matches.detection[tally.matches.correct]] = True
    confidence = paired.found.regions.confidence.to_numpy(np.nan)[tally.kept]
    order = np.argsort(-confidence, kind="stable")
    return confidence[order], hit[tally.kept][order], paired.found.owner[tally.kept][order]


def average_precision(paired: PairedLabels, tally: Tally) -> float:
    ranks = np.flatnonzero(ranked_hits(paired, tally)[1]) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / max(tally.cared.sum(), 1))


def has_confidences(paired: PairedLabels, log: Log) -> bool:
    scored = paired.found.regions.scored
    if scored.any():
        paired.found.flag_regions(log, "some-confidences", ~scored)
    return bool(scored.any() and scored.all())


def require(paired: PairedLabels, column: str, log: Log, *, of_predictions: bool = True) -> None:
    """Refuse to score texts or scripts that one side does not have."""
    sides = [(paired.truth, "word of the truth"), (paired.found, "prediction")]
    for labels, what in sides if of_predictions else sides[:1]:
        lacking = ~getattr(labels.regions, column).present & ~labels.regions.ignore
        if lacking.any() and lacking.sum() == (~labels.regions.ignore).sum():
            cure = "To score places only, use iou. If a column was misread, name the fields: ic15:fields=text."
            raise refusal("cannot-score", cause=f"this protocol needs {column}s, and no {what} has one", cure=cure)
        labels.flag_regions(log, "no-transcription", lacking, cause=f"without a {column}, which counts as an empty one")


def as_rectangles(paired: PairedLabels, log: Log, *, inclusive: bool) -> PairedLabels:
    """With inclusive pixels, a box reaches to the far side of its last row and column."""
    boxes = []
    for labels in (paired.truth, paired.found):
        shapes = labels.regions.shapes
        labels.flag_regions(log, "bounding-rectangles", ~shapes.is_rectangle())
        boxes.append(Shapes.rectangles(np.nan_to_num(shapes.bounds() + np.array([0, 0, 1, 1]) * inclusive)))
    return paired.with_shapes(*boxes)


def everything_counts(paired: PairedLabels, log: Log) -> tuple[Mask, Mask]:
    """The words and detections of a protocol that has no do-not-care."""
    paired.truth.flag_regions(log, "dont-care-counted", ~paired.cared)
    return np.ones(len(paired.truth.regions), bool), np.ones(len(paired.found.regions), bool)
