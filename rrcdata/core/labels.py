"""The table in memory: one set of columns for pictures, one for regions. All of the package works on this."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar

import numpy as np

from rrcdata.core.arrays import (
    Floats,
    Ints,
    Mask,
    Objects,
    batches,
    filled,
    is_filled,
    objects,
    offsets_of,
    owners,
    present,
    ranges,
    where_text,
)
from rrcdata.core.findings import PLACES_KEPT, Log, Place
from rrcdata.core.ids import base_name, natural_key
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import DONT_CARE, is_mark

Role = Literal["truth", "results"]
Frame = Literal["stored", "view"]  # where outlines lie on a picture that EXIF turns: its pixels, or as it is shown
KINDS = ("scene", "weak", "word")
LEVELS = ("line", "word", "char")
Item = TypeVar("Item")


class PictureFile(NamedTuple):
    """The way to a picture's bytes."""

    where: str  # for messages
    load: Callable[[], bytes] | None  # for one that is inside something
    path: str | None = None  # for one that is a file of its own
    embedded: bool = False  # it has no home but the source, so a conversion must carry it along
    name: str | None = None  # its path within the folder that the user named for the pictures

    def read(self) -> bytes:
        return self.load() if self.load else Path(self.path or "").read_bytes()


def _column(default: Any, dtype: Any = object) -> dict[str, Any]:
    return {"default": default, "dtype": dtype}


@dataclass(frozen=True)
class _Columns:
    @classmethod
    def of(cls, length: int, **given: Any) -> Self:
        """Columns from arrays, lists or single values; those left out hold their default."""
        columns = {}
        for item in fields(cls):
            value, dtype = given.pop(item.name, item.metadata["default"]), item.metadata["dtype"]
            if dtype is Shapes:
                columns[item.name] = Shapes.empty(length) if value is None else value
            elif isinstance(value, np.ndarray):
                columns[item.name] = value.astype(dtype, copy=False)
            elif isinstance(value, list):
                columns[item.name] = objects(value) if dtype is object else np.array(value, dtype)
            else:
                columns[item.name] = filled(value, length, dtype)
        return cls(**columns, **given)

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        return cls(**{item.name: _join([getattr(part, item.name) for part in parts]) for item in fields(cls)})

    def take(self, index: Ints) -> Self:
        return type(self)(**{item.name: _take(getattr(self, item.name), index) for item in fields(self)})

    def part(self, start: int, stop: int) -> Self:
        columns = {item.name: getattr(self, item.name) for item in fields(self)}
        return type(self)(
            **{k: v.part(start, stop) if isinstance(v, Shapes) else v[start:stop] for k, v in columns.items()}
        )


def _take(column: Any, index: Ints) -> Any:
    if isinstance(column, np.ndarray) and is_filled(column):
        return np.broadcast_to(column[:1], (len(index),))
    return column.take(index)


def _join(columns: list[Any]) -> Any:
    if isinstance(columns[0], Shapes):
        return Shapes.concat(columns)
    held = [column for column in columns if len(column)]
    if held and all(is_filled(column) and repr(column[0]) == repr(held[0][0]) for column in held):
        return np.broadcast_to(held[0][:1], (sum(map(len, held)),))
    return np.concatenate(columns)


@dataclass(frozen=True)
class Pictures(_Columns):
    id: Objects = field(metadata=_column(None))
    file_name: Objects = field(metadata=_column(None))
    width: Ints = field(metadata=_column(0, np.int64))  # 0: not known
    height: Ints = field(metadata=_column(0, np.int64))
    split: Objects = field(metadata=_column(None))
    kind: Objects = field(metadata=_column("scene"))
    labelled: Mask = field(metadata=_column(True, bool))
    extra: Objects = field(metadata=_column(None))
    # Not stored: the label file and line that it came from, and its PictureFile once found.
    file: Objects = field(metadata=_column(None))
    line: Ints = field(metadata=_column(0, np.int64))
    picture: Objects = field(metadata=_column(None))
    # Not stored either: the Frame that the user named, and the one that the source's format goes by.
    frame: Objects = field(metadata=_column(None))
    usual_frame: Objects = field(metadata=_column(None))

    def __len__(self) -> int:
        return len(self.id)

    @property
    def sizes(self) -> Ints:
        """A row of width and height for each picture; zeros where they are not known."""
        return np.stack([self.width, self.height], axis=1)

    @property
    def sized(self) -> Mask:
        return (self.width > 0) & (self.height > 0)

    @property
    def embedded(self) -> Mask:
        return np.array([picture is not None and picture.embedded for picture in self.picture], bool)

    def names(self) -> list[str]:
        """File names, with the id plus `.jpg` where none is known."""
        return [name or f"{picture_id}.jpg" for name, picture_id in zip(self.file_name, self.id, strict=True)]


@dataclass(frozen=True)
class Regions(_Columns):
    shapes: Shapes = field(metadata=_column(None, Shapes))
    text: Objects = field(metadata=_column(None))
    ignore: Mask = field(metadata=_column(False, bool))
    confidence: Floats = field(metadata=_column(np.nan, np.float64))  # NaN: none
    script: Objects = field(metadata=_column(None))
    level: Objects = field(metadata=_column(None))
    parent: Ints = field(metadata=_column(-1, np.int64))  # -1: none
    extra: Objects = field(metadata=_column(None))
    line: Ints = field(metadata=_column(0, np.int32))  # not stored; 0: not known
    position: Ints = field(metadata=_column(-1, np.int32))  # not stored; where it was before others were left out

    def __len__(self) -> int:
        return len(self.text)

    @property
    def scored(self) -> Mask:
        """Where there is a confidence."""
        return ~np.isnan(self.confidence)

    @property
    def cared(self) -> Mask:
        """What a trainer or a lexicon may learn from: neither do-not-care, nor with the mark for a text."""
        return ~self.ignore & ~where_text(self.text, is_mark)

    def marked_texts(self) -> list[Any]:
        """The texts, with `###` for do-not-care regions that have none."""
        return list(np.where(self.ignore & ~present(self.text), DONT_CARE, self.text).tolist())

    def confidences(self) -> list[float | None]:
        return list(np.where(self.scored, self.confidence.astype(object), np.array(None)).tolist())


@dataclass(frozen=True)
class Labels:
    """Picture `i` holds the regions `offsets[i]` up to `offsets[i + 1]`."""

    pictures: Pictures
    regions: Regions
    offsets: Ints
    role: Role = "truth"
    format: str | None = None  # what it was read as
    sources: tuple[str, ...] = ()  # the paths that it was read from
    inputs: tuple[str, ...] = ()  # other paths that went into it, such as a zip of pictures

    @staticmethod
    def concat(parts: Sequence["Labels"]) -> "Labels":
        if len(parts) == 1:
            return parts[0]
        return replace(
            parts[0],
            pictures=Pictures.concat([part.pictures for part in parts]),
            regions=Regions.concat([part.regions for part in parts]),
            offsets=offsets_of(np.concatenate([part.counts for part in parts])),
            sources=tuple(dict.fromkeys(source for part in parts for source in part.sources)),
            inputs=tuple(dict.fromkeys(path for part in parts for path in part.inputs)),
        )

    @property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def of_words(self) -> bool:
        """Whether it holds word crops and nothing else, for formats that have a layout for each kind."""
        return len(self.pictures) > 0 and bool((self.pictures.kind == "word").all())

    @cached_property
    def owner(self) -> Ints:
        """For each region, the index of its picture."""
        return owners(self.offsets)

    def with_pictures(self, **columns: Any) -> "Labels":
        return replace(self, pictures=replace(self.pictures, **columns))

    def with_regions(self, **columns: Any) -> "Labels":
        return replace(self, regions=replace(self.regions, **columns))

    def take(self, index: Ints) -> "Labels":
        """The pictures at `index`, in that order."""
        if np.array_equal(index, np.arange(len(self.pictures))):
            return self
        counts = self.counts[index]
        regions = self.regions.take(ranges(self.offsets[index], counts))
        return replace(self, pictures=self.pictures.take(index), regions=regions, offsets=offsets_of(counts))

    def in_natural_order(self) -> "Labels":
        keys = list(map(natural_key, self.pictures.id.tolist()))
        return self.take(np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64))

    def keep_pictures(self, keep: Mask) -> "Labels":
        return self.take(np.flatnonzero(keep))

    def keep_regions(self, keep: Mask) -> "Labels":
        """Without the other regions. Links to a parent follow it, or end if it goes."""
        if keep.all():
            return self
        before = offsets_of(keep)
        regions = self.regions
        position = np.where(regions.position < 0, np.arange(len(keep)) - self.offsets[self.owner], regions.position)
        regions = replace(regions, position=position.astype(np.int32))
        if (regions.parent >= 0).any():
            first = self.offsets[self.owner]
            parent = first + np.maximum(regions.parent, 0)
            linked = (regions.parent >= 0) & keep[parent]
            regions = replace(regions, parent=np.where(linked, before[parent] - before[first], -1))
        return replace(self, regions=regions.take(np.flatnonzero(keep)), offsets=before[self.offsets])

    def part(self, start: int, stop: int) -> "Labels":
        """A run of pictures, without copying."""
        offsets = self.offsets[start : stop + 1]
        regions = self.regions.part(int(offsets[0]), int(offsets[-1]))
        return replace(self, pictures=self.pictures.part(start, stop), regions=regions, offsets=offsets - offsets[0])

    def batches(self, regions: int = 1 << 15) -> Iterator["Labels"]:
        for start, stop in batches(self.offsets, regions):
            yield self.part(start, stop)

    def grouped(self, values: list[Item]) -> list[list[Item]]:
        """One value per region, as one list per picture."""
        return [values[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def per_picture(self, values: Mask | Floats | Ints, index: Ints | None = None) -> Any:
        """For each picture, the sum of one value per region, or per entry of `index`. Integers stay integers."""
        sums = np.bincount(self.owner if index is None else self.owner[index], values, minlength=len(self.pictures))
        return sums.astype(np.float64 if values.dtype.kind == "f" else np.int64)

    def extents(self) -> Floats:
        """For each region, its picture's width and height; infinite where they are not known."""
        pictures = self.pictures
        sizes = np.where(pictures.sized[:, None], pictures.sizes, np.inf)
        return sizes[self.owner]

    def reaches(self) -> Floats:
        """For each picture, the largest x and y of its outlines; 0 where it has none."""
        reaches = np.zeros((len(self.pictures), 2))
        np.maximum.at(reaches, self.owner, np.nan_to_num(self.regions.shapes.bounds()[:, 2:]))
        return reaches

    def accompanying_chars(self) -> Mask:
        """Characters in pictures that also have words or lines."""
        chars: Mask = self.regions.level == "char"
        if chars.any():
            chars &= (self.per_picture(~chars) > 0)[self.owner]
        return chars

    def picture_place(self, index: int, detail: str | None = None) -> Place:
        pictures, name = self.pictures, self.pictures.file_name[index]
        if name and base_name(name).startswith("gt_") and name not in (detail or ""):
            detail = f"{name}, {detail}" if detail else name  # in LSVT's files, the id alone would not be found
        return Place(pictures.file[index], int(pictures.line[index]) or None, pictures.id[index], None, detail)

    def region_place(self, index: int, detail: str | None = None) -> Place:
        picture = int(np.searchsorted(self.offsets, index, side="right")) - 1
        place = self.picture_place(picture, detail)
        line = int(self.regions.line[index]) or place.line
        position = self.regions.position[index]
        return replace(place, line=line, region=int(index - self.offsets[picture] if position < 0 else position))

    def flag_regions(
        self, log: Log, code: str, mask: Mask, detail: Callable[[int], str] | None = None, **wording: Any
    ) -> None:
        """Record one finding for the regions where the mask holds, if there are any."""
        _flag(log, code, mask, self.region_place, detail, wording)

    def flag_pictures(
        self, log: Log, code: str, mask: Mask, detail: Callable[[int], str] | None = None, **wording: Any
    ) -> None:
        _flag(log, code, mask, self.picture_place, detail, wording)


def _flag(
    log: Log,
    code: str,
    mask: Mask,
    place: Callable[[int, str | None], Place],
    detail: Callable[[int], str] | None,
    wording: dict[str, Any],
) -> None:
    index = np.flatnonzero(mask)
    if len(index):
        places = (place(i, detail(i) if detail else None) for i in index[:PLACES_KEPT].tolist())
        log.add(code, *places, count=len(index), **wording)
