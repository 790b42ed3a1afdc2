"""One text for a picture, out of the several regions that an engine finds even on a crop."""

from collections.abc import Sequence

import numpy as np

from rrcdata.core.arrays import Ints, Mask, offsets_of
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels, Level

# Lines come first, since some engines make a word of each punctuation mark.
LINES_FIRST: tuple[Level, ...] = ("line", "word", "paragraph")


def written(labels: Labels) -> Mask:
    """The regions that have a text, which is not blank."""
    return not_blank(labels.regions.text)


def not_blank(texts: Texts) -> Mask:
    has_ascii_sign = texts.matches("[!-~]")  # this spares Python most texts
    return has_ascii_sign | texts.where(str.strip, among=~has_ascii_sign)


def answering(found: Labels, named: Level | None = None) -> Mask:
    """The regions that make up each crop's answer: those of the first level that has text there, or any region."""
    every = np.ones(len(found.regions), bool)
    if found.regions.level.all_null:
        return every
    levels = [*LINES_FIRST, "char"] if named is None else [named, *LINES_FIRST, "char"]
    with_text = _of_first_level(found, levels, written(found))
    return np.where(found.in_pictures_with(with_text), with_text, _of_first_level(found, levels, every))


def _of_first_level(found: Labels, levels: Sequence[str], wanted: Mask) -> Mask:
    """In each picture, all the regions of the first of these levels that has a wanted one."""
    level = found.regions.level.or_else("word")
    chosen = np.zeros(len(level), bool)
    for name in levels:
        at_level = level == name
        chosen |= at_level & found.in_pictures_with(at_level & wanted) & ~found.in_pictures_with(chosen)
    return chosen


def joined(labels: Labels, texts: Texts, index: Ints) -> Texts:
    """For each picture, the `texts` of its regions at `index`, in that order and with a space between them."""
    counts = np.bincount(labels.owner[index], minlength=len(labels.pictures))
    return texts[index].joined(offsets_of(counts), " ")


def answers_of(labels: Labels, texts: Texts, among: Mask | None = None) -> Texts:
    """For each crop, its one text exactly as read, or all that are not blank, joined."""
    parts = np.ones(len(texts), bool) if among is None else among
    several = parts & (labels.per_picture(parts) > 1)[labels.owner]
    if not several.any():
        return joined(labels, texts, np.flatnonzero(parts))
    answers = joined(labels, texts, np.flatnonzero(parts & (~several | not_blank(texts))))
    spelled = labels.per_picture(several & (labels.regions.level == "char")) > 0
    return answers.changed(spelled, (text.replace(" ", "") for text in answers[spelled]))
