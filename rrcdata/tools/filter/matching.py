"""For each of many pictures, the most similar of some others. It judges as `duplicates` does, on arrays."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import Ints, Mask
from rrcdata.tools.alike import same_strokes
from rrcdata.tools.fingerprints import STROKE_BYTES, Fingerprint, count_bits, near_pairs

Prints = NDArray[np.void]  # a record for each picture
NONE = -1
_RECORD = np.dtype(
    [
        ("digest", "S32"),
        ("blank", bool),
        ("looks", np.uint64),
        ("crop", bool),
        ("strokes", np.uint8, STROKE_BYTES),
        ("length", np.int64),
    ]
)
_CROPS_AT_ONCE = 1 << 13


def packed(prints: Iterable[Fingerprint]) -> Prints:
    return np.fromiter(map(_record, prints), _RECORD)


def _record(fingerprint: Fingerprint) -> tuple[object, ...]:
    digest, looks, strokes, length = fingerprint
    pixels = 0 if strokes is None else np.frombuffer(strokes, np.uint8)
    return digest, looks is None, looks or 0, strokes is not None, pixels, length


class Matcher:
    def __init__(self, known: Prints, distance: int) -> None:
        self._known = known
        self._distance = distance
        self._digests, self._distinct = np.unique(known["digest"], return_index=True)
        self._hashed = np.sort(self._distinct[~known["blank"][self._distinct]])

    def matches(self, prints: Prints) -> tuple[Ints, Mask]:
        """The position of the known picture that each is most like, or NONE; and whether the two are identical."""
        nearest = np.searchsorted(self._digests, prints["digest"]).clip(max=len(self._digests) - 1)
        identical: Mask = self._digests[nearest] == prints["digest"]
        alike = self._most_alike(prints, np.flatnonzero(~identical & ~prints["blank"]))
        return np.where(identical, self._distinct[nearest], alike), identical

    def _most_alike(self, prints: Prints, rows: Ints) -> Ints:
        """The one with the nearest hash, and of several the first."""
        count = len(self._known)
        worst = count * (self._distance + 1)
        ranks = np.full(len(prints), worst)
        for ours, theirs in self._alike_pairs(prints, rows):
            bits = count_bits(prints["looks"][ours] ^ self._known["looks"][theirs])
            np.minimum.at(ranks, ours, bits * count + theirs)
        nearest: Ints = np.where(ranks < worst, ranks % count, NONE)
        return nearest

    def _alike_pairs(self, prints: Prints, rows: Ints) -> Iterator[tuple[Ints, Ints]]:
        known = self._known
        for own, other in near_pairs(prints["looks"][rows], known["looks"][self._hashed], self._distance):
            for start in range(0, len(own), _CROPS_AT_ONCE):
                ours = rows[own[start : start + _CROPS_AT_ONCE]]
                theirs = self._hashed[other[start : start + _CROPS_AT_ONCE]]
                crops = prints["crop"][ours] & known["crop"][theirs]
                strokes = prints["strokes"][ours], known["strokes"][theirs]
                alike = ~crops | same_strokes(*strokes, prints["length"][ours], known["length"][theirs])
                yield ours[alike], theirs[alike]
