"""Choosing the few files, lines or rows that speak for all of them."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def spread_sample(items: Sequence[Item], most: int) -> list[Item]:
    """Take no more than `most` of the items, at even distances from the first on."""
    return list(items[:: len(items) // most + 1])
