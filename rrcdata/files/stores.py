"""The stores that pictures lie in: folders, zips, LMDB databases and packs.

A store is a value that can be pickled and sent to a worker. What it has open belongs to its process.
"""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, Self
from weakref import WeakValueDictionary, finalize

from rrcdata.core.batching import chunks
from rrcdata.core.findings import Place, refusal
from rrcdata.core.optional import require
from rrcdata.core.places import PictureFile, PictureFiles, Store
from rrcdata.files.archive import Archive
from rrcdata.files.links import link_place
from rrcdata.files.lmdb_pages import check_pages

_OPENING = threading.Lock()
_READ_AT_ONCE = 128  # pictures of an LMDB
_TRANSACTIONS_PER_MAP = 8


@dataclass(frozen=True)
class OnDisk(Store):
    root: str  # absolute, so that the working folder may change

    @classmethod
    def at(cls, path: str | os.PathLike[str], **kind: Any) -> Self:
        return cls(str(Path(path)), os.path.abspath(path), **kind)

    def is_gone(self) -> bool:
        return not os.path.exists(self.root)


@dataclass(frozen=True)
class PictureFolder(OnDisk):
    """A folder, or a zip that is used like one."""

    embedded: bool = field(default=False, kw_only=True)

    def where(self, name: str) -> str:
        return name if self.shown == "." else os.path.join(self.shown, name)


@dataclass(frozen=True)
class Folder(PictureFolder):
    def path(self, name: str) -> str:
        return self._prefix + name

    @cached_property
    def _prefix(self) -> str:
        return os.path.join(self.root, "")

    def read(self, name: str) -> bytes:
        with open(self.path(name), "rb", buffering=0) as file:
            return file.readall()

    def may_have(self, name: str) -> bool:
        return os.path.lexists(self.path(name))


@dataclass(frozen=True)
class BrokenLinks(PictureFolder):
    """The names in a folder that are links to nothing. No row gets its picture from here."""

    def place(self, name: str) -> Place:
        return replace(link_place(os.path.join(self.root, name)), file=self.where(name))


@dataclass(frozen=True)
class Pack(OnDisk):
    """A scratch file of pictures, one after another. A name is the position of one, and its length."""

    def append(self, file: BinaryIO, content: bytes) -> PictureFile:
        """`file` is this one, open for writing."""
        name = f"{file.tell()}+{len(content)}"
        file.write(content)
        return PictureFile(self, name)

    def read_each(self, names: Iterable[str]) -> Iterator[bytes]:
        with open(self.root, "rb") as file:
            for name in names:
                start, length = map(int, name.split("+"))
                file.seek(start)
                yield file.read(length)

    def read(self, name: str) -> bytes:
        (content,) = self.read_each([name])
        return content


class _Handles:
    """What a store has open. A copy starts empty, and so does a forked process, which shares file positions."""

    def __init__(self) -> None:
        self.by_process: dict[int, Any] = {}

    def __reduce__(self) -> tuple[type["_Handles"], tuple[()]]:
        return _Handles, ()


@dataclass(frozen=True)
class Zip(PictureFolder):
    encoding: str | None = field(default=None, kw_only=True)  # of the names
    _handles: _Handles = field(default_factory=_Handles, compare=False, repr=False)

    def archive(self) -> Archive:
        with _OPENING:
            archives = self._handles.by_process
            if os.getpid() not in archives:
                archives[os.getpid()] = Archive(Path(self.root), self.encoding)
            archive: Archive = archives[os.getpid()]
            return archive

    def read(self, name: str) -> bytes:
        return self.archive().read(name)

    def lasting_name(self, name: str) -> str:
        return self.archive().stored_name(name) if self.encoding else name

    def release(self) -> None:
        self._handles.by_process.clear()


class _Environment:
    """An open LMDB. The library lets a process open each only once, so all the stores of one file share this."""

    def __init__(self, lmdb: Any, path: str) -> None:
        self.handle = lmdb.open(path, subdir=False, readonly=True, lock=False)
        finalize(self, self.handle.close)  # or an ended transaction that someone still holds would keep it open
        self.version = version_of(path)
        self._open = 0  # transactions
        self._ended = 0

    @contextmanager
    def transaction(self) -> Iterator[Any]:
        with _OPENING:
            self._open += 1
        try:
            with self.handle.begin(buffers=True) as transaction:
                yield transaction
        finally:
            with _OPENING:
                self._open -= 1
                self._ended += 1
                if not self._open and self._ended >= _TRANSACTIONS_PER_MAP:
                    self._map_anew()

    def _map_anew(self) -> None:
        """Every page that was read counts as the process's memory for as long as it is mapped."""
        self.handle.set_mapsize(self.handle.info()["map_size"])
        self._ended = 0


_ENVIRONMENTS: WeakValueDictionary[str, _Environment] = WeakValueDictionary()


def version_of(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


@dataclass(frozen=True)
class Database(OnDisk):
    """An LMDB file, whose keys are the names. Each read has a transaction of its own, so threads may share it."""

    version: tuple[int, int] = (0, 0)  # of the file whose labels were read
    _handles: _Handles = field(default_factory=_Handles, compare=False, repr=False)

    @staticmethod
    def of(path: str) -> "Database":
        """Refuses a damaged file. What is checked here holds for as long as the file has this version."""
        version = version_of(path)
        check_pages(path)
        return Database(path, os.path.realpath(path), version)

    @contextmanager
    def transaction(self) -> Iterator[Any]:
        """Values are buffers, which last as long as the block."""
        lmdb = require("lmdb", "lmdb")
        try:
            with self._environment(lmdb).transaction() as transaction:
                yield transaction
        except lmdb.Error as error:
            raise refusal("bad-file", Place(self.shown, detail=str(error)), cause="the LMDB cannot be opened") from None

    def _environment(self, lmdb: Any) -> _Environment:
        with _OPENING:
            self._check_version()
            environment: _Environment | None = self._handles.by_process.get(os.getpid())
            if environment is None or environment is not _ENVIRONMENTS.get(self.root):  # a newer version closed it
                environment = self._open(lmdb)
            self._handles.by_process[os.getpid()] = environment
            return environment

    def _check_version(self) -> None:
        """A file that is written to or cut short while it is open would kill the process, as a damaged one would."""
        if version_of(self.root) != self.version:
            cause = "the LMDB has changed since its labels were read"
            raise refusal("bad-file", Place(self.shown), cause=cause, cure="Read it again.")

    def _open(self, lmdb: Any) -> _Environment:
        environment = _ENVIRONMENTS.get(self.root)
        if environment and environment.version != self.version:
            environment.handle.close()
            environment = None
        if environment is None:
            environment = _Environment(lmdb, self.root)
            _ENVIRONMENTS[self.root] = environment
        return environment

    def read(self, name: str) -> bytes:
        with self.transaction() as transaction:
            return bytes(transaction.get(name.encode()))

    def read_each(self, names: Iterable[str]) -> Iterator[bytes]:
        for keys in chunks(map(str.encode, names), _READ_AT_ONCE):
            with self.transaction() as transaction:
                values = list(map(bytes, map(transaction.cursor().get, keys)))
            yield from values

    def release(self) -> None:
        self._handles.by_process.clear()


def contents_of(places: PictureFiles) -> Iterator[bytes]:
    """The bytes of each picture, for which all must have a place. Some stores give many at less cost."""
    rows = zip(places.store, places.name, places.content, strict=True)
    for store, run in groupby(rows, itemgetter(0)):
        if isinstance(store, Database | Pack):
            yield from store.read_each(map(itemgetter(1), run))
        else:
            yield from (store.read(name) if content is None else content for _, name, content in run)
