"""Which region holds which: as the labels state it or, where they state nothing, as the outlines show."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints, Mask, offsets_of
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


class Family:
    """Regions go by their row in the batch, and -1 is none."""

    def __init__(self, labels: Labels) -> None:
        self.depth = _depths(labels)
        self.holder = np.full(len(self.depth), -1)
        if not labels.regions.parent.all_null:
            parent = labels.parent_rows()
            self.holder = np.where(labels.regions.parent.present & (self.depth[parent] < self.depth), parent, -1)
        for depth in (WORD, LINE, PARAGRAPH):
            self._adopt(labels, depth)

    def _adopt(self, labels: Labels, depth: int) -> None:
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
        pairs = pairs.where(np.lexsort((pairs.iou, pairs.recall.round(1))))  # the best comes last, and so stays
        part = np.flatnonzero(orphans)[pairs.word]
        whole = np.flatnonzero(holders)[pairs.detection]
        cared = regions.cared
        fits = np.array(list(map(_may_be_part, regions.text[part], regions.text[whole])), bool)
        fits = (fits & cared[whole]) | ~cared[part] | (self.depth[part] == CHAR)
        self.holder[part[fits]] = whole[fits]

    def within(self, holders: Mask) -> Mask:
        """The regions that any of these holds itself."""
        held: Mask = np.append(holders, False)[self.holder]
        return held

    def holding(self, parts: Mask) -> Mask:
        """The regions that hold any of these themselves."""
        held: Mask = np.bincount(self.holder[parts] + 1, minlength=len(parts) + 1)[1:] > 0
        return held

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
    for each in (PARAGRAPH, LINE, CHAR):
        depth[level == LEVELS[each]] = each
    if not labels.regions.parent.all_null:
        depth[~level.present & labels.parents_of(depth == WORD)] = LINE
    return depth


def _may_be_part(part: str | None, whole: str | None) -> bool:
    return not part or not whole or part.strip().casefold() in whole.casefold()
