"""What lines and paragraphs take from the regions in them, when those are judged or changed."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.hierarchy import Hierarchy
from rrcdata.core.labels import Labels


class Verdicts(NamedTuple):
    judged: Mask  # false where nothing tells how sure the engine was
    passing: Mask
    texts: Texts  # without the words that did not pass


def by_confidence(labels: Labels, minimum: float) -> Verdicts:
    """A line without a confidence passes with any of its words, and a word without one passes with its line."""
    regions = labels.regions
    scored = regions.scored
    passing = regions.confidence.to_numpy(np.nan) >= minimum
    if regions.parent.all_null:
        return Verdicts(scored, passing, regions.text)
    tree = Hierarchy(labels)
    by_contents = ~scored & tree.holding(scored)
    by_parent = ~scored & ~by_contents & (tree.parent >= 0) & scored[tree.parent]
    passing |= (by_contents & tree.holding(passing)) | (by_parent & passing[tree.parent])
    judged = scored | by_contents | by_parent
    texts = passed_upwards(labels, regions.text.replaced(judged & ~passing, ""))
    return Verdicts(judged, passing, texts.replaced(~passing, regions.text))


def passed_upwards(labels: Labels, texts: Texts) -> Texts:
    """These new texts of the regions, with each change also made in the line and the paragraph that hold it."""
    if labels.regions.parent.all_null:
        return texts
    tree = Hierarchy(labels)
    old = labels.regions.text
    for holders in (tree.lines, tree.paragraphs):
        changed = texts.or_else("") != old.or_else("")
        stale = holders & ~changed & old.present & labels.parents_of(changed & (tree.parent >= 0))
        inside = np.flatnonzero((tree.parent >= 0) & stale[tree.parent])
        edits = defaultdict(list)
        for holder, before, after in zip(tree.parent[inside].tolist(), old[inside], texts[inside], strict=True):
            edits[holder].append((before or "", after or ""))
        edits_of_stale = [edits[holder] for holder in np.flatnonzero(stale).tolist()]
        texts = texts.changed(stale, map(edited, old[stale], edits_of_stale))
    return texts


def edited(whole: str, edits: Iterable[tuple[str, str]]) -> str:
    """A line's text with each of its words replaced. The edits are pairs of an old and a new word, in order.

    What lies between the words stays. So does all of a text that is not made of these words.
    """
    pieces = []
    position = 0
    for before, after in edits:
        start = whole.find(before, position)
        if start < 0:
            return whole
        gap = whole[position:start]
        pieces += [gap, after] if after else [gap.strip()]
        position = start + len(before)
    return "".join([*pieces, whole[position:]]).strip()
