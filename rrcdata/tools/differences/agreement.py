"""How far two versions agree, by the same pairs that their changes are counted by."""

from dataclasses import dataclass

import numpy as np

from rrcdata.core.arrays import Ints, Mask, marked
from rrcdata.core.labels import Labels
from rrcdata.geometry.overlaps import overlaps
from rrcdata.tools.differences.changes import Changes
from rrcdata.tools.differences.matching import SAME_PLACE, Differences
from rrcdata.tools.differences.measures import edits, with_areas
from rrcdata.tools.differences.versions import main_level

_IN_DONT_CARE = 0.5  # a region with more of its area in a do-not-care region is excused


@dataclass(frozen=True)
class Agreement:
    """How far the two versions in a `Diff` agree. A figure is `None` where it would mean nothing.

    Attributes:
        images: The number of pictures that both versions have labelled. The figures are about these.
        hmean: The share of both versions' regions that have a partner in the same place. It is 1 for equal outlines.
        cer: The character error rate: the edits that turn the old texts into the new, divided by the length of the old.
            It is 0 for equal texts.

    Example:
        >>> agreement = rrcdata.diff("gt", rrcdata.transform("gt", case="upper")).agreement
        >>> agreement.hmean, round(agreement.cer, 3)
        (1.0, 0.128)
    """

    images: int
    hmean: float | None
    cer: float | None


def agreement_of(changes: Changes) -> Agreement:
    table = changes.table
    pictures = changes.versions.shared & table.old.pictures.labelled & table.new.pictures.labelled
    paired = np.flatnonzero(~table.removed)
    partners = table.partner[paired]
    old = _counted(table.old, table.new, paired, partners) & pictures[table.old.owner]
    new = _counted(table.new, table.old, partners, paired) & pictures[table.new.owner]
    pairs = paired[old[paired] & new[partners]]
    resized = np.any(changes.of_pictures.get("size", False))  # then the two sides' pixels are not the same
    hmean = None if resized else _hmean(table, old, new, pairs)
    return Agreement(int(pictures.sum()), hmean, _cer(table, old, new, pairs))


def _counted(labels: Labels, other: Labels, paired: Ints, partners: Ints) -> Mask:
    """The regions at the main level that neither side takes for do-not-care."""
    excused = _in_dont_care(labels, other)
    excused[paired] = other.regions.ignore[partners]
    at_level = labels.regions.level.or_else("word") == main_level(labels)
    return at_level & ~labels.regions.ignore & ~excused


def _in_dont_care(labels: Labels, other: Labels) -> Mask:
    ignored = other.keep_regions(other.regions.ignore)
    ours = with_areas(labels.regions.shapes)
    theirs = with_areas(ignored.regions.shapes)
    pairs = overlaps(ours, labels.offsets, theirs, ignored.offsets, thresholds=())
    return marked(pairs.word[pairs.recall > _IN_DONT_CARE], len(ours))


def _hmean(table: Differences, old: Mask, new: Mask, pairs: Ints) -> float | None:
    """`old` and `new` are the regions that count, and `pairs` the old ones of those whose partners count too."""
    old = old & _outlined(table.old)
    new = new & _outlined(table.new)
    total = int(old.sum() + new.sum())
    pairs = pairs[old[pairs] & new[table.partner[pairs]]]
    matched = int((table.iou(pairs) > SAME_PLACE).sum())
    return 2 * matched / total if total else None


def _outlined(labels: Labels) -> Mask:
    """A crop's outline only says where it was cut out."""
    return (labels.regions.shapes.counts > 0) & (labels.pictures.kind != "word")[labels.owner]


def _cer(table: Differences, old: Mask, new: Mask, pairs: Ints) -> float | None:
    """A text without a partner counts whole."""
    ours = table.old.regions.text.or_else("")
    theirs = table.new.regions.text.or_else("")
    partners = table.partner[pairs]
    removed = ours[old & ~marked(pairs, len(old))]
    added = theirs[new & ~marked(partners, len(new))]
    errors = edits(ours[pairs], theirs[partners]).sum() + removed.lengths().sum() + added.lengths().sum()
    length = ours[old].lengths().sum()
    return float(errors / length) if length else None
