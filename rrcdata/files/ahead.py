"""Giving a second core the work that NumPy and Arrow do without the interpreter lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")


def worked_ahead(work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
    """Like `map`, but a thread works on each item while the caller uses the last result and makes the next item."""
    waiting: list[Future[Done]] = []
    with ThreadPoolExecutor(1) as thread:
        try:
            for item in items:
                waiting.append(thread.submit(work, item))
                if len(waiting) > 1:
                    yield waiting.pop(0).result()
        except Exception:  # as with `map`, what came before a fault still arrives
            yield from (future.result() for future in waiting)
            raise
        yield from (future.result() for future in waiting)
