"""Finding the picture that belongs to each row.

Reading gives every row the search of its source. The first step that needs pictures runs it, and from then on the row
carries its picture's place.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from rrcdata.core.arrays import Objects, distinct, filled
from rrcdata.core.boundary import guarded
from rrcdata.core.findings import Log
from rrcdata.core.ids import PICTURE_FOLDERS, PICTURE_SUFFIXES, base_name, is_absolute, relative_name, telling_folders
from rrcdata.core.labels import Labels
from rrcdata.core.places import NO_SEARCH, PictureFile, PictureFiles
from rrcdata.files.links import link_place
from rrcdata.files.picture_index import PictureIndex, best_spelled, is_number, key_of, may_be_called
from rrcdata.files.picture_names import LabelledNames, Rows, Wanted, named_folders, wanted_pictures
from rrcdata.files.picture_sets import Judge, NamedSet, is_of_set, narrowed, set_of_labels
from rrcdata.files.remembered import with_remembered_places
from rrcdata.files.source import Source, StrPath, is_archive
from rrcdata.files.stores import BrokenLinks, PictureFolder


class PictureSearch:
    """The search for one source's pictures. It lists the folders once, and only when it is first asked.

    `rows` gives all the pictures of the source, since a name can be judged unique only among them all.
    """

    def __init__(self, files: Callable[[], Iterable[PictureFile]], rows: Rows, *, overrules: bool = False) -> None:
        self.overrules = overrules  # what it finds replaces a place that is already known
        self._files = files
        self._rows = rows
        self._judges: list[Judge] = []
        self._sets: dict[str, NamedSet] = {}

    @cached_property
    def index(self) -> PictureIndex:
        return PictureIndex(self._files())

    @cached_property
    def _names(self) -> LabelledNames:
        return LabelledNames(self._rows, self.index)

    def judged_by(self, judge: Judge) -> "PictureSearch":
        """The same search, in folders that hold other labels' pictures too."""
        other = copy(self)
        other._judges = [*self._judges, judge]
        return other

    def _judges_for(self, label_file: str | None) -> list[Judge]:
        """Those who know which files are meant for other labels."""
        name = set_of_labels(label_file)
        if name is None:
            return self._judges
        if name not in self._sets:
            self._sets[name] = NamedSet(name, self.index)
        return [self._sets[name], *self._judges]

    def fitting(self, name: str) -> list[PictureFile]:
        """The files that fit a file name as the labels state it, or an id."""
        files = self.candidates(Wanted(name, is_stem=not name.lower().endswith(PICTURE_SUFFIXES)))
        return [file for file in files if not isinstance(file.store, BrokenLinks)]

    def candidates(self, wanted: Wanted) -> list[PictureFile]:
        """One file, none, or several that fit equally well. Links to nothing are among them."""
        name = relative_name(wanted.name)
        files = self._fitting(wanted if name is wanted.name else wanted._replace(name=name))
        if not files and wanted.name.startswith(".."):  # it climbs out, so its folders are those of the labeller's disk
            return self._fitting(wanted._replace(name=base_name(name)))
        return files

    def _fitting(self, wanted: Wanted) -> list[PictureFile]:
        for key in wanted.likely_keys():
            if files := self._with_keys(wanted, [key]):
                return best_spelled(wanted.name, files)
        return self._with_keys(wanted, self._names.stand_ins(wanted))

    def _with_keys(self, wanted: Wanted, keys: list[str]) -> list[PictureFile]:
        is_shared = partial(self._names.is_shared, wanted.name)
        files = [file for key in keys for file in self.index.fitting(wanted.name, key, is_shared)]
        return narrowed(wanted.name, files, self._judges_for(wanted.label_file))

    def given_to(self, searches: Objects) -> Objects:
        """The `search` column of some rows, with this search wherever it may run."""
        everywhere = filled(self, len(searches))
        if self.overrules or NO_SEARCH not in distinct(searches):
            return everywhere
        return np.where(searches == NO_SEARCH, searches, everywhere)


def search_in(folders: Sequence[StrPath], rows: Rows, encoding: str | None = None) -> PictureSearch:
    """In the folders or zips that the user named."""
    sources = {os.path.realpath(folder): Source(folder, encoding) for folder in folders}
    return PictureSearch(partial(_named_pictures, list(sources.values())), rows, overrules=True)


def search_beside(source: Source, rows: Rows) -> PictureSearch:
    """Inside the source or, for a single label file, around it."""
    if source.is_file:
        return PictureSearch(partial(_around, source.store, source.path.name, source.encoding, rows), rows)
    return PictureSearch(partial(_listed, source.store, source.picture_names(), source.broken_links), rows)


def _named_pictures(sources: list[Source]) -> Iterable[PictureFile]:
    files = [file for source in sources for file in _all_of(source, named=True)]
    if len(sources) == 1:
        return files
    real = {source.store.shown: os.path.realpath(source.store.root) for source in sources}
    # One folder may lie inside another.
    return {os.path.join(real[file.store.shown], *file.name.split("/")): file for file in files}.values()


def _all_of(source: Source, *, named: bool) -> Iterator[PictureFile]:
    return _listed(replace(source.store, named=named), source.picture_names(), source.broken_links)


def _listed(store: PictureFolder, names: Iterable[str], broken_links: Iterable[str]) -> Iterator[PictureFile]:
    """A link that leads nowhere keeps its name, so that no namesake is taken in its place."""
    yield from (PictureFile(store, name) for name in names)
    links = BrokenLinks(store.shown, store.root, named=store.named)
    yield from (PictureFile(links, name) for name in broken_links if name.lower().endswith(PICTURE_SUFFIXES))


def _around(home: PictureFolder, label_file: str, encoding: str | None, rows: Rows) -> Iterator[PictureFile]:
    # A label file may lie in a home folder, so only the places that the labels or custom point to are searched.
    folder = Path(home.root)
    names: set[str] = set()
    links: set[str] = set()
    for inner in {"", *named_folders(rows())}:
        for entry in _entries(folder / inner):
            is_broken = entry.is_symlink() and not os.path.exists(entry.path)
            (links if is_broken else names).add(f"{inner}/{entry.name}".lstrip("/"))
    own_set = set_of_labels(label_file)
    of_set = [entry.name for entry in _entries(folder) if is_of_set(entry.name, own_set)] if own_set else []
    for inner in filter(lambda inner: (folder / inner).is_dir(), [*PICTURE_FOLDERS, *of_set]):
        below = Source(folder / inner)
        names.update(f"{inner}/{name}" for name in below.names)
        links.update(f"{inner}/{name}" for name in below.broken_links)
    yield from _listed(home, (name for name in names if name.lower().endswith(PICTURE_SUFFIXES)), links)
    for packed in of_set:
        path = folder / packed
        if "images" in packed and is_archive(path) and not path.with_suffix("").is_dir():
            yield from _all_of(Source(path, encoding), named=False)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    return list(os.scandir(folder)) if os.path.isdir(folder) else []


def pictures_in(path: StrPath, encoding: str | None = None) -> dict[str, PictureFile]:
    source = Source(path, encoding)
    return {name: source.picture(name) for name in source.picture_names()}


def pictures_meant_for(labels: Labels, folders: Sequence[StrPath], encoding: str | None) -> list[PictureFile]:
    """The pictures in some folders or zips, without those of another set that lies beside the labels' own."""
    files = [file for folder in folders for file in _all_of(Source(folder, encoding), named=True)]
    files = [file for file in files if not isinstance(file.store, BrokenLinks)]
    names = set(map(set_of_labels, distinct(labels.pictures.file)))
    if not names or None in names:
        return files
    index = PictureIndex(files)
    judges = [NamedSet(name, index) for name in filter(None, names)]
    return [file for file in files if any(judge("", file) != "foreign" for judge in judges)]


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
    return stated.removesuffix(base) + base_name(found) if may_be_called(base, found) else stated


def places_of(labels: Labels) -> PictureFiles:
    """For Python's `Dataset`, which has no log to tell of doubts. A doubtful picture is one that is not found."""
    with guarded():
        return with_places(labels, Log()).pictures.picture


def with_places(labels: Labels, log: Log) -> Labels:
    """Run the searches that the rows still carry, and leave the labels themselves as they are."""
    labels = with_remembered_places(labels, log)
    for search in filter(None, distinct(labels.pictures.search)):
        needed = search.overrules or not labels.pictures.picture.present.all()
        if needed and search.index:
            labels = _searched(labels, search, log)
    return labels.with_pictures(search=None)


def _searched(labels: Labels, search: PictureSearch, log: Log) -> Labels:
    pictures = labels.pictures
    rows = np.flatnonzero((pictures.search == search) & (search.overrules | ~pictures.picture.present))
    places = list(pictures.picture)
    doubts: dict[int, str] = {}
    links: dict[int, str] = {}
    numbered: dict[int, str] = {}
    for row, wanted in zip(rows.tolist(), wanted_pictures(pictures[rows]), strict=True):
        fitting = search.candidates(wanted)
        if places[row] and places[row].embedded:
            fitting = [file for file in fitting if _is_original(file, places[row], wanted, pictures.kind[row])][:1]
        if len(fitting) > 1:
            doubts[row] = ", ".join(sorted(file.where for file in fitting)[:4])
        elif fitting and isinstance(fitting[0].store, BrokenLinks):
            links[row] = str(link_place(fitting[0].where))
        elif fitting:
            places[row] = fitting[0]
            if _is_paired_by_number(wanted.name, fitting[0].name):
                numbered[row] = fitting[0].where

    def flag(code: str, details: dict[int, str], **wording: str) -> None:
        labels.flag_pictures(
            log, code, np.isin(np.arange(len(pictures)), list(details)), details.__getitem__, **wording
        )

    flag("ambiguous-picture", doubts)
    flag("broken-link", links, cause="the picture is a link that leads to no file", severity="warning")
    flag("paired-by-number", numbered)
    return labels.with_pictures(picture=places) if any(places) else labels


def _is_paired_by_number(stated: str, found: str) -> bool:
    if stated == found:
        return False
    key = key_of(stated)
    return is_number(key) and key_of(found).partition(".")[0] != key


def _is_original(file: PictureFile, embedded: PictureFile, wanted: Wanted, kind: str) -> bool:
    """Whether a file is the picture that the labels carry inside them, and not just a namesake.

    LabelMe encodes its copy anew, so of a scene the path is proof enough. Crops are numbered alike in every set.
    """
    if isinstance(file.store, BrokenLinks):
        return False
    stated = relative_name(wanted.name)
    same_path = base_name(stated) == base_name(file.name) and telling_folders(stated) == telling_folders(file.name)
    return (kind == "scene" and same_path) or file.read() == embedded.read()
