"""TIoU: the IoU pairing, with each match weighed by how tight it is."""

from dataclasses import replace

import numpy as np
import shapely

from rrcdata.core.arrays import Floats, ratio
from rrcdata.core.findings import Log
from rrcdata.geometry.polygons import even_odd
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Protocol, Tally, f_measure, lost_credit, of_credits, of_matches
from rrcdata.scoring.protocols.iou import Pairing, Thresholds, pair_first
from rrcdata.scoring.sums import over_words

FREE_SHARE = 0.01


def _weight(share: Floats) -> Floats:
    return np.where(share <= FREE_SHARE, 1.0, 1 - share)


def _intruding(pairing: Pairing) -> Floats:
    """For each match, the detection's area on other truth boxes, do-not-care ones too, and off its own word."""
    pairs = pairing.pairs
    words = pairing.paired.truth.regions.shapes
    detections = pairing.paired.found.regions.shapes
    match_of = np.full(len(detections), -1)
    match_of[pairs.detection] = np.arange(len(pairs.word))
    others = pairing.overlaps.where(match_of[pairing.overlaps.detection] >= 0)
    others = others.where(others.word != pairs.word[match_of[others.detection]])

    neighbours = np.full(len(pairs.word), shapely.Polygon(), object)
    for match, other in zip(match_of[others.detection].tolist(), even_odd(words.take(others.word)), strict=True):
        neighbours[match] = shapely.union(neighbours[match], other)
    index = np.unique(match_of[others.detection])
    covered = shapely.intersection(neighbours[index], even_odd(detections.take(pairs.detection[index])))
    areas = np.zeros(len(pairs.word))
    areas[index] = shapely.area(shapely.difference(covered, even_odd(words.take(pairs.word[index]))))
    return areas


def _tiou(paired: PairedLabels, options: Thresholds, log: Log) -> Tally:
    pairing = pair_first(paired, paired.cared, options, exact_at=[1 - FREE_SHARE])
    pairs = pairing.pairs
    word_area = pairs.word_area[pairs.word]
    cut_off = ratio(word_area - pairs.shared, word_area)  # in this form, exactly 1% is free
    intruding = ratio(_intruding(pairing), pairs.detection_area[pairs.detection])
    credits = {
        "siou_sum": pairs.iou,
        "tiou_recall_sum": pairs.iou * _weight(cut_off),
        "tiou_precision_sum": pairs.iou * _weight(intruding),
    }
    sums = {name: over_words(values, pairs.word) for name, values in credits.items()}
    credit = np.zeros(len(paired.truth.regions))
    credit[pairs.word] = np.minimum(credits["tiou_recall_sum"], credits["tiou_precision_sum"])
    return replace(pairing.tally(None, ranked=False, **sums), credit=credit)


def _ratios(counts: Counts) -> dict[str, Floats]:
    siou_precision = ratio(counts["siou_sum"], counts["det_care"])
    siou_recall = ratio(counts["siou_sum"], counts["gt_care"])
    return of_credits(counts, "tiou_") | f_measure(siou_precision, siou_recall, "siou_") | of_matches(counts)


TIOU = Protocol(
    name="tiou",
    summary="Tightness-aware IoU: a match earns less if it cuts off part of the word or covers its neighbours",
    verified="scores from the authors' scripts",
    options=Thresholds,
    score=_tiou,
    in_any_unit=True,
    lost=lambda figures: lost_credit(figures, "tiou_"),
    ratios=_ratios,
    ranking="tiou_hmean",
    slowness=4,
)
