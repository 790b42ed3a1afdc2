"""What a method leaves out of all its texts, such as letter case, and so cannot hold against a label."""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rrcdata.core.columns import Texts

_SAMPLE = 20_000  # labels tell as much as all of them
_THROUGHOUT = 0.3  # a share of the labels that no slips of the labellers' would reach


class Habit(NamedTuple):
    name: str
    fold: Callable[[str], str]  # takes out what it ignores
    shows: Callable[[list[str]], bool]  # whether these texts of a method have what it would ignore
    least: float  # the share of the labels that must differ by it, if the method never shows it


def _without(categories: str) -> Callable[[str], str]:
    def fold(text: str) -> str:
        if text.isascii() and text.isalnum():
            return text
        signs = unicodedata.normalize("NFD", text)
        return plain("".join(sign for sign in signs if unicodedata.category(sign)[0] not in categories))

    return fold


def _lacking(name: str, categories: str) -> Habit:
    fold = _without(categories)
    return Habit(name, fold, lambda texts: any(fold(text) != text for text in texts), 0)


def _has_both_cases(texts: list[str]) -> bool:
    letters = "".join(texts)
    return letters.lower() != letters and letters.upper() != letters


def plain(text: str) -> str:
    """Without the differences that no picture shows."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


# A set in capitals has methods that write nothing else, and a few labels in small letters are then wrong.
_HABITS = (
    Habit("case", str.casefold, _has_both_cases, 0.1),
    _lacking("punctuation", "PS"),
    _lacking("accents", "M"),
    _lacking("spaces", "Z"),
)


class Habits(NamedTuple):
    own: tuple[Habit, ...]

    @staticmethod
    def of(labels: Texts, readings: Texts) -> "Habits":
        """From the labels, and what one method read for each."""
        both = np.flatnonzero(labels.present & readings.present)
        both = both[:: len(both) // _SAMPLE + 1]
        due = labels[both]
        read = readings[both]
        every = Habits(_HABITS)
        otherwise_equal = every.folded(due) == every.folded(read)
        own = []
        for habit in _HABITS:
            others = Habits(tuple(other for other in _HABITS if other is not habit))
            differing = int((otherwise_equal & (others.folded(due) != others.folded(read))).sum())
            least = _THROUGHOUT if habit.shows(read.tolist()) else habit.least
            if differing > max(1, least * otherwise_equal.sum()):
                own.append(habit)
        return Habits(tuple(own))

    def folded(self, texts: Texts) -> Texts:
        return texts.map(self._fold) if self.own else texts

    def _fold(self, text: str) -> str:
        for habit in self.own:
            text = habit.fold(text)
        return text
