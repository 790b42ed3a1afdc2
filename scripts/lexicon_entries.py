"""What `add_release.py --lexicon KIND` does: an entry in the table of published lexicons."""

from pathlib import Path

import msgspec
import numpy as np

from rrcdata.core.findings import misuse
from rrcdata.releases import lexicon_table as table
from rrcdata.releases.lexicon_table import Kind, Published
from rrcdata.tools.lexicon.reading import read_lexicon


def add_lexicon(copy: str, kind: Kind, generic: str | None, folder: Path, encoding: str | None, **about: str) -> str:
    """Replaces the entry of that name and edition. Returns a line that describes the new one."""
    known = table.read_lexicons(folder) if (folder / table.ENTRIES).exists() else []
    if about["edition"] and all(each.entry.key != about["name"] for each in known):
        raise misuse("a variant needs its original in the table", "Add that first, without --edition.")
    new = _published(copy, kind, generic, encoding, about)
    lexicons = {each.entry.key: each for each in [*known, new]}
    arrays = {f"{key} {part}": array for key, each in lexicons.items() for part, array in each.arrays.items()}
    entries = msgspec.json.encode([each.entry for each in lexicons.values()])
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / table.DIGESTS, **arrays)
    (folder / table.ENTRIES).write_bytes(msgspec.json.format(entries) + b"\n")
    table.read_lexicons.cache_clear()
    return f"{new.entry.key}: {new.entry.size} {'lists' if kind == 'strong' else 'words'}"


def _published(copy: str, kind: Kind, generic: str | None, encoding: str | None, about: dict[str, str]) -> Published:
    lexicon = read_lexicon(copy, encoding)
    if bool(lexicon.by_picture) != (kind == "strong"):
        raise misuse("a strong lexicon has a list for each picture, and the others are one list", "Check --lexicon.")
    if kind == "strong":
        return table.published_lists({name: each.entries for name, each in lexicon.by_picture.items()}, **about)
    if kind == "weak" and not about["edition"] and generic is None:
        raise misuse("a weak list is held against the official generic one", "Name that with --generic.")
    common = read_lexicon(generic, encoding).shared.entries if generic else {}
    return table.published_list(lexicon.shared.entries, common, kind, **about)
