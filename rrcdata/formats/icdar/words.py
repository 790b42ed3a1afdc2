"""The ICDAR lists of word crops: `word_1.png, "text"`, with IC15's coords.txt beside them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, id_of
from rrcdata.core.labels import Labels, Role
from rrcdata.core.profile import Profile
from rrcdata.core.repeats import Repeats
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import is_quoted, quote, unquote
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.icdar.lines import LINE_BREAKS
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.crop_lists import (
    PICTURE_NAME,
    SHARE,
    Crop,
    NamedRow,
    are_scored,
    confidence_cell,
    crop_labels,
    crop_names,
    split_confidence,
)
from rrcdata.formats.parsing.fields import has_scripts, is_script, report_inferred
from rrcdata.formats.parsing.line_faults import (
    FURTHER_COLUMN,
    FURTHER_COLUMN_CURE,
    JOINED,
    JOINED_CURE,
    UNPAIRED,
    has_further_column,
    has_half_a_pair,
    names_a_picture,
)
from rrcdata.formats.parsing.line_lists import DataLines, NumberedLine, in_batches
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line, csv_text, split_row, spreadsheet_cells, unsaved

# After a tab or a blank the text must be quoted; otherwise the line is a word-list's.
_LINE = re.compile(
    rf'\ufeff?\s*(?P<quote>"?)(?P<name>{PICTURE_NAME})(?P=quote)'
    r'(?: *(?P<mark>[,;，|])|(?P<blank>\t| )(?=\s*".*"\s*$))(?P<rest>.*)'
)
# COCO-Text's crops have ids, not names.
_BARE_LINE = re.compile(r"\s*(?P<quote>)(?P<name>[\w./\\-]*\d[\w./\\-]*) *(?P<mark>,)(?P<rest>.*)")
_SCORED = re.compile(rf'(\s*".*")\s*[,\t]\s*({SHARE})\s*')  # recognisers often add their confidence
# Where a file had no final line end and lines were added, the quotes still show where each record starts.
_NEXT_RECORD = re.compile(rf'(?<=[^\\, ]") *(?=\ufeff?[\w/.-]+{PICTURE_SUFFIX}, ?")')
_RESULT_NAME = re.compile(r"res(?:ults?)?[_.-]|pred|submi", re.IGNORECASE)
COORDS = "coords.txt"
WordFields = Literal["text", "script", "script+text", "text+confidence"]


class WordsOptions(LayoutOptions):
    fields: WordFields | None = Field(None, description="What follows the name. By default, what the data shows.")


@dataclass(frozen=True)
class _Dialect:
    """What holds for all the lines of a list."""

    fields: WordFields
    inferred: bool  # the user did not name the fields
    scored: bool  # the lines end in a confidence
    spaced: bool  # a space belongs to the separator
    empty_last_column: bool
    quoted_share: float = 0  # of the texts


class _Cells(NamedTuple):
    script: str | None
    text: str  # as it is written
    confidence: float | None


class _Fault(NamedTuple):
    cause: str
    cure: str | None = None


_NO_SCRIPT = _Fault(
    "the other lines name a script, and this one does not",
    "Correct it, or add an option to the format's name: fields=script or fields=text.",
)
_NO_SPACE = _Fault(
    "the other lines have a space after the separator, and this one has none",
    "Add it. If the spaces are part of the texts, put the texts in quotes.",
)


def fits(preview: FilePreview) -> bool:
    if preview.is_json or "coords" in base_name(preview.name).lower() or not preview.mostly(_is_word_line):
        return False
    # Among unquoted labels after a blank, a quoted one is just a label of a word-list.
    return not any(re.match(rf'(?>{PICTURE_NAME})[ \t]+[^\s",;，|]', line) for line in preview.lines[:50])


def _is_word_line(line: str) -> bool:
    match = _LINE.fullmatch(line)
    return match is not None and not re.search(rf"^{PICTURE_NAME}\s", match["name"])


def _match(line: str) -> re.Match[str] | None:
    return _LINE.fullmatch(line) or _BARE_LINE.fullmatch(line)


def _is_title(line: str) -> bool:
    return not _match(line)


def _read(request: ReadRequest[WordsOptions], log: Log) -> Reading:
    files = documents(request, TEXT_SUFFIXES, fits, log, quiet=["coords"])
    return each_list(request, files, lambda file: _read_list(file, request, log), log)


def _read_list(file: FilePreview, request: ReadRequest[WordsOptions], log: Log) -> Iterable[Labels]:
    role = request.options.role or ("results" if _RESULT_NAME.match(base_name(file.name)) else "truth")
    lines = DataLines(file, log, _is_title)
    dialect = _decide(lines, file, request.options.fields, role, log)
    crops = _crops(_rows(lines, file, log), dialect, file, log)
    batches: Iterable[Labels] = (crop_labels(batch, file.where, role) for batch in in_batches(crops, request.is_full))
    if role == "results":
        batches = _last_answers(Spool(batches), log)
    batches = (with_marks(labels, log) for labels in batches)
    coords = _coords_file(file)
    return _with_coords(batches, coords, log) if coords else batches


def _rows(lines: Iterable[NumberedLine], file: FilePreview, log: Log) -> Iterator[NamedRow]:
    for number, line in lines:
        records = _NEXT_RECORD.split(line) if line.count('"') > 3 else [line]
        for record in records:
            if match := _match(record):
                separator = match["mark"] or match["blank"]
                rest = _as_typed(match["rest"], separator, file.name, all_quoted=bool(match["quote"]))
                yield NamedRow(number, match["name"], separator, rest)
            else:
                bad_line(log, file.where, number, record, 'the line is not of the form word_1.png, "text"')


def _as_typed(rest: str, separator: str, file: str, *, all_quoted: bool) -> str:
    """What follows a name, without the quoting that a spreadsheet adds: to all cells, or to those that need it."""
    restored = unsaved(rest, separator)
    if restored != rest:
        return restored
    if all_quoted and len(cells := spreadsheet_cells(rest, separator)) == 1:
        return cells[0] if is_quoted(cells[0]) else quote(cells[0])
    if rest.startswith('"') and (text := csv_text(rest, separator, file)) is not None:
        return quote(text)
    return rest


def _decide(lines: DataLines, file: FilePreview, named: WordFields | None, role: Role, log: Log) -> _Dialect:
    faults = Log()  # reading will meet them again, if it comes to that
    rows = list(_rows(lines.sample(), file, faults))
    dialect = _dialect_of(rows, named, role, log)
    texts = [_cells(row, dialect).text for row in rows]
    if dialect.inferred and rows and has_further_column(texts, rows[0].separator):
        log.extend(faults.findings)
        raise refusal("bad-file", Place(file.where), cause=FURTHER_COLUMN, cure=FURTHER_COLUMN_CURE)
    return replace(dialect, quoted_share=sum(map(is_quoted, texts)) / max(len(texts), 1))


def _dialect_of(rows: list[NamedRow], named: WordFields | None, role: Role, log: Log) -> _Dialect:
    empty_last_column = all(map(_has_empty_last_column, rows))
    if empty_last_column:
        rows = [replace(row, rest=row.rest[:-1]) for row in rows]
    return _Dialect(
        fields=named or _infer_fields([row.rest for row in rows], log),
        inferred=named is None,
        scored=are_scored(rows, role) if named is None else named == "text+confidence",
        spaced=all(map(_is_spaced, rows)) and any(row.rest for row in rows),
        empty_last_column=empty_last_column,
    )


def _has_empty_last_column(row: NamedRow) -> bool:
    return row.rest.endswith(row.separator) and is_quoted(row.rest[:-1])


def _is_spaced(row: NamedRow) -> bool:
    return row.rest[:1] in (" ", "")


def _infer_fields(rests: list[str], log: Log) -> WordFields:
    fields: WordFields = "text"
    if len(rests) > 1 and all(map(is_script, rests)):
        fields = "script"
    elif has_scripts(rests):
        fields = "script+text"
    if fields != "text":
        report_inferred(fields, log)
    return fields


def _cells(row: NamedRow, dialect: _Dialect) -> _Cells:
    rest = row.rest
    if dialect.empty_last_column and _has_empty_last_column(row):
        rest = rest[:-1]
    script = None
    if "script" in dialect.fields:
        script, _, rest = rest.partition(",")
    text, confidence = split_confidence(rest, row.separator, _SCORED, scored=dialect.scored)
    return _Cells(script, text, confidence)


def _crops(rows: Iterable[NamedRow], dialect: _Dialect, file: FilePreview, log: Log) -> Iterator[Crop]:
    for row in rows:
        script, written, confidence = _cells(row, dialect)
        if fault := _fault(row, written, dialect):
            bad_line(log, file.where, row.line, written or row.rest, fault.cause, fault.cure)
            continue
        text = None
        if dialect.fields != "script":
            text = unquote(written.removeprefix(" ") if dialect.spaced else written)
        yield Crop(row.line, row.name, text, confidence, script and unquote(script).strip())


def _fault(row: NamedRow, text: str, dialect: _Dialect) -> _Fault | None:
    if dialect.fields == "script" and dialect.inferred and not is_script(row.rest):
        return _NO_SCRIPT
    if dialect.fields == "script+text" and "," not in row.rest:
        return _Fault("the line has one column after the name, and the others have a script and a text")
    if is_quoted(text):
        return None
    if dialect.quoted_share >= 0.5 and has_half_a_pair(text, outnumbered=dialect.quoted_share > 0.5):
        return _Fault(UNPAIRED)
    if dialect.inferred and names_a_picture(text, row.separator):
        return _Fault(JOINED, JOINED_CURE)
    spacing_matters = dialect.quoted_share < 1  # a quoted text is the same with or without it
    if dialect.spaced and spacing_matters and text and not _is_spaced(row):
        return _NO_SPACE
    return None


def _last_answers(batches: Spool, log: Log) -> Iterator[Labels]:
    """Results may name a crop again, and then the earlier answers go."""
    repeats = Repeats()
    to_come: Counter[str] = Counter()  # for each repeated name, the answers after the one at hand
    for labels in batches:
        names = labels.pictures.file_name
        to_come.update(names[repeats.earlier(names) >= 0])
    cause = "answered again later, and the last answer counts, as on the portal"
    for labels in batches:
        outdated = np.zeros(len(labels.pictures), bool)
        for row, name in enumerate(labels.pictures.file_name):
            if to_come.get(name):
                to_come[name] -= 1
                outdated[row] = True
        labels.flag_pictures(
            log, "repeated-id", outdated, cause=cause, cure="Answer each word once.", severity="warning"
        )
        yield labels.keep_pictures(~outdated)


class _Corners(NamedTuple):
    """A line of coords.txt."""

    line: int
    name: str
    numbers: list[float]


def _coords_file(file: FilePreview) -> FilePreview | None:
    source = file.source
    if source.is_file:
        # Results lie beside the truth's coords.txt, and must not take it.
        path = source.path.with_name(COORDS)
        is_truth = "gt" in source.path.stem.lower()
        return FilePreview(Source(path, source.encoding), COORDS) if is_truth and path.is_file() else None
    folder = file.name[: file.name.rfind("/") + 1].lower()
    names = [name for name in source.select(TEXT_SUFFIXES) if name.lower().startswith(folder + "coords")]
    return FilePreview(source, names[0]) if names else None


def _read_coords(coords: FilePreview, log: Log) -> Iterator[_Corners]:
    for number, line in DataLines(coords, log, _is_title):
        match = _match(line)
        row = split_row(match["rest"]) if match else None
        if match and row and row.is_only(8):
            yield _Corners(number, match["name"], list(map(float, row.numbers)))
        else:
            bad_line(log, coords.where, number, line, "the line is not a picture's name and eight numbers")


def _with_coords(batches: Iterable[Labels], coords: FilePreview, log: Log) -> Iterator[Labels]:
    """Its lines may come in any order, so coords.txt is held whole."""
    entries = list(_read_coords(coords, log))
    by_name = {entry.name: entry.numbers for entry in entries}
    by_id = {id_of(name): numbers for name, numbers in by_name.items()}
    unclaimed = set(by_id)
    for labels in batches:
        pictures = labels.pictures
        named = zip(pictures.file_name, pictures.id, strict=True)
        rings = [by_name.get(name) or by_id.get(picture_id, []) for name, picture_id in named]
        unclaimed.difference_update(pictures.id)
        yield replace(labels.with_regions(shapes=Shapes.of(rings)), sources=(coords.where,))
    cause = "coords.txt has corners for a crop that the list lacks"
    for entry in entries:
        if id_of(entry.name) in unclaimed:
            place = Place(coords.where, entry.line)
            log.add("lost-regions", place, cause=cause, cure="Add the word, or remove the line.")


def _fields(profile: Profile, options: WordsOptions) -> WordFields:
    scripts = profile.scripts == profile.regions > 0
    if options.fields or not scripts:
        return options.fields or "text"
    return "script+text" if profile.texts else "script"


def _holds(profile: Profile, options: WordsOptions) -> Holds:
    fields = _fields(profile, options)
    scored = fields == "text+confidence" or (fields == "text" and profile.format == "words")
    return Holds(
        kinds=("word",),
        shape="quad",
        text="no" if fields == "script" else "required",
        forbidden=LINE_BREAKS,
        ignore="no",
        confidence="optional" if scored else "no",  # the portal takes none
        script="required" if "script" in fields else "no",
        file_name="required",
        empty=False,
        pictures="optional",
    )


def _write(batches: Spool, out: Output, options: WordsOptions) -> None:
    lines = _script_lines if "script" in _fields(batches.profile, options) else _quoted_lines
    placed = place_all(batches, out, options)
    out.line_batches(out.main, map(lines, placed))
    if batches.profile.points:
        out.line_batches(COORDS, map(_coords_lines, placed))


def _quoted_lines(labels: Labels) -> Iterator[str]:
    regions = labels.regions
    for name, text, confidence in zip(crop_names(labels), regions.text, regions.confidence, strict=True):
        yield f"{name}, {quote(text)}{confidence_cell(confidence, ',')}"


def _script_lines(labels: Labels) -> Iterator[str]:
    """MLT's lists have no quotes, so only a text that would lose its own gets another pair."""
    regions = labels.regions
    for name, script, text in zip(crop_names(labels), regions.script, regions.text, strict=True):
        if text is None:
            yield f"{name},{script}"
        else:
            yield f"{name},{script},{quote(text) if is_quoted(text) else text}"


def _coords_lines(labels: Labels) -> Iterator[str]:
    for name, numbers in zip(crop_names(labels), labels.regions.shapes.flat(), strict=True):
        if numbers:
            yield ",".join([name, *map(str, numbers)])


WORDS = Format(
    name="words",
    summary="ICDAR word-crop lists, with IC15's coords.txt; also MLT's and ReCTS's crop lists",
    verified="released files",
    options=WordsOptions,
    suffixes=TEXT_SUFFIXES,
    file="gt.txt",
    folder=True,
    beside=(COORDS,),
    recognise=any_file(fits),
    read=_read,
    write=_write,
    holds=_holds,
)
