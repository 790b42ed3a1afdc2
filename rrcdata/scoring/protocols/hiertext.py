"""HierText's evaluator: words as polygons, lines and paragraphs as the pixels of their words, and panoptic quality."""

from dataclasses import replace
from typing import Literal

import numpy as np
import shapely
from pydantic import Field, ValidationInfo, field_validator

from rrcdata.core.arrays import Floats, ratio
from rrcdata.core.findings import Log
from rrcdata.core.options import Options
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import MARGIN, Overlaps, overlaps
from rrcdata.geometry.polygons import convex_quads, made_valid
from rrcdata.scoring.groups import best_of_each, several
from rrcdata.scoring.levels import of_level
from rrcdata.scoring.matching import kept_detections, require
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally, denominators, f_measure, lost_credit
from rrcdata.scoring.protocols.hiertext_masks import mask_overlaps, refuse_too_few_points
from rrcdata.scoring.sums import Sum, over_words

_THRESHOLD = 0.5  # of a match, and of the share that a do-not-care region needs to discard a prediction
_EPSILON = 1e-5  # the script adds it to some denominators, and it decides the cases of exactly one half


class HierTextOptions(Options):
    level: Literal["word", "line", "paragraph"] = Field("word", description="What is scored. `--level` sets it too.")
    e2e: bool = Field(False, description="Also compare the texts, exactly. Paragraphs have none.")
    mask_stride: int = Field(
        1, ge=1, le=1024, description="Keep every n-th row and column of each mask. Papers must use 1."
    )

    @field_validator("e2e")
    @classmethod
    def _needs_texts(cls, e2e: bool, info: ValidationInfo) -> bool:
        if e2e and info.data.get("level") == "paragraph":
            raise ValueError("paragraphs have no texts, so it needs level=word or level=line")
        return e2e


def _score(paired: PairedLabels, options: HierTextOptions, log: Log) -> Tally:
    refuse_too_few_points(paired)
    if options.e2e:
        require(paired, "text", log)
    if options.level == "word":
        pairs = _word_overlaps(paired)
        inside = pairs.shared / (pairs.detection_area[pairs.detection] + _EPSILON)
        iou = pairs.shared / (pairs.union + _EPSILON)
    else:
        pairs = mask_overlaps(paired, options.level, options.mask_stride, log)
        inside, iou = _single_precision_ratios(pairs)
    cared = ~paired.truth.regions.ignore
    kept = kept_detections(pairs, cared, inside >= _THRESHOLD)
    fit = np.flatnonzero((iou >= _THRESHOLD) & cared[pairs.word] & kept[pairs.detection])
    best_of_words = best_of_each(pairs.word[fit], iou[fit])
    best_of_detections = best_of_each(pairs.detection[fit], iou[fit])
    mutual = fit[np.intersect1d(best_of_words, best_of_detections, assume_unique=True)]
    matches = Matches.all_correct(pairs.where(mutual))

    counts = _sums(matches, iou[mutual])
    if options.e2e:
        words = paired.truth.regions.text[matches.word].or_else("")
        answers = paired.found.regions.text[matches.detection].or_else("")
        matches = matches._replace(correct=words == answers)
        counts |= _sums(matches, iou[mutual], "e2e_")
    return Tally.of(paired, counts | denominators(cared, kept), cared, kept, matches)


def _word_overlaps(paired: PairedLabels) -> Overlaps:
    words = paired.truth.regions.shapes
    detections = paired.found.regions.shapes
    pairs = overlaps(
        words, paired.truth.offsets, detections, paired.found.offsets, thresholds=[_THRESHOLD], fill=made_valid
    )
    pairs = replace(pairs, word_area=_mended_areas(words), detection_area=_mended_areas(detections))
    pairs = pairs.where((pairs.word_area[pairs.word] >= _EPSILON) & (pairs.detection_area[pairs.detection] >= _EPSILON))

    # Between rivals the last bit may decide, so they are measured as the script does it, and not by the fast path.
    near = pairs.iou > _THRESHOLD - MARGIN
    rivals = np.flatnonzero(several(pairs.word, near) | several(pairs.detection, near))
    outlines = (made_valid(words.take(pairs.word[rivals])), made_valid(detections.take(pairs.detection[rivals])))
    shared = pairs.shared.copy()
    shared[rivals] = shapely.area(shapely.intersection(*outlines))
    return replace(pairs, shared=shared)


def _mended_areas(shapes: Shapes) -> Floats:
    areas = np.abs(shapes.signed_areas())
    doubtful = np.flatnonzero(~convex_quads(shapes))
    areas[doubtful] = shapely.area(made_valid(shapes.take(doubtful)))
    return areas


def _single_precision_ratios(pairs: Overlaps) -> tuple[Floats, Floats]:
    """Each pair's share of the prediction, and its IoU. The script keeps masks in 32-bit floats."""
    shared = pairs.shared.astype(np.float32)
    true = pairs.word_area[pairs.word].astype(np.float32)
    predicted = pairs.detection_area[pairs.detection].astype(np.float32)
    inside = shared / (predicted + np.float32(_EPSILON))
    iou = shared / (true + predicted - shared)
    return inside.astype(np.float64), iou.astype(np.float64)


def _sums(matches: Matches, iou: Floats, prefix: str = "") -> dict[str, Sum]:
    return {
        prefix + "matched": over_words(matches.correct, matches.word),
        prefix + "tightness_sum": over_words(iou * matches.correct, matches.word),
    }


def _ratios(counts: Counts) -> dict[str, Floats]:
    return _figures(counts) | (_figures(counts, "e2e_") if "e2e_matched" in counts else {})


def _figures(counts: Counts, prefix: str = "") -> dict[str, Floats]:
    matched = counts[prefix + "matched"]
    figures = f_measure(_share(matched, counts["det_care"]), _share(matched, counts["gt_care"]), prefix)
    tightness = _share(counts[prefix + "tightness_sum"], matched)
    return figures | {prefix + "tightness": tightness, prefix + "pq": figures[prefix + "hmean"] * tightness}


def _share(part: Floats, whole: Floats) -> Floats:
    """Unlike in the portal's scripts, a share of nothing is 1."""
    return np.where(whole == 0, 1.0, ratio(part, whole))


def _lost(figures: Counts) -> Floats:
    return lost_credit(figures, "e2e_" if "e2e_matched" in figures else "")


HIERTEXT = Protocol(
    name="hiertext",
    summary="HierText: words, lines or paragraphs match if each is the other's best; PQ also weighs how well they fit",
    verified="scores from the authors' script, run with the version of OpenCV that it asks for",
    options=HierTextOptions,
    score=_score,
    ratios=_ratios,
    ranking=lambda options: "e2e_hmean" if options.e2e else "pq",
    reads_texts=lambda options: options.e2e,
    lost=_lost,
    choose_level=of_level,
    mends_crossings=True,
    slowness=4,
)
