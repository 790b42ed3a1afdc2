"""How alike two regions are, by their places and by their texts."""

import numpy as np
import shapely
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from rrcdata.core.arrays import Floats, Ints, Mask, Objects, batches, offsets_of, owners, ratio
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.heights import text_heights
from rrcdata.geometry.overlaps import Overlaps, overlaps
from rrcdata.geometry.polygons import defects, hulls
from rrcdata.tools.differences.habits import bare

_BLOCK = 1 << 16  # texts or points at once


def likeness(first: Texts, second: Texts) -> Floats:
    """For each pair, from 1 for equal texts down to 0. It is NaN where either has none."""
    return 1 - edits(first, second) / np.maximum(np.maximum(first.lengths(), second.lengths()), 1)


def bare_likeness(first: Texts, second: Texts) -> Floats:
    """The same, whatever their case, punctuation, accents and spaces."""
    alike = likeness(first, second)
    differing = alike < 1
    alike[differing] = likeness(first[differing].map(bare), second[differing].map(bare))
    return alike


def edits(first: Texts, second: Texts) -> Floats:
    """For each pair, the characters that must change. It is NaN where either has no text."""
    both = first.present & second.present
    distances = np.where(both, 0.0, np.nan)
    differing = np.flatnonzero(both & (first != second))
    for start in range(0, len(differing), _BLOCK):
        index = differing[start : start + _BLOCK]
        distances[index] = cpdist(first[index].tolist(), second[index].tolist(), scorer=Levenshtein.distance)
    return distances


def with_areas(shapes: Shapes) -> Shapes:
    """Stand-ins that can overlap: a hull for an outline that crosses itself, and a thin box for a flat one."""
    flat, crossing = map(np.flatnonzero, defects(shapes))
    shapes = shapes.replaced(crossing, hulls(shapes.take(crossing)))
    return shapes.replaced(flat, _widened(shapes.take(flat), np.ones(len(flat))))


def surroundings(shapes: Shapes) -> Shapes:
    """A box that reaches half the text's height beyond each outline."""
    return _widened(shapes, text_heights(shapes) / 2)


def _widened(shapes: Shapes, margins: Floats) -> Shapes:
    return Shapes.rectangles(shapes.bounds() + margins[:, None] * [-1, -1, 1, 1])


def overlaps_of(first: Labels, second: Labels) -> Overlaps:
    """The two have the same rows of pictures."""
    return overlaps(first.regions.shapes, first.offsets, second.regions.shapes, second.offsets, thresholds=())


def iou_of(first: Shapes, second: Shapes) -> Floats:
    """Of each outline and the one at the same index. It is NaN where either has no points."""
    offsets = np.arange(len(first) + 1)
    pairs = overlaps(first, offsets, second, offsets, thresholds=())
    iou = np.where((first.counts > 0) & (second.counts > 0), 0.0, np.nan)
    iou[pairs.word] = pairs.iou
    return iou


def fit_of(first: Shapes, second: Shapes, usual_ratio: float) -> Floats:
    """Like `iou_of`, but it forgives a margin, where the areas of the two sides are usually in that ratio.

    So that the margin hides no displacement, it forgives only as far as the centres are near: the first outline is held
    against a copy of itself at the centre of the second.
    """
    iou = iou_of(first, second)
    shifts = np.nan_to_num(centres(second) - centres(first))
    copies = first.moved(first.xy + np.repeat(shifts, first.counts, axis=0))
    return np.clip(iou_of(first, copies), iou, iou * max(usual_ratio, 1 / usual_ratio))


def centres(shapes: Shapes) -> Floats:
    bounds = shapes.bounds()
    return (bounds[:, :2] + bounds[:, 2:]) / 2


def areas(shapes: Shapes) -> Floats:
    return np.abs(shapes.signed_areas())


def size_likeness(first: Shapes, second: Shapes) -> Floats:
    """For each pair, the smaller area over the larger."""
    both = np.array([areas(first), areas(second)])
    return ratio(both.min(axis=0), both.max(axis=0))


def lie_apart(first: Shapes, second: Shapes, tolerance: float) -> Mask:
    """Where two outlines draw different figures. Their start, direction and needless points play no part."""
    apart = first.differs(second, tolerance)
    doubtful = np.flatnonzero(apart & (first.counts > 0) & (second.counts > 0))
    gaps = np.abs(first.take(doubtful).bounds() - second.take(doubtful).bounds()).max(axis=1)
    doubtful = doubtful[gaps <= tolerance]
    for start, stop in batches(offsets_of(first.counts[doubtful]), _BLOCK):
        index = doubtful[start:stop]
        # The middles of the edges tell the same corners in another order.
        distances = shapely.hausdorff_distance(_rings(first.take(index)), _rings(second.take(index)), densify=0.5)
        apart[index] = distances > tolerance
    return apart


def _rings(shapes: Shapes) -> Objects:
    """Closed lines, which even a single point can make."""
    points: Ints = np.insert(np.arange(len(shapes.xy)), shapes.offsets[1:], shapes.offsets[:-1])
    return np.asarray(shapely.linestrings(shapes.xy[points], indices=owners(offsets_of(shapes.counts + 1))))
