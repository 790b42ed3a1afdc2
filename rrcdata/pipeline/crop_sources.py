"""The manifest beside a list of crops, which says where each was cut. `split` needs that, and few formats hold it."""

import json
import os
import posixpath
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from rrcdata.core import extra
from rrcdata.core.ids import base_name, ids_of, pair_ids, stem
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source
from rrcdata.files.staging import Output

MANIFEST = "manifest.json"
OWNER = "crop"  # of the values in `extra`
Sources = dict[str, dict[str, Any]]


def manifest_of(label_file: str) -> str:
    """For a label file that may share its folder with others."""
    return f"{stem(label_file)}.{MANIFEST}"


def write_sources(labels: Labels, out: Output, *, by_split: bool) -> None:
    pictures = labels.pictures
    if not any(f'"{OWNER}"' in kept for kept in pictures.extra if kept):
        return
    manifests: dict[str, Sources] = {}
    for name, kept, split in zip(pictures.names(), pictures.extra, pictures.split, strict=True):
        folder = f"{split}/" if by_split and split else ""
        manifests.setdefault(folder, {})[name] = extra.unpack(OWNER, kept)
    for folder, sources in manifests.items():
        if any(sources.values()):
            name = manifest_of(out.main) if out.single_file else folder + MANIFEST
            out.write(name, json.dumps(sources, ensure_ascii=False) + "\n")


def with_sources(labels: Labels, source: Source, *, named: bool, lists: bool) -> Labels:
    """Put what the manifests say into `extra`. Where the format has not `named` its crops, their order pairs them.

    In formats with `lists` of pictures, crops may look like scenes, as ArT's do.
    """
    pictures = labels.pictures
    crops = np.flatnonzero((pictures.kind == "word") | lists)
    if not len(crops):
        return labels
    rows_of: dict[str, list[int]] = {}
    for i in crops.tolist():
        rows_of.setdefault(pictures.file[i] or "", []).append(i)
    kept = pictures.extra.tolist()
    for file, rows in rows_of.items():
        sources = _read_manifest(source, file)
        if not sources or not (named or len(sources) == len(rows)):
            continue
        paired = pair_ids(pictures.id[rows].tolist(), ids_of(list(sources))) if named else range(len(rows))
        values = list(sources.values())
        for i, position in zip(rows, paired, strict=True):
            if position >= 0:
                kept[i] = extra.amend(OWNER, kept[i], values[position])
    return labels.with_pictures(extra=kept)


def _of_renamed_list(folder: Path) -> list[Path]:
    """The one manifest whose list is gone."""
    manifests = list(folder.glob(f"*.{MANIFEST}"))
    stems = {stem(name) for name in os.listdir(folder)} if manifests else set()
    orphans = [path for path in manifests if path.name.removesuffix(f".{MANIFEST}") not in stems]
    return orphans if len(orphans) == 1 else []


def _read_manifest(source: Source, file: str) -> Sources:
    if source.is_file:
        nearby = [source.path.with_name(name) for name in (manifest_of(source.path.name), MANIFEST)]
        nearby += _of_renamed_list(source.path.parent)
        nearby += [Path(source.images, MANIFEST)] if source.images else []
        contents = (Source(path).read(path.name) for path in nearby if path.is_file())
    else:
        name = file.removeprefix(source.where(""))
        folder = posixpath.dirname(name)
        names = [manifest_of(base_name(name)), MANIFEST]
        candidates = [*(posixpath.join(folder, each) for each in names), MANIFEST]
        contents = (source.read(each) for each in candidates if source.has(each))
    try:
        sources = msgspec.json.decode(next(contents, b"{}"), type=Sources)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return {}  # the manifest of a split, or of another program
    return sources if all(not known or "image" in known for known in sources.values()) else {}
