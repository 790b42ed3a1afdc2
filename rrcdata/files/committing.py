"""Moving waiting files into place, so that all of them arrive or none does."""

import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from rrcdata.core.findings import Place, refusal

SCRATCH = ".rrcdata-"  # how the name of a folder for waiting files begins
# On Windows, files would keep the permissions of a private folder after they have left it.
_SCRATCH_MODE = 0o777 if sys.platform == "win32" else 0o700
_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class Move(NamedTuple):
    new: Path | None  # None if the place is only to be cleared
    place: Path
    aside: Path  # where the file that is there now waits, until all moves are done


class Commit:
    """The scratch folders of some results, and the moves that put those results in place."""

    def __init__(self) -> None:
        self._scratch_folders: list[Path] = []
        self._made_folders: list[Path] = []
        self._begun: list[Move] = []

    def scratch_in(self, folder: Path) -> Path:
        scratch = folder / (SCRATCH + secrets.token_hex(6))
        self._scratch_folders.append(scratch)  # first, so that no interruption leaves it behind
        scratch.mkdir(mode=_SCRATCH_MODE)
        return scratch

    def carry_out(self, moves: list[Move], emptied: Iterable[Path]) -> None:
        """Of the folders in `emptied`, those go that are left with nothing."""
        with _signals_held():
            try:
                self._move_all(moves)
            except BaseException:
                _to_the_end(self._undo)
                raise
            else:
                _to_the_end(lambda: _remove_if_empty(emptied))
            finally:
                self.clear()

    def clear(self) -> None:
        with _signals_held():
            _to_the_end(self._remove_scratch)

    def _move_all(self, moves: list[Move]) -> None:
        for folder in {move.place.parent for move in moves}:
            self._make(folder)
        if len(moves) == 1 and moves[0].new:  # one rename happens or does not, and readers never miss the file
            os.replace(moves[0].new, moves[0].place)
            return
        for move in moves:
            self._begun.append(move)
            if os.path.lexists(move.place):
                os.replace(move.place, move.aside)
            if move.new:
                os.replace(move.new, move.place)

    def _make(self, folder: Path) -> None:
        missing = takewhile(lambda path: not os.path.lexists(path), [folder, *folder.parents])
        self._made_folders.extend(missing)
        folder.mkdir(parents=True, exist_ok=True)

    def _undo(self) -> None:
        """It goes by what is on the disk, so it does not matter where a move was cut short."""
        stranded = []
        for move in reversed(self._begun):
            try:
                _take_back(move)
            except OSError as error:
                stranded.append(Place(str(move.place), detail=f"{error.strerror}; the old one is {move.aside}"))
        _remove_if_empty(self._made_folders)
        if stranded:
            self._scratch_folders.clear()  # they hold the only copy of those files
            cause = "the new result could not be put in place, nor could the old one be put back"
            raise refusal("system", *stranded, cause=cause, cure="Move the old files back by hand.")

    def _remove_scratch(self) -> None:
        for scratch in self._scratch_folders:
            shutil.rmtree(scratch, ignore_errors=True)
        self._scratch_folders.clear()


def _take_back(move: Move) -> None:
    # Where a rename is refused, shutil copies.
    if move.new and not os.path.lexists(move.new):
        shutil.move(move.place, move.new)
    if os.path.lexists(move.aside):
        shutil.move(move.aside, move.place)


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):  # it holds something else
            folder.rmdir()


def _to_the_end(step: Callable[[], None]) -> None:
    """Run a step that may be repeated. An interruption is passed on only after another go."""
    try:
        step()
    except (KeyboardInterrupt, SystemExit):
        step()
        raise


@contextmanager
def _signals_held() -> Iterator[None]:
    """Ctrl-C and its like take effect when the block has ended."""
    if threading.current_thread() is not threading.main_thread():  # only that one handles signals
        yield
        return
    arrived: list[int] = []
    handlers = {number: signal.getsignal(number) for number in _STOPPING}
    replaced = {number: handler for number, handler in handlers.items() if handler not in (None, signal.SIG_IGN)}
    try:
        for number in replaced:
            signal.signal(number, lambda number, _: arrived.append(number))
        yield
    finally:
        for number, handler in replaced.items():
            signal.signal(number, handler)
        for number in dict.fromkeys(arrived):
            signal.raise_signal(number)
