"""A file, a folder or a zip, seen as one list of named files."""

import codecs
import os
import posixpath
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import IO

from rrcdata.core import limits
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Place, RrcdataError, excerpt, misuse, refusal
from rrcdata.core.ids import folder_prefix, is_picture
from rrcdata.core.places import PictureFile
from rrcdata.files.archive import Archive
from rrcdata.files.disk import check_size, read_file, read_files
from rrcdata.files.links import link_place, may_stand_for
from rrcdata.files.listing import Listing
from rrcdata.files.stores import Folder, PictureFolder, Zip

StrPath = str | os.PathLike[str]
BLOCK_BYTES = 1 << 20  # of a long file, decoded at once
_BOM = "\ufeff"


class Source:
    """Names are relative, with forward slashes. Hidden files and `__MACOSX` are not among them.

    A file with one of the `unopened` suffixes counts as one file, even if it is a zip inside, as .xlsx is.
    """

    def __init__(self, path: StrPath, encoding: str | None = None, unopened: tuple[str, ...] = ()) -> None:
        self.path = Path(path)
        self.encoding = encoding
        self._codec = codec_for(encoding)
        if self.path.is_symlink() and not self.path.exists():
            raise refusal("broken-link", link_place(os.fspath(path)))
        if not os.fspath(path) or not self.path.exists():
            raise refusal("no-source", Place(os.fspath(path)))
        self.is_folder = self.path.is_dir()
        if not self.is_folder and not self.path.is_file():
            raise refusal("no-source", Place(str(path)), cause="this is a pipe or a device", cure="Save it to a file.")
        is_zip = is_archive(self.path) and not self.path.name.lower().endswith(unopened)
        self._archive = Archive(self.path, encoding) if is_zip else None
        self.is_file = not self.is_folder and self._archive is None
        self._prefix = "" if str(self.path) == "." else os.path.join(self.path, "")
        self._broken_links: list[str] = []

    def as_utf8(self) -> "Source":
        """The same files under the same names, but read as UTF-8 whatever encoding the user named."""
        other = copy(self)
        other.encoding = None
        other._codec = codec_for(None)
        return other

    @cached_property
    def listing(self) -> Listing:
        if self._archive is None:
            return Listing(walk(self._prefix, self._broken_links) if self.is_folder else [self.path.name])
        names = [name for name in self._archive.names() if not _is_hidden(name)]
        self._archive.check_names(names)
        return Listing(names)

    @cached_property
    def names(self) -> list[str]:
        """A folder may have millions of pictures, so prefer the `listing`."""
        return [*self.listing.others, *self.listing.pictures]

    @property
    def broken_links(self) -> list[str]:
        """The links that lead nowhere, which are not among the `names`."""
        _ = self.listing  # one walk finds both
        return sorted(set(self._broken_links))

    @property
    def garbled(self) -> set[str]:
        """The names of a zip's files and folders that are in an unknown code page."""
        return self._archive.garbled if self._archive else set()

    def has(self, name: str) -> bool:
        return name in (self._picture_set if is_picture(name) else self._other_set)

    @cached_property
    def _picture_set(self) -> frozenset[str]:
        return frozenset(self.listing.pictures)

    @cached_property
    def _other_set(self) -> frozenset[str]:
        return frozenset(self.listing.others)

    def select(self, suffixes: tuple[str, ...]) -> list[str]:
        """The files with these extensions, sorted. A single file counts whatever its name."""
        if self.is_file:
            return self.names
        candidates = self.names if any(map(is_picture, suffixes)) else self.listing.others
        names = sorted(name for name in candidates if name.lower().endswith(suffixes))
        if self._archive:
            self._archive.check_sizes(names)
        return names

    def select_all(self, suffixes: tuple[str, ...]) -> list[str]:
        """Like `select`, but refuses if a link that leads nowhere may stand for more of them."""
        if links := [link for link in self.broken_links if may_stand_for(self.where(link), link, suffixes)]:
            raise refusal("broken-link", *(link_place(self.where(link)) for link in links))
        return self.select(suffixes)

    def where(self, name: str) -> str:
        """A file's name as messages give it, which outside a zip is its path."""
        return str(self.path) if self.is_file else self._prefix + name

    def local_path(self, name: str) -> str | None:
        return None if self._archive else self.where(name)

    def read(self, name: str) -> bytes:
        return self._archive.read(name) if self._archive else read_file(self.where(name))

    def read_all(self, names: Sequence[str]) -> Iterator[bytes]:
        return map(self._archive.read, names) if self._archive else read_files([self.where(name) for name in names])

    @contextmanager
    def opened(self, name: str) -> Iterator[IO[bytes]]:
        """For a parser that jumps about in a file, and limits how much of it is held. A zip's entry is copied out."""
        if self._archive is None:
            with open(self.where(name), "rb") as file:
                yield file
            return
        with tempfile.SpooledTemporaryFile(limits.SPOOL_BYTES, prefix="rrcdata-") as copy:
            for block in self._byte_blocks(name):
                copy.write(block)
            copy.seek(0)
            yield copy

    def text(self, name: str, data: bytes | None = None) -> str:
        """`data` is the file's content, if that has been read already."""
        try:
            return (self.read(name) if data is None else data).decode(self._codec).removeprefix(_BOM)
        except UnicodeError as error:
            raise self._undecodable(name, error, self._codec) from None

    def lines(self, name: str, data: bytes | None = None) -> list[str]:
        text = self.text(name, data)
        lines = split_lines(text)
        if len(text) > limits.LINE_LENGTH:
            self._check_lengths(name, lines)
        return lines

    def each_line(self, name: str) -> Iterator[str]:
        """What `lines` gives, for a file that may be too long to hold. A fault is raised when it is reached."""
        return chain.from_iterable(self.line_blocks(name))

    def line_blocks(self, name: str) -> Iterator[Texts]:
        """The same, in columns of whole lines."""
        codec = _with_byte_order(self._codec, partial(self.start, name))
        pieces = _without_bom(codecs.iterdecode(self._byte_blocks(name), codec))
        if codec != self._codec:  # the codec that was named would itself have taken a first mark
            pieces = _without_bom(pieces)
        passed = 0
        unfinished = ""
        try:
            for piece in pieces:
                text = unfinished + piece
                settled = text.rstrip("\r\x1a")  # what these two mean depends on what follows them
                lines = Texts.of([_with_line_feeds(settled)]).split("\n")
                if len(text) > limits.LINE_LENGTH:
                    self._check_lengths(name, lines.tolist(), passed)
                unfinished = lines[-1] + text[len(settled) :]
                yield lines[:-1]
                passed += len(lines) - 1
        except UnicodeError as error:
            raise self._undecodable(name, error, codec, passed, unfinished) from None
        yield Texts.of(split_lines(unfinished))

    def utf8_blocks(self, name: str) -> Iterator[bytes]:
        """A long file for a parser that decodes UTF-8 itself, without its byte order mark.

        Outside a zip it may have any size, so the parser must limit how much of it is held.
        """
        blocks = self._byte_blocks(name, any_size=True)
        if not self.encoding:
            yield next(blocks, b"").removeprefix(codecs.BOM_UTF8)
            yield from blocks
            return
        codec = _with_byte_order(self._codec, partial(self.start, name))
        try:
            yield from map(str.encode, _without_bom(codecs.iterdecode(blocks, codec)))
        except UnicodeError:
            self.text(name)  # it names the line
            raise

    def _byte_blocks(self, name: str, *, any_size: bool = False) -> Iterator[bytes]:
        if self._archive:
            yield from self._archive.blocks(name, BLOCK_BYTES)
            return
        path = self.where(name)
        if not any_size:
            check_size(path, os.path.getsize(path))
        with open(path, "rb") as file:
            while block := file.read(BLOCK_BYTES):
                yield block

    def _undecodable(
        self, name: str, error: UnicodeError, codec: str, passed: int = 0, unfinished: str = ""
    ) -> RrcdataError:
        """The bytes in the error follow `passed` whole lines and the text `unfinished`."""
        place = Place(self.where(name), 1, detail=str(error))
        if isinstance(error, UnicodeDecodeError):
            before = unfinished + error.object[: error.start].decode(codec, "replace")
            line = passed + len(split_lines(before))
            place = Place(self.where(name), line, detail=f"byte 0x{error.object[error.start]:02X}")
        return refusal("bad-encoding", place, cause=f"the bytes are not {self.encoding or 'UTF-8'}")

    def _check_lengths(self, name: str, lines: list[str], passed: int = 0) -> None:
        longest = max(lines, key=len)
        if len(longest) > limits.LINE_LENGTH:
            cause = f"a line is past the limit of {limits.LINE_LENGTH} characters"
            raise refusal("limit", Place(self.where(name), passed + lines.index(longest) + 1), cause=cause)

    def head(self, name: str, size: int) -> str:
        """The start of a file, for recognition only: bytes that do not decode are refused when it is read."""
        return self.start(name, size).decode(self._codec, "replace").removeprefix(_BOM)

    def start(self, name: str, size: int) -> bytes:
        return self._archive.start(name, size) if self._archive else read_file(self.where(name), size)

    def picture_names(self) -> list[str]:
        return list(self.listing.pictures)

    def picture(self, name: str) -> PictureFile:
        return PictureFile(self.store, name)

    @cached_property
    def store(self) -> PictureFolder:
        """The source as a home of pictures."""
        if self.is_file:
            return Folder.at(self.path.parent)
        return Folder.at(self.path) if self.is_folder else Zip.at(self.path, encoding=self.encoding)


def codec_for(encoding: str | None) -> str:
    try:
        b"\0\0\0\0".decode(encoding or "utf-8", "replace")
    except (LookupError, ValueError):
        raise misuse(f"unknown encoding {excerpt(encoding or '')}", "Examples: gbk, utf-16, cp1252.") from None
    return codecs.lookup(encoding or "utf-8").name


def _with_byte_order(codec: str, start: Callable[[int], bytes]) -> str:
    """Piece by piece, Python decodes UTF-16 and UTF-32 only after a byte order mark, which a file may lack."""
    if codec not in ("utf-16", "utf-32"):
        return codec
    big_endian = start(4).startswith(_BOM.encode(f"{codec}-be"))
    return f"{codec}-be" if big_endian else f"{codec}-le"


def _without_bom(pieces: Iterator[str]) -> Iterator[str]:
    yield next(filter(None, pieces), "").removeprefix(_BOM)
    yield from pieces


def is_archive(path: StrPath) -> bool:
    return os.path.isfile(path) and (Path(path).suffix.lower() == ".zip" or read_file(str(path), 4) == b"PK\x03\x04")


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF or CR only: `str.splitlines` would also cut texts at form feeds and U+2028."""
    return _with_line_feeds(text).rstrip("\x1a").split("\n")


def _with_line_feeds(text: str) -> str:
    if "\r" not in text:
        return text
    # CR CR LF is what Python on Windows makes of an explicit CRLF.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def common_folder(names: Sequence[str]) -> str:
    """The folder that all the names share, with its final slash."""
    shared = posixpath.commonprefix(list(names))
    return folder_prefix(shared)


def walk(prefix: str, broken_links: list[str] | None = None) -> Iterator[str]:
    """The visible files below a folder, given with its final separator. Links are followed, each folder once.

    Those that lead nowhere are added to `broken_links`.
    """
    broken_links = [] if broken_links is None else broken_links
    pending = [""]
    seen = set()
    while pending:
        folder = pending.pop()
        real = os.path.realpath(prefix + folder)
        if real in seen:
            continue
        seen.add(real)
        with os.scandir(real) as entries:
            folders = []
            for entry in entries:
                if entry.name[0] == "." or entry.name == "__MACOSX":
                    continue
                if entry.is_symlink() and not os.path.exists(entry.path):
                    broken_links.append(folder + entry.name)
                elif entry.is_file():
                    yield folder + entry.name
                elif entry.is_dir():
                    folders.append(f"{folder}{entry.name}/")
        pending += sorted(folders, reverse=True)


def _is_hidden(name: str) -> bool:
    if name[:1] not in "._" and "/" not in name:
        return False
    return any(part == "__MACOSX" or (part[:1] == "." and part not in (".", "..")) for part in name.split("/"))
