"""Writing the table in any format, and converting."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from rrcdata.core.findings import Log, Place, Result, misuse, refusal
from rrcdata.core.ids import relative_name
from rrcdata.core.labels import Labels
from rrcdata.files.pictures import ImageSize, parse_size
from rrcdata.files.source import StrPath
from rrcdata.files.staging import Output, origins, staged
from rrcdata.formats.contract import Format
from rrcdata.pipeline.crop_sources import write_sources
from rrcdata.pipeline.dataset import Dataset, unwrap
from rrcdata.pipeline.gathering import gather
from rrcdata.pipeline.losses import adapt
from rrcdata.pipeline.provenance import Provenance
from rrcdata.pipeline.reading import Input, load, public
from rrcdata.pipeline.replacing import clear_of_other_lists, refuse_inside_source, replace_old_result
from rrcdata.pipeline.target import Parts, Target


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
    return save(
        labels, target, log, images=images, image_size=size, skip_invalid=skip_invalid, strict=strict, force=force
    )


def save(
    labels: Labels,
    target: Target,
    log: Log,
    *,
    source: Labels | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    skip_invalid: bool = False,
    strict: bool = False,
    force: bool = False,
    protected: Iterable[str] = (),
) -> Written:
    """`source` is what the labels were made from. `protected` are further files that were read, and must stay."""
    source = source or labels
    target = target.for_labels(labels)
    gathered = gather(labels, target, log, images, image_size, skip_invalid=skip_invalid)
    parts = fit_parts(target.parts(clear_of_other_lists(gathered, target)), target, log)
    log.check(strict=strict)
    read = chain(origins(source, gathered), protected)
    with staged_for(target, log, read, strict=strict, force=force) as out:
        write_parts(out, parts, target, Provenance(source, images))
    return Written(
        findings=log.findings,
        **counts(source),
        destination=os.fspath(target.path),
        to_format=target.format.name,
        written_images=sum(len(part.pictures) for part in parts.values()),
        written_regions=sum(len(part.regions) for part in parts.values()),
    )


def staged_for(
    target: Target, log: Log, sources: Iterable[str], *, strict: bool, force: bool
) -> AbstractContextManager[Output]:
    read = chain(sources, target.options.files)
    return staged(target.path, log, single_file=target.single_file, force=force, strict=strict, sources=read)


def fit_parts(parts: Parts, target: Target, log: Log) -> Parts:
    """Fit each part to what the format holds. A part's name says its split, so that is not lost."""
    fitted, losses = {}, Log()
    for name, part in parts.items():
        adapted = adapt(part, target.holds(part), target.format.name, losses)
        fitted[name] = replace(adapted, role=target.options.role or part.role)
    log.extend(finding for finding in losses.findings if finding.code != "lost-split" or "" in parts)
    # A part of which the format holds nothing would be a label file that no loader takes.
    emptied = {name for name, part in fitted.items() if len(parts[name].pictures) and not len(part.pictures)}
    return fitted if emptied == set(fitted) else {name: part for name, part in fitted.items() if name not in emptied}


def write_parts(out: Output, parts: Parts, target: Target, provenance: Provenance) -> None:
    """Write the fitted parts, and make sure that the destination will hold them and no rest of an older result."""
    format = target.format
    if target.layout == "whole" or (format.splits_in_folders and target.layout == "folders"):
        _write_into(out, Labels.concat(list(parts.values())), format, target.options)
    else:
        for name, part in parts.items():
            out.single_file = target.layout == "files"
            out.folder, out.main = ("", name + format.suffixes[0]) if out.single_file else (f"{name}/", "")
            _write_into(out, part, format, target.options)
        out.single_file, out.folder = False, ""
    refuse_inside_source(out, target, provenance.source)
    replace_old_result(out, target, parts, provenance)


def _write_into(out: Output, labels: Labels, format: Format[Any], options: Any) -> None:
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
    if format.name != "parquet":
        write_sources(labels, out, by_split=format.splits_in_folders)
