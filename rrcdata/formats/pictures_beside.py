"""For formats whose label file is named after its picture, and lies beside it."""

import os
from collections import defaultdict
from functools import cached_property

from rrcdata.core.ids import is_picture
from rrcdata.files.source import Source


def without_suffix(name: str) -> str:
    """A file's name less its last extension only: `eng.arial.exp0.box` is `eng.arial.exp0`."""
    return name.rpartition(".")[0] if "." in name.rpartition("/")[2] else name


def names_at_hand(source: Source) -> list[str]:
    """List the files of a source or, for a single label file, those of its folder, in sorted order."""
    return sorted(os.listdir(source.path.parent) if source.is_file else source.names)


class PicturesBeside:
    """The pictures of a source or, for a single label file, of its folder. `Source.picture` takes their names."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def named(self, stem: str) -> list[str]:
        """Those with this path before their extension, or in all. Letter case counts only where it tells them apart."""
        alike = self._by_stem.get(stem.casefold(), [])
        if not alike and is_picture(stem):
            alike = self._by_stem.get(without_suffix(stem).casefold(), [])
            alike = [name for name in alike if name.casefold() == stem.casefold()]
        return [name for name in alike if name.startswith(stem)] or alike

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for name in names_at_hand(self._source):
            if is_picture(name):
                by_stem[without_suffix(name).casefold()].append(name)
        return by_stem
