"""Lists of picture ids, as benchmarks publish them and as people type them."""

import difflib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.boundary import UNCHECKED
from rrcdata.core.findings import Log, Place, refusal, unless_skipped
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, id_of, last_number, pair_ids
from rrcdata.core.labels import Labels
from rrcdata.core.splits import purpose
from rrcdata.files.source import Source, StrPath
from rrcdata.scoring.pairing import Suggester

IdList = Annotated[StrPath | Iterable[str], UNCHECKED]  # a file of ids or file names, or the ids
_FILE_NAME = re.compile(rf"[^\t,;]*?{PICTURE_SUFFIX}(?=[\s,;\"'\]]|$)")
_AROUND = " \"'[]"
_CAUSE = "listed, but not in the dataset"


def positions(labels: Labels, listed: IdList, encoding: str | None, log: Log) -> list[int]:
    """Where the listed pictures are in the dataset. Any that it lacks is an error."""
    paired, unknown = _look_up(labels, listed, encoding)
    _report(labels, unknown, log, cure="Check that the list belongs to this dataset.")
    return paired


def listed_pictures(labels: Labels, listed: IdList, encoding: str | None, log: Log, *, skip_invalid: bool) -> Mask:
    """For a list that may serve several datasets. An entry is an error only if it seems meant for this one."""
    paired, unknown = _look_up(labels, listed, encoding)
    mask = np.zeros(len(labels.pictures), bool)
    mask[paired] = True
    others = labels.pictures.id[~mask].tolist()
    misspelt = _near_misses(unknown, others) if paired else unknown
    cure = "Correct the entry, or check that the list belongs to this dataset."
    _report(labels, misspelt, log, **unless_skipped(skip_invalid, "unknown-picture", _CAUSE, cure))
    _report(labels, {name: unknown[name] for name in unknown if name not in misspelt}, log, severity="warning", cure="")
    return mask


def _report(labels: Labels, unknown: dict[str, Place], log: Log, **wording: Any) -> None:
    if unknown:
        suggest = Suggester(labels.pictures.id.tolist())
        shown = list(unknown.items())[:100]
        places = (Place(place.file, place.line, detail=f"{name}; {suggest.hint(name)}") for name, place in shown)
        wording.setdefault("cause", _CAUSE)
        log.add("unknown-picture", *places, count=len(unknown), **wording)


def _near_misses(unknown: dict[str, Place], ids: list[str]) -> dict[str, Place]:
    """The entries that have the number of one of these pictures under a similar name, or nearly a name without one."""
    by_number: dict[str, list[str]] = {}
    for name in ids if unknown else ():
        by_number.setdefault(last_number(name), []).append(_plain(base_name(name)))

    def is_near(name: str) -> bool:
        plain, rivals = _plain(base_name(name)), by_number.get(last_number(name), [])[:200]
        return bool(rivals) and (plain.isdecimal() or bool(difflib.get_close_matches(plain, rivals, 1, 0.7)))

    return {name: place for name, place in unknown.items() if is_near(name)}


def _look_up(labels: Labels, listed: IdList, encoding: str | None) -> tuple[list[int], dict[str, Place]]:
    """The positions of the entries that the dataset has, and the places of the others."""
    ids = labels.pictures.id.tolist()
    known = set(ids)
    if isinstance(listed, str | os.PathLike):
        entries = _entries(Source(listed, encoding), known)
    else:
        entries = ((name, Place()) for name in map(str, listed))
    named = {_as_id(name, known): place for name, place in entries}
    paired = pair_ids(list(named), ids)
    if -1 in paired:  # img-002 for img_2
        plain = list(map(_plain, ids))
        uses = Counter(plain)
        unique = {name: i for i, name in enumerate(plain) if uses[name] == 1}
        paired = [i if i >= 0 else unique.get(_plain(name), -1) for name, i in zip(named, paired, strict=True)]
    paired = [-1 if i >= 0 and _splits_differ(name, ids[i]) else i for name, i in zip(named, paired, strict=True)]
    unknown = {name: place for (name, place), i in zip(named.items(), paired, strict=True) if i < 0}
    return [i for i in paired if i >= 0], unknown


def _splits_differ(entry: str, picture_id: str) -> bool:
    """test/img_7 is not train/img_7, though no other picture has that base name."""
    if entry == picture_id:
        return False
    purposes = {purpose(name.rpartition("/")[0]) for name in (entry, picture_id)}
    return len(purposes - {None}) > 1


def _as_id(name: str, known: set[str]) -> str:
    return name if name in known else id_of(name)


def _plain(name: str) -> str:
    """A name without its case, its leading zeros and its choice of separators."""
    return (
        re.sub(r"(?<!\d)0+(?=\d)|(?<!\d)[-_. ]|[-_. ](?!\d)", "", name.casefold()).replace("-", "_").replace(" ", "_")
    )


def _entries(source: Source, known: set[str]) -> Iterator[tuple[str, Place]]:
    bases = set(map(base_name, known))
    for name in source.select((".txt",)):
        lines = [(number, line.strip()) for number, line in enumerate(source.lines(name), 1)]
        lines = [(number, line) for number, line in lines if line.strip(_AROUND + ",;") and not line.startswith("# ")]
        rows = [[line] if _as_id(line, known) in known else _names_on(line, bases) for _, line in lines]
        if len(rows) > 2 and {len(row) for row in rows} in ({2}, {3}) and all(map(str.isdecimal, rows[0])):
            cause = "every line has several numbers, and they may be ids or an id with its label"
            raise refusal("bad-file", Place(source.where(name)), cause=cause, cure="Put one id on each line.")
        for (number, _), row in zip(lines, rows, strict=True):
            yield from ((entry, Place(source.where(name), number)) for entry in row)


def _names_on(line: str, bases: set[str]) -> list[str]:
    """The cells of a line that name pictures. The others are labels, counts or remarks."""
    if files := _FILE_NAME.findall(line):
        return [name.strip(_AROUND) for name in files]
    cells = [cell.strip(_AROUND) for cell in re.split("[\t,;]", line)]
    if len(cells) == 1 and base_name(line.split()[0]) in bases:
        cells = line.split()
    first, *rest = list(filter(None, cells)) or [line]
    shape = re.sub(r"\d+", "0", first)
    alike = [
        cell
        for cell in rest
        if re.sub(r"\d+", "0", cell) == shape or (base_name(cell) in bases and not cell.isdecimal())
    ]
    counter = first.isdecimal() and any(not cell.isdecimal() for cell in alike) and first not in bases
    return alike if counter else [first, *alike]
