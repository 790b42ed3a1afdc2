"""Choosing the regions of one level, for a protocol that makes lines and paragraphs out of their words."""

import numpy as np

from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.findings import Log, refusal
from rrcdata.core.hierarchy import Hierarchy, placed_by_contents
from rrcdata.core.labels import Labels, Level
from rrcdata.geometry.enclosing import with_enclosing_outlines
from rrcdata.scoring.pairing import PairedLabels


def of_level(paired: PairedLabels, level: Level, log: Log) -> PairedLabels:
    """The regions to score. Their `all_levels` still has every region."""
    whole = paired.whole
    truth = Hierarchy(whole.truth)
    found = Hierarchy(whole.found)
    if len(whole.truth.regions) and not truth.at(level).any():
        levels = ", ".join(whole.truth.regions.level.or_else("word").distinct())
        cause = f"the truth has no region of the level {level}"
        raise refusal("cannot-score", *whole.truth.source_places, cause=cause, cure=f"It has: {levels}.")
    predicted = found.at(level) | _standing_in(whole.found, found, level, log)
    words = with_outlines(whole.truth, truth.at(level))
    return PairedLabels(words, with_outlines(whole.found, predicted), whole.missing, whole)


def rows_among(chosen: Labels, whole: Labels) -> Ints:
    """For each chosen region, its index in the labels that it was chosen from."""
    positions = whole.positions()
    room = positions.max(initial=0) + 1  # so that a picture and a position make one number, which ascends
    rows: Ints = np.searchsorted(whole.owner * room + positions, chosen.owner * room + chosen.positions())
    return rows


def _standing_in(found: Labels, tree: Hierarchy, level: Level, log: Log) -> Mask:
    """The predictions of other levels that count at this one, as they would once written as `hiertext`."""
    if level == "word":
        instead = tree.lines & ~tree.words.any()
        cause = "there are no predicted words, so this line was scored as one"
        found.flag_regions(log, "other-levels", instead, cause=cause, cure="Score lines with level=line.")
        return instead
    words_without_line = tree.words & (tree.line < 0)
    without_parent = (tree.words | tree.lines) & (tree.parent < 0)
    alone = words_without_line if level == "line" else without_parent
    # Beside a line or a paragraph that holds nothing, they may be its contents without their link to it.
    alone &= ~found.in_pictures_with(tree.at(level) & ~tree.holding(tree.words | tree.lines))
    found.flag_regions(log, "other-levels", alone, cause=f"in no {level}, so it was scored as a {level} of its own")
    return alone


def with_outlines(labels: Labels, keep: Mask) -> Labels:
    """Only these regions. A predicted line that has no outline gets one from its words."""
    return with_enclosing_outlines(labels, keep & placed_by_contents(labels)).keep_regions(keep)
