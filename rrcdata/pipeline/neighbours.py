"""What already lies where a result is written: the source itself, and other people's lists with their crops."""

import os
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.ids import relative_name
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.files.locating import find_pictures, search_beside
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, ReadRequest
from rrcdata.formats.parsing.label_files import label_files
from rrcdata.formats.recognition import outranks, recognise
from rrcdata.formats.registry import label_suffixes, suffixes_by_format
from rrcdata.pipeline.crop_sources import MANIFEST
from rrcdata.pipeline.reading import read_as
from rrcdata.pipeline.target import Target

MOST_LISTS = 200  # a folder with more label files than this has one for each picture, and no lists


def refuse_inside_source(out: Output, target: Target, source: Profile) -> None:
    """Refuse to put files into a source's folder that would then be read as part of it, or instead of it."""
    if out.stage.root is None:
        return
    destination = target.path.resolve()
    for folder in filter(Path.is_dir, (Path(path).resolve() for path in source.paths)):
        inner = destination.relative_to(folder).parts if destination.is_relative_to(folder) else ()
        if inner and not any(part.startswith(".") for part in inner) and _would_be_read(out, target, source):
            cause = "the destination is inside the source's folder, and would from then on be read with it"
            raise refusal("destination-is-source", Place(target.shown), cause=cause, cure="Write beside it.")


def _would_be_read(out: Output, target: Target, source: Profile) -> bool:
    names = (source.format or "").split("+")
    staged = Source(out.stage.folder)
    if target.format.name in names or outranks(target.format, staged):
        return True
    suffixes = tuple(suffix for name in names for suffix in suffixes_by_format().get(name, ()))
    return not out.single_file and bool(label_files(staged, suffixes))


def clear_of_other_lists(batches: Spool, target: Target) -> Spool:
    """Crops that go beside a single list move into a folder of its name, where theirs are taken by another list's."""
    beside = target.single_file and not target.format.lossless
    if not batches.profile.embedded or not beside or target.needs_pictures(target.holds(batches.profile)):
        return batches
    path = Path(os.path.abspath(target.path))
    taken = {file for batch in batches for file in _homes_of_crops(batch, path.parent) if file.exists()}
    if not taken or taken <= pictures_of(path) - named_by_others(path.parent, {path.name}):
        return batches
    return batches.map(lambda labels: _with_crops_in(labels, f"{path.stem}/"))


def _homes_of_crops(labels: Labels, folder: Path) -> Iterator[Path]:
    for name in compress(labels.pictures.names(), labels.pictures.embedded):
        yield folder / relative_name(name)
        yield folder / "images" / relative_name(name)


def _with_crops_in(labels: Labels, folder: str) -> Labels:
    named = labels.with_pictures(file_name=labels.pictures.names())
    moved = named.within_folder(folder).pictures
    crops = labels.pictures.embedded
    ids = named.pictures.id.replaced(crops, moved.id)
    return named.with_pictures(id=ids, file_name=named.pictures.file_name.replaced(crops, moved.file_name))


def named_by_others(folder: Path, replaced: set[str]) -> set[Path]:
    """The pictures of the label files in a folder that are not being replaced."""
    suffixes = label_suffixes()
    names = [name for name in os.listdir(folder) if name.lower().endswith(suffixes) and name not in replaced]
    lists = [folder / name for name in names if not name.endswith(MANIFEST)] if len(names) <= MOST_LISTS else []
    return {picture for path in lists for picture in pictures_of(path)}


def pictures_of(path: Path) -> set[Path]:
    """The picture files that one label file names."""
    format = format_of(path) if path.is_file() else None
    labels = format and read_leniently(path, format)
    return {Path(file.path) for file in labels.pictures.picture if file and file.path} if labels else set()


def format_of(path: Path) -> Format[Any] | None:
    """The format of the labels in a place, if it has any."""
    try:
        format = recognise(Source(path)).format
    except RrcdataError:
        return None
    return None if format.name == "pictures" else format


def read_leniently(path: Path, format: Format[Any]) -> Labels | None:
    """Whatever of a place reads as the format, faults and repeated ids included, with the pictures that lie there."""
    try:
        source = Source(path)
        labels = Labels.concat(list(read_as(format, ReadRequest(source, format.options()), Log()).batches))
        search = search_beside(source, lambda: [labels.pictures])
        return find_pictures(labels.with_pictures(search=search, remembered=None), Log())
    except RrcdataError:
        return None
