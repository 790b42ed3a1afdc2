"""The names of a source's files. Those of its pictures are kept packed, since there may be millions."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import islice

from rrcdata.core import limits
from rrcdata.core.ids import PICTURE_SUFFIXES

_SEPARATOR = "\ud800"  # half a character, which no name has


def is_picture(name: str) -> bool:
    return name[-6:].lower().endswith(PICTURE_SUFFIXES)


class Listing:
    def __init__(self, names: Iterable[str]) -> None:
        self.others: list[str] = []
        self.picture_count = 0
        self._packed: list[bytes] = []
        self._latest: list[str] = []  # most sources have no more than these
        remaining = iter(names)
        while chunk := list(islice(remaining, limits.BATCH_PICTURES)):
            self._add(chunk)

    def _add(self, names: list[str]) -> None:
        for name in names:
            if is_picture(name):
                self._latest.append(name)
                self.picture_count += 1
            else:
                self.others.append(name)
        if len(self._latest) > 2 * limits.BATCH_PICTURES:
            self._packed.append(zlib.compress(_SEPARATOR.join(self._latest).encode(errors="surrogatepass"), 1))
            self._latest = []

    def pictures(self) -> Iterator[str]:
        for packed in self._packed:
            yield from zlib.decompress(packed).decode(errors="surrogatepass").split(_SEPARATOR)
        yield from self._latest
