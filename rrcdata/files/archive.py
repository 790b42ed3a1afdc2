"""Reading zips, within limits."""

import lzma
import re
import zipfile
import zlib
from collections import Counter
from pathlib import Path

from rrcdata.core import limits
from rrcdata.core.findings import Place, RrcdataError, refusal

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_ESCAPES = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)|\0")


def escapes(name: str) -> bool:
    """Whether a name with forward slashes could lead out of the folder that it is meant for."""
    return _ESCAPES.search(name) is not None


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._zip = zipfile.ZipFile(path)
        except PermissionError:
            raise
        except _DAMAGE as error:
            cause = "the file is not a zip, or it is cut short"
            raise refusal("bad-archive", Place(str(path), detail=str(error)), cause=cause) from None
        self.entries = self._zip.infolist()
        if len(self.entries) > limits.ENTRIES:
            raise self._past_limit(f"{limits.ENTRIES} entries")
        self._by_name = {_tidy(entry.filename): entry for entry in self.entries}

    def names(self) -> list[str]:
        """The files, with forward slashes. A name that the zip repeats is repeated here."""
        return [name for entry in self.entries if (name := _tidy(entry.filename)) and not name.endswith("/")]

    def check_names(self, names: list[str]) -> None:
        if unsafe := [Place(str(self.path), detail=name) for name in names if escapes(name)]:
            raise refusal("unsafe-path", *unsafe, cause="an entry's name leads out of the zip")

    def check_sizes(self, names: list[str]) -> None:
        """Refuse label files that unpack to too much, before unpacking any."""
        if len(set(names)) < len(names):
            repeated = [Place(f"{self.path}/{name}") for name, count in Counter(names).items() if count > 1]
            cure = "Create the zip anew instead of adding to it."
            raise refusal("repeated-id", *repeated, cause="the zip has several entries of this name", cure=cure)
        self.check_unpacked([self._by_name[name] for name in names])

    def check_unpacked(self, entries: list[zipfile.ZipInfo]) -> None:
        unpacked = sum(entry.file_size for entry in entries)
        packed = min(sum(entry.compress_size for entry in entries), self.path.stat().st_size)
        if unpacked > limits.UNPACKED_BYTES:
            raise self._past_limit(f"{limits.UNPACKED_BYTES // limits.MIB} MiB of unpacked labels")
        if unpacked > limits.PACKING_GRACE and unpacked > packed * limits.PACKING_RATIO:
            raise self._past_limit(f"labels that unpack to {limits.PACKING_RATIO} times their size")

    def read(self, name: str) -> bytes:
        return self.read_entry(self._by_name[name])

    def read_entry(self, entry: zipfile.ZipInfo) -> bytes:
        if entry.file_size > limits.FILE_BYTES:
            raise self._past_limit(f"{limits.FILE_BYTES // limits.MIB} MiB for one unpacked file")
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size + 1)  # a bounded read, in case the stated size lies
        except _DAMAGE as error:
            place = Place(f"{self.path}/{entry.filename}")
            if entry.flag_bits & 1:
                raise refusal("bad-archive", place, cause="the zip has a password", cure="Unpack it first.") from None
            raise refusal("bad-archive", Place(place.file, detail=str(error))) from None

    def _past_limit(self, limit: str) -> RrcdataError:
        return refusal("limit", Place(str(self.path)), cause=f"the zip is past the limit of {limit}")


def _tidy(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")
