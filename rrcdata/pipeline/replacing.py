"""Writing where something is already: the old result goes whole, and nothing else is harmed.

A file is removed only if it is part of the dataset that is being replaced and the source can give it back. Of any
other file that would be read with the new labels, nobody knows whether it matters, so the write is refused.

The new result is already staged when this runs, and nothing is removed before it is committed. The steps are:

1. Read the destination, to learn which label files and pictures the old result has.
2. Clear those that the new result does not overwrite, with the files that accompany them. To clear a file is to mark
   it as obsolete, to leave it because it is the user's own, or to refuse. `provenance` knows what the source has.
3. Refuse what would do harm though nothing is removed: overwriting the files of other labels, and leaving pictures
   or labels where they would be taken for part of the new result.
"""

import filecmp
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rrcdata.core import extra
from rrcdata.core.findings import Place
from rrcdata.core.ids import PICTURE_SUFFIXES, base_name, folder_prefix, is_picture, stem
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.source import StrPath, walk
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format
from rrcdata.formats.registry import label_suffixes
from rrcdata.pipeline.crop_sources import MANIFEST, OWNER, manifest_of
from rrcdata.pipeline.neighbours import format_of, named_by_others, pictures_of, read_leniently
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.target import Parts, Target

_SHARD = re.compile(r"part-\d{5}\.parquet")
_AFFIXES = re.compile(r"(gt_|res_|poly_gt_|).*?(\.\w+)?")


def replace_old_result(out: Output, target: Target, parts: Parts, provenance: Provenance) -> None:
    """Have what the old result leaves behind removed, and log an error for what cannot be told to be that."""
    root = out.stage.root
    if root is None or not root.is_dir():
        return
    is_lone_file = out.single_file and len(out.stage.names) == 1
    may_have_files_beside = target.format.file and target.format.beside
    if is_lone_file and not may_have_files_beside:
        return
    out.stage.remove_with_commit(_Replacement(out, root, target, parts, provenance).run())


class _OldFile(NamedTuple):
    """One label file of an old result."""

    name: str
    format: Format[Any]
    result: Labels  # all of the old result
    rows: list[int]  # the pictures of that result which this file labels

    @property
    def ids(self) -> list[str]:
        return self.result.pictures.id[self.rows].tolist()

    @property
    def starts_with_crop(self) -> bool:
        return _is_crop(self.result.pictures.extra[self.rows[0]])

    @property
    def has_only_crops(self) -> bool:
        return all(map(_is_crop, self.result.pictures.extra[self.rows]))

    @property
    def has_regions(self) -> bool:
        offsets = self.result.offsets
        return any(offsets[row + 1] > offsets[row] for row in self.rows)


class _Replacement:
    """Judges the files of one destination folder: each stays, goes with the old result, or stops the write."""

    def __init__(self, out: Output, root: Path, target: Target, parts: Parts, provenance: Provenance) -> None:
        self._out = out
        self._new_names = out.stage.names
        self._root = root
        self._format = target.format
        self._parts = parts
        self._provenance = provenance
        self._obsolete: dict[str, None] = {}

    def run(self) -> list[str]:
        """The names of the files that must go."""
        for format, old in self._old_results():
            self._clear_labels(format, old)
            self._clear_pictures(old)
            if self._has_file_per_picture(format):
                self._clear_crop_manifests(old)
                self._clear_beside(format)
        if self._has_file_per_picture(self._format):
            self._clear_beside(self._format)
        self._refuse_overwriting_others()
        if self._format.label_folder:
            self._refuse_unlabelled_originals()
        written = sum(part.profile.pictures for part in self._parts.values())
        if not self._out.single_file and written < self._provenance.source.profile.pictures:
            self._refuse_left_out()
        return list(self._obsolete)

    @cached_property
    def _new_base_names(self) -> set[str]:
        """The base names of the new result's ids."""
        return {base_name(name) for part in self._parts.values() for batch in part for name in batch.pictures.id}

    @cached_property
    def _split_names(self) -> set[str]:
        """The names that a split's file or folder may have."""
        return {*self._provenance.splits, *self._parts}

    @cached_property
    def _new_affixes(self) -> set[object]:
        return set(map(_affixes, self._new_names))

    def _has_file_per_picture(self, format: Format[Any]) -> bool:
        return format.file is None and not self._out.single_file

    def _is_left_over(self, name: str) -> bool:
        return name not in self._new_names and (self._root / name).is_file()

    def _name_of(self, path: str) -> str:
        """The name within the destination of a path that lies there."""
        return path[len(os.path.join(self._root, "")) :].replace(os.sep, "/")

    def _refuse(self, path: StrPath, **wording: Any) -> None:
        self._out.log.add("stale-files", Place(str(path)), **wording)

    def _old_results(self) -> list[tuple[Format[Any], Labels]]:
        """What the destination holds, read in the formats of an earlier split's parts and in the new one."""
        if not self._out.single_file and not self._has_left_over_data():
            return []
        formats = {format.name: format for format in [self._format, *self._formats_of_earlier_split()]}
        place = self._root / self._out.main if self._out.single_file else self._root
        results = ((format, read_leniently(place, format)) for format in reversed(formats.values()))
        return [(format, old) for format, old in results if old is not None]

    def _has_left_over_data(self) -> bool:
        """Whether any file that may be labels or a picture is not overwritten."""
        suffixes = label_suffixes() + PICTURE_SUFFIXES
        left_over = (name for name in walk(os.path.join(self._root, "")) if name not in self._new_names)
        return any(name.lower().endswith(suffixes) for name in left_over)

    def _formats_of_earlier_split(self) -> Iterator[Format[Any]]:
        parts = self._provenance.parts
        paths = (path for path in self._root.iterdir() if stem(path.name).removesuffix(".parquet") in parts)
        return filter(None, map(format_of, paths if parts else ()))

    def _clear_labels(self, format: Format[Any], old: Labels) -> None:
        rows_of: dict[str, list[int]] = {}
        for row, path in enumerate(old.pictures.file):
            rows_of.setdefault(self._name_of(path), []).append(row)
        for name, rows in rows_of.items():
            if name not in self._obsolete and not is_picture(name):
                self._clear_label_file(_OldFile(name, format, old, rows))

    def _clear_label_file(self, file: _OldFile) -> None:
        """If it is overwritten or removed, its companions go too."""
        if file.name not in self._new_names:
            path = self._root / file.name
            if self._out.stage.is_source(path):
                return
            if not self._may_remove(file):
                self._refuse(path)
                return
            self._obsolete[file.name] = None
        if file.format.file is not None or file.format.companions:
            self._clear_companions(file)

    def _may_remove(self, file: _OldFile) -> bool:
        """Whether the earlier split lists the file's pictures, or it stands where ours would and says the same."""
        if self._is_listed_by_earlier_split(file):
            return True
        if file.format.file is None and file.has_only_crops:
            return True  # the text of a crop goes with the crop
        if not self._stands_where_ours_would(file):
            return False
        is_shard = _SHARD.fullmatch(base_name(file.name)) is not None
        return is_shard or self._source_gives_back(file)

    def _is_listed_by_earlier_split(self, file: _OldFile) -> bool:
        part = _part_of(file.name, file.format)
        return self._provenance.listed(part, file.ids) or self._provenance.listed_renamed(part, file.result, file.rows)

    def _source_gives_back(self, file: _OldFile) -> bool:
        source = self._provenance
        old = file.result
        return all(source.gives_back(old, row) or source.gives_back_renamed(old, row) for row in file.rows)

    def _stands_where_ours_would(self, file: _OldFile) -> bool:
        if file.format.file is None:
            return not self._was_not_understood(file) and self._is_named_as_ours(file)
        part = _part_of(file.name, file.format)
        return not part or part in self._split_names

    def _was_not_understood(self, file: _OldFile) -> bool:
        """Whether a text file has content, of which nothing was read as a region."""
        if file.has_regions or not file.name.endswith(".txt"):
            return False
        return bool((self._root / file.name).read_bytes().strip())

    def _is_named_as_ours(self, file: _OldFile) -> bool:
        """Whether one picture's label file has the name that this command would give it."""
        if _affixes(file.name) not in self._new_affixes:
            return False
        top, _, rest = file.name.partition("/")
        in_split = top in self._split_names
        if top == file.format.label_folder:  # which has a folder for each split
            rest = rest.partition("/")[2]
            in_split = True
        homes = [folder_prefix(file.name)]
        if in_split and rest:
            homes.append(folder_prefix(rest))
        return all(self._provenance.has(picture_id, homes) for picture_id in file.ids)

    def _clear_companions(self, file: _OldFile) -> None:
        folder = folder_prefix(file.name)
        companions = [folder + name for name in file.format.beside]
        companions += [stem(file.name) + ending for ending in file.format.companions]
        if file.starts_with_crop:
            companions.append(manifest_of(file.name))
            if not self._out.single_file:
                companions.append(folder + MANIFEST)
        for companion in filter(self._is_left_over, companions):
            path = self._root / companion
            if companion in file.format.beside and (self._out.single_file or self._out.stage.is_source(path)):
                self._refuse(path)  # it may be another list's
            else:
                self._obsolete[companion] = None

    def _clear_beside(self, format: Format[Any]) -> None:
        """Clear what a format puts beside its label files, in each folder whose files are overwritten or removed."""
        folders = {"", *map(folder_prefix, self._new_names), *map(folder_prefix, self._obsolete)}
        names = (folder + name for folder in sorted(folders) for name in format.beside)
        self._obsolete |= dict.fromkeys(filter(self._is_left_over, names))

    def _clear_crop_manifests(self, old: Labels) -> None:
        """Where each crop has a file of its own, the manifest lies in its folder or above."""
        cropped = old.pictures.file[old.pictures.extra.contains(f'"{OWNER}"')]
        folders = {folder for file in cropped for folder in Path(self._name_of(file)).parents}
        manifests = [(folder / MANIFEST).as_posix() for folder in sorted(folders)]
        for name in filter(self._is_left_over, manifests):
            if not self._out.stage.is_source(self._root / name):
                self._obsolete[name] = None

    def _clear_pictures(self, old: Labels) -> None:
        """A picture that still has labels may stay, unless the new result brings pictures of its own."""
        single_file = self._out.single_file
        brings_pictures = any(map(is_picture, self._new_names))
        of_other_labels = named_by_others(self._root, {self._out.main}) if single_file else set()
        pictures = old.pictures
        columns = zip(pictures.id, pictures.file, pictures.extra, pictures.picture, strict=True)
        for row, (picture_id, label_path, kept, picture) in enumerate(columns):
            path = self._left_over_picture(picture)
            if path is None or path in of_other_labels:
                continue
            label_name = self._name_of(label_path)
            may_stay = single_file or (base_name(picture_id) in self._new_base_names and label_name in self._new_names)
            if may_stay and not brings_pictures:
                continue
            is_own_label = label_name == self._name_of(str(path))  # its name is its text
            made_here = _is_crop(kept) or (is_own_label and self._provenance.gives_back_renamed(old, row))
            self._clear_picture(path, made_here=made_here, may_stay=may_stay)

    def _left_over_picture(self, picture: PictureFile | None) -> Path | None:
        """The path of an old picture, unless it is overwritten or is one of the source's."""
        if picture is None or picture.path is None or self._name_of(picture.path) in self._new_names:
            return None
        path = Path(picture.path)
        return None if self._out.stage.is_source(path) and not path.is_symlink() else path

    def _clear_picture(self, path: Path, *, made_here: bool, may_stay: bool) -> None:
        """Only a copy, a link or a crop that can be made again is removed."""
        twins = list(self._provenance.twins(path))
        if not path.is_symlink() and any(twin.path and path.samefile(twin.path) for twin in twins):
            return  # the user's own picture, with labels written beside it
        if twins or path.is_symlink() or made_here:
            self._obsolete[self._name_of(str(path))] = None
        elif not may_stay:
            cause = "a picture of the dataset that is being replaced, of which the source has no copy"
            cure = "Delete it, or write to an empty folder. If it is an original, name its folder with --images."
            self._refuse(path, cause=cause, cure=cure)

    def _refuse_overwriting_others(self) -> None:
        """Refuse to change a picture, or a file beside the labels, that other labels in the folder rely on."""
        beside = self._format.beside
        shared = (name for name in self._new_names if is_picture(name) or name in beside)
        changing = list(filter(self._would_change, shared))
        if not changing:
            return
        others = named_by_others(self._root, {*self._new_names, *self._obsolete})
        own = pictures_of(self._root / self._out.main) if self._out.single_file else None
        for name in changing:
            path = self._root / name
            if name in beside:
                foreign = self._out.single_file and bool(others)
            else:
                foreign = path in others or (own is not None and path not in own)
            if foreign:
                cause = "it belongs to other labels, and would be overwritten"
                self._refuse(path, cause=cause, cure="Write to a folder of its own.")

    def _would_change(self, name: str) -> bool:
        old = self._root / name
        return old.is_file() and not filecmp.cmp(old, self._out.stage.folder / name, shallow=False)

    def _refuse_unlabelled_originals(self) -> None:
        """The trainer takes every picture in a split's folder, and learns one without labels as having no text."""
        labels = self._format.label_folder
        folders = tuple(
            {f"{labels}/{name.split('/')[1]}/" for name in self._new_names if name.startswith(labels + "/")}
        )
        images = (self._root / "images").resolve()
        for path in self._provenance.labelled_files():
            if path.is_relative_to(images):
                label = f"{labels}/{stem(path.relative_to(images).as_posix())}{self._format.suffixes[0]}"
                if label.startswith(folders) and label not in self._new_names:
                    cause = "an original that no longer belongs to the split in whose folder it lies"
                    self._refuse(path, cause=cause, cure="Write to another folder.")

    def _refuse_left_out(self) -> None:
        """A result in another format is not ours to remove, but it must not pass on what this one leaves out."""
        format = format_of(self._root)
        old = read_leniently(self._root, format) if format and format is not self._format else None
        if old is None:
            return
        going = {*self._new_names, *self._obsolete}
        for row, (picture_id, file) in enumerate(zip(old.pictures.id, old.pictures.file, strict=True)):
            stays = self._name_of(file) not in going and not self._out.stage.is_source(file)
            if stays and base_name(picture_id) not in self._new_base_names and self._provenance.gives_back(old, row):
                cause = "labels in another format, of a picture that the new result leaves out"
                self._out.log.add("stale-files", Place(file, None, picture_id), cause=cause)


def _is_crop(kept: str | None) -> bool:
    """Whether a picture's `extra` says where it was cut."""
    return bool(extra.unpack(OWNER, kept))


def _part_of(name: str, format: Format[Any]) -> str:
    """The part of a split that a label file would belong to; empty for a dataset that is whole."""
    if format.file is None:
        return name.removeprefix(format.label_folder + "/").partition("/")[0]
    folder, _, base = name.rpartition("/")
    usual = _SHARD.fullmatch(base) or Path(base).stem == Path(format.file).stem
    return folder if usual else Path(name).with_suffix("").as_posix()


def _affixes(name: str) -> object:
    """The prefix and the extension, by which the truth's files and the results' differ."""
    match = _AFFIXES.fullmatch(base_name(name))
    return match and match.groups()
