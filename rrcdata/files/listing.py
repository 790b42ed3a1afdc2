"""The names of a source's files. Those of its pictures are kept packed, since there may be millions."""

import zlib
from collections.abc import Iterable, Iterator

from rrcdata.core.ids import PICTURE_SUFFIXES

_PACKED_AT_ONCE = 1 << 16
_SEPARATOR = "\ud800"  # half a character, which no name has


def is_picture(name: str) -> bool:
    return name[-6:].lower().endswith(PICTURE_SUFFIXES)


class PackedNames:
    """A list that can only grow and be gone through."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self._latest: list[str] = []  # most sources have no more than these

    def append(self, name: str) -> None:
        self._latest.append(name)
        if len(self._latest) == _PACKED_AT_ONCE:
            self._packed.append(zlib.compress(_SEPARATOR.join(self._latest).encode(errors="surrogatepass"), 1))
            self._latest = []

    def __len__(self) -> int:
        return len(self._packed) * _PACKED_AT_ONCE + len(self._latest)

    def __iter__(self) -> Iterator[str]:
        for packed in self._packed:
            yield from zlib.decompress(packed).decode(errors="surrogatepass").split(_SEPARATOR)
        yield from self._latest


class Listing:
    def __init__(self, names: Iterable[str]) -> None:
        self.pictures = PackedNames()
        self.others: list[str] = []
        for name in names:
            if is_picture(name):
                self.pictures.append(name)
            else:
                self.others.append(name)
