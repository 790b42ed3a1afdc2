"""Progress bars. The library is silent unless the command line has installed one."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
# Makes a bar like tqdm's from a total and a word.
BAR: ContextVar[Callable[[int | None, str], Any] | None] = ContextVar("bar", default=None)
_open: list[Any] = []


def progress(
    items: Iterable[Item], total: int | None, what: str, size: Callable[[Item], int] | None = None
) -> Iterable[Item]:
    """`size` says how much of the total an item is, where that is more than one."""
    new_bar = BAR.get()
    return _shown(items, lambda: new_bar(total, what), size) if new_bar else items


def _shown(items: Iterable[Item], new_bar: Callable[[], Any], size: Callable[[Item], int] | None) -> Iterator[Item]:
    """One bar shows at a time. Where one step feeds another, the first to have an item keeps the line."""
    bar = None
    try:
        for position, item in enumerate(items):
            if position == 0 and not _open:
                bar = new_bar()
                _open.append(bar)
            yield item
            if bar is not None:
                bar.update(size(item) if size else 1)
    finally:
        if bar is not None:
            _open.clear()
            bar.close()
