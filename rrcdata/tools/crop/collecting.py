"""Handing the pictures to the workers, and saving the crops that come back."""

from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rrcdata.core.findings import Log, Place, unless_skipped
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.core.shapes import Shapes
from rrcdata.files.pictures import job_of
from rrcdata.files.stores import Folder
from rrcdata.files.workers import spread
from rrcdata.geometry.untangling import untangled
from rrcdata.tools.crop.cutting import Order, Style, cut_picture
from rrcdata.tools.crop.planning import Plan


class SavedCrop(NamedTuple):
    region: int  # its index among all the regions of the scenes
    file: PictureFile
    size: tuple[int, int]
    origin: tuple[int, int]  # where its top left corner lies in the scene


class Collected(NamedTuple):
    crops: list[SavedCrop]
    outside: int  # words that lie outside their picture
    damaged: int  # words whose picture does not decode


class _Scene(NamedTuple):
    id: str
    file: PictureFile
    turned: bool
    regions: list[int]  # those to cut


def collect_crops(
    labels: Labels,
    plan: Plan,
    style: Style,
    scratch: Path,
    executor: Executor | None,
    log: Log,
    *,
    turn_vertical: bool,
    skip_invalid: bool,
) -> Collected:
    """Cut out the words that the plan wants, and save them in the folder `scratch`."""
    scenes = _scenes(labels, plan)
    orders = _orders(labels, plan, scenes, style, turn_vertical=turn_vertical)
    folder = Folder.at(scratch, embedded=True)
    crops = []
    outside = 0
    damaged = 0
    for scene, cuts in zip(scenes, spread(cut_picture, orders, len(scenes), "cropping", executor), strict=True):
        if isinstance(cuts, str):
            place = Place(scene.file.where, image=scene.id, detail=cuts)
            log.add("corrupt-picture", place, **unless_skipped(skip_invalid, "corrupt-picture"))
            damaged += len(scene.regions)
            continue
        for region, cut in zip(scene.regions, cuts, strict=True):
            if cut is None:
                log.add("not-cropped", labels.region_place(region), cause="outside the picture, so not cropped")
                outside += 1
                continue
            file = PictureFile(folder, f"{region}.png")
            (scratch / file.name).write_bytes(cut.png)
            crops.append(SavedCrop(region, file, cut.size, cut.origin))
    return Collected(crops, outside, damaged)


def _scenes(labels: Labels, plan: Plan) -> list[_Scene]:
    """The pictures that have a word to cut."""
    wanted = plan.wanted
    scenes = []
    for i, (picture_id, file) in enumerate(zip(labels.pictures.id, labels.pictures.picture, strict=True)):
        start, stop = labels.offsets[i : i + 2]
        regions = start + np.flatnonzero(wanted[start:stop])
        if len(regions):
            scenes.append(_Scene(picture_id, file, plan.frames[i] == "view", regions.tolist()))
    return scenes


def _orders(labels: Labels, plan: Plan, scenes: list[_Scene], style: Style, *, turn_vertical: bool) -> Iterator[Order]:
    shapes = _fit_to_straighten(labels.regions.shapes, plan) if style.upright else labels.regions.shapes
    may_turn = (labels.regions.text.lengths() != 1) & turn_vertical  # one tall character is no vertical text
    for scene in scenes:
        rings = [shapes.ring(region) for region in scene.regions]
        yield Order(job_of(scene.file), scene.turned, rings, may_turn[scene.regions].tolist(), style)


def _fit_to_straighten(shapes: Shapes, plan: Plan) -> Shapes:
    """No outline crosses itself, and a thin box reaches to the far side of its pixels."""
    thin = np.flatnonzero(plan.thin)
    boxes = Shapes.rectangles(shapes.bounds()[thin] + [0, 0, 1, 1])
    simple, _ = untangled(shapes)
    return simple.replaced(thin, boxes)
