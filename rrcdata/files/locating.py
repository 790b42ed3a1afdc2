"""Finding the picture that belongs to each row.

Reading gives every row the search of its source. The first step that needs pictures runs it, and from then on the row
carries its picture's place.

`with_places` takes these steps. A row that has its picture skips the rest, unless the user named folders to search.

1. `remembered` takes the pictures from the folders that the label file itself remembers.
2. `picture_listing` lists the files to choose from: in the folders that the user named, or else in or round the source.
3. `picture_paths` settles the rows whose picture lies at the very path that they state. This is the fast path.
4. For each other row, `picture_names` says what it asks for (`Wanted`), and `PictureSearch.candidates` looks that up:
   a. `picture_index` gives the files of the same key, which is a base name without extension, prefix and letter case,
      and keeps those whose folders agree with the row's.
   b. `picture_sets` drops the files of another set that lies beside the labels' own, as in LSVT.
   c. Of several files, `best_spelled` keeps those that are spelled most like the name.
   d. If none is left, a and b are tried on the files that may go by the name, as im0007.jpg does by `7`. Those that
      another row has as good a claim to are left out, which `picture_names` knows.
5. A row with exactly one candidate gets it. Several, or a link to nothing, are reported, and none is taken.

A picture that is embedded in the label file gives way only to a file that is the same picture.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from itertools import chain, islice

import numpy as np

from rrcdata.core import limits
from rrcdata.core.arrays import Ints, Objects, distinct, filled, marked
from rrcdata.core.boundary import guarded
from rrcdata.core.codes import Severity
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name, is_absolute, is_number, is_picture, relative_name, telling_folders
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.places import NO_SEARCH, PictureFile, PictureFiles
from rrcdata.files.picture_index import PictureIndex, best_spelled, key_of, may_be_called, with_like_keys
from rrcdata.files.picture_listing import all_of, around, in_named_folders, linked_folders, listed
from rrcdata.files.picture_names import LabelledNames, Rows, Wanted, named_folders, plain_file_names, wanted_pictures
from rrcdata.files.picture_paths import PicturePaths
from rrcdata.files.picture_sets import Judge, NamedSet, narrowed, set_of_labels
from rrcdata.files.remembered import with_remembered_places
from rrcdata.files.source import Source, StrPath
from rrcdata.files.spool import Spool
from rrcdata.files.stores import BrokenLinks, Zip
from rrcdata.files.zip_names import GARBLED_CURE

OF_PICTURES = "pictures"  # the variant of broken-link that is not about labels
_PICTURES_PER_EXAMPLE = 20  # where fewer than one in so many are at hand, those are only examples
_WORDINGS: dict[str, dict[str, str]] = {
    "ambiguous-picture": {},
    "broken-link": {"cause": "the picture is a link to nothing", "severity": "warning", "variant": OF_PICTURES},
    "paired-by-number": {},
}


class PictureSearch:
    """The search for one source's pictures. It lists the folders once, and only when it is first asked.

    `rows` gives all the pictures of the source, since a name can be judged unique only among them all.
    """

    def __init__(self, files: Callable[[], Iterable[PictureFile]], rows: Rows, *, overrules: bool = False) -> None:
        self.overrules = overrules  # what it finds replaces a place that is already known
        self._files = files
        self._rows = rows
        self._all_files: list[PictureFile] = []
        self._judges: list[Judge] = []
        self._sets: dict[str, NamedSet] = {}

    @cached_property
    def paths(self) -> PicturePaths:
        return PicturePaths(self._listed())

    def _listed(self) -> Iterator[PictureFile]:
        """A listing that is short enough is kept for the index."""
        files = iter(self._files())
        start = list(islice(files, limits.INDEXED_PICTURES + 1))
        if len(start) <= limits.INDEXED_PICTURES:
            self._all_files = start
        return chain(start, files)

    @cached_property
    def index(self) -> PictureIndex:
        is_kept = self.paths.count <= limits.INDEXED_PICTURES
        return PictureIndex(self._all_files if is_kept else self._files())

    @cached_property
    def for_strays(self) -> "PictureSearch":
        """For the rows whose picture is not at its stated path. Of a large set, it has only the files they may mean."""
        if self._judges or self.paths.count <= limits.INDEXED_PICTURES:
            return self
        files = list(with_like_keys(self._files(), self._keys_of_strays()))
        return PictureSearch(lambda: files, self._rows)

    def _keys_of_strays(self) -> Iterator[str]:
        for pictures in self._rows():
            strays = pictures[np.flatnonzero(~self.at_stated_paths(pictures).present)]
            for wanted in wanted_pictures(strays):
                yield from wanted.likely_keys()

    def at_stated_paths(self, pictures: Pictures) -> PictureFiles:
        """The pictures that need no look-up, because it could find nothing else."""
        paths = self.paths
        names = plain_file_names(pictures, paths.only_extension, in_one_folder=paths.in_one_folder)
        if self._judges:
            names = Texts.repeat(None, len(names))
        return paths.found(names, lambda: self._labels_name_one_folder)

    @cached_property
    def _labels_name_one_folder(self) -> bool:
        return len(named_folders(self._rows())) < 2

    @cached_property
    def _names(self) -> LabelledNames:
        return LabelledNames(self._rows, self.index)

    def judged_by(self, judge: Judge) -> "PictureSearch":
        """The same search, in folders that hold other labels' pictures too."""
        other = copy(self)
        other._judges = [*self._judges, judge]
        vars(other).pop("for_strays", None)
        return other

    def _judges_for(self, label_file: str | None) -> list[Judge]:
        """The judges that know which files are meant for other labels than this file's."""
        name = set_of_labels(label_file)
        if name is None:
            return self._judges
        if name not in self._sets:
            self._sets[name] = NamedSet(name, self.index)
        return [self._sets[name], *self._judges]

    def fitting(self, name: str) -> list[PictureFile]:
        """The files that fit a file name as the labels state it, or an id."""
        files = self.candidates(Wanted(name, is_stem=not is_picture(name)))
        return [file for file in files if not isinstance(file.store, BrokenLinks)]

    def candidates(self, wanted: Wanted) -> list[PictureFile]:
        """One file, none, or several that fit equally well. Links to nothing are among them."""
        name = relative_name(wanted.name)
        if not wanted.is_stem and not self.index.may_have(name):
            return []
        files = self._by_name_or_stand_in(wanted if name is wanted.name else wanted._replace(name=name))
        if not files and wanted.name.startswith(".."):  # it climbs out, so its folders are those of the labeller's disk
            return self._by_name_or_stand_in(wanted._replace(name=base_name(name)))
        return files

    def _by_name_or_stand_in(self, wanted: Wanted) -> list[PictureFile]:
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


def search_for(source: Source, images: Sequence[StrPath], rows: Rows) -> PictureSearch:
    """In `images` if the user named any, and else with the source."""
    return search_in(images, rows, source.encoding) if images else search_beside(source, rows)


def search_in(folders: Sequence[StrPath], rows: Rows, encoding: str | None = None) -> PictureSearch:
    """In the folders or zips that the user named."""
    sources = {os.path.realpath(folder): Source(folder, encoding) for folder in folders}
    return PictureSearch(partial(in_named_folders, list(sources.values())), rows, overrules=True)


def search_beside(source: Source, rows: Rows) -> PictureSearch:
    """Inside the source or, for a single label file, around it."""
    if source.is_file:
        return PictureSearch(partial(around, source.store, source.path.name, source.encoding, rows), rows)
    return PictureSearch(partial(listed, source.store, source.listing.pictures, source.broken_links), rows)


def pictures_in(path: StrPath) -> dict[str, PictureFile]:
    """The pictures of a folder or a zip, by their names."""
    source = Source(path)
    return {name: source.picture(name) for name in source.picture_names()}


def pictures_meant_for(
    label_files: Iterable[str | None], folders: Sequence[StrPath], encoding: str | None
) -> Iterable[PictureFile]:
    """The pictures in some folders or zips, without those of another set that lies beside the labels' own."""
    every = (file for folder in folders for file in all_of(Source(folder, encoding), named=True))
    files = (file for file in every if not isinstance(file.store, BrokenLinks))
    names = set(map(set_of_labels, label_files))
    if not names or None in names:
        return files
    candidates = list(files)
    index = PictureIndex(candidates)
    judges = [NamedSet(name, index) for name in filter(None, names)]
    return [file for file in candidates if any(judge("", file) != "foreign" for judge in judges)]


def only_examples(found: int, pictures: int) -> bool:
    """Whether the pictures at hand are a few examples of a large set, which nobody takes for the whole of it."""
    return 0 < _PICTURES_PER_EXAMPLE * found < pictures


def may_find(batches: Spool) -> bool:
    """Whether `find_pictures` has anything to go by."""
    return bool(batches.stores) or batches.remembers or any(search.paths.count for search in batches.searches)


def find_pictures(labels: Labels, log: Log) -> Labels:
    """With the place of each picture that can be found, and with file names as those pictures have them."""
    labels = with_places(labels, log)
    pictures = labels.pictures
    differing = pictures.picture.present & ~pictures.embedded & (pictures.file_name != pictures.picture.name)
    stated = differing & pictures.file_name.present
    names = map(_true_name, pictures.file_name[stated], pictures.picture.name[stated])
    found = pictures.file_name.replaced(differing, pictures.picture.name)
    return labels.with_pictures(file_name=found.changed(stated, names))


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
        if needed and search.paths.count:
            labels = _searched(labels, search, log)
    return labels.with_pictures(search=None)


def _searched(labels: Labels, search: PictureSearch, log: Log) -> Labels:
    """Run one search for the rows that carry it: first by their stated paths, and then in the index."""
    pictures = labels.pictures
    asking = (pictures.search == search) & (search.overrules | ~pictures.picture.present)
    stated = search.at_stated_paths(pictures)
    settled = asking & stated.present & ~pictures.embedded
    labels = labels.with_pictures(picture=pictures.picture.replaced(settled, stated))
    asking &= ~settled
    if not asking.any():
        return labels
    # An embedded picture still asks though a file lies at its path, and the search for strays may lack that file.
    narrowed_search = search if (asking & stated.present).any() else search.for_strays
    labels = _looked_up(labels, np.flatnonzero(asking), narrowed_search, log)
    missing = asking & ~labels.pictures.picture.present
    if missing.any():
        _tell_of_hidden_pictures(search, narrowed_search.index, pictures.id[missing].tolist(), log)
    return labels


def _looked_up(labels: Labels, rows: Ints, search: PictureSearch, log: Log) -> Labels:
    """Give each of these rows its one candidate, and report the doubtful ones."""
    pictures = labels.pictures
    places = list(pictures.picture)
    remarks: dict[str, dict[int, str]] = {code: {} for code in _WORDINGS}
    for row, wanted in zip(rows.tolist(), wanted_pictures(pictures[rows]), strict=True):
        fitting = search.candidates(wanted)
        if places[row] and places[row].embedded:
            fitting = [file for file in fitting if _is_original(file, places[row], wanted, pictures.kind[row])][:1]
        if len(fitting) == 1 and not isinstance(fitting[0].store, BrokenLinks):
            places[row] = fitting[0]
        if remark := _remark(wanted, fitting):
            code, detail = remark
            remarks[code][row] = detail
    for code, details in remarks.items():
        concerned = marked(np.array(list(details), np.int64), len(pictures))
        labels.flag_pictures(log, code, concerned, details.__getitem__, **_WORDINGS[code])
    return labels.with_pictures(picture=places) if any(places) else labels


def _remark(wanted: Wanted, fitting: list[PictureFile]) -> tuple[str, str] | None:
    """The code and the detail of a finding, unless the picture was plainly found or is plainly missing."""
    if not fitting:
        return None
    if len(fitting) > 1:
        return "ambiguous-picture", ", ".join(sorted(file.where for file in fitting)[:4])
    (file,) = fitting
    if isinstance(file.store, BrokenLinks):
        return "broken-link", str(file.store.place(file.name))
    return ("paired-by-number", file.where) if _is_paired_by_number(wanted.name, file.name) else None


def _tell_of_hidden_pictures(search: PictureSearch, index: PictureIndex, missing: list[str], log: Log) -> None:
    """What may be why these were not found. It is told once, however many batches there are."""
    reported = {place for finding in log.findings for place in finding.places}
    for place in linked_folders(index):
        if place in reported:
            continue
        cause = "a link that leads to no folder, and the missing pictures may have been there"
        severity: Severity = "warning" if search.overrules else "info"
        log.add("broken-link", place, cause=cause, severity=severity, variant=OF_PICTURES)
    if all(map(str.isascii, missing)):
        return
    for store in search.paths.stores:
        if isinstance(store, Zip) and Place(store.shown) not in reported and store.archive().garbled:
            cause = f"the names in the zip are not {store.encoding or 'UTF-8'}"
            log.add("bad-encoding", Place(store.shown), cause=cause, cure=GARBLED_CURE, severity="warning")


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
