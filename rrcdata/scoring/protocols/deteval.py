"""Rectangles with inclusive pixels: the portal's ic13 and deteval, Wolf's program, and the 2003 measure."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from rrcdata.core.arrays import Floats, ratio
from rrcdata.core.findings import Log
from rrcdata.core.options import Options
from rrcdata.scoring.matching import as_rectangles, everything_counts, kept_detections, one_to_one
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally, denominators, f_measure, of_credits
from rrcdata.scoring.protocols.credits import PENALTY, Ledger, Link, alone, by_detection, by_word, links_of, total
from rrcdata.scoring.protocols.iou import PORTAL

# The scripts also test the distance between centres, which overlapping rectangles always pass.


class AreaOptions(Options):
    area_recall: float = Field(0.8, gt=0, le=1, description="The share of a word that must be covered.")
    area_precision: float = Field(0.4, gt=0, le=1, description="The share of a detection that must lie on words.")

    def qualifies(self, link: Link) -> bool:
        return bool(link.recall >= self.area_recall and link.precision >= self.area_precision)


def _portal_setup(paired: PairedLabels, options: AreaOptions, log: Log) -> tuple[Ledger, list[Link], list[Link]]:
    """The ledger, the links between cared-for words and kept detections, and those that qualify one to one."""
    pairs = as_rectangles(paired, log, inclusive=True).overlaps()
    kept = kept_detections(pairs, paired.cared, pairs.precision > options.area_precision)
    ledger = Ledger(paired, paired.cared, kept)
    links = links_of(pairs, pairs.recall.tolist(), pairs.precision.tolist())
    # Do-not-care regions and discarded detections still count against a pair's being the only one.
    single = alone(list(filter(options.qualifies, links)))
    return ledger, list(filter(ledger.is_free, links)), list(filter(ledger.is_free, single))


def _pieces(ledger: Ledger, links: list[Link], least: float) -> list[Link]:
    """The free detections that lie mostly on one word."""
    return [link for link in links if ledger.is_free(link) and link.precision >= least]


def _covered(ledger: Ledger, links: list[Link], least: float) -> list[Link]:
    """The free words that one detection mostly covers."""
    return [link for link in links if ledger.is_free(link) and link.recall >= least]


def _ic13(paired: PairedLabels, options: AreaOptions, log: Log) -> Tally:
    ledger, links, single = _portal_setup(paired, options, log)
    for link in single:
        ledger.credit([link], 1, 1)
    for row in by_word(links).values():
        pieces = _pieces(ledger, row, options.area_precision)
        if total(link.recall for link in pieces) >= options.area_recall:
            ledger.credit(pieces, PENALTY, PENALTY * len(pieces))  # even for one piece
    for column in by_detection(links).values():
        words = _covered(ledger, column, options.area_recall)
        if total(link.precision for link in words) >= options.area_precision:
            ledger.credit(words, len(words), 1)
    return _with_portal_figures(ledger.tally(), paired)


def _deteval(paired: PairedLabels, options: AreaOptions, log: Log) -> Tally:
    ledger, links, single = _portal_setup(paired, options, log)
    isolated = set(alone(links))
    for link in single:
        if link in isolated:
            ledger.credit([link], 1, 1)
    for row in by_word(links).values():
        pieces = _pieces(ledger, row, options.area_precision) if len(row) > 1 else []
        if pieces and np.round(total(link.recall for link in pieces), 4) >= options.area_recall:
            weight = PENALTY if len(pieces) > 1 else 1
            ledger.credit(pieces, weight, weight * len(pieces))
    for column in by_detection(links).values():
        words = _covered(ledger, column, options.area_recall) if len(column) > 1 else []
        if words and np.round(total(link.precision for link in words), 4) >= options.area_precision:
            ledger.credit(words, len(words), 1)
    return _with_portal_figures(ledger.tally(), paired)


def _with_portal_figures(tally: Tally, paired: PairedLabels) -> Tally:
    """These two scripts treat a picture without cared-for words in their own way. The totals are not affected."""
    words, detections, usual = paired.truth.counts, paired.found.counts, of_credits(tally.counts)
    precision = np.where(tally.counts["gt_care"] > 0, usual["precision"], (detections == 0) & (words == 0))
    recall = np.where(tally.counts["gt_care"] > 0, usual["recall"], (detections > 0) | (words == 0))
    return replace(tally, per_picture=f_measure(precision, recall))


def credit_scattered(ledger: Ledger, links: list[Link], options: AreaOptions, *, merge_recall: float) -> None:
    """Wolf's splits and merges, which Total-Text's script took over: both are penalised, and one piece is neither."""
    for row in by_word(link for link in links if link.recall > 0).values():
        pieces = _pieces(ledger, row, options.area_precision) if len(row) > 1 else []
        if len(pieces) == 1 and options.qualifies(pieces[0]):
            ledger.credit(pieces, 1, 1)
        elif len(pieces) > 1 and total(link.recall for link in pieces) >= options.area_recall:
            ledger.credit(pieces, PENALTY, PENALTY * len(pieces))
    for column in by_detection(link for link in links if link.precision > 0).values():
        words = _covered(ledger, column, merge_recall) if len(column) > 1 else []
        if len(words) == 1 and options.qualifies(words[0]):
            ledger.credit(words, 1, 1)
        elif len(words) > 1 and total(link.precision for link in words) >= options.area_precision:
            ledger.credit(words, PENALTY * len(words), PENALTY)


def _wolf(paired: PairedLabels, options: AreaOptions, log: Log) -> Tally:
    pairs = as_rectangles(paired, log, inclusive=True).overlaps()
    ledger = Ledger(paired, *everything_counts(paired, log))
    # The program computes in 32-bit floats, where 0.7 + 0.1 does reach 0.8.
    options = options.model_copy(update={key: np.float32(value) for key, value in options})
    links = links_of(pairs, pairs.recall.astype(np.float32), pairs.precision.astype(np.float32))
    for link in filter(options.qualifies, alone(links)):
        ledger.credit([link], 1, 1)
    credit_scattered(ledger, links, options, merge_recall=options.area_recall)
    return ledger.tally()


def _ic03(paired: PairedLabels, options: Options, log: Log) -> Tally:
    pairs = as_rectangles(paired, log, inclusive=True).overlaps()
    cared, kept = everything_counts(paired, log)
    match = ratio(2 * pairs.shared, pairs.union + pairs.shared)
    nothing = (paired.truth.counts == 0) & (paired.found.counts == 0)
    means = []
    for labels, index in [(paired.found, pairs.detection), (paired.truth, pairs.word)]:
        best = np.zeros(len(labels.regions))
        np.maximum.at(best, index, match)
        means.append(ratio(labels.per_picture(best), labels.counts) + nothing)
    figures = f_measure(means[0], means[1])
    counts = {f"{name}_sum": values for name, values in figures.items()} | {"images": np.ones(len(nothing), np.int64)}
    shown = one_to_one(pairs.where(match > 0.5), -match[match > 0.5])  # the measure has no matches; reports need some
    matches = Matches(shown.word, shown.detection, np.ones(len(shown.word), bool))
    return Tally(denominators(paired, cared, kept) | counts, cared, kept, matches, per_picture=figures)


def _picture_means(counts: Counts) -> dict[str, Floats]:
    precision, recall, hmean = (
        ratio(counts[f"{name}_sum"], counts["images"]) for name in ("precision", "recall", "hmean")
    )
    return f_measure(precision, recall) | {"mean_hmean": hmean}


IC13 = Protocol(
    name="ic13",
    summary="IC13 localization: rectangles, with partial credit for splits",
    verified=PORTAL,
    options=AreaOptions,
    score=_ic13,
    ratios=of_credits,
)
DETEVAL = replace(IC13, name="deteval", summary="the portal's DetEval for IC13: kinder to merged words", score=_deteval)
WOLF = replace(
    IC13,
    name="wolf",
    summary="Wolf's DetEval program: merges are penalised too; no do-not-care",
    verified="scores from the C++ program",
    score=_wolf,
)
IC03 = Protocol(
    name="ic03",
    summary="the 2003 measure: each box's best match, averaged per picture and then over pictures",
    verified="per-picture figures from Wolf's program; the mean over pictures is not checked",
    options=Options,
    score=_ic03,
    ratios=_picture_means,
)
