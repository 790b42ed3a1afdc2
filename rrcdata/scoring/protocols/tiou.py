"""TIoU: the IoU pairing, with each match weighed by how tight it is."""

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, ratio
from rrcdata.core.findings import Log
from rrcdata.geometry.polygons import even_odd
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Protocol, Tally, f_measure, of_credits, of_matches
from rrcdata.scoring.protocols.iou import Pairing, Thresholds, pair_first

FREE_SHARE = 0.01


def _weight(share: Floats) -> Floats:
    return np.where(share <= FREE_SHARE, 1.0, 1 - share)


def _intruding(pairing: Pairing) -> Floats:
    """For each match, the detection's area on other truth boxes, do-not-care ones too, and off its own word."""
    pairs, everything = pairing.pairs, pairing.overlaps
    match = np.full(len(pairing.kept), -1)
    match[pairs.detection] = np.arange(len(pairs.word))
    others = everything.where(match[everything.detection] >= 0)
    others = others.where(others.word != pairs.word[match[others.detection]])
    words, detections = pairing.paired.truth.regions.shapes, pairing.paired.found.regions.shapes
    covered = np.full(len(pairs.word), shapely.Polygon(), object)
    for i, other in zip(match[others.detection].tolist(), even_odd(words.take(others.word)), strict=True):
        covered[i] = shapely.union(covered[i], other)
    index, areas = np.unique(match[others.detection]), np.zeros(len(pairs.word))
    inside = shapely.intersection(covered[index], even_odd(detections.take(pairs.detection[index])))
    areas[index] = shapely.area(shapely.difference(inside, even_odd(words.take(pairs.word[index]))))
    return areas


def _tiou(paired: PairedLabels, options: Thresholds, log: Log) -> Tally:
    pairing = pair_first(paired, paired.cared, options, exact_at=[1 - FREE_SHARE])
    pairs = pairing.pairs
    word_area = pairs.word_area[pairs.word]
    credits = {
        "siou_sum": pairs.iou,
        "tiou_recall_sum": pairs.iou * _weight(ratio(word_area - pairs.shared, word_area)),  # in this form: 1% is free
        "tiou_precision_sum": pairs.iou * _weight(ratio(_intruding(pairing), pairs.detection_area[pairs.detection])),
    }
    sums = {name: paired.truth.per_picture(values, pairs.word) for name, values in credits.items()}
    tally = pairing.tally()
    return Tally(tally.counts | sums, tally.cared, tally.kept, tally.matches)


def _ratios(counts: Counts) -> dict[str, Floats]:
    plain = f_measure(
        ratio(counts["siou_sum"], counts["det_care"]), ratio(counts["siou_sum"], counts["gt_care"]), "siou_"
    )
    return of_credits(counts, "tiou_") | plain | of_matches(counts)


TIOU = Protocol(
    name="tiou",
    summary="tightness-aware IoU: cutting a word, or covering its neighbours, costs",
    verified="scores from the authors' scripts",
    options=Thresholds,
    score=_tiou,
    ratios=_ratios,
    ranking="tiou_hmean",
)
