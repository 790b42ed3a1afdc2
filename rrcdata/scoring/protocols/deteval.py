"""Rectangles with inclusive pixels: the portal's ic13 and deteval, Wolf's program, and the 2003 measure."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, Ints, ratio
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.scoring.matching import as_rectangles, everything_counts, kept_detections, one_to_one
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally, denominators, f_measure, lost_of_one, of_credits
from rrcdata.scoring.protocols.credits import (
    PENALTY,
    Ledger,
    Link,
    alone,
    by_detection,
    by_word,
    links_of,
    merges,
    splits,
    summed_precision,
    summed_recall,
)
from rrcdata.scoring.protocols.iou import PORTAL
from rrcdata.scoring.sums import Sum, by_picture, over_detections, over_words

AREA_RECALL = "The share of a word that must be covered."
AREA_PRECISION = "The share of a detection that must lie on words."

# The scripts also test the distance between centres, which overlapping rectangles always pass.


class AreaOptions(Options):
    area_recall: float = Field(0.8, gt=0, le=1, description=AREA_RECALL)
    area_precision: float = Field(0.4, gt=0, le=1, description=AREA_PRECISION)

    def qualifies(self, link: Link) -> bool:
        return bool(link.recall >= self.area_recall and link.precision >= self.area_precision)


class _Candidates(NamedTuple):
    ledger: Ledger
    links: list[Link]  # between cared-for words and kept detections
    single: list[Link]  # those that qualify one to one


def _portal_candidates(paired: PairedLabels, options: AreaOptions, log: Log) -> _Candidates:
    pairs = as_rectangles(paired, log, inclusive=True).overlaps()
    kept = kept_detections(pairs, paired.cared, pairs.precision > options.area_precision)
    ledger = Ledger(paired, paired.cared, kept)
    links = links_of(pairs, pairs.recall.tolist(), pairs.precision.tolist())
    # Do-not-care regions and discarded detections still count against a pair's being the only one.
    single = alone(list(filter(options.qualifies, links)))
    return _Candidates(ledger, list(filter(ledger.is_free, links)), list(filter(ledger.is_free, single)))


def _pieces(ledger: Ledger, links: list[Link], least: float) -> list[Link]:
    """The free detections that lie mostly on one word."""
    return [link for link in links if ledger.is_free(link) and link.precision >= least]


def _covered(ledger: Ledger, links: list[Link], least: float) -> list[Link]:
    """The free words that one detection mostly covers."""
    return [link for link in links if ledger.is_free(link) and link.recall >= least]


def _ic13(paired: PairedLabels, options: AreaOptions, log: Log) -> Tally:
    ledger, links, single = _portal_candidates(paired, options, log)
    for link in single:
        ledger.credit([link])
    for row in by_word(links).values():
        pieces = _pieces(ledger, row, options.area_precision)
        if summed_recall(pieces) >= options.area_recall:
            ledger.credit(pieces, recall=PENALTY, precision=PENALTY * len(pieces))  # even for one piece
    for column in by_detection(links).values():
        words = _covered(ledger, column, options.area_recall)
        if summed_precision(words) >= options.area_precision:
            ledger.credit(words, recall=len(words))
    return _with_portal_figures(ledger.tally(), paired)


def _deteval(paired: PairedLabels, options: AreaOptions, log: Log) -> Tally:
    ledger, links, single = _portal_candidates(paired, options, log)
    isolated = set(alone(links))
    for link in single:
        if link in isolated:
            ledger.credit([link])
    for row in splits(links):
        pieces = _pieces(ledger, row, options.area_precision)
        if pieces and np.round(summed_recall(pieces), 4) >= options.area_recall:
            weight = PENALTY if len(pieces) > 1 else 1
            ledger.credit(pieces, recall=weight, precision=weight * len(pieces))
    for column in merges(links):
        words = _covered(ledger, column, options.area_recall)
        if words and np.round(summed_precision(words), 4) >= options.area_precision:
            ledger.credit(words, recall=len(words))
    return _with_portal_figures(ledger.tally(), paired)


def _with_portal_figures(tally: Tally, paired: PairedLabels) -> Tally:
    """These two scripts treat a picture without cared-for words in their own way. The totals are not affected."""
    usual = of_credits(tally.counts)
    has_words = tally.counts["gt_care"] > 0
    no_regions = paired.truth.counts == 0
    no_detections = paired.found.counts == 0
    precision = np.where(has_words, usual["precision"], no_regions & no_detections)
    recall = np.where(has_words, usual["recall"], no_regions | ~no_detections)
    return replace(tally, per_picture=partial(f_measure, precision, recall))


def credit_wolf_splits(ledger: Ledger, links: list[Link], options: AreaOptions) -> None:
    """Wolf's rule, which Total-Text's script took over: a split is penalised, and one piece is no split."""
    for row in splits(link for link in links if link.recall > 0):
        pieces = _pieces(ledger, row, options.area_precision)
        if len(pieces) == 1 and options.qualifies(pieces[0]):
            ledger.credit(pieces)
        elif len(pieces) > 1 and summed_recall(pieces) >= options.area_recall:
            ledger.credit(pieces, recall=PENALTY, precision=PENALTY * len(pieces))


def credit_wolf_merges(ledger: Ledger, links: list[Link], options: AreaOptions, *, least_recall: float) -> None:
    """The same for merges, of the words that are covered by at least `least_recall`."""
    for column in merges(link for link in links if link.precision > 0):
        words = _covered(ledger, column, least_recall)
        if len(words) == 1 and options.qualifies(words[0]):
            ledger.credit(words)
        elif len(words) > 1 and summed_precision(words) >= options.area_precision:
            ledger.credit(words, recall=PENALTY * len(words), precision=PENALTY)


def _wolf(paired: PairedLabels, options: AreaOptions, log: Log) -> Tally:
    pairs = as_rectangles(paired, log, inclusive=True).overlaps()
    cared, kept = everything_counts(paired, log)
    ledger = Ledger(paired, cared, kept)
    # The program computes in 32-bit floats, where 0.7 + 0.1 does reach 0.8.
    options = options.model_copy(update={key: np.float32(value) for key, value in options})
    links = links_of(pairs, pairs.recall.astype(np.float32), pairs.precision.astype(np.float32))
    for link in filter(options.qualifies, alone(links)):
        ledger.credit([link])
    credit_wolf_splits(ledger, links, options)
    credit_wolf_merges(ledger, links, options, least_recall=options.area_recall)
    return ledger.tally()


def _ic03(paired: PairedLabels, options: Options, log: Log) -> Tally:
    pairs = as_rectangles(paired, log, inclusive=True).overlaps()
    cared, kept = everything_counts(paired, log)
    match = ratio(2 * pairs.shared, pairs.union + pairs.shared)
    both_empty = (paired.truth.counts == 0) & (paired.found.counts == 0)
    of_words = _best(paired.truth, pairs.word, match)
    of_detections = _best(paired.found, pairs.detection, match)
    precision = np.where(both_empty, 1.0, ratio(paired.found.per_picture(of_detections), paired.found.counts))
    recall = np.where(both_empty, 1.0, ratio(paired.truth.per_picture(of_words), paired.truth.counts))
    figures = f_measure(precision, recall)
    counts = by_picture(paired, denominators(cared, kept))
    counts |= {f"{name}_sum": values for name, values in figures.items()}
    counts["images"] = np.ones(len(both_empty), np.int64)
    good = match > 0.5  # the measure has no matches, and reports need some
    matches = Matches.all_correct(one_to_one(pairs.where(good), -match[good]))
    blamed = partial(_parts_of_means, paired, of_words, of_detections)
    return Tally(counts, cared, kept, matches, per_picture=figures.copy, credit=of_words, blamed=blamed)


def _best(labels: Labels, region: Ints, match: Floats) -> Floats:
    """Each region's best match. The arrays have one entry for each pair."""
    best = np.zeros(len(labels.regions))
    np.maximum.at(best, region, match)
    return best


def _parts_of_means(paired: PairedLabels, of_words: Floats, of_detections: Floats) -> dict[str, Sum]:
    """What each region takes from its picture's figures. Where one side is empty, the other loses both."""
    words = paired.truth.counts
    detections = paired.found.counts
    word_part = 1 / words[paired.truth.owner]
    detection_part = 1 / detections[paired.found.owner]
    lone_words = over_words(word_part * (detections == 0)[paired.truth.owner])
    lone_detections = over_detections(detection_part * (words == 0)[paired.found.owner])
    return {
        "recall_lost": over_words(word_part * (1 - of_words)) + lone_detections,
        "precision_lost": over_detections(detection_part * (1 - of_detections)) + lone_words,
    }


def _picture_means(counts: Counts) -> dict[str, Floats]:
    def mean(name: str) -> Floats:
        return ratio(counts[f"{name}_sum"], counts["images"])

    return f_measure(mean("precision"), mean("recall")) | {"mean_hmean": mean("hmean")}


IC13 = Protocol(
    name="ic13",
    summary="ICDAR 2013 detection by boxes: a word that is found in pieces gets partial credit",
    verified=PORTAL,
    options=AreaOptions,
    score=_ic13,
    allows_splits=True,
    ratios=of_credits,
    slowness=4,
)
DETEVAL = replace(
    IC13,
    name="deteval",
    summary="The portal's DetEval for ICDAR 2013: as ic13, but merged words get full credit more often",
    score=_deteval,
)
WOLF = replace(
    IC13,
    name="wolf",
    summary="Wolf's DetEval program: split and merged words get partial credit; do-not-care counts as a word",
    verified="scores from Wolf's own C++ program",
    score=_wolf,
)
IC03 = Protocol(
    name="ic03",
    summary="ICDAR 2003 detection: each box's best overlap, averaged in each picture and then over the pictures",
    verified="each picture's figures from Wolf's program; the mean over the pictures is not checked",
    options=Options,
    score=_ic03,
    ratios=_picture_means,
    lost=lost_of_one,
)
