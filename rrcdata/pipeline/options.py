"""The options that all commands share: as keywords at the public boundary, and as one value inside.

A new reading option is a line in `ReadingKeywords`, one in `ReadOptions` and one in `cli/options.py`.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from rrcdata.core.arrays import Ints
from rrcdata.core.findings import misuse
from rrcdata.core.labels import Level, Pictures, Role
from rrcdata.files.pictures import ImageSize, parse_size
from rrcdata.files.source import StrPath


class ReadingKeywords(TypedDict, total=False):
    """What every function that reads labels takes."""

    encoding: str | None  # of the text files, if not UTF-8
    images: StrPath | Sequence[StrPath] | None  # the folders or zips of the pictures
    image_size: ImageSize | None  # of the pictures that are not at hand
    skip_invalid: bool  # go on without faulty lines or pictures, and count them
    level: Level | None  # keep only the regions of this level


class SourceKeywords(ReadingKeywords, total=False):
    """For a function whose sources have one format."""

    from_format: str | None


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    images: tuple[StrPath, ...] = ()
    image_size: ImageSize | None = None
    skip_invalid: bool = False
    level: Level | None = None
    from_format: str | None = None
    role: Role | None = None  # what the command knows the labels to be
    only_looking: bool = False  # the command shows what is there, and makes nothing of it
    takes_unlabelled: bool = False  # the command has a use for pictures that have no labels
    track_texts: bool = True  # the command has a use for the .txt files of videos
    of_keywords: bool = False  # the rows of a list are keywords, of which a picture may have several
    truth_sizes: Callable[[Pictures], Ints] | None = None  # for predictions whose coordinates are no pixels

    @staticmethod
    def of(keywords: ReadingKeywords, **more: Any) -> "ReadOptions":
        given: dict[str, Any] = {**keywords, **more}
        images = given.pop("images", None)
        size = given.pop("image_size", None)
        folders = () if images is None else tuple(_listed(images))
        return ReadOptions(**given, images=folders, image_size=size and parse_size(size))

    def for_each(self, sources: int, formats: str | Sequence[str] | None) -> list["ReadOptions"]:
        """The options of several sources, whose formats and picture folders are given once for all or once for each."""
        folders = [self.images] if sources == 1 or not self.images else [(folder,) for folder in self.images]
        pairs = zip(one_for_each(formats, sources, "--from"), one_for_each(folders, sources, "--images"), strict=True)
        return [replace(self, from_format=format, images=images) for format, images in pairs]


@dataclass(frozen=True)
class Destination:
    path: StrPath | None  # None if nothing is to be written
    format: str | None = None  # as NAME:options
    strict: bool = False
    force: bool = False


def _listed(values: Any) -> list[Any]:
    return [values] if values is None or isinstance(values, str | os.PathLike) else list(values)


def one_for_each(values: Any, sources: int, what: str) -> list[Any]:
    given = _listed(values)
    if len(given) not in (1, sources):
        raise misuse(f"{what} is given {len(given)} times for {sources} sources", "Give it once, or once for each.")
    return given * (sources // len(given))
