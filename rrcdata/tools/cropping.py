"""Making a dataset of word crops from a dataset of scenes."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from rrcdata.checks.shape_rules import too_few_points
from rrcdata.core import extra
from rrcdata.core.arrays import Ints, Mask, filled, objects, present
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.geometry import defects
from rrcdata.core.labels import Labels
from rrcdata.core.names import choose
from rrcdata.core.shapes import Shapes
from rrcdata.core.untangling import untangled
from rrcdata.files.finding import find_pictures
from rrcdata.files.pictures import job_of
from rrcdata.files.source import StrPath, on_disk
from rrcdata.files.staging import origins
from rrcdata.files.workers import executor_for, spread
from rrcdata.formats.reading import Input, load, public
from rrcdata.formats.writing import Counts, Target, counts, prepare, write_into
from rrcdata.tools.cutting import Cut, Order, Style, cut_picture

MANIFEST = "manifest.json"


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
    images: StrPath | None = None,
    margin: int | None = None,
    vertical: Literal["rotate", "keep"] = "rotate",
    names: Literal["numbered", "source"] = "numbered",
    apply_exif: bool = False,
    from_format: str | None = None,
    to_format: str | None = None,
    encoding: str | None = None,
    skip_invalid: bool = False,
    strict: bool = False,
    force: bool = False,
    executor: Executor | None = None,
    scheduler: str | None = None,
) -> Cropped:
    """Cut out the readable regions and write them with their labels, by default as `words`.

    `margin` is 4 pixels for the style ic13 and otherwise 0. `names` is word_K, or the picture's id and the position.
    """
    chosen, log = choose(style, ("ic13", "ic15", "upright"), "style"), Log()
    turn, numbered = (
        choose(vertical, ("rotate", "keep"), "choice") == "rotate",
        choose(names, ("numbered", "source"), "naming") == "numbered",
    )
    if margin is not None and not 0 <= margin <= 1000:
        raise misuse(f"the margin is {margin}", "Choose from 0 to 1000 pixels.")
    target = replace(Target.of(destination, to_format, "words"), carries_pictures=True)
    labels = find_pictures(
        load(source, log, from_format, encoding, skip_invalid=skip_invalid, images=images).in_natural_order(),
        images,
        log,
    )
    words, wanted, skipped = _choose_regions(labels, log, inclusive=chosen == labels.format == "ic13")
    how = Style(
        chosen == "upright", 4 * (chosen == "ic13") if margin is None else margin, apply_exif, labels.role == "truth"
    )
    cut = np.zeros(len(wanted), bool)
    with (
        target.staged(log, origins(labels), strict=strict, force=force) as out,
        executor_for(executor, scheduler) as pool,
    ):
        builder, numbers = Builder(), np.cumsum(words)  # as in the official sets, every readable region has its number
        for index, piece in _cuts(labels, wanted, how, turn, pool, skipped, log):
            place, cut[index] = labels.region_place(index), True
            name = f"word_{numbers[index]}" if numbered else f"{place.image}_{place.region}"
            path = Path(out.scratch, f"{index}.png")
            path.write_bytes(piece.png)
            builder.picture(
                name,
                file_name=f"{name}.png",
                width=piece.size[0],
                height=piece.size[1],
                kind="word",
                extra=extra.pack("crop", {"image": place.image, "region": place.region}),
                picture=on_disk(str(path), embedded=True),
            )
            builder.region((labels.regions.shapes.ring(index) - piece.origin).ravel() if chosen == "ic15" else ())
        if not cut.any():
            log.add("not-cropped", cause="nothing could be cropped", count=len(wanted), severity="error")
            log.check()
        crops = _with_labels(builder.build(labels.role), labels, np.flatnonzero(cut), log)
        ready = prepare(_without_bookkeeping(crops, target), target.format, target.options, log)
        log.check(strict=strict)
        write_into(out, ready, target.format, target.options)
        if not out.single_file:
            sources = {
                name: extra.unpack("crop", kept)
                for name, kept in zip(crops.pictures.file_name, crops.pictures.extra, strict=True)
            }
            out.write(
                MANIFEST,
                json.dumps({name: sources[name] for name in ready.pictures.names()}, ensure_ascii=False) + "\n",
            )
    return Cropped(
        findings=log.findings,
        **counts(labels),
        crops=len(ready.pictures),
        skipped=skipped,
        destination=os.fspath(destination),
        to_format=target.format.name,
    )


def _choose_regions(labels: Labels, log: Log, *, inclusive: bool) -> tuple[Mask, Mask, dict[str, int]]:
    """The readable regions, those of them that can be cut, and the counts of the others."""
    regions = labels.regions
    if not len(regions.shapes.xy) and len(regions):
        raise refusal("wrong-kind", cause="the regions have no places to cut at", cure="Crop fully labelled scenes.")
    words = ~regions.ignore & ~labels.accompanying_chars()
    flat = words & (too_few_points(labels) | defects(regions.shapes)[0] | (regions.shapes.counts == 0))
    flat &= not inclusive  # IC13's boxes include their last row, so a dash may have its top at its bottom
    lacking = ~present(labels.pictures.picture) & (labels.per_picture(words) > 0)
    cause = "no picture file was found, so its words were not cropped"
    labels.flag_pictures(log, "missing-picture", lacking, cause=cause, severity="warning")
    labels.flag_regions(
        log, "not-cropped", regions.ignore, cause="do-not-care, so not cropped", cure="", severity="info"
    )
    labels.flag_regions(log, "not-cropped", flat, cause="flat, so not cropped")
    absent = words & ~flat & lacking[labels.owner]
    skipped = {"dont_care": regions.ignore.sum(), "flat": flat.sum(), "outside": 0, "no_picture": absent.sum()}
    return words, words & ~flat & ~absent, {reason: int(count) for reason, count in skipped.items()}


def _cuts(
    labels: Labels, wanted: Mask, style: Style, turn: bool, executor: Executor | None, skipped: dict[str, int], log: Log
) -> Iterator[tuple[int, Cut]]:
    """Each crop with its region's index. What turns out not to be croppable is added to `skipped`."""
    pictures, texts = labels.pictures, labels.regions.text
    shapes: Shapes = untangled(labels.regions.shapes)[0] if style.upright else labels.regions.shapes
    work = [(i, [r for r in group if wanted[r]]) for i, group in enumerate(labels.grouped(list(range(len(wanted)))))]
    work = [(i, group) for i, group in work if group]
    orders = (
        Order(
            job_of(pictures.picture[i]),
            [shapes.ring(r) for r in group],
            [turn and len(texts[r] or "") != 1 for r in group],
            style,
        )
        for i, group in work
    )
    for (i, group), done in zip(work, spread(cut_picture, orders, len(work), "cropping", executor), strict=True):
        place = Place(pictures.picture[i].where, None, pictures.id[i])
        if isinstance(done, str):
            log.add("corrupt-picture", replace(place, detail=done), severity="warning")
            skipped["no_picture"] += len(group)
            continue
        if done[1] != 1 and not style.apply_exif:
            cure = "If the labels were drawn on the rotated view, add --apply-exif; `rrcdata validate` can tell."
            log.add(
                "exif-rotation", place, cause="EXIF rotation was not applied: the stored pixels were cut", cure=cure
            )
        for index, piece in zip(group, done[0], strict=True):
            if piece is None:
                log.add("not-cropped", labels.region_place(index), cause="outside the picture, so not cropped")
                skipped["outside"] += 1
            else:
                yield index, piece


def _with_labels(crops: Labels, scenes: Labels, index: Ints, log: Log) -> Labels:
    regions = scenes.regions.take(index)
    text = regions.text
    if not present(text).any():  # detections, cut out for a recogniser to read
        log.add("filled-in", count=len(index), cause="no region has a text, so the crops' labels are empty", cure="")
        text = objects([""] * len(index))
    crops = crops.with_pictures(split=scenes.pictures.split[scenes.owner[index]])
    return crops.with_regions(text=text, script=regions.script, confidence=regions.confidence)


def _without_bookkeeping(crops: Labels, target: Target) -> Labels:
    """What only cropping added is no loss where the format cannot hold it. The manifest has the sources."""
    holds, count = target.format.capacity(crops, target.options), len(crops.pictures)
    if holds.extra is not None:
        crops = crops.with_pictures(extra=filled(None, count))
    if holds.size == "no":
        crops = crops.with_pictures(width=filled(0, count, np.int64), height=filled(0, count, np.int64))
    return crops.with_regions(shapes=Shapes.empty(count)) if holds.shape == "none" else crops
