"""Choosing the level whose texts are compared, where a source says the same at several."""

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, refusal
from rrcdata.core.hierarchy import Hierarchy
from rrcdata.core.labels import Labels, Level
from rrcdata.scoring.answers import LINES_FIRST, answering, written
from rrcdata.scoring.levels import with_outlines
from rrcdata.scoring.pairing import PairedLabels


def of_text_level(paired: PairedLabels, level: Level | None, log: Log) -> PairedLabels:
    """The regions whose texts count, and the do-not-care ones that hide a place.

    `level` is the truth's, if the user named it. The predictions follow the truth as far as they can.
    """
    whole = paired.whole
    truth = whole.truth
    found = whole.found
    crops = truth.pictures.kind == "word"
    of_truth = ~truth.accompanying()
    of_found = answering(found, level)
    if not crops.all():
        true_texts = written(truth) & whole.cared & ~crops[truth.owner]
        found_texts = written(found) & ~crops[found.owner]
        level = _level_of_truth(truth, true_texts, level)
        predicted = _first_with_text(found, found_texts, (level, *LINES_FIRST))
        at_level = _at_level(truth, true_texts, level, log)
        of_truth = np.where(crops[truth.owner], of_truth, at_level | _hiding(whole, at_level))
        of_found = np.where(crops[found.owner], of_found, _at_level(found, found_texts, predicted, log))
    return PairedLabels(with_outlines(truth, of_truth), with_outlines(found, of_found), whole.missing, whole)


def _level_of_truth(truth: Labels, texts: Mask, named: Level | None) -> Level:
    if named is None or not texts.any():
        return named or _first_with_text(truth, texts, LINES_FIRST)
    present = truth.regions.level.or_else("word")[texts].distinct()
    if named not in present:
        cause = f"the truth has no text at the level {named}"
        raise refusal("cannot-score", *truth.source_places, cause=cause, cure=f"It has text at: {', '.join(present)}.")
    return named


def _first_with_text(labels: Labels, texts: Mask, levels: tuple[Level, ...]) -> Level:
    """A source without any text gives a level that it has, so that the protocol sees regions without texts."""
    deciding = texts if texts.any() else ~labels.regions.ignore
    present = labels.regions.level.or_else("word")[deciding].distinct()
    if present == ["char"]:
        cause = "the source has only single characters, which do not show where its words end"
        raise refusal(
            "cannot-score", *labels.source_places, cause=cause, cure="Score an output that has words or lines."
        )
    return next((level for level in levels if level in present), "word")


def _at_level(labels: Labels, texts: Mask, level: Level, log: Log) -> Mask:
    chosen = labels.regions.level.or_else("word") == level
    lost = texts & ~labels.in_pictures_with(texts & chosen)
    cause = f"left out, since the texts of the source's {level}s are scored, and its picture has none"
    cure = "Choose another level with --level, or score such pictures by themselves."
    labels.flag_regions(log, "other-levels", lost, cause=cause, cure=cure, severity="warning")
    cause = f"left out, since the texts of the source's {level}s are scored"
    labels.flag_regions(log, "other-levels", texts & ~chosen & ~lost, cause=cause)
    return chosen


def _hiding(paired: PairedLabels, chosen: Mask) -> Mask:
    """A do-not-care region of another level goes on hiding its place, unless chosen regions speak for that place."""
    dont_care = ~paired.cared & (paired.truth.regions.level != "char")
    if not dont_care.any():
        return dont_care
    tree = Hierarchy(paired.truth)
    is_chosen = np.append(chosen, False)  # the last entry answers for -1, which is no region
    hiding: Mask = dont_care & ~tree.holding(chosen) & ~is_chosen[tree.line] & ~is_chosen[tree.paragraph]
    return hiding
