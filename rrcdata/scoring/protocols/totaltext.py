"""Total-Text's own two scripts."""

from dataclasses import replace

import numpy as np
import shapely
from pydantic import Field

from rrcdata.core.arrays import Floats, Mask, Objects
from rrcdata.core.findings import Log
from rrcdata.core.options import Options
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps, overlaps
from rrcdata.geometry.polygons import defects, polygons
from rrcdata.scoring.groups import best_of_each
from rrcdata.scoring.matching import kept_detections, one_to_one
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Protocol, Tally, of_credits, of_matches
from rrcdata.scoring.protocols.credits import Ledger, Link, alone, links_of
from rrcdata.scoring.protocols.deteval import (
    AREA_PRECISION,
    AREA_RECALL,
    AreaOptions,
    credit_wolf_merges,
    credit_wolf_splits,
)
from rrcdata.scoring.protocols.iou import Pairing

_SKIP = "Leave out pictures that have no result file, as the authors' scripts do."


class TotalTextOptions(AreaOptions):
    area_recall: float = Field(0.7, gt=0, le=1, description=AREA_RECALL)
    area_precision: float = Field(0.6, gt=0, le=1, description=AREA_PRECISION)
    skip_missing: bool = Field(False, description=_SKIP)


class PascalOptions(Options):
    iou_threshold: float = Field(0.5, gt=0, le=1, description="A pair matches from this overlap on.")
    skip_missing: bool = Field(False, description=_SKIP)


def _buffered(shapes: Shapes) -> Objects:
    """The scripts mend an outline with a zero-width buffer, which keeps one lobe of a bow tie."""
    return shapely.buffer(polygons(shapes), 0)


def _cared_pairs(paired: PairedLabels) -> tuple[Overlaps, Mask]:
    """The overlaps of cared-for words with kept detections, and which detections are kept."""
    truth = paired.truth
    found = paired.found
    pairs = overlaps(truth.regions.shapes, truth.offsets, found.regions.shapes, found.offsets, fill=_buffered)
    inside = pairs.shared / (pairs.detection_area[pairs.detection] + 1) > 0.5
    kept = kept_detections(pairs, paired.cared, inside)
    return pairs.where(paired.cared[pairs.word] & kept[pairs.detection]), kept


def _deteval(paired: PairedLabels, options: TotalTextOptions, log: Log) -> Tally:
    pairs, kept = _cared_pairs(paired)
    ledger = Ledger(paired, paired.cared, kept)
    links = links_of(pairs, np.round(pairs.recall, 2).tolist(), np.round(pairs.precision, 2).tolist())
    for link in _single_matches(links, options):
        ledger.credit([link])
    credit_wolf_splits(ledger, links, options)
    credit_wolf_merges(ledger, links, options, least_recall=options.area_precision)  # sic: the other threshold
    return ledger.tally()


def _single_matches(links: list[Link], options: TotalTextOptions) -> list[Link]:
    """One detection alone covers the word, and one alone lies within it. They need not be the same."""
    covering = alone([link for link in links if link.recall > options.area_recall])
    within = alone([link for link in links if link.precision > options.area_precision])
    holding_one = {link.word for link in within}
    return [link for link in covering if link.word in holding_one]


def _pascal(paired: PairedLabels, options: PascalOptions, log: Log) -> Tally:
    pairs, kept = _cared_pairs(paired)
    mended = replace(
        pairs,
        word_area=_mended_areas(paired.truth.regions.shapes, pairs.word_area),
        detection_area=_mended_areas(paired.found.regions.shapes, pairs.detection_area),
    )
    overlap = pairs.shared / (mended.union + 1)
    best = best_of_each(pairs.detection, overlap)  # there is no second choice
    chosen = pairs.where(best[overlap[best] >= options.iou_threshold])
    return Pairing(paired, paired.cared, kept, pairs, one_to_one(chosen)).tally()


def _mended_areas(shapes: Shapes, areas: Floats) -> Floats:
    crossing = np.flatnonzero(defects(shapes).crossing)
    mended = areas.copy()
    mended[crossing] = shapely.area(_buffered(shapes.take(crossing)))
    return mended


DETEVAL = Protocol(
    name="totaltext",
    summary="Total-Text's DetEval on outlines: the overlap must be 70% of the word and 60% of the detection",
    verified="scores from the authors' script",
    options=TotalTextOptions,
    score=_deteval,
    allows_splits=True,
    ratios=of_credits,
    slowness=4,
)
PASCAL = Protocol(
    name="totaltext-pascal",
    summary="Total-Text's Pascal VOC script: each detection can match only the word that it overlaps best",
    verified="scores from the authors' script",
    options=PascalOptions,
    score=_pascal,
    ratios=of_matches,
    slowness=4,
)
