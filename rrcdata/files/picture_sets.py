"""Sets of pictures that lie side by side and number their files alike, of which some labels mean just one.

This is a part of the search for pictures, whose steps `locating` lists.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Literal

from rrcdata.core.ids import base_name, folder_of, telling_folders
from rrcdata.core.places import PictureFile
from rrcdata.files.picture_index import PictureIndex, with_root

Standing = Literal["own", "unknown", "foreign"]
Judge = Callable[[str, PictureFile], Standing]  # of a file, for the labels that name a picture so

_LABELS = re.compile(r"(.+?)[-_]labels(?![a-z])")
_IMAGES = re.compile(r"(.+?)[-_]images(?![a-z])")
_LSVT_SETS = {"train_full", "train_weak"}


def narrowed(name: str, files: list[PictureFile], judges: Iterable[Judge]) -> list[PictureFile]:
    """The files of the labels' own set or, failing those, the files that are of no other."""
    for judge in judges:
        own = [file for file in files if judge(name, file) == "own"]
        files = own or [file for file in files if judge(name, file) == "unknown"]
    return files


@lru_cache(maxsize=16)  # a list asks once for each of its lines
def set_of_labels(label_file: str | None) -> str | None:
    """`train_full` for train_full_labels.json."""
    match = _LABELS.match(base_name((label_file or "").replace("\\", "/")).casefold())
    return match[1] if match else None


def may_have_rivals(label_file: str, *, in_one_folder: bool) -> bool:
    """Whether a `NamedSet` could turn a file down. Where all lie in one folder, only that of LSVT can."""
    name = set_of_labels(label_file)
    return name in _LSVT_SETS if in_one_folder else name is not None


def is_of_set(folder: str, name: str) -> bool:
    """Whether a folder's name begins with the set's. `set10` does not begin with `set1`."""
    folder = folder.casefold()
    return folder.startswith(name) and not folder[len(name) :].removeprefix("images")[:1].isalnum()


class NamedSet:
    """Judges for a label file that is named after the folders of its pictures, as LSVT's are."""

    def __init__(self, name: str, index: PictureIndex) -> None:
        self._name = name
        self._index = index
        self._sets: dict[tuple[object, str], str] = {}

    def __call__(self, name: str, file: PictureFile) -> Standing:
        if telling_folders(name):  # the labels say themselves where it is
            return "unknown"
        its_set = self._set_of(file)
        if its_set == self._name:
            return "own"
        return "foreign" if its_set in self._rivals else "unknown"

    def _set_of(self, file: PictureFile) -> str:
        """Empty for a file that lies in no folder of its own."""
        key = file.store, folder_of(file.name)
        if key not in self._sets:
            self._sets[key] = self._set_named(telling_folders(with_root(file))) or "/".join(telling_folders(file.name))
        return self._sets[key]

    def _set_named(self, folders: tuple[str, ...]) -> str | None:
        for folder in reversed(folders):
            if is_of_set(folder, self._name):
                return self._name
            if match := _IMAGES.match(folder):
                return match[1]
        return None

    @cached_property
    def _rivals(self) -> set[str]:
        """The sets that have a picture of the same name as this one has. Their other names mean other pictures too."""
        rivals = set(_LSVT_SETS) if self._name in _LSVT_SETS else set()
        for files in self._index.namesakes():
            sets = set(map(self._set_of, files))
            if self._name in sets:
                rivals |= sets
        return rivals - {""}
