"""Which region holds which: as the labels state it or, where they state nothing, as the outlines show."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints, Mask, offsets_of
from rrcdata.core.columns import Texts
from rrcdata.core.labels import LEVELS, Labels
from rrcdata.geometry.overlaps import overlaps

PARAGRAPH, LINE, WORD, CHAR = range(len(LEVELS))
_INSIDE = 0.6  # the share of a region that must lie in its holder


class Parts(NamedTuple):
    """Holder `i` has the regions `rows[offsets[i]:offsets[i + 1]]`, in the order of the file."""

    holders: Ints
    rows: Ints
    offsets: Ints

    def each(self, chosen: Mask | None = None) -> Iterator[tuple[int, list[int]]]:
        for i in range(len(self.holders)) if chosen is None else np.flatnonzero(chosen).tolist():
            yield int(self.holders[i]), self.rows[self.offsets[i] : self.offsets[i + 1]].tolist()

    def spelling(self, texts: Texts) -> Texts:
        """For each holder, the texts of its parts with nothing between them."""
        return texts[self.rows].or_else("").joined(self.offsets, "")

    def spell_their_holder(self, texts: Texts) -> Mask:
        """For each holder, whether they do, blanks apart."""
        spelled = self.spelling(texts)
        whole = texts[self.holders]
        agree = spelled == whole
        others = ~agree & whole.present
        agree[others] = spelled[others].map(without_blanks) == whole[others].map(without_blanks)
        return agree


class Family:
    """Regions go by their row in the batch, and -1 is none."""

    def __init__(self, labels: Labels, wanted: int = PARAGRAPH) -> None:
        """A do-not-care region takes in the readable ones that lie in it only if it is above the `wanted` depth."""
        self.depth = _depths(labels)
        self.holder = np.full(len(self.depth), -1)
        if not labels.regions.parent.all_null:
            parent = labels.parent_rows()
            is_below_parent = labels.regions.parent.present & (self.depth[parent] < self.depth)
            self.holder = np.where(is_below_parent, parent, -1)
        for depth in (WORD, LINE, PARAGRAPH):
            self._adopt(labels, depth, into_hidden=depth < wanted)

    def _adopt(self, labels: Labels, depth: int, *, into_hidden: bool) -> None:
        """ReCTS, for one, lists characters and lines side by side."""
        regions = labels.regions
        holders = self.depth == depth
        orphans = (self.depth > depth) & (self.holder < 0)
        if not (holders.any() and orphans.any()):
            return
        placed = regions.shapes.counts >= 3
        orphans &= placed & labels.in_pictures_with(holders)
        holders &= placed & labels.in_pictures_with(orphans)
        inner = labels.keep_regions(orphans)
        outer = labels.keep_regions(holders)
        pairs = overlaps(inner.regions.shapes, inner.offsets, outer.regions.shapes, outer.offsets, thresholds=[_INSIDE])
        pairs = pairs.where(pairs.recall > _INSIDE)
        # The best comes last, and so stays.
        pairs = pairs.where(np.lexsort((pairs.iou, pairs.recall.round(1))))
        part = np.flatnonzero(orphans)[pairs.word]
        whole = np.flatnonzero(holders)[pairs.detection]
        cared = regions.cared
        fits = np.array(list(map(_may_be_part, regions.text[part], regions.text[whole])), bool)
        fits = np.where(cared[whole], fits, into_hidden)
        fits |= ~cared[part] | (self.depth[part] == CHAR)
        self.holder[part[fits]] = whole[fits]

    def within(self, holders: Mask) -> Mask:
        """The regions that any of these holds itself."""
        mask: Mask = np.append(holders, False)[self.holder]
        return mask

    def holding(self, parts: Mask) -> Mask:
        """The regions that hold any of these themselves."""
        mask: Mask = np.bincount(self.holder[parts] + 1, minlength=len(parts) + 1)[1:] > 0
        return mask

    def parts(self, chosen: Mask) -> Parts:
        """The chosen regions that have a holder, by their holders."""
        rows = np.flatnonzero(chosen & (self.holder >= 0))
        rows = rows[np.argsort(self.holder[rows], kind="stable")]
        holders, counts = np.unique(self.holder[rows], return_counts=True)
        return Parts(holders, rows, offsets_of(counts))


def _depths(labels: Labels) -> Ints:
    """A region without a level is a word, unless it is the parent of one."""
    level = labels.regions.level
    depth = np.full(len(level), WORD)
    for stated in (PARAGRAPH, LINE, CHAR):
        depth[level == LEVELS[stated]] = stated
    if not labels.regions.parent.all_null:
        depth[~level.present & labels.parents_of(depth == WORD)] = LINE
    return depth


def _may_be_part(part: str | None, whole: str | None) -> bool:
    whole = (whole or "").strip()
    return not part or not whole or part.strip().casefold() in whole.casefold()


def without_blanks(text: str) -> str:
    return "".join(text.split())
