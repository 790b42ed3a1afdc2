"""Finding identical and near-identical pictures."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import batches, offsets_of, ranges
from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, Place, Result, as_errors, misuse, refusal
from rrcdata.core.grouping import Grouping
from rrcdata.core.ids import natural_key
from rrcdata.core.places import PictureFile
from rrcdata.files.locating import find_pictures, pictures_in
from rrcdata.files.pictures import BadPicture, Job, flattened, job_of, opened
from rrcdata.files.source import StrPath
from rrcdata.files.workers import executor_for, spread
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input, listed

MAX_DISTANCE = 11
_SIDE = 32
_COSINES = np.cos(np.pi * np.arange(8)[:, None] * (np.arange(_SIDE) + 0.5) / _SIDE)
_SET_BITS = np.array([value.bit_count() for value in range(256)], np.uint8)


@dataclass(frozen=True)
class Group:
    pictures: tuple[str, ...]
    identical: bool  # byte for byte
    across_sources: bool


@dataclass(frozen=True, kw_only=True)
class Duplicates(Result):
    images: int
    groups: tuple[Group, ...]


class _Named(NamedTuple):
    where: str
    file: PictureFile


@public
def duplicates(
    sources: Input | Sequence[Input],
    *,
    distance: int = 6,
    across: bool = False,
    from_format: str | Sequence[str] | None = None,
    strict: bool = False,
    executor: Executor | None = None,
    scheduler: str | None = None,
    **reading: Unpack[ReadingKeywords],
) -> Duplicates:
    """Group the pictures of folders, zips or datasets whose 64-bit hashes differ in at most `distance` bits.

    With `across`, only groups that span sources are reported, such as test pictures that are also in training.
    """
    options = ReadOptions.of(reading)
    if not 0 <= distance <= MAX_DISTANCE:
        raise misuse(f"the distance is {distance}", f"Choose from 0 to {MAX_DISTANCE}.")
    log, inputs = Log(), listed(sources)
    given = zip(inputs, options.for_each(len(inputs), from_format), strict=True)
    pictures = [(i, picture) for i, each in enumerate(given) for picture in _pictures(*each, log)]
    with executor_for(executor, scheduler) as pool:
        prints = list(
            spread(_fingerprint, (job_of(picture.file) for _, picture in pictures), len(pictures), "hashing", pool)
        )
    readable = {}
    for i, found in enumerate(prints):
        if isinstance(found, str):
            log.add("corrupt-picture", Place(pictures[i][1].where, detail=found), severity="warning")
        else:
            readable[i] = found
    groups = []
    for members in _clusters(readable, distance):
        spans, identical = len({pictures[i][0] for i in members}) > 1, len({readable[i][0] for i in members}) == 1
        if spans or not across:
            groups.append(Group(names := tuple(pictures[i][1].where for i in members), identical, spans))
            cause = f"{'identical' if identical else 'near-identical'} pictures{' in different sources' * spans}"
            log.add("duplicate-picture", Place(names[0], detail=f"like {', '.join(names[1:4])}"), cause=cause)
    return Duplicates(
        findings=as_errors(log.findings) if strict else log.findings, images=len(readable), groups=tuple(groups)
    )


def _pictures(source: Dataset | StrPath, options: ReadOptions, log: Log) -> list[_Named]:
    files = (
        pictures_in(source)
        if not options.images and options.from_format is None and not isinstance(source, Dataset)
        else {}
    )
    if files:
        return [_Named(files[name].where, files[name]) for name in sorted(files, key=natural_key)]
    labels = find_pictures(load(source, options, log), log)
    found = labels.pictures.picture.present
    if not found.any():
        raise refusal("missing-picture", *map(Place, labels.sources), cause="none of the dataset's pictures was found")
    labels.flag_pictures(log, "missing-picture", ~found, severity="warning")
    named = zip(labels.pictures.picture[found], labels.pictures.id[found], strict=True)
    return [_Named(f"{file.where}/{name}" if file.embedded else file.where, file) for file, name in named]


def _fingerprint(job: Job) -> tuple[bytes, int | None] | str:
    """A digest of the bytes and a perceptual hash, or what is wrong with the picture.

    The hash says which of the 64 lowest frequencies are above their median. A blank picture has none.
    """
    from PIL import Image, ImageOps

    data = Path(job).read_bytes() if isinstance(job, str) else job
    try:
        with opened(data) as image:
            image.draft("L", (4 * _SIDE, 4 * _SIDE))
            ImageOps.exif_transpose(image, in_place=True)
            grey = np.asarray(
                flattened(image).convert("L").resize((_SIDE, _SIDE), Image.Resampling.LANCZOS), np.float64
            )
    except BadPicture as error:
        return str(error)
    waves = np.round(_COSINES @ grey @ _COSINES.T, 3)
    return hashlib.sha256(data).digest(), int.from_bytes(
        np.packbits(waves > np.median(waves)).tobytes()
    ) if grey.std() > 1 else None


def _clusters(prints: dict[int, tuple[bytes, int | None]], distance: int) -> list[list[int]]:
    hashes = np.array(sorted({value for _, value in prints.values() if value is not None}), np.uint64)
    grouping = Grouping[int]()
    for a, b in _near_pairs(hashes, distance):
        grouping.join(a, b)
    clusters = defaultdict(list)
    for i, (digest, value) in prints.items():
        clusters[digest if value is None else grouping.lead(value)].append(i)
    return [members for members in clusters.values() if len(members) > 1]


def _near_pairs(hashes: NDArray[np.uint64], distance: int) -> Iterator[tuple[int, int]]:
    """Hashes within the distance have a 16-bit quarter within a quarter of it, so only those are looked up."""
    flips = [
        sum(1 << bit for bit in bits) for count in range(distance // 4 + 1) for bits in combinations(range(16), count)
    ]
    for quarter in hashes.view(np.uint16).reshape(-1, 4).T.astype(np.int64):
        order, sizes = np.argsort(quarter), np.bincount(quarter, minlength=1 << 16)
        starts = offsets_of(sizes)
        for flip in flips:
            first, counts = starts[quarter ^ flip], sizes[quarter ^ flip]
            for start, stop in batches(offsets_of(counts), 1 << 21):
                a, b = (
                    np.repeat(hashes[start:stop], counts[start:stop]),
                    hashes[order[ranges(first[start:stop], counts[start:stop])]],
                )
                a, b = a[a < b], b[a < b]
                near = _SET_BITS[(a ^ b).view(np.uint8)].reshape(-1, 8).sum(axis=1) <= distance
                yield from zip(a[near].tolist(), b[near].tolist(), strict=True)
