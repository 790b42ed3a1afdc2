"""A destination with its format and options, and the layout that follows from those."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from rrcdata.core.findings import Place, misuse, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.splits import mixes_purposes, purpose
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import Format, Holds
from rrcdata.formats.registry import resolve
from rrcdata.pipeline.options import Destination

Parts = dict[str, Spool]  # by the name of each one's file or folder; a dataset that stays whole has the empty name
UNSPLIT = "unsplit"


@dataclass(frozen=True)
class Target:
    destination: Destination
    format: Format[Any]
    options: Any
    one_picture: bool = False  # then a format with a file for each picture can write just that file
    carries_pictures: bool = False  # they have no other home, so they would be written beside a single file
    layout: Literal["whole", "files", "folders"] = "whole"  # or one of these for each split

    @staticmethod
    def of(destination: Destination, default: str | None = None) -> "Target":
        """`default` is the format to write if the user names none and the name does not end in .parquet."""
        is_parquet = os.fspath(destination.path or "").lower().endswith(".parquet")
        spec = destination.format or ("parquet" if is_parquet else default)
        if spec is None:
            cure = "Name it, as in --to coco (`rrcdata formats` lists the names), or end the destination in .parquet."
            raise misuse("the format to write is not known", cure)
        format, options = resolve(spec)
        if format.write is None:
            cure = f"The nearest format that can be written is {format.nearest}: use --to {format.nearest}."
            raise misuse(f"the format {format.name} is read-only", cure)
        return Target(destination, format, options)

    @property
    def path(self) -> Path:
        return Path(self.shown)

    @property
    def shown(self) -> str:
        """The path as the user gave it."""
        return os.fspath(self.destination.path or "")

    def with_options(self, **values: Any) -> "Target":
        return replace(self, options=self.options.model_copy(update=values))

    def holds(self, profile: Profile) -> Holds:
        return self.format.capacity(replace(profile, role=self.options.role or profile.role), self.options)

    @property
    def fits_one_file(self) -> bool:
        scatters = self.carries_pictures and not self.format.lossless
        return not (self.format.file is None or self.format.folder or self.options.needs_folder or scatters)

    @property
    def single_file(self) -> bool:
        suffix = self.path.suffix.lower()
        if self.layout != "whole" or self.path.is_dir():
            return False
        if self.format.file is None:
            return self.one_picture and suffix in self.format.suffixes
        if self.options.needs_folder or self.shown.endswith(("/", os.sep)) or suffix == ".zip":
            return False
        return self.fits_one_file or suffix in self.format.suffixes

    def needs_pictures(self, holds: Holds) -> bool:
        """Whether the pictures go inside the label file, so that there is nothing to write without them."""
        embeds = self.single_file and self.path.suffix.lower() in self.format.embedding_suffixes
        return embeds or holds.pictures == "required"

    def copies_pictures(self, holds: Holds) -> bool:
        if holds.pictures == "no":
            return False
        if self.needs_pictures(holds):
            return True
        if self.options.pictures:
            return bool(self.options.pictures != "none")
        return not self.single_file and self.layout != "files"

    def for_batches(self, batches: Spool) -> "Target":
        """With the layout that keeps held-out pictures away from the others. Refuses where one file cannot."""
        profile = batches.profile
        crops_come_along = profile.of_words and self.holds(profile).pictures != "no"
        carries = self.carries_pictures or profile.embedded > 0 or crops_come_along
        target = replace(self, one_picture=profile.pictures == 1, carries_pictures=carries)
        if not target._would_pool(batches):
            return target
        if target.single_file and self.path.suffix:
            splits = ", ".join(sorted({split or UNSPLIT for split in profile.splits}))
            cause = f"one file would pool the splits {splits}, and a trainer would learn from them all"
            cure = (
                "Name a folder to get each by itself, or choose one with `rrcdata filter --split`. "
                f"To pool them, use --to {self.format.name}:splits=pool."
            )
            raise refusal("pooled-splits", Place(self.shown), cause=cause, cure=cure)
        files = target.fits_one_file and not target.copies_pictures(self.holds(profile))
        return replace(target, layout="files" if files else "folders")

    def _would_pool(self, batches: Spool) -> bool:
        profile = batches.profile
        if self.options.splits == "pool" or (self.options.role or profile.role) == "results" or self.format.lossless:
            return False
        if not mixes_purposes(profile.splits) or (self.format.splits_in_folders and not self.single_file):
            return False
        if not self.holds(profile).split:
            return True
        # The file would note each picture's split, but no trainer looks there.
        if self.single_file and purpose(self.path.stem) == "train":
            return True
        return self.format.name == profile.format and _kept_apart(batches)

    def parts(self, batches: Spool) -> Parts:
        if self.layout == "whole":
            return {"": batches}
        parts = {split or UNSPLIT: batches.map(partial(_of_split, split)) for split in batches.profile.splits}
        if self.layout == "files":
            return parts
        nested = dict(_in_own_folder(name, part) for name, part in parts.items())
        return nested if len(nested) == len(parts) else parts


def _kept_apart(batches: Spool) -> bool:
    """Whether no label file of the source has more than one split."""
    pairs = {pair for batch in batches for pair in zip(batch.pictures.file, batch.pictures.split, strict=True)}
    return len(pairs) == len({file for file, _ in pairs})


def _of_split(split: str | None, labels: Labels) -> Labels:
    return labels.keep_pictures(labels.pictures.split == split)


def _in_own_folder(name: str, part: Spool) -> tuple[str, Spool]:
    """A split that came from a folder of its own goes to that folder again, and not to one inside it."""
    ids = (picture_id for batch in part for picture_id in batch.pictures.id)
    folder, slash, _ = next(ids).partition("/")
    if not slash or purpose(folder) != purpose(name) or not all(other.startswith(folder + "/") for other in ids):
        return name, part
    return folder, part.map(lambda labels: labels.without_folder(folder + "/"))
