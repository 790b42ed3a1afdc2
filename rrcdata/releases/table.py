"""The table of releases: `releases.json` describes each, and `pictures.npz` has its pictures' names and digests."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

FOLDER = Path(__file__).parent / "data"
ENTRIES = "releases.json"
PICTURES = "pictures.npz"
Kind = Literal["scene", "word"]


class Described(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One edition of something published, and the copy that its digests are from."""

    name: str
    title: str
    edition: str = ""  # only where there are several
    repository: str
    commit: str
    path: str
    evidence: str  # how sure it is that the copy is the original

    @property
    def key(self) -> str:
        return f"{self.name} {self.edition}".strip()


class Entry(Described, frozen=True, kw_only=True):
    kind: Kind
    pictures: int
    regions: int
    ignored: int
    all_texts: str = ""  # for crops, one digest of them all


@dataclass(frozen=True, eq=False)
class Edition:
    entry: Entry
    digests: NDArray[Any]  # a row for each picture
    packed_names: bytes  # a line for each picture

    @cached_property
    def names(self) -> list[str]:
        return self.packed_names.decode().split("\n")


def editions(kind: Kind) -> list[Edition]:
    """Where two fit a copy equally well, the earlier one is named."""
    return [edition for edition in read_table(FOLDER) if edition.entry.kind == kind]


@cache
def read_table(folder: Path) -> list[Edition]:
    entries = msgspec.json.decode((folder / ENTRIES).read_bytes(), type=list[Entry])
    # One array for each kind loads several times faster than one for each edition.
    with np.load(folder / PICTURES, allow_pickle=False) as file:
        arrays = dict(file)
    table = []
    for entry, names in zip(entries, arrays["names"].tobytes().split(b"\0"), strict=True):
        remaining = arrays[entry.kind]
        table.append(Edition(entry, remaining[: entry.pictures], names))
        arrays[entry.kind] = remaining[entry.pictures :]
    return table
