"""Output is written beside its destination and renamed into place, so that no failure leaves half a result."""

import os
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

from rrcdata.core.arrays import distinct
from rrcdata.core.findings import Log, Place, excerpt, misuse, refusal
from rrcdata.core.ids import base_name, folded, folder_of
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.archive import escapes
from rrcdata.files.committing import SCRATCH, Commit, Move
from rrcdata.files.listing import is_picture
from rrcdata.files.source import StrPath
from rrcdata.files.stores import Zip


class Stage:
    """The files of one result, while they wait. Names are relative to the destination folder or zip, or to a single
    file's folder.
    """

    def __init__(self, folder: Path, root: Path | None, log: Log, protected: Callable[[], set[object]]) -> None:
        self.folder = folder
        self.scratch = folder.parent  # for files that are not part of the result
        self.root = root  # where the names will be; None inside a zip
        self.log = log
        self.names: dict[str, None] = {}
        self._obsolete: list[str] = []
        self._folded: set[str] = set()
        self._folders = {""}
        self._protected = protected

    def is_source(self, path: StrPath) -> bool:
        return _identity(path) in self._protected()

    def reserve(self, name: str) -> str:
        """Claim a name, and return the path to write it at."""
        if sys.platform == "win32" and ":" in name:  # the content would go to a hidden stream of another file
            raise refusal("unsafe-path", Place(name), cause="Windows allows no colon in a file's name")
        path = os.path.join(self.folder, name)
        if folded(name) in self._folded:
            if name in self.names or os.path.lexists(path):
                raise refusal("name-clash", Place(name))
            self.log.add("case-clash", Place(name))
        folder = folder_of(name)
        if folder not in self._folders:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            self._folders.add(folder)
        self.names[name] = None
        self._folded.add(folded(name))
        return path

    def remove_with_commit(self, names: Iterable[str]) -> None:
        """These files of an earlier result go when the new one is in place."""
        self._obsolete.extend(names)

    def zipped(self) -> Path:
        path = self.folder.with_suffix(".zip")
        if not path.exists():
            _zip(self, path)
        return path

    def moves(self, target: Path, last: str) -> list[Move]:
        """What puts the files in place. `last` is the label file, which must not appear before what it names."""
        steps: list[tuple[Path | None, Path]]
        if self.root is None:
            steps = [(self.zipped(), target)]
        elif not self.root.exists() and self.root == target:
            steps = [(self.folder, self.root)]
        else:
            steps = self._steps_into(self.root, last)
        return [Move(new, place, self.scratch / f"old-{i}-{place.name[:50]}") for i, (new, place) in enumerate(steps)]

    def _steps_into(self, root: Path, last: str) -> list[tuple[Path | None, Path]]:
        obsolete = [name for name in self._obsolete if name not in self.names]
        # On Windows and macOS, to remove a.JPG after a.jpg has arrived would remove the new file.
        in_the_way = [(None, root / name) for name in obsolete if folded(name) in self._folded]
        arriving = [(self.folder / name, root / name) for name in sorted(self.names, key=lambda name: name == last)]
        left_over = [(None, root / name) for name in obsolete if folded(name) not in self._folded]
        return [*in_the_way, *arriving, *left_over]

    def emptied(self) -> set[Path]:
        """The folders that may have held nothing but obsolete files."""
        folders = {parent for name in self._obsolete for parent in Path(name).parents[:-1]}
        return {self.root / folder for folder in folders} if self.root else set()


@dataclass(frozen=True)
class Output:
    """Where a writer puts its files: a stage, or the part of it that one split gets."""

    stage: Stage
    home: Path  # the folder or zip that the stage's names are relative to
    main: str = ""  # the name of the label file, for formats that have just one
    single_file: bool = False  # the destination is that file, not a folder or a zip
    folder: str = ""  # put before every name
    renames: bool = False  # the first label file is called `main`, whatever the format would call it
    parts: tuple[Iterable[Labels], ...] = ()  # all that are written together, for what they share, as class numbers

    @property
    def log(self) -> Log:
        return self.stage.log

    @property
    def folder_name(self) -> str:
        """What the folder that the files go to is called. A zip will be unpacked into one of its name."""
        return base_name(self.folder.rstrip("/")) or (self.home.name if self.stage.root else self.home.stem)

    def final_folder(self) -> Path:
        """The folder on disk that will hold the files, or their zip."""
        return self.home / self.folder if self.stage.root else self.home.parent

    def reserve(self, name: str) -> str:
        """Claim a name, and return the path to write it at."""
        if not name or name.endswith("/") or escapes(name.replace("\\", "/")):
            raise refusal("unsafe-path", Place(detail=excerpt(name)))
        if self.renames and self.main not in self.stage.names and not is_picture(name):
            name = self.main
        return self.stage.reserve(self.folder + name)

    def open(self, name: str) -> BinaryIO:
        return open(self.reserve(name), "xb")

    def write(self, name: str, content: str | bytes) -> None:
        with self.open(name) as file:
            file.write(content.encode() if isinstance(content, str) else content)

    def lines(self, name: str, lines: Iterable[str]) -> None:
        self.write(name, "".join([line + "\n" for line in lines]))

    def line_batches(self, name: str, batches: Iterable[Iterable[str]]) -> None:
        """Write a long file without holding it."""
        with self.open(name) as file:
            for lines in batches:
                file.write("".join([line + "\n" for line in lines]).encode())

    def finished(self) -> Path:
        """The staged zip, file or folder as it will be, once all is written."""
        if self.stage.root is None:
            return self.stage.zipped()
        return self.stage.folder / self.main if self.single_file else self.stage.folder

    def picture(self, name: str, picture: PictureFile, *, link: bool = False) -> None:
        root = self.stage.root
        path = picture.path
        if path is None:
            self.write(name, picture.read())
        elif picture.embedded:  # a crop, waiting in the scratch folder
            os.replace(path, self.reserve(name))
        elif root and _is_very_file(root / self.folder / name, path):
            return  # already where the labels expect it
        elif link and root:
            os.symlink(path, self.reserve(name))
        else:
            shutil.copyfile(path, self.reserve(name))


def _is_very_file(place: Path, original: str) -> bool:
    """A link to the original does not count: it belongs to the old result, and goes with that."""
    return place.is_file() and not place.is_symlink() and place.samefile(original)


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
    with staged_together([destination], log, single_file=single_file, force=force, strict=strict, sources=sources) as (
        out,
    ):
        yield out


@contextmanager
def staged_together(
    destinations: Sequence[StrPath], log: Log, *, single_file: bool, force: bool, strict: bool, sources: Iterable[str]
) -> Iterator[list[Output]]:
    """Like `staged`, for several results, of which all arrive or none does."""
    paths = list(map(os.path.realpath, destinations))
    for destination, path in zip(destinations, paths, strict=True):
        if paths.count(path) > 1:
            raise misuse(f"{os.fspath(destination)} is named for two outputs", "Give each a name of its own.")
    protected = cache(partial(_identities, sources))  # needed only if something exists
    commit = Commit()
    try:
        outputs = [_output(each, commit, log, single_file, force, protected) for each in destinations]
        yield outputs
        moves = []
        for destination, out in zip(destinations, outputs, strict=True):
            _check_again(destination, out, force, protected)
            moves += out.stage.moves(Path(os.path.abspath(destination)), last=out.main)
        log.check(strict=strict)
        commit.carry_out(moves, [folder for out in outputs for folder in out.stage.emptied()])
    finally:
        commit.clear()


def _output(
    destination: StrPath, commit: Commit, log: Log, single_file: bool, force: bool, protected: Callable[[], set[object]]
) -> Output:
    target = Path(os.path.abspath(destination))
    zipped = not single_file and target.suffix.lower() == ".zip" and not target.is_dir()
    check_destination(destination, force=force, sources=protected, folder=not (single_file or zipped))
    home = target.parent if single_file else target
    existing = target if target.is_dir() else next(parent for parent in target.parents if parent.exists())
    stage = Stage(commit.scratch_in(existing) / "out", None if zipped else home, log, protected)
    stage.folder.mkdir()
    return Output(stage, home, target.name if single_file else "", single_file)


def _check_again(destination: StrPath, out: Output, force: bool, protected: Callable[[], set[object]]) -> None:
    """Another run may have written here meanwhile."""
    if out.stage.root is None:
        out.stage.zipped()
        check_destination(destination, force=force, sources=protected, folder=False)
    elif out.home.exists():
        _check_replacing(out.stage, out.home, force, protected)


def write_file(destination: StrPath, content: str | bytes, log: Log, *, force: bool, sources: Iterable[str]) -> None:
    with staged(destination, log, single_file=True, force=force, sources=sources) as out:
        out.write(out.main, content)


def origins(datasets: Iterable[Labels]) -> Iterator[str]:
    """Every path that the datasets, or the batches of one, were read from."""
    for labels in datasets:
        yield from labels.sources
        yield from labels.inputs
        yield from filter(None, distinct(labels.pictures.file))
        for places in (labels.pictures.picture, labels.pictures.remembered):
            yield from (store.root for store in places.stores if isinstance(store, Zip))
            yield from filter(None, (picture.path for picture in places[places.present]))


def check_destination(destination: StrPath, *, force: bool, sources: Callable[[], set[object]], folder: bool) -> None:
    path = Path(destination)
    place = Place(os.fspath(destination))
    if not os.path.lexists(path):
        return
    if _identity(path) in sources():
        raise refusal("destination-is-source", place)
    if path.is_dir() != folder:
        cause = f"the destination exists and is {'not ' if folder else ''}a folder"
        raise refusal("destination-exists", place, cause=cause, cure="Choose another, or remove it first.")
    if not folder and _is_device(path):
        raise refusal("destination-exists", place, cause="the destination is a device or a pipe", cure="Name a file.")
    if not force and not (folder and all(name.startswith(SCRATCH) for name in os.listdir(path))):
        raise refusal("destination-exists", place)


def _is_device(path: Path) -> bool:
    """/dev/stdout is a link to a pipe, to a terminal, or to whatever file the output was sent to."""
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or (path.is_symlink() and _identity(path) in map(_identity, (0, 1, 2)))


def _check_replacing(stage: Stage, root: Path, force: bool, protected: Callable[[], set[object]]) -> None:
    real_root = root.resolve()
    for folder in {folder_of(name) for name in stage.names}:
        if not (root / folder).resolve().is_relative_to(real_root):
            raise refusal("unsafe-path", Place(str(root / folder)), cause="a link leads out of the destination")
    for name in stage.names:
        # Replacing a link leaves the file that it points to alone.
        if not (force and os.path.islink(root / name)) or _is_device(root / name):
            check_destination(root / name, force=force, sources=protected, folder=False)


def _identities(paths: Iterable[str]) -> set[object]:
    return set(map(_identity, set(paths))) - {None}


def _identity(path: StrPath | int) -> object:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _zip(stage: Stage, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name in stage.names:
            entry = zipfile.ZipInfo(name)  # dated 1980, so that the bytes never vary
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.create_system = 3  # Unix, whose permissions follow
            entry.external_attr = 0o100644 << 16
            entry.file_size = (stage.folder / name).stat().st_size
            with open(stage.folder / name, "rb") as file, archive.open(entry, "w") as packed:
                shutil.copyfileobj(file, packed)
