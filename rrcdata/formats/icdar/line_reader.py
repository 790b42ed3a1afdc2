"""Reading ic13, ic15, mlt and polygons: one file per picture, one region per line."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Floats, Mask, filled, offsets_of
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.labels import Labels, Pictures, Regions, Role
from rrcdata.core.shapes import Shapes
from rrcdata.core.transcriptions import DONT_CARE, is_quoted, quote, unquote
from rrcdata.files.source import Source
from rrcdata.formats.parsing import fields as tails
from rrcdata.formats.parsing.fields import Fields
from rrcdata.formats.parsing.line_faults import (
    FURTHER_COLUMN,
    FURTHER_COLUMN_CURE,
    JOINED,
    JOINED_CURE,
    UNPAIRED,
    has_further_column,
    joined_lines,
    mostly_quoted,
    refuse_tesseract,
    unpaired_quotes,
)
from rrcdata.formats.parsing.line_grammar import (
    DAMAGED_OUTLINE,
    MARKER,
    PLAIN_SPACED_LINE,
    continues_outline,
    marks_words,
    may_continue,
    numeric_text_at,
    plain_file,
    split_outline,
)
from rrcdata.formats.parsing.marks import UNQUOTED, with_marks
from rrcdata.formats.parsing.rows import (
    TEXT_SUFFIXES,
    PictureFiles,
    Row,
    bad_line,
    csv_text,
    data_lines,
    is_table,
    split_row,
    unsaved,
)

Spacings = dict[int, tuple[str, bool]]  # region -> its separator and whether a blank follows, if not a bare comma
Faults = dict[tuple[str, str], list[int]]  # cause and cure -> regions
_BARE_COMMA = (",", False)
_TEXT = re.compile(r"\d[,;\t ]+[^\d\s,;.+-]")  # after a number


@dataclass(frozen=True)
class Dialect:
    name: str
    numbers: int | None  # per line; None for any even count
    expected: str  # a line's start, for messages
    usual: Fields = "text"
    quoted: bool = False  # texts may stand in quotes, with backslash escapes


class _Texts(dict[str, str | None]):
    """What follows the comma, by the rest of a line. Texts repeat, and one object each is enough."""

    def __missing__(self, rest: str) -> str | None:
        self[rest] = text = rest[1:] if rest else None
        return text


class _Scanner:
    """Splits lines into numbers and the rest. What the rest holds is decided once all lines are seen."""

    def __init__(self, dialect: Dialect, fields: Fields | None, results: bool, log: Log) -> None:
        self.dialect, self.fields, self.log = dialect, fields, log
        self.confidence = fields.startswith("confidence") if fields else results
        self.rests: list[str | None] = []
        self.lines = array("i")
        self.counts = array("i")
        self.odd: Spacings = {}
        self.spelling: str | None = None  # of the file being read
        self._marked = 0
        self._has_texts = False
        self._pending: list[tuple[str, str]] = []
        self._numbers = array("d")
        self._texts = _Texts()

    def scan(self, where: str, lines: list[str]) -> None:
        count, self.spelling = self.dialect.numbers, None
        first, rows_due = len(self.lines), len(lines) - (not lines[-1])
        for decimals in (False, True) if count or not self.confidence else ():
            plain = plain_file(count, decimals=decimals).findall("\n".join(lines))
            # Where only some outlines have a text, the last numbers of the others may be one.
            if len(plain) == rows_due and (count or len({not rest for _, rest in plain}) < 2):
                self._add(plain, range(1, rows_due + 1))
                self.spelling = "commas" if self.dialect.quoted and any(len(rest) > 1 for _, rest in plain) else None
                return
        rows: list[tuple[str, str]] = []
        numbers, self._marked = [], 0
        self._has_texts = count is None and any(_TEXT.search(line) for line in lines)
        for number, line in data_lines(lines, where, self.log):
            if row := self._split(where, number, line, first + len(rows)):
                rows.append((row[0], "" if row[1] is None else "," + row[1]))
                numbers.append(number)
        if rows and self._marked == len(rows):
            self.spelling = "marker"
        if count == 8 and self.fields is None and marks_words([rest[1:] for _, rest in rows]):
            cure = (
                f"Read it with --from polygons; or, if it is part of the texts, with {self.dialect.name}:fields=text."
            )
            bad_line(self.log, where, numbers[0], lines[numbers[0] - 1], f"every text starts with {MARKER}", cure)
        self._add(rows, numbers)

    def _split(self, where: str, number: int, line: str, region: int) -> tuple[str, str | None] | None:
        dialect = self.dialect
        if dialect.numbers is None:
            row, marked = split_outline(line, confidence=self.confidence)
            self._marked += marked
            if not marked and DAMAGED_OUTLINE.match(row.rest or ""):
                cure = f"Correct the number. If the rest is a text, put {MARKER} before it."
                bad_line(self.log, where, number, line, "a coordinate is missing or is not a number", cure)
                return None
            if self._has_texts and not marked and self.fields is None:
                row = self._with_numeric_text(row, line, Place(where, number))
        elif match := PLAIN_SPACED_LINE[dialect.numbers].fullmatch(line):
            return match[1], None
        else:
            row = split_row(line, dialect.numbers)
        if len(row.numbers) < (dialect.numbers or 2):
            bad_line(self.log, where, number, line, f"the line does not start with {dialect.expected}")
            return None
        if self.fields is None and row.rest and (other := self._longer_format(line)):
            cure = f"Read it with --from {other}; or, if the numbers are text, with {dialect.name}:fields=text."
            bad_line(self.log, where, number, line, f"the line has more points than {dialect.name} takes", cure)
            return None
        if self.fields is None and dialect.numbers == 8 and "," in (row.rest or "") and may_continue(split_row(line)):
            self.log.add("maybe-outline", Place(where, number, detail=excerpt(row.rest or "")))
        if row.spaced or row.separator != ",":
            self.odd[region] = row.separator, row.spaced
        if dialect.quoted and not row.spaced:
            self.spelling = {" ": "spaces", ",": "commas"}.get(row.separator)
        return ",".join(row.numbers), row.rest

    def _with_numeric_text(self, row: Row, line: str, place: Place) -> Row:
        whole = split_row(line)
        start = numeric_text_at(whole.numbers) if whole.rest is None else None
        if start is None:
            return row
        cause = "the last numbers are no point of the outline, so they were read as its text"
        self.log.add("fields-inferred", place, cause=cause, cure="")
        return split_row(line, start)

    def _longer_format(self, line: str) -> str | None:
        if self.dialect.numbers is None:
            return None
        row = split_row(line)
        if self.dialect.numbers == 4:
            return "ic15" if len(row.numbers) >= 8 and not row.numbers[5].startswith("00") else None
        return "polygons" if continues_outline(row) else None

    def _add(self, rows: list[tuple[str, str]], numbers: Iterable[int]) -> None:
        """Each row is its numbers, and its rest with a comma before it."""
        self.lines.extend(numbers)
        self._pending += rows
        if len(self._pending) > 1 << 11:  # few enough to be in the processor's cache still
            self._flush()

    def _flush(self) -> None:
        if not self._pending:
            return
        cells = list(map(itemgetter(0), self._pending))
        self._numbers.frombytes(_to_floats(",".join(cells)).tobytes())
        self.rests += map(self._texts.__getitem__, map(itemgetter(1), self._pending))
        self._pending.clear()
        if self.dialect.numbers is None:
            self.counts.extend([cell.count(",") // 2 + 1 for cell in cells])

    def shapes(self) -> Shapes:
        self._flush()
        numbers = np.frombuffer(self._numbers)
        if self.dialect.numbers is None:
            return Shapes(numbers.reshape(-1, 2), offsets_of(self.counts))
        if self.dialect.numbers == 4:
            return Shapes.rectangles(numbers.reshape(-1, 4))
        return Shapes.uniform(numbers.reshape(-1, 4, 2))


def _to_floats(text: str) -> Floats:
    """Numbers that the grammar has passed. NumPy reads integers several times faster than decimals."""
    if text.isascii() and not any(mark in text for mark in ".eE"):
        whole = np.fromstring(text, np.int64, sep=",")
        if whole.min() > -(2**53) and whole.max() < 2**53:
            return whole.astype(np.float64)
    return np.array(list(map(float, text.split(","))))


def read_lines(source: Source, dialect: Dialect, fields: Fields | None, role: Role | None, log: Log) -> Labels:
    files = PictureFiles(source, TEXT_SUFFIXES, log)
    role = role or files.role
    scanner = _Scanner(dialect, fields, role == "results", log)
    ids, wheres, spellings, offsets = [], [], [], [0]
    for picture_id, where, lines in files:
        refuse_tesseract(where, lines[0])
        scanner.scan(where, lines)
        ids.append(picture_id)
        wheres.append(where)
        spellings.append(scanner.spelling)
        offsets.append(len(scanner.lines))
    kept = {spelling: extra.pack(dialect.name, {"spelling": spelling}) for spelling in set(spellings) if spelling}
    labels = Labels(
        Pictures.of(len(ids), id=ids, file=wheres, extra=[kept.get(spelling or "") for spelling in spellings]),
        Regions.of(len(scanner.lines), shapes=scanner.shapes(), line=np.frombuffer(scanner.lines, np.intc)),
        np.array(offsets),
        role,
    )
    rests = scanner.rests
    if fields is None:
        rests = _without_common_ending(labels, rests, scanner.odd, dialect, log)
    chosen = fields or _infer(rests, scanner.odd, dialect, role, files.named_as_truth, log)
    labels, faults = _with_fields(labels, rests, scanner.odd, dialect, chosen, log)
    if fields is None:
        faults |= _swallowed(labels, rests, scanner.odd, dialect)
    labels = _without_faulty(with_marks(_unquoted(labels, dialect), log), rests, faults, log)
    return replace(labels, role="results") if "confidence" in chosen and not files.named_as_truth else labels


def _infer(
    rests: list[str | None], odd: Spacings, dialect: Dialect, role: Role, named_as_truth: bool, log: Log
) -> Fields:
    sample = range(0, len(rests), len(rests) // 1000 + 1)
    separators = [odd.get(i, _BARE_COMMA)[0] for i in sample]
    sampled = [rests[i] or "" for i in sample]
    if tails.ends_in_confidences(sampled, separators, role):
        fields: Fields = "script+text+confidence" if tails.has_scripts(sampled) else "text+confidence"
        log.add("fields-inferred", cause=f"the lines were read as fields={fields}")
        return fields
    seen = rests.copy()
    for i, (separator, _) in odd.items():
        seen[i] = tails.with_commas(rests[i], separator, 2)
    return tails.infer(seen, role, named_as_truth=named_as_truth, usual=dialect.usual, log=log)


def _without_common_ending(
    labels: Labels, rests: list[str | None], odd: Spacings, dialect: Dialect, log: Log
) -> list[str | None]:
    """Drop a separator or blank that ends every line, as a spreadsheet's empty column does."""
    ending = (rests[0] or "")[-1:] if rests else ""
    if not ending or ending not in (" ", odd.get(0, _BARE_COMMA)[0]) or not all(r and r[-1] == ending for r in rests):
        return rests
    if len(rests) < 3 and DONT_CARE + ending not in rests and not (dialect.quoted and is_quoted(str(rests[0])[:-1])):
        return rests
    cause = f"every line ends in a {'blank' if ending == ' ' else 'separator'}, which was dropped"
    labels.flag_regions(
        log, "line-ending", np.ones(len(rests), bool), cause=cause, variant="blank" if ending == " " else ""
    )
    return [str(rest)[:-1] for rest in rests]


def _with_fields(
    labels: Labels, rests: list[str | None], odd: Spacings, dialect: Dialect, fields: Fields, log: Log
) -> tuple[Labels, Faults]:
    faults: Faults = {}
    texts: list[str | None] = rests.copy() if fields == "text" else [None] * len(rests)
    if fields != "text" and (fields != "none" or any(rests)):
        scripts: list[str | None] = [None] * len(rests)
        confidences = np.full(len(rests), np.nan)
        cure = "Correct it, name the columns with the option fields, or leave it out with --skip-invalid."
        for i, rest in enumerate(rests):
            try:
                confidences[i], scripts[i], texts[i] = tails.split_fields(rest, fields, odd.get(i, _BARE_COMMA)[0])
            except ValueError as error:
                faults.setdefault((str(error), cure), []).append(i)
        labels = labels.with_regions(confidence=confidences, script=Texts.of(scripts))

    spaced = np.zeros(len(rests), bool)
    for i, (separator, has_space) in odd.items():
        text = texts[i]
        if text is not None and (has_space or separator == " "):
            texts[i] = text.lstrip(" ") if separator == " " else text.removeprefix(" ")
            spaced[i] = has_space and texts[i] != text and not is_quoted(text)
    labels.flag_regions(log, "separator-space", spaced)
    has_texts = any(text is not None for text in texts)
    labels = labels.with_regions(text=Texts.of(texts) if has_texts else filled(None, len(texts)))
    return _without_csv_quotes(labels, odd, dialect), faults


def _without_csv_quotes(labels: Labels, odd: Spacings, dialect: Dialect) -> Labels:
    """In a plain ic15 file quotes are text, so there it takes a table's name or separator to show a CSV writer."""
    texts: Any = labels.regions.text
    files = labels.pictures.file
    if not (odd or dialect.quoted or (len(files) and is_table(files[0]))):
        return labels
    quoted = texts.where(lambda text: text[:1] == '"')
    texts = texts.tolist()
    for i in np.flatnonzero(quoted).tolist():
        (separator, spaced), file = odd.get(i, _BARE_COMMA), files[labels.owner[i]]
        if spaced or separator == " " or not (dialect.quoted or separator != "," or is_table(file)):
            continue
        plain = None if texts[i].startswith('" ""') else csv_text(texts[i], separator, file)
        if plain is not None:
            texts[i] = quote(plain) if dialect.quoted and not is_quoted(plain) else plain
    return labels.with_regions(text=texts)


def _swallowed(labels: Labels, rests: list[str | None], odd: Spacings, dialect: Dialect) -> Faults:
    """The lines whose text holds more than a text."""
    texts = labels.regions.text.tolist()
    faults = {(JOINED, JOINED_CURE): joined_lines(rests, dialect.numbers)}
    if has_further_column(texts, odd.get(0, _BARE_COMMA)[0]):
        faults[FURTHER_COLUMN, FURTHER_COLUMN_CURE] = np.ones(len(texts), bool)
    elif dialect.quoted and len(texts):
        cure = 'Correct it. If the quote is part of the text, write it as \\" between two others.'
        usual = mostly_quoted(texts)
        faults[UNPAIRED, cure] = np.concatenate([unpaired_quotes(own, usual=usual) for own in labels.grouped(texts)])
    return {wording: np.flatnonzero(mask).tolist() for wording, mask in faults.items() if mask.any()}


def _unquoted(labels: Labels, dialect: Dialect) -> Labels:
    if not dialect.quoted:
        return labels
    texts = [unquote(unsaved(text, ",")) if text and '"' in text else text for text in labels.regions.text]
    kept = [UNQUOTED if text and '"' in text and is_quoted(text) else None for text in texts]
    labels = labels.with_regions(text=Texts.of(texts))
    return labels.with_regions(extra=Texts.of(kept)) if any(kept) else labels


def _without_faulty(labels: Labels, rests: list[str | None], faults: Faults, log: Log) -> Labels:
    keep = np.ones(len(rests), bool)
    for (cause, cure), index in faults.items():
        faulty: Mask = np.isin(np.arange(len(rests)), index)
        labels.flag_regions(log, "bad-line", faulty & keep, lambda i: excerpt(rests[i] or ""), cause=cause, cure=cure)
        keep &= ~faulty
    return labels.keep_regions(keep)
