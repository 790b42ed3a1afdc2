"""Keeping a library's warnings from the user, in several threads at once."""

import threading
import warnings
from contextlib import ExitStack


class _Quiet:
    """`warnings.catch_warnings` changes the whole process, so threads that overlap would leave it changed for good.

    Here the first thread to enter begins it, and the last to leave ends it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._catching = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._catching.enter_context(warnings.catch_warnings(action="ignore"))
            self._inside += 1

    def __exit__(self, *details: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._catching.close()


WITHOUT_WARNINGS = _Quiet()
