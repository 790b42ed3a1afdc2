"""Which words make up each line and each paragraph."""

import numpy as np

from rrcdata.core.arrays import Ints, Mask, offsets_of
from rrcdata.core.labels import Labels, Level
from rrcdata.core.shapes import Shapes


def placed_by_contents(labels: Labels) -> Mask:
    """The lines and paragraphs that have no points, and hold regions that do. HierText's results have such."""
    placed = labels.regions.shapes.counts > 0
    if placed.all() or labels.regions.parent.all_null:
        return np.zeros(len(placed), bool)
    return ~placed & Hierarchy(labels).holding(placed)


class Hierarchy:
    """Regions go by their index in the whole table, and -1 is none. A region without a level is a word.

    Only a link upwards counts: from a word to a line or a paragraph, and from a line to a paragraph.
    """

    def __init__(self, labels: Labels) -> None:
        regions = labels.regions
        level = regions.level.or_else("word")
        self.words: Mask = level == "word"
        self.lines: Mask = level == "line"
        self.paragraphs: Mask = level == "paragraph"

        parent = labels.parent_rows()
        in_line = regions.parent.present & self.words & self.lines[parent]
        in_paragraph = regions.parent.present & (self.words | self.lines) & self.paragraphs[parent]
        self.parent: Ints = np.where(in_line | in_paragraph, parent, -1)
        self.line: Ints = np.where(in_line, parent, -1)
        self.paragraph: Ints = np.where(in_paragraph, parent, -1)
        self.paragraph[in_line] = self.paragraph[parent[in_line]]

    def at(self, level: Level) -> Mask:
        return {"word": self.words, "line": self.lines, "paragraph": self.paragraphs}[level]

    def holding(self, chosen: Mask) -> Mask:
        """The lines and paragraphs that hold any of the chosen regions."""
        holders = np.concatenate([self.line[chosen], self.paragraph[chosen]])
        is_holder: Mask = np.bincount(holders[holders >= 0], minlength=len(chosen)) > 0
        return is_holder

    def points_within(self, shapes: Shapes, holders: Ints) -> Shapes:
        """For each of these lines and paragraphs, in rising order, the points of all the regions that it holds."""
        holder = np.concatenate([self.line, self.paragraph])
        wanted = np.flatnonzero(np.isin(holder, holders))
        wanted = wanted[np.argsort(holder[wanted], kind="stable")]
        contents = shapes.take(wanted % max(len(shapes), 1))
        counts = np.bincount(np.searchsorted(holders, holder[wanted]), contents.counts, minlength=len(holders))
        return Shapes(contents.xy, offsets_of(counts.astype(np.int64)))
