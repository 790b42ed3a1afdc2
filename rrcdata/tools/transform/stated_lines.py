"""The lines that the labels state, made fit to stand without their words."""

from collections.abc import Iterator

import numpy as np

from rrcdata.core.arrays import Mask, marked
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.geometry.chains import Way, in_line
from rrcdata.tools.transform.family import Family
from rrcdata.tools.transform.levelling import bands_at, ways_of
from rrcdata.tools.transform.retexting import given_up, has_text, with_rectangles
from rrcdata.tools.transform.starts import with_plausible_starts
from rrcdata.tools.transform.typesetting import as_line, as_read


def completed_lines(labels: Labels, family: Family, words: Mask, erased: Texts, log: Log) -> tuple[Labels, int]:
    """Each takes from these words what it lacks. Returns how many had to be given up."""
    regions = labels.regions
    unplaced = family.parts(words & family.within(regions.shapes.counts == 0))
    labels = with_rectangles(labels, dict(unplaced.each()))

    unscored = family.parts(words & regions.scored & family.within(~regions.scored))
    confidences = regions.confidence.tolist()
    means = (mean_confidence([confidences[row] for row in rows]) for _, rows in unscored.each())
    labels = labels.with_regions(confidence=regions.confidence.changed(marked(unscored.holders, len(regions)), means))

    in_textless = words & family.within(~has_text(regions.text) & ~regions.ignore)
    readable = in_textless & regions.text.present & ~regions.ignore
    spelled = family.holding(readable)
    labels = labels.with_regions(text=regions.text.changed(spelled, _texts_of_lines(labels, family, readable)))

    unread = (words & ~readable & family.within(spelled)) | _unspelled(labels, family, words & regions.ignore)
    failed = family.holding(unread & ~erased.present) & ~regions.ignore & (labels.role == "truth")
    cause = "the line has an unreadable word that its text lacks"
    cure = "With --level word, the lines are made anew, and end at such words."
    labels, _ = given_up(labels, failed, log, cause, cure, labels.regions.text)
    return labels, int(failed.sum())


def _texts_of_lines(labels: Labels, family: Family, words: Mask) -> Iterator[str]:
    """Their words in reading order. Without outlines, the order of the file is all that there is."""
    texts = labels.regions.text.tolist()
    _, bands = with_plausible_starts(labels, bands_at(labels, words))
    for _, rows in family.parts(words).each():
        if all(row in bands for row in rows):
            ways = [way for row in rows for way in ways_of(Way(row, bands[row], group=0), texts[row])]
            yield as_read([texts[row] for row in in_line(ways)])
        else:
            yield as_line([texts[row] for row in rows])


def _unspelled(labels: Labels, family: Family, words: Mask) -> Mask:
    """Those of the words whose lines do not have their texts. A line of a set without texts needs one readable word."""
    text = labels.regions.text
    lines = family.holder[words]
    is_spelled = [bool(word) and word in line for word, line in zip(text[words], text[lines].or_else(""), strict=True)]
    is_excused = ~has_text(text[lines]) & family.holding(~labels.regions.ignore)[lines]
    unspelled = words.copy()
    unspelled[words] = ~np.array(is_spelled, bool) & ~is_excused
    return unspelled


def mean_confidence(confidences: list[float | None]) -> float | None:
    known = [confidence for confidence in confidences if confidence is not None]
    return round(float(np.mean(known)), 9) if known else None
