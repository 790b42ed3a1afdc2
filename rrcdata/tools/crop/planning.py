"""Which regions can be cropped, as far as the labels and the pictures' headers tell."""

from dataclasses import dataclass

import numpy as np

from rrcdata.checks.shape_rules import thin_words, too_few_points
from rrcdata.core.arrays import Mask, Objects
from rrcdata.core.findings import Log, refusal, unless_skipped
from rrcdata.core.integrity import refuse_shares
from rrcdata.core.labels import Labels
from rrcdata.core.straightening import refuse_straightened
from rrcdata.files.frames import flag_unknown_frames, frames_of
from rrcdata.files.locating import only_examples
from rrcdata.files.pictures import Headers, read_headers
from rrcdata.files.resizing import flag_other_sizes, other_sizes, smaller_copies
from rrcdata.geometry.polygons import defects
from rrcdata.tools.crop.trainers import Trainer, unlearnable


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The masks are over the regions."""

    dont_care: Mask
    words: Mask  # the readable regions
    flat: Mask  # words without an area
    no_picture: Mask  # other words, whose picture is missing or is not the one that was labelled
    thin: Mask  # boxes of one row or column, which do have pixels
    unlearnable: Mask  # other words, whose text the trainer cannot learn
    frames: Objects  # for each picture

    @property
    def wanted(self) -> Mask:
        return self.words & ~self.flat & ~self.unlearnable & ~self.no_picture


def plan_crops(labels: Labels, trainer: Trainer | None, log: Log, *, skip_invalid: bool) -> Plan:
    regions = labels.regions
    if len(regions) and not len(regions.shapes.xy):
        cure = "Crop fully labelled scenes. Words that are cut out already go to a --trainer, or to `rrcdata split`."
        raise refusal("wrong-kind", cause="the regions have no places to cut at", cure=cure)
    refuse_shares(labels)
    refuse_straightened(labels)

    dont_care = ~regions.cared
    flag_dont_care(labels, log)
    words = ~dont_care & ~labels.flag_accompanying(log)
    on_one_line, _ = defects(regions.shapes)
    thin = thin_words(labels, on_one_line)
    flat = words & (too_few_points(labels) | (on_one_line & ~thin) | (regions.shapes.counts == 0))
    labels.flag_regions(log, "not-cropped", flat, cause="flat, so not cropped")
    left_out = unlearnable(labels, words & ~flat, trainer, log) if trainer else np.zeros(len(regions), bool)
    to_cut = words & ~flat & ~left_out

    needed = labels.per_picture(to_cut) > 0
    missing = _missing_pictures(labels, needed, log, skip_invalid=skip_invalid)
    headers = read_headers(labels, needed, Log())  # a damaged picture is reported when it is cut
    frames = frames_of(labels, headers)
    flag_unknown_frames(labels, frames, log)
    resized = _resized_pictures(labels, frames, headers, log, skip_invalid=skip_invalid)
    no_picture = to_cut & (missing | resized)[labels.owner]
    return Plan(
        dont_care=dont_care,
        words=words,
        flat=flat,
        no_picture=no_picture,
        thin=thin,
        unlearnable=left_out,
        frames=frames,
    )


def flag_dont_care(labels: Labels, log: Log) -> None:
    cause = "do-not-care, so not cropped"
    labels.flag_regions(log, "not-cropped", ~labels.regions.cared, cause=cause, cure="", severity="info")


def _missing_pictures(labels: Labels, needed: Mask, log: Log, *, skip_invalid: bool) -> Mask:
    found = labels.pictures.picture.present
    missing = needed & ~found
    cure = "Name the folder that holds it with --images."
    if found.any():
        skipping = skip_invalid or only_examples(int(found.sum()), len(found))
        labels.flag_pictures(log, "missing-picture", missing, **unless_skipped(skipping, "missing-picture", cure=cure))
    else:  # skipping would leave nothing
        labels.flag_pictures(log, "missing-picture", missing, cure=cure)
    return missing


def _resized_pictures(labels: Labels, frames: Objects, headers: Headers, log: Log, *, skip_invalid: bool) -> Mask:
    resized = other_sizes(labels, frames, headers) | smaller_copies(labels, frames, headers)
    flag_other_sizes(labels, resized, headers.sizes, log, **unless_skipped(skip_invalid, "size-mismatch"))
    return resized
