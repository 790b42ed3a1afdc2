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


class Entry(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One edition of a release, and the copy that its digests are from."""

    name: str
    title: str
    edition: str = ""  # only for a release that has several
    kind: Literal["scene", "word"]
    pictures: int
    regions: int
    ignored: int
    all_texts: str = ""  # for crops, one digest of them all
    repository: str
    commit: str
    path: str
    evidence: str  # how sure it is that the copy is the original

    @property
    def key(self) -> str:
        return f"{self.name} {self.edition}".strip()


@dataclass(frozen=True, eq=False)
class Edition:
    entry: Entry
    digests: NDArray[Any]  # a row for each picture
    packed_names: bytes  # a line for each picture

    @cached_property
    def names(self) -> list[str]:
        return self.packed_names.decode().split("\n")


def editions() -> list[Edition]:
    """Where two fit a copy equally well, the earlier one is named."""
    return read_table(FOLDER)


@cache
def read_table(folder: Path) -> list[Edition]:
    entries = msgspec.json.decode((folder / ENTRIES).read_bytes(), type=list[Entry])
    with np.load(folder / PICTURES, allow_pickle=False) as arrays:
        return [Edition(entry, arrays[entry.key], arrays[f"{entry.key} names"].tobytes()) for entry in entries]
