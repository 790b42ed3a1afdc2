"""Writing where something is already: the old result goes whole, and nothing else is harmed.

A file is removed only if it is part of the dataset that is being replaced and the source can give it back. Of any
other file that would be read with the new labels, nobody knows whether it matters, so the write is refused.
"""

import filecmp
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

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
_NAMING = re.compile(r"(gt_|res_|poly_gt_|).*?(\.\w+)?")


def replace_old_result(out: Output, target: Target, parts: Parts, provenance: Provenance) -> None:
    """Have what the old result leaves behind removed, and log an error for what cannot be told to be that."""
    root = out.stage.root
    if root is None or not root.is_dir():
        return
    if out.single_file and len(out.stage.names) == 1 and not (target.format.file and target.format.beside):
        return
    out.stage.remove_with_commit(_Replacement(out, root, target, parts, provenance).run())


class _Replacement:
    """Judges the files of one destination folder: each stays, goes with the old result, or stops the write."""

    def __init__(self, out: Output, root: Path, target: Target, parts: Parts, provenance: Provenance) -> None:
        self._out = out
        self._names = out.stage.names  # of the new result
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
            if format.file is None and not self._out.single_file:
                self._clear_crop_manifests(old)
                self._clear_beside(format)
        if self._format.file is None and not self._out.single_file:
            self._clear_beside(self._format)
        self._spare_other_lists()
        if self._format.label_folder:
            self._refuse_unlabelled_originals()
        written = sum(part.profile.pictures for part in self._parts.values())
        if not self._out.single_file and written < self._provenance.source.profile.pictures:
            self._refuse_left_out()
        return list(self._obsolete)

    @cached_property
    def _written(self) -> set[str]:
        """The base names of the new result's ids."""
        return {base_name(name) for part in self._parts.values() for batch in part for name in batch.pictures.id}

    @cached_property
    def _folders(self) -> set[str]:
        """The names that a split's file or folder may have."""
        return {*self._provenance.splits, *self._parts}

    @cached_property
    def _namings(self) -> set[object]:
        return set(map(_naming, self._names))

    def _is_left_over(self, name: str) -> bool:
        return name not in self._names and (self._root / name).is_file()

    def _name_of(self, path: str) -> str:
        return path[len(os.path.join(self._root, "")) :].replace(os.sep, "/")

    def _refuse(self, path: StrPath, **wording: Any) -> None:
        self._out.log.add("stale-files", Place(str(path)), **wording)

    def _old_results(self) -> list[tuple[Format[Any], Labels]]:
        if not self._out.single_file:
            left = (name for name in walk(os.path.join(self._root, "")) if name not in self._names)
            suffixes = label_suffixes() + PICTURE_SUFFIXES
            if not any(name.lower().endswith(suffixes) for name in left):
                return []
        formats = {format.name: format for format in [self._format, *self._formats_of_earlier_split()]}
        place = self._root / self._out.main if self._out.single_file else self._root
        results = ((format, read_leniently(place, format)) for format in reversed(formats.values()))
        return [(format, old) for format, old in results if old is not None]

    def _formats_of_earlier_split(self) -> Iterator[Format[Any]]:
        parts = self._provenance.parts
        paths = (path for path in self._root.iterdir() if stem(path.name).removesuffix(".parquet") in parts)
        return filter(None, map(format_of, paths if parts else ()))

    def _clear_labels(self, format: Format[Any], old: Labels) -> None:
        rows_of: dict[str, list[int]] = {}
        for i, file in enumerate(old.pictures.file):
            rows_of.setdefault(self._name_of(file), []).append(i)
        for name, rows in rows_of.items():
            if name in self._obsolete or is_picture(name):
                continue
            if self._goes(name, format, old, rows) and (format.file is not None or format.companions):
                self._clear_companions(name, format, cropped=bool(extra.unpack(OWNER, old.pictures.extra[rows[0]])))

    def _goes(self, name: str, format: Format[Any], old: Labels, rows: list[int]) -> bool:
        """Whether an old label file is overwritten, or can be removed."""
        if name in self._names:
            return True
        if self._out.stage.is_source(self._root / name):
            return False
        if self._is_ours(name, format, old, rows):
            self._obsolete[name] = None
            return True
        self._refuse(self._root / name)
        return False

    def _is_ours(self, name: str, format: Format[Any], old: Labels, rows: list[int]) -> bool:
        """Whether the earlier split lists the file's pictures, or it stands where ours would and says the same."""
        ids = old.pictures.id[rows].tolist()
        part = _part_of(name, format)
        if self._provenance.listed(part, ids) or self._provenance.listed_renamed(part, old, rows):
            return True
        if format.file is None and all(extra.unpack(OWNER, kept) for kept in old.pictures.extra[rows]):
            return True  # the text of a crop goes with the crop
        if format.file is None:
            in_place = not self._was_not_understood(name, old, rows) and self._is_own_file(name, format, ids)
        else:
            in_place = not part or part in self._folders
        shard = _SHARD.fullmatch(base_name(name)) is not None
        source = self._provenance
        given_back = (source.gives_back(old, row) or source.gives_back_renamed(old, row) for row in rows)
        return in_place and (shard or all(given_back))

    def _was_not_understood(self, name: str, old: Labels, rows: list[int]) -> bool:
        empty = not any(old.offsets[row + 1] > old.offsets[row] for row in rows)
        return name.endswith(".txt") and empty and bool((self._root / name).read_bytes().strip())

    def _is_own_file(self, name: str, format: Format[Any], ids: list[str]) -> bool:
        """Whether one picture's label file has the name that this command would give it."""
        if _naming(name) not in self._namings:
            return False
        top, _, rest = name.partition("/")
        in_split = top in self._folders
        if top == format.label_folder:  # which has a folder for each split
            rest = rest.partition("/")[2]
            in_split = True
        homes = [folder_prefix(name)]
        if in_split and rest:
            homes.append(folder_prefix(rest))
        return all(self._provenance.has(picture_id, homes) for picture_id in ids)

    def _clear_companions(self, name: str, format: Format[Any], *, cropped: bool) -> None:
        folder = folder_prefix(name)
        companions = [folder + file for file in format.beside]
        companions += [stem(name) + ending for ending in format.companions]
        if cropped:
            companions += [manifest_of(name)] if self._out.single_file else [manifest_of(name), folder + MANIFEST]
        for companion in filter(self._is_left_over, companions):
            path = self._root / companion
            if companion in format.beside and (self._out.single_file or self._out.stage.is_source(path)):
                self._refuse(path)  # it may be another list's
            else:
                self._obsolete[companion] = None

    def _clear_beside(self, format: Format[Any]) -> None:
        """Where each picture has a file of its own: in every folder whose files are overwritten or removed."""
        folders = {"", *map(folder_prefix, self._names), *map(folder_prefix, self._obsolete)}
        names = (folder + name for folder in sorted(folders) for name in format.beside)
        self._obsolete |= dict.fromkeys(filter(self._is_left_over, names))

    def _clear_crop_manifests(self, old: Labels) -> None:
        """Where each crop has a file of its own, the manifest lies in its folder or above."""
        cropped = old.pictures.file[old.pictures.extra.contains(f'"{OWNER}"')]
        folders = {folder for file in cropped for folder in Path(self._name_of(file)).parents}
        for name in filter(self._is_left_over, ((folder / MANIFEST).as_posix() for folder in sorted(folders))):
            if not self._out.stage.is_source(self._root / name):
                self._obsolete[name] = None

    def _clear_pictures(self, old: Labels) -> None:
        single_file = self._out.single_file
        copied = any(map(is_picture, self._names))
        others = named_by_others(self._root, {self._out.main}) if single_file else set()
        pictures = old.pictures
        columns = zip(pictures.id, pictures.file, pictures.extra, pictures.picture, strict=True)
        for row, (picture_id, file, kept, picture) in enumerate(columns):
            path = self._left_over_picture(picture)
            if path is None or path in others:
                continue
            may_stay = single_file or (base_name(picture_id) in self._written and self._name_of(file) in self._names)
            if copied or not may_stay:
                is_crop = bool(extra.unpack(OWNER, kept))
                is_own_label = self._name_of(file) == self._name_of(str(path))  # its name is its text
                made_here = is_crop or (is_own_label and self._provenance.gives_back_renamed(old, row))
                self._clear_picture(path, made_here=made_here, may_stay=may_stay)

    def _left_over_picture(self, picture: PictureFile | None) -> Path | None:
        """The path of an old picture, unless it is overwritten or is one of the source's."""
        if picture is None or picture.path is None or self._name_of(picture.path) in self._names:
            return None
        path = Path(picture.path)
        return None if self._out.stage.is_source(path) and not path.is_symlink() else path

    def _clear_picture(self, path: Path, *, made_here: bool, may_stay: bool) -> None:
        twins = list(self._provenance.twins(path))
        if not path.is_symlink() and any(twin.path and path.samefile(twin.path) for twin in twins):
            return  # the user's own picture, with labels written beside it
        if twins or path.is_symlink() or made_here:
            self._obsolete[self._name_of(str(path))] = None
        elif not may_stay:
            cause = "a picture of the dataset that is being replaced, of which the source has no copy"
            cure = "Delete it, or write to an empty folder. If it is an original, name its folder with --images."
            self._refuse(path, cause=cause, cure=cure)

    def _spare_other_lists(self) -> None:
        beside = self._format.beside
        shared = (name for name in self._names if is_picture(name) or name in beside)
        changing = list(filter(self._would_change, shared))
        if not changing:
            return
        others = named_by_others(self._root, {*self._names, *self._obsolete})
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
        folders = tuple({f"{labels}/{name.split('/')[1]}/" for name in self._names if name.startswith(labels + "/")})
        images = (self._root / "images").resolve()
        for path in self._provenance.labelled_files():
            if path.is_relative_to(images):
                label = f"{labels}/{stem(path.relative_to(images).as_posix())}{self._format.suffixes[0]}"
                if label.startswith(folders) and label not in self._names:
                    cause = "an original that no longer belongs to the split in whose folder it lies"
                    self._refuse(path, cause=cause, cure="Write to another folder.")

    def _refuse_left_out(self) -> None:
        """A result in another format is not ours to remove, but it must not pass on what this one leaves out."""
        format = format_of(self._root)
        old = read_leniently(self._root, format) if format and format is not self._format else None
        if old is None:
            return
        going = {*self._names, *self._obsolete}
        for row, (picture_id, file) in enumerate(zip(old.pictures.id, old.pictures.file, strict=True)):
            stays = self._name_of(file) not in going and not self._out.stage.is_source(file)
            if stays and base_name(picture_id) not in self._written and self._provenance.gives_back(old, row):
                cause = "labels in another format, of a picture that the new result leaves out"
                self._out.log.add("stale-files", Place(file, None, picture_id), cause=cause)


def _part_of(name: str, format: Format[Any]) -> str:
    """The part of a split that a label file would belong to; empty for a dataset that is whole."""
    if format.file is None:
        return name.removeprefix(format.label_folder + "/").partition("/")[0]
    folder, _, base = name.rpartition("/")
    usual = _SHARD.fullmatch(base) or Path(base).stem == Path(format.file).stem
    return folder if usual else Path(name).with_suffix("").as_posix()


def _naming(name: str) -> object:
    """The prefix and the extension, by which the truth's files and the results' differ."""
    match = _NAMING.fullmatch(base_name(name))
    return match and match.groups()
