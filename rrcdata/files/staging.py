"""Output is written beside its destination and renamed into place, so that no failure leaves half a result."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.core.ids import PICTURE_SUFFIXES
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.archive import escapes
from rrcdata.files.source import StrPath


class Output:
    """The files of one result. Names are relative to the destination folder or zip, or to a single file's folder."""

    def __init__(self, stage: Path, root: Path | None, log: Log, protected: Callable[[], set[object]]) -> None:
        self.stage = stage
        self.scratch = stage.parent  # for files that are not part of the result
        self.root = root  # where the names will be; None inside a zip
        self.log = log
        self.destination_name = ""  # of the folder or zip that the names are relative to
        self.folder = ""  # put before every name, while one part of a larger result is written
        self.main = ""  # the name of the label file, for formats that have just one
        self.single_file = False  # the destination is that file, not a folder or a zip
        self.next_is_main = False  # the next label file gets that name, whatever the format would call it
        self.names: dict[str, None] = {}
        self.obsolete: list[str] = []  # what an earlier result left in the destination, and goes with it
        self.has_pictures = False
        self._folded: set[str] = set()
        self._folders = {""}
        self._protected = protected

    def is_source(self, path: StrPath) -> bool:
        return _identity(path) in self._protected()

    def reserve(self, name: str) -> str:
        """Claim a name, and return the path to write it at."""
        if not name or name.endswith("/") or escapes(name.replace("\\", "/")):
            raise refusal("unsafe-path", Place(detail=excerpt(name)))
        if self.next_is_main and not name.lower().endswith(PICTURE_SUFFIXES):
            name, self.next_is_main = self.main, False
        name = self.folder + name
        path, folded = os.path.join(self.stage, name), name.casefold()
        if folded in self._folded:
            if name in self.names or os.path.lexists(path):
                raise refusal("name-clash", Place(name))
            self.log.add("case-clash", Place(name))
        folder = name.rpartition("/")[0]
        if folder not in self._folders:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            self._folders.add(folder)
        self.names[name] = None
        self._folded.add(folded)
        return path

    def open(self, name: str) -> BinaryIO:
        return open(self.reserve(name), "xb")

    def write(self, name: str, content: str | bytes) -> None:
        with open(self.reserve(name), "xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)

    def lines(self, name: str, lines: Iterable[str]) -> None:
        self.write(name, "".join([line + "\n" for line in lines]))

    def finished(self) -> Path:
        """The staged zip, file or folder as it will be, once all is written."""
        if self.root is not None:
            return self.stage / self.main if self.single_file else self.stage
        path = self.stage.with_suffix(".zip")
        return path if path.exists() else _zip(self, path)

    def picture(self, name: str, picture: PictureFile, *, link: bool = False) -> None:
        self.has_pictures = True
        if picture.path is None:
            self.write(name, picture.read())
        elif picture.embedded:  # a crop, waiting in the scratch folder
            os.replace(picture.path, self.reserve(name))
        elif self.root and os.path.realpath(self.root / self.folder / name) == os.path.abspath(picture.path):
            return  # already where the labels expect it
        elif link and self.root:
            os.symlink(os.path.abspath(picture.path), self.reserve(name))
        else:
            shutil.copyfile(picture.path, self.reserve(name))


@contextmanager
def staged(
    destination: StrPath,
    log: Log,
    *,
    single_file: bool = False,
    force: bool = False,
    strict: bool = False,
    sources: Iterable[str] = (),
) -> Iterator[Output]:
    """Yield an Output, and move it into place if the block ends with no error in the log.

    `sources` are never replaced.
    """
    target = Path(os.path.abspath(destination))
    zipped = not single_file and target.suffix.lower() == ".zip" and not target.is_dir()
    protected = cache(lambda: {_identity(path) for path in set(sources)} - {None})  # needed only if something exists
    check_destination(destination, force=force, sources=protected, folder=not (single_file or zipped))
    home = target if target.is_dir() else next(parent for parent in target.parents if parent.exists())
    with tempfile.TemporaryDirectory(prefix=".rrcdata-", dir=home) as scratch:
        stage = Path(scratch, "out")
        stage.mkdir()
        root = None if zipped else target.parent if single_file else target
        out = Output(stage, root, log, protected)
        out.main, out.single_file = target.name if single_file else "", single_file
        out.destination_name = root.name if root else target.stem
        yield out
        # Another run may have written here meanwhile, so the destination is checked once more.
        if root is None:
            out.finished()
            check_destination(destination, force=force, sources=protected, folder=False)
        elif root.exists():
            _check_replacing(out, root, force, protected)
        log.check(strict=strict)
        target.parent.mkdir(parents=True, exist_ok=True)
        if root is None:
            os.replace(out.finished(), target)
        elif not root.exists():
            os.rename(stage, root)
        else:
            for name in sorted(out.names, key=lambda name: name == out.main):  # the label file last
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                os.replace(stage / name, root / name)
            _remove(root, out.obsolete)


def _remove(root: Path, names: list[str]) -> None:
    for name in names:
        (root / name).unlink(missing_ok=True)
    for folder in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # it holds something else
            (root / folder).rmdir()


def write_file(destination: StrPath, content: str | bytes, log: Log, *, force: bool, sources: Iterable[str]) -> None:
    with staged(destination, log, single_file=True, force=force, sources=sources) as out:
        out.write(out.main, content)


def origins(*datasets: Labels) -> Iterator[str]:
    """Every path that the datasets were read from."""
    for labels in datasets:
        yield from labels.sources
        yield from labels.inputs
        yield from filter(None, set(labels.pictures.file))
        yield from (picture.path for picture in labels.pictures.picture if picture and picture.path)


def check_destination(destination: StrPath, *, force: bool, sources: Callable[[], set[object]], folder: bool) -> None:
    path, place = Path(destination), Place(os.fspath(destination))
    if not os.path.lexists(path):
        return
    if _identity(path) in sources():
        raise refusal("destination-is-source", place)
    if path.is_dir() != folder:
        cause = f"the destination exists and is {'not ' if folder else ''}a folder"
        raise refusal("destination-exists", place, cause=cause, cure="Choose another, or remove it first.")
    if not folder and _is_device(path):
        raise refusal("destination-exists", place, cause="the destination is a device or a pipe", cure="Name a file.")
    if not force and not (folder and not any(name[:9] != ".rrcdata-" for name in os.listdir(path))):
        raise refusal("destination-exists", place)


def _is_device(path: Path) -> bool:
    """/dev/stdout is a link to a pipe, to a terminal, or to whatever file the output was sent to."""
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or (path.is_symlink() and _identity(path) in map(_identity, (0, 1, 2)))


def _check_replacing(out: Output, root: Path, force: bool, protected: Callable[[], set[object]]) -> None:
    real_root = root.resolve()
    for folder in {name.rpartition("/")[0] for name in out.names}:
        if not (root / folder).resolve().is_relative_to(real_root):
            raise refusal("unsafe-path", Place(str(root / folder)), cause="a link leads out of the destination")
    for name in out.names:
        # Replacing a link leaves the file that it points to alone.
        if not (force and os.path.islink(root / name)) or _is_device(root / name):
            check_destination(root / name, force=force, sources=protected, folder=False)


def _identity(path: StrPath | int) -> object:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _zip(out: Output, path: Path) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name in out.names:
            entry = zipfile.ZipInfo(name)  # dated 1980, so that the bytes never vary
            entry.compress_type, entry.create_system, entry.external_attr = zipfile.ZIP_DEFLATED, 3, 0o100644 << 16
            entry.file_size = (out.stage / name).stat().st_size
            with open(out.stage / name, "rb") as file, archive.open(entry, "w") as packed:
                shutil.copyfileobj(file, packed)
    return path
