"""Joining datasets."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

from rrcdata.core.arrays import objects
from rrcdata.core.boundary import UNCHECKED, public
from rrcdata.core.classes import with_common_classes
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, misuse
from rrcdata.core.integrity import check_integrity
from rrcdata.core.labels import Labels
from rrcdata.core.splits import mixes_purposes, purpose, split_word
from rrcdata.files.source import StrPath
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import Destination, ReadingKeywords, ReadOptions, one_for_each
from rrcdata.pipeline.results import Changed, Input, listed
from rrcdata.pipeline.runner import Job, Outcome, run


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
    options = ReadOptions.of(reading).for_each(len(inputs), from_format)
    names = source_names(inputs)
    folders = names if prefix is True else []
    if prefix and prefix is not True:
        folders = one_for_each(prefix, len(inputs), "the prefixes")
    return run(
        Changed,
        partial(join, names=names, folders=folders),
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
    merged = with_common_classes(merged)
    return Outcome(_with_test_split(merged, parts, names) if job.holds.split else merged)


def _with_test_split(merged: Labels, parts: list[Labels], names: list[str]) -> Labels:
    """A source that is named as a test set stays one, so that a later `split` does not train on it."""
    splits = list(map(split_word, names))
    if "test" not in map(purpose, splits) or not mixes_purposes(splits):
        return merged
    named = Texts.concat([Texts.repeat(split, len(part.pictures)) for split, part in zip(splits, parts, strict=True)])
    return merged.with_pictures(split=merged.pictures.split.or_else(named))


def source_names(inputs: Sequence[Dataset | StrPath]) -> list[str]:
    """A distinct name for each source: its own, with as many of its folders as that takes."""
    paths = [("dataset",) if isinstance(each, Dataset) else _path_parts(each) for each in inputs]
    for depth in range(1, max(map(len, paths)) + 1):
        names = ["_".join(path[-depth:]) for path in paths]
        if len(set(map(str.casefold, names))) == len(names):
            return names
    return [f"{path[-1]}_{i}" for i, path in enumerate(paths, 1)]


def _path_parts(source: StrPath) -> tuple[str, ...]:
    path = Path(os.path.abspath(source))
    return (*path.parts[1:-1], path.name if path.is_dir() else path.stem)


def _prefixed(labels: Labels, folder: str) -> Labels:
    # An export names each picture by its prefixed name, and no longer by its path within --images.
    places = labels.pictures.picture
    unnamed = {store: replace(store, named=False) for store in places.stores}
    stores = objects([unnamed.get(store) for store in places.store])
    return labels.within_folder(folder + "/").with_pictures(picture=replace(places, store=stores))
