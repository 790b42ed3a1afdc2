"""Total-Text's own two scripts."""

from dataclasses import replace

import numpy as np
import shapely
from pydantic import Field

from rrcdata.core.arrays import Mask, Objects
from rrcdata.core.findings import Log
from rrcdata.core.options import Options
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps, overlaps
from rrcdata.geometry.polygons import defects, polygons
from rrcdata.scoring.matching import kept_detections, one_to_one
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Protocol, Tally, of_credits, of_matches
from rrcdata.scoring.protocols.credits import Ledger, by_detection, by_word, links_of
from rrcdata.scoring.protocols.deteval import AreaOptions, credit_scattered
from rrcdata.scoring.protocols.iou import Pairing

_SKIP = "Leave out pictures that have no result file, as the authors' scripts do."


class TotalTextOptions(AreaOptions):
    area_recall: float = Field(0.7, gt=0, le=1, description="The share of a word that must be covered.")
    area_precision: float = Field(0.6, gt=0, le=1, description="The share of a detection that must lie on words.")
    skip_missing: bool = Field(False, description=_SKIP)


class PascalOptions(Options):
    iou_threshold: float = Field(0.5, gt=0, le=1, description="A pair matches from this overlap on.")
    skip_missing: bool = Field(False, description=_SKIP)


def _buffered(shapes: Shapes) -> Objects:
    """The scripts mend an outline with a zero-width buffer, which keeps one lobe of a bow tie."""
    return shapely.buffer(polygons(shapes), 0)


def _cared_pairs(paired: PairedLabels) -> tuple[Overlaps, Mask]:
    truth, found = paired.truth, paired.found
    pairs = overlaps(truth.regions.shapes, truth.offsets, found.regions.shapes, found.offsets, fill=_buffered)
    kept = kept_detections(pairs, paired.cared, pairs.shared / (pairs.detection_area[pairs.detection] + 1) > 0.5)
    return pairs.where(paired.cared[pairs.word] & kept[pairs.detection]), kept


def _deteval(paired: PairedLabels, options: TotalTextOptions, log: Log) -> Tally:
    pairs, kept = _cared_pairs(paired)
    ledger = Ledger(paired, paired.cared, kept)
    links = links_of(pairs, np.round(pairs.recall, 2).tolist(), np.round(pairs.precision, 2).tolist())
    covering = [link for link in links if link.recall > options.area_recall]
    within = [link for link in links if link.precision > options.area_precision]
    covers, lies_in, within_word = by_detection(covering), by_detection(within), by_word(within)
    # The detection that covers the word and the one that lies within it need not be the same, nor free.
    for word, row in by_word(covering).items():
        inner = within_word.get(word, [])
        if len(row) == len(inner) == 1 and len(covers[row[0].detection]) == len(lies_in[inner[0].detection]) == 1:
            ledger.credit(row, 1, 1)
    credit_scattered(ledger, links, options, merge_recall=options.area_precision)  # sic: the other threshold
    return ledger.tally()


def _pascal(paired: PairedLabels, options: PascalOptions, log: Log) -> Tally:
    pairs, kept = _cared_pairs(paired)
    areas = [pairs.word_area.copy(), pairs.detection_area.copy()]
    for area, labels in zip(areas, (paired.truth, paired.found), strict=True):  # the union is of mended outlines
        crossing = np.flatnonzero(defects(labels.regions.shapes)[1])
        area[crossing] = shapely.area(_buffered(labels.regions.shapes.take(crossing)))
    overlap = pairs.shared / (replace(pairs, word_area=areas[0], detection_area=areas[1]).union + 1)
    order = np.lexsort((pairs.word, -overlap, pairs.detection))
    best = order[np.unique(pairs.detection[order], return_index=True)[1]]  # there is no second choice
    chosen = pairs.where(best[overlap[best] >= options.iou_threshold])
    return Pairing(paired, paired.cared, kept, pairs, one_to_one(chosen)).tally()


DETEVAL = Protocol(
    name="totaltext",
    summary="Total-Text's DetEval on polygons, at 0.7 and 0.6",
    verified="scores from the authors' script",
    options=TotalTextOptions,
    score=_deteval,
    ratios=of_credits,
)
PASCAL = Protocol(
    name="totaltext-pascal",
    summary="Total-Text's Pascal script: each detection picks its best word",
    verified="scores from the authors' script",
    options=PascalOptions,
    score=_pascal,
    ratios=of_matches,
)
