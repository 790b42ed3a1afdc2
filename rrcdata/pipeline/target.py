"""A destination with its format and options, and the layout that follows from those."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from rrcdata.core.columns import Texts
from rrcdata.core.findings import Place, misuse, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.splits import mixes_purposes, purpose
from rrcdata.files.source import StrPath
from rrcdata.formats.contract import Format, Holds
from rrcdata.formats.registry import resolve

Parts = dict[str, Labels]  # by the name of each one's file or folder; a dataset that stays whole has the empty name
UNSPLIT = "unsplit"


@dataclass(frozen=True)
class Target:
    path: StrPath
    format: Format[Any]
    options: Any
    one_picture: bool = False  # then a format with a file for each picture can write just that file
    carries_pictures: bool = False  # they have no other home, so they would be written beside a single file
    layout: Literal["whole", "files", "folders"] = "whole"  # or one of these for each split

    @staticmethod
    def of(destination: StrPath, spec: str | None, default: str | None = None) -> "Target":
        spec = spec or ("parquet" if os.fspath(destination).lower().endswith(".parquet") else default)
        if spec is None:
            cure = "Name it, as in --to coco (`rrcdata formats` lists the names), or end the destination in .parquet."
            raise misuse("the format to write is not known", cure)
        return Target(destination, *resolve(spec))

    @staticmethod
    def like(labels: Labels, destination: StrPath, spec: str | None) -> "Target":
        """For commands that write a changed copy: without a name, in the source's format."""
        return Target.of(destination, spec, labels.format)

    def pooled(self) -> "Target":
        return replace(self, options=self.options.model_copy(update={"splits": "pool"}))

    def holds(self, labels: Labels) -> Holds:
        return self.format.capacity(replace(labels, role=self.options.role or labels.role), self.options)

    @property
    def fits_one_file(self) -> bool:
        scatters = self.carries_pictures and self.format.name != "parquet"
        return not (self.format.file is None or self.format.folder or self.options.needs_folder or scatters)

    @property
    def single_file(self) -> bool:
        path = Path(self.path)
        if self.layout != "whole":
            return False
        if self.format.file is None:
            return self.one_picture and path.suffix.lower() in self.format.suffixes and not path.is_dir()
        if self.options.needs_folder or os.fspath(self.path).endswith(("/", os.sep)):
            return False
        if path.is_dir() or path.suffix.lower() == ".zip":
            return False
        return self.fits_one_file or path.suffix.lower() in self.format.suffixes

    def needs_pictures(self, holds: Holds) -> bool:
        """Whether the pictures go inside the label file, so that there is nothing to write without them."""
        return holds.pictures == "required" or (
            self.single_file and Path(self.path).suffix.lower() == ".parquet" and self.format.name == "hf"
        )

    def copies_pictures(self, holds: Holds) -> bool:
        if holds.pictures == "no" or self.needs_pictures(holds):
            return holds.pictures != "no"
        lone = self.single_file or self.layout == "files"
        return (self.options.pictures or ("none" if lone else "copy")) != "none"

    def for_labels(self, labels: Labels) -> "Target":
        """With the layout that keeps held-out pictures away from the others. Refuses where one file cannot."""
        carries = self.carries_pictures or bool(labels.pictures.embedded.any())
        target = replace(self, one_picture=len(labels.pictures) == 1, carries_pictures=carries)
        if not target._would_pool(labels):
            return target
        if target.single_file and Path(self.path).suffix:
            splits = ", ".join(sorted({split or UNSPLIT for split in labels.pictures.split}))
            cause = f"one file would pool the splits {splits}, and a trainer would learn from them all"
            cure = (
                "Name a folder to get each by itself, or choose one with `rrcdata filter --split`. "
                f"To pool them, use --to {self.format.name}:splits=pool."
            )
            raise refusal("pooled-splits", Place(os.fspath(self.path)), cause=cause, cure=cure)
        files = target.fits_one_file and not target.copies_pictures(self.holds(labels))
        return replace(target, layout="files" if files else "folders")

    def _would_pool(self, labels: Labels) -> bool:
        pictures, name = labels.pictures, self.format.name
        if self.options.splits == "pool" or (self.options.role or labels.role) == "results" or name == "parquet":
            return False
        if not mixes_purposes(pictures.split.tolist()) or (self.format.splits_in_folders and not self.single_file):
            return False
        if not self.holds(labels).split:
            return True
        # The file would note each picture's split, but no trainer looks there.
        files = set(pictures.file.tolist())
        kept_apart = name == labels.format and len(set(zip(pictures.file, pictures.split, strict=True))) == len(files)
        return kept_apart or (self.single_file and purpose(Path(self.path).stem) == "train")

    def parts(self, labels: Labels) -> Parts:
        if self.layout == "whole":
            return {"": labels}
        splits = labels.pictures.split
        parts = {split or UNSPLIT: labels.keep_pictures(splits == split) for split in dict.fromkeys(splits)}
        if self.layout == "files":
            return parts
        nested = dict(_in_own_folder(name, part) for name, part in parts.items())
        return nested if len(nested) == len(parts) else parts


def _in_own_folder(name: str, part: Labels) -> tuple[str, Labels]:
    """A split that came from a folder of its own goes to that folder again, and not to one inside it."""
    pictures = part.pictures
    folder, slash, _ = pictures.id[0].partition("/")
    if not slash or purpose(folder) != purpose(name) or not all(own.startswith(folder + "/") for own in pictures.id):
        return name, part
    ids = Texts.of([own.removeprefix(folder + "/") for own in pictures.id])
    file_names = Texts.of([own and own.removeprefix(folder + "/") for own in pictures.file_name])
    return folder, part.with_pictures(id=ids, file_name=file_names)
