"""Comparing word crops with an edition. They have no outlines, so they are known by their numbers and texts."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.ids import last_number
from rrcdata.core.labels import Labels
from rrcdata.releases.differences import Differences, unpaired
from rrcdata.releases.digests import Hashes, text_hashes
from rrcdata.releases.table import Edition

_FEWEST = 8  # texts that must agree
_AGREEING = 0.98  # a recogniser's answers have the same names and layout, and most of the same texts


def crop_hashes(labels: Labels) -> Hashes:
    """The hash of each crop's text, or 0."""
    hashes = np.zeros(len(labels.pictures), np.uint64)
    hashes[labels.owner] = text_hashes(labels.regions.text)
    return hashes


def crop_digests(hashes: Hashes) -> NDArray[np.uint8]:
    """One byte for each text. With more, a dictionary would give the labels back."""
    return hashes.astype(np.uint8)


def digest_of_all(hashes: Hashes) -> str:
    return blake2b(hashes.astype("<u8").tobytes(), digest_size=8).hexdigest()


def compare_crops(labels: Labels, editions: Iterable[Edition]) -> list[Differences]:
    """With each edition that has crops among ours."""
    if len(labels.pictures) < _FEWEST:
        return []
    numbers = list(map(last_number, labels.pictures.id))
    hashes = crop_hashes(labels)
    return [differences for edition in editions if (differences := _compare(numbers, hashes, edition))]


def _compare(numbers: list[str], hashes: Hashes, edition: Edition) -> Differences | None:
    theirs = {last_number(name): index for index, name in enumerate(edition.names)}
    partners = np.array([theirs.get(number, -1) for number in numbers])
    alike = (partners >= 0) & (crop_digests(hashes) == edition.digests[partners])
    # Where a number is used twice, as in merged sets, it goes to the crop that has the text too.
    order = np.argsort(~alike, kind="stable")
    first = order[np.unique(partners[order], return_index=True)[1]]
    paired = first[partners[first] >= 0]  # in the edition's order
    if alike[paired].sum() < max(_FEWEST, _AGREEING * len(paired)):
        return None
    belonging = np.isin(np.arange(len(numbers)), paired)
    seems_whole = alike[paired].sum() == len(edition.digests)
    unplaced = seems_whole and digest_of_all(hashes[paired]) != edition.entry.all_texts
    return Differences(
        name=edition.entry.name,
        title=edition.entry.title,
        pictures=len(edition.digests),
        belonging=belonging,
        missing=unpaired(edition.names, partners),
        changes={"texts changed": belonging & ~alike},
        unplaced="a text changed" if unplaced else "",
    )
