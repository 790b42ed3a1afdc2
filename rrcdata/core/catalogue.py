"""Tables whose entries are imported on first use. Importing every format and protocol takes longer than a small job."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TypeVar, cast

Entry = TypeVar("Entry")


class Catalogue(Mapping[str, Entry]):
    """`homes` says for each name where in the package its entry stands, as `module:VARIABLE`."""

    def __init__(self, package: str, homes: Mapping[str, str]) -> None:
        self._package = package
        self._homes = homes

    def __getitem__(self, name: str) -> Entry:
        return cast(Entry, resolve_name(f"{self._package}.{self._homes[name]}"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._homes)

    def __len__(self) -> int:
        return len(self._homes)
