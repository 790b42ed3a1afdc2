"""What `pixels` and `atoms` share: each bitmap and its mask, decoded in the workers and without do-not-care pixels."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.places import PictureFile
from rrcdata.files.masks import (
    RESIZING_CURE,
    WHITE,
    Background,
    Colours,
    Doubt,
    Segmentation,
    packed,
    read_bitmap,
    read_mask,
)
from rrcdata.files.pictures import BadPicture, Job, job_of
from rrcdata.files.workers import spread
from rrcdata.formats.icdar.ic13_chars import NAME
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Matches, Tally

Window = tuple[slice, slice]
Counted = TypeVar("Counted")
Decoded = TypeVar("Decoded")
_READING = threading.Lock()  # a zip is read by one thread at a time
_WORDINGS: dict[str, dict[str, Any]] = {
    "corrupt-picture": {},
    "size-mismatch": {
        "cause": "the mask has another size than the truth's bitmap",
        "cure": RESIZING_CURE,
    },
}


class MaskOptions(Options):
    background: Background = Field(
        "auto", description="Of the masks; all else is text. auto takes what most of each mask's border is."
    )


class Row(NamedTuple):
    """A region of the truth. A colour may be used twice, so its pixels are only those within its box."""

    window: Window
    colour: int | None
    ignore: bool

    def pixels(self, bitmap: Colours) -> Mask:
        """Within its window."""
        pixels: Mask = bitmap[self.window] == self.colour
        return pixels


class Sheet(NamedTuple):
    """One picture. Before it is counted, its do-not-care pixels become background in the bitmap and the mask."""

    bitmap: Colours
    rows: list[Row]
    mask: Segmentation


class _Order(NamedTuple):
    bitmap: PictureFile
    mask: PictureFile | None
    rows: list[Row]


class _Fault(NamedTuple):
    code: str
    file: PictureFile
    detail: str


class _Seen(NamedTuple):
    """What is kept of a picture, whatever the protocol."""

    unpainted: list[bool]  # for each row, whether no pixel in its box has its colour
    may_have_dont_care: bool
    doubt: Doubt | None


def count_each(
    count: Callable[[Sheet], Counted], paired: PairedLabels, options: MaskOptions, log: Log, *, by_colour: bool
) -> list[Counted]:
    """What `count` makes of each picture. `by_colour` says that it tells the characters apart by their colours."""
    truth = paired.truth
    cure = "If only some pictures were run, --only-predicted scores those. If nothing was found, give an empty mask."
    truth.flag_pictures(log, "no-predictions", paired.missing, cure=cure)

    def work(order: _Order) -> tuple[Counted, _Seen] | _Fault:
        sheet = _sheet(order, options.background)
        if isinstance(sheet, _Fault):
            return sheet
        unpainted = [not row.pixels(sheet.bitmap).any() for row in sheet.rows]
        seen = _Seen(unpainted, any(unpainted) and _may_have_dont_care(sheet), sheet.mask.doubt)
        _erase_dont_care(sheet)
        return count(sheet), seen

    orders = map(_Order, truth.pictures.picture, paired.found.pictures.picture, truth.grouped(_rows(truth)))
    done = []
    for picture, result in zip(truth.pictures.id, spread(work, orders, len(truth.pictures), "scoring"), strict=True):
        if isinstance(result, _Fault):
            place = Place(result.file.where, image=picture, detail=result.detail)
            log.add(result.code, place, **_WORDINGS[result.code])
        else:
            done.append(result)
    log.check()
    _flag_doubts(paired.found, [seen.doubt for _, seen in done], log)
    _flag_unpainted(truth, [seen for _, seen in done], by_colour, log)
    log.check()
    return [counted for counted, _ in done]


def _flag_doubts(masks: Labels, doubts: list[Doubt | None], log: Log) -> None:
    for doubt in dict.fromkeys(filter(None, doubts)):
        chosen = np.array([other == doubt for other in doubts])
        code = "cannot-score" if doubt.severity == "error" else "assumed-reading"
        masks.flag_pictures(log, code, chosen, **doubt._asdict())


def _may_have_dont_care(sheet: Sheet) -> bool:
    """Whether a row is do-not-care, or something is painted outside all the boxes, as where such a row was lost."""
    unclaimed = sheet.bitmap != WHITE
    for row in sheet.rows:
        unclaimed[row.window] = False
    return bool(unclaimed.any()) or any(row.ignore for row in sheet.rows)


def _flag_unpainted(truth: Labels, seen: list[_Seen], by_colour: bool, log: Log) -> None:
    """Where most rows are, the truth has gone through a format without colours, or has the wrong bitmaps."""
    unpainted = np.array([flag for picture in seen for flag in picture.unpainted], bool)
    if 2 * unpainted.sum() > len(unpainted):
        cause = "the truth lacks the colours that its bitmap gives the characters"
        cure = "Score against the N_GT.txt files of these bitmaps or a Parquet copy, and without --level."
        pictures = truth.per_picture(unpainted) > 0
        if not by_colour:
            cause += ", so its do-not-care pixels cannot be told from the text"
            pictures &= [picture.may_have_dont_care for picture in seen]
        truth.flag_pictures(log, "cannot-score", pictures, cause=cause, cure=cure)
    elif by_colour:
        cause = "no pixel in its box has its colour, so it counts as lost"
        cure = "Correct its colour or its box."
        lost = unpainted & ~truth.regions.ignore
        truth.flag_regions(log, "cannot-score", lost, cause=cause, cure=cure, severity="warning")


def tally_of(paired: PairedLabels, counts: dict[str, Any], causes: list[str]) -> Tally:
    """`causes` has the report's verdict on each region that is not do-not-care. A mask has no regions to match."""
    cared = ~paired.truth.regions.ignore
    verdicts = np.full(len(cared), "ignored", object)
    verdicts[cared] = causes
    return Tally(counts, cared, np.zeros(0, bool), Matches.of([]), causes=verdicts)


def _rows(truth: Labels) -> list[Row]:
    regions = truth.regions
    corners = np.nan_to_num(regions.shapes.bounds()) + np.array([0, 0, 1, 1])  # a box includes its last row and column
    boxes = corners.clip(0).astype(int).tolist()
    windows = [np.s_[top:bottom, left:right] for left, top, right, bottom in boxes]
    return list(map(Row, windows, map(_colour, regions.extra), regions.ignore.tolist()))


def _colour(kept: str | None) -> int | None:
    colour = extra.unpack(NAME, kept).get("colour")
    if isinstance(colour, list) and len(colour) == 3 and all(value in range(256) for value in colour):
        return packed(list(map(int, colour)))
    return None


def _sheet(order: _Order, background: Background) -> Sheet | _Fault:
    bitmap = _decoded(order.bitmap, read_bitmap)
    if isinstance(bitmap, _Fault):
        return bitmap
    mask = _mask_for(bitmap, order.mask, background)
    return mask if isinstance(mask, _Fault) else Sheet(bitmap, order.rows, mask)


def _erase_dont_care(sheet: Sheet) -> None:
    for row in sheet.rows:
        if row.ignore:
            dont_care = np.s_[:] if row.colour is None else row.pixels(sheet.bitmap)  # without a colour, its whole box
            sheet.bitmap[row.window][dont_care] = WHITE
            sheet.mask.text[row.window][dont_care] = False


def _mask_for(bitmap: Colours, file: PictureFile | None, background: Background) -> Segmentation | _Fault:
    if file is None:
        nothing = np.zeros(bitmap.shape, bool)
        return Segmentation(nothing, nothing, is_binary=True)
    mask = _decoded(file, partial(read_mask, background=background))
    if isinstance(mask, _Fault) or mask.text.shape == bitmap.shape:
        return mask
    return _Fault("size-mismatch", file, f"the mask is {_size(mask.text)} and the bitmap {_size(bitmap)}")


def _size(pixels: Colours) -> str:
    height, width = pixels.shape
    return f"{width}x{height}"


def _decoded(file: PictureFile, decode: Callable[[Job], Decoded]) -> Decoded | _Fault:
    """A zip's entry is read only now, since the bitmaps that wait for a worker would fill the memory."""
    with _READING:
        job = job_of(file)
    try:
        return decode(job)
    except BadPicture as error:
        return _Fault("corrupt-picture", file, str(error))
