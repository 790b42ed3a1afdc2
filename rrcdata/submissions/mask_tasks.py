"""IC13 Task 2.2: a flat zip of masks, named res_img_N.png."""

from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from rrcdata.core.codes import PACK_MENDS
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import PICTURE_SUFFIXES, last_number
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.files.masks import RESIZING_CURE, WHITE, Background, Colours, Segmentation, read_mask
from rrcdata.files.pictures import BadPicture, job_of, opened
from rrcdata.files.progress import progress
from rrcdata.files.staging import Output
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.submissions.picture_keys import keyed_by_own_names, keyed_by_truth
from rrcdata.submissions.task import Known, KnownPicture, Task
from rrcdata.submissions.zip_entries import Entry, Naming, check_entries, entries_of, result_entries

Coding = Literal["colour", "binary"]
_NAMING = Naming(suffix=".png")
_MODES = {"colour": ("RGB", "RGBA"), "binary": ("1", "L", "RGB")}
_WANTED = {"colour": "RGB or RGBA", "binary": "1-bit, grey or RGB"}
_MISCODED = {
    "colour": "the background is not pure white, so the portal takes it for text",
    "binary": "the mask is not pure white text on pure black, so the portal reads it otherwise",
}


class MaskOptions(Options):
    coding: Literal["auto", "colour", "binary"] = Field(
        "auto", description="The portal's switch. auto takes binary where colours tell no atoms apart."
    )
    background: Background = Field("auto", description="Of the given masks. auto takes what most of the border is.")


class _Seen(NamedTuple):
    """What `check` keeps of a mask."""

    place: Place
    mode: str
    is_binary: bool
    one_colour: bool
    has_text: bool
    right_for: dict[str, bool]  # whether the portal sees the same text, by the coding


def _check(path: Path, known: Known | None, options: MaskOptions, log: Log) -> None:
    entries = result_entries(entries_of(path, PICTURE_SUFFIXES, log), path, _NAMING, last_number, log)
    check_entries(entries, path, known, _NAMING, log)
    looks = (_look_at(entry, (known or {}).get(key), options, log) for key, entry in entries.items())
    masks = list(filter(None, progress(looks, len(entries), "checking")))
    coding = _coding_of(masks) if options.coding == "auto" else options.coding
    if masks and options.coding == "auto":
        cure = f"Choose {'black and white' if coding == 'binary' else 'colour'} on the portal."
        log.add("assumed-reading", Place(str(path)), cause=f"the masks were checked as coding={coding}", cure=cure)
    for mask in masks:
        if mask.mode not in _MODES[coding]:
            cause = f"the picture is not {_WANTED[coding]}, as the coding {coding} must be"
            log.add("rejected-record", replace(mask.place, detail=f"its mode is {mask.mode}"), cause=cause)
        elif not mask.right_for[coding]:
            log.add("misread-mask", mask.place, cause=_MISCODED[coding], cure=PACK_MENDS)
    if coding == "colour" and all(mask.one_colour for mask in masks) and any(mask.has_text for mask in masks):
        cause = "all the text has one colour, so the portal takes it for one atom"
        places = (mask.place for mask in masks if mask.has_text)
        log.add("misread-mask", *places, cause=cause, cure="Pack and submit it with coding=binary.")


def _look_at(entry: Entry, truth: KnownPicture | None, options: MaskOptions, log: Log) -> _Seen | None:
    place = Place(entry.where)
    data = entry.read()
    try:
        with opened(data) as image:
            mode = image.mode
            size = image.size
        mask = read_mask(data, options.background)
    except BadPicture as error:
        log.add("corrupt-picture", replace(place, detail=str(error)))
        return None
    if mask.doubt:  # only a warning, since the portal takes the mask
        log.add("misread-mask", place, cause=mask.doubt.cause, cure=mask.doubt.cure)
    if truth:
        _check_size(place, size, truth, log)
    white = WHITE if mode.startswith("RGB") else 255
    right_for = {
        "colour": bool(np.all(mask.colours[~mask.text] == white)),
        "binary": np.array_equal(mask.colours, mask.text * white),
    }
    return _Seen(place, mode, mask.is_binary, _has_one_colour(mask), bool(mask.text.any()), right_for)


def _has_one_colour(mask: Segmentation) -> bool:
    ink = mask.colours[mask.text]
    return mask.is_binary or bool(np.all(ink == ink[:1]))


def _check_size(place: Place, size: tuple[int, int], truth: KnownPicture, log: Log) -> None:
    if not truth.width:
        cause = "the truth does not tell the picture's size, so the mask's could not be checked"
        log.add("no-size", place, cause=cause, severity="warning")
    elif size != (truth.width, truth.height):
        detail = f"the mask is {size[0]}x{size[1]} and the picture {truth.width}x{truth.height}"
        log.add("size-mismatch", replace(place, detail=detail), cause="the mask has another size", cure=RESIZING_CURE)


def _coding_of(masks: list[_Seen]) -> Coding:
    """The portal takes grey pictures only as binary, and those with transparency only as colour."""
    binary = all(mask.mode in ("1", "L") or (mask.is_binary and mask.mode != "RGBA") for mask in masks)
    all_white = all(mask.mode == "RGB" and mask.right_for["colour"] and not mask.has_text for mask in masks)
    return "binary" if binary and not all_white else "colour"


def _read(path: Path, encoding: str | None, log: Log) -> Labels:
    return load(path, ReadOptions(from_format="masks", encoding=encoding, role="results", takes_unlabelled=True), log)


def _keyed(found: Labels, truth: Labels | None, log: Log) -> Labels:
    """A picture without a mask gets none, which the portal accepts."""
    if len(found.regions) or not found.pictures.picture.present.all():
        cause = "ic13-segmentation takes a mask for each picture, and these predictions are outlines or texts"
        raise refusal("wrong-kind", cause=cause, cure="Name the folder or zip of the masks.")
    found = found.with_pictures(labelled=True)
    if truth is None:
        return keyed_by_own_names(last_number, found, log)
    known = [last_number(name) for name in truth.pictures.id]
    return keyed_by_truth(found, truth, known, log).in_natural_order()


def _pack(labels: Labels, out: Output, options: MaskOptions) -> MaskOptions:
    from PIL import Image

    rows = range(len(labels.pictures))
    coding = options.coding
    if coding == "auto":
        coding = "binary" if all(_has_one_colour(_decoded(labels, row, options)) for row in rows) else "colour"
    for row in progress(rows, len(rows), "packing"):
        mask = _decoded(labels, row, options)
        if mask.doubt:
            out.log.add("misread-mask", labels.picture_place(row), **mask.doubt._asdict())
        pixels = mask.text.astype(np.uint8) * 255 if coding == "binary" else _on_white(mask)
        with out.open(_NAMING.name(labels.pictures.id[row])) as file:
            Image.fromarray(pixels).save(file, "PNG")
    out.log.check()
    return MaskOptions(coding=options.coding, background="black" if coding == "binary" else "white")


def _decoded(labels: Labels, row: int, options: MaskOptions) -> Segmentation:
    picture = labels.pictures.picture[row]
    try:
        return read_mask(job_of(picture), options.background)
    except BadPicture as error:
        raise refusal("corrupt-picture", Place(picture.where, detail=str(error))) from None


def _on_white(mask: Segmentation) -> Colours:
    """Red, green and blue of each pixel. White text takes a colour that no other atom has."""
    colours = np.zeros(mask.text.shape, "<u4") if mask.is_binary else mask.colours.astype("<u4")
    white_text = mask.text & (colours == WHITE)
    if white_text.any():
        used = np.unique(colours[mask.text])
        colours[white_text] = np.setdiff1d(np.arange(len(used) + 1), used)[0]
    colours[~mask.text] = WHITE
    return np.ascontiguousarray(colours[..., None].view(np.uint8)[..., :3])


TASKS = [
    Task(
        name="ic13-segmentation",
        summary="ICDAR 2013 Task 2.2, segmentation: a zip of masks such as res_img_1.png",
        example="a colour for each character on white, or white text on black",
        verified="a public copy of the portal's script, which was read but not run",
        suffix=".zip",
        options=MaskOptions,
        key=last_number,
        of_masks=True,
        keyed=_keyed,
        read=_read,
        check=_check,
        pack=_pack,
    )
]
