"""Releases of which there is no copy to take digests from, and only the published number of pictures is known."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rrcdata.core.labels import Kind, Labels
from rrcdata.releases.differences import Differences

_NEARLY_ALL = 0.95
_MANY = 500  # pictures, among which a release that has do-not-care regions always shows some


@dataclass(frozen=True)
class CountedRelease:
    name: str
    title: str
    pictures: int
    prefix: str  # of each picture's name, before its number
    digits: int = 1  # the least, with leading zeros
    first: int | None = None  # None where the numbers are not known to be consecutive
    kind: Kind = "scene"
    # Unique names show even a small part. The others need nearly all the pictures, and common ones the last too.
    names: Literal["unique", "rare", "common"] = "common"
    has_ignored: bool = True
    format: str | None = None  # where only the format sets it apart from other data with these names

    def may_have(self, pictures: int) -> bool:
        """Whether labels of this many pictures could be told to be this release."""
        fewest = 1 if self.names == "unique" else _NEARLY_ALL * self.pictures
        return fewest <= pictures <= self.pictures

    def picture_name(self, number: int) -> str:
        return f"{self.prefix}{number:0{self.digits}}"


PUBLISHED = (
    CountedRelease("lsvt-train", "LSVT training", 30_000, "gt_", first=0),
    CountedRelease("lsvt-weak", "LSVT weakly labelled", 400_000, "gt_", kind="weak", has_ignored=False),
    CountedRelease("art-train", "ArT training", 5_603, "gt_", first=0),
    CountedRelease("rects-train", "ReCTS training", 20_000, "train_ReCTS_", 6, first=1, names="unique"),
    CountedRelease("mlt19-train", "MLT 2019 training", 10_000, "tr_img_", 5, first=1, names="rare"),
    CountedRelease("cocotext", "COCO-Text", 63_686, "COCO_train2014_", 12, names="rare", format="cocotext"),
    CountedRelease("ctw1500-train", "CTW1500 training", 1_000, "", 4, first=1, has_ignored=False, format="ctw1500"),
)


def compare_counts(labels: Labels) -> Differences | None:
    for release in PUBLISHED:
        if _may_be(labels, release) and (differences := _compare_names(labels, release)):
            return differences
    return None


def _may_be(labels: Labels, release: CountedRelease) -> bool:
    if release.has_ignored and len(labels.pictures) >= _MANY and not labels.regions.ignore.any():
        return False  # synthetic labels, or a method's
    return (
        release.may_have(len(labels.pictures))
        and labels.pictures.kind[0] == release.kind
        and release.format in (None, labels.format)
        # A cut-off LSVT has ArT's names.
        and (release.name, labels.format) != ("art-train", "lsvt")
    )


def _compare_names(labels: Labels, release: CountedRelease) -> Differences | None:
    pattern = re.compile(rf"(?:.*/)?{release.prefix}([0-9]{{{release.digits},12}})(?:\.\w+)?")
    numbers = set()
    # An id lacks the `gt_` that the picture's file name has.
    for file_name, picture_id in zip(labels.pictures.file_name, labels.pictures.id, strict=True):
        named = pattern.fullmatch(file_name or picture_id)
        if not named:
            return None
        numbers.add(int(named[1]))
    expected = numbers if release.first is None else set(range(release.first, release.first + release.pictures))
    if len(numbers) < len(labels.pictures) or not numbers <= expected:
        return None
    if release.names == "common" and max(numbers) < max(expected):
        return None  # anybody's own pictures may be numbered like this, up to another number
    return Differences(
        name=release.name,
        title=release.title,
        pictures=release.pictures,
        belonging=np.ones(len(numbers), bool),
        agreeing=0,
        missing=[release.picture_name(number) for number in sorted(expected - numbers)],
        remarks=("by the names and number of its pictures; the labels were not compared",),
    )
