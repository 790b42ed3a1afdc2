"""IC13 Task 2.2 by pixels: predicted masks against the colour bitmaps."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import Floats, Ints, Mask, ratio
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import base_name, id_of, pair_ids
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.options import Options
from rrcdata.core.places import PictureFile
from rrcdata.files.locating import pictures_in
from rrcdata.files.pictures import BadPicture, Job, job_of, opened
from rrcdata.files.source import StrPath, common_folder, is_archive
from rrcdata.files.workers import spread
from rrcdata.formats.icdar.ic13_chars import NAME, picture_id
from rrcdata.scoring.pairing import PairedLabels, line_up
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally, f_measure, lost_of_one


class PixelOptions(Options):
    background: Literal["auto", "white", "black"] = Field(
        "auto", description="Of the masks; all else is text. auto takes what most of each mask's border is."
    )


class _DontCare(NamedTuple):
    colour: list[int] | None  # of its pixels in the bitmap
    box: list[int]  # left, top, right and bottom, all inclusive


class _Order(NamedTuple):
    bitmap: Job
    mask: Job | None
    dont_care: list[_DontCare]
    background: str


class _PixelCounts(NamedTuple):
    true: int
    found: int
    matched: int


class _Decoded(NamedTuple):
    rgb: NDArray[np.uint8]
    lossy: bool


def line_up_masks(truth: Labels, masks: StrPath, images: Sequence[StrPath], log: Log) -> PairedLabels:
    """Paired labels whose pictures are the bitmaps and the masks, and whose only regions are the do-not-care ones."""
    predictions = _mask_pictures(masks)
    truth = _with_bitmaps(truth, images).keep_regions(truth.regions.ignore)
    paired = line_up(truth, predictions, log)
    absent = ~paired.truth.pictures.picture.present
    cause = "its bitmap N_GT.bmp was not found"
    cure = "Keep the bitmaps beside the labels, or name them with --images."
    paired.truth.flag_pictures(log, "missing-picture", absent & ~paired.missing, cause=cause, cure=cure)
    paired.truth.flag_pictures(log, "not-scored", absent & paired.missing, cause=f"{cause}, so left out", cure=cure)
    log.check()
    return paired.keep_pictures(~absent)


def _mask_pictures(masks: StrPath) -> Labels:
    files = _by_id(pictures_in(masks))
    if not files:
        cure = "Name a folder or zip with a picture for each id."
        raise refusal("empty-source", Place(os.fspath(masks)), cause="there are no mask pictures here", cure=cure)
    places = list(files.values())
    pictures = Pictures.of(len(files), id=list(files), picture=places, file=[place.where for place in places])
    return replace(Labels.without_regions(pictures, "results"), format="masks", sources=(os.fspath(masks),))


def _with_bitmaps(truth: Labels, images: Sequence[StrPath]) -> Labels:
    """With the colour bitmaps for pictures. They lie in `images`, or else with the labels."""
    files: dict[str, PictureFile] = {}
    for home in images or map(_folder_or_zip, truth.sources[:1]):
        files |= {name: file for name, file in pictures_in(home).items() if "_gt." in base_name(name).lower()}
    bitmaps = _by_id(files)
    names = list(bitmaps)
    places = [bitmaps[names[i]] if i >= 0 else None for i in pair_ids(truth.pictures.id.tolist(), names)]
    return truth.with_pictures(picture=places, remembered=None, search=None)


def _folder_or_zip(source: str) -> str:
    if os.path.isdir(source) or is_archive(source):
        return source
    return os.path.dirname(source) or "."


def _by_id(files: dict[str, PictureFile]) -> dict[str, PictureFile]:
    start = len(common_folder(list(files)))
    return {picture_id(id_of(name[start:])): files[name] for name in sorted(files)}


def _score(paired: PairedLabels, options: PixelOptions, log: Log) -> Tally:
    truth = paired.truth
    truth.flag_pictures(log, "no-predictions", paired.missing, cure="An empty mask says the same without this warning.")
    counts = np.zeros((len(truth.pictures), len(_PixelCounts._fields)), np.int64)
    for i, counted in enumerate(spread(_count, _orders(paired, options), len(counts), "scoring")):
        if isinstance(counted, str):
            place = replace(paired.found.picture_place(i), detail=counted)
            log.add("cannot-score", place, cause="a mask or its bitmap is unusable", cure="Replace it.")
        else:
            counts[i] = counted
    log.check()
    return Tally(_with_shares(*counts.T), ~truth.regions.ignore, np.zeros(0, bool), Matches.of([]))


def _orders(paired: PairedLabels, options: PixelOptions) -> Iterator[_Order]:
    truth = paired.truth
    colours = [extra.unpack(NAME, kept).get("colour") for kept in truth.regions.extra]
    boxes = np.nan_to_num(truth.regions.shapes.bounds()).clip(0).astype(int).tolist()
    dont_care = truth.grouped(list(map(_DontCare, colours, boxes)))
    for bitmap, mask, own in zip(truth.pictures.picture, paired.found.pictures.picture, dont_care, strict=True):
        yield _Order(job_of(bitmap), None if mask is None else job_of(mask), own, options.background)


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


def _count(order: _Order) -> _PixelCounts | str:
    """Or what is wrong with the mask or the bitmap. This runs in the workers."""
    try:
        bitmap = _decode(order.bitmap).rgb
        mask = None if order.mask is None else _decode(order.mask)
    except BadPicture as error:
        return str(error)
    height, width = bitmap.shape[:2]
    found = np.zeros((height, width), bool) if mask is None else _text_in(mask, order.background)
    if found.shape != (height, width):
        return f"the mask is {found.shape[1]}x{found.shape[0]} and the bitmap {width}x{height}"
    counted = _counted(bitmap, order.dont_care)
    true = counted & (bitmap.min(axis=2) < 255)
    return _PixelCounts(true=int(true.sum()), found=int((counted & found).sum()), matched=int((true & found).sum()))


def _decode(job: Job) -> _Decoded:
    with opened(job) as image:
        return _Decoded(np.asarray(image.convert("RGB")), lossy=image.format == "JPEG")


def _counted(bitmap: NDArray[np.uint8], dont_care: list[_DontCare]) -> Mask:
    """All but the do-not-care pixels. A colour may be used twice, so it marks them only within its box."""
    counted = np.ones(bitmap.shape[:2], bool)
    for region in dont_care:
        left, top, right, bottom = region.box
        window = np.s_[top : bottom + 1, left : right + 1]
        if region.colour:
            counted[window] &= (bitmap[window] != region.colour).any(axis=2)
        else:
            counted[window] = False
    return counted


def _text_in(mask: _Decoded, background: str) -> Mask:
    slack = 127 if mask.lossy else 0
    white: Mask = mask.rgb.min(axis=2) >= 255 - slack
    black: Mask = mask.rgb.max(axis=2) <= slack
    if background == "auto":
        background = "white" if _on_border(white) > _on_border(black) else "black"
    return ~white if background == "white" else ~black


def _on_border(pixels: Mask) -> int:
    return int(pixels[[0, -1]].sum() + pixels[:, [0, -1]].sum())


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
    lost=lost_of_one,
    kind="pixels",
)
