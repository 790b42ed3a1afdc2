"""Finding the column of words in a table, and that of their counts."""

import csv
import re
from itertools import chain

from rrcdata.core.findings import Place, refusal
from rrcdata.core.ids import PICTURE_SUFFIX
from rrcdata.formats.parsing.rows import is_blank, is_table
from rrcdata.tools.lexicon.word_counts import COUNT, TOTAL, Word, count_of, has_letter, mostly, with_counts

HEADERS = {"word", "words", "text", "token", "term", "entry", "lexicon", "vocabulary", "label"}
_COLUMN_NAME = re.compile(r"(?!(?i:nan|inf|null|none)$)[^\W\d][^\d/]*")
_OPEN_CELL = re.compile(r'(?:^|[,;\t])"[^",;\t][^"]*+$')
_CELL_END = re.compile(r'[^"]++"(?:[,;\t]|$)')
_SAMPLE = 200  # lines

Cells = list[str]


def from_the_header(lines: list[str], name: str) -> list[str]:
    """Without a spreadsheet's empty rows, a code fence, and the titles above a row of column names."""
    lines = _without_padding(lines, name)
    for i, line in enumerate(lines[:6]):
        # The name of a lone column is a word like any other, unless only titles stand above it.
        is_lone_name = is_table(name) and line.strip('",;').lower() in HEADERS
        if _is_header(line) or (is_lone_name and all(" " in title for title in lines[:i])):
            return lines[i:]
    return lines


def _without_padding(lines: list[str], name: str) -> list[str]:
    """Without the lines and the empty cells that a spreadsheet puts round its content."""
    lines = [line for line in lines if line[0].isalnum() or len(line) == 1 or not is_blank(line)]
    if lines and lines[0].strip('"').lower() in ("sep=,", "sep=;", "sep="):  # Excel's first line
        lines = lines[1:]
    if is_table(name):
        lines = _whole_rows(lines)
    if len(lines) > 1 and "," in lines[-1][1:]:  # in a table, a lone comma is an empty row and no entry
        lines = [line for line in lines if line != ","]
    if len(lines) > 1 and all(line[0] in ",;" and line.strip(",;") for line in lines):  # an empty first column
        lines = [line.lstrip(",;") for line in lines]
    return lines


def _whole_rows(lines: list[str]) -> list[str]:
    """With a blank in place of a line break inside a quoted cell."""
    rows: list[str] = []
    for line in lines:
        if rows and '"' in line and _OPEN_CELL.search(rows[-1]) and _CELL_END.match(line):
            rows[-1] += " " + line
        else:
            rows.append(line)
    return rows


def _is_header(line: str) -> bool:
    cells = re.split("[,;\t]", line.lower().replace('"', "").rstrip(",;"))
    if len(cells) < 2 or HEADERS.isdisjoint(cells):
        return False
    return all(_COLUMN_NAME.fullmatch(cell.strip()) for cell in cells if cell)


def table_words(lines: list[str], separator: str, where: str) -> list[Word]:
    """Empty if the lines are no table with this separator. Refuses one of which it cannot tell the column."""
    if not _is_separated(lines, separator):
        return []
    rows = _rows(lines, separator, where)
    if _is_one_long_row(rows):
        return [Word(cell) for cell in chain.from_iterable(rows) if cell]
    if len(rows) > 1 and len(rows[0]) + 1 == len(rows[1]) and rows[1][0] in ("0", "1"):
        rows[0].insert(0, "")  # the tab above an index was stripped from its line
    if separator == "\t" and len(rows[-1]) + 1 == len(rows[0]) > 2 and TOTAL.fullmatch(rows[-1][0]):
        rows[-1].insert(0, "")  # and so was the one below it
    table = _Table(rows)
    if len(table.word_columns) == 1 and (table.counts or table.has_header or separator == "\t"):
        return table.words()
    if len(table.word_columns) > 1 and (table.counts or _is_surely_a_table(lines, separator, where)):
        cause = "the lines have several columns of words, and nothing says which is the lexicon"
        raise refusal("bad-file", Place(where, detail=lines[-1][:70]), cause=cause, cure="Keep only that column.")
    return []


class _Table:
    """What the columns hold. Each still has its header."""

    def __init__(self, rows: list[Cells]) -> None:
        columns = [_column(rows, i) for i in range(len(rows[0]))]
        numeric = list(filter(_is_of_counts, columns))
        named = [column for column in columns if column[0].lower() in HEADERS]
        self.counts = numeric[-1] if numeric else []  # ranks and indices come before the counts
        has_names = _COLUMN_NAME.fullmatch(self.counts[0]) if self.counts else named
        unnamed_index = not rows[0][0] and columns[0] in numeric  # as pandas writes it
        self.has_header = len(rows) > 1 and bool(has_names or unnamed_index)
        if self.has_header and len(named) == 1:
            self.word_columns = named
        else:
            self.word_columns = [column for column in columns if column not in numeric and _is_of_words(column)]

    def words(self) -> list[Word]:
        first = 1 if self.has_header else 0
        counts = [count_of(cell) if COUNT.fullmatch(cell) else 0 for cell in self.counts[first:]]
        return with_counts(self.word_columns[0][first:], counts)


def _is_separated(lines: list[str], separator: str) -> bool:
    """Whether the separator stands between cells, and not only at the ends of the lines."""
    sample = lines[:_SAMPLE]
    filled = sum(separator in line.rstrip(separator) for line in sample)
    return 2 * filled > len(sample) and mostly(lambda line: separator in line, lines)


def _rows(lines: list[str], separator: str, where: str) -> list[Cells]:
    quote = '"' if separator != "\t" or lines[-1].startswith('"') else None
    try:
        rows = [next(csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True)) for line in lines]
    except csv.Error as error:
        raise refusal("bad-file", Place(where, detail=str(error))) from None
    return [[cell.strip() for cell in row] for row in rows]


def _is_one_long_row(rows: list[Cells]) -> bool:
    return len(rows) <= 2 and len(rows[0]) > 2 and not any(map(COUNT.fullmatch, rows[-1]))


def _is_surely_a_table(lines: list[str], separator: str, where: str) -> bool:
    """A few phrases with a comma and a blank in each are none."""
    return separator == "\t" or is_table(where) or (len(lines) > 4 and f"{separator} " not in lines[-1])


def _column(rows: list[Cells], index: int) -> Cells:
    return [row[index] if index < len(row) else "" for row in rows]


def _is_of_counts(column: Cells) -> bool:
    below_header = column[1:] or column
    return mostly(COUNT.fullmatch, list(filter(None, below_header)))


def _is_of_words(column: Cells) -> bool:
    sample = column[:_SAMPLE]
    of_pictures = re.search(f"{PICTURE_SUFFIX}$", column[-1])
    return 2 * sum(map(has_letter, sample)) >= len(sample) and not of_pictures
