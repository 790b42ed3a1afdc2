"""Fitting outlines to the shapes that a format has."""

import numpy as np

from rrcdata.core.arrays import Mask, rounded
from rrcdata.core.findings import Log
from rrcdata.core.integrity import in_shares
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.formats.contract import Holds


def fit_shapes(labels: Labels, holds: Holds, log: Log, *, has_polygons: bool) -> Labels:
    """`has_polygons` says that some outline of the dataset has more than four points."""
    shapes = labels.regions.shapes
    if holds.shape == "none":
        labels.flag_regions(log, "lost-shape", shapes.counts > 0, cause="the outline was dropped")
        return labels.with_regions(shapes=None)
    labels.flag_pictures(log, "not-pixels", in_shares(labels))
    if has_polygons and holds.shape in ("any", "polygon") and holds.extra is not None:
        from rrcdata.geometry.polygons import defects

        cause = "the outline self-intersects, and was written as it is"
        labels.flag_regions(log, "self-crossing", defects(shapes).crossing, cause=cause, severity="info")
    if holds.shape != "any":
        shapes = _simplified(labels, holds.shape, log)
    if holds.integers:
        whole = rounded(shapes.xy)
        labels.flag_regions(log, "lost-precision", shapes.any_point(whole != shapes.xy))
        shapes = shapes.moved(whole)
    return labels.with_regions(shapes=shapes)


def _simplified(labels: Labels, shape: str, log: Log) -> Shapes:
    shapes = labels.regions.shapes
    index = np.flatnonzero(_misfits(shapes, shape) & (shapes.counts > 0))
    if not len(index):
        return shapes
    before = shapes.take(index)
    if shape in ("quad", "rotated"):
        from rrcdata.geometry.polygons import enclosing_rectangles

        after = enclosing_rectangles(before)
        became = "the smallest rotated rectangle round it"
    else:
        after = Shapes.rectangles(before.bounds())
        became = "its bounding rectangle"
    changed = np.zeros(len(shapes), bool)
    changed[index] = after.differs(before)
    labels.flag_regions(log, "lost-shape", changed & (shapes.counts == 4), cause=f"the quadrilateral became {became}")
    labels.flag_regions(log, "lost-shape", changed & (shapes.counts != 4), cause=f"the outline became {became}")
    return shapes.replaced(index, after)


def _misfits(shapes: Shapes, shape: str) -> Mask:
    if shape == "polygon":
        return shapes.counts < 3
    misfits: Mask = shapes.counts != 4
    quads = np.flatnonzero(~misfits)
    if shape == "rectangle":  # the top, right, bottom and left side in turn
        x, y = shapes.corners(quads).T
        upright = (y[0] == y[1]) & (x[1] == x[2]) & (y[2] == y[3]) & (x[3] == x[0])
        misfits[quads] = ~upright | (x[0] > x[2]) | (y[0] > y[2])
    elif shape == "rotated":
        corners = shapes.corners(quads)
        along = corners[:, 1] - corners[:, 0]
        down = corners[:, 3] - corners[:, 0]
        skew = np.abs((along * down).sum(axis=1)) + np.abs(corners[:, 2] - corners[:, 1] - down).sum(axis=1)
        misfits[quads] = (skew > 1e-6) | (shapes.signed_areas()[quads] < 0)
    return misfits
