"""Where pictures are. A place is a store, such as a folder or a database, and a name within it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np

from rrcdata.core.arrays import Ints, Mask, Objects, distinct, filled, joined, objects, present, taken
from rrcdata.core.columns import Blobs, Texts

# In place of a search, for the rows of a file that says where its pictures are: a namesake beside it is another one.
NO_SEARCH = False


@dataclass(frozen=True)
class Store:
    """This plain kind is a label file whose rows carry the bytes. `files.stores` has the others."""

    shown: str  # its path as messages give it
    embedded: bool = field(default=True, kw_only=True)  # the pictures have no other home, so a copy must carry them
    named: bool = field(default=False, kw_only=True)  # the user gave it as --images, and will give it to the trainer
    remembered: bool = field(default=False, kw_only=True, compare=False)  # a label file named it

    def where(self, name: str) -> str:
        return self.shown

    def path(self, name: str) -> str | None:
        """For a picture that is a file of its own."""
        return None

    def read(self, name: str) -> bytes:
        raise FileNotFoundError(self.where(name))

    def may_have(self, name: str) -> bool:
        """False only where it is cheap to be sure."""
        return True

    def lasting_name(self, name: str) -> str:
        """The name by which a later command finds the picture, whatever options it is given."""
        return name

    def is_gone(self) -> bool:
        return False

    def release(self) -> None:
        """Close what is open. The next read opens it again."""


class PictureFile(NamedTuple):
    """The way to one picture's bytes."""

    store: Store
    name: str = ""
    content: bytes | None = None

    @property
    def where(self) -> str:
        return self.store.where(self.name)

    @property
    def path(self) -> str | None:
        return self.store.path(self.name)

    @property
    def embedded(self) -> bool:
        return self.store.embedded

    def read(self) -> bytes:
        return self.store.read(self.name) if self.content is None else self.content


@dataclass(frozen=True, eq=False)
class PictureFiles:
    """A column of places, with None for the pictures that have not been found."""

    store: Objects
    name: Texts
    content: Blobs

    @staticmethod
    def of(files: Iterable[PictureFile | None]) -> "PictureFiles":
        listed = list(files)
        stores = [file and file.store for file in listed]
        one_store = bool(stores) and stores.count(stores[0]) == len(stores)
        return PictureFiles(
            filled(stores[0], len(stores)) if one_store else objects(stores),
            Texts.of(file and file.name for file in listed),
            Blobs.of(file and file.content for file in listed),
        )

    @staticmethod
    def within(store: Store | None, names: Texts) -> "PictureFiles":
        """The pictures of these names in one store."""
        stores = filled(store, len(names))
        if store is not None and not names.present.all():
            stores = np.where(names.present, stores, np.array(None))
        return PictureFiles(stores, names, Blobs.repeat(None, len(names)))

    @staticmethod
    def carried(where: str, contents: Blobs) -> "PictureFiles":
        """The pictures that a label file has inside it."""
        names = Texts.repeat("", len(contents)).replaced(~contents.present, None)
        return PictureFiles(PictureFiles.within(Store(where), names).store, names, contents)

    @staticmethod
    def concat(parts: Sequence["PictureFiles"]) -> "PictureFiles":
        return PictureFiles(
            joined([part.store for part in parts]),
            Texts.concat([part.name for part in parts]),
            Blobs.concat([part.content for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.store)

    def __iter__(self) -> Iterator[Any]:
        for store, name, content in zip(self.store, self.name, self.content, strict=True):
            yield None if store is None else PictureFile(store, name or "", content)

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Any: ...
    @overload
    def __getitem__(self, key: slice | Ints | Mask) -> "PictureFiles": ...
    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice | np.ndarray):
            return self.store[key] and PictureFile(self.store[key], self.name[key], self.content[key])
        if isinstance(key, np.ndarray) and key.dtype == bool:
            key = np.flatnonzero(key)
        return PictureFiles(taken(self.store, key), self.name[key], self.content[key])

    def replaced(self, where: Mask, other: "PictureFiles") -> "PictureFiles":
        """With another column's places where the mask holds."""
        if where.all():
            return other
        if not where.any():
            return self
        rows = np.arange(len(self))
        return PictureFiles.concat([self, other])[np.where(where, rows + len(self), rows)]

    @property
    def present(self) -> Mask:
        return present(self.store)

    @cached_property
    def stores(self) -> list[Store]:
        return list(filter(None, distinct(self.store)))

    def in_stores(self, stores: Sequence[Store]) -> Mask:
        """The rows whose picture lies in one of these."""
        if len(stores) in (0, len(self.stores)):
            return self.present & bool(stores)
        chosen = set(stores)
        return np.array([store in chosen for store in self.store], bool)

    @property
    def embedded(self) -> Mask:
        return self.in_stores([store for store in self.stores if store.embedded])
