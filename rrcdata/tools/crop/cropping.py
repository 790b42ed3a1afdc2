"""Making a dataset of word crops from a dataset of scenes."""

import os
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Literal, Unpack

from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, misuse
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.frames import in_view
from rrcdata.files.locating import find_pictures
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.staging import origins
from rrcdata.files.workers import executor_for
from rrcdata.pipeline.neighbours import clear_of_other_lists
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.pipeline.target import Parts, Target
from rrcdata.pipeline.writing import fit_parts, staged_for, write_parts
from rrcdata.tools.crop.collecting import Collected, collect_crops
from rrcdata.tools.crop.cutting import Style
from rrcdata.tools.crop.labelling import crop_dataset
from rrcdata.tools.crop.planning import Plan, plan_crops

USUAL_MARGINS = {"ic13": 4, "ic15": 0, "upright": 0}  # in pixels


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
    if margin is None:
        margin = USUAL_MARGINS[style]
    if not 0 <= margin <= 1000:
        raise misuse(f"the margin is {margin}", "Choose from 0 to 1000 pixels.")
    loaded = load(source, options, log).in_natural_order()
    scenes = find_pictures(in_view(loaded) if apply_exif else loaded, log)
    target = _target(Destination(destination, to_format, strict, force), scenes)
    plan = plan_crops(scenes, log, skip_invalid=options.skip_invalid)
    log.check(strict=strict)

    how = Style(upright=style == "upright", margin=margin, trust_start=scenes.role == "truth")
    with staged_for(target, log, origins([scenes])) as out, executor_for(executor, scheduler) as pool:
        turn = vertical == "rotate"
        collected = collect_crops(
            scenes, plan, how, out.stage.scratch, pool, log, turn_vertical=turn, skip_invalid=options.skip_invalid
        )
        if not collected.crops and not log.failed:
            log.add("not-cropped", cause="nothing could be cropped", count=len(scenes.regions), severity="error")
        log.check()
        crops = crop_dataset(scenes, plan, collected.crops, log, numbered=names == "numbered", corners=style == "ic15")
        parts = _fitted(crops, target, log)
        log.check(strict=strict)
        write_parts(out, parts, target, Provenance(Spool([scenes]), options.images))
    return Cropped(
        findings=log.findings,
        **counts(scenes),
        crops=sum(part.profile.pictures for part in parts.values()),
        skipped=_skipped(plan, collected),
        destination=os.fspath(destination),
        to_format=target.format.name,
    )


def _target(destination: Destination, scenes: Labels) -> Target:
    """The crops will have the scenes' splits, so the layout can be settled before any is cut."""
    target = replace(Target.of(destination, "words"), carries_pictures=True)
    return target.for_batches(Spool([scenes.with_pictures(kind="word")]))


def _fitted(crops: Labels, target: Target, log: Log) -> Parts:
    # What only cropping added is no loss where the format cannot hold it.
    holds = target.holds(Profile.of(crops))
    if holds.size == "no":
        crops = crops.with_pictures(width=None, height=None)
    if holds.shape == "none":
        crops = crops.with_regions(shapes=None)
    return fit_parts(target.parts(clear_of_other_lists(Spool([crops]), target)), target, log)


def _skipped(plan: Plan, collected: Collected) -> dict[str, int]:
    return {
        "dont_care": int(plan.dont_care.sum()),
        "flat": int(plan.flat.sum()),
        "outside": collected.outside,
        "no_picture": int(plan.no_picture.sum()) + collected.damaged,
    }
