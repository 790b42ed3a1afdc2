"""What can be wrong with outlines."""

from collections.abc import Iterator

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import defects


def too_few_points(labels: Labels) -> Mask:
    counts = labels.regions.shapes.counts
    few: Mask = (counts < 3) & ((counts > 0) | (labels.pictures.kind == "scene")[labels.owner])
    return few


def placeholders(bounds: Floats) -> Mask:
    """One number that is no position, for every coordinate: ReCTS has all -1."""
    same: Mask = (bounds == bounds[:, :1]).all(axis=1) & (bounds[:, 0] <= 0)
    return same


def thin_words(labels: Labels, flat: Mask) -> Mask:
    """Of the flat outlines, those that are words: a box includes its last row, so a dash has its top at its bottom.

    That is the rule of IC13's formats. In a copy of those labels, only the text can tell.
    """
    shapes = labels.regions.shapes
    thin = flat & shapes.is_rectangle() & ~placeholders(shapes.bounds()) if flat.any() else flat
    if labels.format in ("ic13", "ic13-chars") or not thin.any():
        return thin
    return thin & labels.regions.text.where(_is_stroke)


def _is_stroke(text: str) -> bool:
    return 0 < len(set(text.strip())) <= 2 and all(c in "Iil1一丨" or not c.isalnum() for c in text)


def z_order(shapes: Shapes, crossing: Mask) -> Mask:
    """Corners in reading order: top left, top right, bottom left, bottom right."""
    index = np.flatnonzero(crossing & (shapes.counts == 4))
    mask = np.zeros(len(shapes), bool)
    mask[index] = ~defects(Shapes.uniform(shapes.corners(index)[:, [0, 1, 3, 2]]))[1]
    return mask


def earlier_twins(labels: Labels) -> Ints:
    """For each region, an earlier one of its picture and level with the same points in any order, or -1."""
    shapes = labels.regions.shapes
    x, y = shapes.xy.T
    # Sums of whole numbers do not depend on the order, so they find the candidates without comparing pairs.
    keys = shapes.reduce(np.add, np.rint(x * 7).astype(np.int64) * 1_000_003 + np.rint(y * 7).astype(np.int64), 0)
    order = np.lexsort((keys, labels.owner))
    same = (np.diff(keys[order]) == 0) & (np.diff(labels.owner[order]) == 0)
    twins = np.full(len(shapes), -1)
    seen: dict[object, int] = {}
    for i in np.union1d(order[1:][same], order[:-1][same]).tolist():
        key = labels.owner[i], labels.regions.level[i], frozenset(map(tuple, shapes.ring(i).tolist()))
        if key[2] and seen.setdefault(key, i) != i:
            twins[i] = seen[key]
    return twins


def check_shapes(labels: Labels, log: Log) -> None:
    for part in labels.batches(1 << 17):
        _check_part(part, log)


def _check_part(labels: Labels, log: Log) -> None:
    shapes = labels.regions.shapes
    bounds, few = shapes.bounds(), too_few_points(labels)
    void = placeholders(bounds) & ~few
    flat, crossing = defects(shapes)
    zigzag = z_order(shapes, crossing)
    for code, mask in [
        ("too-few-points", few),
        ("placeholder", void),
        ("zero-area", flat & ~few & ~void & ~thin_words(labels, flat)),
        ("z-order", zigzag),
        ("self-crossing", crossing & ~zigzag),
        ("counter-clockwise", ~crossing & ~flat & (shapes.signed_areas() < 0)),
    ]:
        labels.flag_regions(log, code, mask)

    size = labels.extents()

    def frame(i: int) -> str:
        return "negative coordinates" if np.isinf(size[i, 0]) else "the picture is {:.0f}x{:.0f}".format(*size[i])

    for mask, wording in _outside(bounds, size):
        labels.flag_regions(log, "outside-picture", mask & ~void, frame, **wording)
    twins = earlier_twins(labels)
    labels.flag_regions(
        log, "duplicate-region", (twins >= 0) & ~void, lambda i: f"first at {position(labels, twins[i])}"
    )


def position(labels: Labels, index: int) -> str:
    place = labels.region_place(index)
    return f"line {place.line}" if labels.regions.line[index] else f"region {place.region}"


def _outside(bounds: Floats, size: Floats) -> Iterator[tuple[Mask, dict[str, str]]]:
    partly: Mask = np.logical_or(*((bounds[:, :2] < 0) | (bounds[:, 2:] > size)).T)
    wholly = partly & np.logical_or(*((bounds[:, 2:] <= 0) | (bounds[:, :2] >= size)).T)
    yield partly & ~wholly, {}
    cure = "If the picture was resized or turned after labelling, use the original. `rrcdata repair` drops the region."
    yield wholly, {"cause": "wholly outside the picture", "cure": cure}
