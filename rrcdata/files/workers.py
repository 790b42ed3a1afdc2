"""Spreading work on pictures over the cores, or over any executor."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from rrcdata.core.batching import chunks
from rrcdata.core.findings import Place, refusal
from rrcdata.core.optional import require
from rrcdata.files.progress import progress

Item = TypeVar("Item")
Done = TypeVar("Done")
BATCH = 8
IN_FLIGHT = 64  # batches; enough to keep a cluster busy, and few enough to bound memory


def spread(
    work: Callable[[Item], Done], items: Iterable[Item], total: int, what: str, executor: Executor | None = None
) -> Iterable[Done]:
    """The results in the order of the items. Threads are the default: Pillow works without the interpreter lock.

    Unlike `worked_ahead`, it sends the items in batches, uses every core, and shows progress. A fault in making an item
    ends it at once, and the batches that have not begun are cancelled.
    """
    return progress(_results(work, items, executor), total, what)


def _results(work: Callable[[Item], Done], items: Iterable[Item], executor: Executor | None) -> Iterator[Done]:
    pending: deque[Future[list[Done]]] = deque()
    ahead = IN_FLIGHT if executor else 2 * (os.cpu_count() or 1)
    with ExitStack() as stack:
        executor = executor or stack.enter_context(ThreadPoolExecutor(os.cpu_count()))
        try:
            for batch in chunks(items, BATCH):
                pending.append(executor.submit(_work_on_batch, work, batch))
                if len(pending) > ahead:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


def _work_on_batch(work: Callable[[Item], Done], batch: list[Item]) -> list[Done]:
    return [work(item) for item in batch]


@contextmanager
def executor_for(executor: Executor | None, scheduler: str | None) -> Iterator[Any]:
    """The caller's executor, or one for the Dask cluster at an address."""
    if scheduler is None:
        yield executor
        return
    try:
        client = require("distributed", "dask").Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        place = Place(scheduler, detail=str(error))
        cure = "Check the address, as in tcp://127.0.0.1:8786."
        raise refusal("system", place, cause="the Dask scheduler did not answer", cure=cure) from None
    with client:
        yield client.get_executor(pure=False)
