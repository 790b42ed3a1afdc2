"""Progress bars. The library is silent unless the command line has installed one."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
BAR: ContextVar[Callable[[Iterable[Any], int, str], Iterable[Any]] | None] = ContextVar("bar", default=None)


def progress(items: Iterable[Item], total: int, what: str) -> Iterable[Item]:
    bar = BAR.get()
    return bar(items, total, what) if bar else items
