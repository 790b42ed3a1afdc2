"""The bookkeeping of the DetEval family, where splits and merges earn partial credit."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Matches, Tally, denominators

PENALTY = 0.8


class Link(NamedTuple):
    word: int
    detection: int
    recall: Any
    precision: Any


def links_of(pairs: Overlaps, recall: Iterable[Any], precision: Iterable[Any]) -> list[Link]:
    return list(map(Link, pairs.word.tolist(), pairs.detection.tolist(), recall, precision))


def group(links: Iterable[Link], key: Callable[[Link], int]) -> dict[int, list[Link]]:
    """Links by word or by detection, in file order."""
    groups = defaultdict(list)
    for link in links:
        groups[key(link)].append(link)
    return dict(sorted(groups.items()))


def by_word(links: Iterable[Link]) -> dict[int, list[Link]]:
    return group(links, lambda link: link.word)


def by_detection(links: Iterable[Link]) -> dict[int, list[Link]]:
    return group(links, lambda link: link.detection)


def alone(links: list[Link]) -> list[Link]:
    """The links that are the only one of both their word and their detection."""
    words, detections = by_word(links), by_detection(links)
    return [link for link in links if len(words[link.word]) == len(detections[link.detection]) == 1]


def total(values: Iterable[Any]) -> Any:
    """Add left to right, as the scripts do. From Python 3.12 on, `sum` corrects rounding, and 0.7 + 0.1 must fail."""
    terms = list(values)
    return reduce(operator.add, terms) if terms else 0  # without a leading 0, so that 32-bit sums stay 32-bit


class Ledger:
    """Which words and detections are still free, and the credit that each picture has earned."""

    def __init__(self, paired: PairedLabels, cared: Mask, kept: Mask) -> None:
        self._paired, self._cared, self._kept = paired, cared, kept
        self._free_word, self._free_detection = cared.tolist(), kept.tolist()
        self._pairs: list[tuple[int, int]] = []
        self._credits: list[tuple[int, float, float]] = []

    def is_free(self, link: Link) -> bool:
        return bool(self._free_word[link.word] and self._free_detection[link.detection])

    def credit(self, links: list[Link], recall: float, precision: float) -> None:
        self._credits.append((links[0].word, recall, precision))
        for link in links:
            self._free_word[link.word] = self._free_detection[link.detection] = False
            self._pairs.append((link.word, link.detection))

    def tally(self) -> Tally:
        word, recall, precision = np.array(self._credits, np.float64).reshape(-1, 3).T
        counts = denominators(self._paired, self._cared, self._kept)
        for name, credits in [("recall_sum", recall), ("precision_sum", precision)]:
            counts[name] = self._paired.truth.per_picture(credits, word.astype(np.int64))
        return Tally(counts, self._cared, self._kept, Matches.of(self._pairs))
