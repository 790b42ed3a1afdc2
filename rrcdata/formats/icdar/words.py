"""The ICDAR lists of word crops: `word_1.png, "text"`, with IC15's coords.txt beside them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import base_name
from rrcdata.core.labels import Labels, Role
from rrcdata.core.profile import Profile
from rrcdata.core.repeats import Repeats
from rrcdata.core.transcriptions import is_quoted, quote, unquote
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import WORDS_ONLY, Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.icdar.line_writer import LINE_BREAKS
from rrcdata.formats.icdar.word_coords import COORDS, coords_file, coords_lines, with_coords
from rrcdata.formats.icdar.word_lines import has_ids_of_pictures, has_names, named_rows, word_lines
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing.crop_lists import (
    PLAIN_NAME,
    SHARE,
    Crop,
    NamedRow,
    PlainLine,
    are_scored,
    confidence_cell,
    crop_batches,
    crop_names,
    split_confidence,
)
from rrcdata.formats.parsing.field_inference import has_scripts, report_inferred
from rrcdata.formats.parsing.fields import is_script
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
from rrcdata.formats.parsing.line_lists import DataLines, Lines
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line

_QUOTED = PlainLine(rf'{PLAIN_NAME}, "[^"\\]*"', ', "', closing='"')
_SCORED = re.compile(rf'(\s*".*")\s*[,\t]\s*({SHARE})\s*')  # recognisers often add their confidence
_RESULT_NAME = re.compile(r"res(?:ults?)?[_.-]|pred|submi", re.IGNORECASE)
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
    return not preview.is_json and "coords" not in base_name(preview.name).lower() and has_names(preview)


def _is_list(preview: FilePreview) -> bool:
    return fits(preview) or has_ids_of_pictures(preview)


def _read(request: ReadRequest[WordsOptions], log: Log) -> Reading:
    files = documents(request, TEXT_SUFFIXES, _is_list, log, quiet=["coords"])
    return each_list(request, files, lambda file: _read_list(file, request, log), log)


def _read_list(file: FilePreview, request: ReadRequest[WordsOptions], log: Log) -> Iterable[Labels]:
    role = request.options.role or ("results" if _RESULT_NAME.match(base_name(file.name)) else "truth")
    lines = word_lines(file, log)
    dialect = _decide(lines, file, request.options.fields, role, log)
    plain = _QUOTED if dialect.fields == "text" and not dialect.scored and has_names(file) else None

    def crops_of(others: Lines) -> Iterator[Crop]:
        return _crops(named_rows(others, file, log), dialect, file, log)

    batches: Iterable[Labels] = crop_batches(lines.batches(request.batch_size), plain, crops_of, file.where, role)
    if role == "results":
        batches = _last_answers(Spool(batches), log)
    batches = (with_marks(labels, log) for labels in batches)
    coords = coords_file(file)
    return with_coords(batches, coords, log) if coords else batches


def _decide(lines: DataLines, file: FilePreview, named: WordFields | None, role: Role, log: Log) -> _Dialect:
    faults = Log()  # reading will meet them again, if it comes to that
    rows = list(named_rows(lines.sample(), file, faults))
    dialect = _dialect_of(rows, named, role, log)
    texts = [_cells(row, dialect).text for row in rows]
    if dialect.inferred and rows and has_further_column(texts, rows[0].separator):
        log.extend(faults.findings)
        raise refusal("bad-file", Place(file.where), cause=FURTHER_COLUMN, cure=FURTHER_COLUMN_CURE)
    return replace(dialect, quoted_share=sum(map(is_quoted, texts)) / max(len(texts), 1))


def _dialect_of(rows: list[NamedRow], named: WordFields | None, role: Role, log: Log) -> _Dialect:
    empty_last_column = named != "text" and len(rows) > 2 and all(row.rest.endswith(row.separator) for row in rows)
    if empty_last_column:
        log.add("line-ending", count=len(rows))
    empty_last_column |= all(row.rest.endswith(row.separator) and is_quoted(row.rest[:-1]) for row in rows)
    if empty_last_column:
        rows = [replace(row, rest=row.rest[:-1]) for row in rows]
    scored = named == "text+confidence"
    if named is None and are_scored(rows, role):
        scored = True
        report_inferred("text+confidence", log)
    return _Dialect(
        fields=named or _infer_fields([row.rest for row in rows], log),
        inferred=named is None,
        scored=scored,
        spaced=all(map(_is_spaced, rows)) and any(row.rest for row in rows),
        empty_last_column=empty_last_column,
    )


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
    rest = row.rest.removesuffix(row.separator) if dialect.empty_last_column else row.rest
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
        names = labels.pictures.file_name.or_else(labels.pictures.id)
        to_come.update(names[repeats.earlier(names) >= 0])
    cause = "answered again later, and the last answer counts, as on the portal"
    for labels in batches:
        outdated = np.zeros(len(labels.pictures), bool)
        for row, name in enumerate(labels.pictures.file_name.or_else(labels.pictures.id)):
            if to_come.get(name):
                to_come[name] -= 1
                outdated[row] = True
        labels.flag_pictures(
            log, "repeated-id", outdated, cause=cause, cure="Answer each word once.", severity="warning"
        )
        yield labels.keep_pictures(~outdated)


def _fields(profile: Profile, options: WordsOptions) -> WordFields:
    if options.fields:
        return options.fields
    if not profile.regions or profile.scripts != profile.regions:
        return "text"
    return "script+text" if profile.texts else "script"


def _holds(profile: Profile, options: WordsOptions) -> Holds:
    fields = _fields(profile, options)
    scored = fields == "text+confidence" or (fields == "text" and profile.format == "words")
    return replace(
        WORDS_ONLY,
        shape="quad",
        text="no" if fields == "script" else "required",
        forbidden=LINE_BREAKS,
        confidence="optional" if scored else "no",  # the portal takes none
        script="required" if "script" in fields else "no",
    )


def _write(batches: Spool, out: Output, options: WordsOptions) -> None:
    lines = _script_lines if "script" in _fields(batches.profile, options) else _quoted_lines
    placed = place_all(batches, out, options)
    out.line_batches(out.main, map(lines, placed))
    if batches.profile.points:
        out.line_batches(COORDS, map(coords_lines, placed))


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


WORDS = Format(
    name="words",
    summary="Lists of crops and their texts, from ICDAR, MLT and ReCTS; also ICDAR 2015's coords.txt",
    verified="released files",
    options=WordsOptions,
    suffixes=TEXT_SUFFIXES,
    file="gt.txt",
    folder=True,
    beside=(COORDS,),
    recognise=any_file(_is_list),
    read=_read,
    write=_write,
    holds=_holds,
)
