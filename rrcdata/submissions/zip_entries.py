"""The entries of a zipped submission, and which of them the portal's script takes for each picture."""

import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name, last_number
from rrcdata.files.archive import Archive
from rrcdata.files.source import Source, common_folder, is_archive

# The script's pattern has an unescaped dot and no anchor at its end.
_ENTRY = re.compile("res_img_([0-9]+).txt")


class Entry(NamedTuple):
    name: str  # as the zip spells it
    where: str
    read: Callable[[], bytes]

    @property
    def path(self) -> str:
        return self.name.replace("\\", "/")

    @property
    def from_finder(self) -> bool:
        return "__MACOSX" in self.name


def entry_name(key: str) -> str:
    return f"res_img_{key}.txt"


def result_entries(path: Path, key_of: Callable[[str], str], log: Log) -> dict[str, Entry]:
    """The entry that counts for each picture. Misnamed ones are among them, so that their lines are checked too."""
    chosen: dict[str, Entry] = {}
    nested = []
    folders = []
    for entry in _entries(path, log):
        if _is_result(entry):
            _choose(entry, chosen, key_of, log)
            if "/" in entry.path and not _ENTRY.match(entry.name):
                nested.append(entry.path)
        elif entry.path.endswith("/") and not entry.from_finder:
            folders.append(Place(entry.where))
        else:
            log.add("stray-entry", Place(entry.where))
    if nested:
        folder = common_folder(nested) or nested[0].rpartition("/")[0] + "/"
        log.add("zipped-folder", Place(str(path)), cause=f"the results are in the folder {folder} inside the zip")
    elif folders:
        log.add("stray-entry", *folders)
    return chosen


def _entries(path: Path, log: Log) -> list[Entry]:
    if not is_archive(path):
        cause = f"this is a {'folder' if path.is_dir() else 'plain file'}, and the portal wants a zip"
        log.add("wrong-container", Place(str(path)), cause=cause)
        source = Source(path)
        names = source.select((".txt",) if path.is_dir() else ())
        return [Entry(name, f"{path}/{name}", partial(source.read, name)) for name in names]
    archive = Archive(path)
    archive.check_unpacked(archive.entries)
    entries = []
    for packed in archive.entries:
        if packed.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            cause = "compressed with bzip2 or LZMA, which the portal's older, Python 2 script cannot unpack"
            log.add("older-script", Place(f"{path}/{packed.filename}"), cause=cause)
        name = packed.orig_filename
        entries.append(Entry(name, f"{path}/{name}", partial(archive.read_entry, packed)))
    return entries


def _is_result(entry: Entry) -> bool:
    """Whether it is named as one, or was evidently meant as one."""
    base = base_name(entry.path)
    if _ENTRY.match(entry.name) or _ENTRY.match(base):
        return True
    hidden = base.startswith(".") or entry.from_finder
    return base.lower().endswith(".txt") and bool(last_number(base)) and not hidden


def _choose(entry: Entry, chosen: dict[str, Entry], key_of: Callable[[str], str], log: Log) -> None:
    """An entry that the script takes replaces any earlier one. A misnamed one only fills a gap."""
    base = base_name(entry.path)
    if taken := _ENTRY.match(entry.name):
        key = taken[1]
        usual = entry_name(key_of(key))
        if entry.name != usual:
            log.add("odd-name", Place(entry.where, detail=f"usually {usual}"))
        if key in chosen:
            log.add("shadowed", Place(chosen[key].where, detail=f"replaced by {entry.name}"))
        chosen[key] = entry
    elif in_folder := _ENTRY.match(base):
        chosen.setdefault(in_folder[1], entry)
    else:
        key = key_of(base)
        log.add("wrong-name", Place(entry.where, detail=f"should be {entry_name(key)}"))
        chosen.setdefault(key, entry)
