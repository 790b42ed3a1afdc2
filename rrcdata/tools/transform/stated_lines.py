"""The lines that the labels state, made fit to stand without their words."""

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.scoring.matching import marked
from rrcdata.tools.transform.family import Family
from rrcdata.tools.transform.retexting import given_up, with_rectangles
from rrcdata.tools.transform.typesetting import as_line


def completed_lines(labels: Labels, family: Family, words: Mask, log: Log) -> tuple[Labels, int]:
    """Each takes from these words what it lacks. Returns how many had to be given up."""
    regions = labels.regions
    unplaced = family.parts(words & family.within(regions.shapes.counts == 0))
    labels = with_rectangles(labels, dict(unplaced.each()))

    unscored = family.parts(words & regions.scored & family.within(~regions.scored))
    confidences = regions.confidence.tolist()
    means = (mean_confidence([confidences[row] for row in rows]) for _, rows in unscored.each())
    labels = labels.with_regions(confidence=regions.confidence.changed(marked(unscored.holders, len(regions)), means))

    textless = words & family.within(~regions.text.present & ~regions.ignore)
    readable = textless & regions.text.present & ~regions.ignore
    texts = regions.text.tolist()
    spelled = (as_line([texts[row] for row in rows]) for _, rows in family.parts(readable).each())
    labels = labels.with_regions(text=regions.text.changed(family.holding(readable), spelled))

    unread = textless & ~readable & family.within(family.holding(readable))
    failed = family.holding(unread | _unspelled(labels, family, words & regions.ignore))
    failed &= ~regions.ignore & (labels.role == "truth")
    cause = "the line has an unreadable word that its text lacks"
    cure = "With --level word, the lines are made anew, and end at such words."
    return given_up(labels, failed, log, cause, cure, labels.regions.text)[0], int(failed.sum())


def _unspelled(labels: Labels, family: Family, words: Mask) -> Mask:
    """Those of the words whose lines do not have their texts. A line of a set without texts needs one readable word."""
    text = labels.regions.text
    lines = family.holder[words]
    has_other_word = family.holding(~labels.regions.ignore)[lines].tolist()
    unspelled = words.copy()
    unspelled[words] = [
        not has_other if line is None else not (word and word in line)
        for word, line, has_other in zip(text[words], text[lines], has_other_word, strict=True)
    ]
    return unspelled


def mean_confidence(confidences: list[float | None]) -> float | None:
    known = [each for each in confidences if each is not None]
    return round(float(np.mean(known)), 9) if known else None
