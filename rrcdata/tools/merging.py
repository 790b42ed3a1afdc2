"""Joining datasets."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, misuse, refusal
from rrcdata.core.ids import relative_name
from rrcdata.core.integrity import check_integrity
from rrcdata.core.labels import Labels
from rrcdata.core.splits import mixes_purposes, purpose, split_word
from rrcdata.files.locating import find_pictures
from rrcdata.files.pictures import ImageSize
from rrcdata.files.source import StrPath
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.reading import Input, for_each, listed, load, public
from rrcdata.pipeline.target import Target
from rrcdata.pipeline.writing import Written, save


@public
def merge(
    sources: Sequence[Input],
    destination: StrPath,
    *,
    prefix: bool | Sequence[str] = False,
    from_format: str | Sequence[str] | None = None,
    to_format: str | None = None,
    encoding: str | None = None,
    images: StrPath | Sequence[StrPath] | None = None,
    image_size: ImageSize | None = None,
    skip_invalid: bool = False,
    strict: bool = False,
    force: bool = False,
) -> Written:
    """Join datasets. Ids that collide are refused, unless `prefix` puts each source's in a folder of its own.

    The folders are named after the sources, or by the list. `from_format` and `images` may be one for each source.
    """
    log, inputs = Log(), listed(sources)
    if not inputs:
        raise misuse("there is nothing to merge", "Name the sources.")
    given = zip(inputs, for_each(from_format, inputs, "--from"), for_each(images, inputs, "--images"), strict=True)
    parts = [
        find_pictures(
            load(s, log, format, encoding, skip_invalid=skip_invalid, images=folder, image_size=image_size), log
        )
        for s, format, folder in given
    ]
    if prefix:
        names = source_names(inputs) if prefix is True else for_each(prefix, inputs, "the prefixes")
        parts = [_prefixed(part, name) for part, name in zip(parts, names, strict=True)]
    formats = list(dict.fromkeys(part.format or "memory" for part in parts))
    own, read = Log(), tuple(path for part in parts for path in (*part.sources, *part.inputs))
    # Each source's pictures are found by now, and another source's must not stand in for those that are not.
    merged = check_integrity(replace(Labels.concat(parts), format="+".join(formats), sources=(), inputs=read), own)
    log.extend(replace(f, cause="the id is in two sources", cure="Keep both with --prefix.") for f in own.findings)
    log.check()
    target = Target.of(destination, to_format, parts[0].format if len(formats) == 1 else None)
    if len({part.role for part in parts}) > 1 and target.options.role is None:
        cure = f"Say which the whole is: --to {target.format.name}:role=truth, or role=results."
        raise refusal("mixed-roles", cure=cure)
    if not any(mixes_purposes(part.pictures.split.tolist()) for part in parts):
        target = target.pooled()  # to name each split as a source is to ask for that
    if target.holds(merged).split:
        merged = _with_test_split(merged, parts, source_names(inputs))
    return save(merged, target, log, image_size=image_size, skip_invalid=skip_invalid, strict=strict, force=force)


def _with_test_split(merged: Labels, parts: list[Labels], names: list[str]) -> Labels:
    """A source that is named as a test set stays one, so that a later `split` does not train on it."""
    splits = list(map(split_word, names))
    if "test" not in map(purpose, splits) or not mixes_purposes(splits):
        return merged
    named = Texts.concat([Texts.repeat(split, len(part.pictures)) for split, part in zip(splits, parts, strict=True)])
    return merged.with_pictures(split=merged.pictures.split.or_else(named))


def source_names(inputs: Sequence[Input]) -> list[str]:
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
    ids = Texts.of([f"{folder}/{picture_id}" for picture_id in labels.pictures.id])
    names = Texts.of([name and f"{folder}/{relative_name(name)}" for name in labels.pictures.file_name])
    files = [file and file._replace(store=replace(file.store, named=False)) for file in labels.pictures.picture]
    return labels.with_pictures(id=ids, file_name=names, picture=files)
