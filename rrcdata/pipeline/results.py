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
    """What the results of calls on one dataset have in common: the size of their source.

    Attributes:
        format: The format that the source was read as, or `None` if it was built in memory.
        images: The number of pictures in the source.
        regions: The number of regions in the source.
        ignored: The number of those regions that are do-not-care.

    Example:
        >>> counts = rrcdata.validate("gt")
        >>> counts.format, counts.images, counts.regions, counts.ignored
        ('polygons', 4, 19, 4)
    """

    format: str | None
    images: int
    regions: int
    ignored: int


@dataclass(frozen=True, kw_only=True)
class Written(Counts):
    """What `write()` or `convert()` wrote.

    Attributes:
        destination: Where it was written.
        to_format: The format that it was written in.
        written_images: The number of pictures that the destination holds.
        written_regions: The number of regions that the destination holds.
        beside: If the destination is a label file, the names of what was written next to it, such as its crops.

    Example:
        >>> written = rrcdata.convert("gt", "labels.parquet")
        >>> written.destination, written.to_format, written.written_images
        ('labels.parquet', 'parquet', 4)
    """

    destination: str
    to_format: str
    written_images: int
    written_regions: int
    beside: tuple[str, ...] = field(default=(), repr=False, metadata=NOT_JSON)


@dataclass(frozen=True, kw_only=True)
class Changed(Counts):
    """What a call such as `merge()` or `filter()` made of a dataset. It serves as the source of the next call.

    Attributes:
        destination: Where it was written, or `None`.
        to_format: The format that it was written in, or `None`.
        written_images: The number of pictures that the destination holds or, without one, that `dataset` holds.
        written_regions: The same for regions.
        beside: If the destination is a label file, the names of what was written next to it, such as its crops.
        dataset: The new dataset. It is whole, even if the destination's format could not hold all of it.

    Example:
        >>> confident = rrcdata.filter("pred", min_confidence=0.7)
        >>> confident.dataset
        <Dataset: 4 pictures, 12 regions, results>
        >>> round(rrcdata.evaluate("gt", confident, protocol="iou").metrics["precision"], 3)
        0.833
    """

    destination: str | None
    to_format: str | None
    written_images: int
    written_regions: int
    beside: tuple[str, ...] = field(default=(), repr=False, metadata=NOT_JSON)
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
