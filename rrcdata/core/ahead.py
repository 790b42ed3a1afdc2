"""Giving a second core what NumPy, Arrow and zlib do without the interpreter lock. That work must write to no `Log`."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")


def made_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """The same items, of which a thread makes the next while the caller uses the last."""
    remaining = iter(items)
    yield from islice(remaining, 2)  # a short job starts no thread
    with ThreadPoolExecutor(1) as thread:
        made = list(islice(remaining, 1))
        while made:
            following = thread.submit(list, islice(remaining, 1))
            yield made.pop()
            made = following.result()


def worked_ahead(work: Callable[[Item], Done], items: Iterable[Item], threads: int = 1) -> Iterator[Done]:
    """Like `map`, but threads do the work while the caller uses earlier results and makes further items."""
    waiting: list[Future[Done]] = []
    with ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                waiting.append(pool.submit(work, item))
                if len(waiting) > threads:
                    yield waiting.pop(0).result()
        except Exception:  # as with `map`, what came before a fault still arrives
            yield from (future.result() for future in waiting)
            raise
        yield from (future.result() for future in waiting)
