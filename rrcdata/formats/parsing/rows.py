"""Rows of numbers as people save them: any usual separator, quoted cells, a title, other digits."""

import csv
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rrcdata.core.findings import Log, Place, RrcdataError, excerpt
from rrcdata.core.ids import base_name, ids_of, natural_key
from rrcdata.core.labels import Role
from rrcdata.core.transcriptions import is_quoted
from rrcdata.files.progress import progress
from rrcdata.files.source import Source, common_folder
from rrcdata.formats.parsing.label_files import label_files

TEXT_SUFFIXES = (".txt", ".csv", ".tsv")
NUMBER = r"[-+−－]?(?:\d++(?:[.．]\d*+)?|\.\d++)(?:[eE][-+]?\d++)?"
_NUMBER_OR_DECIMAL_COMMA = NUMBER.replace("[.．]", "[.．,]")
_SPELLINGS = str.maketrans("−－．,", "--..")
_SEPARATORS = {",": "[,，]", ";": ";", "\t": "\t", "|": r"\|"}
# Which separator a line uses shows after its first number. Those that allow a decimal comma are tried first.
_START = [
    (separator, re.compile(rf'\s*["\[(]*\s*{number}"?[^\S\t]*{pattern}'))
    for separator, pattern in [(";", ";"), ("\t", "\t"), ("|", r"\|"), (",", "[,，]")]
    for number in [NUMBER if separator == "," else _NUMBER_OR_DECIMAL_COMMA]
]
_CELL = {
    separator: re.compile(rf"[^\S\t]*({number})[^\S\t]*(?:({pattern})|\s*$)")
    for separator, pattern in _SEPARATORS.items()
    for number in [NUMBER if separator == "," else _NUMBER_OR_DECIMAL_COMMA]
} | {" ": re.compile(rf"\s*({NUMBER})(?:(\s)|$)")}
_BLANK = re.compile(r'[\s,;，|"\ufeff]*|\s*```\w*\s*')
_NUMERIC_CELL = re.compile(rf'(?:^|(?<=[\s,;，|"\[(]))(?:{NUMBER}|(?i:nan|-?inf))(?=$|[\s,;，|"\])])')
_CSV_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_RESULT_NAME = re.compile(r"res_|task\d_", re.IGNORECASE)
PREFIXED = re.compile(r"(?:^|/)(?:gt|res|poly_gt)_[^/]*$", re.IGNORECASE)
_MISNAMED = re.compile(r"(?:^|/)(?:gt|res)_[^/]*txt[^/]*$", re.IGNORECASE)
_LABEL_NAME = re.compile(r"(?:gt_|res_|poly_gt_).*|\D{0,8}\d+\.\w+", re.IGNORECASE)


class Row(NamedTuple):
    numbers: list[str]  # the leading cells that are numbers, spelled for float()
    rest: str | None  # all that follows their last separator; None if the line ends with them
    separator: str
    spaced: bool  # a space follows the separators between the numbers

    def is_only(self, count: int) -> bool:
        """Whether the line is this many numbers and nothing else."""
        return len(self.numbers) == count and not self.has_rest

    @property
    def has_rest(self) -> bool:
        return bool(self.rest and self.rest.strip())


def split_row(line: str, most: int | None = None) -> Row:
    """Take up to `most` numbers from the start of a line."""
    line = line.lstrip("\ufeff")
    separator = next((separator for separator, start in _START if start.match(line)), " ")
    if line.lstrip().startswith('"') and separator != " ":  # a spreadsheet quoted every cell
        line = separator.join(spreadsheet_cells(line, separator))
    numbers: list[str] = []
    cell, position, spaced = _CELL[separator], 0, False
    while (most is None or len(numbers) < most) and (match := cell.match(line, position)):
        spaced = spaced or (len(numbers) == 1 and separator != " " and line[position] == " ")
        numbers.append(match[1] if match[1].isdecimal() else match[1].translate(_SPELLINGS))
        position = match.end()
        if match[2] is None:
            return Row(numbers, None, separator, spaced)
    return Row(numbers, line[position:], separator, spaced)


def spreadsheet_cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def csv_text(cell: str, separator: str, file: str) -> str | None:
    """The text of a cell that a CSV writer has quoted because it had to; None for any other cell.

    Outside a .csv or .tsv file only doubled quotes show that, since a sign may itself read "Tea, cakes".
    """
    if not _CSV_QUOTED.fullmatch(cell):
        return None
    inner = cell[1:-1]
    return inner.replace('""', '"') if '"' in inner or (is_table(file) and separator in inner) else None


def is_table(file: str) -> bool:
    return file.lower().endswith((".csv", ".tsv"))


def unsaved(rest: str, separator: str) -> str:
    """A spreadsheet takes ` "a, b"` for two cells with quotes in them, and quotes those again. This undoes it."""
    if not rest.startswith('" ""'):
        return rest
    text = ",".join(spreadsheet_cells(rest, separator)).rstrip(",")
    return text if is_quoted(text) else rest


def is_blank(line: str) -> bool:
    """Empty, or only the separators that a spreadsheet leaves for an empty row."""
    return _BLANK.fullmatch(line) is not None


def is_prose(line: str) -> bool:
    """A title or a header, as opposed to a damaged row of numbers."""
    if re.match(r'\s*"?[-+]?[\d.]+"?\s*[,;\t]', line) or "\0" in line:
        return False
    return len(_NUMERIC_CELL.findall(line[:2000])) < 3 and any(map(str.isalpha, line[:2000]))


def data_lines(
    lines: list[str], where: str, log: Log, is_title: Callable[[str], bool] = is_prose
) -> list[tuple[int, str]]:
    """The lines that should hold data, with their numbers. Titles before the first of them are passed over."""
    rows = [
        (number, line) for number, line in enumerate(lines, 1) if line[:1].isdigit() or (line and not is_blank(line))
    ]
    first = next((i for i, (_, line) in enumerate(rows) if not is_title(line)), 0)
    for number, line in rows[:first]:
        log.add("title-line", Place(where, number, detail=excerpt(line)))
    return rows[first:]


def bad_line(log: Log, where: str, number: int, line: str, cause: str, cure: str | None = None) -> None:
    if "\0" in line:
        cause, cure = "the line holds NUL bytes, so the file is not UTF-8 text", "For UTF-16, add --encoding utf-16-le."
    log.add("bad-line", Place(where, number, detail=excerpt(line)), cause=cause, cure=cure)


class PictureFiles:
    """The label files of a format that has one per picture."""

    def __init__(self, source: Source, suffixes: tuple[str, ...], log: Log) -> None:
        self.source, self.log = source, log
        self.names = label_files(source, suffixes)
        self._pass_over_strays()
        # A stray note must not change the ids of the labels, so the folder comes from those named like labels.
        folder = common_folder(self.names)
        if any("/" in name[len(folder) :] for name in self.names):
            folder = common_folder([name for name in self.names if _is_label_name(name)] or self.names)
        self.ids = dict(zip(self.names, ids_of([name.removeprefix(folder) for name in self.names]), strict=True))
        self.names.sort(key=lambda name: natural_key(self.ids[name]))

    def _pass_over_strays(self) -> None:
        """Among files named gt_ or res_, one with neither that nor a number is a note, whatever it holds."""
        odd = {name for name in self.names if not name.startswith(("gt_", "res_")) and not PREFIXED.search(name)}
        if 0 < len(odd) < len(self.names):
            odd = {name for name in odd if not re.search("[0-9]", base_name(name)) and _is_stray(self.source, name)}
            self.names = [name for name in self.names if name not in odd]
            for name in sorted(odd):
                self.log.add("passed-over", Place(self.source.where(name)))
        if len(self.names) < len(self.source.names):
            for name in sorted(
                filter(_MISNAMED.search, {name for name in self.source.names if "txt" in name} - set(self.names))
            ):
                self.log.add("passed-over", Place(self.source.where(name)), cause="passed over for its extension")

    @property
    def role(self) -> Role:
        results = sum(_RESULT_NAME.match(base_name(name)) is not None for name in self.names)
        return "results" if 2 * results > len(self.names) else "truth"

    @property
    def named_as_truth(self) -> bool:
        return any(base_name(name).lower().startswith(("gt_", "poly_gt_")) for name in self.names)

    def __iter__(self) -> Iterator[tuple[str, str, list[str]]]:
        """The id, the name for messages, and the lines of each file."""
        contents = zip(self.names, self.source.read_all(self.names), strict=True)
        for name, data in progress(contents, len(self.names), "reading"):
            where = self.source.where(name)
            try:
                lines = self.source.lines(name, data)
            except RrcdataError as error:
                if error.findings[0].code != "bad-encoding":
                    raise
                self.log.extend(error.findings)
                continue
            if lines[0][:1].isdigit() or self.source.is_file or _is_label_name(name) or not _is_note(lines):
                yield self.ids[name], where, lines
            else:
                self.log.add("passed-over", Place(where))


def _is_label_name(name: str) -> bool:
    return _LABEL_NAME.fullmatch(base_name(name)) is not None


def _is_stray(source: Source, name: str) -> bool:
    return all(len(split_row(line).numbers) < 4 for line in source.head(name, 4096).splitlines())


def _is_note(lines: list[str]) -> bool:
    filled = [line for line in lines if not is_blank(line)]
    return bool(filled) and all(is_prose(line) or not any(map(str.isalnum, line)) for line in filled)
