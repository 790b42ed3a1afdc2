"""Hashing pictures, and finding the hashes that lie near each other."""

import hashlib
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import Floats, Ints, batches, offsets_of, ranges
from rrcdata.core.findings import misuse
from rrcdata.files.pictures import BadPicture, Job, decoded, opened

Hashes = NDArray[np.uint64]

USUAL_DISTANCE = 6
MAX_DISTANCE = 11

_SIDE = 32
_COSINES = np.cos(np.pi * np.arange(8)[:, None] * (np.arange(_SIDE) + 0.5) / _SIDE)
_BYTE_BITS = np.array([value.bit_count() for value in range(256)], np.uint8)
_SET_BITS = np.add.outer(_BYTE_BITS, _BYTE_BITS).ravel()  # of each 16-bit number
_PAIRS_AT_ONCE = 1 << 21
_STROKE_SIZE = (48, 8)
STROKE_BYTES = _STROKE_SIZE[0] * _STROKE_SIZE[1]
_CROP_SIDE = 100  # a picture with no shorter side than this is a crop only if it is long
_CROP_LENGTH = 2.5


class Fingerprint(NamedTuple):
    digest: bytes  # of the file
    looks: int | None  # the perceptual hash; a blank picture has none
    strokes: bytes | None = None  # of a crop: a small grey copy, since the hash cannot tell 1700 from 1708
    length: int = 0  # of its longer side


def fingerprint(job: Job) -> Fingerprint | str:
    """A picture's fingerprint, or else what is wrong with the picture. This runs in the workers."""
    from PIL import Image

    data = Path(job).read_bytes() if isinstance(job, str) else job
    try:
        with opened(data) as file:
            length = max(file.size)
            is_crop = min(file.size) < _CROP_SIDE or length >= _CROP_LENGTH * min(file.size)
            file.draft("L", (4 * _SIDE, 4 * _SIDE))
            grey = decoded(file, turned=True).convert("L")
    except BadPicture as error:
        return str(error)
    looks = _perceptual_hash(np.asarray(grey.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS), np.float64))
    strokes = grey.resize(_STROKE_SIZE, Image.Resampling.BILINEAR).tobytes() if is_crop else None
    return Fingerprint(hashlib.sha256(data).digest(), looks, strokes, length)


def _perceptual_hash(grey: Floats) -> int | None:
    """Which of the 64 lowest frequencies are above their median."""
    if grey.std() <= 1:
        return None
    waves = np.round(_COSINES @ grey @ _COSINES.T, 3)
    return int.from_bytes(np.packbits(waves > np.median(waves)).tobytes())


def check_distance(distance: int) -> None:
    if not 0 <= distance <= MAX_DISTANCE:
        raise misuse(f"the distance is {distance}", f"Choose from 0 to {MAX_DISTANCE}.")


def near_pairs(ours: Hashes, theirs: Hashes, distance: int) -> Iterator[tuple[Ints, Ints]]:
    """The positions of the hashes on each side that are within the distance, in batches. Each pair comes once.

    Such hashes have a 16-bit quarter within a quarter of the distance, so only those are looked up.
    """
    flips = list(_bit_masks(distance // 4))
    for quarter in range(4):
        for own, other in _candidates(_quarters(ours)[:, quarter], _quarters(theirs)[:, quarter], flips):
            differences = ours[own] ^ theirs[other]
            near = np.flatnonzero(count_bits(differences) <= distance)
            first_close = (_SET_BITS[_quarters(differences[near])] <= distance // 4).argmax(axis=1)
            once = near[first_close == quarter]
            yield own[once], other[once]


def _quarters(hashes: Hashes) -> NDArray[np.uint16]:
    return hashes.view(np.uint16).reshape(-1, 4)


def _bit_masks(most: int) -> Iterator[int]:
    """Every 16-bit number with at most so many bits set."""
    for count in range(most + 1):
        for bits in combinations(range(16), count):
            yield sum(1 << bit for bit in bits)


def _candidates(ours: NDArray[np.uint16], theirs: NDArray[np.uint16], flips: list[int]) -> Iterator[tuple[Ints, Ints]]:
    """The position of each of our quarters beside each of theirs that differs by one of the flips, in batches."""
    by_quarter = np.argsort(theirs)
    bucket_sizes = np.bincount(theirs, minlength=1 << 16)
    bucket_starts = offsets_of(bucket_sizes)
    for flip in flips:
        buckets = ours ^ np.uint16(flip)
        starts = bucket_starts[buckets]
        sizes = bucket_sizes[buckets]
        for start, stop in batches(offsets_of(sizes), _PAIRS_AT_ONCE):
            batch = slice(start, stop)
            yield np.repeat(np.arange(start, stop), sizes[batch]), by_quarter[ranges(starts[batch], sizes[batch])]


def count_bits(hashes: Hashes) -> Ints:
    counts: Ints = _SET_BITS[_quarters(hashes)].sum(axis=1, dtype=np.int64)
    return counts
