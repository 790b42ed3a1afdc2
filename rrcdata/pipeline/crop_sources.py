"""The manifest beside a list of crops, which says where each was cut. `split` needs that, and few formats hold it."""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, islice, repeat
from operator import eq
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.ids import base_name, id_of, ids_of, pair_ids, stem
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.splits import hub_folder
from rrcdata.files.source import Source, StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Reading, ReadRequest
from rrcdata.formats.parsing.json_files import INVALID
from rrcdata.formats.parsing.json_parts import Seam, json_parts

MANIFEST = "manifest.json"
OWNER = "crop"  # of the values in `extra`
Origin = dict[str, Any]
Sources = dict[str, Origin]  # by the crop's name
_BETWEEN_CROPS = Seam(re.compile(rb'\}\s*,(?=\s*")'), tiny_members=True)


def manifest_of(label_file: str) -> str:
    """The name of the manifest of a label file that may share its folder with others."""
    return f"{stem(label_file)}.{MANIFEST}"


def write_sources(batches: Spool, out: Output, *, by_split: bool) -> None:
    if not batches.profile.extras or not any(batch.pictures.extra.contains(f'"{OWNER}"').any() for batch in batches):
        return
    folders: dict[str, bool] = {}  # whether any crop there has a source
    for batch in batches:
        folder_of_crop = _folders(batch.pictures, by_split=by_split)
        for folder in folder_of_crop.distinct():
            sources = (extra.unpack(OWNER, kept) for kept in batch.pictures.extra[folder_of_crop == folder])
            folders[folder] = folders.get(folder) or any(sources)
    for folder in filter(folders.get, folders):
        parts = (_sources_in(folder, batch.pictures, by_split=by_split) for batch in batches)
        _write_manifest(parts, out, manifest_of(out.main) if out.single_file else folder + MANIFEST)


def _folders(pictures: Pictures, *, by_split: bool) -> Texts:
    """For each crop, the folder whose manifest lists it."""
    return pictures.split.map(lambda split: f"{hub_folder(split)}/" if by_split and split else "").or_else("")


def _sources_in(folder: str, pictures: Pictures, *, by_split: bool) -> Sources:
    chosen = _folders(pictures, by_split=by_split) == folder
    rows = compress(zip(pictures.names(), pictures.extra, strict=True), chosen.tolist())
    return {name: extra.unpack(OWNER, kept) for name, kept in rows}


def _write_manifest(parts: Iterable[Sources], out: Output, name: str) -> None:
    """One object with the members of all the parts, of which at least one has any."""
    with out.open(name) as file:
        for i, part in enumerate(filter(None, parts)):
            file.write(b", " if i else b"{")
            file.write(json.dumps(part, ensure_ascii=False)[1:-1].encode())
        file.write(b"}\n")


class _Manifest:
    """It may list millions of crops, so each pass over it reads it again, a part at a time."""

    def __init__(self, source: Source, name: str) -> None:
        self._source = source.as_utf8()  # whatever the labels are
        self._name = name
        self.crops = 0  # none in the manifest of a split, or of another program
        for part in self._parts():
            if part is None or any(origin and "image" not in origin for origin in part.values()):
                self.crops = 0
                break
            self.crops += len(part)

    def names(self) -> Iterator[str]:
        return chain.from_iterable(filter(None, self._parts()))

    def origins(self) -> Iterator[Origin]:
        return chain.from_iterable(part.values() for part in self._parts() if part)

    def _parts(self) -> Iterator[Sources | None]:
        """None for a part that does not have the shape of a manifest."""
        return (_decoded(part.data) for part in json_parts(self._source, self._name, _BETWEEN_CROPS))


def _decoded(manifest: bytes) -> Sources | None:
    try:
        return msgspec.json.decode(manifest, type=Sources)
    except INVALID:
        return None


_Rows = Callable[[Pictures], Mask]  # chooses the crops that one manifest speaks for


def with_sources(reading: Reading, format: Format[Any], request: ReadRequest[Any]) -> Reading:
    """Put what the manifests say into `extra`."""
    found = _manifests_of_folders(request.source) if format.file is None else _manifests_of(reading.files, request)
    manifests = [(rows, manifest) for rows, manifest in found if manifest.crops]
    if not manifests:
        return reading
    batches = Spool(reading.batches)
    origins = [(rows, _origins(partial(_ids, batches, rows), manifest, format)) for rows, manifest in manifests]
    return reading._replace(batches=(_with_origins(batch, origins) for batch in batches))


def _ids(batches: Spool, rows: _Rows) -> Iterator[str]:
    return chain.from_iterable(batch.pictures.id[rows(batch.pictures)] for batch in batches)


def _origins(ids: Callable[[], Iterator[str]], manifest: _Manifest, format: Format[Any]) -> Iterator[Origin]:
    """One for each crop, empty if it is not listed. Crops that their format only numbers pair by their order."""
    count = sum(1 for _ in ids())
    if count == manifest.crops and (not format.names_pictures or all(map(eq, ids(), map(id_of, manifest.names())))):
        return manifest.origins()
    if not format.names_pictures:
        return repeat({}, count)
    listed = list(manifest.origins())  # the list was changed, so any entry may be the next
    positions = pair_ids(list(ids()), ids_of(list(manifest.names())))
    return (listed[position] if position >= 0 else {} for position in positions)


def _with_origins(batch: Labels, origins: list[tuple[_Rows, Iterator[Origin]]]) -> Labels:
    kept = batch.pictures.extra.tolist()
    for rows, remaining in origins:
        chosen = np.flatnonzero(rows(batch.pictures)).tolist()
        for row, origin in zip(chosen, islice(remaining, len(chosen)), strict=True):
            kept[row] = extra.amend(OWNER, kept[row], origin)
    return batch.with_pictures(extra=kept)


def _manifests_of(files: Sequence[str], request: ReadRequest[Any]) -> Iterator[tuple[_Rows, _Manifest]]:
    source = request.source
    for file in files:
        found = _manifests_near(source.path, request.images) if source.is_file else _manifests_within(source, file)
        if manifest := next(found, None):
            yield partial(_in_file, file), manifest


def _in_file(file: str, pictures: Pictures) -> Mask:
    listed: Mask = pictures.file == file
    return listed


def _manifests_of_folders(source: Source) -> Iterator[tuple[_Rows, _Manifest]]:
    """Where each crop has a file of its own, a manifest speaks for all that lie in its folder or below."""
    for name in source.names:
        if name.endswith(MANIFEST) and base_name(name) == MANIFEST:
            yield partial(_in_folder, source.where(name.removesuffix(MANIFEST))), _Manifest(source, name)


def _in_folder(folder: str, pictures: Pictures) -> Mask:
    return np.array([(file or "").startswith(folder) for file in pictures.file], bool)


def _of_renamed_list(folder: Path) -> list[Path]:
    """The one manifest whose list is gone."""
    manifests = list(folder.glob(f"*.{MANIFEST}"))
    stems = {stem(name) for name in os.listdir(folder)} if manifests else set()
    orphans = [path for path in manifests if path.name.removesuffix(f".{MANIFEST}") not in stems]
    return orphans if len(orphans) == 1 else []


def _manifests_near(label_file: Path, images: Sequence[StrPath]) -> Iterator[_Manifest]:
    nearby = [label_file.with_name(name) for name in (manifest_of(label_file.name), MANIFEST)]
    nearby += _of_renamed_list(label_file.parent)
    nearby += [Path(folder, MANIFEST) for folder in images]
    return (_Manifest(Source(path), path.name) for path in nearby if path.is_file())


def _manifests_within(source: Source, file: str) -> Iterator[_Manifest]:
    name = file.removeprefix(source.where(""))
    candidates = [manifest_of(name), posixpath.join(posixpath.dirname(name), MANIFEST), MANIFEST]
    return (_Manifest(source, candidate) for candidate in candidates if source.has(candidate))
