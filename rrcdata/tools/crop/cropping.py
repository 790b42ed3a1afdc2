"""Making a dataset of word crops from a dataset of scenes."""

import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple, Unpack

import numpy as np

from rrcdata.checks.shape_rules import thin_words, too_few_points
from rrcdata.core import extra
from rrcdata.core.arrays import Ints, Mask, Objects, filled
from rrcdata.core.boundary import public
from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, misuse, refusal, unless_skipped
from rrcdata.core.integrity import refuse_shares
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes
from rrcdata.files.frames import flag_unknown_frames, frames_of, in_view
from rrcdata.files.locating import find_pictures, only_examples
from rrcdata.files.pictures import job_of, read_headers
from rrcdata.files.relatives import related_groups
from rrcdata.files.resizing import flag_other_sizes, other_sizes, smaller_copies
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.staging import origins
from rrcdata.files.stores import Folder
from rrcdata.files.workers import executor_for, spread
from rrcdata.geometry.polygons import defects
from rrcdata.geometry.untangling import untangled
from rrcdata.pipeline.crop_sources import OWNER
from rrcdata.pipeline.neighbours import clear_of_other_lists
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import fit_parts, staged_for, write_parts
from rrcdata.tools.crop.cutting import Cut, Order, Style, cut_picture


class _Plan(NamedTuple):
    words: Mask  # the readable regions
    wanted: Mask  # those of them that can be cut
    thin: Mask  # boxes of one row or column
    frames: Objects  # for each picture
    skipped: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Cropped(Counts):
    crops: int
    skipped: dict[str, int]  # regions: dont_care, flat, outside, no_picture
    destination: str
    to_format: str


@public
def crop(
    source: Input,
    destination: StrPath,
    *,
    style: Literal["ic13", "ic15", "upright"],
    margin: int | None = None,
    vertical: Literal["rotate", "keep"] = "rotate",
    names: Literal["numbered", "source"] = "numbered",
    apply_exif: bool = False,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    executor: Executor | None = None,
    scheduler: str | None = None,
    **reading: Unpack[SourceKeywords],
) -> Cropped:
    """Cut out the readable regions and write them with their labels, by default as `words`.

    `margin` is 4 pixels for the style ic13 and otherwise 0. `names` is word_K, or the picture's id and the position.
    A picture that is missing, damaged or of another size is refused; with `skip_invalid`, its words are left out.
    """
    options = ReadOptions.of(reading)
    log = Log()
    if margin is not None and not 0 <= margin <= 1000:
        raise misuse(f"the margin is {margin}", "Choose from 0 to 1000 pixels.")
    loaded = load(source, options, log).in_natural_order()
    labels = find_pictures(in_view(loaded) if apply_exif else loaded, log)
    target = replace(Target.of(Destination(destination, to_format, strict, force), "words"), carries_pictures=True)
    target = target.for_batches(Spool([labels.with_pictures(kind="word")]))
    plan = _plan(labels, log, skip_invalid=options.skip_invalid)
    log.check(strict=strict)
    how = Style(style == "upright", 4 * (style == "ic13") if margin is None else margin, labels.role == "truth")
    with (
        staged_for(target, log, origins([labels])) as out,
        executor_for(executor, scheduler) as pool,
    ):
        cuts = _cuts(labels, plan, how, vertical == "rotate", pool, log, skip_invalid=options.skip_invalid)
        crops, index = _collect(
            labels, plan, cuts, out.stage.scratch, numbered=names == "numbered", corners=style == "ic15"
        )
        if not len(index) and not log.failed:
            log.add("not-cropped", cause="nothing could be cropped", count=len(labels.regions), severity="error")
        log.check()
        crops = _without_bookkeeping(_with_labels(crops, labels, index, log), target)
        parts = fit_parts(target.parts(clear_of_other_lists(Spool([crops]), target)), target, log)
        log.check(strict=strict)
        write_parts(out, parts, target, Provenance(Spool([labels]), options.images))
    return Cropped(
        findings=log.findings,
        **counts(labels),
        crops=sum(part.profile.pictures for part in parts.values()),
        skipped=plan.skipped,
        destination=os.fspath(destination),
        to_format=target.format.name,
    )


def _plan(labels: Labels, log: Log, *, skip_invalid: bool) -> _Plan:
    regions = labels.regions
    if not len(regions.shapes.xy) and len(regions):
        raise refusal("wrong-kind", cause="the regions have no places to cut at", cure="Crop fully labelled scenes.")
    refuse_shares(labels)
    cared = regions.cared
    words = cared & ~labels.accompanying()
    flat = defects(regions.shapes)[0]
    thin = thin_words(labels, flat)
    flat = words & (too_few_points(labels) | (flat & ~thin) | (regions.shapes.counts == 0))
    labels.flag_regions(log, "not-cropped", ~cared, cause="do-not-care, so not cropped", cure="", severity="info")
    labels.flag_regions(log, "not-cropped", flat, cause="flat, so not cropped")
    usable, frames = _usable_pictures(labels, labels.per_picture(words & ~flat) > 0, log, skip_invalid=skip_invalid)
    absent = words & ~flat & ~usable[labels.owner]
    skipped = {"dont_care": int((~cared).sum()), "flat": int(flat.sum()), "outside": 0, "no_picture": int(absent.sum())}
    return _Plan(words, words & ~flat & ~absent, thin, frames, skipped)


def _usable_pictures(labels: Labels, needed: Mask, log: Log, *, skip_invalid: bool) -> tuple[Mask, Objects]:
    """The pictures that are at hand and are the ones that were labelled, and the frame of each."""
    found = labels.pictures.picture.present
    lacking, skipping = needed & ~found, skip_invalid or only_examples(int(found.sum()), len(found))
    cure = "Name the folder that holds it with --images."
    wording = unless_skipped(skipping, "missing-picture", cure=cure) if found.any() else {"cure": cure}
    labels.flag_pictures(log, "missing-picture", lacking, **wording)
    headers = read_headers(labels, needed, Log())  # a damaged picture is reported when it is cut
    frames = frames_of(labels, headers)
    flag_unknown_frames(labels, frames, log)
    resized = other_sizes(labels, frames, headers) | smaller_copies(labels, frames, headers)
    flag_other_sizes(labels, resized, headers.sizes, log, **unless_skipped(skip_invalid, "size-mismatch"))
    return ~lacking & ~resized, frames


def _cuts(
    labels: Labels, plan: _Plan, style: Style, turn: bool, executor: Executor | None, log: Log, *, skip_invalid: bool
) -> Iterator[tuple[int, Cut]]:
    """Each crop with its region's index. What turns out not to be croppable is added to the plan's `skipped`."""
    pictures, texts, shapes = labels.pictures, labels.regions.text, labels.regions.shapes
    if style.upright:
        thin = np.flatnonzero(plan.thin)
        boxes = Shapes.rectangles(shapes.bounds()[thin] + [0, 0, 1, 1])
        shapes = untangled(shapes)[0].replaced(thin, boxes)
    groups = labels.grouped(list(range(len(texts))))
    work = [(i, wanted) for i, group in enumerate(groups) if (wanted := [r for r in group if plan.wanted[r]])]
    orders = (
        Order(
            job_of(pictures.picture[i]),
            plan.frames[i] == "view",
            [shapes.ring(r) for r in group],
            [turn and len(texts[r] or "") != 1 for r in group],
            style,
        )
        for i, group in work
    )
    for (i, group), done in zip(work, spread(cut_picture, orders, len(work), "cropping", executor), strict=True):
        if isinstance(done, str):
            place = Place(pictures.picture[i].where, None, pictures.id[i], None, done)
            log.add("corrupt-picture", place, **unless_skipped(skip_invalid, "corrupt-picture"))
            plan.skipped["no_picture"] += len(group)
            continue
        for index, piece in zip(group, done, strict=True):
            if piece is None:
                log.add("not-cropped", labels.region_place(index), cause="outside the picture, so not cropped")
                plan.skipped["outside"] += 1
            else:
                yield index, piece


def _collect(
    labels: Labels, plan: _Plan, cuts: Iterator[tuple[int, Cut]], scratch: Path, *, numbered: bool, corners: bool
) -> tuple[Labels, Ints]:
    """Save the crops. Returns them without their labels, and the index of each one's region."""
    builder, indices = Builder(), []
    numbers = np.cumsum(plan.words)  # as in the official sets, every readable region has its number
    groups = related_groups(labels).names
    sizes = Counter(groups)
    for index, piece in cuts:
        place, group = labels.region_place(index), groups[labels.owner[index]]
        name = f"word_{numbers[index]}" if numbered else f"{place.image}_{place.region}"
        path = scratch / f"{index}.png"
        path.write_bytes(piece.png)
        origin = {"image": place.image, "region": place.region} | ({"group": group} if sizes[group] > 1 else {})
        builder.picture(
            name,
            file_name=f"{name}.png",
            width=piece.size[0],
            height=piece.size[1],
            kind="word",
            extra=extra.pack(OWNER, origin),
            picture=PictureFile(Folder.at(scratch, embedded=True), path.name),
        )
        builder.region((labels.regions.shapes.ring(index) - piece.origin).ravel() if corners else ())
        indices.append(index)
    return builder.build(labels.role), np.array(indices, np.int64)


def _with_labels(crops: Labels, scenes: Labels, index: Ints, log: Log) -> Labels:
    regions = scenes.regions[index]
    text = regions.text
    if not text.present.any():  # detections, cut out for a recogniser to read
        log.add("filled-in", count=len(index), cause="no region has a text, so the crops' labels are empty", cure="")
        text = Texts.of([""] * len(index))
    crops = crops.with_pictures(split=scenes.pictures.split[scenes.owner[index]])
    return crops.with_regions(text=text, script=regions.script, confidence=regions.confidence)


def _without_bookkeeping(crops: Labels, target: Target) -> Labels:
    """What only cropping added is no loss where the format cannot hold it."""
    holds, count = target.holds(Profile.of(crops)), len(crops.pictures)
    if holds.size == "no":
        crops = crops.with_pictures(width=filled(0, count, np.int64), height=filled(0, count, np.int64))
    return crops.with_regions(shapes=Shapes.empty(count)) if holds.shape == "none" else crops
