"""Giving each source of a merge its own pictures, where one folder holds those of all."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from rrcdata.core.arrays import distinct, objects
from rrcdata.core.findings import Log
from rrcdata.core.ids import telling_folders
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.locating import find_pictures, places_of
from rrcdata.files.picture_index import with_root
from rrcdata.files.picture_sets import Judge, Standing
from rrcdata.files.source import StrPath, is_archive

_WORD = re.compile(r"[^\W_]+")
_CURE = "Give --images once for each source. If they share their pictures, name that folder each time."


def path_parts(source: StrPath) -> tuple[str, ...]:
    """A source's folders, and then its name without the extension."""
    path = Path(os.path.abspath(source))
    return (*path.parts[1:-1], path.name if path.is_dir() else path.stem)


def with_own_pictures(sources: list[Labels], prefixes: list[str], images: Sequence[StrPath], log: Log) -> list[Labels]:
    """`images` are the folders that the user named: none, one for all the sources, or one for each."""
    if len(sources) == 1 or len(images) > 1 or not (images or _lie_side_by_side(sources)):
        return [find_pictures(labels, log) for labels in sources]
    owners = _Owners(_telling_names(sources, prefixes))
    found = [_with_judged_pictures(labels, partial(owners.standing, i), log) for i, labels in enumerate(sources)]
    return _without_contested(found, owners, log) if images else found


def _lie_side_by_side(sources: list[Labels]) -> bool:
    """Label files in one folder look for their pictures in the same places. What lies inside a source is its own."""
    paths = [path for labels in sources for path in labels.sources]
    folders = {os.path.dirname(os.path.abspath(path)) for path in paths}
    return len(folders) == 1 and all(os.path.isfile(path) and not is_archive(path) for path in paths)


def _telling_names(sources: list[Labels], prefixes: list[str]) -> list[set[str]]:
    """For each source, its prefix and those names on its path that not all the sources have."""
    paths = [path_parts(labels.sources[0]) if labels.sources else () for labels in sources]
    known = [set(path) for path in paths if path]
    on_all = set.intersection(*known) if known else set()
    names = []
    for i, path in enumerate(paths):
        own = [name for name in path[-3:] if name not in on_all]
        names.append(_telling(own + prefixes[i : i + 1]))
    return names


def _telling(names: list[str]) -> set[str]:
    """In lower case, and without those such as `images`."""
    return set(telling_folders("/".join([*names, ""])))


@dataclass(frozen=True)
class _Owners:
    """Tells by the names of a picture's folders which source it belongs to."""

    names: list[set[str]]

    def standing(self, source: int, name: str, file: PictureFile) -> Standing:
        """Whether a file that was found for the picture `name` is this source's, another's, or of unknown owner."""
        stated = set(telling_folders(name))  # where the labels name a folder, that is no sign of another owner
        words = _words(frozenset(telling_folders(with_root(file))) - stated)
        likeness = [len(words & _words(frozenset(own))) for own in self.names]
        ours = likeness.pop(source)
        if ours > max(likeness):
            return "own"
        folders = set(telling_folders(file.name)) - stated - self.names[source]
        return "foreign" if any(folders & own for own in self.names) else "unknown"


@lru_cache(maxsize=256)
def _words(names: frozenset[str]) -> frozenset[str]:
    return frozenset(_telling(_WORD.findall(" ".join(names))))


def _with_judged_pictures(labels: Labels, judge: Judge, log: Log) -> Labels:
    judged = {search: search and search.judged_by(judge) for search in distinct(labels.pictures.search)}
    found = find_pictures(
        labels.with_pictures(search=objects([judged[search] for search in labels.pictures.search])), log
    )
    missing = ~found.pictures.picture.present
    if missing.any():
        unjudged = places_of(labels)
        cause = "the file of this name lies in a folder that is named after another source, so it was not taken"
        passed = missing & unjudged.present
        found.flag_pictures(log, "ambiguous-picture", passed, lambda row: unjudged[row].where, cause=cause, cure=_CURE)
    return found


def _without_contested(sources: list[Labels], owners: _Owners, log: Log) -> list[Labels]:
    """A file that fits several sources is the picture of at most one, unless they label the same pictures."""
    takers: dict[str, dict[int, int]] = defaultdict(dict)  # the row of each source that has found the file
    for i, labels in enumerate(sources):
        for row, file in enumerate(labels.pictures.picture):
            if file and file.store.named:
                takers[file.where][i] = row
    contests = [rows for rows in takers.values() if len(rows) > 1]
    if not contests or _mostly_agree(sources, contests):
        return sources
    settled = []
    for i, labels in enumerate(sources):
        contested = [rows[i] for rows in contests if i in rows]
        settled.append(_without_unless_own(labels, contested, partial(owners.standing, i), log))
    return settled


def _mostly_agree(sources: list[Labels], contests: list[dict[int, int]]) -> bool:
    """Whether the sources read some of the same words in most of these pictures."""
    texts = [labels.grouped(labels.regions.text.replaced(~labels.regions.cared, None).tolist()) for labels in sources]
    agreeing = []
    for rows in contests:
        words = [set(filter(None, texts[i][row])) for i, row in rows.items()]
        if all(words):
            agreeing.append(bool(set.intersection(*words)))
    return 2 * sum(agreeing) > len(agreeing)


def _without_unless_own(labels: Labels, rows: list[int], judge: Judge, log: Log) -> Labels:
    """The pictures in these rows lose their files, unless the folders show that those are this source's."""
    places = list(labels.pictures.picture)
    lost = np.zeros(len(places), bool)
    lost[[row for row in rows if judge("", places[row]) != "own"]] = True
    cause = "another source has a picture of this name, and there is one file for both, so it was not taken"
    labels.flag_pictures(log, "ambiguous-picture", lost, lambda row: places[row].where, cause=cause, cure=_CURE)
    return labels.with_pictures(picture=[None if gone else file for file, gone in zip(places, lost, strict=True)])
