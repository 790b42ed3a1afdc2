"""The results that the commands share, and what a command takes as its source."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from rrcdata.core.boundary import UNCHECKED
from rrcdata.core.findings import NOT_JSON, Result, misuse
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.source import StrPath
from rrcdata.pipeline.dataset import Dataset


@dataclass(frozen=True, kw_only=True)
class Counts(Result):
    format: str | None  # the source's; None for a dataset built in memory
    images: int
    regions: int
    ignored: int


@dataclass(frozen=True, kw_only=True)
class Written(Counts):
    """The counts are the source's; `written_images` and `written_regions` are what the destination holds."""

    destination: str
    to_format: str
    written_images: int
    written_regions: int


@dataclass(frozen=True, kw_only=True)
class Changed(Counts):
    """What an operation made of a source. `dataset` has all of it, whatever the destination's format could hold.

    Without a destination, `written_images` and `written_regions` count the dataset.
    """

    destination: str | None
    to_format: str | None
    written_images: int
    written_regions: int
    dataset: Dataset = field(repr=False, compare=False, metadata=NOT_JSON)


Input = Annotated[Dataset | Changed | StrPath, UNCHECKED]


def counts(source: Labels | Profile) -> dict[str, Any]:
    """The fields of `Counts`."""
    profile = source if isinstance(source, Profile) else Profile.of(source)
    return {
        "format": profile.format,
        "images": profile.pictures,
        "regions": profile.regions,
        "ignored": profile.ignored,
    }


def dataset_or_path(source: Input) -> Dataset | StrPath:
    if isinstance(source, Changed):
        return source.dataset
    if isinstance(source, Dataset | str | os.PathLike):
        return source
    cure = (
        "Name its destination, or one of its datasets."
        if isinstance(source, Result)
        else "Wrap samples in Dataset(...)."
    )
    raise misuse(f"a source is a path or a Dataset, not {type(source).__name__}", cure)


def listed(sources: Input | Sequence[Input]) -> list[Dataset | StrPath]:
    if isinstance(sources, Dataset | str | os.PathLike) or not isinstance(sources, Iterable):
        return [dataset_or_path(sources)]
    return list(map(dataset_or_path, sources))
