"""Making a dataset of word crops from a dataset of scenes."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Annotated, Literal, Unpack

import numpy as np

from rrcdata.core.boundary import UNCHECKED, public
from rrcdata.core.columns import Texts
from rrcdata.core.findings import NOT_JSON, Log, misuse
from rrcdata.core.labels import Labels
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
from rrcdata.pipeline.reading import labelled_batches
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.pipeline.target import Parts, Target
from rrcdata.pipeline.writing import staged_for
from rrcdata.tools.crop.collecting import Collector
from rrcdata.tools.crop.cutting import Style
from rrcdata.tools.crop.exporting import Export
from rrcdata.tools.crop.labelling import Labelling, crop_batches, with_texts
from rrcdata.tools.crop.ordering import in_natural_order
from rrcdata.tools.crop.parts import PartSizes, check_part_names, parts_of, with_splits
from rrcdata.tools.crop.planning import flag_dont_care, plan_crops, to_cut
from rrcdata.tools.crop.relations import groups_of, overview_of
from rrcdata.tools.crop.saving import saving_in
from rrcdata.tools.crop.stable_parts import record_parts, stable_parts_of
from rrcdata.tools.crop.trainers import TRAINERS, TrainerName, unlearnable

USUAL_MARGINS = {"ic13": 4, "ic15": 0, "upright": 0}  # in pixels


@dataclass(frozen=True, kw_only=True)
class Cropped(Counts):
    """What `crop()` wrote.

    Attributes:
        crops: The number of crops.
        skipped: The number of regions that were not cut out, by cause: `dont_care`, `flat`, `outside`, `no_picture`
            and, for a trainer, `unlearnable`.
        parts: The number of crops in each split, if they have splits.
        destination: Where they were written.
        to_format: The format that they were written in.
        command: The command that starts the trainer, or `None` if none was named.
        beside: If the destination is a label file, the names of what was written next to it, such as its crops.

    Example:
        >>> cropped = rrcdata.crop("gt", "boxed_words", images="images", style="ic15")
        >>> cropped.crops, cropped.skipped
        (15, {'dont_care': 4, 'flat': 0, 'outside': 0, 'no_picture': 0})
    """

    crops: int
    skipped: dict[str, int]
    parts: dict[str, int]
    destination: str
    to_format: str
    command: str | None
    beside: tuple[str, ...] = field(default=(), repr=False, metadata=NOT_JSON)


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
    stable: bool = False,
    apply_exif: bool = False,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    executor: Executor | None = None,
    scheduler: str | None = None,
    **reading: Unpack[SourceKeywords],
) -> Cropped:
    """Cut the readable words out of their pictures, and write them with their texts, to train or test a recogniser.

    A picture that is missing, damaged or of another size is refused. With `skip_invalid`, its words are left out
    instead. Words that are cut out already need no style, and keep their bytes.

    Args:
        source: The labels of the pictures.
        destination: Where to write the crops. Their format is `words`, unless `to_format` or `trainer` calls for
            another.
        style: `"ic13"` and `"ic15"` cut the upright box round a word, as those benchmarks did. `"upright"` straightens
            a slanted or curved word, and is the default with a `trainer`.
        margin: The pixels to add on each side. By default there are 4 for the style `"ic13"`, and otherwise none.
        vertical: Whether the style `"upright"` turns a tall crop on its side.
        names: Whether a crop is named by a running number, as in `word_1.png`, or by its picture's id and its position
            there.
        trainer: A training program. The destination then gets all that this program needs, such as its settings.
        parts: The sizes of `train`, `val` and perhaps `test`, as in `split()`. Without them, a trainer gets the
            source's own splits, or validates on a tenth.
        seed: Fixes the random draw of the parts.
        stable: Draws the parts so that added data never moves a test picture, as in `split()`.
        apply_exif: Says that the outlines lie on each picture as it looks once its EXIF tag has turned it.

    Returns:
        A `Cropped`.

    Example:
        >>> cropped = rrcdata.crop("gt", "words", images="images", style="upright")
        >>> rrcdata.read("words")["word_1"].regions[0].text
        'BAKERY'
    """
    options = ReadOptions.of(reading)
    log = Log()
    if margin is not None and not 0 <= margin <= 1000:
        raise misuse(f"the margin is {margin}", "Choose from 0 to 1000 pixels.")
    if parts is not None:
        check_part_names(parts)
    elif stable:
        raise misuse("--stable needs the shares of the parts", "For example: --parts train=0.9,val=0.1")
    chosen = TRAINERS[trainer] if trainer else None
    export = Export(Destination(destination, to_format, strict, force), chosen, parts, seed, stable)
    loaded = labelled_batches(source, options, log)
    if loaded.profile.of_words and len(loaded.profile.levels) > 1:  # a crop's characters are no places to cut it at
        loaded = loaded.map(lambda batch: batch.keep_regions(~batch.flag_accompanying(log)))
    if loaded.profile.of_words and not loaded.profile.points:
        if margin:
            raise misuse("the words are cut out already, so they can get no margin", "Leave out --margin.")
        return _export_crops(loaded, export, options, log)

    how = _style(style, margin, for_trainer=trainer is not None)
    how = replace(how, turns_vertical=vertical == "rotate")
    scenes = Spool(find_pictures(in_view(batch) if apply_exif else batch, log) for batch in in_natural_order(loaded))
    labelling = Labelling(numbered=names == "numbered", corners=style == "ic15")
    return _export_scenes(scenes, how, labelling, export, options, log, partial(executor_for, executor, scheduler))


def _export_scenes(
    scenes: Spool,
    how: Style,
    labelling: Labelling,
    export: Export,
    options: ReadOptions,
    log: Log,
    workers: Callable[[], AbstractContextManager[Executor | None]],
) -> Cropped:
    how = replace(how, trust_start=scenes.profile.role == "truth" and not start_anywhere(scenes))
    planned, skipped = plan_crops(scenes, export.trainer, log, upright=how.upright, skip_invalid=options.skip_invalid)
    overview = None
    if export.divides and not log.failed:
        overview = overview_of(scenes)
        if splits := _splits(scenes, planned, overview, export, log):
            planned = Spool(with_splits(planned, splits))
            overview = Spool(with_splits(overview, splits))
    target = export.target(planned)
    log.check(strict=export.destination.strict)

    with staged_for(target, log, origins(scenes)) as out, workers() as pool:
        export.refuse_early(out, target, planned.profile)
        collector = Collector(planned, pool, log, skip_invalid=options.skip_invalid)
        collector.refuse_damage_early()
        groups = groups_of(overview or overview_of(scenes))
        packed = target.format.lossless or target.needs_pictures(target.holds(planned.profile))
        with saving_in(out.stage.scratch, packed=packed) as save:
            crops = Spool(crop_batches(collector.collect(how, save), groups, labelling))
        _refuse_nothing(crops, scenes, log)
        record_parts(out, planned, export.stable_recipe)
        written = export.write(out, with_texts(crops, log), target, Provenance(scenes, options.images))
    return replace(_result(scenes, export, target, written, skipped + collector.skipped, log), beside=out.beside())


def _export_crops(source: Spool, export: Export, options: ReadOptions, log: Log) -> Cropped:
    """Words that are cut out already are written as they are."""
    skipped = Counter[str]()

    def usable(batch: Labels) -> Labels:
        cared = batch.regions.cared
        flag_dont_care(batch, log)
        left_out = unlearnable(batch, cared, export.trainer, log) if export.trainer else np.zeros_like(cared)
        skipped.update(dont_care=int((~cared).sum()), unlearnable=int(left_out.sum()))
        words = batch.keep_regions(cared & ~left_out)
        return words.keep_pictures(words.counts > 0)

    words = Spool(map(usable, in_natural_order(source) if export.divides else source))
    _refuse_nothing(words, source, log)
    target = export.target(words)
    crops = gather(words, target, options, log)
    skipped["no_picture"] = words.profile.regions - crops.profile.regions
    if export.divides and (splits := _splits(crops, crops, overview_of(crops), export, log)):
        crops = Spool(with_splits(crops, splits))
        target = export.target(crops)
    with staged_for(target, log, chain(origins(source), origins(crops))) as out:
        export.refuse_early(out, target, crops.profile)
        record_parts(out, crops, export.stable_recipe)
        written = export.write(out, crops, target, Provenance(source, options.images))
    return replace(_result(source, export, target, written, skipped, log), beside=out.beside())


def _splits(source: Spool, planned: Spool, overview: Spool, export: Export, log: Log) -> Texts | None:
    """The one that each picture's crops will have. None if there is nothing to divide."""
    usable = np.concatenate(list(map(to_cut, planned)))
    if not usable.any():
        return None
    if export.stable_recipe:
        return stable_parts_of(overview.whole(), usable, export.stable_recipe, export.destination.path, log)
    return parts_of(source, overview.whole(), usable, export.sizes, export.seed, log)


def _style(name: str | None, margin: int | None, *, for_trainer: bool) -> Style:
    if name is None and not for_trainer:
        raise misuse("--style is needed unless a --trainer is named", "Choose from: ic13, ic15, upright")
    name = name or "upright"
    return Style(upright=name == "upright", margin=USUAL_MARGINS[name] if margin is None else margin)


def _refuse_nothing(crops: Spool, source: Spool, log: Log) -> None:
    if not crops.profile.pictures and not log.failed:
        log.add("not-cropped", cause="nothing could be cropped", count=source.profile.regions, severity="error")
    log.check()


def _result(source: Spool, export: Export, target: Target, written: Parts, skipped: Counter[str], log: Log) -> Cropped:
    splits = (name or split for name, part in written.items() for batch in part for split in batch.pictures.split)
    sizes = Counter(splits)
    causes = ["dont_care", "flat", "outside", "no_picture", *(["unlearnable"] if export.trainer else [])]
    return Cropped(
        findings=log.findings,
        **counts(source.profile),
        crops=sizes.total(),
        skipped={cause: skipped[cause] for cause in causes},
        parts={name: size for name, size in sizes.items() if name},
        destination=target.shown,
        to_format=target.format.name,
        command=export.trainer.command_for(target.shown) if export.trainer else None,
    )
