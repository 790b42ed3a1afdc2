"""Joining datasets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NamedTuple, Unpack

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
from rrcdata.tools.merged_pictures import with_own_pictures
from rrcdata.tools.source_names import given_names, names_of_inputs, names_of_origins

Prefix = bool | str | Sequence[str]


class Naming(NamedTuple):
    """Each list has a name for each source, or is empty."""

    by_path: list[str]
    chosen: list[str]  # by the user
    folders: list[str]  # to put before the ids


@public
def merge(
    sources: Annotated[Sequence[Input], UNCHECKED],
    destination: StrPath | None = None,
    *,
    prefix: Prefix = False,
    names: str | Sequence[str] | None = None,
    from_format: str | Sequence[str] | None = None,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> Changed:
    """Join several datasets into one, and record which of them each picture came from.

    A picture from an earlier merge keeps the source that it has. `from_format` and `images` are given once for all the
    sources, or as a list with one for each.

    Args:
        sources: The datasets to join.
        destination: Where to write the whole, by default in the format that the sources share. Without it, nothing is
            written.
        prefix: `True` puts each source's ids in a folder of its name, and a list names those folders. Without it, an id
            that two sources have is refused.
        names: A name for each source. By default, they are named after their paths.

    Returns:
        A `Changed`, whose `dataset` is the whole. Its counts are those of all the sources together.

    Example:
        >>> merged = rrcdata.merge(["sets/streets", "sets/signs"], prefix=True)
        >>> first = merged.dataset[0]
        >>> merged.images, first.id, first.source
        (16, 'streets/img_1', 'streets')
    """
    inputs = listed(sources)
    if not inputs:
        raise misuse("there is nothing to merge", "Name the sources.")
    given = ReadOptions.of(reading, takes_unlabelled=True)
    options = given.for_each(len(inputs), from_format)
    naming = _naming(inputs, names, prefix)

    def operation(job: Job) -> Outcome:
        pictured = with_own_pictures(job.sources, naming.folders, given.images, job.log)
        if destination is None and given.images:  # otherwise the writer tells
            for labels in pictured:
                labels.flag_pictures(job.log, "missing-picture", ~labels.pictures.picture.present, severity="warning")
        return join(replace(job, batches=[Spool([part]) for part in pictured]), naming)

    return run(
        Changed,
        operation,
        list(zip(inputs, options, strict=True)),
        Destination(destination, to_format, strict, force),
        joins=True,
    )


def _naming(inputs: list[Dataset | StrPath], names: str | Sequence[str] | None, prefix: Prefix) -> Naming:
    by_path = names_of_inputs(inputs)
    chosen = given_names(names, len(inputs)) if names else []
    if isinstance(prefix, bool):
        return Naming(by_path, chosen, (chosen or by_path) if prefix else [])
    folders = one_for_each(prefix, len(inputs), "the prefixes") if prefix else []
    tell_apart = len(set(folders)) == len(inputs)
    return Naming(by_path, chosen or (folders if tell_apart else []), folders)


def join(job: Job, naming: Naming) -> Outcome:
    parts = list(map(_with_source, job.sources, naming.chosen or names_of_origins(job.sources)))
    if naming.folders:
        parts = list(map(_prefixed, parts, naming.folders))
    formats = dict.fromkeys(part.format or "memory" for part in parts)
    collisions = Log()
    merged = check_integrity(replace(Labels.concat(parts), format="+".join(formats)), collisions)
    cure = "Give each source a name of its own." if naming.folders else "Keep both with --prefix."
    job.log.extend(replace(finding, cause="the id is in two sources", cure=cure) for finding in collisions.findings)
    job.log.check()
    _tell_of_new_numbers(merged, parts, naming.by_path, job.log)
    merged = with_common_classes(merged)
    return Outcome(_with_named_splits(merged, parts, naming) if job.holds.split else merged)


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


def _with_named_splits(merged: Labels, parts: list[Labels], naming: Naming) -> Labels:
    """A source that is named as a test or validation set stays one, so that nothing trains on it unasked."""
    names = zip(naming.chosen or naming.by_path, naming.by_path, strict=True)
    splits = [split_word(chosen) or split_word(by_path) for chosen, by_path in names]
    if not mixes_purposes(splits):
        return merged
    named = Texts.concat([Texts.repeat(split, len(part.pictures)) for split, part in zip(splits, parts, strict=True)])
    return merged.with_pictures(split=merged.pictures.split.or_else(named))


def _with_source(labels: Labels, name: str) -> Labels:
    return labels.with_pictures(source=labels.pictures.source.or_else(name))


def _prefixed(labels: Labels, folder: str) -> Labels:
    # An export names each picture by its prefixed name, and no longer by its path within --images.
    places = labels.pictures.picture
    unnamed = {store: replace(store, named=False) for store in places.stores}
    stores = objects([unnamed.get(store) for store in places.store])
    return labels.within_folder(folder + "/").with_pictures(picture=replace(places, store=stores))
