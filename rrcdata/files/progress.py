"""Progress bars. The library is silent unless the command line has installed one."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
# Makes a bar like tqdm's from a total and a word.
BAR: ContextVar[Callable[[int | None, str], Any] | None] = ContextVar("bar", default=None)
_showing: set[str] = set()


def progress(
    items: Iterable[Item], total: int | None, what: str, size: Callable[[Item], int] | None = None
) -> Iterable[Item]:
    """`size` says how much of the total an item is, where that is more than one."""
    new_bar = BAR.get()
    return _shown(items, what, lambda: new_bar(total, what), size) if new_bar else items


def _shown(
    items: Iterable[Item], what: str, new_bar: Callable[[], Any], size: Callable[[Item], int] | None
) -> Iterator[Item]:
    """Where one step feeds another that has the same word, only the first to have an item gets a bar."""
    bar = None
    try:
        for position, item in enumerate(items):
            if position == 0 and what not in _showing:
                bar = new_bar()
                _showing.add(what)
            yield item
            if bar is not None:
                bar.update(size(item) if size else 1)
    finally:
        if bar is not None:
            _showing.remove(what)
            bar.close()
