"""What must hold of every table, wherever it came from."""

from collections.abc import Iterable, Iterator

import numpy as np

from rrcdata.core import limits
from rrcdata.core.arrays import Ints, Mask, Objects, is_filled
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import KINDS, LEVELS, Labels, Regions
from rrcdata.core.repeats import Repeats

MAX_SIZE = 2**31 - 1


def check_integrity(labels: Labels, log: Log) -> Labels:
    """Report the rows that the table cannot hold, and return the rest."""
    return next(check_batches([labels], log))


def check_batches(batches: Iterable[Labels], log: Log, *, unique: bool = False) -> Iterator[Labels]:
    """The same for the batches of one dataset. Ids must be unique across them all, which may be known already."""
    checked = (_check_pictures(_check_regions(batch, log), log) for batch in batches)
    return checked if unique else _with_unique_ids(checked, log)


def _with_unique_ids(batches: Iterable[Labels], log: Log) -> Iterator[Labels]:
    origins = _Origins()
    repeats = Repeats()
    for labels in batches:
        origins.add(labels)
        yield _without_repeats(labels, repeats.earlier(labels.pictures.id), origins, log)


class _Origins:
    """The file and line of every row so far."""

    def __init__(self) -> None:
        self._batches: list[tuple[Objects, Ints]] = []

    def add(self, labels: Labels) -> None:
        lines = labels.pictures.line
        self._batches.append((labels.pictures.file, lines if is_filled(lines) else lines.astype(np.uint32)))

    def place(self, row: int, picture_id: str) -> Place:
        for files, lines in self._batches:
            if row < len(files):
                return Place(files[row], int(lines[row]) or None, picture_id)
            row -= len(files)
        raise IndexError(row)


def _without_repeats(labels: Labels, earlier: Ints, origins: _Origins, log: Log) -> Labels:
    def first_use(i: int) -> str:
        return f"first at {origins.place(int(earlier[i]), labels.pictures.id[i])}"

    labels.flag_pictures(log, "repeated-id", earlier >= 0, first_use)
    return labels.keep_pictures(earlier < 0)


def in_shares(labels: Labels) -> Mask:
    """The pictures whose outlines all lie within the first pixel: then they are shares of its size.

    A detector's shares overshoot a little. Whole numbers, and outlines without area, are placeholders instead.
    """
    shapes = labels.regions.shapes
    near_origin = shapes.xy <= 1.25
    if not (near_origin[:, 0] & near_origin[:, 1]).any():  # the usual case, found cheaply
        return np.zeros(len(labels.pictures), bool)
    small: Mask = labels.per_picture(shapes.any_point(np.abs(shapes.xy - 0.5) > 0.75)) == 0
    index = np.flatnonzero(small[labels.owner])
    tiny = shapes.take(index)
    left, top, right, bottom = tiny.bounds().T
    outlined = tiny.any_point(tiny.xy != np.rint(tiny.xy)) & (left < right) & (top < bottom)
    shares: Mask = labels.per_picture(outlined, index) > 0
    return shares


def refuse_shares(labels: Labels) -> None:
    log = Log()
    labels.flag_pictures(log, "not-pixels", in_shares(labels))
    log.check()


def _check_regions(labels: Labels, log: Log) -> Labels:
    regions = labels.regions
    faults = [
        ("bad-record", _stray_parents(labels), "the parent is no region of this picture"),
        ("bad-number", _wild_numbers(regions), f"a number is NaN, infinite or past the limit of {limits.COORDINATE:g}"),
        ("limit", regions.shapes.counts > limits.POINTS, f"a region is past the limit of {limits.POINTS} points"),
        ("limit", _too_long(regions.text), f"a text is past the limit of {limits.TEXT_LENGTH} characters"),
        ("bad-record", regions.level.where(_is_no_level), f"the level is none of {', '.join(LEVELS)}"),
    ]
    keep = np.ones(len(regions), bool)
    for code, mask, cause in faults:
        labels.flag_regions(log, code, mask, cause=cause)
        keep &= ~mask
    return labels.with_regions(parent=regions.parent.replaced(~keep, None)).keep_regions(keep)


def _too_long(texts: Texts) -> Mask:
    """Counting characters is slow, and only a text of too many bytes can have too many of them."""
    in_bytes = texts.sizes() > limits.TEXT_LENGTH
    return texts.lengths() > limits.TEXT_LENGTH if in_bytes.any() else in_bytes


def _is_no_level(level: str) -> bool:
    return level not in LEVELS


def _stray_parents(labels: Labels) -> Mask:
    parent = labels.regions.parent
    if parent.all_null:
        return parent.present
    position = parent.to_numpy(0)
    stray: Mask = (position < 0) | (position >= labels.counts[labels.owner])
    return stray


def _wild_numbers(regions: Regions) -> Mask:
    xy = regions.shapes.xy
    wild: Mask = np.isinf(regions.confidence.to_numpy(0))
    if xy.min(initial=0) >= -limits.COORDINATE and xy.max(initial=0) <= limits.COORDINATE:
        return wild
    return wild | regions.shapes.any_point(~(np.abs(xy) <= limits.COORDINATE))


def _check_pictures(labels: Labels, log: Log) -> Labels:
    pictures = labels.pictures
    width = pictures.width.to_numpy(0)
    height = pictures.height.to_numpy(0)
    faults: dict[str, Mask] = {
        "the picture has no name": pictures.id.sizes() == 0,
        f"the kind is none of {', '.join(KINDS)}": ~pictures.kind.where(KINDS.__contains__),
        "the size is negative or too large": (np.minimum(width, height) < 0) | (np.maximum(width, height) > MAX_SIZE),
    }
    keep = np.ones(len(pictures), bool)
    for cause, mask in faults.items():
        labels.flag_pictures(log, "bad-record", mask, cause=cause)
        keep &= ~mask
    return labels.keep_pictures(keep)
