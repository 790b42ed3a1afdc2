"""Which pictures of a dataset a list of ids means."""

import difflib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask, distinct
from rrcdata.core.boundary import UNCHECKED
from rrcdata.core.findings import PLACES_KEPT, Log, Place, excerpt, misuse, unless_skipped
from rrcdata.core.ids import (
    Suggester,
    base_name,
    id_of,
    is_number,
    is_picture,
    last_number,
    name_different_folders,
    pair_ids,
)
from rrcdata.core.labels import Labels
from rrcdata.files.locating import places_of
from rrcdata.files.source import StrPath
from rrcdata.formats.parsing.picture_texts import is_prefixed
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES
from rrcdata.tools.id_files import SHEET_SUFFIXES, Entry, as_id, read_entries, without_numbers

IdList = Annotated[StrPath | Iterable[StrPath], UNCHECKED]  # a file of ids or file names, or the ids, or such files
_CAUSE = "listed, but not in the dataset"
_MOST_TITLES = 20
_RIVALS_COMPARED = 200
_LIKENESS = 0.7  # from which one name is taken for a misspelling of another


class _LookedUp(NamedTuple):
    positions: list[int]  # of the entries that the dataset has
    unknown: list[Entry]
    before: int  # how many of those stand above the first that it has


def as_lasting(listed: IdList) -> IdList:
    """The same, in a form that can be gone through twice."""
    if isinstance(listed, str | os.PathLike):
        return listed
    if not isinstance(listed, Iterable):
        raise misuse(f"a list of pictures cannot be {type(listed).__name__}", "Give a list of ids, or a file of them.")
    return list(listed)


def files_of(listed: IdList) -> list[str]:
    """The paths that it may be read from."""
    if isinstance(listed, str | os.PathLike):
        return [os.fspath(listed)]
    return [os.fspath(item) for item in listed if _may_be_list(item)]


def positions(labels: Labels, listed: IdList, encoding: str | None, log: Log) -> list[int]:
    """Where the listed pictures are in the dataset. Any that it lacks is an error."""
    found = list(_look_up_each(labels, listed, encoding, log))
    unknown = [entry for one in found for entry in one.unknown]
    _report(labels, unknown, log, cure="Check that the list belongs to this dataset.")
    return [position for one in found for position in one.positions]


def listed_pictures(labels: Labels, listed: IdList, encoding: str | None, log: Log, *, skip_invalid: bool) -> Mask:
    """For lists that may serve several datasets. An entry is an error only if it seems meant for this one."""
    mask = np.zeros(len(labels.pictures), bool)
    for found in _look_up_each(labels, listed, encoding, log):
        mask |= _mask_of(labels, found, log, skip_invalid=skip_invalid)
    return mask


def _mask_of(labels: Labels, found: _LookedUp, log: Log, *, skip_invalid: bool) -> Mask:
    mask = np.zeros(len(labels.pictures), bool)
    mask[found.positions] = True
    faulty = found.unknown
    if found.positions and found.unknown:
        faulty = _near_misses(found.unknown, labels.pictures.id[~mask].tolist())
    cure = "Correct the entry, or check that the list belongs to this dataset."
    _report(labels, faulty, log, **unless_skipped(skip_invalid, "unknown-picture", _CAUSE, cure))
    faulty_names = {entry.name for entry in faulty}
    foreign = [entry for entry in found.unknown if entry.name not in faulty_names]
    _report(labels, foreign, log, severity="warning", cure="")
    return mask


def _report(labels: Labels, unknown: list[Entry], log: Log, cause: str = _CAUSE, **wording: Any) -> None:
    if not unknown:
        return
    suggest = Suggester(labels.pictures.id.tolist())
    places = [replace(place, detail=f"{name}; {suggest.hint(name)}") for name, place in unknown[:PLACES_KEPT]]
    log.add("unknown-picture", *places, count=len(unknown), cause=cause, **wording)


def _near_misses(unknown: list[Entry], ids: list[str]) -> list[Entry]:
    """The entries that have the number of one of these pictures under a similar name, or nearly a name without one."""
    by_number: dict[str, list[str]] = {}
    for picture_id in ids:
        by_number.setdefault(last_number(picture_id), []).append(_plain(base_name(picture_id)))

    def is_near(name: str) -> bool:
        rivals = by_number.get(last_number(name), [])[:_RIVALS_COMPARED]
        if not rivals:
            return False
        plain = _plain(base_name(name))
        return plain.isdecimal() or bool(difflib.get_close_matches(plain, rivals, n=1, cutoff=_LIKENESS))

    return [entry for entry in unknown if is_near(entry.name)]


def _may_be_list(item: object) -> bool:
    if isinstance(item, os.PathLike):
        return not is_picture(os.fspath(item))
    return isinstance(item, str) and item.lower().endswith(TEXT_SUFFIXES + SHEET_SUFFIXES) and os.path.isfile(item)


def _look_up_each(labels: Labels, listed: IdList, encoding: str | None, log: Log) -> Iterator[_LookedUp]:
    """Each file by itself, and then the ids that are given as they are."""
    ids = labels.pictures.id.tolist()
    known = set(ids)
    files, names = _files_and_names(listed, labels)
    for file in files:
        yield _without_titles(_look_up(read_entries(file, encoding, known, log), labels, known), ids, log)
    yield _look_up([Entry(name, Place()) for name in names], labels, known)


def _files_and_names(items: IdList, labels: Labels) -> tuple[list[StrPath], list[str]]:
    """The path of a picture's own label or result file stands for that picture, and is no list."""
    if isinstance(items, str | os.PathLike):
        return [items], []
    bases = set(map(base_name, labels.pictures.id))
    label_files = set(map(os.path.abspath, filter(None, distinct(labels.pictures.file))))

    def is_of_picture(path: str) -> bool:
        return base_name(id_of(path)) in bases and (is_prefixed(path) or os.path.abspath(path) in label_files)

    files = []
    names = []
    for item in items:
        name = str(item)
        if _may_be_list(item) and not is_of_picture(name):
            files.append(item)
        else:
            names.append(name)
    return files, names


def _look_up(entries: Iterable[Entry], labels: Labels, known: set[str]) -> _LookedUp:
    places: dict[str, Place] = {}
    for name, place in entries:
        places.setdefault(as_id(name, known), place)
    paired = _pair(list(places), labels) if places else []
    unknown = [Entry(name, places[name]) for name, position in zip(places, paired, strict=True) if position < 0]
    before = next((i for i, position in enumerate(paired) if position >= 0), 0)
    return _LookedUp([position for position in paired if position >= 0], unknown, before)


def _without_titles(found: _LookedUp, ids: list[str], log: Log) -> _LookedUp:
    """What stands above the first id is a title or a column's name, unless it looks like an id itself."""
    above = found.unknown[: found.before]
    if not above or len(above) > _MOST_TITLES:
        return found
    shapes = {without_numbers(base_name(picture_id)) for picture_id in ids}
    misspelt = _near_misses(above, ids)
    titles = [entry for entry in above if entry not in misspelt and _is_wording(entry.name, shapes)]
    for name, place in titles:
        log.add("title-line", replace(place, detail=excerpt(name)), cure="")
    return found._replace(unknown=[entry for entry in found.unknown if entry not in titles])


def _is_wording(name: str, shapes: set[str]) -> bool:
    """`shapes` are the dataset's ids without their numbers."""
    return without_numbers(base_name(name)) not in shapes and (" " in name or not last_number(name))


def _pair(names: list[str], labels: Labels) -> list[int]:
    """By their ids or, where those are bare numbers, by the names of their pictures, such as im0007.jpg."""
    ids = labels.pictures.id.tolist()
    paired = _pair_loosely(names, ids)
    if -1 not in paired or not any(is_number(base_name(picture_id)) for picture_id in ids):
        return paired
    by_picture = pair_ids(names, [id_of(file.name) if file else "" for file in places_of(labels)])
    return [own if own >= 0 else other for own, other in zip(paired, by_picture, strict=True)]


def _pair_loosely(names: list[str], ids: list[str]) -> list[int]:
    """Like `pair_ids`, but img-002 also stands for img_2."""
    paired = pair_ids(names, ids)
    if -1 not in paired:
        return paired
    plain_ids = list(map(_plain, ids))
    uses = Counter(plain_ids)
    unique = {plain: position for position, plain in enumerate(plain_ids) if uses[plain] == 1}
    for i, name in enumerate(names):
        if paired[i] >= 0:
            continue
        position = unique.get(_plain(name))
        if position is not None and not name_different_folders(name, ids[position]):
            paired[i] = position
    return paired


def _plain(name: str) -> str:
    """A name without its case, its leading zeros and its choice of separators."""
    # A separator stays only between two digits, where it tells 1_23 from 12_3.
    bare = re.sub(r"(?<!\d)0+(?=\d)|(?<!\d)[-_. ]|[-_. ](?!\d)", "", name.casefold())
    return bare.replace("-", "_").replace(" ", "_")
