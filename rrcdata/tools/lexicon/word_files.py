"""The words in a file, as people have them: one on each line, with counts, in JSON, or as a dataset's labels."""

import re
from itertools import takewhile
from typing import Any

import msgspec

from rrcdata.core.findings import Place, RrcdataError, refusal
from rrcdata.core.transcriptions import is_quoted
from rrcdata.files.source import Source
from rrcdata.formats.parsing.json_files import JsonFile
from rrcdata.formats.parsing.rows import is_table
from rrcdata.formats.recognition import recognise
from rrcdata.tools.lexicon.word_counts import COUNT, Word, counted_words, mostly, with_counts
from rrcdata.tools.lexicon.word_tables import HEADERS, from_the_header, table_words

LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".dic")
_JSON_START = re.compile(r'[\[{]\s*("|$)')
_PYTHON_STRING = re.compile(r"'([^']*)'|\"([^\"]*)\"")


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
    stripped = (line.replace("\ufeff", "").strip() for line in source.lines(name))
    lines = list(filter(None, stripped))
    return lines[_comment_length(lines) :]


def safely_ordered(entries: list[str]) -> list[str]:
    """First entries such as "#1 SALE" go last, where no reader takes them for a comment."""
    start = _comment_length(entries)
    return entries[start:] + entries[:start]


def _comment_length(lines: list[str]) -> int:
    heading = list(takewhile(lambda line: line.startswith("#"), lines))
    # A sorted list may itself begin with entries such as #01-15; a comment has blanks.
    is_comment = any(" " in line or line == "#" for line in heading)
    return len(heading) if is_comment else 0


def words_in(source: Source, name: str, lines: list[str]) -> list[Word]:
    """The words of a file with these lines. Refuses a table of which it cannot tell the column."""
    first = lines[0] if lines else ""
    if name.lower().endswith(".json") or _JSON_START.match(first):
        return _json_words(source, name)
    if name.lower().endswith(".dic") and first.isdecimal():  # Hunspell: a count, then word/FLAGS
        return [Word(re.split("[/\t]", line)[0]) for line in lines[1:]]
    if first.startswith("['"):  # as Python prints a list
        return [Word(single or double) for single, double in _PYTHON_STRING.findall(" ".join(lines))]
    return _line_words(from_the_header(lines, name), name, source.where(name))


def _line_words(lines: list[str], name: str, where: str) -> list[Word]:
    """Commas are tried late, as they also stand within counts."""
    return (
        table_words(lines, "\t", where)
        or table_words(lines, ";", where)
        or counted_words(lines, where)
        or table_words(lines, ",", where)
        or plain_words(lines, name)
    )


def _json_words(source: Source, name: str) -> list[Word]:
    file = JsonFile(source, name)
    file.check()
    value = _unwrapped(file.decode(msgspec.Raw(file.data), Any, "the words"))
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return list(map(Word, value))
    pairs = list(value.items()) if isinstance(value, dict) else value
    if all(map(_is_word_and_count, pairs)):
        return with_counts([word for word, _ in pairs], [count for _, count in pairs])
    cause = "the JSON is neither a list of words nor words with counts"
    raise refusal("bad-file", Place(file.where), cause=cause, cure="Save the words one on each line.")


def _unwrapped(value: Any) -> Any:
    """The content of wrappers such as {"words": [...]}."""
    while isinstance(value, dict) and len(value) == 1:
        (inner,) = value.values()
        if not isinstance(inner, list | dict):
            break
        value = inner
    return value


def _is_word_and_count(pair: object) -> bool:
    return isinstance(pair, list | tuple) and list(map(type, pair)) in ([str, int], [str, float])


def plain_words(lines: list[str], name: str) -> list[Word]:
    """Without the header, quotes or separators that a spreadsheet added, and the counts that some lines have."""
    if is_table(name) and lines and lines[0].strip('",;').lower() in HEADERS:
        lines = lines[1:]
    lines = list(map(_without_count, lines))
    if len(lines) > 1 and mostly(lambda line: line[-1] in ",;", lines):
        lines = list(filter(None, (line.rstrip(",;") for line in lines)))
    all_quoted = is_table(name) or mostly(is_quoted, lines)
    cells = (_without_quotes(line, all_quoted) if line[0] == '"' else line for line in filter(None, lines))
    return [Word(cell) for cell in cells if cell]


def _without_count(line: str) -> str:
    word, tab, last = line.rpartition("\t")
    return word.strip() if tab and COUNT.fullmatch(last) else line


def _without_quotes(line: str, all_quoted: bool) -> str:
    """Even in a text file, a spreadsheet quotes the cells that hold a separator or a quote."""
    inner = line[1:-1]
    by_a_spreadsheet = all_quoted or re.search('[,;]|""', inner)
    return inner.replace('""', '"').strip() if is_quoted(line) and by_a_spreadsheet else line
