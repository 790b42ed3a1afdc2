"""The words in a file, as people have them: one on each line, with counts, in JSON, or as a dataset's labels."""

import csv
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec

from rrcdata.core.findings import Place, RrcdataError, refusal
from rrcdata.core.ids import PICTURE_SUFFIX
from rrcdata.core.transcriptions import is_quoted
from rrcdata.files.source import Source
from rrcdata.formats.parsing.json_files import JsonFile
from rrcdata.formats.parsing.rows import is_blank, is_table
from rrcdata.formats.recognition import recognise

LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".dic")
_COUNT = r"-?\d++(?:[.,]\d++)*+(?:[eE][-+]?\d+)?%?"
_IS_COUNT = re.compile(rf"{_COUNT}|\d{{1,3}}(?:\s\d{{3}})+")
_COLUMN_NAME = re.compile(r"(?!(?i:nan|inf|null|none)$)[^\W\d][^\d/]*")
# Perhaps after a rank, and before further figures or, in jieba's dictionaries, the part of speech.
_COUNT_LAST = re.compile(
    rf"(?:\d+[.)]? +)?(.{{1,200}}?)(?<![\s:|=,])([\s:|=]++\(?)({_COUNT})\)?(?: +{_COUNT}){{0,5}}(?: [a-z]{{1,4}})?"
)
_COUNT_FIRST = re.compile(rf"({_COUNT})([.)]? +)(\S.*)")
_PYTHON_STRING = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_HEADERS = {"word", "words", "text", "token", "term", "entry", "lexicon", "vocabulary", "label"}


class Word(NamedTuple):
    text: str
    frequency: float | None = None


def is_dataset(source: Source) -> bool:
    try:
        recognise(source)
    except RrcdataError as error:
        if error.findings[0].code == "ambiguous-format":
            raise
        return False
    return True


def list_lines(source: Source, name: str) -> list[str]:
    """The filled lines of a list, without the comment that heads the official one."""
    lines = [line for raw in source.lines(name) if (line := raw.replace("\ufeff", "").strip())]
    header = next((i for i, line in enumerate(lines) if line[0] != "#"), len(lines))
    # A sorted list may itself begin with entries such as #01-15; a comment has blanks.
    return lines[header:] if any(" " in line or line == "#" for line in lines[:header]) else lines


def words_in(source: Source, name: str, lines: list[str]) -> list[Word]:
    """The words of a file with these lines. Refuses a table of which it cannot tell the column."""
    if name.lower().endswith(".json") or (lines and re.match(r'[\[{]\s*("|$)', lines[0])):
        return _json_words(source, name)
    if name.lower().endswith(".dic") and lines and lines[0].isdecimal():  # Hunspell: a count, then word/FLAGS
        return [Word(re.split("[/\t]", line)[0]) for line in lines[1:]]
    if lines and lines[0].startswith("['"):  # as Python prints a list
        return [Word(single or double) for single, double in _PYTHON_STRING.findall(" ".join(lines))]
    where, lines = source.where(name), _from_the_header(lines)
    for separator in "\t;":
        if words := _table_words(lines, separator, where):
            return words
    if words := _counted_words(lines, where) or _table_words(lines, ",", where):
        return words
    if is_table(name) and lines and lines[0].strip('",;').lower() in _HEADERS:
        lines = lines[1:]
    return _plain_words(lines)


def _from_the_header(lines: list[str]) -> list[str]:
    """Without a spreadsheet's empty rows, a code fence, and the titles above a row of column names."""
    lines = [line for line in lines if line[0].isalnum() or len(line) == 1 or not is_blank(line)]
    lines = [line for line in lines if line != ","] if len(lines) > 1 and "," in lines[-1][1:] else lines
    rows = [re.split("[,;\t]", line.lower().replace('"', "")) for line in lines[:6]]
    return lines[next((i for i, row in enumerate(rows) if len(row) > 1 and _is_header(row)), 0) :]


def _is_header(cells: list[str]) -> bool:
    return not _HEADERS.isdisjoint(cells) and all(_COLUMN_NAME.fullmatch(cell.strip()) for cell in filter(None, cells))


def _mostly(test: Callable[[str], object], lines: list[str]) -> bool:
    sample = lines[:: len(lines) // 200 + 1]
    return bool(sample) and 10 * sum(map(bool, map(test, sample))) >= 9 * len(sample)


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def _json_words(source: Source, name: str) -> list[Word]:
    file = JsonFile(source, name)
    file.check()
    value: Any = msgspec.json.decode(file.data)
    while isinstance(value, dict) and len(value) == 1 and isinstance(inner := next(iter(value.values())), list | dict):
        value = inner  # {"words": [...]}
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return list(map(Word, value))
    pairs = list(value.items()) if isinstance(value, dict) else value
    if all(isinstance(pair, list | tuple) and list(map(type, pair)) in ([str, int], [str, float]) for pair in pairs):
        return _with_counts([word for word, _ in pairs], [count for _, count in pairs])
    cause, cure = "the JSON is neither a list of words nor words with counts", "Save the words one on each line."
    raise refusal("bad-file", Place(file.where), cause=cause, cure=cure)


def _table_words(lines: list[str], separator: str, where: str) -> list[Word]:
    filled = sum(separator in line.rstrip(separator) for line in lines[:200])
    if not _mostly(lambda line: separator in line, lines) or 2 * filled <= len(lines[:200]):
        return []
    quote = '"' if separator != "\t" or lines[-1][0] == '"' else None
    try:
        rows = [next(csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True)) for line in lines]
    except csv.Error as error:
        raise refusal("bad-file", Place(where, detail=str(error))) from None
    rows = [[cell.strip() for cell in row] for row in rows]
    if len(rows) <= 2 and len(rows[0]) > 2 and not any(map(_IS_COUNT.fullmatch, rows[-1])):  # all on one line
        return [Word(cell) for row in rows for cell in row if cell]
    named = [i for i, cell in enumerate(rows[0]) if cell.lower() in _HEADERS]
    columns = [[row[i] if i < len(row) else "" for row in rows] for i in range(len(rows[0]))]
    numeric = [column for column in columns if _is_of_counts(column[1:] or column)]
    worded = [column for column in columns if column not in numeric and _is_of_words(column)]
    header = len(rows) > 1 and (bool(_COLUMN_NAME.fullmatch(numeric[-1][0])) if numeric else bool(named))
    if header and len(named) == 1:
        worded = [columns[named[0]]]
    if len(worded) == 1 and (numeric or header or separator == "\t"):
        counts = [_value(cell) if _IS_COUNT.fullmatch(cell) else 0 for cell in numeric[-1]] if numeric else []
        return _with_counts(worded[0][header:], counts[header:])
    tabular = separator == "\t" or is_table(where) or (len(rows) > 4 and f"{separator} " not in lines[-1])
    if len(worded) > 1 and (numeric or tabular):
        cause = "the lines have several columns of words, and nothing says which is the lexicon"
        raise refusal("bad-file", Place(where, detail=lines[-1][:70]), cause=cause, cure="Keep only that column.")
    return []


def _is_of_counts(column: list[str]) -> bool:
    return _mostly(_IS_COUNT.fullmatch, list(filter(None, column)))


def _is_of_words(column: list[str]) -> bool:
    return 2 * sum(map(_has_letter, column[:200])) >= len(column[:200]) and not re.search(
        f"{PICTURE_SUFFIX}$", column[-1]
    )


def _counted_words(lines: list[str], where: str) -> list[Word]:
    """Words with a count after or before them. A list of rooms or gates repeats its words, and this does not."""
    for pattern, word, count in [(_COUNT_LAST, 1, 3), (_COUNT_FIRST, 3, 1)]:
        if len(lines) > 1 and _mostly(pattern.fullmatch, lines[1:]):
            matches = list(filter(None, map(pattern.fullmatch, lines)))
            words, counts = [match[word] for match in matches], [_value(match[count]) for match in matches]
            if len(matches) > 1 and 10 * len(set(words)) >= 9 * len(words) and any(map(_has_letter, words)):
                if matches[-1][2] == " " and lines != sorted(lines) and _may_be_names(words, counts):
                    cause = "the numbers may be counts, or part of names such as Boeing 747"
                    cure = "Put a tab between each word and its count, or put each name in double quotes."
                    raise refusal("bad-file", Place(where, detail=lines[-1][:70]), cause=cause, cure=cure)
                uncounted = [Word(line, 0) for line in lines[1:] if not pattern.fullmatch(line)]
                return _with_counts(words, counts) + uncounted
    return []


def _may_be_names(words: list[str], counts: list[float]) -> bool:
    return _mostly(str.istitle, words) and counts not in (sorted(counts), sorted(counts, reverse=True))


def _value(count: str) -> float:
    """Of 5,120 or 5.120.000 as well as of 0,5."""
    count = "".join(count.rstrip("%").split())
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", count):
        return float(count.replace(",", ""))
    return float(re.sub("[.,]", "", count) if len(re.findall("[.,]", count)) > 1 else count.replace(",", "."))


def _with_counts(words: list[str], counts: list[float]) -> list[Word]:
    """Numbers that rise line by line are ranks or indices, and the order of the lines says as much."""
    if all(later == earlier + 1 for earlier, later in pairwise(counts)):
        return [Word(word) for word in words if word]
    return [Word(word, count) for word, count in zip(words, counts, strict=True) if word]


def _plain_words(lines: list[str]) -> list[Word]:
    """Without the quotes or the separator that a spreadsheet put on every line, and the counts that some have."""
    cells = (line.rpartition("\t") for line in lines)
    lines = [word.strip() if tab and _IS_COUNT.fullmatch(last) else word + tab + last for word, tab, last in cells]
    if _mostly(lambda line: line[-1] in ",;", lines) and len(lines) > 1:
        lines = [bare for line in lines if (bare := line.rstrip(",;"))]
    if _mostly(is_quoted, lines):
        lines = [line[1:-1].replace('""', '"') if is_quoted(line) else line for line in lines]
    return [Word(line) for line in lines if line]
