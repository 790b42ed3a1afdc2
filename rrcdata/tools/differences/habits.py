"""What a method leaves out of its texts, such as letter case, and so cannot hold against a label."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Mask
from rrcdata.core.columns import Texts

_SAMPLE = 20_000  # labels tell as much as all of them
# A habit is sure if it explains more labels than the labellers' slips would.
_THROUGHOUT = 0.3  # the share that is enough for any method
_COMMON = 0.05  # and for one that hardly ever writes what the habit leaves out,
_SEVERAL = 5  # if they are more than these
_HARDLY_EVER = 0.1  # the times that it writes it, for each time that it leaves it out
_UNSEEN = 50  # labels that are added to a set, since two of ten show less than 200 of 1,000


class Habit(NamedTuple):
    name: str
    fold: Callable[[str], str]  # takes out what it ignores
    shown: Callable[[list[str]], int]  # how many of a method's texts have that


def plain(text: str) -> str:
    """Without the differences that no picture shows."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def bare(text: str) -> str:
    """Without all that any habit ignores, unless nothing would be left."""
    return _without("PSMZ", text.casefold()) or text


def _without(categories: str, text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    signs = unicodedata.normalize("NFD", text)
    return plain("".join(sign for sign in signs if unicodedata.category(sign)[0] not in categories))


def _lacking(name: str, categories: str) -> Habit:
    def fold(text: str) -> str:
        return _without(categories, text)

    return Habit(name, fold, lambda texts: sum(fold(text) != text for text in texts))


def _in_the_rarer_case(texts: list[str]) -> int:
    with_capitals = sum(text != text.lower() for text in texts)
    with_small_letters = sum(text != text.upper() for text in texts)
    return min(with_capitals, with_small_letters)


_HABITS = (
    Habit("case", str.casefold, _in_the_rarer_case),
    _lacking("punctuation", "PS"),
    _lacking("accents", "M"),
    _lacking("spaces", "Z"),
)


class Habits(NamedTuple):
    """The habits of one method. A possible habit explains so few labels that these may as well be wrong."""

    sure: list[Habit]
    possible: dict[Habit, float]  # with the share of the labels that each explains

    @staticmethod
    def of(labels: Texts, readings: Texts) -> "Habits":
        """From the labels, and what the method read for each."""
        both = np.flatnonzero(labels.present & readings.present)
        sample = both[:: len(both) // _SAMPLE + 1]
        labels = labels[sample]
        readings = readings[sample]
        total = int(_equal_but_for(_HABITS, labels, readings).sum())
        habits = Habits([], {})
        for habit in _HABITS:
            explained = int(_explained_by(habit, _HABITS, labels, readings).sum())
            if explained < 2:
                continue
            blind = habit.shown(readings.tolist()) < _HARDLY_EVER * explained
            common = explained > max(_SEVERAL, _COMMON * total)
            if explained > _THROUGHOUT * total or (blind and common):
                habits.sure.append(habit)
            elif blind:
                habits.possible[habit] = explained / (total + _UNSEEN)
        return habits

    @property
    def every(self) -> list[Habit]:
        return [*self.sure, *self.possible]

    def shares(self, first: Texts, second: Texts) -> Floats:
        """For each pair, the share of the possible habit that explains its difference, or 0."""
        shares = np.zeros(len(first))
        for habit, share in self.possible.items():
            shares = np.maximum(shares, share * _explained_by(habit, self.every, first, second))
        return shares


def folded(habits: Sequence[Habit], texts: Texts) -> Texts:
    def fold(text: str) -> str:
        for habit in habits:
            text = habit.fold(text)
        return text

    return texts.map(fold) if habits else texts


def _equal_but_for(habits: Sequence[Habit], first: Texts, second: Texts) -> Mask:
    return folded(habits, first) == folded(habits, second)


def _explained_by(habit: Habit, habits: Sequence[Habit], first: Texts, second: Texts) -> Mask:
    """The pairs that the habits make equal, and would not without this one."""
    others = [other for other in habits if other is not habit]
    return _equal_but_for(habits, first, second) & ~_equal_but_for(others, first, second)
