"""Choosing the few files or lines that speak for all of a source."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def spread_sample(items: Sequence[Item], most: int) -> list[Item]:
    """Take no more than `most` of the items, at even distances from the first on."""
    return list(items[:: len(items) // most + 1])
