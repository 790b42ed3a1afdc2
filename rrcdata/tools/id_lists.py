"""Lists of picture ids, as benchmarks publish them and as people type them."""

import difflib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.boundary import UNCHECKED
from rrcdata.core.findings import PLACES_KEPT, Log, Place, misuse, refusal, unless_skipped
from rrcdata.core.ids import PICTURE_SUFFIX, Suggester, base_name, id_of, last_number, name_different_folders, pair_ids
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source, StrPath

IdList = Annotated[StrPath | Iterable[str], UNCHECKED]  # a file of ids or file names, or the ids
_FILE_NAME = re.compile(rf"[^\t,;]*?{PICTURE_SUFFIX}(?=[\s,;\"'\]]|$)")
_AROUND = " \"'[]"
_CAUSE = "listed, but not in the dataset"
_RIVALS_COMPARED = 200
_LIKENESS = 0.7  # from which one name is taken for a misspelling of another


class _Entry(NamedTuple):
    name: str
    place: Place


class _LookedUp(NamedTuple):
    positions: list[int]  # of the entries that the dataset has
    unknown: list[_Entry]


def positions(labels: Labels, listed: IdList, encoding: str | None, log: Log) -> list[int]:
    """Where the listed pictures are in the dataset. Any that it lacks is an error."""
    found = _look_up(labels, listed, encoding)
    _report(labels, found.unknown, log, cure="Check that the list belongs to this dataset.")
    return found.positions


def listed_pictures(labels: Labels, listed: IdList, encoding: str | None, log: Log, *, skip_invalid: bool) -> Mask:
    """For a list that may serve several datasets. An entry is an error only if it seems meant for this one."""
    found = _look_up(labels, listed, encoding)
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


def _report(labels: Labels, unknown: list[_Entry], log: Log, cause: str = _CAUSE, **wording: Any) -> None:
    if not unknown:
        return
    suggest = Suggester(labels.pictures.id.tolist())
    places = [replace(place, detail=f"{name}; {suggest.hint(name)}") for name, place in unknown[:PLACES_KEPT]]
    log.add("unknown-picture", *places, count=len(unknown), cause=cause, **wording)


def _near_misses(unknown: list[_Entry], ids: list[str]) -> list[_Entry]:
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


def _look_up(labels: Labels, listed: IdList, encoding: str | None) -> _LookedUp:
    ids = labels.pictures.id.tolist()
    known = set(ids)
    if isinstance(listed, str | os.PathLike):
        places = {_as_id(name, known): place for name, place in _entries(Source(listed, encoding), known)}
    elif isinstance(listed, Iterable):
        places = dict.fromkeys((_as_id(str(name), known) for name in listed), Place())
    else:
        raise misuse(f"a list of pictures cannot be {type(listed).__name__}", "Give a list of ids, or a file of them.")
    paired = _pair_loosely(list(places), ids)
    unknown = [_Entry(name, places[name]) for name, position in zip(places, paired, strict=True) if position < 0]
    return _LookedUp([position for position in paired if position >= 0], unknown)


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


def _as_id(name: str, known: set[str]) -> str:
    return name if name in known else id_of(name)


def _plain(name: str) -> str:
    """A name without its case, its leading zeros and its choice of separators."""
    # A separator stays only between two digits, where it tells 1_23 from 12_3.
    bare = re.sub(r"(?<!\d)0+(?=\d)|(?<!\d)[-_. ]|[-_. ](?!\d)", "", name.casefold())
    return bare.replace("-", "_").replace(" ", "_")


def _entries(source: Source, known: set[str]) -> Iterator[_Entry]:
    bases = set(map(base_name, known))
    for file in source.select((".txt",)):
        where = source.where(file)
        rows = {}
        for number, line in enumerate(map(str.strip, source.lines(file)), 1):
            if line.strip(_AROUND + ",;") and not line.startswith("# "):
                rows[number] = [line] if _as_id(line, known) in known else _names_on(line, bases)
        _refuse_columns_of_numbers(list(rows.values()), where)
        for number, names in rows.items():
            for name in names:
                yield _Entry(name, Place(where, number))


def _refuse_columns_of_numbers(rows: list[list[str]], where: str) -> None:
    widths = set(map(len, rows))
    if len(rows) > 2 and widths in ({2}, {3}) and all(map(str.isdecimal, rows[0])):
        cause = "every line has several numbers, and they may be ids or an id with its label"
        raise refusal("bad-file", Place(where), cause=cause, cure="Put one id on each line.")


def _names_on(line: str, bases: set[str]) -> list[str]:
    """The cells of a line that name pictures. The others are labels, counts or remarks."""
    if files := _FILE_NAME.findall(line):
        return [name.strip(_AROUND) for name in files]
    first, *rest = _cells(line, bases)
    pattern = _without_numbers(first)

    def is_name(cell: str) -> bool:
        return _without_numbers(cell) == pattern or (base_name(cell) in bases and not cell.isdecimal())

    names = list(filter(is_name, rest))
    is_row_number = first.isdecimal() and first not in bases and not all(map(str.isdecimal, names))
    return names if is_row_number else [first, *names]


def _cells(line: str, bases: set[str]) -> list[str]:
    """An id may have blanks in it, so they divide a line only if it starts with a known name."""
    cells = [cell.strip(_AROUND) for cell in re.split("[\t,;]", line)]
    if len(cells) == 1 and base_name(line.split()[0]) in bases:
        return line.split()
    return list(filter(None, cells)) or [line]


def _without_numbers(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)
