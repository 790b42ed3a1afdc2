"""Reading ic13, ic15, mlt and polygons: one file per picture, one region per line."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from rrcdata.core import extra
from rrcdata.core.arrays import Floats, Mask, filled, objects, offsets_of
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.labels import Labels, Pictures, Regions, Role
from rrcdata.core.shapes import Shapes
from rrcdata.core.text import DONT_CARE, is_quoted, unquote
from rrcdata.files.source import Source
from rrcdata.formats import fields as tails
from rrcdata.formats.fields import Fields
from rrcdata.formats.line_grammar import (
    DAMAGED_OUTLINE,
    MARKER,
    PLAIN_SPACED_LINE,
    continues_outline,
    may_continue,
    plain_file,
    split_outline,
)
from rrcdata.formats.marks import UNQUOTED, with_marks
from rrcdata.formats.rows import (
    TEXT_SUFFIXES,
    PictureFiles,
    bad_line,
    data_lines,
    split_row,
    spreadsheet_cells,
    unsaved,
)

_CSV_QUOTED = re.compile(r'"(?:[^"]|"")*"')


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
        self.odd: dict[int, tuple[str, bool]] = {}  # region -> its separator and spacing, if not a bare comma
        self.spelling: str | None = None  # of the file being read
        self._marked = 0
        self._pending: list[tuple[str, str]] = []
        self._numbers = array("d")
        self._texts = _Texts()

    def scan(self, where: str, lines: list[str]) -> None:
        count, self.spelling = self.dialect.numbers, None
        first, rows_due = len(self.lines), len(lines) - (not lines[-1])
        for decimals in (False, True) if count or not self.confidence else ():
            plain = plain_file(count, decimals=decimals).findall("\n".join(lines))
            if len(plain) == rows_due:
                self._add(plain, range(1, rows_due + 1))
                self.spelling = "commas" if self.dialect.quoted and any(len(rest) > 1 for _, rest in plain) else None
                return
        rows: list[tuple[str, str]] = []
        numbers, self._marked = [], 0
        for number, line in data_lines(lines, where, self.log):
            if row := self._split(where, number, line, first + len(rows)):
                rows.append((row[0], "" if row[1] is None else "," + row[1]))
                numbers.append(number)
        if rows and self._marked == len(rows):
            self.spelling = "marker"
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
    if dialect.numbers == 4:
        left, top, _, _, right, bottom, _, _ = labels.regions.shapes.xy.reshape(-1, 8).T
        labels.flag_regions(log, "inverted-box", (right < left) | (bottom < top))
    rests = scanner.rests
    if fields is None:
        rests = _without_common_ending(labels, rests, scanner.odd, dialect, log)
        seen = rests.copy()
        for i, (separator, _) in scanner.odd.items():
            seen[i] = _with_commas(rests[i], separator, 2)
        fields = tails.infer(seen, role, named_as_truth=files.named_as_truth, usual=dialect.usual, log=log)
    labels = _with_fields(labels, rests, scanner.odd, dialect, fields, log)
    return replace(labels, role="results") if "confidence" in fields and not files.named_as_truth else labels


def _with_commas(rest: str | None, separator: str, cells: int) -> str | None:
    """The rest with its first cells, which are not text, set off by commas."""
    if rest is None or separator == "," or not cells:
        return rest
    *leading, last = (rest.lstrip() if separator == " " else rest).split(separator, cells)
    if leading:
        leading[0] = leading[0].replace(",", ".") if re.fullmatch(r"\s*\d+,\d+\s*", leading[0]) else leading[0]
    elif re.fullmatch(r"\s*0,\d+\s*", last):
        last = last.replace(",", ".")
    return ",".join([*leading, last])


def _without_common_ending(
    labels: Labels, rests: list[str | None], odd: dict[int, tuple[str, bool]], dialect: Dialect, log: Log
) -> list[str | None]:
    """Drop a separator or blank that ends every line, as a spreadsheet's empty column does."""
    ending = (rests[0] or "")[-1:] if rests else ""
    if not ending or ending not in (" ", odd.get(0, (",",))[0]) or not all(r and r[-1] == ending for r in rests):
        return rests
    if len(rests) < 3 and DONT_CARE + ending not in rests and not (dialect.quoted and is_quoted(str(rests[0])[:-1])):
        return rests
    cause = f"every line ends in a {'blank' if ending == ' ' else 'separator'}, which was dropped"
    labels.flag_regions(log, "line-ending", np.ones(len(rests), bool), cause=cause)
    return [str(rest)[:-1] for rest in rests]


def _with_fields(
    labels: Labels,
    rests: list[str | None],
    odd: dict[int, tuple[str, bool]],
    dialect: Dialect,
    fields: Fields,
    log: Log,
) -> Labels:
    faults: dict[str, list[int]] = {}
    texts = rests
    if fields != "text" and (fields != "none" or any(rests)):
        cells = len(fields.split("+")) - fields.endswith("text")
        scripts: list[str | None] = [None] * len(rests)
        texts, confidences = scripts.copy(), np.full(len(rests), np.nan)
        for i, rest in enumerate(rests):
            try:
                found = tails.split_fields(_with_commas(rest, odd[i][0], cells) if i in odd else rest, fields)
                confidences[i], scripts[i], texts[i] = found
            except ValueError as error:
                faults.setdefault(str(error), []).append(i)
        labels = labels.with_regions(confidence=confidences, script=objects(scripts))
    elif fields == "none":
        texts = [None] * len(rests)

    spaced = np.zeros(len(rests), bool)
    for i, (separator, has_space) in odd.items():
        text = texts[i]
        if text is not None and (has_space or separator == " "):
            texts[i] = text.lstrip(" ") if separator == " " else text.removeprefix(" ")
            spaced[i] = has_space and texts[i] != text and not is_quoted(text)
        elif text and '""' in text and _CSV_QUOTED.fullmatch(text):
            texts[i] = spreadsheet_cells(text, separator)[0]
    labels.flag_regions(log, "separator-space", spaced)
    if dialect.quoted:
        texts = [unquote(unsaved(text, ",")) if text and '"' in text else text for text in texts]
        kept = [UNQUOTED if text and '"' in text and is_quoted(text) else None for text in texts]
        labels = labels.with_regions(extra=objects(kept)) if any(kept) else labels
    labels = with_marks(
        labels.with_regions(
            text=objects(texts) if any(text is not None for text in texts) else filled(None, len(texts))
        ),
        log,
    )

    keep = np.ones(len(rests), bool)
    for cause, index in faults.items():
        faulty: Mask = np.isin(np.arange(len(rests)), index)
        cure = "Correct it, name the columns with the option fields, or leave it out with --skip-invalid."
        labels.flag_regions(log, "bad-line", faulty, lambda i: excerpt(rests[i] or ""), cause=cause, cure=cure)
        keep &= ~faulty
    return labels.keep_regions(keep)
