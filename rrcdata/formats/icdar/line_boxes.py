"""The two ways to give a rectangle in four numbers, and the two orders of a point's coordinates."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.formats.icdar.line_options import LineOptions, PolygonOptions

# Inverted boxes are no slips if they are at least one in so many.
_LONE_INVERTED_ONE_IN = 2
_SEVERAL_INVERTED_ONE_IN = 5
_STEADIER = 2  # how many times less the heights must vary, if the numbers are to be taken for sizes
_GREATEST_HEIGHT = 1e12  # so that an infinite one still leaves a spread


def as_rectangles(batches: Iterable[Labels], sample: Labels, box: str | None, log: Log) -> Iterator[Labels]:
    """`box` is what the user or a header says that the numbers are."""
    other_convention = box is None and _seem_sized(sample)
    for batch in batches:
        labels = with_extents(batch, 1) if box == "xywh" else batch
        if other_convention:
            _refuse_inverted(labels, log)
        else:
            labels.flag_regions(log, "inverted-box", _inverted(labels))
        yield labels


def _inverted(labels: Labels) -> Mask:
    left, top, right, bottom = edges(labels).T
    inverted: Mask = (right < left) | (bottom < top)
    return inverted


def _seem_sized(sample: Labels) -> bool:
    """Whether the boxes that are impossible as corners are no slips: many of them, or sound with their sizes."""
    total = len(sample.regions)
    count = int(_inverted(sample).sum())
    if count == 0:
        return False
    one_in = _LONE_INVERTED_ONE_IN if count == 1 else _SEVERAL_INVERTED_ONE_IN
    if one_in * count >= total:
        return True
    # Texts are about equally high, wherever they lie. So the reading whose heights vary less is the true one.
    _, top, _, last = edges(sample).T
    return _STEADIER * _spread(last) < _spread(last - top)


def _spread(heights: Floats) -> float:
    return float(np.log1p(np.abs(heights.clip(-_GREATEST_HEIGHT, _GREATEST_HEIGHT))).std())


def _refuse_inverted(labels: Labels, log: Log) -> None:
    cause = "impossible as left, top, right, bottom, and no mere slip"
    cure = "If the numbers are x, y, width, height, use --from ic13:box=xywh. If they are corners, ic13:box=corners."
    labels.flag_regions(log, "inverted-box", _inverted(labels), cause=cause, cure=cure, severity="error")


def edges(labels: Labels) -> Floats:
    """The four numbers of each rectangle: its first corner and its third."""
    return labels.regions.shapes.xy.reshape(-1, 8)[:, [0, 1, 4, 5]]


def with_extents(labels: Labels, sign: Literal[1, -1]) -> Labels:
    """Adding the first corner makes a width and a height the far corner, and subtracting it does the reverse."""
    near, far = np.hsplit(edges(labels), 2)
    return labels.with_regions(shapes=Shapes.rectangles(np.hstack([near, (far + sign * near).round(9)])))


def swapped(labels: Labels, options: LineOptions) -> Labels:
    if isinstance(options, PolygonOptions) and options.order == "yx":
        shapes = labels.regions.shapes
        return labels.with_regions(shapes=shapes.moved(np.ascontiguousarray(shapes.xy[:, ::-1])))
    return labels
