"""What shows that a file in a destination was made from the data that is being written there again."""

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
from rrcdata.files.locating import find_pictures, pictures_in
from rrcdata.files.source import StrPath


@dataclass(frozen=True)
class Provenance:
    source: Labels
    images: StrPath | None = None
    parts: dict[str, list[str]] = field(default_factory=dict)  # the ids that an earlier split's manifest lists

    @cached_property
    def ids(self) -> set[str]:
        pictures = self.source.pictures
        return {*pictures.id.tolist(), *(id_of(name) for name in pictures.file_name if name)}

    @cached_property
    def splits(self) -> set[str]:
        return {*self.parts, *filter(None, set(self.source.pictures.split))}

    @cached_property
    def pictures(self) -> dict[str, list[PictureFile]]:
        """The source's picture files, by the id of their base name."""
        by_base: dict[str, list[PictureFile]] = {}
        if self.images is None:
            pictures = find_pictures(self.source, Log()).pictures
            named: Iterable[tuple[str, PictureFile | None]] = zip(pictures.names(), pictures.picture, strict=True)
        else:
            named = pictures_in(self.images).items()
        for name, file in named:
            if file is not None:
                by_base.setdefault(id_of(base_name(name)), []).append(file)
        return by_base

    def twins(self, path: Path) -> Iterator[PictureFile]:
        """The source's pictures that have this file's name and bytes."""
        return (file for file in self.pictures.get(id_of(path.name), ()) if file.read() == path.read_bytes())

    def listed(self, part: str, ids: list[str]) -> bool:
        """Whether the earlier split put these pictures into that part."""
        return part in self.parts and self._listed[part].issuperset(map(base_name, ids))

    def gives_back(self, old: Labels, row: int) -> bool:
        """Whether the source has a picture of that name with the same words. Train and test sets share their names."""
        rows = self._rows.get(base_name(old.pictures.id[row]), ())
        labelled = old.part(row, row + 1)
        return any(_has_words_of(self.source.part(i, i + 1), labelled) for i in rows)

    @cached_property
    def _listed(self) -> dict[str, set[str]]:
        return {part: set(map(base_name, ids)) for part, ids in self.parts.items()}

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        pictures = self.source.pictures
        for i, (own, name) in enumerate(zip(pictures.id, pictures.file_name, strict=True)):
            for base in {base_name(own), base_name(id_of(name or own))}:
                rows.setdefault(base, []).append(i)
        return rows


def _has_words_of(source: Labels, old: Labels) -> bool:
    """Of one picture each. A repair or another format may have moved the outlines a little."""
    known, texts = ({text.strip() for text in each.regions.text if text} for each in (source, old))
    if not texts <= known or (len(old.regions) > 0 and not len(source.regions)):
        return False
    if not len(old.regions.shapes.xy):
        return True
    boxes = source.regions.shapes.bounds()
    return all(_is_among(box, boxes) for box in old.regions.shapes.bounds()[old.regions.shapes.counts > 0])


def _is_among(box: Floats, boxes: Floats) -> bool:
    """Whether one of the boxes has this one's centre, and is not much smaller."""
    centre, sides = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    around = (boxes[:, :2] - 1 <= centre) & (centre <= boxes[:, 2:] + 1)
    return bool(np.all(around & (sides <= 2 * (boxes[:, 2:] - boxes[:, :2]) + 2), axis=1).any())
