"""Laying out crops: whole, in parts, or with everything that a trainer needs."""

from dataclasses import dataclass, replace
from functools import partial

from rrcdata.core.findings import Place, misuse
from rrcdata.core.labels import Labels
from rrcdata.core.optional import require
from rrcdata.core.profile import Profile
from rrcdata.core.splits import purpose
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.registry import format_named
from rrcdata.pipeline.losses import refuse_other_kinds
from rrcdata.pipeline.neighbours import clear_of_other_lists, format_of
from rrcdata.pipeline.options import Destination
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.target import Parts, Target
from rrcdata.pipeline.writing import fit_parts, write_parts
from rrcdata.tools.crop.parts import PARTS, PartSizes, refuse_empty_parts
from rrcdata.tools.crop.trainers import TRAINERS, Trainer, is_set_up, write_set_up
from rrcdata.tools.split.dealing import Recipe

_HARMLESS_OPTIONS = {("pictures", "copy"), ("pictures", "link"), ("fields", "text")}


@dataclass(frozen=True)
class Export:
    """What the user has asked for."""

    destination: Destination
    trainer: Trainer | None
    sizes: PartSizes | None
    seed: int
    stable: bool

    @property
    def divides(self) -> bool:
        return self.trainer is not None or self.sizes is not None

    @property
    def stable_recipe(self) -> Recipe | None:
        return Recipe(self.sizes, seed=self.seed, stable=True) if self.stable else None

    def target(self, source: Spool) -> Target:
        """The crops will have the scenes' splits, so the layout can be settled before any is cut."""
        trainer = self.trainer
        target = replace(Target.of(self.destination, trainer.format if trainer else "words"), carries_pictures=True)
        if trainer is None:
            return target.for_batches(source.map(lambda batch: batch.with_pictures(kind="word")))
        chosen = target.options.model_dump(exclude_unset=True)
        if target.format.name != trainer.format or not chosen.items() <= _HARMLESS_OPTIONS:
            cause = f"--trainer {trainer.name} writes a folder of the format {trainer.format}, as that trainer reads it"
            raise misuse(cause, "Name a folder as the destination, and leave out --to.")
        if target.holds(source.profile).pictures == "optional" and "pictures" not in chosen:
            target = target.with_options(pictures="copy")
        return replace(target, layout="files" if trainer.lists_together else "folders")

    def refuse_early(self, out: Output, target: Target, source: Profile) -> None:
        """What would stop the writing and can be told now, before hours have gone into the crops."""
        if target.format.name == "lmdb":
            require("lmdb", "lmdb")
        words = replace(source, kinds=("word",))
        refuse_other_kinds(words, target.holds(words), target.format.name)
        if self.trainer:
            _refuse_other_formats(out, self.trainer)
            _refuse_foreign_script(out, self.trainer)
        elif not out.single_file:
            _refuse_old_set_up(out)
        out.log.check()

    def write(self, out: Output, crops: Spool, target: Target, provenance: Provenance) -> Parts:
        """Returns what was written."""
        if self.divides:
            refuse_empty_parts(crops.profile.splits, out.log)  # cutting may have failed for all of one part
        batches = clear_of_other_lists(_without_additions(crops, target), target)
        parts = _trainers_parts(batches, target) if self.trainer else target.parts(batches)
        parts = fit_parts(parts, target, out.log)
        out.log.check(strict=self.destination.strict)
        if self.trainer:
            write_set_up(out, parts, self.trainer)
        write_parts(out, parts, target, provenance)
        return parts


def _refuse_other_formats(out: Output, trainer: Trainer) -> None:
    """Those words would stay beside the new ones, perhaps in other parts."""
    for other in TRAINERS.values():  # by name, since a file of the user's may keep the folder from being recognised
        name = "train.txt" if other.lists_together else f"train/{format_named(other.format).file}"
        if other.format != trainer.format and (out.home / name).is_file():
            _refuse_file(out, name, "it is of another trainer's words")
            return
    old = format_of(out.home) if out.home.is_dir() else None
    if old and old.name != trainer.format:
        _refuse_file(out, "", f"it holds words of another format, {old.name}")


def _refuse_foreign_script(out: Output, trainer: Trainer) -> None:
    """The trainer's own repository has a train.py too, and is easily named by mistake."""
    if (out.home / trainer.file).is_file() and not is_set_up(out.home / trainer.file):
        _refuse_file(out, trainer.file, "rrcdata did not write it, and would overwrite it")


def _refuse_old_set_up(out: Output) -> None:
    """The trainer would go on with the old characters and lengths, and silently drop the words that do not fit."""
    for name in sorted({trainer.file for trainer in TRAINERS.values()}):
        if is_set_up(out.home / name):
            _refuse_file(out, name, "it sets a trainer up for the old words, and only --trainer renews it")


def _refuse_file(out: Output, name: str, cause: str) -> None:
    out.log.add("stale-files", Place(str(out.home / name)), cause=cause, cure="Write to a folder of its own.")


def _without_additions(crops: Spool, target: Target) -> Spool:
    """What only cropping added is no loss where the format cannot hold it."""
    holds = target.holds(crops.profile)
    if holds.size == "no" and crops.profile.sized:
        crops = crops.map(lambda batch: batch.with_pictures(width=None, height=None))
    if holds.shape == "none" and crops.profile.points:
        crops = crops.map(lambda batch: batch.with_regions(shapes=None))
    return crops


def _trainers_parts(batches: Spool, target: Target) -> Parts:
    """Under the names that the trainer is told, and with a folder for the crops of each."""
    in_folders = replace(target, layout="folders").parts(batches)
    parts = {purpose(name) or name: part for name, part in in_folders.items()}
    if target.layout == "files":
        parts = {name: part.map(partial(Labels.within_folder, folder=f"{name}/")) for name, part in parts.items()}
    return {name: parts[name] for name in PARTS if name in parts}
