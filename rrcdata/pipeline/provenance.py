"""What shows that a file in a destination was made from the data that is being written there again."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from rrcdata.core.arrays import Floats
from rrcdata.core.findings import Log
from rrcdata.core.ids import base_name, id_of
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.core.profile import Profile
from rrcdata.core.splits import hub_folder
from rrcdata.files.locating import find_pictures, pictures_in
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool


@dataclass(frozen=True)
class Provenance:
    source: Spool
    images: tuple[StrPath, ...] = ()
    parts: dict[str, list[str]] = field(default_factory=dict)  # the ids that an earlier split's manifest lists
    aids: tuple[Profile, ...] = ()  # of further datasets that were read, and are not what is written

    @cached_property
    def _labels(self) -> Labels:
        """Only a write over an old result asks for these."""
        return self.source.whole()

    @cached_property
    def _ids(self) -> set[str]:
        pictures = self._labels.pictures
        return {*pictures.id, *map(id_of, filter(None, pictures.file_name))}

    @property
    def splits(self) -> set[str]:
        """The names that their files or folders may have."""
        names = {*self.parts, *filter(None, self.source.profile.splits)}
        return names | set(map(hub_folder, names))

    @cached_property
    def _pictures(self) -> dict[str, list[PictureFile]]:
        """The source's picture files, by the id of their base name."""
        if self.images:
            named = [item for folder in self.images for item in pictures_in(folder).items()]
        else:
            pictures = find_pictures(self._labels, Log()).pictures
            named = list(zip(pictures.names(), pictures.picture, strict=True))
        by_base: dict[str, list[PictureFile]] = {}
        for name, file in named:
            if file is not None:
                by_base.setdefault(id_of(base_name(name)), []).append(file)
        return by_base

    def has(self, picture_id: str, folders: list[str]) -> bool:
        """Whether the source has a picture of this base name in one of the folders."""
        if "" in folders and picture_id in self._ids:
            return True
        return any(folder + base_name(picture_id) in self._ids for folder in folders)

    def labelled_files(self) -> Iterator[Path]:
        """The real paths of the pictures that the source has labels for."""
        for base in sorted(set(map(base_name, self._ids)) & self._pictures.keys()):
            yield from (Path(file.path).resolve() for file in self._pictures[base] if file.path)

    def twins(self, path: Path) -> Iterator[PictureFile]:
        """The source's pictures that have this file's name and bytes."""
        return (file for file in self._pictures.get(id_of(path.name), ()) if file.read() == path.read_bytes())

    def listed(self, part: str, ids: list[str]) -> bool:
        """Whether the earlier split put these pictures into that part."""
        return part in self._listed and self._listed[part].issuperset(map(base_name, ids))

    def listed_renamed(self, part: str, old: Labels, rows: list[int]) -> bool:
        """Whether these rows have the words of that part's pictures, in order. Some formats number pictures anew."""
        ids = self.parts.get(part, [])
        if len(ids) != len(rows):
            return False
        sources = (self._rows.get(base_name(picture_id), ()) for picture_id in ids)
        return all(self._has_words_in(own, old, row) for own, row in zip(sources, rows, strict=True))

    def gives_back(self, old: Labels, row: int) -> bool:
        """Whether the source has a picture of that name with the same words. Train and test sets share their names."""
        rows = self._rows.get(base_name(old.pictures.id[row]), ())
        return self._has_words_in(rows, old, row)

    def gives_back_renamed(self, old: Labels, row: int) -> bool:
        """Whether the source has a crop with the same bytes and text. Some formats name their crops anew."""
        crop = old.pictures.picture[row]
        if crop is None or old.pictures.kind[row] != "word":
            return False
        return self._has_words_in(self._crops.get(_digest(crop), ()), old, row)

    def _has_words_in(self, rows: Iterable[int], old: Labels, row: int) -> bool:
        labelled = old.part(row, row + 1)
        return any(_has_words_of(self._labels.part(i, i + 1), labelled) for i in rows)

    @cached_property
    def _crops(self) -> dict[bytes, list[int]]:
        """The rows of the source's crops, by their content."""
        pictures = find_pictures(self._labels, Log()).pictures
        rows: dict[bytes, list[int]] = {}
        for i, (crop, kind) in enumerate(zip(pictures.picture, pictures.kind, strict=True)):
            if crop and kind == "word":
                rows.setdefault(_digest(crop), []).append(i)
        return rows

    @cached_property
    def _listed(self) -> dict[str, set[str]]:
        listed = {part: set(map(base_name, ids)) for part, ids in self.parts.items()}
        return {hub_folder(part): ids for part, ids in listed.items()} | listed

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        pictures = self._labels.pictures
        for i, (own, name) in enumerate(zip(pictures.id, pictures.file_name, strict=True)):
            for base in {base_name(own), base_name(id_of(name or own))}:
                rows.setdefault(base, []).append(i)
        return rows


def _digest(picture: PictureFile) -> bytes:
    return hashlib.sha256(picture.read()).digest()


def _has_words_of(source: Labels, old: Labels) -> bool:
    """Whether one picture has the words of another. A repair or a format may have moved the outlines a little."""
    if not _texts(old) <= _texts(source) or (len(old.regions) > 0 and not len(source.regions)):
        return False
    if not len(old.regions.shapes.xy):
        return True
    boxes = source.regions.shapes.bounds()
    return all(_is_among(box, boxes) for box in old.regions.shapes.bounds()[old.regions.shapes.counts > 0])


def _texts(labels: Labels) -> set[str]:
    return {text.strip() for text in labels.regions.text if text}


def _is_among(box: Floats, boxes: Floats) -> bool:
    """Whether one of the boxes has this one's centre, and is not much smaller."""
    centre = (box[:2] + box[2:]) / 2
    sides = box[2:] - box[:2]
    around = (boxes[:, :2] - 1 <= centre) & (centre <= boxes[:, 2:] + 1)
    return bool(np.all(around & (sides <= 2 * (boxes[:, 2:] - boxes[:, :2]) + 2), axis=1).any())
