"""Reading lexicons, and the rules for what goes into one."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from rrcdata.core import extra
from rrcdata.core.dataset import Dataset
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import base_name, id_of, pair_ids
from rrcdata.core.names import look_up
from rrcdata.core.text import is_dictionary_word, trim_word
from rrcdata.files.source import Source, StrPath, common_folder
from rrcdata.formats.reading import load

# A path; a dataset with lexicons of its own; the words; or the words of each picture, by id.
LexiconInput = StrPath | Dataset | Sequence[str] | Mapping[str, Sequence[str]]
Entries = dict[str, str]  # what a text is compared with, in upper case, and what it is replaced by
Rule = Callable[[str], str | None]

_ASCII_UPPER = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
_PER_PICTURE = re.compile(r"(?:new_|pair_)?voc_", re.IGNORECASE)


def _official(text: str, min_length: int) -> str | None:
    word = trim_word(text)
    return word.translate(_ASCII_UPPER) if word and is_dictionary_word(word, min_length) else None  # MARCHé, sic


def _any_script(text: str, min_length: int) -> str | None:
    text = " ".join(re.sub("['’][sS]$", "", text).split())
    word = text.strip("".join(c for c in text if unicodedata.category(c)[0] in "PSZC"))
    return word.upper() if len(word) >= min_length and any(map(str.isalpha, word)) else None


_RULES = {"official": (_official, 3), "any-script": (_any_script, 2)}


def word_rule(name: str, min_length: int | None) -> Rule:
    """A function from a transcription to its lexicon entry, or to None."""
    rule, usual = look_up(name, _RULES, "rule")
    return lambda text: rule(text, usual if min_length is None else min_length)


def reduced(text: str) -> str:
    """A text as the spotting papers' lists spell it."""
    return re.sub("[^A-Z0-9]", "", text.translate(_ASCII_UPPER))


@dataclass(frozen=True)
class Lexicon:
    name: str
    shared: Entries = field(default_factory=dict)
    by_picture: dict[str, Entries] = field(default_factory=dict)
    paths: tuple[str, ...] = ()

    def for_pictures(self, ids: list[str]) -> list[Entries | None]:
        if not self.by_picture:
            return [self.shared] * len(ids)
        lists = list(self.by_picture.values())
        return [lists[i] if i >= 0 else None for i in pair_ids(ids, list(self.by_picture))]

    def everything(self) -> Entries:
        return self.shared or {key: word for entries in self.by_picture.values() for key, word in entries.items()}


def list_lines(source: Source, name: str) -> list[str]:
    """The filled lines of a list, without the comment that heads the official one."""
    lines = [line for raw in source.lines(name) if (line := raw.replace("\ufeff", "").strip())]
    header = next((i for i, line in enumerate(lines) if line[0] != "#"), len(lines))
    # A sorted list may itself begin with entries such as #01-15; a comment has blanks.
    return lines[header:] if any(" " in line or line == "#" for line in lines[:header]) else lines


def _entries(lines: Iterable[str]) -> Entries:
    entries: Entries = {}
    for word in lines:
        entries.setdefault(word.upper(), word)
    return entries


def _read_list(source: Source, name: str) -> Entries:
    lines = list_lines(source, name)
    pairs = [line.partition(" ")[::2] for line in lines[:200]]
    if not re.search("(?i)(^|_)pair_", base_name(name)) and 2 * sum(
        key == reduced(word) for key, word in pairs if word
    ) <= len(pairs):
        return _entries(lines)
    entries: Entries = {}
    for key, _, word in (line.partition(" ") for line in lines):  # `KEY original`, where keys repeat
        entries.setdefault(key.upper(), word.strip() or key)
    return entries


def read_lexicon(given: LexiconInput, encoding: str | None) -> Lexicon:
    if isinstance(given, Mapping):
        return Lexicon("given per picture", by_picture={key: _entries(words) for key, words in given.items()})
    if not isinstance(given, Dataset | str | os.PathLike):
        lexicon = Lexicon("given as words", _entries(given))
    elif isinstance(given, Dataset) or os.fspath(given).lower().endswith((".xml", ".parquet")):
        lexicon = _own_lexicons(given, encoding)
    else:
        lexicon = _read_files(Source(given, encoding))
    if not any([lexicon.shared, *lexicon.by_picture.values()]):
        cure = "Name a list with a word on each line, a folder or zip of voc_<id>.txt files, or SVT's labels."
        raise refusal("empty-source", Place(lexicon.name), cause="the lexicon has no words", cure=cure)
    return lexicon


def _own_lexicons(source: StrPath | Dataset, encoding: str | None) -> Lexicon:
    labels = load(source, Log(), None, encoding)
    lists = (extra.unpack("svt", kept).get("lex") for kept in labels.pictures.extra)
    by_picture = {
        key: _entries(filter(None, str(lex).split(",")))
        for key, lex in zip(labels.pictures.id, lists, strict=True)
        if lex
    }
    return Lexicon(", ".join(labels.sources) or "of the dataset", by_picture=by_picture, paths=labels.sources)


def _read_files(source: Source) -> Lexicon:
    names = [n for n in source.select((".txt",)) if source.is_file or not base_name(n).lower().startswith("readme")]
    paths = (str(source.path), *map(source.where, names))
    own = [name for name in names if _PER_PICTURE.match(base_name(name))]
    if not own and len(names) > 1 and all(re.search(r"\d\.txt$", name, re.IGNORECASE) for name in names):
        own = names
    if source.is_file or not own:
        shared = {key: word for name in reversed(names) for key, word in _read_list(source, name).items()}
        return Lexicon(str(source.path), shared, paths=paths)
    start, by_picture = len(common_folder(own)), {}
    for name in sorted(own, key=lambda name: "pair_" in base_name(name)):  # a pair list knows more, so it wins
        folder, slash, base = name[start:].rpartition("/")
        by_picture[id_of(folder + slash + _PER_PICTURE.sub("", base, count=1))] = _read_list(source, name)
    return Lexicon(str(source.path), by_picture=by_picture, paths=paths)
