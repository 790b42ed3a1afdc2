"""Which regions can be cropped, as far as the labels and the pictures' headers tell."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from rrcdata.checks.shape_rules import thin_words, too_few_points
from rrcdata.core.arrays import Mask, Objects
from rrcdata.core.findings import Log, gathering_faults, refusal, unless_skipped
from rrcdata.core.integrity import refuse_shares
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes
from rrcdata.core.straightening import refuse_straightened
from rrcdata.files.frames import flag_unknown_frames, frames_of, sizes_in, told_frames
from rrcdata.files.locating import only_examples
from rrcdata.files.pictures import Headers, read_headers
from rrcdata.files.resizing import Overshoot, flag_other_sizes, other_sizes, smaller_copies
from rrcdata.files.spool import Spool
from rrcdata.geometry.polygons import defects
from rrcdata.geometry.untangling import untangled
from rrcdata.tools.crop.trainers import Trainer, unlearnable


class Plan(NamedTuple):
    """The scenes have their pictures' own sizes and frames, and only the readable regions, since those are numbered.

    The ones among them that cannot be cut are marked do-not-care.
    """

    scenes: Spool
    skipped: Counter[str]  # regions, by the cause


def to_cut(planned: Labels) -> Mask:
    """The scenes that have a word to cut."""
    wanted: Mask = planned.per_picture(~planned.regions.ignore) > 0
    return wanted


def plan_crops(scenes: Spool, trainer: Trainer | None, log: Log, *, upright: bool, skip_invalid: bool) -> Plan:
    """Takes two passes: one reads the pictures' headers, and the other judges each picture by all of them."""
    _refuse_unfit_outlines(scenes)
    skipped = Counter[str]()
    headers: list[Headers] = []
    known_frames: set[str] = set()

    def measured(batch: Labels) -> Labels:
        words = _words(batch, trainer, skipped, log, upright=upright)
        needed = to_cut(words)
        _flag_missing_pictures(batch, needed, scenes.profile, log, skip_invalid=skip_invalid)
        headers.append(read_headers(batch, needed, Log()))  # a damaged picture is reported when it is decoded
        known_frames.update(told_frames(batch, headers[-1]))
        return words

    words = Spool(map(measured, scenes.shown_as("measuring")))
    # One picture's frame, and whether it is a smaller copy, may be told by all the others.
    frames = [frames_of(batch, own, known_frames) for batch, own in zip(scenes, headers, strict=True)]
    sizes = map(sizes_in, frames, headers)
    lead = sum(overshoot.lead for overshoot in map(Overshoot.of, scenes, sizes))

    def with_pictures(batch: Labels, words: Labels, headers: Headers, frames: Objects) -> Labels:
        flag_unknown_frames(batch, frames, log)
        resized = other_sizes(batch, frames, headers) | smaller_copies(batch, frames, headers, lead)
        flag_other_sizes(batch, resized, headers.sizes, log, **unless_skipped(skip_invalid, "size-mismatch"))
        no_picture = ~words.regions.ignore & (resized | ~batch.pictures.picture.present)[words.owner]
        skipped["no_picture"] += int(no_picture.sum())
        words = words.with_regions(ignore=words.regions.ignore | no_picture)
        return words.with_sizes(sizes_in(frames, headers)).with_pictures(frame=frames)

    return Plan(Spool(map(with_pictures, scenes, words, headers, frames)), skipped)


def flag_dont_care(labels: Labels, log: Log) -> None:
    cause = "do-not-care, so not cropped"
    labels.flag_regions(log, "not-cropped", ~labels.regions.cared, cause=cause, cure="", severity="info")


def _refuse_unfit_outlines(scenes: Spool) -> None:
    if scenes.profile.regions and not scenes.profile.points:
        cure = "Crop fully labelled scenes, or words that are cut out already."
        raise refusal("wrong-kind", cause="the regions have no places to cut at", cure=cure)
    faults = Log()
    for batch in scenes:
        for refuse in (refuse_shares, refuse_straightened):
            with gathering_faults(faults, "--from"):
                refuse(batch)
    faults.check()


def _words(labels: Labels, trainer: Trainer | None, skipped: Counter[str], log: Log, *, upright: bool) -> Labels:
    """The readable regions. Those that their labels keep from being cut are marked do-not-care."""
    labels = labels.keep_regions(~labels.flag_accompanying(log))
    dont_care = ~labels.regions.cared
    flag_dont_care(labels, log)
    words = labels.keep_regions(~dont_care)
    shapes = words.regions.shapes
    on_one_line, _ = defects(shapes)
    thin = thin_words(words, on_one_line)  # boxes of one row or column, which do have pixels
    flat = too_few_points(words) | (on_one_line & ~thin) | (shapes.counts == 0)
    words.flag_regions(log, "not-cropped", flat, cause="flat, so not cropped")
    left_out = unlearnable(words, ~flat, trainer, log) if trainer else np.zeros(len(flat), bool)
    skipped.update(dont_care=int(dont_care.sum()), flat=int(flat.sum()), unlearnable=int(left_out.sum()))
    return words.with_regions(ignore=flat | left_out, shapes=_fit_to_straighten(shapes, thin) if upright else shapes)


def _fit_to_straighten(shapes: Shapes, thin: Mask) -> Shapes:
    """No outline crosses itself, and a thin box reaches to the far side of its pixels."""
    index = np.flatnonzero(thin)
    boxes = Shapes.rectangles(shapes.bounds()[index] + [0, 0, 1, 1])
    simple, _ = untangled(shapes)
    return simple.replaced(index, boxes)


def _flag_missing_pictures(labels: Labels, needed: Mask, whole: Profile, log: Log, *, skip_invalid: bool) -> None:
    missing = needed & ~labels.pictures.picture.present
    cure = "Name the folder that holds it with --images."
    if whole.found:
        skipping = skip_invalid or only_examples(whole.found, whole.pictures)
        labels.flag_pictures(log, "missing-picture", missing, **unless_skipped(skipping, "missing-picture", cure=cure))
    else:  # skipping would leave nothing
        labels.flag_pictures(log, "missing-picture", missing, cure=cure)
