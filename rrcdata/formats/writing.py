"""Writing the table in any format, and converting."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rrcdata.core.arrays import present
from rrcdata.core.dataset import Dataset, unwrap
from rrcdata.core.findings import Log, Place, Result, misuse, refusal
from rrcdata.core.ids import relative_name
from rrcdata.core.labels import Labels
from rrcdata.files.finding import find_pictures
from rrcdata.files.pictures import ImageSize, measure, parse_size
from rrcdata.files.source import StrPath
from rrcdata.files.staging import Output, origins, staged
from rrcdata.formats.base import Format
from rrcdata.formats.losses import adapt
from rrcdata.formats.reading import Input, load, public
from rrcdata.formats.table import resolve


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


def counts(labels: Labels) -> dict[str, Any]:
    return {
        "format": labels.format,
        "images": len(labels.pictures),
        "regions": len(labels.regions),
        "ignored": int(labels.regions.ignore.sum()),
    }


@dataclass(frozen=True)
class Target:
    """A destination with its format and options."""

    path: StrPath
    format: Format[Any]
    options: Any
    one_picture: bool = False  # then a format with a file for each picture can write just that file
    carries_pictures: bool = False  # they have no other home, so they would be written beside a single file

    @staticmethod
    def of(destination: StrPath, spec: str | None, default: str | None = None) -> "Target":
        spec = spec or ("parquet" if os.fspath(destination).lower().endswith(".parquet") else default)
        if spec is None:
            cure = "Name it, as in --to coco (`rrcdata formats` lists the names), or end the destination in .parquet."
            raise misuse("the format to write is not known", cure)
        return Target(destination, *resolve(spec))

    @staticmethod
    def like(labels: Labels, destination: StrPath, spec: str | None) -> "Target":
        """For commands that write a changed copy: without a name, in the source's format."""
        return Target.of(destination, spec, labels.format)

    @property
    def fits_one_file(self) -> bool:
        scatters = self.carries_pictures and self.format.name != "parquet"
        return not (self.format.file is None or self.format.folder or self.options.needs_folder or scatters)

    @property
    def single_file(self) -> bool:
        path = Path(self.path)
        if self.format.file is None:
            return self.one_picture and path.suffix.lower() in self.format.suffixes and not path.is_dir()
        if self.options.needs_folder or os.fspath(self.path).endswith(("/", os.sep)):
            return False
        if path.is_dir() or path.suffix.lower() == ".zip":
            return False
        return self.fits_one_file or path.suffix.lower() in self.format.suffixes

    def staged(self, log: Log, sources: Iterable[str], *, strict: bool, force: bool) -> AbstractContextManager[Output]:
        single = self.single_file
        stale = self.format.beside if single else self.format.suffixes
        return staged(self.path, log, single_file=single, force=force, strict=strict, sources=sources, stale=stale)


@public
def write(
    dataset: Dataset,
    destination: StrPath,
    *,
    format: str | None = None,
    strict: bool = False,
    force: bool = False,
) -> Written:
    """Write a dataset. What the format cannot hold is counted in the findings; `strict` refuses instead."""
    if not isinstance(dataset, Dataset):
        raise misuse("write() takes a Dataset", "For a path, use convert().")
    return save(unwrap(dataset), Target.of(destination, format), Log(), strict=strict, force=force)


@public
def convert(
    source: Input,
    destination: StrPath,
    *,
    from_format: str | None = None,
    to_format: str | None = None,
    encoding: str | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    skip_invalid: bool = False,
    strict: bool = False,
    force: bool = False,
) -> Written:
    """Read and write in one call. Sizes come from the source, else from the pictures, else from `image_size`."""
    log, target, size = Log(), Target.of(destination, to_format), image_size and parse_size(image_size)
    labels = load(source, log, from_format, encoding, skip_invalid=skip_invalid, images=images, image_size=image_size)
    return save(labels, target, log, images=images, image_size=size, strict=strict, force=force)


def save(
    labels: Labels,
    target: Target,
    log: Log,
    *,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    strict: bool = False,
    force: bool = False,
    protected: Iterable[str] = (),
) -> Written:
    """`protected` are further files that were read, and so must not be replaced."""
    ready = prepare(labels, target.format, target.options, log, images, image_size)
    log.check(strict=strict)
    target = replace(target, one_picture=len(ready.pictures) == 1, carries_pictures=bool(ready.pictures.embedded.any()))
    with target.staged(log, chain(origins(labels, ready), protected), strict=strict, force=force) as out:
        write_into(out, ready, target.format, target.options)
    return Written(
        findings=log.findings,
        **counts(labels),
        destination=os.fspath(target.path),
        to_format=target.format.name,
        written_images=len(ready.pictures),
        written_regions=len(ready.regions),
    )


def prepare(
    labels: Labels,
    format: Format[Any],
    options: Any,
    log: Log,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
) -> Labels:
    """Gather what the format needs from the pictures, and fit the labels to it."""
    role = options.role or labels.role
    holds = format.capacity(replace(labels, role=role), options)
    sizes = holds.size != "no" and not labels.pictures.sized.all()
    if images is not None or sizes or holds.pictures != "no" or holds.file_name == "required":
        labels = find_pictures(labels, images, log)
    absent = ~present(labels.pictures.picture)
    # Otherwise the missing size, or the placing of the pictures, names them.
    unsaid = (holds.size != "required" or image_size) and (
        holds.pictures == "no" or (holds.pictures == "optional" and absent.all())
    )
    if images is not None and (unsaid or (holds.size == "required" and labels.pictures.sized.all() and absent.all())):
        cause = f"no picture file was found in {os.fspath(images)}"
        labels.flag_pictures(log, "missing-picture", absent, cause=cause, severity="warning")
    if sizes:
        labels = measure(labels, log, image_size)
    return replace(adapt(labels, holds, format.name, log), role=role)


def write_into(out: Output, labels: Labels, format: Format[Any], options: Any) -> None:
    out.has_pictures = False
    out.main = out.main or format.file or ""
    out.next_is_main = out.single_file and format.file is None
    try:
        format.write(labels, out, options)
    except (TypeError, KeyError, AttributeError, ValueError) as error:
        # `extra` is free JSON, which anyone may have edited; without any, this is a fault of ours.
        if isinstance(error, UnicodeError) or not (any(labels.pictures.extra) or any(labels.regions.extra)):
            raise
        cause = f"`extra` holds a value that {format.name} cannot write back"
        raise refusal("bad-record", Place(detail=repr(error)), cause=cause, cure="Correct or clear it.") from error
    if not out.has_pictures:  # pictures that lived inside the source would otherwise be lost
        names = labels.pictures.names()
        for i in np.flatnonzero(labels.pictures.embedded):
            out.picture(relative_name(names[i]), labels.pictures.picture[i])
