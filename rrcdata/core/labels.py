"""The table in memory: one set of columns for pictures, one for regions. All of the package works on this."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, TypeVar, get_args

import numpy as np

from rrcdata.core import rows
from rrcdata.core.arrays import Floats, Ints, Mask, Objects, batches, offsets_of, owners, ranges, summed
from rrcdata.core.columns import Decimals, Integers, Texts
from rrcdata.core.extra import PLACED
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name, natural_key, relative_name
from rrcdata.core.places import PictureFiles
from rrcdata.core.rows import Rows, column
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import DONT_CARE, typed_marks

Role = Literal["truth", "results"]
Frame = Literal["stored", "view"]  # where outlines lie on a picture that EXIF turns: its pixels, or as it is shown
Kind = Literal["scene", "weak", "word"]
Level = Literal["paragraph", "line", "word", "char"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LEVELS: tuple[Level, ...] = get_args(Level)  # from the outside in
Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Pictures(Rows):
    id: Texts = field(metadata=column(rows.texts))
    file_name: Texts = field(metadata=column(rows.texts))
    width: Integers = field(metadata=column(rows.integers(null=0)))
    height: Integers = field(metadata=column(rows.integers(null=0)))
    split: Texts = field(metadata=column(rows.texts))
    kind: Texts = field(metadata=column(rows.texts, "scene"))
    labelled: Mask = field(metadata=column(rows.plain(bool), True))
    extra: Texts = field(metadata=column(rows.texts))
    # The columns below are not part of the schema.
    # The name of the dataset that `merge` took it from. Files keep it among the fields of `extra`.
    source: Texts = field(metadata=column(rows.texts))
    # The label file and the line that it came from. Lines count from 1, and 0 is none.
    file: Objects = field(metadata=column(rows.plain(object)))
    line: Ints = field(metadata=column(rows.plain(np.int64), 0))
    # Where the picture is. Until a step asks, there is only where the label file says it is, and a search.
    picture: PictureFiles = field(metadata=column(rows.places))
    remembered: PictureFiles = field(metadata=column(rows.places))
    search: Objects = field(metadata=column(rows.plain(object)))
    # The Frame that the user named, and the one that the source's format goes by.
    frame: Objects = field(metadata=column(rows.plain(object)))
    usual_frame: Objects = field(metadata=column(rows.plain(object)))

    @property
    def sizes(self) -> Ints:
        """A row of width and height for each picture; zeros where they are not known."""
        return np.stack([self.width.to_numpy(0), self.height.to_numpy(0)], axis=1)

    @property
    def sized(self) -> Mask:
        return self.width.present & self.height.present

    @property
    def embedded(self) -> Mask:
        return self.picture.embedded

    @property
    def are_crops(self) -> bool:
        return bool((self.kind == "word").all())

    def names(self) -> list[str]:
        """File names, with the id plus `.jpg` where none is known."""
        return self.name_column().tolist()

    def sources_or_folders(self) -> Texts:
        """Where no source is recorded, the first folder of the id. In any format, `merge --prefix` names it so."""
        if self.source.present.all():
            return self.source
        return self.source.or_else(self.id.cut("/")[0].replaced(~self.id.contains("/"), None))

    def name_column(self) -> Texts:
        unknown = self.file_name.sizes() == 0
        return self.file_name.changed(unknown, self.id[unknown].between("", ".jpg"))


@dataclass(frozen=True, eq=False)
class Regions(Rows):
    shapes: Shapes = field(metadata=column(rows.shapes))
    text: Texts = field(metadata=column(rows.texts))
    ignore: Mask = field(metadata=column(rows.plain(bool), False))
    confidence: Decimals = field(metadata=column(rows.decimals))
    script: Texts = field(metadata=column(rows.texts))
    level: Texts = field(metadata=column(rows.texts))
    parent: Integers = field(metadata=column(rows.integers(null=-1)))
    extra: Texts = field(metadata=column(rows.texts))
    # For messages, and not part of the schema: its line, and its position before others were left out (or -1).
    line: Ints = field(metadata=column(rows.plain(np.int32), 0))
    position: Ints = field(metadata=column(rows.plain(np.int32), -1))

    @property
    def scored(self) -> Mask:
        """Where there is a confidence."""
        return self.confidence.present

    @property
    def placed(self) -> Mask:
        """The keywords that `pseudo_label` has given a place."""
        return self.extra.contains(f'"{PLACED}":')

    @property
    def predicted(self) -> Mask:
        """Where there is a confidence that may be a model's."""
        return self.scored & ~self.placed

    @property
    def cared(self) -> Mask:
        """What a trainer or a lexicon may learn from: neither do-not-care, nor with the mark for a text."""
        return ~self.ignore & ~typed_marks(self.text)

    def marked_texts(self) -> list[Any]:
        """The texts, with `###` for do-not-care regions that have none."""
        return self.text.replaced(self.ignore & ~self.text.present, DONT_CARE).tolist()


@dataclass(frozen=True, eq=False)
class Labels:
    """Picture `i` holds the regions `offsets[i]` up to `offsets[i + 1]`."""

    pictures: Pictures
    regions: Regions
    offsets: Ints
    role: Role = "truth"
    format: str | None = None  # what it was read as
    named_as: str | None = None  # that format as the user named it, with its options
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

    @staticmethod
    def without_regions(pictures: Pictures, role: Role = "truth") -> "Labels":
        return Labels(pictures, Regions.of(0), np.zeros(len(pictures) + 1, np.int64), role)

    @staticmethod
    def empty(role: Role = "truth") -> "Labels":
        return Labels.without_regions(Pictures.of(0), role)

    @property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def unlabelled(self) -> bool:
        """Whether it has pictures and none of them is labelled, as in a test set."""
        return len(self.pictures) > 0 and not self.pictures.labelled.any()

    @property
    def has_content(self) -> bool:
        """Whether there is anything to go on with, once the faults are left out."""
        return len(self.regions) > 0 or self.unlabelled

    @property
    def source_places(self) -> list[Place]:
        """Where to put a finding about the labels as a whole. Those that were made in memory have no such place."""
        return [Place(source) for source in self.sources[:1]]

    @cached_property
    def owner(self) -> Ints:
        """For each region, the index of its picture."""
        return owners(self.offsets)

    def positions(self) -> Ints:
        """For each region, its position in its picture before any others were left out."""
        at_first = self.regions.position
        return np.where(at_first < 0, np.arange(len(at_first)) - self.offsets[self.owner], at_first)

    def with_pictures(self, **columns: Any) -> "Labels":
        return replace(self, pictures=self.pictures.with_columns(**columns))

    def with_regions(self, **columns: Any) -> "Labels":
        return replace(self, regions=self.regions.with_columns(**columns))

    def with_other_regions(self, regions: Regions, owner: Ints) -> "Labels":
        """In place of its own. `owner` has each one's picture, and is sorted."""
        return replace(self, regions=regions, offsets=offsets_of(np.bincount(owner, minlength=len(self.pictures))))

    def with_sizes(self, sizes: Ints) -> "Labels":
        """From a row of width and height for each picture, with zeros where they are not known."""
        return self.with_pictures(width=sizes[:, 0], height=sizes[:, 1])

    def without_folder(self, folder: str) -> "Labels":
        """Without a folder, given with its slash, at the start of the ids and file names."""
        ids = [name.removeprefix(folder) for name in self.pictures.id]
        names = [name and name.removeprefix(folder) for name in self.pictures.file_name]
        return self.with_pictures(id=ids, file_name=names)

    def within_folder(self, folder: str) -> "Labels":
        ids = [folder + name for name in self.pictures.id]
        names = [name and folder + relative_name(name) for name in self.pictures.file_name]
        return self.with_pictures(id=ids, file_name=names)

    def take(self, index: Ints) -> "Labels":
        """The pictures at `index`, in that order."""
        if np.array_equal(index, np.arange(len(self.pictures))):
            return self
        counts = self.counts[index]
        regions = self.regions[ranges(self.offsets[index], counts)]
        return replace(self, pictures=self.pictures[index], regions=regions, offsets=offsets_of(counts))

    def natural_order(self) -> Ints:
        keys = list(map(natural_key, self.pictures.id.tolist()))
        return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)

    def in_natural_order(self) -> "Labels":
        return self.take(self.natural_order())

    def keep_pictures(self, keep: Mask) -> "Labels":
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def keep_regions(self, keep: Mask) -> "Labels":
        """Without the other regions. Links to a parent follow it, or end if it goes."""
        if keep.all():
            return self
        kept_before = offsets_of(keep)
        regions = self.regions.with_columns(position=self.positions())
        if not regions.parent.all_null:
            first = self.offsets[self.owner]
            parent = self.parent_rows()
            linked = regions.parent.present & keep[parent]
            regions = regions.with_columns(parent=Integers.masked(kept_before[parent] - kept_before[first], linked))
        return replace(self, regions=regions[np.flatnonzero(keep)], offsets=kept_before[self.offsets])

    def part(self, start: int, stop: int) -> "Labels":
        """A run of pictures, without copying."""
        offsets = self.offsets[start : stop + 1]
        regions = self.regions[int(offsets[0]) : int(offsets[-1])]
        return replace(self, pictures=self.pictures[start:stop], regions=regions, offsets=offsets - offsets[0])

    def batches(self, regions: int = 1 << 15) -> Iterator["Labels"]:
        for start, stop in batches(self.offsets, regions):
            yield self.part(start, stop)

    def grouped(self, values: list[Item]) -> list[list[Item]]:
        """One value per region, as one list per picture."""
        return [values[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def per_picture(self, values: Mask | Floats | Ints, index: Ints | None = None) -> Any:
        """For each picture, the sum of one value per region, or per entry of `index`. Integers stay integers."""
        return summed(values, self.owner if index is None else self.owner[index], len(self.pictures))

    def extents(self) -> Floats:
        """For each region, its picture's width and height; infinite where they are not known."""
        pictures = self.pictures
        sizes: Floats = np.where(pictures.sized[:, None], pictures.sizes, np.inf)
        return sizes[self.owner]

    def reaches(self) -> Floats:
        """For each picture, the largest x and y of its outlines; 0 where it has none."""
        reaches = np.zeros((len(self.pictures), 2))
        np.maximum.at(reaches, self.owner, np.nan_to_num(self.regions.shapes.bounds()[:, 2:]))
        return reaches

    def accompanying(self) -> Mask:
        """The regions that label a picture's text once more: words come first, then lines, and then the others."""
        level = self.regions.level
        others = (level == "char") | (level == "paragraph")
        if others.any():
            others &= self.in_pictures_with(~others)
        lines = level == "line"
        if lines.any():
            words = self.stated_words()
            # A do-not-care line that has no words of its own must go on hiding its place.
            beside_words = self.in_pictures_with(words & ~self.regions.ignore) & ~self.regions.ignore
            others |= lines & (beside_words | self.parents_of(words))
        return others

    def flag_accompanying(self, log: Log) -> Mask:
        """Report the `accompanying` regions as left out, and return them."""
        mask = self.accompanying()
        cause = "left out, since words are taken before lines, and lines before other levels"
        self.flag_regions(log, "other-levels", mask, cause=cause, cure="Choose another level with --level.")
        return mask

    def stated_words(self) -> Mask:
        """Beside a line, a region with neither a level nor a parent need not be a word: it may be another line."""
        level = self.regions.level
        return (level == "word") | (~level.present & self.regions.parent.present)

    def in_pictures_with(self, mask: Mask) -> Mask:
        """For each region, whether the mask holds for any region of its picture."""
        shared: Mask = (self.per_picture(mask) > 0)[self.owner]
        return shared

    def parent_rows(self) -> Ints:
        """For each region, its parent's index in the table. One without a parent gets its picture's first region."""
        index: Ints = self.offsets[self.owner] + self.regions.parent.to_numpy(0)
        return index

    def parents_of(self, mask: Mask) -> Mask:
        """The regions that are the parent of one where the mask holds."""
        children = mask & self.regions.parent.present
        return np.isin(np.arange(len(mask)), self.parent_rows()[children])

    def picture_place(self, index: int, detail: str | None = None) -> Place:
        pictures = self.pictures
        name = pictures.file_name[index]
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
        flag_rows(log, code, mask, self.region_place, detail, wording)

    def flag_pictures(
        self, log: Log, code: str, mask: Mask, detail: Callable[[int], str] | None = None, **wording: Any
    ) -> None:
        flag_rows(log, code, mask, self.picture_place, detail, wording)


def flag_rows(
    log: Log,
    code: str,
    mask: Mask,
    place: Callable[[int, str | None], Place],
    detail: Callable[[int], str] | None,
    wording: dict[str, Any],
) -> None:
    index = np.flatnonzero(mask)
    if len(index):
        places = (place(i, detail(i) if detail else None) for i in map(int, index))
        log.add(code, further=places, count=len(index), **wording)
