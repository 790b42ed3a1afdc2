"""Lines and paragraphs as HierText's evaluator sees them: the pixels of their words."""

from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked, offsets_of
from rrcdata.core.findings import Log
from rrcdata.core.hierarchy import Hierarchy
from rrcdata.core.labels import Labels, Level
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.geometry.pixel_overlaps import Masks, pixel_overlaps
from rrcdata.scoring.levels import rows_among
from rrcdata.scoring.pairing import PairedLabels

_LONGEST_SIDE = 1 << 16  # pixels of a picture
_MOST_ROWS = 1 << 22  # that the outlines of one picture pass through; a dense page has a twentieth of that


class _Side(NamedTuple):
    masks: Masks
    bounds: Floats  # for each mask, the rectangle outside of which the script looks for no overlap


def refuse_too_few_points(paired: PairedLabels) -> None:
    """The script stops at such a word, whichever level is asked for."""
    log = Log()
    for labels in (paired.whole.truth, paired.whole.found):
        labels.flag_regions(log, "too-few-points", Hierarchy(labels).words & (labels.regions.shapes.counts < 3))
    log.check()


def mask_overlaps(paired: PairedLabels, level: Level, stride: int, log: Log) -> Overlaps:
    whole = paired.whole
    sizes = _sizes(paired.truth, level)
    truth = _side(paired.truth, whole.truth, sizes, log, is_truth=True)
    found = _side(paired.found, whole.found, sizes, log, is_truth=False)
    _refuse_too_large(paired.truth, truth.masks.rows_crossed(sizes) + found.masks.rows_crossed(sizes))

    pairs = pixel_overlaps(truth.masks, found.masks, sizes, stride)
    ours = truth.bounds[pairs.word]
    theirs = found.bounds[pairs.detection]
    width, height = (np.minimum(ours[:, 2:], theirs[:, 2:]) - np.maximum(ours[:, :2], theirs[:, :2])).T
    return pairs.where((width > 0) & (height > 0))


def _sizes(truth: Labels, level: Level) -> Ints:
    log = Log()
    cause = f"level={level} counts pixels, and the truth does not give the picture's size"
    truth.flag_pictures(log, "no-size", ~truth.pictures.sized, cause=cause)
    log.check()
    return truth.pictures.sizes


def _refuse_too_large(truth: Labels, rows_crossed: Ints) -> None:
    log = Log()
    cure = "Score it with level=word, or at a smaller size."
    cause = f"a picture is past the limit of {_LONGEST_SIDE} pixels a side for masks"
    truth.flag_pictures(log, "limit", truth.pictures.sizes.max(axis=1) > _LONGEST_SIDE, cause=cause, cure=cure)
    cause = f"the edges of a picture's outlines are past the limit of {_MOST_ROWS} rows of pixels in all"
    truth.flag_pictures(log, "limit", rows_crossed > _MOST_ROWS, cause=cause, cure=cure)
    log.check()


def _side(scored: Labels, whole: Labels, sizes: Ints, log: Log, *, is_truth: bool) -> _Side:
    """The masks of the scored regions, whose words are among the `whole` labels."""
    rows = rows_among(scored, whole)
    words, mask_of_word = _words_of(rows, whole)
    by_outline = ~marked(mask_of_word, len(rows))
    if is_truth:
        by_outline |= scored.regions.ignore & (scored.regions.level == "paragraph")
    else:
        cause = "it has no words, so its own outline was scored"
        scored.flag_regions(log, "script-refuses", by_outline, cause=cause, cure="Give it a word of the same shape.")
    _refuse_without_outline(whole, rows[by_outline])

    shapes = whole.regions.shapes
    rounded = shapes.moved(np.rint(shapes.xy))
    drawn = ~by_outline[mask_of_word]
    parts = np.concatenate([words[drawn], rows[by_outline]])
    mask_of_part = np.concatenate([mask_of_word[drawn], np.flatnonzero(by_outline)])
    decimal = shapes.any_point(shapes.xy != rounded.xy) & marked(parts, len(shapes))
    whole.flag_regions(log, "script-refuses", decimal, cause="its coordinates were rounded to whole pixels")

    polygons, offsets = _grouped(rounded.take(parts), mask_of_part, len(rows))
    bounds = _bounds(*_grouped(rounded.take(words), mask_of_word, len(rows)))
    bounds[by_outline, :2] = np.fmin(bounds[by_outline, :2], 0)
    bounds[by_outline, 2:] = np.fmax(bounds[by_outline, 2:], sizes[scored.owner[by_outline]])
    return _Side(Masks(polygons, offsets, scored.offsets), bounds)


def _words_of(rows: Ints, whole: Labels) -> tuple[Ints, Ints]:
    """The words that are, or lie within, one of the regions at these rows; and for each, which of them that is."""
    tree = Hierarchy(whole)
    number = np.full(len(whole.regions) + 1, -1)  # the last entry stands for no region
    number[rows] = np.arange(len(rows))
    holder = np.max([number[:-1], number[tree.line], number[tree.paragraph]], axis=0)
    words = np.flatnonzero(tree.words & (holder >= 0))
    return words, holder[words]


def _refuse_without_outline(whole: Labels, rows: Ints) -> None:
    log = Log()
    lacking: Mask = marked(rows, len(whole.regions)) & (whole.regions.shapes.counts == 0)
    cause = "it has neither words to score nor an outline of its own"
    whole.flag_regions(log, "too-few-points", lacking, cause=cause, cure="Give it one of the two, or remove it.")
    log.check()


def _grouped(shapes: Shapes, group: Ints, groups: int) -> tuple[Shapes, Ints]:
    """The outlines in the order of their groups, and where each group starts."""
    return shapes.take(np.argsort(group, kind="stable")), offsets_of(np.bincount(group, minlength=groups))


def _bounds(shapes: Shapes, offsets: Ints) -> Floats:
    """Of each group of outlines; NaN for an empty one."""
    return Shapes(shapes.xy, shapes.offsets[offsets]).bounds()
