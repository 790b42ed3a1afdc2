"""Parts as lists of ids: the user's own, and the manifest that every split leaves."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.version import __version__
from rrcdata.files.source import Source, StrPath
from rrcdata.formats.parsing.json_files import JsonFile
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES
from rrcdata.tools.id_files import SHEET_SUFFIXES
from rrcdata.tools.id_lists import IdList, as_lasting, files_of, positions
from rrcdata.tools.split.dealing import Members, Recipe
from rrcdata.tools.split.part_sizes import assignments, named_pairs

MANIFEST = "manifest.json"
GivenLists = StrPath | Mapping[str, IdList]


class PartLists(NamedTuple):
    by_part: list[tuple[str, IdList]]  # several lists for one part add up
    manifests: list[str]  # those that they were read from

    @property
    def paths(self) -> list[str]:
        """The files that they come from, which the split must not replace."""
        return [*self.manifests, *(path for _, listed in self.by_part for path in files_of(listed))]


def part_lists(given: GivenLists | Sequence[GivenLists]) -> PartLists:
    """From lists by name, NAME=FILE pairs, a folder of lists, a manifest, or files named after their parts."""
    if isinstance(given, Mapping):
        return PartLists([(name, as_lasting(listed)) for name, listed in given.items()], [])
    if not isinstance(given, str | os.PathLike):
        joined = PartLists([], [])
        for lists in map(part_lists, given):
            joined.by_part.extend(lists.by_part)
            joined.manifests.extend(lists.manifests)
        return joined
    text = os.fspath(given)
    if os.path.isdir(text):
        return PartLists([(path.stem, path) for path in _lists_in(Path(text))], [])
    if "=" in text and not os.path.exists(text):
        pairs = (named_pairs(item, "train=train.txt,val=val.txt") for item in assignments(text))
        return PartLists([(name, path) for pair in pairs for name, path in pair.items()], [])
    if "," in text and not os.path.exists(text):
        return part_lists([path.strip() for path in text.split(",")])
    if text.lower().endswith(".json"):
        return PartLists(list(_ids_in(_manifest(Path(text))).items()), [text])
    return PartLists([(Path(text).stem, text)], [])


def _lists_in(folder: Path) -> list[Path]:
    """Hidden files, readmes and the owner files that Excel keeps beside an open sheet are none."""
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in TEXT_SUFFIXES + SHEET_SUFFIXES)
    paths = [path for path in paths if not path.name.lower().startswith((".", "~$", "readme"))]
    saved = {path.stem for path in paths if path.suffix.lower() in TEXT_SUFFIXES}
    paths = [path for path in paths if path.suffix.lower() in TEXT_SUFFIXES or path.stem not in saved]
    if not paths:
        cure = "Name a folder with a file such as train.txt for each part."
        raise refusal("empty-source", Place(str(folder)), cause="the folder has no lists", cure=cure)
    return paths


def listed_members(labels: Labels, lists: PartLists, encoding: str | None, log: Log) -> Members:
    listed_in: dict[str, list[int]] = {}
    for name, listed in lists.by_part:
        listed_in.setdefault(name, []).extend(positions(labels, listed, encoding, log))
    members = {name: np.unique(np.array(index, np.int64)) for name, index in listed_in.items()}
    uses = np.zeros(len(labels.pictures), np.int64)
    for index in members.values():
        uses[index] += 1
    labels.flag_pictures(log, "repeated-id", uses > 1, cause="in more than one list", cure="Keep it in one.")
    labels.flag_pictures(log, "unlisted", uses == 0)
    return members


def manifest_text(labels: Labels, members: Members, recipe: Recipe | None) -> str:
    ids = {name: labels.pictures.id[index].tolist() for name, index in members.items()}
    return manifest_of_ids(ids, recipe)


def manifest_of_ids(ids: dict[str, list[str]], recipe: Recipe | None) -> str:
    """`ids` are those of each part. A split by lists has no recipe."""
    manifest = {
        "producer": f"rrcdata {__version__}",
        "options": _noted_options(recipe) if recipe else {},
        "ids": ids,
    }
    return json.dumps(manifest, ensure_ascii=False, indent=1, default=dict) + "\n"


def _noted_options(recipe: Recipe) -> dict[str, Any]:
    """The switches are noted only if they were changed."""
    options = dict(vars(recipe))
    for switch in ("keep_related", "keep_test"):
        if options[switch]:
            del options[switch]
    if not recipe.stable:
        del options["stable"]
    return options


class EarlierSplit(NamedTuple):
    parts: dict[str, list[str]]  # the ids
    options: dict[str, Any]


def earlier_split(destination: StrPath | None, name: str = MANIFEST) -> EarlierSplit:
    """What the manifest says of the split that was last written to this folder. Both are empty if there is none."""
    ids: dict[str, list[str]] = {}
    options: dict[str, Any] = {}
    if destination is not None:
        with suppress(RrcdataError):  # a manifest that the user wrote may have ids and no options
            manifest = _manifest(Path(destination, name))
            ids = _ids_in(manifest)
            options = manifest.value("options", dict[str, Any])
    return EarlierSplit(ids, options)


def _manifest(path: Path) -> JsonFile:
    manifest = JsonFile(Source(path), path.name)
    manifest.expect("a split's manifest", "ids")
    return manifest


def _ids_in(manifest: JsonFile) -> dict[str, list[str]]:
    ids: dict[str, list[str]] = manifest.value("ids", dict[str, list[str]])
    return ids
