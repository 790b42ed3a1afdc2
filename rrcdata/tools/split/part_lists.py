"""Parts as lists of ids: the user's own, and the manifest that every split leaves."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.findings import Log, RrcdataError
from rrcdata.core.labels import Labels
from rrcdata.core.version import __version__
from rrcdata.files.source import Source, StrPath
from rrcdata.formats.parsing.json_files import JsonFile
from rrcdata.tools.id_lists import IdList, positions
from rrcdata.tools.split.dealing import Members, Recipe
from rrcdata.tools.split.part_sizes import named_pairs

MANIFEST = "manifest.json"


class PartLists(NamedTuple):
    by_part: Mapping[str, IdList]
    manifest: str | None = None  # the one that they were read from

    @property
    def paths(self) -> list[str]:
        """The files that they come from, which the split must not replace."""
        sources = [self.manifest, *self.by_part.values()]
        return [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]


def part_lists(given: StrPath | Mapping[str, IdList]) -> PartLists:
    """From lists by name, NAME=FILE pairs, a folder of lists, a manifest, or files named after their parts."""
    if isinstance(given, Mapping):
        return PartLists(given)
    text = os.fspath(given)
    if "=" in text and not os.path.exists(text):
        return PartLists(named_pairs(text, "train=train.txt,val=val.txt"))
    if os.path.isdir(text):
        return PartLists({path.stem: path for path in sorted(Path(text).glob("*.txt"))})
    if text.lower().endswith(".json"):
        return PartLists(_manifest_ids(Path(text)), manifest=text)
    return PartLists({Path(path).stem: path for path in text.split(",")})


def listed_members(labels: Labels, lists: PartLists, encoding: str | None, log: Log) -> Members:
    members = {}
    uses = np.zeros(len(labels.pictures), np.int64)
    for name, listed in lists.by_part.items():
        members[name] = np.unique(np.array(positions(labels, listed, encoding, log), np.int64))
        uses[members[name]] += 1
    labels.flag_pictures(log, "repeated-id", uses > 1, cause="in more than one list", cure="Keep it in one.")
    labels.flag_pictures(log, "unlisted", uses == 0)
    return members


def manifest_text(labels: Labels, members: Members, recipe: Recipe | None) -> str:
    """A split by lists has no recipe."""
    manifest = {
        "producer": f"rrcdata {__version__}",
        "options": _noted_options(recipe) if recipe else {},
        "ids": {name: labels.pictures.id[index].tolist() for name, index in members.items()},
    }
    return json.dumps(manifest, ensure_ascii=False, indent=1, default=dict) + "\n"


def _noted_options(recipe: Recipe) -> dict[str, Any]:
    """The switches are noted only if they were turned off."""
    options = dict(vars(recipe))
    for switch in ("keep_related", "keep_test"):
        if options[switch]:
            del options[switch]
    return options


def earlier_parts(destination: StrPath) -> dict[str, list[str]]:
    """The ids of the split that was last written to this folder, if any."""
    try:
        return _manifest_ids(Path(destination, MANIFEST))
    except RrcdataError:
        return {}


def _manifest_ids(path: Path) -> dict[str, list[str]]:
    manifest = JsonFile(Source(path), path.name)
    manifest.expect("a split's manifest", "ids")
    ids: dict[str, list[str]] = manifest.value("ids", dict[str, list[str]])
    return ids
