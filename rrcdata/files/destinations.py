"""Whether a result may be written at a place: never over an input, and over anything else only with `force`."""

import os
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from rrcdata.core.findings import Place, refusal
from rrcdata.core.ids import folder_of
from rrcdata.files.committing import SCRATCH
from rrcdata.files.source import StrPath


class Guard:
    """Refuses the destinations of one command that must not be replaced."""

    def __init__(self, sources: Iterable[str], *, force: bool) -> None:
        self._sources = sources
        self._force = force

    @cached_property
    def _identities(self) -> set[object]:
        """There may be millions of sources, and they matter only if a destination exists."""
        return set(map(_identity, set(self._sources))) - {None}

    def is_source(self, path: StrPath) -> bool:
        return _identity(path) in self._identities

    def is_in_place(self, place: Path, original: str) -> bool:
        """With `force`, a link to the original does not count: it belongs to the old result, and goes with that."""
        return place.is_file() and place.samefile(original) and not (self._force and place.is_symlink())

    def check(self, destination: StrPath, *, folder: bool) -> None:
        """`folder` says whether the result is a folder or a file."""
        path = Path(destination)
        place = Place(os.fspath(destination))
        if not os.path.lexists(path):
            return
        if self.is_source(path):
            raise refusal("destination-is-source", place)
        if path.is_dir() != folder:
            cause = f"the destination exists and is {'not ' if folder else ''}a folder"
            raise refusal("destination-exists", place, cause=cause, cure="Choose another, or remove it first.")
        if not folder and _is_device(path):
            cause = "the destination is a device or a pipe"
            raise refusal("destination-exists", place, cause=cause, cure="Name a file.")
        if not self._force and not (folder and _is_empty(path)):
            raise refusal("destination-exists", place)

    def check_files(self, root: Path, names: Collection[str]) -> None:
        """Check each file that is to be put into an existing folder."""
        real_root = root.resolve()
        for folder in set(map(folder_of, names)):
            if not (root / folder).resolve().is_relative_to(real_root):
                raise refusal("unsafe-path", Place(str(root / folder)), cause="a link leads out of the destination")
        for name in names:
            path = root / name
            # Replacing a link leaves the file that it points to alone.
            replaces_link = self._force and os.path.islink(path) and not _is_device(path)
            if not replaces_link:
                self.check(path, folder=False)


def _is_empty(folder: Path) -> bool:
    """Folders of waiting files do not count."""
    return all(name.startswith(SCRATCH) for name in os.listdir(folder))


def _is_device(path: Path) -> bool:
    """/dev/stdout is a link to a pipe, to a terminal, or to whatever file the output was sent to."""
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or (path.is_symlink() and _identity(path) in map(_identity, (0, 1, 2)))


def _identity(path: StrPath | int) -> object:
    """What all the names of one file have in common; None if there is no such file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
