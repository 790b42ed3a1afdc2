"""The matcher of `diff` and `suspects`, and its table of differences.

Regions pair in rounds, from the surest to the loosest, and each round sees only those that are still free. Ties go by
the regions' content, so the order of a file plays no part. Case, punctuation, accents and spaces only break ties.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import Floats, Ints, Mask, batches, marked, offsets_of, ranges
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels, Regions
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import Overlaps, overlaps
from rrcdata.scoring.matching import one_to_one
from rrcdata.tools.differences.habits import bare
from rrcdata.tools.differences.measures import bare_likeness, iou_of, likeness, size_likeness, surroundings, with_areas

SAME_PLACE = 0.5  # from this intersection over union, two regions pair whatever their texts
SIMILAR_PLACE = 0.25  # from this, they pair unless their texts are unlike
SIMILAR_TEXT = 0.5
_SIMILAR_SIZE = 0.6  # the smaller area over the larger


@dataclass(frozen=True)
class Differences:
    """Which region of one side is which of the other. The two have the same rows of pictures."""

    old: Labels
    new: Labels
    partner: Ints  # for each old region, its index among the new ones, or -1

    @cached_property
    def removed(self) -> Mask:
        return self.partner < 0

    @cached_property
    def added(self) -> Mask:
        return ~marked(self.partner[~self.removed], len(self.new.regions))

    @cached_property
    def partners(self) -> Regions:
        """For each old region, its new one, or else one that has nothing."""
        with_blank = Regions.concat([self.new.regions, Regions.of(1)])
        return with_blank[np.where(self.removed, len(self.new.regions), self.partner)]

    def iou(self, index: Ints) -> Floats:
        """Of these old regions and their partners; NaN without two outlines."""
        return iou_of(with_areas(self.old.regions.shapes.take(index)), with_areas(self.partners.shapes.take(index)))


def match(old: Labels, new: Labels, *, far: bool = False) -> Differences:
    """With `far`, a region may also pair with a like one that it does not overlap."""
    rounds = [_sole_texts_of_crops, _equal, _equal_place_and_text, _overlapping, _equal_but_for_level, _without_places]
    if far:
        rounds += [_nearby, _equal_texts]
    partner = np.full(len(old.regions), -1)
    taken = np.zeros(len(new.regions), bool)
    for pair in rounds:
        left = _Free.of(old, partner < 0)
        right = _Free.of(new, ~taken)
        if not len(left.rows) or not len(right.rows):
            break
        i, j = pair(left, right)
        partner[left.rows[i]] = right.rows[j]
        taken[right.rows[j]] = True
    return Differences(old, new, partner)


class _Free(NamedTuple):
    """The regions of one side that have no partner yet."""

    rows: Ints  # their indices among all
    regions: Regions
    picture: Ints
    offsets: Ints
    crop: Mask

    @staticmethod
    def of(labels: Labels, free: Mask) -> "_Free":
        index = np.flatnonzero(free)
        picture = labels.owner[index]
        regions = labels.regions if free.all() else labels.regions[index]
        crop = (labels.pictures.kind == "word")[picture]
        return _Free(index, regions, picture, offsets_of(free)[labels.offsets], crop)


Pairs = tuple[Ints, Ints]  # positions among the free regions of each side
Keys = list[NDArray[Any]]  # columns with a row for each free region, first of the one side and then of the other


def _sole_texts_of_crops(left: _Free, right: _Free) -> Pairs:
    sole = _one_on_each_side(left, right)
    i = left.offsets[:-1][sole]
    j = right.offsets[:-1][sole]
    crop = left.crop[i] | right.crop[j]
    return i[crop], j[crop]


def _equal(left: _Free, right: _Free) -> Pairs:
    content = _Content.of(left, right)
    return _with_equal_keys(left, right, [content.level, *content.place, content.text, *content.rest], [])


def _equal_place_and_text(left: _Free, right: _Free) -> Pairs:
    content = _Content.of(left, right)
    return _with_equal_keys(left, right, [content.level, *content.place, content.text], content.rest)


def _equal_but_for_level(left: _Free, right: _Free) -> Pairs:
    content = _Content.of(left, right)
    return _with_equal_keys(left, right, [*content.place, content.text], [content.level, *content.rest])


def _equal_texts(left: _Free, right: _Free) -> Pairs:
    content = _Content.of(left, right)
    texts = Texts.concat([left.regions.text, right.regions.text]).map(bare)
    i, j = _with_equal_keys(left, right, [_ranks(texts)], [*content.place, content.text, content.level, *content.rest])
    written = left.regions.text.present[i]
    return i[written], j[written]


def _overlapping(left: _Free, right: _Free) -> Pairs:
    pairs = _overlaps(left, right, with_areas(left.regions.shapes), with_areas(right.regions.shapes))
    alike = _likeness(left, right, pairs.word, pairs.detection)
    unlike = alike < SIMILAR_TEXT  # never where a text is lacking
    fitting = (pairs.iou >= SAME_PLACE) | ((pairs.iou >= SIMILAR_PLACE) & ~unlike) | (alike == 1)
    weight = pairs.iou + np.nan_to_num(alike, nan=SIMILAR_TEXT) / 2
    return _best(left, right, pairs.word[fitting], pairs.detection[fitting], weight[fitting])


def _nearby(left: _Free, right: _Free) -> Pairs:
    ours = with_areas(left.regions.shapes)
    theirs = with_areas(right.regions.shapes)
    pairs = _overlaps(left, right, surroundings(ours), surroundings(theirs))
    alike = _likeness(left, right, pairs.word, pairs.detection)
    same_size = size_likeness(ours.take(pairs.word), theirs.take(pairs.detection)) >= _SIMILAR_SIZE
    fitting = (alike >= SIMILAR_TEXT) | (np.isnan(alike) & same_size & ~left.regions.ignore[pairs.word])
    weight = pairs.iou + np.nan_to_num(alike)
    return _best(left, right, pairs.word[fitting], pairs.detection[fitting], weight[fitting])


def _without_places(left: _Free, right: _Free) -> Pairs:
    """Where either has no outline, only the texts can tell."""
    sole = _one_on_each_side(left, right)
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    for i, j in _placeless_pairs(left, right):
        alike = _likeness(left, right, i, j)
        # An illegible keyword has no text to go by, and a crop shows one text whatever it is called.
        fitting = (alike >= SIMILAR_TEXT) | left.crop[i] | (np.isnan(alike) & sole[left.picture[i]])
        found.append((i[fitting], j[fitting], np.nan_to_num(alike[fitting])))
    i, j, weight = map(np.concatenate, zip(*found, strict=True))
    return _best(left, right, i, j, weight)


def _one_on_each_side(left: _Free, right: _Free) -> Mask:
    """The pictures that have one free region on each side."""
    sole: Mask = (np.diff(left.offsets) == 1) & (np.diff(right.offsets) == 1)
    return sole


def _placeless_pairs(left: _Free, right: _Free) -> Iterator[Pairs]:
    ours = left.regions.shapes.counts == 0
    theirs = right.regions.shapes.counts == 0
    concerned = ours | np.isin(left.picture, right.picture[theirs])
    counts = np.where(concerned, np.diff(right.offsets)[left.picture], 0)
    for start, stop in batches(offsets_of(counts), 1 << 18):
        i = np.repeat(np.arange(start, stop), counts[start:stop])
        j = ranges(right.offsets[left.picture[start:stop]], counts[start:stop])
        placeless = ours[i] | theirs[j]
        yield i[placeless], j[placeless]


def _overlaps(left: _Free, right: _Free, ours: Shapes, theirs: Shapes) -> Overlaps:
    return overlaps(ours, left.offsets, theirs, right.offsets, thresholds=())


def _likeness(left: _Free, right: _Free, i: Ints, j: Ints) -> Floats:
    """Two illegible regions say the same."""
    alike = bare_likeness(left.regions.text[i], right.regions.text[j])
    alike[np.isnan(alike) & left.regions.ignore[i] & right.regions.ignore[j]] = 1
    return alike


def _best(left: _Free, right: _Free, i: Ints, j: Ints, weight: Floats) -> Pairs:
    """One to one, the heaviest first. A word never pairs with a line here."""
    ours = left.regions.level[i]
    theirs = right.regions.level[j]
    same_level = ours.or_else("word") == theirs.or_else("word")
    allowed = same_level | ~ours.present | ~theirs.present
    spelling = np.nan_to_num(likeness(left.regions.text[i], right.regions.text[j]))
    weight = np.round(weight + same_level / 10 + spelling / 100, 9)[allowed]
    i = i[allowed]
    j = j[allowed]
    if not len(i):
        return i, j
    content = _Content.of(left, right)
    rank = np.argsort(np.lexsort([*content.rest, content.level, content.text, *content.place]))
    offered = Overlaps(i, j, weight, np.zeros(0), np.zeros(0))
    chosen = one_to_one(offered, -weight, rank[i], rank[len(left.rows) + j])
    return chosen.word, chosen.detection


class _Content(NamedTuple):
    """What the free regions say, as numbers that do not depend on their order."""

    level: Ints
    place: Keys
    text: Ints
    rest: Keys

    @staticmethod
    def of(left: _Free, right: _Free) -> "_Content":
        regions = Regions.concat([left.regions, right.regions])
        rest: Keys = [regions.ignore, _ranks(regions.script), regions.confidence.to_numpy(-np.inf)]
        return _Content(_ranks(regions.level.or_else("word")), _place_keys(regions.shapes), _ranks(regions.text), rest)


def _ranks(texts: Texts) -> Ints:
    distinct = texts[texts.present].distinct()
    order = sorted(range(len(distinct)), key=distinct.__getitem__)
    ranks: Ints = np.append(np.argsort(order), -1)[texts.numbered()]
    return ranks


def _place_keys(shapes: Shapes) -> Keys:
    """They are the same from any corner and in either direction."""
    x, y = shapes.xy.T
    sums = [np.round(shapes.reduce(np.add, values, 0.0), 4) for values in (x, y, x * y)]
    return [*np.nan_to_num(shapes.bounds()).T, *sums, shapes.counts]


def _with_equal_keys(left: _Free, right: _Free, keys: Keys, order: Keys) -> Pairs:
    """Among a picture's regions with the same keys, the first of one side pairs with the first of the other."""
    keys = [np.concatenate([left.picture, right.picture]), *keys]
    on_right = np.arange(len(keys[0])) >= len(left.rows)
    varying = [key for key in [*keys, on_right, *order] if (key != key[0]).any()]
    rows = np.lexsort(varying[::-1])  # in groups of equal keys, each with the left side's regions first
    starts = np.zeros(len(rows), bool)
    for key in keys:
        starts[1:] |= key[rows[1:]] != key[rows[:-1]]
    group = np.cumsum(starts)
    sizes = np.bincount(group)
    lefts = np.bincount(group[~on_right[rows]], minlength=len(sizes))
    counts = np.minimum(lefts, sizes - lefts)
    first = offsets_of(sizes)[:-1]
    i = rows[ranges(first, counts)]
    j = rows[ranges(first + lefts, counts)] - len(left.rows)
    return i, j
