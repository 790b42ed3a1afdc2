"""Comparing word crops with an edition. They have no outlines, so they are known by their numbers and texts."""

import re
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import marked
from rrcdata.core.ids import base_name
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
    """How the labels differ from each edition that has crops among them."""
    if len(labels.pictures) < _FEWEST:
        return []
    numbers = list(map(_numbers, labels.pictures.id))
    hashes = crop_hashes(labels)
    spellings = crop_digests(np.stack([hashes, *_in_other_cases(labels)]))
    compared = (_compare(numbers, hashes, spellings, edition) for edition in editions)
    return list(filter(None, compared))


def _numbers(name: str) -> tuple[str, ...]:
    """The numbers in a base name, without leading zeros."""
    return tuple(re.findall("0*([0-9]+)", base_name(name)))


def _in_other_cases(labels: Labels) -> list[Hashes]:
    """What the texts may have been, if they were all put into one case, as many recognisers' lists are."""
    texts = labels.regions.text
    letters = "".join(filter(None, texts.distinct()))
    if not (letters.islower() or letters.isupper()):
        return []
    return [crop_hashes(labels.with_regions(text=texts.map(case))) for case in (str.lower, str.upper, str.title)]


def _compare(
    numbers: list[tuple[str, ...]], hashes: Hashes, spellings: NDArray[np.uint8], edition: Edition
) -> Differences | None:
    """`spellings` has a row of digests for the texts as they are, and one for each other case."""
    theirs = {_numbers(name): index for index, name in enumerate(edition.names)}
    telling = len(next(iter(theirs)))  # ICDAR's word_7 has one number, and IIIT 5K's 1009_2 has two
    partners = np.array([theirs.get(own[-telling:], -1) for own in numbers])
    fits = (partners >= 0) & (spellings == edition.digests[partners])
    same = fits[0]
    alike = fits.any(axis=0)
    # Where a number is used twice, as in merged sets, it goes to the crop that has the text too.
    order = np.argsort(~alike, kind="stable")
    first = order[np.unique(partners[order], return_index=True)[1]]
    paired = first[partners[first] >= 0]  # in the edition's order
    if alike[paired].sum() < max(_FEWEST, _AGREEING * len(paired)):
        return None
    belonging = marked(paired, len(numbers))
    seems_whole = same[paired].sum() == len(edition.digests)
    unplaced = seems_whole and digest_of_all(hashes[paired]) != edition.entry.all_texts
    return Differences(
        name=edition.entry.name,
        title=edition.entry.title,
        pictures=len(edition.digests),
        belonging=belonging,
        agreeing=int(same[paired].sum()),
        missing=unpaired(edition.names, partners),
        changes={"texts changed": belonging & ~same},
        unplaced="a text changed" if unplaced else "",
    )
