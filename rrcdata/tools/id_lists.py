"""Published lists of picture ids."""

import os
import re
from collections.abc import Iterable

from rrcdata.core.codes import Severity
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import PICTURE_SUFFIXES, id_of, pair_ids
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source, StrPath
from rrcdata.scoring.contest import Suggester

IdList = StrPath | Iterable[str]  # a file with an id or a file name on each line, or the ids
_NAME = re.compile(rf".*?(?i:{'|'.join(map(re.escape, PICTURE_SUFFIXES))})(?=[\s,;]|$)|[^\t,;]*")


def positions(
    labels: Labels, listed: IdList, encoding: str | None, log: Log, *, severity: Severity = "error"
) -> list[int]:
    """Where the listed pictures are in the dataset. Those that it lacks are logged."""
    if isinstance(listed, str | os.PathLike):
        source = Source(listed, encoding)
        lines = (
            (name, n, line.strip()) for name in source.select((".txt",)) for n, line in enumerate(source.lines(name), 1)
        )
        places = {line: Place(source.where(name), n) for name, n, line in lines if line and not line.startswith("# ")}
    else:
        places = dict.fromkeys(map(str, listed), Place())
    ids = labels.pictures.id.tolist()
    known = set(ids)
    named = {line if line in known else id_of(_first_cell(line)): place for line, place in places.items()}
    paired, suggest = pair_ids(list(named), ids), Suggester(ids)
    unknown = [(name, place) for (name, place), i in zip(named.items(), paired, strict=True) if i < 0]
    if unknown:
        shown = (Place(place.file, place.line, detail=f"{name}; {suggest.hint(name)}") for name, place in unknown[:100])
        cause, cure = "listed, but not in the dataset", "Check that the list belongs to this dataset."
        log.add("unknown-picture", *shown, count=len(unknown), cause=cause, cure=cure, severity=severity)
    return [i for i in paired if i >= 0]


def _first_cell(line: str) -> str:
    match = _NAME.match(line)
    return (match[0] if match else line).strip().strip('"')
