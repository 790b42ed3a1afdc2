"""Grouping pictures by their fingerprints. A picture joins a group only if it is like the first, so nothing chains."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.tools.fingerprints import Fingerprint, near_pairs

# How far the strokes of two crops may differ anywhere: in grey levels, or as a share of their contrast.
_LEAST_DIFFERENCE = 10
_SHARE_OF_CONTRAST = 0.12
# A copy that was shrunk to fewer pixels than this has lost strokes, and may differ by up to the larger share.
_SHARP_LENGTH = 72
_SHARE_IF_BLURRED = 0.4


def alike_groups(prints: list[Fingerprint], sources: list[int], distance: int) -> list[list[int]]:
    """The positions of each group's pictures. `sources` says where each picture is from.

    A picture is in two groups only where that is the only way to show a likeness, or a leak between sources.
    """
    likeness = _Likeness(prints, distance)
    groups = [*_identical_blanks(prints), *_round_centres(likeness, len(prints))]
    groups += _left_over(likeness, groups, np.array(sources))
    return sorted(groups)


class _Likeness:
    """Which pictures are alike. Pictures go by their positions in `prints`."""

    def __init__(self, prints: list[Fingerprint], distance: int) -> None:
        self._prints = prints
        with_hash = defaultdict(list)
        for position, fingerprint in enumerate(prints):
            if fingerprint.looks is not None:
                with_hash[fingerprint.looks].append(position)
        self._with_hash = with_hash
        self._near: dict[int, set[int]] = defaultdict(set)
        hashes = np.array(sorted(with_hash), np.uint64)
        for ours, theirs in near_pairs(hashes, hashes, distance):
            apart = ours != theirs
            for first, second in zip(hashes[ours[apart]].tolist(), hashes[theirs[apart]].tolist(), strict=True):
                self._near[first].add(second)
        self._is_crop = np.array([fingerprint.strokes is not None for fingerprint in prints], bool)
        self._lengths = np.array([fingerprint.length for fingerprint in prints])

    def neighbourhoods(self) -> Iterator[tuple[list[int], Ints]]:
        """The pictures of one hash, and those of every hash near it. The hashes with the most neighbours come first."""
        crowded = [looks for looks, own in self._with_hash.items() if len(own) > 1 or looks in self._near]
        for looks in sorted(crowded, key=lambda looks: -len(self._near.get(looks, ()))):
            hashes = [looks, *self._near.get(looks, ())]
            yield self._with_hash[looks], np.sort([i for near in hashes for i in self._with_hash[near]])

    def among(self, position: int, others: Ints) -> Ints:
        """Those of a neighbourhood that are like this picture."""
        others = others[others != position]
        crops = self._is_crop[others] & self._is_crop[position]
        alike = ~crops
        if crops.any():
            alike[crops] = self._same_strokes(position, others[crops])
        chosen: Ints = others[alike]
        return chosen

    def _same_strokes(self, position: int, others: Ints) -> Mask:
        joined = b"".join([self._prints[i].strokes or b"" for i in [position, *others.tolist()]])
        strokes = np.frombuffer(joined, np.uint8).reshape(len(others) + 1, -1)
        return same_strokes(strokes[:1], strokes[1:], self._lengths[[position]], self._lengths[others])


def same_strokes(ours: NDArray[np.uint8], theirs: NDArray[np.uint8], our_lengths: Ints, their_lengths: Ints) -> Mask:
    """For pairs of crops, with a row for each. One side may be a single crop."""
    contrast = np.maximum(np.ptp(ours, axis=1), np.ptp(theirs, axis=1))
    allowed = np.maximum(_shares(our_lengths, their_lengths) * contrast, _LEAST_DIFFERENCE)
    # Half the spread, since a copy that is lighter all over is still a copy.
    same: Mask = np.ptp(theirs.astype(np.int16) - ours, axis=1) / 2 <= allowed
    return same


def _shares(our_lengths: Ints, their_lengths: Ints) -> Floats:
    """The share of their contrast by which each pair of crops may differ."""
    shorter = np.minimum(our_lengths, their_lengths)
    shrunk = shorter < 0.8 * np.maximum(our_lengths, their_lengths)
    blurred = np.clip(_SHARE_OF_CONTRAST * _SHARP_LENGTH / shorter, _SHARE_OF_CONTRAST, _SHARE_IF_BLURRED)
    return np.where(shrunk, blurred, _SHARE_OF_CONTRAST)


def _identical_blanks(prints: list[Fingerprint]) -> list[list[int]]:
    by_digest = defaultdict(list)
    for position, fingerprint in enumerate(prints):
        if fingerprint.looks is None:
            by_digest[fingerprint.digest].append(position)
    return [group for group in by_digest.values() if len(group) > 1]


def _round_centres(likeness: _Likeness, count: int) -> Iterator[list[int]]:
    """Each picture that is still free becomes the centre of a group of all the free ones that are like it."""
    free = np.ones(count, bool)
    for own, near in likeness.neighbourhoods():
        for centre in own:
            if not free[centre]:
                continue
            members = likeness.among(centre, near[free[near]])
            if len(members):
                free[centre] = False
                free[members] = False
                yield [centre, *members.tolist()]


def _left_over(likeness: _Likeness, groups: list[list[int]], sources: Ints) -> Iterator[list[int]]:
    """Pairs for the pictures whose only likes are in others' groups, or whose group hides that they leak."""
    grouped = np.zeros(len(sources), bool)
    across = np.zeros(len(sources), bool)
    for group in groups:
        grouped[group] = True
        across[group] = len(set(sources[group].tolist())) > 1
    for own, near in likeness.neighbourhoods():
        for position in own:
            if across[position]:
                continue
            others = likeness.among(position, near[sources[near] != sources[position]])
            if not len(others) and not grouped[position]:
                others = likeness.among(position, near[grouped[near]])
            if len(others):
                pair = [int(others[0]), position]
                grouped[pair] = True
                across[pair] |= sources[pair[0]] != sources[position]
                yield pair
