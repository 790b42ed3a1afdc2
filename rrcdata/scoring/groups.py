"""Operations on items that each belong to a numbered group, such as pairs to their word, or frames to their video."""

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask


def positions_by_group(group: Ints, groups: int) -> list[Ints]:
    """For each group, the positions of its items, in their order."""
    ends = np.bincount(group, minlength=groups).cumsum()
    return np.split(np.argsort(group, kind="stable"), ends[:-1])


def first_of_each(group: Ints) -> Ints:
    """For each group that has items, the position of its first."""
    _, first = np.unique(group, return_index=True)
    return first


def best_of_each(group: Ints, score: Floats) -> Ints:
    """For each group that has items, the position of the one with the highest score. Of equals, it is the first."""
    order = np.lexsort((-score, group))
    return order[first_of_each(group[order])]


def several(group: Ints, among: Mask | None = None) -> Mask:
    """The items that share their group with another. With `among`, only the items that it marks count."""
    shared: Mask = np.bincount(group, among)[group] > 1
    return shared if among is None else shared & among


def sorted_distinct(numbers: Ints) -> Ints:
    """Like `np.unique` for numbers that are not negative, and quicker on long arrays."""
    ascending = np.sort(numbers)
    distinct: Ints = ascending[np.diff(ascending, prepend=-1) > 0]
    return distinct
