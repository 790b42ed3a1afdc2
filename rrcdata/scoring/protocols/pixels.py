"""IC13 Task 2.2 by pixels: predicted masks against the colour bitmaps."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import Floats, Ints, Mask, ratio
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import base_name, id_of, pair_ids
from rrcdata.core.labels import Labels, Pictures, Regions
from rrcdata.core.options import Options
from rrcdata.core.places import PictureFile
from rrcdata.files.locating import pictures_in
from rrcdata.files.pictures import BadPicture, Job, job_of, opened
from rrcdata.files.source import StrPath, common_folder, is_archive
from rrcdata.files.workers import spread
from rrcdata.formats.icdar.ic13_chars import NAME, picture_id
from rrcdata.scoring.pairing import PairedLabels, line_up
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally, f_measure


class PixelOptions(Options):
    background: Literal["auto", "white", "black"] = Field(
        "auto", description="Of the masks; all else is text. auto takes what most of each mask's border is."
    )


class _Order(NamedTuple):
    bitmap: Job
    mask: Job | None
    ignored: list[tuple[list[int] | None, list[int]]]  # colour and box
    background: str


def _by_id(files: dict[str, PictureFile]) -> dict[str, PictureFile]:
    start = len(common_folder(list(files)))
    return {picture_id(id_of(name[start:])): files[name] for name in sorted(files)}


def line_up_masks(truth: Labels, masks: StrPath, images: Sequence[StrPath], log: Log) -> PairedLabels:
    """Paired labels whose pictures are the bitmaps and the masks, and whose only regions are the do-not-care ones."""
    found = _by_id(pictures_in(masks))
    if not found:
        cause, cure = "there are no mask pictures here", "Name a folder or zip with a picture for each id."
        raise refusal("empty-source", Place(os.fspath(masks)), cause=cause, cure=cure)
    homes = images or [s if os.path.isdir(s) or is_archive(s) else os.path.dirname(s) or "." for s in truth.sources[:1]]
    bitmaps = _by_id(
        {n: file for home in homes for n, file in pictures_in(home).items() if "_gt." in base_name(n).lower()}
    )
    files = [*bitmaps.values(), None]
    handles = Pictures.of(
        len(truth.pictures), picture=[files[i] for i in pair_ids(truth.pictures.id.tolist(), list(bitmaps))]
    ).picture
    pictures = Pictures.of(
        len(found), id=list(found), picture=list(found.values()), file=[f.where for f in found.values()]
    )
    predictions = Labels(
        pictures, Regions.of(0), np.zeros(len(found) + 1, np.int64), "results", "masks", (os.fspath(masks),)
    )
    paired = line_up(
        truth.with_pictures(picture=handles, remembered=None, search=None).keep_regions(truth.regions.ignore),
        predictions,
        log,
    )
    absent = ~paired.truth.pictures.picture.present
    cause, cure = "its bitmap N_GT.bmp was not found", "Keep the bitmaps beside the labels, or name them with --images."
    paired.truth.flag_pictures(log, "missing-picture", absent & ~paired.missing, cause=cause, cure=cure)
    paired.truth.flag_pictures(log, "not-scored", absent & paired.missing, cause=f"{cause}, so left out", cure=cure)
    log.check()
    return paired.keep_pictures(~absent)


def _score(paired: PairedLabels, options: PixelOptions, log: Log) -> Tally:
    truth, regions = paired.truth, paired.truth.regions
    truth.flag_pictures(log, "no-predictions", paired.missing, cure="An empty mask says the same without this warning.")
    colours = [extra.unpack(NAME, kept).get("colour") for kept in regions.extra]
    ignored = truth.grouped(
        list(zip(colours, np.nan_to_num(regions.shapes.bounds()).clip(0).astype(int).tolist(), strict=True))
    )
    pictures = zip(truth.pictures.picture, paired.found.pictures.picture, ignored, strict=True)
    orders = (
        _Order(job_of(bitmap), mask and job_of(mask), boxes, options.background) for bitmap, mask, boxes in pictures
    )
    counts = np.zeros((len(truth.pictures), 3), np.int64)
    for i, counted in enumerate(spread(_count, orders, len(counts), "scoring")):
        if isinstance(counted, str):
            log.add(
                "cannot-score",
                replace(paired.found.picture_place(i), detail=counted),
                cause="a mask or its bitmap is unusable",
                cure="Replace it.",
            )
        else:
            counts[i] = counted
    log.check()
    return Tally(_with_shares(*counts.T), ~regions.ignore, np.zeros(0, bool), Matches.of([]))


def _with_shares(true: Ints, found: Ints, matched: Ints) -> dict[str, Ints | Floats]:
    """The portal averages over the pictures, so a small picture weighs as much as a large one."""
    return {
        "gt_pixels": true,
        "det_pixels": found,
        "matched_pixels": matched,
        "pictures": np.ones(len(true), np.int64),
        "precision_sum": ratio(matched, found),
        "recall_sum": ratio(matched, true),
    }


def _pixels(job: Job) -> tuple[NDArray[np.uint8], bool]:
    with opened(job) as image:
        return np.asarray(image.convert("RGB")), image.format == "JPEG"


def _count(order: _Order) -> list[int] | str:
    try:
        bitmap = _pixels(order.bitmap)[0]
        found = (
            np.zeros(bitmap.shape[:2], bool) if order.mask is None else _text_in(*_pixels(order.mask), order.background)
        )
    except BadPicture as error:
        return str(error)
    if found.shape != bitmap.shape[:2]:
        return "the mask is {1}x{0} and the bitmap {3}x{2}".format(*found.shape, *bitmap.shape)
    text, counted = bitmap.min(axis=2) < 255, np.ones(found.shape, bool)
    for colour, (left, top, right, bottom) in order.ignored:  # only within its box, since a colour may be used twice
        window = np.s_[top : bottom + 1, left : right + 1]
        counted[window] &= (bitmap[window] != colour).any(axis=2) if colour else False
    return [int((mask & counted).sum()) for mask in (text, found, text & found)]


def _text_in(mask: NDArray[np.uint8], lossy: bool, background: str) -> Mask:
    slack = 127 if lossy else 0
    white: Mask = mask.min(axis=2) >= 255 - slack
    black: Mask = mask.max(axis=2) <= slack
    if background == "auto":
        whites, blacks = (each[[0, -1]].sum() + each[:, [0, -1]].sum() for each in (white, black))
        background = "white" if whites > blacks else "black"
    return ~(white if background == "white" else black)


def _ratios(counts: Counts) -> dict[str, Floats]:
    pictures = counts["pictures"]
    return f_measure(ratio(counts["precision_sum"], pictures), ratio(counts["recall_sum"], pictures))


PIXELS = Protocol(
    name="pixels",
    summary="IC13 segmentation by pixels: PRED is a folder of masks; the atom measure is absent",
    verified="scores from a public copy of the portal's script, on truth files derived from the released bitmaps",
    options=PixelOptions,
    score=_score,
    ratios=_ratios,
    kind="pixels",
)
