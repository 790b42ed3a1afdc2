"""Letting a second core make the next item while this one uses the last."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def made_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """The same items. It pays where Arrow or NumPy makes or uses them, and making them must write to no `Log`."""
    remaining = iter(items)
    yield from islice(remaining, 2)  # a short job starts no thread
    with ThreadPoolExecutor(1) as thread:
        made = list(islice(remaining, 1))
        while made:
            following = thread.submit(list, islice(remaining, 1))
            yield made.pop()
            made = following.result()
