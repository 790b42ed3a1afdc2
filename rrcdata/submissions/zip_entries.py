"""The entries of a zipped submission, and which of them the portal's script takes for each picture."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name
from rrcdata.files.archive import Archive
from rrcdata.files.source import Source, common_folder, is_archive
from rrcdata.submissions.shared_checks import check_pictures
from rrcdata.submissions.task import Known


class Naming(NamedTuple):
    """What a task calls its entries."""

    prefix: str = "res_img_"
    suffix: str = ".txt"
    key: str = "[0-9]+"  # as a pattern

    def name(self, key: str) -> str:
        return self.prefix + key + self.suffix

    def key_in(self, name: str) -> str | None:
        """The scripts' patterns have an unescaped dot, and no anchor at their end."""
        match = re.match(f"{self.prefix}({self.key}){self.suffix}", name)
        return match[1] if match else None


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


def result_entries(
    entries: list[Entry], path: Path, naming: Naming, key_of: Callable[[str], str], log: Log
) -> dict[str, Entry]:
    """The entry that counts for each picture. Misnamed ones are among them, so that their lines are checked too."""
    chosen: dict[str, Entry] = {}
    nested = []
    folders = []
    for entry in entries:
        if _is_result(entry, naming, key_of):
            _choose(entry, chosen, naming, key_of, log)
            if "/" in entry.path and not naming.key_in(entry.name):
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


def check_entries(entries: dict[str, Entry], path: Path, known: Known | None, naming: Naming, log: Log) -> None:
    """Tell of unknown and missing pictures."""
    check_pictures({key: Place(entry.where) for key, entry in entries.items()}, known, log, naming.name)
    if not entries and known is None:
        log.add("no-predictions", Place(str(path)), cause="the zip holds no results, and scores 0", cure="")


@contextmanager
def passing_over(log: Log) -> Iterator[Log]:
    """For a script that does not reject an entry of another name, but leaves it out of the score."""
    strict = Log()
    yield strict
    for finding in strict.findings:
        if finding.code == "stray-entry":
            log.extend([replace(finding, severity="warning", cause="not a result file, so the script passes it over")])
        elif finding.severity == "error":
            log.extend([replace(finding, severity="warning", cause=f"{finding.cause}, so nothing of it is scored")])
        else:
            log.extend([finding])


def entries_of(path: Path, suffixes: tuple[str, ...], log: Log) -> list[Entry]:
    if not is_archive(path):
        cause = f"this is a {'folder' if path.is_dir() else 'plain file'}, and the portal wants a zip"
        log.add("wrong-container", Place(str(path)), cause=cause)
        source = Source(path)
        return [Entry(name, source.where(name), partial(source.read, name)) for name in source.select(suffixes)]
    archive = Archive(path)
    archive.check_unpacked(range(len(archive.entries)))
    entries = []
    for row, packed in enumerate(archive.entries):
        if packed.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            cause = "compressed with bzip2 or LZMA, which the portal's older, Python 2 script cannot unpack"
            log.add("older-script", Place(f"{path}/{packed.filename}"), cause=cause)
        name = packed.orig_filename
        entries.append(Entry(name, f"{path}/{name}", partial(archive.read_row, row)))
    return entries


def _is_result(entry: Entry, naming: Naming, key_of: Callable[[str], str]) -> bool:
    """Whether it is named as one, or was evidently meant as one."""
    base = base_name(entry.path)
    if naming.key_in(entry.name) or naming.key_in(base):
        return True
    hidden = base.startswith(".") or entry.from_finder
    return base.lower().endswith(naming.suffix) and bool(key_of(base)) and not hidden


def _choose(entry: Entry, chosen: dict[str, Entry], naming: Naming, key_of: Callable[[str], str], log: Log) -> None:
    """An entry that the script takes replaces any earlier one. A misnamed one only fills a gap."""
    base = base_name(entry.path)
    if key := naming.key_in(entry.name):
        usual = naming.name(key_of(key))
        if entry.name != usual:
            log.add("odd-name", Place(entry.where, detail=f"usually {usual}"))
        if key in chosen and naming.key_in(chosen[key].name):
            log.add("shadowed", Place(chosen[key].where, detail=f"replaced by {entry.name}"))
        chosen[key] = entry
    elif in_folder := naming.key_in(base):
        chosen.setdefault(in_folder, entry)
    else:
        key = key_of(base)
        log.add("wrong-name", Place(entry.where, detail=f"should be {naming.name(key)}"))
        chosen.setdefault(key, entry)
