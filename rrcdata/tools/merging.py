"""Joining datasets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Annotated, Unpack

from rrcdata.core.arrays import objects
from rrcdata.core.boundary import UNCHECKED, public
from rrcdata.core.classes import class_numbers, nameless_classes, with_common_classes
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, misuse
from rrcdata.core.integrity import check_integrity
from rrcdata.core.labels import Labels
from rrcdata.core.splits import mixes_purposes, split_word
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import Destination, ReadingKeywords, ReadOptions, one_for_each
from rrcdata.pipeline.results import Changed, Input, listed
from rrcdata.pipeline.runner import Job, Outcome, run
from rrcdata.tools.merged_pictures import path_parts, with_own_pictures


@public
def merge(
    sources: Annotated[Sequence[Input], UNCHECKED],
    destination: StrPath | None = None,
    *,
    prefix: bool | str | Sequence[str] = False,
    from_format: str | Sequence[str] | None = None,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> Changed:
    """Join datasets. Ids that collide are refused, unless `prefix` puts each source's in a folder of its own.

    The folders are named after the sources, or by the list. `from_format` and `images` may be one for each source.
    """
    inputs = listed(sources)
    if not inputs:
        raise misuse("there is nothing to merge", "Name the sources.")
    given = ReadOptions.of(reading, takes_unlabelled=True)
    options = given.for_each(len(inputs), from_format)
    names = source_names(inputs)
    folders = names if prefix is True else []
    if prefix and prefix is not True:
        folders = one_for_each(prefix, len(inputs), "the prefixes")

    def operation(job: Job) -> Outcome:
        pictured = with_own_pictures(job.sources, folders, given.images, job.log)
        if destination is None and given.images:  # otherwise the writer tells
            for labels in pictured:
                labels.flag_pictures(job.log, "missing-picture", ~labels.pictures.picture.present, severity="warning")
        return join(replace(job, batches=[Spool([part]) for part in pictured]), names, folders)

    return run(
        Changed,
        operation,
        list(zip(inputs, options, strict=True)),
        Destination(destination, to_format, strict, force),
        joins=True,
    )


def join(job: Job, names: list[str], folders: list[str]) -> Outcome:
    parts = list(map(_prefixed, job.sources, folders)) if folders else job.sources
    formats = dict.fromkeys(part.format or "memory" for part in parts)
    collisions = Log()
    merged = check_integrity(replace(Labels.concat(parts), format="+".join(formats)), collisions)
    for finding in collisions.findings:
        job.log.extend([replace(finding, cause="the id is in two sources", cure="Keep both with --prefix.")])
    job.log.check()
    _tell_of_new_numbers(merged, parts, names, job.log)
    merged = with_common_classes(merged)
    return Outcome(_with_named_splits(merged, parts, names) if job.holds.split else merged)


def _tell_of_new_numbers(merged: Labels, parts: list[Labels], names: list[str], log: Log) -> None:
    """Classes are joined by name, so those that have none stay apart from the named ones of the same number."""
    nameless = list(map(nameless_classes, parts))
    numbers = class_numbers([merged]) if any(nameless) else {}
    for name, classes in zip(names, nameless, strict=True):
        pairs = sorted((each.number or 0, numbers[each]) for each in classes)
        if changes := ", ".join(f"{old} is now {new}" for old, new in pairs if old != new):
            cause = "the source does not name its classes, so they were kept apart from the others' by new numbers"
            cure = "If they are the same classes, give it a classes.txt or data.yaml with their names, and merge again."
            log.add("assumed-reading", Place(name, detail=changes), cause=cause, cure=cure, severity="warning")


def _with_named_splits(merged: Labels, parts: list[Labels], names: list[str]) -> Labels:
    """A source that is named as a test or validation set stays one, so that nothing trains on it unasked."""
    splits = list(map(split_word, names))
    if not mixes_purposes(splits):
        return merged
    named = Texts.concat([Texts.repeat(split, len(part.pictures)) for split, part in zip(splits, parts, strict=True)])
    return merged.with_pictures(split=merged.pictures.split.or_else(named))


def source_names(inputs: Sequence[Dataset | StrPath]) -> list[str]:
    """A distinct name for each source: its own, with as many of its folders as tell it from its namesakes."""
    paths = [("dataset",) if isinstance(each, Dataset) else path_parts(each) for each in inputs]
    names = [_shortest_name(path, paths[:i] + paths[i + 1 :]) for i, path in enumerate(paths)]
    taken = set(map(str.casefold, filter(None, names)))
    return [name or _numbered_name(path[-1], taken) for name, path in zip(names, paths, strict=True)]


def _shortest_name(path: tuple[str, ...], others: list[tuple[str, ...]]) -> str | None:
    """None if another source has the very same path, but for its extension."""
    for depth in range(1, len(path) + 1):
        name = "_".join(path[-depth:])
        # A folder that is called ic15_train keeps that name, and ic15/train must go on to a longer one.
        rivals = ("_".join(other[-length:]) for other in others for length in range(1, depth + 1))
        if name.casefold() not in map(str.casefold, rivals):
            return name
    return None


def _numbered_name(name: str, taken: set[str]) -> str:
    numbered = next(f"{name}_{number}" for number in count(1) if f"{name}_{number}".casefold() not in taken)
    taken.add(numbered.casefold())
    return numbered


def _prefixed(labels: Labels, folder: str) -> Labels:
    # An export names each picture by its prefixed name, and no longer by its path within --images.
    places = labels.pictures.picture
    unnamed = {store: replace(store, named=False) for store in places.stores}
    stores = objects([unnamed.get(store) for store in places.store])
    return labels.within_folder(folder + "/").with_pictures(picture=replace(places, store=stores))
