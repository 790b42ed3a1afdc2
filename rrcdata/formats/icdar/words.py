"""The ICDAR lists of word crops: `word_1.png, "text"`, with IC15's coords.txt beside them."""

import re
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import PICTURE_SUFFIX, base_name, id_of
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import fixed_point, is_quoted, quote, unquote
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.icdar.lines import LINE_BREAKS
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.parsing.fields import ends_in_confidences, has_scripts, is_script, split_last_number
from rrcdata.formats.parsing.line_faults import (
    FURTHER_COLUMN,
    FURTHER_COLUMN_CURE,
    JOINED,
    JOINED_CURE,
    UNPAIRED,
    has_further_column,
    names_a_picture,
    unpaired_quotes,
)
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import (
    TEXT_SUFFIXES,
    bad_line,
    csv_text,
    data_lines,
    split_row,
    spreadsheet_cells,
    unsaved,
)

PICTURE_NAME = rf"[^\t]*?{PICTURE_SUFFIX}"
# After a tab or a blank the text must be quoted; otherwise the line is a word-list's.
_LINE = re.compile(rf'\ufeff?\s*("?)({PICTURE_NAME})\1(?: *([,;，|])|(\t| )(?=\s*".*"\s*$))(.*)')
_BARE_LINE = re.compile(r"\s*()([\w./\\-]*\d[\w./\\-]*) *(,)()(.*)")  # COCO-Text's crops have ids, not names
_SCORED = re.compile(r'(\s*".*")\s*[,\t]\s*([01](?:\.[0-9]+)?)\s*')  # recognisers often add their confidence
# Where a file had no final line end and lines were added, the quotes still show where each record starts.
_NEXT_RECORD = re.compile(rf'(?<=[^\\, ]") *(?=\ufeff?[\w/.-]+{PICTURE_SUFFIX}, ?")')
_RESULT_NAME = re.compile(r"res(?:ults?)?[_.-]|pred|submi", re.IGNORECASE)
COORDS = "coords.txt"
WordFields = Literal["text", "script", "script+text", "text+confidence"]


class WordsOptions(LayoutOptions):
    fields: WordFields | None = Field(None, description="What follows the name. By default, what the data shows.")


class _Row(NamedTuple):
    number: int
    name: str
    separator: str
    rest: str


def fits(preview: FilePreview) -> bool:
    if preview.is_json or "coords" in base_name(preview.name).lower() or not preview.mostly(_is_word_line):
        return False
    # Among unquoted labels after a blank, a quoted one is just a label of a word-list.
    return not any(re.match(rf'(?>{PICTURE_NAME})[ \t]+[^\s",;，|]', line) for line in preview.lines[:50])


def _is_word_line(line: str) -> bool:
    match = _LINE.fullmatch(line)
    return match is not None and not re.search(rf"^{PICTURE_NAME}\s", match[2])


def _split(line: str, file: str = "") -> tuple[str, str, str] | None:
    """The name, the separator and the rest."""
    match = _LINE.fullmatch(line) or _BARE_LINE.fullmatch(line)
    if match is None:
        return None
    separator, rest = match[3] or match[4], match[5]
    rest = unsaved(rest, separator)
    if rest != match[5]:
        return match[2], separator, rest
    if match[1] and len(cells := spreadsheet_cells(rest, separator)) == 1:  # all cells are quoted
        rest = cells[0] if is_quoted(cells[0]) else quote(cells[0])
    elif rest[:1] == '"' and (text := csv_text(rest, separator, file)) is not None:  # only those that need it
        rest = quote(text)
    return match[2], separator, rest


def _rows(preview: FilePreview, log: Log) -> list[_Row]:
    rows = []
    for number, line in data_lines(
        preview.source.lines(preview.name), preview.where, log, lambda line: not _split(line)
    ):
        for record in _NEXT_RECORD.split(line) if line.count('"') > 3 else [line]:
            if cells := _split(record, preview.name):
                rows.append(_Row(number, *cells))
            else:
                bad_line(log, preview.where, number, record, 'the line is not of the form word_1.png, "text"')
    if rows and all(row.rest.endswith(row.separator) and is_quoted(row.rest[:-1]) for row in rows):
        return [row._replace(rest=row.rest[:-1]) for row in rows]  # an empty last column
    return rows


def _read_list(preview: FilePreview, options: WordsOptions, log: Log) -> Labels:
    rows = _rows(preview, log)
    role = options.role or ("results" if _RESULT_NAME.match(base_name(preview.name)) else "truth")
    rests, separators = [row.rest for row in rows], [row.separator for row in rows]
    fields = options.fields or _infer(rests, log)
    scored = fields == "text+confidence" or (options.fields is None and ends_in_confidences(rests, separators, role))
    spaced = all(rest[:1] in (" ", "") for rest in rests)
    cells = [_cells(row, fields, scored=scored) for row in rows]
    texts = [text for _, text, _ in cells]
    if options.fields is None and rows and has_further_column(texts, separators[0]):
        raise refusal("bad-file", Place(preview.where), cause=FURTHER_COLUMN, cure=FURTHER_COLUMN_CURE)
    builder = Builder()
    for row, (script, text, confidence), unpaired in zip(rows, cells, unpaired_quotes(texts), strict=True):
        if unpaired:
            bad_line(log, preview.where, row.number, text, UNPAIRED)
        elif options.fields is None and not is_quoted(text) and names_a_picture(text, row.separator):
            bad_line(log, preview.where, row.number, text, JOINED, JOINED_CURE)
        else:
            builder.picture(id_of(row.name), file_name=row.name, kind="word", file=preview.where, line=row.number)
            builder.region(
                text=None if fields == "script" else unquote(text.removeprefix(" ") if spaced else text),
                script=script and unquote(script).strip(),
                confidence=confidence,
            )
    labels = builder.build(role)
    labels = _last_answers(labels, log) if labels.role == "results" else labels
    return _with_coords(with_marks(labels, log), preview, log)


def _cells(row: _Row, fields: WordFields, *, scored: bool) -> tuple[str | None, str, float | None]:
    """The script, the text as it is written, and the confidence. `scored` says that every line ends in one."""
    script, text = None, row.rest
    if "script" in fields:
        script, _, text = text.partition(",")
    if match := _SCORED.fullmatch(text):
        return script, match[1], float(match[2])
    if scored and (pair := split_last_number(text, row.separator)):
        return script, *pair
    return script, text, None


def _last_answers(labels: Labels, log: Log) -> Labels:
    names = labels.pictures.file_name
    last = {name: i for i, name in enumerate(names)}
    earlier = np.array([last[name] != i for i, name in enumerate(names)], bool)
    cause, cure = "answered again later, and the last answer counts, as on the portal", "Answer each word once."
    labels.flag_pictures(log, "repeated-id", earlier, cause=cause, cure=cure, severity="warning")
    return labels.keep_pictures(~earlier)


def _infer(rests: list[str], log: Log) -> WordFields:
    fields: WordFields = "text"
    if len(rests) > 1 and all(map(is_script, rests)):
        fields = "script"
    elif has_scripts(rests):
        fields = "script+text"
    if fields != "text":
        log.add("fields-inferred", cause=f"the lines were read as fields={fields}")
    return fields


def _coords_file(preview: FilePreview) -> tuple[Source, str] | None:
    source = preview.source
    if source.is_file:
        # Results lie beside the truth's coords.txt, and must not take it.
        path = source.path.with_name(COORDS)
        is_truth = "gt" in source.path.stem.lower()
        return (Source(path, source.encoding), COORDS) if is_truth and path.is_file() else None
    folder = preview.name[: preview.name.rfind("/") + 1].lower()
    names = [name for name in source.select(TEXT_SUFFIXES) if name.lower().startswith(folder + "coords")]
    return (source, names[0]) if names else None


def _with_coords(labels: Labels, preview: FilePreview, log: Log) -> Labels:
    found = _coords_file(preview)
    if found is None:
        return labels
    where = found[0].where(found[1])
    position = {picture_id: i for i, picture_id in enumerate(labels.pictures.id)}
    rings: list[list[float]] = [[] for _ in range(len(labels.pictures))]
    for number, line in data_lines(found[0].lines(found[1]), where, log, lambda line: not _split(line)):
        match = _LINE.fullmatch(line) or _BARE_LINE.fullmatch(line)
        row = split_row(match[5]) if match else None
        if not match or not row or len(row.numbers) != 8 or (row.rest or "").strip():
            bad_line(log, where, number, line, "the line is not a picture's name and eight numbers")
        elif id_of(match[2]) in position:
            rings[position[id_of(match[2])]] = list(map(float, row.numbers))
        else:
            cause = "coords.txt has corners for a crop that the list lacks"
            log.add("lost-regions", Place(where, number), cause=cause, cure="Add the word, or remove the line.")
    return replace(labels.with_regions(shapes=Shapes.of(rings)), sources=(where,))


def _read(request: ReadRequest[WordsOptions], log: Log) -> Reading:
    files = documents(request, TEXT_SUFFIXES, fits, log, quiet=["coords"])
    return each_list(request, files, lambda preview: [_read_list(preview, request.options, log)], log)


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


def last_cell(confidence: float | None, separator: str) -> str:
    return "" if confidence is None else separator + fixed_point(confidence)


def _write(batches: Spool, out: Output, options: WordsOptions) -> None:
    labels = batches.whole()
    names = np.array(place_pictures(labels, out, options), object)[labels.owner]
    regions, fields = labels.regions, _fields(batches.profile, options)
    if "script" not in fields:
        rows = zip(names, regions.text, regions.confidence.tolist(), strict=True)
        lines = (f"{name}, {quote(text)}{last_cell(confidence, ',')}" for name, text, confidence in rows)
    else:  # MLT's lists have no quotes
        tails = ["" if text is None else "," + (quote(text) if is_quoted(text) else text) for text in regions.text]
        lines = (f"{name},{script}{tail}" for name, script, tail in zip(names, regions.script, tails, strict=True))
    out.lines(out.main, lines)
    if len(regions.shapes.xy):
        corners = zip(names, regions.shapes.flat(), strict=True)
        out.lines(COORDS, (",".join(map(str, [name, *flat])) for name, flat in corners if flat))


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
