"""IC13 Task 2.2 by pixels: predicted masks against the colour bitmaps."""

from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Mask, ratio
from rrcdata.core.findings import Log
from rrcdata.files.masks import WHITE
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Protocol, Tally, f_measure, lost_of_one
from rrcdata.scoring.protocols.segmentation import MaskOptions, Row, Sheet, count_each, tally_of


class _Counted(NamedTuple):
    sums: tuple[int, int, int]  # of the true pixels, the found ones, and those that are both
    causes: list[str]


def _score(paired: PairedLabels, options: MaskOptions, log: Log) -> Tally:
    counted = count_each(_count, paired, options, log, by_colour=False)
    true, found, matched = np.array([picture.sums for picture in counted], np.int64).reshape(-1, 3).T
    # The portal averages over the pictures, so a small picture weighs as much as a large one.
    counts = {
        "gt_pixels": true,
        "det_pixels": found,
        "matched_pixels": matched,
        "pictures": np.ones(len(true), np.int64),
        "precision_sum": ratio(matched, found),
        "recall_sum": ratio(matched, true),
    }
    return tally_of(paired, counts, [cause for picture in counted for cause in picture.causes])


def _count(sheet: Sheet) -> _Counted:
    true = sheet.bitmap != WHITE
    found = sheet.mask.text
    matched = true & found
    causes = [_cause(row, true, matched) for row in sheet.rows if not row.ignore]
    return _Counted((_sum(true), _sum(found), _sum(matched)), causes)


def _cause(row: Row, true: Mask, matched: Mask) -> str:
    """For the report alone, a character is missed if the mask lacks most of the text in its box."""
    return "missed" if 2 * _sum(matched[row.window]) < _sum(true[row.window]) else "ok"


def _sum(pixels: Mask) -> int:
    return int(np.count_nonzero(pixels))


def _ratios(counts: Counts) -> dict[str, Floats]:
    pictures = counts["pictures"]
    return f_measure(ratio(counts["precision_sum"], pictures), ratio(counts["recall_sum"], pictures))


PIXELS = Protocol(
    name="pixels",
    summary="ICDAR 2013 segmentation, scored by pixels; the predictions are a folder or zip of masks",
    verified="scores from a public copy of the portal's script, on truth files made from the released bitmaps",
    options=MaskOptions,
    score=_score,
    ratios=_ratios,
    lost=lost_of_one,
    kind="pixels",
)
