"""The pictures that lie just where the labels say. That is the rule in large sets, and needs no index of names."""

from collections.abc import Iterable, Iterator
from itertools import islice

from rrcdata.core.columns import Texts
from rrcdata.core.ids import folders_above
from rrcdata.core.name_columns import relative_names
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
        self._shared: list[str] = []  # the folder that all the files are in, once there are any
        self._hashes = sorted_hashes(self._chunks(iter(files)))

    def _chunks(self, files: Iterator[PictureFile]) -> Iterator[Texts]:
        while chunk := list(islice(files, _CHUNK)):
            self.count += len(chunk)
            self.stores |= dict.fromkeys({id(file.store): file.store for file in chunk}.values())
            names = [file.name for file in chunk if not isinstance(file.store, BrokenLinks)]
            self._shared = [common_folder(self._shared + names)] if names else self._shared
            yield Texts.of(name for name in names if name.isprintable())  # Arrow takes no bytes that are not UTF-8

    def found(self, names: Texts) -> PictureFiles:
        """The files of exactly these paths, counted from the store or from a folder that all its pictures are in.

        Among several stores, a path alone settles nothing.
        """
        found = Texts.repeat(None, len(names))
        homes = [store for store in self.stores if not isinstance(store, BrokenLinks)]
        if len(homes) != 1 or names.all_null:
            return PictureFiles.within(None, found)
        relative = names.changed(names.present, relative_names(names[names.present]))
        for folder in folders_above(self._shared[0]):
            wanted = relative.present & ~found.present
            if not wanted.any() or not folder.isprintable():
                break
            paths = relative.between(folder) if folder else relative
            found = found.replaced(wanted & among(paths, self._hashes), paths)
        return PictureFiles.within(None if found.all_null else homes[0], found)
