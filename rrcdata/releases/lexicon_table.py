"""The table of published lexicons: `lexicons.json` describes each, and `lexicons.npz` has its digests.

Words come here in capitals. The table must be made again if a digest changes.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from rrcdata.core.ids import last_number
from rrcdata.core.transcriptions import is_dictionary_word
from rrcdata.releases.table import FOLDER, Described

Digests = NDArray[np.uint32]
Kind = Literal["weak", "strong", "generic"]

ENTRIES = "lexicons.json"
DIGESTS = "lexicons.npz"
_SAMPLE = 512  # words of a generic list
_CELL_BITS = 9  # three rows of 512 cells give back about 1,200 added words


class LexiconEntry(Described, frozen=True, kw_only=True):
    """A published lexicon. One with an edition is an unofficial variant of the list that has its name."""

    kind: Kind
    size: int  # distinct words or, of a strong lexicon, pictures
    digest: int = 0  # of a single list


@dataclass(frozen=True, eq=False)
class Published:
    """A variant of a single list has no arrays, since it is described by how it differs from the original.

    `lists` has rows of a picture's number and its list's digest. `words` has the digests of a weak list's words, or the
    lowest of a generic one's. `rare` has those of a weak list that the generic one lacks, and `cells` a generic one's.
    """

    entry: LexiconEntry
    arrays: Mapping[str, Digests]


def word_digest(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(errors="replace"), digest_size=4).digest())


def word_digests(words: Iterable[str]) -> Digests:
    return np.fromiter(map(word_digest, words), np.uint32)


def list_digest(words: Collection[str]) -> int:
    return word_digest("\n".join(sorted(words)))


def cells_of(digests: Digests) -> Digests:
    """Each digest is folded by XOR into one cell of each row, so that what two lists share cancels out."""
    cells = np.zeros((3, 1 << _CELL_BITS), np.uint32)
    for row, cell in enumerate(cells):
        np.bitwise_xor.at(cell, _column(digests, row), digests)
    return cells


def added_to(cells: Digests, digests: Digests) -> tuple[Digests, bool]:
    """Those digests that the list with these cells lacks, and whether they are surely all that differs.

    A cell that differs by just one word holds its digest. Taking that word out leaves others alone in their cells.
    """
    differing = cells ^ cells_of(digests)
    added = np.zeros(0, np.uint32)
    while len(found := np.setdiff1d(np.intersect1d(_lone(differing), digests), added)):
        added = np.union1d(added, found)
        differing ^= cells_of(found)
    return added, not differing.any()


def _lone(cells: Digests) -> Digests:
    """The values that belong in the very cell that holds them, as a mixture of several digests hardly does."""
    rows, columns = np.indices(cells.shape)
    lone: Digests = cells[_column(cells, rows) == columns]
    return lone


def _column(digests: Digests, row: ArrayLike) -> NDArray[np.int64]:
    shift = np.asarray(row, np.int64) * _CELL_BITS
    return (digests.astype(np.int64) >> shift) % (1 << _CELL_BITS)


def published_list(words: Collection[str], generic: Collection[str], kind: Kind, **about: str) -> Published:
    """The table's entry for a single list. `generic` has the words of the official generic one."""
    entry = LexiconEntry(kind=kind, size=len(words), digest=list_digest(words), **about)
    digests = np.sort(word_digests(words))
    if entry.edition:
        return Published(entry, {})
    if kind == "generic":
        return Published(entry, {"words": digests[:_SAMPLE], "cells": cells_of(digests)})
    rare = (word for word in words if word not in generic and is_dictionary_word(word))
    return Published(entry, {"words": digests, "rare": np.sort(word_digests(rare))})


def published_lists(lists: Mapping[str, Collection[str]], **about: str) -> Published:
    """The table's entry for a strong lexicon, whose pictures have numbers."""
    rows = sorted((int(last_number(picture_id)), list_digest(words)) for picture_id, words in lists.items())
    entry = LexiconEntry(kind="strong", size=len(rows), digest=0, **about)
    return Published(entry, {"lists": np.array(rows, np.uint32)})


@cache
def read_lexicons(folder: Path = FOLDER) -> list[Published]:
    entries = msgspec.json.decode((folder / ENTRIES).read_bytes(), type=list[LexiconEntry])
    arrays: dict[str, dict[str, Digests]] = {entry.key: {} for entry in entries}
    with np.load(folder / DIGESTS, allow_pickle=False) as stored:
        for name in stored:
            key, _, part = name.rpartition(" ")
            arrays[key][part] = stored[name]
    return [Published(entry, arrays[entry.key]) for entry in entries]
