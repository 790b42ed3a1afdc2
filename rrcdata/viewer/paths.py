"""Pages get shared, and where a file lies on its owner's disk is nobody's business."""

import os
import re
from dataclasses import replace
from pathlib import Path

from rrcdata.core.findings import Finding, Place
from rrcdata.core.labels import Labels

_WORD_START = re.compile(r"""(?<![^\s'"`(=])(?=\S)""")
_SEPARATOR = re.compile(r"[/\\](?=.)")
# From a root, a drive, a server or `~` up to the last separator. A folder's name may have spaces, but no comma.
_ABSOLUTE = re.compile(r"""(?:[A-Za-z]:|~)?[/\\]+(?:[^/\\\s'"`][^/\\\n"`;,]*[/\\]+)+(?=\S)""")
_HOMES = ("home", "Users")  # the folders in these are named after people


def source_name(labels: Labels) -> str:
    """The last name of its path, with the one before it unless that is a root or somebody's home."""
    if not labels.sources:
        return "a dataset in memory"
    path = Path(labels.sources[0])
    whole = Path(os.path.abspath(path))
    home = Path(os.path.expanduser("~"))  # Path.home() fails for a user who has none, as in some containers
    is_private = whole.parent == home or whole.parent.parent.name in _HOMES
    folder = "" if is_private or path.parent.name == ".." else path.parent.name
    return _valid(f"{folder}/{whole.name}" if folder else whole.name)


def _valid(text: str) -> str:
    """A folder's name may be in an old code page, whose bytes JSON cannot hold."""
    return text.encode(errors="replace").decode()


def without_folders(text: str) -> str:
    """With only the last name of each path in it."""
    if not _SEPARATOR.search(text):
        return _valid(text)
    kept = []
    done = 0
    for word in _WORD_START.finditer(text):
        if word.start() >= done:
            kept.append(text[done : word.start()])
            done = _end_of_folders(text, word.start())
    return _valid("".join(kept) + text[done:])


def _end_of_folders(text: str, start: int) -> int:
    """A path is known by its form or, if it is relative or has odd names, by being on this disk."""
    absolute = _ABSOLUTE.match(text, start)
    end = absolute.end() if absolute else start
    if text.startswith(("//", "\\\\"), start):  # to look for it would be to call another machine
        return end
    for separator in _SEPARATOR.finditer(text, start + 1):
        if not os.path.isdir(text[start : separator.end()]):
            break
        end = max(end, separator.end())
    return end


def shareable_place(place: Place) -> Place:
    detail = place.detail and without_folders(place.detail)
    return replace(place, file=place.file and _valid(Path(place.file).name), detail=detail)


def shareable_message(finding: Finding) -> str:
    places = tuple(map(shareable_place, finding.places))
    cause = without_folders(finding.cause)
    return replace(finding, places=places, cause=cause, cure=without_folders(finding.cure)).message
