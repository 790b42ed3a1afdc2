"""Working out what the page is likely to ask for next, while it asks for nothing."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from rrcdata.viewer.lists.searching import Finder, Query
from rrcdata.viewer.viewing import Entry, Viewing

_HEAD_START = 2.0  # seconds that the browser gets for the first screen
_QUIET = 0.3  # seconds without a request, after which the work goes on
_MOST_PICTURES = 100_000  # of a longer list, nothing is sorted or measured unless someone asks

Step = Callable[[], object]


class Warming:
    def __init__(self, viewing: Viewing) -> None:
        self._resume_at = time.monotonic() + _HEAD_START
        self._stopped = threading.Event()
        threading.Thread(target=self._run, args=(viewing.entries,), name="rrcdata warming", daemon=True).start()

    def pause(self) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + _QUIET)

    def stop(self) -> None:
        self._stopped.set()

    def _run(self, entries: list[Entry]) -> None:
        with suppress(Exception):  # the request that needs it will meet the same fault, and report it
            entries[0].finder()  # the first screen waits for this
            for step in _steps(entries):
                if not self._wait_for_quiet():
                    return
                step()

    def _wait_for_quiet(self) -> bool:
        """False once it is stopped."""
        while not self._stopped.wait(max(0, self._resume_at - time.monotonic())):
            if time.monotonic() >= self._resume_at:
                return True
        return False


def _steps(entries: list[Entry]) -> Iterator[Step]:
    for entry in entries:
        if not entry.on_request:
            yield entry.finder
            yield from _steps_of(entry.finder())


def _steps_of(finder: Finder) -> Iterator[Step]:
    yield partial(finder.pictures, Query(search="a"))
    yield partial(finder.words, Query())
    if finder.pictures_table.length > _MOST_PICTURES:
        return
    for table in (finder.words_table, finder.pictures_table):
        yield from (facet.codes for facet in table.facets.values() if facet.codes)
        yield from (partial(table.order, sort) for sort in table.sorts)
