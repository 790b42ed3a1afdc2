"""Reading RCTW-17. The corners are scanned as ic15's are, and the kind of file says what follows them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.labels import Labels
from rrcdata.core.transcriptions import DONT_CARE, is_quoted
from rrcdata.formats.contract import Reading, ReadRequest
from rrcdata.formats.icdar.line_layout import decide_layout
from rrcdata.formats.icdar.line_options import LineOptions
from rrcdata.formats.icdar.line_reader import SampledFiles
from rrcdata.formats.icdar.line_scanner import Scanned, Scanner
from rrcdata.formats.icdar.line_syntax import QUADS
from rrcdata.formats.icdar.rctw_files import IN_QUOTES, NAME, RctwOptions, Task, choose_files, without_prefix
from rrcdata.formats.parsing import line_faults
from rrcdata.formats.parsing.fields import FieldsError
from rrcdata.formats.parsing.marks import with_marks, with_own_quotes_noted
from rrcdata.formats.parsing.picture_texts import PictureText, TextBlock
from rrcdata.formats.parsing.rows import csv_text, is_blank, is_table, split_row, starts_with_points, unsaved

SEPARATORS = (",", ";", "\t")
_NOT_DIFFICULT = extra.pack(NAME, {"difficult": 0})  # on a ### whose flag is 0
_FLAG = re.compile(r"\s*([01])(?:\.0*(?:[eE]\+?0+)?)?\s*?[,，;|\t ](.*)", re.DOTALL)
_OTHER_QUOTES = re.compile(r"[“”‘'].*[“”’']")
_NEXT_RECORD = re.compile(r'"[\s;\ufeff]*(?:-?[\d.]++[,;\t] ?){8}(?:[01][,;\t] ?)?"')
_CURES: dict[Task | None, str] = {
    None: 'A line of the truth is x1,y1,...,x4,y4,0,"text". The files of results are named task1_ or task2_.',
    "1": "A line of task 1 is x1,y1,...,x4,y4,score. Files with texts are named task2_.",
    "2": "Put a line end between the two. If it all is one text, put it in double quotes.",
}


class _Spelling(NamedTuple):
    """How a line was saved."""

    separator: str
    spaced: bool
    file: str
    has_bare_texts: bool  # of a truth: some texts of its file have no quotes

    @property
    def doubles_quotes(self) -> bool:
        """Whether a CSV writer was at work."""
        return self.has_bare_texts or self.separator not in ", " or is_table(self.file)


class _Fields(NamedTuple):
    text: str | None = None
    difficult: bool = False
    score: float | None = None


def read(request: ReadRequest[RctwOptions], log: Log) -> Reading:
    task, left_out = choose_files(request.source, request.options, log)
    files = SampledFiles(request.source, log, left_out)
    numbered = request.options.numbered
    if numbered is None and not _has_room_for_row_numbers(files.sample, task):
        numbered = False
    layout = decide_layout(files.sample, LineOptions.model_construct(fields="text", numbered=numbered), log)
    ending = _common_ending(files.sample, log) if task == "2" else ""
    bare = (_released_block(layout.bare_block(block, log), task, ending) for block in files.blocks(request.batch_size))
    scanner = Scanner(QUADS, log, guessing=False, expects_confidence=False)
    role = "results" if task else files.texts.role
    batches = (_labels(lines, task, log) for lines in scanner.batches(bare, request.is_full))
    return Reading(files.texts.wheres(), (replace(batch, role=role) for batch in batches))


def _has_room_for_row_numbers(sample: Sequence[PictureText], task: Task | None) -> bool:
    """Whether every line has a number too many. If not, odd corners are no sign of row numbers."""
    count = 9 if task else 10
    rows = (split_row(line, count) for file in sample for line in file.lines if starts_with_points(line))
    return all(len(row.numbers) == count and row.rest is not None for row in rows)


def _common_ending(sample: Sequence[PictureText], log: Log) -> str:
    """The separator that a spreadsheet's empty column leaves after every text. One or two may end so by chance."""
    lines = [line for file in sample for line in file.lines if line[:1].isdigit()]
    endings = {line[-1] for line in lines}
    if len(lines) < 3 or len(endings) > 1 or not endings <= set(SEPARATORS):
        return ""
    if not any(split_row(line, 8).has_rest for line in lines if starts_with_points(line)):
        return ""
    log.add("line-ending", Place(sample[0].where), cause="every line ends in a separator, which was dropped", cure="")
    return endings.pop()


def _released_block(block: TextBlock, task: Task | None, ending: str) -> TextBlock:
    released = block.prepared(partial(_as_released, task=task, ending=ending), changes_plain=bool(ending))
    return released._replace(ids=list(map(without_prefix, block.ids)))


def _as_released(file: PictureText, task: Task | None, ending: str) -> PictureText:
    lines = [line.removesuffix(ending) for line in file.lines]
    if task != "1":
        lines = [_with_plain_numbers(line, 8 if task else 9) if line[:1] == '"' else line for line in lines]
    return file._replace(id=without_prefix(file.id), lines=lines)


def _with_plain_numbers(line: str, count: int) -> str:
    """Take the quotes off the numbers of a line whose every cell a spreadsheet has quoted."""
    row = split_row(line, count)
    return ",".join([*row.numbers, f'"{row.rest or ""}"']) if len(row.numbers) == count else line


def _labels(lines: Scanned, task: Task | None, log: Log) -> Labels:
    """Give the scanned lines their texts, flags and scores, and drop the faulty ones."""
    parsed = list(_fields(lines, task, log))
    sound = [fields for fields in parsed if fields]
    labels = lines.labels.keep_regions(np.array([fields is not None for fields in parsed], bool))
    labels = labels.with_regions(
        text=[fields.text for fields in sound],
        ignore=np.array([fields.difficult for fields in sound], bool),
        confidence=[fields.score for fields in sound],
    )
    labels = with_own_quotes_noted(labels)
    if task is None:
        unflagged_marks = (labels.regions.text == DONT_CARE) & ~labels.regions.ignore
        labels = labels.with_regions(extra=labels.regions.extra.replaced(unflagged_marks, _NOT_DIFFICULT))
    return with_marks(labels, log)


def _fields(lines: Scanned, task: Task | None, log: Log) -> Iterator[_Fields | None]:
    """For each line; None if it is faulty."""
    labels = lines.labels
    split = {None: _flag_and_text, "1": _score, "2": _text}[task]
    files = labels.pictures.file[labels.owner].tolist()
    rests = [rest or "" for rest in lines.rests]
    saved_bare = set() if task else {file for file, rest in zip(files, rests, strict=True) if '"' not in rest}
    for i, (rest, file) in enumerate(zip(rests, files, strict=True)):
        try:
            yield split(rest, _Spelling(*lines.spacing(i), file, file in saved_bare))
        except FieldsError as error:
            log.add("bad-line", labels.region_place(i, excerpt(rest)), cause=str(error), cure=_CURES[task])
            yield None


def _flag_and_text(rest: str, spelling: _Spelling) -> _Fields:
    flagged = _FLAG.fullmatch(rest)
    if flagged is None:
        raise FieldsError("the corners are not followed by a flag, 0 or 1, and a text")
    cell = unsaved(flagged[2], spelling.separator)
    quoted = IN_QUOTES.fullmatch(cell)
    text = _inside_quotes(quoted[1], spelling) if quoted else _bare_text(cell, spelling)
    return _Fields(text, difficult=flagged[1] == "1")


def _bare_text(cell: str, spelling: _Spelling) -> str:
    """A spreadsheet saves a text without its quotes, unless it holds a quote or the separator."""
    text = cell.strip().rstrip(spelling.separator)
    has_further_cell = spelling.separator != " " and spelling.separator in text
    if not text or '"' in text or has_further_cell or _OTHER_QUOTES.fullmatch(text):
        raise FieldsError("the line does not end in a text between two straight double quotes")
    return text


def _inside_quotes(cell: str, spelling: _Spelling) -> str:
    """The competition escapes nothing."""
    if cell.count('"') > 2 and _NEXT_RECORD.search(cell):
        raise FieldsError(line_faults.JOINED)
    plain = csv_text(cell, spelling.separator, spelling.file) if spelling.doubles_quotes else None
    return cell[1:-1] if plain is None else plain


def _score(rest: str, spelling: _Spelling) -> _Fields:
    row = split_row(f"0{spelling.separator}{rest.rstrip(' ;')}", 2)  # a first cell shows the separator
    if len(row.numbers) < 2 or not is_blank(row.rest or ""):
        raise FieldsError("the corners are not followed by a score and nothing else")
    return _Fields(score=float(row.numbers[1]))


def _text(rest: str, spelling: _Spelling) -> _Fields:
    if is_quoted(rest):
        return _Fields(_inside_quotes(rest.strip(), spelling))
    if line_faults.holds_an_outline(rest):
        raise FieldsError(line_faults.JOINED)
    if spelling.separator == " ":
        return _Fields(rest.lstrip(" "))
    return _Fields(rest.removeprefix(" ") if spelling.spaced else rest)
