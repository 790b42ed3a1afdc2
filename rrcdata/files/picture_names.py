"""What labels call their pictures.

This is a part of the search for pictures, whose steps `locating` lists.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from rrcdata.core.columns import Texts
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, folded, folder_of, id_of, relative_name
from rrcdata.core.labels import Pictures
from rrcdata.core.name_columns import in_telling_folders
from rrcdata.files.picture_index import PictureIndex, key_of
from rrcdata.files.picture_sets import may_have_rivals

Rows = Callable[[], Iterable[Pictures]]
_INNER_SUFFIX = re.compile(rf"({PICTURE_SUFFIX})\.\w+$")
_TELLING_NAME = re.compile(rf"{_INNER_SUFFIX.pattern}|(?i:[-_]labels)")


class Wanted(NamedTuple):
    """A picture as one row asks for it."""

    name: str
    is_stem: bool = False  # the picture's extension comes after all of this name, even if that ends in one
    label_file: str | None = None

    def likely_keys(self) -> list[str]:
        """The index's keys that it may have, likeliest first."""
        key = key_of(self.name)
        if not self.is_stem:
            return [key]
        whole = folded(base_name(self.name))
        return [key] if whole == key else [whole, key]


def wanted_pictures(pictures: Pictures) -> Iterator[Wanted]:
    for picture_id, name, file in zip(pictures.id, pictures.file_name, pictures.file, strict=True):
        if not name:
            yield Wanted(picture_id + _inner_suffix(picture_id, file), True, file)
        else:
            # An id keeps an extension where it came from a label file's name, as of a.png.txt beside a.txt.
            yield Wanted(name, name == picture_id or _is_named_after(base_name(name), file), file)


def plain_file_names(pictures: Pictures, extension: str | None, *, in_one_folder: bool) -> Texts:
    """The file names that can mean nothing but the file of that path, if there is one. The others are null.

    `extension` is that of all the files, if they have the same, and `in_one_folder` says that they lie together.
    """
    names = pictures.file_name.or_else(pictures.id.between("", extension)) if extension else pictures.file_name
    if names.all_null:
        return names
    telling = Texts.for_each(pictures.file, _telling_name)
    doubtful = (names == pictures.id) | telling.where(_INNER_SUFFIX.search)
    contested = telling.where(lambda name: may_have_rivals(name, in_one_folder=in_one_folder))
    if contested.any():
        doubtful |= contested & ~in_telling_folders(names)
    return names.replaced(doubtful, None)


def _telling_name(label_file: str | None) -> str | None:
    """A label file's base name, if that may tell of its picture or of its set."""
    name = base_name(label_file or "")
    return name.encode(errors="replace").decode() if _TELLING_NAME.search(name) else None


def _is_named_after(base: str, label_file: str | None) -> bool:
    """A text file for one picture states no file name, so its reader took the one in the file's own."""
    return label_file is not None and label_file.endswith((f"{base}.txt", f"{base}.TXT", f"{base}.gt"))


def _inner_suffix(picture_id: str, label_file: str | None) -> str:
    """The id of a.jpg.txt is `a`, but its picture may be a.jpg.jpg."""
    inner = _INNER_SUFFIX.search(label_file[-12:]) if label_file else None
    if label_file and inner and base_name(id_of(label_file)) == base_name(picture_id):
        return inner[1]
    return ""


class LabelledNames:
    """The names of all of a source's pictures. A name can be judged unique only among them all."""

    def __init__(self, rows: Rows, index: PictureIndex) -> None:
        self._rows = rows
        self._index = index

    def is_shared(self, name: str) -> bool:
        """Whether the labels have this base name in more than one folder."""
        return bool(self._shared_keys) and key_of(name) in self._shared_keys

    def stand_ins(self, wanted: Wanted) -> list[str]:
        """The keys of the pictures that may go by this name, and that no other labels have as good a claim to."""
        keys = self._index.other_keys(wanted.name)
        return [key for key in keys if self._claims.get(key, set()) <= {wanted.likely_keys()[0]}]

    @cached_property
    def _shared_keys(self) -> set[str]:
        if len(named_folders(self._rows())) < 2:
            return set()
        folders: dict[str, str] = {}
        shared = set()
        stated = chain.from_iterable(map(_stated_names, self._rows()))
        for name in filter(self._index.may_have, map(relative_name, stated)):
            folder = folder_of(name)
            if folders.setdefault(key_of(name), folder) != folder:
                shared.add(key_of(name))
        return shared

    @cached_property
    def _claims(self) -> dict[str, set[str]]:
        """For each key, the base names under which the labels ask for it."""
        claims: dict[str, set[str]] = {}
        for wanted in chain.from_iterable(map(wanted_pictures, self._rows())):
            if not wanted.is_stem and not self._index.may_have(wanted.name):
                continue
            likely = wanted.likely_keys()
            own = [key for key in likely if self._index.with_key(key)][:1]
            for key in own or self._index.other_keys(wanted.name):
                claims.setdefault(key, set()).add(likely[0])
        return claims


def named_folders(rows: Iterable[Pictures]) -> set[str]:
    stated: set[str] = set()
    for names in map(_stated_names, rows):
        windows = names.contains("\\")
        names = names.changed(windows, (name.replace("\\", "/") for name in names[windows]))
        stated.update(names.cut("/", from_end=True)[0].distinct())
    # Each folder is made relative once, with a stand-in for the base name.
    return {folder_of(relative_name(f"{folder}/_")) for folder in stated}


def _stated_names(pictures: Pictures) -> Texts:
    return pictures.file_name.replaced(pictures.file_name.sizes() == 0, pictures.id)
