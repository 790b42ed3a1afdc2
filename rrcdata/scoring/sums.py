"""Counts that know which word or detection each term belongs to, so that they add up by picture or by slice."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from rrcdata.core.arrays import Floats, Ints, Mask, summed
from rrcdata.scoring.pairing import PairedLabels


class Groups(NamedTuple):
    """For each word and each detection, the number of its group."""

    of_word: Ints
    of_detection: Ints
    length: int


class _Terms(NamedTuple):
    of_words: bool
    values: Mask | Ints | Floats
    regions: Ints | None  # the region of each value; None where every region has one

    def by_group(self, groups: Groups) -> Any:
        group = groups.of_word if self.of_words else groups.of_detection
        return summed(self.values, group if self.regions is None else group[self.regions], groups.length)


@dataclass(frozen=True)
class Sum:
    terms: tuple[_Terms, ...]

    def __add__(self, other: "Sum") -> "Sum":
        return Sum(self.terms + other.terms)

    def by_group(self, groups: Groups) -> Any:
        return sum(terms.by_group(groups) for terms in self.terms)


def over_words(values: Mask | Ints | Floats, index: Ints | None = None) -> Sum:
    """Of one value for each word of the truth, or for each word in `index`."""
    return Sum((_Terms(True, values, index),))


def over_detections(values: Mask | Ints | Floats, index: Ints | None = None) -> Sum:
    return Sum((_Terms(False, values, index),))


def by_picture(paired: PairedLabels, sums: Mapping[str, Sum]) -> dict[str, Any]:
    pictures = Groups(paired.truth.owner, paired.found.owner, len(paired.truth.pictures))
    return {name: total.by_group(pictures) for name, total in sums.items()}
