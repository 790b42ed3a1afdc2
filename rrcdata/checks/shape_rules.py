"""What can be wrong with outlines."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from rrcdata.checks.text_rules import quoted_text
from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.findings import Log
from rrcdata.core.hierarchy import placed_by_contents
from rrcdata.core.integrity import in_shares
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects


def too_few_points(labels: Labels) -> Mask:
    counts = labels.regions.shapes.counts
    few: Mask = (counts < 3) & ((counts > 0) | (labels.pictures.kind == "scene")[labels.owner])
    placed_by_parent: Mask = (counts == 0) & labels.regions.parent.present  # as Google's characters in a PDF
    return few & ~placed_by_contents(labels) & ~placed_by_parent


def placeholders(bounds: Floats) -> Mask:
    """One number that is no position, for every coordinate: ReCTS has all -1."""
    same: Mask = (bounds == bounds[:, :1]).all(axis=1) & (bounds[:, 0] <= 0)
    return same


def thin_words(labels: Labels, flat: Mask) -> Mask:
    """Of the flat outlines, those that are words: a box includes its last row, so a dash has its top at its bottom.

    That is the rule of IC13's formats. In a copy of those labels, only the text can tell.
    """
    shapes = labels.regions.shapes
    if not flat.any():
        return flat
    thin = flat & shapes.is_rectangle() & ~placeholders(shapes.bounds())
    if labels.format in ("ic13", "ic13-chars"):
        return thin
    return labels.regions.text.where(_is_stroke, among=thin)


def _is_stroke(text: str) -> bool:
    few_characters = 0 < len(set(text.strip())) <= 2
    return few_characters and all(character in "Iil1一丨" or not character.isalnum() for character in text)


def z_order(shapes: Shapes, crossing: Mask) -> Mask:
    """Corners in reading order: top left, top right, bottom left, bottom right."""
    index = np.flatnonzero(crossing & (shapes.counts == 4))
    mask = np.zeros(len(shapes), bool)
    bottom_swapped = Shapes.uniform(shapes.corners(index)[:, [0, 1, 3, 2]])
    mask[index] = ~defects(bottom_swapped).crossing
    return mask


def earlier_twins(labels: Labels) -> Ints:
    """For each region, an earlier one of its picture and level with the same points in any order, or -1."""
    shapes = labels.regions.shapes
    candidates = _possible_twins(labels)
    twins = np.full(len(shapes), -1)
    first_with: dict[object, int] = {}
    for i, level in zip(candidates.tolist(), labels.regions.level[candidates], strict=True):
        points = frozenset(map(tuple, shapes.ring(i).tolist()))
        first = first_with.setdefault((labels.owner[i], level, points), i)
        if points and first != i:
            twins[i] = first
    return twins


def _possible_twins(labels: Labels) -> Ints:
    """Sums of whole numbers do not depend on the order, so they find the candidates without comparing pairs."""
    shapes = labels.regions.shapes
    x, y = np.rint(shapes.xy * 7).astype(np.int64).T
    sums = shapes.reduce(np.add, x * 1_000_003 + y, 0)
    order = np.lexsort((sums, labels.owner))
    same = (np.diff(sums[order]) == 0) & (np.diff(labels.owner[order]) == 0)
    return np.union1d(order[1:][same], order[:-1][same])


def check_shapes(labels: Labels, log: Log, *, upright: bool) -> None:
    """`upright` is what `mostly_upright` says of the whole dataset."""
    for part in labels.batches(1 << 17):
        _check_part(part, log)
    if upright:
        labels.flag_regions(log, "upside-down", _upside_down(labels), partial(quoted_text, labels))


def mostly_upright(batches: Iterable[Labels]) -> bool:
    """Whether the first edge of most clockwise quadrilaterals runs rightwards."""
    lead = 0  # of those that do, over the others
    for labels in batches:
        index, along, _ = _first_edges(labels)
        rightwards = int((along[:, 0] > np.abs(along[:, 1])).sum())
        lead += rightwards - (len(index) - rightwards)
    return lead > 0


def _first_edges(labels: Labels) -> tuple[Ints, Floats, Floats]:
    """The clockwise quadrilaterals that are cared for, with their first edges and their second."""
    shapes = labels.regions.shapes
    index = np.flatnonzero((shapes.counts == 4) & labels.regions.cared & (shapes.signed_areas() > 0))
    first, second, third = (shapes.xy[shapes.offsets[index] + corner] for corner in range(3))
    return index, second - first, third - second


def _upside_down(labels: Labels) -> Mask:
    """Wide, clockwise quadrilaterals whose first edge runs leftwards."""
    shapes = labels.regions.shapes
    index, along, down = _first_edges(labels)
    leftwards = -along[:, 0] > np.abs(along[:, 1])
    turned = index[leftwards & (np.hypot(*along.T) > np.hypot(*down.T))]
    mask = np.zeros(len(shapes), bool)
    mask[turned] = ~defects(shapes.take(turned)).crossing
    return mask


def _check_part(labels: Labels, log: Log) -> None:
    shapes = labels.regions.shapes
    bounds = shapes.bounds()
    few = too_few_points(labels)
    placeholder = placeholders(bounds) & ~few
    flat, crossing = defects(shapes)
    zigzag = z_order(shapes, crossing)
    for code, mask in [
        ("too-few-points", few),
        ("placeholder", placeholder),
        ("zero-area", flat & ~few & ~placeholder & ~thin_words(labels, flat)),
        ("z-order", zigzag),
        ("self-crossing", crossing & ~zigzag),
        ("counter-clockwise", ~crossing & ~flat & (shapes.signed_areas() < 0)),
    ]:
        labels.flag_regions(log, code, mask)
    labels.flag_pictures(log, "not-pixels", in_shares(labels))
    _flag_outside(labels, bounds, ~placeholder, log)
    _flag_twins(labels, ~placeholder, log)


def _flag_outside(labels: Labels, bounds: Floats, among: Mask, log: Log) -> None:
    size = labels.extents()
    left, top, right, bottom = bounds.T
    width, height = size.T

    def frame(i: int) -> str:
        return "negative coordinates" if np.isinf(width[i]) else f"the picture is {width[i]:.0f}x{height[i]:.0f}"

    outside = among & ((left < 0) | (top < 0) | (right > width) | (bottom > height))
    wholly = outside & ((right <= 0) | (bottom <= 0) | (left >= width) | (top >= height))
    labels.flag_regions(log, "outside-picture", outside & ~wholly, frame)
    cure = "If the picture was resized or turned after labelling, use the original. `rrcdata repair` drops the region."
    cause = "the outline lies wholly outside the picture"
    labels.flag_regions(log, "outside-picture", wholly, frame, cause=cause, cure=cure)


def _flag_twins(labels: Labels, among: Mask, log: Log) -> None:
    twins = earlier_twins(labels)

    def first_at(i: int) -> str:
        place = labels.region_place(twins[i])
        return f"first at line {place.line}" if labels.regions.line[twins[i]] else f"first at region {place.region}"

    labels.flag_regions(log, "duplicate-region", among & (twins >= 0), first_at)
