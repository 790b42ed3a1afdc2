"""Counting the characters of datasets that may label one text at several levels."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from rrcdata.core.labels import Labels
from rrcdata.tools.summary import character_counts, texts_of_one_level


def character_uses(batches: Iterable[Labels]) -> Counter[str]:
    """How often each character is used, at the level that has it most often.

    A sum would count a word's letters again in its line. The words alone would lack the spaces, and all that is
    labelled only as a line.
    """
    uses = Counter[str]()
    at_other_levels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for labels in batches:
        regions = labels.regions
        uses += character_counts(texts_of_one_level(labels))
        others = labels.accompanying() & regions.cared & regions.text.present
        for level in regions.level[others].distinct():
            at_other_levels[level] += character_counts(regions.text[others & (regions.level == level)])
    for counts in at_other_levels.values():
        uses |= counts
    return uses
