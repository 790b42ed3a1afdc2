"""The steps that protocols share: discarding, pairing one to one, ranking, and their preconditions."""

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked
from rrcdata.core.findings import Log, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.groups import several
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Tally
from rrcdata.scoring.ranking import Ranking

DISCARDING = "A detection is discarded if more of it lies in one do-not-care region."  # describes dont_care_threshold


def kept_detections(pairs: Overlaps, cared: Mask, inside: Mask) -> Mask:
    """The detections that no single do-not-care region discards. `inside` says which pairs overlap enough to."""
    kept = np.ones(len(pairs.detection_area), bool)
    kept[pairs.detection[inside & ~cared[pairs.word]]] = False
    return kept


def one_to_one(pairs: Overlaps, *priority: Floats | Ints) -> Overlaps:
    """Take each pair whose word and detection are both free, in the order of the keys and then of the files."""
    order = np.lexsort(priority[::-1]) if priority else np.arange(len(pairs.word))
    words = pairs.word[order]
    detections = pairs.detection[order]
    chosen = ~several(words) & ~several(detections)
    contested = np.flatnonzero(~chosen)
    used_words = set()
    used_detections = set()
    rivals = zip(contested.tolist(), words[contested].tolist(), detections[contested].tolist(), strict=True)
    for i, word, detection in rivals:
        if word not in used_words and detection not in used_detections:
            chosen[i] = True
            used_words.add(word)
            used_detections.add(detection)
    return pairs.where(np.sort(order[chosen]))


def ranked_hits(paired: PairedLabels, tally: Tally) -> Ranking:
    """Ties go by the natural order of the pictures' ids, and within a picture by the order of its detections.

    So the order in which the pictures came plays no part. The scripts' unstable sort makes their AP vary there.
    """
    hit = marked(tally.matches.detection[tally.matches.correct], len(tally.kept))
    confidence = paired.found.regions.confidence.to_numpy(np.nan)[tally.kept]
    in_input_order = Ranking(confidence, hit[tally.kept], paired.found.owner[tally.kept])
    place = np.argsort(paired.truth.natural_order())
    return in_input_order.take(np.lexsort((place[in_input_order.picture], -confidence)))


def average_precision(paired: PairedLabels, tally: Tally) -> float:
    return ap_of_hits(ranked_hits(paired, tally).hit, int(tally.cared.sum()))


def ap_of_hits(hit: Mask, words: int) -> float:
    """The portal's AP, from whether each detection hits, the most confident first."""
    ranks = np.flatnonzero(hit) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / max(words, 1))


def has_confidences(paired: PairedLabels, log: Log) -> bool:
    scored = paired.found.regions.scored
    if scored.any():
        paired.found.flag_regions(log, "some-confidences", ~scored)
    return bool(scored.any() and scored.all())


def require(paired: PairedLabels, column: str, log: Log, *, of_predictions: bool = True) -> None:
    """Refuse to score texts or scripts that one side does not have."""
    _require_of(paired.truth, "word of the truth", column, log)
    if of_predictions:
        _require_of(paired.found, "prediction", column, log)


def _require_of(labels: Labels, what: str, column: str, log: Log) -> None:
    counted = ~labels.regions.ignore
    lacking = counted & ~getattr(labels.regions, column).present
    if lacking.any() and lacking.sum() == counted.sum():
        cure = "To score places only, use iou. If a column was misread, name the fields: ic15:fields=text."
        raise refusal("cannot-score", cause=f"this protocol needs {column}s, and no {what} has one", cure=cure)
    labels.flag_regions(log, "no-transcription", lacking, cause=f"without a {column}, which counts as an empty one")


def as_rectangles(paired: PairedLabels, log: Log, *, inclusive: bool) -> PairedLabels:
    """With inclusive pixels, a box reaches to the far side of its last row and column."""

    def rectangles(labels: Labels) -> Shapes:
        shapes = labels.regions.shapes
        labels.flag_regions(log, "bounding-rectangles", ~shapes.is_rectangle())
        bounds = shapes.bounds()
        if inclusive:
            bounds[:, 2:] += 1
        return Shapes.rectangles(np.nan_to_num(bounds))

    return paired.with_shapes(rectangles(paired.truth), rectangles(paired.found))


def everything_counts(paired: PairedLabels, log: Log) -> tuple[Mask, Mask]:
    """The words and detections of a protocol that has no do-not-care."""
    paired.truth.flag_regions(log, "dont-care-counted", ~paired.cared)
    return np.ones(len(paired.truth.regions), bool), np.ones(len(paired.found.regions), bool)
