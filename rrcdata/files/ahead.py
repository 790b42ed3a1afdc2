"""Giving a second core the work that NumPy and Arrow do without the interpreter lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")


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
