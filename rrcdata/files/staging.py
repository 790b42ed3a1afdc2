"""Output is written beside its destination and renamed into place, so that no failure leaves half a result."""

import os
import shutil
import sys
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from rrcdata.core.arrays import distinct
from rrcdata.core.findings import Log, Place, excerpt, misuse, refusal
from rrcdata.core.ids import base_name, folded, folder_of, is_picture
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.archive import escapes
from rrcdata.files.committing import Commit, Move
from rrcdata.files.destinations import Guard
from rrcdata.files.source import StrPath
from rrcdata.files.stores import Zip


class Stage:
    """The files of one result, while they wait.

    Names are relative to the destination folder or zip, or to a single file's folder.
    """

    def __init__(self, folder: Path, root: Path | None, log: Log, guard: Guard) -> None:
        self.folder = folder
        self.scratch = folder.parent  # for files that are not part of the result
        self.root = root  # where the names will be; None inside a zip
        self.log = log
        self.names: dict[str, None] = {}
        self._obsolete: list[str] = []
        self._folded: set[str] = set()
        self._folders = {""}
        self._guard = guard

    def is_source(self, path: StrPath) -> bool:
        return self._guard.is_source(path)

    def is_in_place(self, place: Path, original: str) -> bool:
        return self._guard.is_in_place(place, original)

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

    def top_names(self) -> tuple[str, ...]:
        """The staged files and folders that lie in no other. A folder's name ends in a slash."""
        parts = (name.partition("/") for name in self.stage.names)
        return tuple(dict.fromkeys(top + slash for top, slash, _ in parts))

    def beside(self) -> tuple[str, ...]:
        """The names of what goes next to the destination, if that is a single file."""
        return tuple(name for name in self.top_names() if name != self.main) if self.single_file else ()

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
        elif root and self.stage.is_in_place(root / self.folder / name, path):
            return  # already where the labels expect it
        elif link and root:
            os.symlink(path, self.reserve(name))
        else:
            shutil.copyfile(path, self.reserve(name))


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
    together = staged_together([destination], log, single_file=single_file, force=force, strict=strict, sources=sources)
    with together as outputs:
        yield outputs[0]


@contextmanager
def staged_together(
    destinations: Sequence[StrPath], log: Log, *, single_file: bool, force: bool, strict: bool, sources: Iterable[str]
) -> Iterator[list[Output]]:
    """Like `staged`, for several results, of which all arrive or none does."""
    paths = list(map(os.path.realpath, destinations))
    for destination, path in zip(destinations, paths, strict=True):
        if paths.count(path) > 1:
            raise misuse(f"{os.fspath(destination)} is named for two outputs", "Give each a name of its own.")
    guard = Guard(sources, force=force)
    commit = Commit()
    try:
        outputs = [_output(destination, commit, guard, log, single_file=single_file) for destination in destinations]
        yield outputs
        moves = []
        for destination, out in zip(destinations, outputs, strict=True):
            _check_again(destination, out, guard)
            moves += out.stage.moves(Path(os.path.abspath(destination)), last=out.main)
        log.check(strict=strict)
        commit.carry_out(moves, [folder for out in outputs for folder in out.stage.emptied()])
    finally:
        commit.clear()


def _output(destination: StrPath, commit: Commit, guard: Guard, log: Log, *, single_file: bool) -> Output:
    target = Path(os.path.abspath(destination))
    zipped = not single_file and target.suffix.lower() == ".zip" and not target.is_dir()
    guard.check(destination, folder=not (single_file or zipped))
    home = target.parent if single_file else target
    existing = target if target.is_dir() else next(parent for parent in target.parents if parent.exists())
    stage = Stage(commit.scratch_in(existing) / "out", None if zipped else home, log, guard)
    stage.folder.mkdir()
    return Output(stage, home, target.name if single_file else "", single_file)


def _check_again(destination: StrPath, out: Output, guard: Guard) -> None:
    """Another run may have written here meanwhile."""
    if out.stage.root is None:
        out.stage.zipped()
        guard.check(destination, folder=False)
    elif out.home.exists():
        guard.check_files(out.home, out.stage.names)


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
