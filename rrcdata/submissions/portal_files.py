"""The plain files of a submission: opening one, reading its lines as the portal does, and writing them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rrcdata.core.codes import Severity
from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.files.archive import Archive
from rrcdata.files.disk import read_file
from rrcdata.files.source import is_archive
from rrcdata.files.staging import Output


class PortalLine(NamedTuple):
    file: str
    number: int
    raw: str
    text: str  # without its CRs, which the portal's scripts delete

    def place(self) -> Place:
        return Place(self.file, self.number)

    def quoted(self) -> Place:
        return Place(self.file, self.number, detail=excerpt(self.text))


def single_file(path: Path, what: str, log: Log) -> tuple[str, bytes]:
    """The name and content of a submission that should be one plain file."""
    if path.is_dir():
        raise refusal("wrong-container", Place(str(path)), cause=f"this is a folder, and the portal wants {what}")
    if not is_archive(path):
        return str(path), read_file(str(path))
    archive = Archive(path)
    names = archive.names()
    if len(names) != 1:
        raise refusal("wrong-container", Place(str(path)), cause=f"this is a zip of files, and the portal wants {what}")
    log.add("unverified-rule", Place(str(path)), cause=f"the portal asks for {what}, and may not take it zipped")
    archive.check_sizes(names)
    return f"{path}/{names[0]}", archive.read(names[0])


def portal_lines(where: str, data: bytes, log: Log, *, not_utf8: Severity = "warning") -> Iterator[PortalLine]:
    """The lines that the portal's scripts look at."""
    text = data.decode(errors="replace").removeprefix("\ufeff")
    undecodable = text.count("\ufffd") > data.count("\ufffd".encode())
    if undecodable and "\0" not in text:  # UTF-16 is reported line by line
        result = "the script stops" if not_utf8 == "error" else "the text will not match"
        cause = f"the bytes are not UTF-8, so {result}"
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        log.add("bad-encoding", Place(where, line), cause=cause, cure="Pack it with --encoding.", severity=not_utf8)
    for number, raw in enumerate(text.split("\n"), 1):
        if without_crs := raw.replace("\r", ""):
            yield PortalLine(where, number, raw, without_crs)


def write_lines(out: Output, name: str, lines: Iterable[str]) -> None:
    """The competitions ask for CRLF line ends."""
    out.write(name, "".join(line + "\r\n" for line in lines))
