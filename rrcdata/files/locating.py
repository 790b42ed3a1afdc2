"""Finding the picture that belongs to each row.

Reading gives every row the search of its source. The first step that needs pictures runs it, and from then on the row
carries its picture's place.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path

import numpy as np

from rrcdata.core.arrays import Mask, Objects, distinct, filled
from rrcdata.core.boundary import guarded
from rrcdata.core.codes import Severity
from rrcdata.core.findings import Log, RrcdataError
from rrcdata.core.ids import PICTURE_FOLDERS, PICTURE_SUFFIXES, base_name, is_absolute, relative_name
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.places import NO_SEARCH, PictureFile, PictureFiles, Store
from rrcdata.files.archive import escapes
from rrcdata.files.picture_index import PictureIndex, key_of
from rrcdata.files.source import Source, StrPath, read_file, walk
from rrcdata.files.stores import PictureFolder

# How the files of JPEG, PNG, GIF, BMP, TIFF, WebP, PPM and JPEG 2000 begin.
_PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|BM....\0\0|II[*+]\0|MM\0[*+]|RIFF....WEBP|P[1-6]\s|\0\0\0\x0cjP|\xff\x4f\xff\x51",
    re.DOTALL,
)


class PictureSearch:
    """The search for one source's pictures. It lists the folders once, and only when it is first asked.

    `rows` gives all the pictures of the source, since a name can be judged unique only among them all.
    """

    def __init__(
        self,
        files: Callable[[], Iterable[PictureFile]],
        rows: Callable[[], Iterable[Pictures]],
        *,
        overrules: bool = False,
    ) -> None:
        self.overrules = overrules  # what it finds replaces a place that is already known
        self._files = files
        self._rows = rows

    @cached_property
    def index(self) -> PictureIndex:
        return PictureIndex(self._files())

    def fitting(self, name: str) -> list[PictureFile]:
        """The files that fit a file name as the labels state it, or an id."""
        files = self.index.fitting(relative_name(name), self._is_shared)
        if not files and name.startswith(".."):  # it climbs out, so its folders are those of the labeller's disk
            return self.index.fitting(base_name(relative_name(name)), self._is_shared)
        return files

    def given_to(self, searches: Objects) -> Objects:
        """The `search` column of some rows, with this search wherever it may run."""
        everywhere = filled(self, len(searches))
        if self.overrules or NO_SEARCH not in distinct(searches):
            return everywhere
        return np.where(searches == NO_SEARCH, searches, everywhere)

    def _is_shared(self, key: str) -> bool:
        return key in self._shared_keys

    @cached_property
    def _shared_keys(self) -> set[str]:
        """The base names that the labels have in more than one folder."""
        if len(_named_folders(self._rows())) < 2:
            return set()
        folders: dict[str, str] = {}
        shared = set()
        for name in (name for pictures in self._rows() for name in map(relative_name, _stated_names(pictures))):
            folder = name.rpartition("/")[0]
            if folders.setdefault(key_of(name), folder) != folder:
                shared.add(key_of(name))
        return shared


def search_in(
    folders: Sequence[StrPath], rows: Callable[[], Iterable[Pictures]], encoding: str | None = None
) -> PictureSearch:
    """In the folders or zips that the user named."""
    sources = {os.path.realpath(folder): Source(folder, encoding) for folder in folders}
    return PictureSearch(partial(_named_pictures, list(sources.values())), rows, overrules=True)


def search_beside(source: Source, rows: Callable[[], Iterable[Pictures]]) -> PictureSearch:
    """Inside the source or, for a single label file, around it."""
    if source.is_file:
        return PictureSearch(partial(_around, source.store, rows), rows)
    return PictureSearch(partial(_listed, source.store, source.picture_names()), rows)


def _named_pictures(sources: list[Source]) -> Iterable[PictureFile]:
    files = [file for source in sources for file in _listed(replace(source.store, named=True), source.picture_names())]
    if len(sources) == 1:
        return files
    real = {source.store.shown: os.path.realpath(source.store.root) for source in sources}
    # One folder may lie inside another.
    return {os.path.join(real[file.store.shown], *file.name.split("/")): file for file in files}.values()


def _listed(store: Store, names: Iterable[str]) -> Iterator[PictureFile]:
    return (PictureFile(store, name) for name in names)


def _around(home: PictureFolder, rows: Callable[[], Iterable[Pictures]]) -> Iterator[PictureFile]:
    # A label file may lie in a home folder, so only the places that the labels or custom point to are searched.
    folder = Path(home.root)
    names: set[str] = set()
    for inner in {"", *_named_folders(rows())}:
        if os.path.isdir(folder / inner):
            names.update(f"{inner}/{name}".lstrip("/") for name in os.listdir(folder / inner))
    for inner in PICTURE_FOLDERS:
        if (folder / inner).is_dir():
            names.update(f"{inner}/{name}" for name in walk(os.path.join(folder, inner, "")))
    return _listed(home, (name for name in names if name.lower().endswith(PICTURE_SUFFIXES)))


def _named_folders(rows: Iterable[Pictures]) -> set[str]:
    stated: set[str] = set()
    for pictures in rows:
        stated.update(name[: name.replace("\\", "/").rfind("/") + 1] for name in _stated_names(pictures))
    return {relative_name(folder + "_").rpartition("/")[0] for folder in stated}


def _stated_names(pictures: Pictures) -> list[str]:
    return pictures.file_name.replaced(pictures.file_name.lengths() == 0, pictures.id).tolist()


def pictures_in(path: StrPath, encoding: str | None = None) -> dict[str, PictureFile]:
    source = Source(path, encoding)
    return {name: source.picture(name) for name in source.picture_names()}


def only_examples(found: int, pictures: int) -> bool:
    """Whether the pictures at hand are a few examples of a large set, which nobody takes for the whole of it."""
    return 0 < 20 * found < pictures


def may_find(labels: Labels) -> bool:
    """Whether `find_pictures` has anything to go by."""
    pictures = labels.pictures
    searches = filter(None, distinct(pictures.search))
    return bool(pictures.picture.stores or pictures.remembered.stores or any(search.index for search in searches))


def find_pictures(labels: Labels, log: Log) -> Labels:
    """With the place of each picture that can be found, and with file names as those pictures have them."""
    labels = with_places(labels, log)
    pictures = labels.pictures
    differing = pictures.picture.present & ~pictures.embedded & (pictures.file_name != pictures.picture.name)
    names = map(_true_name, pictures.file_name[differing].tolist(), pictures.picture.name[differing].tolist())
    return labels.with_pictures(file_name=pictures.file_name.changed(differing, names))


def _true_name(stated: str | None, found: str) -> str:
    """A relative name keeps its folders, but takes the extension and letter case that the file really has."""
    if not stated or is_absolute(stated):
        return found
    base = base_name(stated.replace("\\", "/"))
    return stated.removesuffix(base) + base_name(found) if key_of(base) == key_of(found) else stated


def places_of(labels: Labels) -> PictureFiles:
    """For Python's `Dataset`, which has no log to tell of doubts. A doubtful picture is one that is not found."""
    with guarded():
        return with_places(labels, Log()).pictures.picture


def with_places(labels: Labels, log: Log) -> Labels:
    """Run the searches that the rows still carry, and leave the labels themselves as they are."""
    labels = _with_remembered_places(labels, log)
    for search in filter(None, distinct(labels.pictures.search)):
        needed = search.overrules or not labels.pictures.picture.present.all()
        if needed and search.index:
            labels = _searched(labels, search, log)
    return labels.with_pictures(search=None)


def _searched(labels: Labels, search: PictureSearch, log: Log) -> Labels:
    pictures = labels.pictures
    wanted = (pictures.search == search) & (search.overrules | ~pictures.picture.present)
    rows = np.flatnonzero(wanted).tolist()
    found: dict[int, PictureFile] = {}
    doubts: dict[int, list[PictureFile]] = {}
    for row, name in zip(rows, compress(_stated_names(pictures), wanted), strict=True):
        fitting = search.fitting(name)
        if len(fitting) == 1:
            found[row] = fitting[0]
        elif fitting:
            doubts[row] = fitting

    def rivals(i: int) -> str:
        return ", ".join(sorted(file.where for file in doubts[i])[:4])

    labels.flag_pictures(log, "ambiguous-picture", np.isin(np.arange(len(pictures)), list(doubts)), rivals)
    if not found:
        return labels
    return labels.with_pictures(picture=[found.get(row, known) for row, known in enumerate(pictures.picture)])


def _with_remembered_places(labels: Labels, log: Log) -> Labels:
    """A label file can name any folder on the machine, so nothing but pictures is taken from there."""
    remembered = labels.pictures.remembered
    if not remembered.stores:
        return labels
    checked = PictureFiles.of(file if file and _is_picture(file) else None for file in remembered)
    for store in remembered.stores:
        _report_folder(store, remembered.in_stores([store]), checked.present, log)
    files = [known or file for known, file in zip(labels.pictures.picture, checked, strict=True)]
    return labels.with_pictures(picture=files, remembered=None)


def _is_picture(file: PictureFile) -> bool:
    if escapes(file.name.replace("\\", "/")) or not file.name.lower().endswith(PICTURE_SUFFIXES):
        return False
    try:
        if file.path is None:
            return _PICTURE_START.match(file.read()) is not None
        return os.path.isfile(file.path) and _PICTURE_START.match(read_file(file.path, 16)) is not None
    except (OSError, KeyError, RrcdataError):
        return False


def _report_folder(store: Store, remembered: Mask, found: Mask, log: Log) -> None:
    if used := np.count_nonzero(remembered & found):
        log.add("picture-folder", cause=f"taken from {store.shown}, which the label file remembers", count=int(used))
    if absent := np.count_nonzero(remembered & ~found):
        cause = f"not found in {store.shown}, which the label file remembers"
        cure = "If they have moved, name their folder with --images."
        severity: Severity = "warning" if store.is_gone() else "info"  # the folder may never have had them all
        log.add("picture-folder", cause=cause, cure=cure, count=int(absent), severity=severity)
