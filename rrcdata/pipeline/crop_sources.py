"""The manifest beside a list of crops, which says where each was cut. `split` needs that, and few formats hold it."""

import json
import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.ids import base_name, ids_of, pair_ids, stem
from rrcdata.core.labels import Pictures
from rrcdata.core.splits import hub_folder
from rrcdata.files.source import Source, StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Reading, ReadRequest

MANIFEST = "manifest.json"
OWNER = "crop"  # of the values in `extra`
Sources = dict[str, dict[str, Any]]


def manifest_of(label_file: str) -> str:
    """For a label file that may share its folder with others."""
    return f"{stem(label_file)}.{MANIFEST}"


def write_sources(batches: Spool, out: Output, *, by_split: bool) -> None:
    if not batches.profile.extras or not any(batch.pictures.extra.contains(f'"{OWNER}"').any() for batch in batches):
        return
    folders: dict[str, bool] = {}  # whether any crop there has a source
    for pictures in (batch.pictures for batch in batches):
        own = _folders(pictures, by_split=by_split)
        for folder in own.distinct():
            sources = (extra.unpack(OWNER, kept) for kept in pictures.extra[own == folder])
            folders[folder] = folders.get(folder) or any(sources)
    for folder in filter(folders.get, folders):
        parts = (
            _sources_of(batch.pictures, _folders(batch.pictures, by_split=by_split) == folder) for batch in batches
        )
        _write_manifest(parts, out, manifest_of(out.main) if out.single_file else folder + MANIFEST)


def _folders(pictures: Pictures, *, by_split: bool) -> Texts:
    """The one whose manifest has each crop."""
    return pictures.split.map(lambda split: f"{hub_folder(split)}/" if by_split and split else "").or_else("")


def _sources_of(pictures: Pictures, chosen: Mask) -> Sources:
    rows = compress(zip(pictures.names(), pictures.extra, strict=True), chosen.tolist())
    return {name: extra.unpack(OWNER, kept) for name, kept in rows}


def _write_manifest(parts: Iterable[Sources], out: Output, name: str) -> None:
    """One object with the members of all the parts, of which at least one has any."""
    with out.open(name) as file:
        for i, part in enumerate(filter(None, parts)):
            file.write(b", " if i else b"{")
            file.write(json.dumps(part, ensure_ascii=False)[1:-1].encode())
        file.write(b"}\n")


def with_sources(reading: Reading, format: Format[Any], request: ReadRequest[Any]) -> Reading:
    """Put what the manifests say into `extra`. A manifest is one document, so its crops are then read at once too."""
    if format.file is None:
        manifests = _manifests_of_folders(request.source)
    else:
        manifests = {file: sources for file in reading.files if (sources := _read_manifest(request, file))}
    if not manifests:
        return reading
    labels = Spool(reading.batches).whole()
    kept = labels.pictures.extra.tolist()
    files = labels.pictures.file
    for place, sources in manifests.items():
        if format.file is None:  # the place is a folder
            rows = np.flatnonzero([(file or "").startswith(place) for file in files])
        else:
            rows = np.flatnonzero(files == place)
        values = list(sources.values())
        for row, position in zip(rows, _positions(labels.pictures.id[rows].tolist(), sources, format), strict=True):
            if position >= 0:
                kept[row] = extra.amend(OWNER, kept[row], values[position])
    return reading._replace(batches=[labels.with_pictures(extra=kept)])


def _positions(ids: list[str], sources: Sources, format: Format[Any]) -> Sequence[int]:
    """Each crop's entry in a manifest, or -1. Where the format only numbers its crops, their order pairs them."""
    if format.names_pictures:
        return pair_ids(ids, ids_of(list(sources)))
    return range(len(ids)) if len(ids) == len(sources) else [-1] * len(ids)


def _of_renamed_list(folder: Path) -> list[Path]:
    """The one manifest whose list is gone."""
    manifests = list(folder.glob(f"*.{MANIFEST}"))
    stems = {stem(name) for name in os.listdir(folder)} if manifests else set()
    orphans = [path for path in manifests if path.name.removesuffix(f".{MANIFEST}") not in stems]
    return orphans if len(orphans) == 1 else []


def _read_manifest(request: ReadRequest[Any], file: str) -> Sources:
    source = request.source
    contents = _manifests_near(source.path, request.images) if source.is_file else _manifests_within(source, file)
    return _decoded(next(contents, b"{}"))


def _manifests_of_folders(source: Source) -> dict[str, Sources]:
    """Where each crop has a file of its own, a manifest speaks for all that lie in its folder or below."""
    names = (name for name in source.names if name.endswith(MANIFEST) and base_name(name) == MANIFEST)
    manifests = {source.where(name.removesuffix(MANIFEST)): _decoded(source.read(name)) for name in names}
    return {folder: sources for folder, sources in manifests.items() if sources}


def _decoded(manifest: bytes) -> Sources:
    try:
        sources = msgspec.json.decode(manifest, type=Sources)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return {}  # the manifest of a split, or of another program
    return sources if all(not known or "image" in known for known in sources.values()) else {}


def _manifests_near(label_file: Path, images: Sequence[StrPath]) -> Iterator[bytes]:
    nearby = [label_file.with_name(name) for name in (manifest_of(label_file.name), MANIFEST)]
    nearby += _of_renamed_list(label_file.parent)
    nearby += [Path(folder, MANIFEST) for folder in images]
    return (Source(path).read(path.name) for path in nearby if path.is_file())


def _manifests_within(source: Source, file: str) -> Iterator[bytes]:
    name = file.removeprefix(source.where(""))
    candidates = [manifest_of(name), posixpath.join(posixpath.dirname(name), MANIFEST), MANIFEST]
    return (source.read(each) for each in candidates if source.has(each))
