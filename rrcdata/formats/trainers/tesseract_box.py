"""Tesseract's box files: `symbol left bottom right top page`, with y counted upwards from the picture's bottom edge."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.ids import base_name, folder_prefix, ids_of, natural_key
from rrcdata.core.labels import Pictures
from rrcdata.core.places import NO_SEARCH, PictureFile
from rrcdata.files.locating import PictureSearch
from rrcdata.files.pictures import BadPicture, job_of, opened, parse_size
from rrcdata.files.progress import progress
from rrcdata.files.source import common_folder
from rrcdata.formats.contract import (
    NO_FIT,
    OWN_SUFFIX_FIT,
    SPECIFIC_FIT,
    Format,
    FormatOptions,
    Reading,
    ReadRequest,
)
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, data_lines, is_prose
from rrcdata.formats.picture_batches import built_batches
from rrcdata.formats.picture_sizes import picture_search
from rrcdata.formats.pictures_beside import PicturesBeside, without_suffix
from rrcdata.geometry.figures import box

NAME = "tesseract-box"
SUFFIX = ".box"
_NUMBERS = r"(?P<box>(?:[ \t]++-?[0-9]{1,9}){4})(?:[ \t]++(?P<page>[0-9]{1,4}))?"
# The symbol may be a blank or a tab, and an editor leaves it empty in a box that nobody has named.
_SYMBOL_ROW = re.compile(rf"(?P<text>(?= [0-9])|.[^ \t]*+){_NUMBERS}\s*")
_LINE_ROW = re.compile(rf"WordStr{_NUMBERS}[ \t]++#(?P<text>.*)")
_LINE_END = "\t"


class _Row(NamedTuple):
    text: str
    box: tuple[int, ...]  # left, bottom, right, top
    level: str
    line: int


class _Page(NamedTuple):
    id: str
    where: str
    rows: list[_Row]
    size: tuple[int, int]
    picture: PictureFile | None
    name: str | None  # the picture's
    frame: int | None  # where the file has several pages


def _match(line: str) -> re.Match[str] | None:
    return _LINE_ROW.fullmatch(line) or _SYMBOL_ROW.fullmatch(line)


def _recognise(previews: Sequence[FilePreview]) -> int:
    if any(preview.name.lower().endswith(SUFFIX) and preview.mostly(_match) for preview in previews):
        # In a folder, tesstrain makes its box files from the .gt.txt files beside them, which must win.
        return OWN_SUFFIX_FIT if previews[0].source.is_file else SPECIFIC_FIT
    return SPECIFIC_FIT if any(map(_is_unmistakable, previews)) else NO_FIT


def _is_unmistakable(preview: FilePreview) -> bool:
    """Under another extension, the rows must have pages and letters, or they could be a class and a rectangle."""
    rows = list(map(_match, preview.lines[:50]))
    if not all(row and row["page"] and (row.re is _LINE_ROW or len(row["text"]) <= 4) for row in rows):
        return False
    return any(row and row["page"] == "0" and (row.re is _LINE_ROW or row["text"].isalpha()) for row in rows)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    source = request.source
    names = sorted(source.select((SUFFIX,)), key=natural_key)
    pages = _Pages(request, names, log)
    return Reading(list(map(source.where, names)), built_batches(request, pages, _add_page))


class _Pages:
    """The pages of all the files, each with the size that turns its y round."""

    def __init__(self, request: ReadRequest[FormatOptions], names: list[str], log: Log) -> None:
        self._request = request
        self._names = names
        self._log = log
        self._shared = common_folder(names)
        self._ids = ids_of([without_suffix(name).removeprefix(self._shared) for name in names])
        self._beside = PicturesBeside(request.source)

    def __iter__(self) -> Iterator[_Page]:
        source = self._request.source
        for name, picture_id in progress(zip(self._names, self._ids, strict=True), len(self._names), "reading"):
            try:
                rows = _rows_by_page(source.lines(name), source.where(name), self._log)
            except RrcdataError as error:
                self._log.extend(error.findings)
            else:
                yield from self._pages_of(name, picture_id, rows or {0: []})

    def _pages_of(self, name: str, picture_id: str, rows: dict[int, list[_Row]]) -> Iterator[_Page]:
        where = self._request.source.where(name)
        picture = self._picture(name, picture_id)
        file_name = picture and folder_prefix(picture_id) + base_name(picture.name)
        sizes = self._sizes(picture, sorted(rows), where)
        for frame, size in sizes.items():
            if max(rows) == 0:
                yield _Page(picture_id, where, rows[frame], size, picture, file_name, None)
            else:
                yield _Page(f"{picture_id}_page{frame + 1}", where, rows[frame], size, picture, file_name, frame)

    def _picture(self, name: str, picture_id: str) -> PictureFile | None:
        if beside := self._beside.named(without_suffix(name)):
            return self._request.source.picture(beside[0])
        fitting = self._search.fitting(picture_id)
        return fitting[0] if len(fitting) == 1 else None

    @cached_property
    def _search(self) -> PictureSearch:
        pictures = Pictures.of(len(self._ids), id=self._ids)
        return picture_search(self._request, lambda: [pictures])

    def _sizes(self, picture: PictureFile | None, frames: list[int], where: str) -> dict[int, tuple[int, int]]:
        """Empty if they are not known, which is then in the log."""
        if picture:
            try:
                return _frame_sizes(picture, frames)
            except BadPicture as error:
                self._log.add("corrupt-picture", Place(picture.where, detail=str(error)))
                return {}
        if self._request.image_size:
            return dict.fromkeys(frames, parse_size(self._request.image_size))
        cause = "a box file counts from the bottom edge, so its picture's height is needed"
        cure = "Keep the picture of the same name beside it, or add --images DIR, or --image-size 1280x720."
        self._log.add("no-size", Place(where), cause=cause, cure=cure)
        return {}


def _frame_sizes(picture: PictureFile, frames: list[int]) -> dict[int, tuple[int, int]]:
    sizes = {}
    with opened(job_of(picture)) as image:
        for frame in frames:
            try:
                image.seek(frame)
            except (EOFError, TypeError):
                raise BadPicture(f"the box file has a page {frame}, counted from 0, which the picture lacks") from None
            sizes[frame] = image.size
    return sizes


def _rows_by_page(lines: list[str], where: str, log: Log) -> dict[int, list[_Row]]:
    numbered = data_lines(lines, where, log, is_title=lambda line: is_prose(line) and not _match(line))
    matches = [_match(line) for _, line in numbered]
    has_pages = any(match and match["page"] for match in matches)
    by_page = defaultdict(list)
    for (number, line), match in zip(numbered, matches, strict=True):
        if match is None or (has_pages and _lost_its_symbol(match)):
            bad_line(log, where, number, line, "the line is not: symbol, left, bottom, right, top, page")
            continue
        corners = tuple(map(int, match["box"].split()))
        if match.re is _LINE_ROW:
            row = _Row(match["text"].rstrip(" "), corners, "line", number)
        else:
            row = _Row(match["text"], corners, "char", number)
        by_page[int(match["page"] or 0)].append(row)
    return by_page


def _lost_its_symbol(match: re.Match[str]) -> bool:
    """An editor that trims lines takes the symbol from a blank's row, whose left edge then stands in its place."""
    return not match["page"] and match["text"].isdecimal() and match["box"].split()[-1] == "0"


def _regions(rows: list[_Row]) -> Iterator[_Row]:
    """Symbols that all repeat one box, up to a tab's row, are a line. Blanks and tabs are no regions."""
    runs: list[list[_Row]] = [[]]
    for row in rows:
        if row.text == _LINE_END:
            runs.append([])
        else:
            runs[-1].append(row)
    # A single symbol on its line is a line too, unless the other symbols have boxes of their own.
    shortest_line = 1 if all(map(_share_one_box, runs)) else 2
    for run in runs:
        if run is not runs[-1] and len(run) >= shortest_line and _share_one_box(run):
            yield run[0]._replace(text="".join(row.text for row in run).rstrip(" "), level="line")
        else:
            yield from (row for row in run if row.text != " ")


def _share_one_box(run: list[_Row]) -> bool:
    return all(row.level == "char" and row.box == run[0].box for row in run)


def _add_page(page: _Page, builder: Builder) -> None:
    width, height = page.size
    # Whatever opens a picture sees its first frame, so a later page must not be paired with the file.
    later = bool(page.frame)
    builder.picture(
        page.id,
        file_name=None if later else page.name,
        picture=None if later else page.picture,
        search=NO_SEARCH if later else None,
        width=width,
        height=height,
        extra=None if page.frame is None else extra.pack(NAME, {"frame": page.frame}),
        file=page.where,
    )
    for row in _regions(page.rows):
        left, bottom, right, top = row.box
        points = box(left, height - top, right, height - bottom)
        builder.region(points, text=row.text or None, level=row.level, line=row.line)


TESSERACT_BOX = Format(
    name=NAME,
    summary="Tesseract's box files of characters or lines, in which y counts from the bottom",
    verified="real files, and those that Tesseract 5 writes",
    options=FormatOptions,
    suffixes=(SUFFIX,),
    frame="stored",
    recognise=_recognise,
    read=_read,
)
