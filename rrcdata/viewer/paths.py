"""Pages get shared, and where a file lies on its owner's disk is nobody's business."""

import re
from dataclasses import replace
from pathlib import Path

from rrcdata.core.findings import Finding, Place
from rrcdata.core.labels import Labels

# From a root, a drive or a server up to the last separator. A folder's name may have spaces.
_FOLDERS = re.compile(r"""(?<![^\s'"`(=])(?:[A-Za-z]:)?[/\\]+(?:[^/\\\s'"`][^/\\\n"`;]*[/\\]+)+""")


def source_name(labels: Labels) -> str:
    """The last name of its path, with the one before it unless that is a root or the user's home."""
    if not labels.sources:
        return "a dataset in memory"
    path = Path(labels.sources[0])
    is_private = path.parent == Path(path.anchor) or path.parent == Path.home()
    return _valid((path.name or path.resolve().name) if is_private else f"{path.parent.name}/{path.name}")


def _valid(text: str) -> str:
    """A folder's name may be in an old code page, whose bytes JSON cannot hold."""
    return text.encode(errors="replace").decode()


def without_folders(text: str) -> str:
    """With only the last name of each absolute path."""
    return _valid(_FOLDERS.sub("", text))


def shareable_place(place: Place) -> Place:
    detail = place.detail and without_folders(place.detail)
    return replace(place, file=place.file and _valid(Path(place.file).name), detail=detail)


def shareable_message(finding: Finding) -> str:
    places = map(shareable_place, finding.places)
    cause = without_folders(finding.cause)
    return replace(finding, places=tuple(places), cause=cause, cure=without_folders(finding.cure)).message
