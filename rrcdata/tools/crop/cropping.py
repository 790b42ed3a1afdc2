"""Making a dataset of word crops from a dataset of scenes."""

from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Unpack

from rrcdata.core.boundary import UNCHECKED, public
from rrcdata.core.findings import Log, misuse
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.frames import in_view
from rrcdata.files.locating import find_pictures
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.staging import origins
from rrcdata.files.workers import executor_for
from rrcdata.formats.parsing.video_corners import start_anywhere
from rrcdata.pipeline.gathering import gather
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.pipeline.target import Parts, Target
from rrcdata.pipeline.writing import staged_for
from rrcdata.tools.crop.collecting import Collected, collect_crops
from rrcdata.tools.crop.cutting import Style
from rrcdata.tools.crop.exporting import Export
from rrcdata.tools.crop.labelling import crop_dataset
from rrcdata.tools.crop.parts import PartSizes, check_part_names
from rrcdata.tools.crop.planning import Plan, flag_dont_care, plan_crops
from rrcdata.tools.crop.trainers import TRAINERS, Trainer, TrainerName, unlearnable

USUAL_MARGINS = {"ic13": 4, "ic15": 0, "upright": 0}  # in pixels


@dataclass(frozen=True, kw_only=True)
class Cropped(Counts):
    crops: int
    skipped: dict[str, int]  # regions: dont_care, flat, outside, no_picture and, for a trainer, unlearnable
    parts: dict[str, int]  # the crops of each split that the destination has
    destination: str
    to_format: str
    command: str | None  # that starts the trainer


@public
def crop(
    source: Input,
    destination: StrPath,
    *,
    style: Literal["ic13", "ic15", "upright"] | None = None,
    margin: int | None = None,
    vertical: Literal["rotate", "keep"] = "rotate",
    names: Literal["numbered", "source"] = "numbered",
    trainer: TrainerName | None = None,
    parts: Annotated[PartSizes, UNCHECKED] | None = None,
    seed: int = 0,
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

    With `trainer`, the destination gets all that this trainer needs, and the style is by default upright. `parts` are
    the sizes of train, val and perhaps test. A trainer otherwise gets the source's own, or validates on a tenth.
    """
    options = ReadOptions.of(reading)
    log = Log()
    how = _style(style, margin, for_trainer=trainer is not None)
    if parts is not None:
        check_part_names(parts)
    chosen = TRAINERS[trainer] if trainer else None
    export = Export(Destination(destination, to_format, strict, force), chosen, parts, seed)
    loaded = load(source, options, log).in_natural_order()
    if Profile.of(loaded).of_words:  # the boxes of a crop's characters are no places to cut its word at
        loaded = loaded.keep_regions(~loaded.flag_accompanying(log))
    if export.trainer and Profile.of(loaded).of_words and not len(loaded.regions.shapes.xy):
        return _export_crops(loaded, export, export.trainer, options, log)

    scenes = find_pictures(in_view(loaded) if apply_exif else loaded, log)
    plan = plan_crops(scenes, export.trainer, log, skip_invalid=options.skip_invalid)
    divided = export.divided(scenes, plan.wanted, log)
    target = export.target(divided)
    log.check(strict=strict)

    how = replace(how, trust_start=scenes.role == "truth" and not start_anywhere(scenes))
    with staged_for(target, log, origins([scenes])) as out, executor_for(executor, scheduler) as pool:
        turn = vertical == "rotate"
        collected = collect_crops(
            scenes, plan, how, out.stage.scratch, pool, log, turn_vertical=turn, skip_invalid=options.skip_invalid
        )
        _refuse_nothing(len(collected.crops), scenes, log)
        crops = crop_dataset(divided, plan, collected.crops, log, numbered=names == "numbered", corners=style == "ic15")
        written = export.write(out, crops, target, Provenance(Spool([scenes]), options.images))
    return _result(scenes, export, target, written, _skipped(plan, collected, export), log)


def _export_crops(source: Labels, export: Export, trainer: Trainer, options: ReadOptions, log: Log) -> Cropped:
    """Words that are cut out already go to a trainer as they are."""
    cared = source.regions.cared
    flag_dont_care(source, log)
    left_out = unlearnable(source, cared, trainer, log)
    learnable = source.keep_regions(cared & ~left_out)
    learnable = learnable.keep_pictures(learnable.counts > 0)
    _refuse_nothing(len(learnable.pictures), source, log)
    target = export.target(learnable)
    found = gather(Spool([learnable]), target, options, log).whole()
    crops = export.divided(found, found.regions.cared, log)
    with staged_for(target, log, origins([source, found])) as out:
        written = export.write(out, crops, target, Provenance(Spool([source]), options.images))
    skipped = {
        "dont_care": int((~cared).sum()),
        "flat": 0,
        "outside": 0,
        "no_picture": len(learnable.regions) - len(found.regions),
        "unlearnable": int(left_out.sum()),
    }
    return _result(source, export, target, written, skipped, log)


def _style(name: str | None, margin: int | None, *, for_trainer: bool) -> Style:
    if name is None and not for_trainer:
        raise misuse("--style is needed unless a --trainer is named", "Choose from: ic13, ic15, upright")
    name = name or "upright"
    if margin is None:
        margin = USUAL_MARGINS[name]
    if not 0 <= margin <= 1000:
        raise misuse(f"the margin is {margin}", "Choose from 0 to 1000 pixels.")
    return Style(upright=name == "upright", margin=margin, trust_start=False)


def _refuse_nothing(crops: int, source: Labels, log: Log) -> None:
    if not crops and not log.failed:
        log.add("not-cropped", cause="nothing could be cropped", count=len(source.regions), severity="error")
    log.check()


def _skipped(plan: Plan, collected: Collected, export: Export) -> dict[str, int]:
    skipped = {
        "dont_care": int(plan.dont_care.sum()),
        "flat": int(plan.flat.sum()),
        "outside": collected.outside,
        "no_picture": int(plan.no_picture.sum()) + collected.damaged,
    }
    if export.trainer:
        skipped["unlearnable"] = int(plan.unlearnable.sum())
    return skipped


def _result(
    source: Labels, export: Export, target: Target, written: Parts, skipped: dict[str, int], log: Log
) -> Cropped:
    splits = (name or split for name, part in written.items() for batch in part for split in batch.pictures.split)
    sizes = Counter(splits)
    return Cropped(
        findings=log.findings,
        **counts(source),
        crops=sizes.total(),
        skipped=skipped,
        parts={name: size for name, size in sizes.items() if name},
        destination=target.shown,
        to_format=target.format.name,
        command=export.trainer.command_for(target.shown) if export.trainer else None,
    )
