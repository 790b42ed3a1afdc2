"""The IAM handwriting database: `words.txt` and `lines.txt`, with a row for each crop."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.labels import Labels
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.parsing.line_lists import DataLines
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, is_prose
from rrcdata.formats.picture_batches import built_batches
from rrcdata.geometry.figures import sized_box

NAME = "iam"
_FORM = r"[a-z]\d\d-\d{3}[a-z]?"
_NUMBER = r"-?\d{1,9}"
_STATUS = rf"\s+(?P<status>ok|err?)\s+(?P<threshold>{_NUMBER})"
_COMPONENTS = rf"\s+(?P<components>{_NUMBER})"
_BOX = rf"(?P<box>(?:\s+{_NUMBER}){{4}})"
_LINE = re.compile(rf"(?P<id>(?P<form>{_FORM})-\d\d){_STATUS}{_COMPONENTS}{_BOX}\s+(?P<text>.+)")
# The header of words.txt describes a number of components too, though the released rows have none.
_WORD = re.compile(
    rf"(?P<id>(?P<form>{_FORM})-\d\d-\d\d){_STATUS}(?:{_COMPONENTS})?{_BOX}\s+(?P<tag>(?!{_NUMBER}\s)\S+)\s+(?P<text>.+)"
)
_OTHER_LISTS = {
    "sentences.txt": re.compile(rf"{_FORM}-s\d\d-\d\d\s+\d+\s+(?:ok|err)\s.*"),
    "forms.txt": re.compile(rf"{_FORM}\s+\d+\s+\d+\s+(?:prt|all)\s.*"),
}


class IamOptions(FormatOptions):
    pictures: Literal["crops", "forms"] = Field(
        "crops", description="A crop for each row, or a scene for each form, with the boxes as outlines."
    )


class _Row(NamedTuple):
    id: str
    form: str
    level: str
    text: str
    box: list[int]  # x, y, width and height, in the form's pixels
    others: dict[str, Any]
    where: str
    line: int


def _match(line: str) -> re.Match[str] | None:
    return _WORD.fullmatch(line.strip()) or _LINE.fullmatch(line.strip())


def _first_rows(preview: FilePreview) -> list[str]:
    return [line for line in preview.lines[:100] if not line.startswith("#")][:10]


def _has_crops(preview: FilePreview) -> bool:
    return any(map(_match, _first_rows(preview)))


def _other_list(preview: FilePreview) -> str | None:
    """What the release calls this file, if it is one of those that list no crops."""
    rows = _first_rows(preview)
    return next((name for name, row in _OTHER_LISTS.items() if any(map(row.fullmatch, rows))), None)


def _fits(preview: FilePreview) -> bool:
    return bool(re.search(_FORM, preview.head[:8192])) and (_has_crops(preview) or _other_list(preview) is not None)


def _read(request: ReadRequest[IamOptions], log: Log) -> Reading:
    files = list(documents(request, (".txt",), _has_crops, log))
    if request.options.pictures == "forms":
        return Reading([file.where for file in files], _forms(files, request, log))
    return each_list(request, files, lambda file: built_batches(request, _rows(file, log), _add_crop), log)


def _rows(file: FilePreview, log: Log) -> Iterator[_Row]:
    if name := _other_list(file):
        cause = f"this is IAM's {name}, which is not read"
        raise refusal("bad-file", Place(file.where), cause=cause, cure="Read words.txt or lines.txt.")
    for number, line in DataLines(file, log, is_title=lambda line: not line.startswith("#") and is_prose(line)):
        if match := _match(line):
            yield _row(match, file.where, number)
        elif not line.lstrip("\ufeff").startswith("#"):
            bad_line(log, file.where, number, line, "the line is no row of IAM's words.txt or lines.txt")


def _row(match: re.Match[str], where: str, line: int) -> _Row:
    others: dict[str, Any] = {"status": match["status"], "threshold": int(match["threshold"])}
    if match["components"]:
        others["components"] = int(match["components"])
    numbers = list(map(int, match["box"].split()))
    if match.re is _WORD:
        others["tag"] = match["tag"]
        return _Row(match["id"], match["form"], "word", match["text"], numbers, others, where, line)
    return _Row(match["id"], match["form"], "line", match["text"].replace("|", " "), numbers, others, where, line)


def _add_crop(row: _Row, builder: Builder) -> None:
    name = f"{row.form[:3]}/{row.form}/{row.id}.png"
    builder.picture(row.id, file_name=name, kind="word", file=row.where, line=row.line)
    builder.region(text=row.text, level=row.level, extra=extra.pack(NAME, row.others | {"box": row.box}))


def _forms(files: list[FilePreview], request: ReadRequest[IamOptions], log: Log) -> Iterator[Labels]:
    """A form's lines and words are in two files, so all the rows are held at once."""
    by_form = defaultdict(list)
    for file in files:
        try:
            for row in _rows(file, log):
                by_form[row.form].append(row)
        except RrcdataError as error:
            log.extend(error.findings)
    yield from built_batches(request, by_form.values(), _add_form)


def _add_form(rows: list[_Row], builder: Builder) -> None:
    first = rows[0]
    builder.picture(first.form, file_name=f"{first.form}.png", file=first.where, line=first.line)
    positions: dict[str, int] = {}
    for position, row in enumerate(sorted(rows, key=lambda row: row.id)):  # each line comes before its words
        positions[row.id] = position
        x, y, width, height = row.box
        builder.region(
            sized_box(x, y, width, height) if width >= 0 else (),  # a word that was not found has -1 for all four
            text=row.text,
            level=row.level,
            parent=positions.get(row.id.rpartition("-")[0]),
            extra=extra.pack(NAME, row.others | {"id": row.id}),
            line=row.line if row.where == first.where else None,
        )


IAM = Format(
    name=NAME,
    summary="The lists of the IAM handwriting dataset: words.txt and lines.txt",
    verified="parts of the released files",
    options=IamOptions,
    suffixes=(".txt",),
    file="words.txt",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    nearest="word-list",
)
