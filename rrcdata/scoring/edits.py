"""What it takes to turn each picture's true text into its predicted one, and which edits are the commonest."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.columns import Texts

CONFUSIONS_LISTED = 20

Units = Sequence[str]  # the characters or the words of a text
Step = tuple[str, int, int]  # "replace", "delete" or "insert", with the positions in the truth and in the prediction
Align = Callable[[Units, Units], Iterable[Step]]
Pair = tuple[str, str]  # a true unit and a predicted one; empty where one is missing


@dataclass(frozen=True)
class Confusion:
    """A character or a word, and what it was read as, in a `Score`.

    Attributes:
        truth: What the truth has. It is empty if the method added something.
        predicted: What the method read. It is empty if the method left something out.
        count: How often that happened.

    Example:
        >>> rrcdata.evaluate("gt", "pred", protocol="cer").confusions[0]
        Confusion(truth='', predicted='I', count=3)
    """

    truth: str
    predicted: str
    count: int


def levenshtein(truth: Units, predicted: Units) -> Iterable[Step]:
    """Of the equally short alignments, this is the one that jiwer takes."""
    from rapidfuzz.distance import Levenshtein  # on use, so that other protocols start sooner

    return cast("list[Step]", Levenshtein.editops(truth, predicted).as_list())


@dataclass(frozen=True, eq=False)
class Edits:
    truth: Texts  # for each picture, as compared
    predicted: Texts
    split: Callable[[str], Units]
    align: Align
    pairs: list[Pair]  # the distinct edits
    pair: Ints  # for each edit, its position among those
    picture: Ints  # and its picture

    @staticmethod
    def between(truth: Texts, predicted: Texts, split: Callable[[str], Units], align: Align = levenshtein) -> "Edits":
        differing = np.flatnonzero(truth != predicted)
        numbers: dict[Pair, int] = {}
        pair = []
        picture = []
        texts = zip(differing.tolist(), map(split, truth[differing]), map(split, predicted[differing]), strict=True)
        for index, true_units, read_units in texts:
            for step, i, j in align(true_units, read_units):
                true_unit = "" if step == "insert" else true_units[i]
                read_unit = "" if step == "delete" else read_units[j]
                pair.append(numbers.setdefault((true_unit, read_unit), len(numbers)))
                picture.append(index)
        return Edits(
            truth, predicted, split, align, list(numbers), np.array(pair, np.int64), np.array(picture, np.int64)
        )

    @property
    def by_characters(self) -> bool:
        return self.split is str

    def counts(self) -> dict[str, Ints]:
        """For each picture, its edits of each kind."""
        inserted = np.array([not true for true, _ in self.pairs], bool)[self.pair]
        deleted = np.array([not read for _, read in self.pairs], bool)[self.pair]
        kinds = {
            "errors": np.ones(len(self.pair), bool),
            "substitutions": ~inserted & ~deleted,
            "deletions": deleted,
            "insertions": inserted,
        }
        return {name: np.bincount(self.picture[kind], minlength=len(self.truth)) for name, kind in kinds.items()}

    def confusions(self) -> tuple[Confusion, ...]:
        """The commonest edits. Equal counts go by their texts, so the order of the pictures plays no part."""
        times = dict(zip(self.pairs, np.bincount(self.pair).tolist(), strict=True))
        pairs = heapq.nsmallest(CONFUSIONS_LISTED, times, key=lambda pair: (-times[pair], pair))
        return tuple(Confusion(*pair, times[pair]) for pair in pairs)
