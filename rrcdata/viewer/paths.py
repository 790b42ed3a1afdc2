"""Pages get shared, and where a file lies on its owner's disk is nobody's business."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rrcdata.core.findings import Finding, Place
from rrcdata.core.labels import Labels

# From a root, a drive, a server, `..` or `~` up to the last separator. A folder's name may have spaces.
_FOLDERS = re.compile(r"""(?<![^\s'"`(=])(?:[A-Za-z]:|\.\.|~)?[/\\]+(?:[^/\\\s'"`][^/\\\n"`;]*[/\\]+)+""")
_HOMES = ("home", "Users")  # the folders in these are named after people


def source_name(labels: Labels) -> str:
    """The last name of its path, with the one before it unless that is a root or somebody's home."""
    if not labels.sources:
        return "a dataset in memory"
    path = Path(labels.sources[0])
    whole = Path(os.path.abspath(path))
    is_private = whole.parent == Path.home() or whole.parent.parent.name in _HOMES
    folder = "" if is_private or path.parent.name == ".." else path.parent.name
    return _valid(f"{folder}/{whole.name}" if folder else whole.name)


def _valid(text: str) -> str:
    """A folder's name may be in an old code page, whose bytes JSON cannot hold."""
    return text.encode(errors="replace").decode()


def without_folders(text: str, places: Iterable[Place] = ()) -> str:
    """With only the last name of each path. A relative or an odd one is known by the folders of the `places`."""
    folders = {str(folder) for place in places if place.file for folder in Path(place.file).parents if folder.name}
    for folder in sorted(folders, key=len, reverse=True):
        text = re.sub(rf"(?<![\w/\\.]){re.escape(folder + os.sep)}", "", text)
    return _valid(_FOLDERS.sub("", text))


def shareable_place(place: Place) -> Place:
    detail = place.detail and without_folders(place.detail, [place])
    return replace(place, file=place.file and _valid(Path(place.file).name), detail=detail)


def shareable_message(finding: Finding) -> str:
    cause = without_folders(finding.cause, finding.places)
    cure = without_folders(finding.cure, finding.places)
    return replace(finding, places=tuple(map(shareable_place, finding.places)), cause=cause, cure=cure).message
