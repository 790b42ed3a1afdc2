"""What must hold of every table, wherever it came from."""

import numpy as np

from rrcdata.core import limits
from rrcdata.core.arrays import Mask, present, replaced
from rrcdata.core.findings import Log
from rrcdata.core.labels import KINDS, LEVELS, Labels

MAX_SIZE = 2**31 - 1


def check_integrity(labels: Labels, log: Log) -> Labels:
    """Report the rows that the table cannot hold, and return the rest."""
    return _check_pictures(_check_regions(labels, log), log)


def in_shares(labels: Labels) -> Mask:
    """The pictures whose outlines all lie within the first pixel, if most do: then they are shares of its size."""
    shapes = labels.regions.shapes
    if np.count_nonzero(shapes.xy <= 1.25) < np.count_nonzero(labels.counts):  # the usual case, found cheaply
        return np.zeros(len(labels.pictures), bool)
    placed = labels.per_picture(shapes.counts > 0) > 0
    small = placed & (labels.per_picture(shapes.any_point(np.abs(shapes.xy - 0.5) > 0.75)) == 0)
    if 2 * small.sum() <= placed.sum():
        return np.zeros(len(placed), bool)
    outlined = shapes.any_point(shapes.xy != np.rint(shapes.xy)) & (np.abs(shapes.signed_areas()) > 1e-9)
    shares: Mask = small & (labels.per_picture(outlined) > 0)
    return shares


def refuse_shares(labels: Labels) -> None:
    log = Log()
    labels.flag_pictures(log, "not-pixels", in_shares(labels))
    log.check()


def _check_regions(labels: Labels, log: Log) -> Labels:
    regions, shapes = labels.regions, labels.regions.shapes
    astray = (regions.parent >= labels.counts[labels.owner]) | (regions.parent < -1)
    labels.flag_regions(log, "bad-record", astray, cause="the parent is no region of this picture")
    if astray.any():
        labels = labels.with_regions(parent=replaced(regions.parent, astray, -1))

    wild = np.isinf(regions.confidence)
    if not (shapes.xy.min(initial=0) >= -limits.COORDINATE and shapes.xy.max(initial=0) <= limits.COORDINATE):
        wild |= shapes.any_point(~(np.abs(shapes.xy) <= limits.COORDINATE))
    cause = f"a number is NaN, infinite or past the limit of {limits.COORDINATE:g}"
    labels.flag_regions(log, "bad-number", wild, cause=cause)

    dense = shapes.counts > limits.POINTS
    labels.flag_regions(log, "limit", dense, cause=f"a region is past the limit of {limits.POINTS} points")
    long = np.zeros(len(regions), bool)
    if max(map(len, filter(None, regions.text)), default=0) > limits.TEXT_LENGTH:
        long = np.array([len(text or "") > limits.TEXT_LENGTH for text in regions.text])
    labels.flag_regions(log, "limit", long, cause=f"a text is past the limit of {limits.TEXT_LENGTH} characters")

    odd = present(regions.level)
    odd[odd] = [level not in LEVELS for level in regions.level[odd]]
    labels.flag_regions(log, "bad-record", odd, cause=f"the level is none of {', '.join(LEVELS)}")
    return labels.keep_regions(~(wild | dense | long | odd | astray))


def _check_pictures(labels: Labels, log: Log) -> Labels:
    pictures = labels.pictures
    ids = pictures.id.tolist()
    faults: dict[str, Mask] = {
        "the picture has no name": np.array([not name for name in ids], bool),
        f"the kind is none of {', '.join(KINDS)}": np.array([kind not in KINDS for kind in pictures.kind], bool),
        "the size is negative or too large": (np.minimum(pictures.width, pictures.height) < 0)
        | (np.maximum(pictures.width, pictures.height) > MAX_SIZE),
    }
    keep = np.ones(len(ids), bool)
    for cause, mask in faults.items():
        labels.flag_pictures(log, "bad-record", mask, cause=cause)
        keep &= ~mask
    if len(set(ids)) < len(ids):
        first = {name: i for i, name in reversed(list(enumerate(ids)))}
        repeated = keep & np.array([first[name] != i for i, name in enumerate(ids)])
        labels.flag_pictures(log, "repeated-id", repeated, lambda i: f"first at {labels.picture_place(first[ids[i]])}")
        keep &= ~repeated
    return labels.keep_pictures(keep)
