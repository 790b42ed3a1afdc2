"""The truth's bitmaps, lined up with a method's masks."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import base_name, id_of, last_number, pair_ids, unique_numbers
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.locating import pictures_in
from rrcdata.files.source import StrPath, common_folder, is_archive
from rrcdata.formats.icdar.ic13_chars import picture_id
from rrcdata.scoring.pairing import PairedLabels, line_up


def line_up_masks(truth: Labels, masks: Labels, images: Sequence[StrPath], log: Log) -> PairedLabels:
    """Paired labels whose pictures are the bitmaps and the masks. The truth's words make way for their characters."""
    if len(masks.regions) or not masks.pictures.picture.present.all():
        cure = 'Give their folder or zip, or what read(..., format="masks") returns.'
        raise misuse("pixels and atoms score mask pictures, and these predictions are none", cure)
    _refuse_second_masks(truth, masks)
    characters = truth.regions.level == "char"
    truth = truth.keep_regions(characters | truth.regions.ignore | ~truth.in_pictures_with(characters))
    paired = line_up(with_bitmaps(truth, images), replace(masks, format="masks"), log)
    absent = ~paired.truth.pictures.picture.present
    cause = "its bitmap N_GT.bmp was not found"
    cure = "Keep the bitmaps beside the labels, or name them with --images."
    paired.truth.flag_pictures(log, "missing-picture", absent & ~paired.missing, cause=cause, cure=cure)
    paired.truth.flag_pictures(log, "not-scored", absent & paired.missing, cause=f"{cause}, so left out", cure=cure)
    log.check()
    return paired.keep_pictures(~absent)


def _refuse_second_masks(truth: Labels, masks: Labels) -> None:
    """Refuses two masks for one picture, such as res_7.png and res_img_7.png.

    Pairing alone would say that the truth has no img_7.
    """
    known = truth.pictures.id.tolist()
    wanted = masks.pictures.id.tolist()
    by_number = unique_numbers(known)
    files = defaultdict(list)
    for name, row, file in zip(wanted, pair_ids(wanted, known), masks.pictures.file, strict=True):
        if row < 0 and re.fullmatch("(?:img_)?[0-9]+", name):
            row = by_number.get(last_number(name), -1)
        if row >= 0:
            files[row].append(file)
    places = []
    for row, of_picture in files.items():
        if len(of_picture) > 1:
            places += [Place(file, image=known[row]) for file in of_picture]
    if places:
        raise refusal("repeated-id", *places, cause="one of several masks for the same picture", cure="Keep only one.")


def with_bitmaps(truth: Labels, images: Sequence[StrPath]) -> Labels:
    """With the colour bitmaps for pictures. They lie in `images`, or else with the labels."""
    with_labels = [_folder_or_zip(source) for source in truth.sources[:1]]
    bitmaps = _bitmaps_in(images) or _bitmaps_in(with_labels)
    names = list(bitmaps)
    places = [bitmaps[names[i]] if i >= 0 else None for i in pair_ids(truth.pictures.id.tolist(), names)]
    return truth.with_pictures(picture=places, remembered=None, search=None)


def _bitmaps_in(homes: Sequence[StrPath]) -> dict[str, PictureFile]:
    """The bitmaps in these folders or zips, by the ids of their pictures."""
    files = {name: file for home in homes for name, file in pictures_in(home).items()}
    names = [name for name in files if "_gt." in base_name(name).lower()]
    # Other sets name them as gt_img_1.png.
    names = names or [name for name in files if base_name(name).lower().startswith("gt_")]
    shared = common_folder(names)
    return {picture_id(id_of(name.removeprefix(shared))): files[name] for name in sorted(names)}


def _folder_or_zip(source: str) -> str:
    if os.path.isdir(source) or is_archive(source):
        return source
    return os.path.dirname(source) or "."
