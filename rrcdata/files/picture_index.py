"""Which of the files in some folders is the picture of a given name.

This is a part of the search for pictures, whose steps `locating` lists.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, takewhile

from rrcdata.core.ids import (
    PICTURE_SUFFIXES,
    base_name,
    folded,
    id_of,
    is_number,
    number_after_letters,
    telling_folders,
)
from rrcdata.core.places import PictureFile, Store
from rrcdata.files.stores import OnDisk

Folders = tuple[str, ...]


@lru_cache(maxsize=4)  # each step of a search asks for the same name
def key_of(name: str) -> str:
    """A base name without its extension, its prefix and its letter case."""
    return folded(id_of(base_name(name)))


def _short_name(key: str) -> str | None:
    """What else labels may call a picture: `7` for im0007.jpg, and `a` for a.jpg.jpg."""
    if key.endswith(PICTURE_SUFFIXES):
        return _as_short_name(key.rpartition(".")[0])
    return number_after_letters(key)


def _as_short_name(key: str) -> str:
    return (key.lstrip("0") or "0") if is_number(key) else key


def may_be_called(stated: str, found: str) -> bool:
    """Whether labels that state one base name may mean the file of the other."""
    return key_of(stated) == key_of(found) or _as_short_name(key_of(stated)) == _short_name(key_of(found))


def with_like_keys(files: Iterable[PictureFile], keys: Iterable[str]) -> Iterator[PictureFile]:
    """The files that labels may mean by one of these keys, and the links that may stand for folders."""
    wanted = {"", *chain.from_iterable((key, _as_short_name(key)) for key in keys)}
    for file in files:
        key = key_of(file.name)
        if key in wanted or _short_name(key) in wanted:
            yield file


class PictureIndex:
    """A look-up costs the same however many folders have a picture of that name."""

    def __init__(self, files: Iterable[PictureFile]) -> None:
        self._by_key: dict[str, list[PictureFile]] = {}
        for file in files:
            self._by_key.setdefault(key_of(file.name), []).append(file)
        self._namesakes: dict[str, _Namesakes] = {}

    def with_key(self, key: str) -> list[PictureFile]:
        return self._by_key.get(key, [])

    def may_have(self, name: str) -> bool:
        """Whether any picture has this file name, or may go by it."""
        key = key_of(name)
        return key in self._by_key or _as_short_name(key) in self._by_short_name

    def namesakes(self) -> Iterator[list[PictureFile]]:
        """The files of each key that has several."""
        return (files for files in self._by_key.values() if len(files) > 1)

    def other_keys(self, name: str) -> list[str]:
        """The keys of the pictures that do not have this name, but may go by it."""
        key = key_of(name)
        others = [other for other in self._by_short_name.get(_as_short_name(key), ()) if other != key]
        whole = folded(base_name(name))
        return [whole] if whole in others else others

    @cached_property
    def _by_short_name(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in self._by_key:
            if short := _short_name(key):
                keys.setdefault(short, []).append(key)
        return keys

    def fitting(self, name: str, key: str, is_shared: Callable[[], bool]) -> list[PictureFile]:
        """The files of a key that the folders of this name allow.

        `is_shared` says whether the labels have pictures of that name in several folders.
        """
        files = self.with_key(key)
        if not files or (len(files) == 1 and files[0].name == name):
            return files
        if "/" in name:
            return self._in_folders(name, key) or self._loose(name, key, is_shared)
        return [file for file in files if not telling_folders(file.name)] if is_shared() else files

    def _in_folders(self, name: str, key: str) -> list[PictureFile]:
        """The files whose path ends in the name's folders or, failing that, in the most of them that it has."""
        namesakes = self._namesakes_of(key)
        folders = telling_folders(name)
        if files := namesakes.exactly_in.get(folders) or namesakes.ending_in.get(folders):
            return files
        for start in range(1, len(folders)):
            if files := namesakes.exactly_in.get(folders[start:]):
                return files
        if not folders:
            return []
        return namesakes.ending_in.get((*folders[:-1], f"{folders[-1]}_images"), [])  # as in TextOCR

    def _loose(self, name: str, key: str, is_shared: Callable[[], bool]) -> list[PictureFile]:
        """By base name alone, where one of the two paths names no folder."""
        folders = telling_folders(name)
        files = self._namesakes_of(key).exactly_in.get((), []) if folders else self.with_key(key)
        if folders and folders[-1] in self._named_folders:
            # With --images train --images val, val/1.jpg is not in train. It may well be in val_part2.
            files = [file for file in files if folders[-1] in _folder_name(file.store)]
        return [] if not files or is_shared() else files

    @cached_property
    def _named_folders(self) -> set[str]:
        """What the folders that the user named are called."""
        return set(map(_folder_name, {file.store for files in self._by_key.values() for file in files}))

    def _namesakes_of(self, key: str) -> "_Namesakes":
        files = self.with_key(key)
        if len(files) == 1:  # keeping these would only take memory
            return _Namesakes(files)
        if key not in self._namesakes:
            self._namesakes[key] = _Namesakes(files)
        return self._namesakes[key]


class _Namesakes:
    """The files of one base name, by their folders."""

    def __init__(self, files: list[PictureFile]) -> None:
        self.exactly_in: defaultdict[Folders, list[PictureFile]] = defaultdict(list)
        self.ending_in: defaultdict[Folders, list[PictureFile]] = defaultdict(list)
        for file in files:
            self.exactly_in[telling_folders(file.name)].append(file)
            folders = telling_folders(with_root(file))
            for start in range(len(folders)):
                self.ending_in[folders[start:]].append(file)


def _folder_name(store: Store) -> str:
    """What a folder that the user named is called; empty for any other."""
    return "".join(telling_folders(with_root(PictureFile(store)))[-1:])


def with_root(file: PictureFile) -> str:
    """With `--images train --images test`, the names of those folders tell `train/1.jpg` from `test/1.jpg`."""
    if isinstance(file.store, OnDisk) and file.store.named:
        folders = file.store.root.replace("\\", "/").removesuffix(".zip").split("/")
        return "/".join([*folders[-2:], file.name])
    return file.name


def best_spelled(wanted: str, files: list[PictureFile]) -> list[PictureFile]:
    """Those that agree most with the name in their folders, and then in their extension and letter case."""
    if len(files) < 2:
        return files
    our_folders = _folders_outwards(wanted)
    our_base = base_name(wanted)

    def agreement(name: str) -> tuple[int, ...]:
        folders = _folders_outwards(name)
        base = base_name(name)
        shared = sum(takewhile(bool, map(str.__eq__, our_folders, folders)))
        return name == wanted, shared, base == our_base, id_of(base) == id_of(our_base), folders == our_folders

    best = max(agreement(file.name) for file in files)
    return [file for file in files if agreement(file.name) == best]


def _folders_outwards(name: str) -> list[str]:
    """`["b", "a"]` for a/B/c.jpg."""
    return name.casefold().split("/")[-2::-1]
