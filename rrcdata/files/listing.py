"""The names of a source's files. Those of its pictures are kept packed, since there may be millions."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import compress

from rrcdata.core.batching import chunks
from rrcdata.core.ids import is_picture

_PACKED_AT_ONCE = 1 << 16
_SEPARATOR = "\ud800"  # half a character, which no name has


class PackedNames:
    """A list that can only grow and be gone through."""

    def __init__(self) -> None:
        self._count = 0
        self._packed: list[bytes] = []
        self._latest: list[str] = []  # most sources have no more than these

    def extend(self, names: list[str]) -> None:
        self._count += len(names)
        self._latest += names
        if len(self._latest) >= _PACKED_AT_ONCE:
            self._packed.append(zlib.compress(_SEPARATOR.join(self._latest).encode(errors="surrogatepass"), 1))
            self._latest = []

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        for packed in self._packed:
            yield from zlib.decompress(packed).decode(errors="surrogatepass").split(_SEPARATOR)
        yield from self._latest


class Listing:
    def __init__(self, names: Iterable[str]) -> None:
        self.pictures = PackedNames()
        self.others: list[str] = []
        for chunk in chunks(names, _PACKED_AT_ONCE):
            pictured = list(map(is_picture, chunk))
            self.pictures.extend(list(compress(chunk, pictured)))
            self.others += [name for name, picture in zip(chunk, pictured, strict=True) if not picture]
