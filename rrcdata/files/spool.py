"""Batches that wait for another pass: in memory while they are few, and otherwise in a temporary file."""

import math
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rrcdata.core import limits
from rrcdata.core.arrays import Ints, Objects, distinct, is_filled, offsets_of
from rrcdata.core.columns import Blobs, Column
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.places import Store
from rrcdata.core.profile import Profile
from rrcdata.files.progress import progress

_MOST_PASSES = 16  # over the temporary file, to put its pictures in another order


class Spool:
    """A dataset as batches, which can be gone through any number of times. There is always at least one."""

    def __init__(self, batches: Iterable[Labels]) -> None:
        self._batches: list[Labels] = []
        self._lengths: list[int] = []  # their numbers of pictures
        self._file: _Shelf | None = None
        self._doing = "preparing"
        total_bytes = 0
        for batch in batches:
            self.profile: Profile = self.profile + Profile.of(batch) if self._batches else Profile.of(batch)
            self._lengths.append(len(batch.pictures))
            total_bytes += _size(batch)
            if self._batches and total_bytes > limits.SPOOL_BYTES:
                self._file = self._file or _Shelf()
                batch = _with_arrays(batch, self._file.put)
            self._batches.append(batch)
        if not self._batches:
            self._batches.append(Labels.empty())
            self.profile = Profile.of(Labels.empty())

    def __iter__(self) -> Iterator[Labels]:
        batches = (_with_arrays(batch, _fetched) if self._file else batch for batch in self._batches)
        if len(self._batches) == 1:
            return batches
        return iter(progress(batches, self.profile.pictures, self._doing, size=picture_count))

    def shown_as(self, doing: str) -> "Spool":
        """With this word on the progress bar of each pass."""
        other = copy(self)
        other._doing = doing
        return other

    @property
    def stores(self) -> list[Store]:
        """The stores that its pictures are known to lie in. This takes no pass over the file."""
        return list(dict.fromkeys(store for batch in self._batches for store in batch.pictures.picture.stores))

    @property
    def searches(self) -> list[Any]:
        """The searches for the pictures that have no place yet. This takes no pass over the file."""
        return list(
            dict.fromkeys(search for batch in self._batches for search in distinct(batch.pictures.search) if search)
        )

    @property
    def remembers(self) -> bool:
        return any(batch.pictures.remembered.stores for batch in self._batches)

    def map(self, step: Callable[[Labels], Labels]) -> "Spool":
        return Spool(map(step, self))

    def with_search(self, change: Callable[[Objects], Objects]) -> "Spool":
        """With the search for their pictures changed. This takes no pass over the file."""
        other = copy(self)
        other._batches = [
            replace(batch, pictures=replace(batch.pictures, search=change(batch.pictures.search)))
            for batch in self._batches
        ]
        return other

    def taken(self, rows: Ints) -> Iterator[Labels]:
        """The pictures at these positions, in that order. They come in runs, so that few are in memory at once."""
        starts = offsets_of(self._lengths)
        for run in filter(len, np.array_split(rows, self._count_runs(rows, starts))):
            ascending = np.sort(run)
            groups = np.split(ascending, np.searchsorted(ascending, starts[1:-1]))
            parts = (
                _with_arrays(batch, _fetched).take(group - start)
                for batch, group, start in zip(self._batches, groups, starts[:-1], strict=True)
                if len(group)
            )
            yield Labels.concat(list(parts)).take(np.searchsorted(ascending, run))

    def _count_runs(self, rows: Ints, starts: Ints) -> int:
        """A run fetches only the batches that have its pictures, so an order that is not shuffled can have many."""
        batch_of_row = np.searchsorted(starts, rows, side="right")

        def fetches(runs: int) -> int:
            return sum(len(np.unique(run)) for run in np.array_split(batch_of_row, runs))

        runs = max(math.ceil(self.profile.regions / (4 * limits.BATCH_REGIONS)), 1)
        while fetches(runs) > _MOST_PASSES * len(self._batches):
            runs = max(runs // 2, _MOST_PASSES)
        return runs

    def without_regions(self) -> Labels:
        """All the pictures in memory, for a job that needs an overview of their names."""
        pictures = Pictures.concat([_without_bytes(batch.pictures) for batch in self])
        return Labels.without_regions(pictures, self.profile.role)

    def per_batch(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """One value for each picture, cut as the batches are."""
        return np.split(values, offsets_of(self._lengths)[1:-1])

    def whole(self) -> Labels:
        """All of it in memory, for a job that needs the overview."""
        return Labels.concat(list(self))


def picture_count(batch: Labels) -> int:
    return len(batch.pictures)


def _without_bytes(pictures: Pictures) -> Pictures:
    return replace(pictures, picture=replace(pictures.picture, content=Blobs.repeat(None, len(pictures))))


def _with_arrays(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of some labels, or of a part of them, with each of its arrays changed."""
    if not is_dataclass(value) or isinstance(value, type):
        return change(value)
    return replace(value, **{item.name: _with_arrays(getattr(value, item.name), change) for item in fields(value)})


def _size(value: Any) -> int:
    """The bytes that a temporary file could take over."""
    if is_dataclass(value):
        return sum(_size(getattr(value, item.name)) for item in fields(value))
    if isinstance(value, Column):
        return int(value.array.nbytes)
    if isinstance(value, np.ndarray) and value.dtype != object and not is_filled(value):
        return value.nbytes
    return 0


class _Shelved(NamedTuple):
    """Stands for an array that lies in the temporary file."""

    fetch: Callable[[], Any]


# By the id of each array that was fetched and is still alive. A step leaves most columns as they are, and those need
# not be written a second time.
_HOMES: dict[int, _Shelved] = {}


def _fetched(value: Any) -> Any:
    if not isinstance(value, _Shelved):
        return value
    array = value.fetch()
    _HOMES[id(array)] = value
    weakref.finalize(array, _HOMES.pop, id(array))
    return array


class _Shelf:
    """The temporary file. It has no name, and goes with the last batch that lies in it."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="rrcdata-")  # noqa: SIM115 (the finalizer closes it)
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, value: Any) -> Any:
        """Store an array, and return what stands for it. Any other value stays as it is."""
        if not _size(value):
            return value
        if id(value) in _HOMES:
            return _HOMES[id(value)]
        if isinstance(value, Column):
            record = pa.RecordBatch.from_arrays([value.array], ["values"])
            return _Shelved(partial(self._column, type(value), record.schema, self._write(record.serialize())))
        return _Shelved(partial(self._array, value.dtype, value.shape, self._write(value.tobytes())))

    def _column(self, kind: type[Column[Any]], schema: Any, span: range) -> Column[Any]:
        return kind(pa.ipc.read_record_batch(pa.py_buffer(self._read(span)), schema).column(0))

    def _array(self, dtype: Any, shape: tuple[int, ...], span: range) -> Any:
        return np.frombuffer(self._read(span), dtype).reshape(shape)

    def _write(self, data: Any) -> range:
        start = self._file.seek(0, 2)
        self._file.write(data)
        return range(start, self._file.tell())

    def _read(self, span: range) -> bytes:
        with self._lock:
            self._file.seek(span.start)
            return self._file.read(len(span))
