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
    """Like `map`, but threads do the work while the caller uses earlier results and makes further items.

    It is for large items, such as blocks of lines, so only one more than `threads` is held at a time. For work on each
    of many pictures, see `spread` in files/workers.py.
    """
    waiting: list[Future[Done]] = []
    with ThreadPoolExecutor(threads) as pool:
        for future in _submitted(pool, work, items):
            waiting.append(future)
            if len(waiting) > threads:
                yield waiting.pop(0).result()
        yield from (future.result() for future in waiting)


def _submitted(pool: ThreadPoolExecutor, work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Future[Done]]:
    """A fault in making an item takes its turn too, so that what came before it still arrives."""
    try:
        yield from (pool.submit(work, item) for item in items)
    except Exception as error:
        failed: Future[Done] = Future()
        failed.set_exception(error)
        yield failed
