"""The pictures that lie just where the labels say. That is the rule in large sets, and needs no index of names.

This is a part of the search for pictures, whose steps `locating` lists.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from rrcdata.core.batching import chunks
from rrcdata.core.columns import Texts
from rrcdata.core.ids import folders_above, telling_folders
from rrcdata.core.name_columns import PREFIXED, in_telling_folders, relative_names
from rrcdata.core.places import PictureFile, PictureFiles, Store
from rrcdata.core.repeats import among, sorted_hashes
from rrcdata.files.source import common_folder
from rrcdata.files.stores import BrokenLinks

_CHUNK = 1 << 15


class PicturePaths:
    """Keeps a hash of each file's path, which is eight bytes."""

    def __init__(self, files: Iterable[PictureFile]) -> None:
        self.count = 0
        self.stores: dict[Store, None] = {}
        self._folders: set[str] = set()
        self._extensions: set[str] = set()
        self._prefixed = False  # an id has lost its `gt_`, so it may mean a file that has one
        self._hashes = sorted_hashes(self._paths_of(files))
        self._above_all = folders_above(common_folder([folder and f"{folder}/" for folder in self._folders]))

    def _paths_of(self, files: Iterable[PictureFile]) -> Iterator[Texts]:
        """The paths in columns. Their stores, folders and extensions are noted on the way."""
        for chunk in chunks(files, _CHUNK):
            self.count += len(chunk)
            self.stores |= dict.fromkeys({id(file.store): file.store for file in chunk}.values())
            # Arrow takes no name that is not UTF-8. Such a one gets a question mark here, and is left to the index.
            paths = Texts.of(file.name.encode(errors="replace").decode() for file in chunk)
            self._folders.update(paths.cut("/", from_end=True)[0].distinct())
            self._extensions.update(paths.cut(".", from_end=True)[1].distinct())
            self._prefixed |= bool(paths.matches(PREFIXED).any())
            exists = np.array([not isinstance(file.store, BrokenLinks) for file in chunk])
            yield paths[exists & ~paths.contains("?")]

    @property
    def in_one_folder(self) -> bool:
        return len(self._folders) == 1

    @property
    def only_extension(self) -> str | None:
        """If the files lie in one folder and end alike, so that a name without its extension can mean just one."""
        alike = self.in_one_folder and len(self._extensions) == 1 and not self._prefixed
        return f".{min(self._extensions)}" if alike else None

    def found(self, names: Texts, are_of_one_folder: Callable[[], bool]) -> PictureFiles:
        """The files of exactly these paths, counted from the store or from a folder that all its pictures are in.

        `1.png` is `val/1.png` only if all the labels' names `are_of_one_folder`, since another row may have that one.
        Among several stores, a path alone settles nothing.
        """
        found = Texts.repeat(None, len(names))
        homes = [store for store in self.stores if not isinstance(store, BrokenLinks)]
        if len(homes) != 1 or names.all_null:
            return PictureFiles.within(None, found)
        relative = names.changed(names.present, relative_names(names[names.present]))
        for folder in self._above_all:
            wanted = relative.present & ~found.present
            if not wanted.any():
                break
            paths = relative.between(folder) if folder else relative
            wanted &= among(paths, self._hashes)
            bare = wanted & ~in_telling_folders(relative) if telling_folders(folder) else np.zeros_like(wanted)
            if bare.any() and not are_of_one_folder():
                wanted &= ~bare
            found = found.replaced(wanted, paths)
        return PictureFiles.within(None if found.all_null else homes[0], found)
