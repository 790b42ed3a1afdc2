"""Listing the picture files that a search chooses from.

This is a part of the search for pictures, whose steps `locating` lists.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from rrcdata.core.findings import Place
from rrcdata.core.ids import PICTURE_FOLDERS, folder_of, is_picture
from rrcdata.core.places import PictureFile
from rrcdata.files.links import is_picture_folder, may_be_folder
from rrcdata.files.picture_index import PictureIndex
from rrcdata.files.picture_names import Rows, named_folders
from rrcdata.files.picture_sets import is_of_set, set_of_labels
from rrcdata.files.source import Source, is_archive
from rrcdata.files.stores import BrokenLinks, PictureFolder


def in_named_folders(sources: list[Source]) -> Iterable[PictureFile]:
    files = (file for source in sources for file in all_of(source, named=True))
    if len(sources) == 1:
        return files
    real = {source.store.shown: os.path.realpath(source.store.root) for source in sources}
    # One folder may lie inside another.
    return {os.path.join(real[file.store.shown], *file.name.split("/")): file for file in files}.values()


def all_of(source: Source, *, named: bool) -> Iterator[PictureFile]:
    return listed(replace(source.store, named=named), source.listing.pictures, source.broken_links)


def listed(store: PictureFolder, names: Iterable[str], broken_links: Iterable[str]) -> Iterator[PictureFile]:
    """A link that leads nowhere keeps its name, so that no namesake is taken in its place."""
    yield from (PictureFile(store, name) for name in names)
    links = BrokenLinks(store.shown, store.root, named=store.named)
    for name in broken_links:
        if is_picture(name):
            yield PictureFile(links, name)
        elif (store.named or is_picture_folder(name)) and may_be_folder(os.path.join(store.root, name), name):
            yield PictureFile(links, name + "/")


def linked_folders(index: PictureIndex) -> list[Place]:
    """The links that lead nowhere and may stand for folders of pictures. They are listed as files without a name."""
    nameless = index.with_key("")
    return [file.store.place(file.name.rstrip("/")) for file in nameless if isinstance(file.store, BrokenLinks)]


def around(home: PictureFolder, label_file: str, encoding: str | None, rows: Rows) -> Iterator[PictureFile]:
    """A label file may lie in a home folder, so only the places that the labels or custom point to are searched."""
    folder = Path(home.root)
    has_more = any(not entry.is_file() or entry.name.endswith(".zip") for entry in _entries(folder))
    named = {"", *named_folders(rows())} if has_more else {""}  # that takes a pass over all the rows
    for inner in sorted(named):
        yield from _directly_in(home, inner)

    own_set = set_of_labels(label_file)
    of_set = [entry.name for entry in _entries(folder) if is_of_set(entry.name, own_set)] if own_set else []
    of_set += _named_after(folder, named)
    for inner in dict.fromkeys([*PICTURE_FOLDERS, *of_set]):
        if (folder / inner).is_dir():
            yield from _below(home, inner, without=named)
    for packed in dict.fromkeys(of_set):
        path = folder / packed
        if "images" in packed and is_archive(path) and not path.with_suffix("").is_dir():
            yield from all_of(Source(path, encoding), named=False)


def _directly_in(home: PictureFolder, inner: str) -> Iterator[PictureFile]:
    entries = {f"{inner}/{entry.name}".lstrip("/"): entry for entry in _entries(Path(home.root, inner))}
    links = {name for name, entry in entries.items() if entry.is_symlink() and not os.path.exists(entry.path)}
    names = (name for name in entries if name not in links and is_picture(name))
    return listed(home, names, links)


def _below(home: PictureFolder, inner: str, *, without: set[str]) -> Iterator[PictureFile]:
    """The pictures at any depth of a folder, except those that lie directly in one of the folders `without`."""

    def from_home(names: Iterable[str]) -> Iterator[str]:
        paths = (f"{inner}/{name}" for name in names)
        return (path for path in paths if folder_of(path) not in without)

    source = Source(Path(home.root, inner))
    return listed(home, from_home(source.listing.pictures), from_home(source.broken_links))


def _named_after(folder: Path, stated: set[str]) -> list[str]:
    """TextOCR's labels say train/, and its pictures are in train_images/, which comes in train_val_images.zip."""
    names = sorted(entry.name for entry in _entries(folder) if "_images" in entry.name)
    found = []
    absent_folders = (inner for inner in stated if names and inner and not (folder / inner).is_dir())
    for absent in absent_folders:
        plain = f"{absent}_images"
        found += [plain] if plain in names else [name for name in names if is_of_set(name, absent)]
    return found


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    return list(os.scandir(folder)) if os.path.isdir(folder) else []
