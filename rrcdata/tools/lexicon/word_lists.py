"""Reading lexicons: one list for all pictures, or one for each."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from rrcdata.core import extra
from rrcdata.core.boundary import UNCHECKED
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import base_name, ids_of, pair_ids
from rrcdata.files.source import Source, StrPath, common_folder
from rrcdata.files.staging import origins
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Changed, Input
from rrcdata.tools.lexicon.results import StrongLexicons, WordList
from rrcdata.tools.lexicon.word_files import LIST_SUFFIXES, is_dataset, list_lines, words_in
from rrcdata.tools.lexicon.word_rules import reduced
from rrcdata.tools.summary import cared_texts

# A path; a dataset; a result that holds a lexicon; the words; or the words of each picture, by id.
LexiconInput = Annotated[Input | WordList | StrongLexicons | Sequence[str] | Mapping[str, Sequence[str]], UNCHECKED]
Entries = dict[str, str]  # the key that a text is compared with, and what the text is replaced by

_PER_PICTURE = re.compile(r"(?:new_|pair_)?voc_", re.IGNORECASE)


def key_of(text: str) -> str:
    """A text without regard to its case, or to how its accents are encoded."""
    return text.upper() if text.isascii() else unicodedata.normalize("NFC", text.upper())


def is_picture_list(name: str) -> bool:
    return _PER_PICTURE.match(base_name(name)) is not None


@dataclass(frozen=True)
class Lexicon:
    name: str
    shared: Entries = field(default_factory=dict)
    by_picture: dict[str, Entries] = field(default_factory=dict)
    paths: tuple[str, ...] = ()

    def for_pictures(self, ids: list[str]) -> list[Entries | None]:
        """Refuses lexicons of which none is for any of these pictures."""
        if not self.by_picture:
            return [self.shared] * len(ids)
        lists, paired = list(self.by_picture.values()), pair_ids(ids, list(self.by_picture))
        if ids and max(paired) < 0:
            detail = (
                f"it has lists for {', '.join(list(self.by_picture)[:2])}, and the pictures are {', '.join(ids[:2])}"
            )
            raise refusal("no-lexicon", Place(self.name, detail=detail), cause="no list is for any of the pictures")
        return [lists[i] if i >= 0 else None for i in paired]

    def everything(self) -> Entries:
        return self.shared or {key: word for entries in self.by_picture.values() for key, word in entries.items()}


def _entries(words: Iterable[str]) -> Entries:
    entries: Entries = {}
    for word in words:
        entries.setdefault(key_of(word), word)
    return entries


def _read_list(source: Source, name: str) -> Entries:
    lines = list_lines(source, name)
    pairs = [line.partition(" ")[::2] for line in lines[:200]]
    fitting = sum(key == reduced(word) for key, word in pairs if word)
    if not re.search("(?i)(^|_)pair_", base_name(name)) and 2 * fitting <= len(pairs):
        # A picture's own list is short, and may well hold nothing but "GATE 4" and "EXIT 2".
        own = is_picture_list(name) and not any("\t" in line for line in lines[:2])
        return _entries(lines if own and len(lines) > 1 else (word.text for word in words_in(source, name, lines)))
    entries: Entries = {}
    for key, _, word in (line.partition(" ") for line in lines):  # `KEY original`, where keys repeat
        entries.setdefault(key_of(key), word.strip() or key)
    return entries


def read_lexicon(given: LexiconInput, encoding: str | None) -> Lexicon:
    given = _held_by(given)
    if isinstance(given, Mapping):
        lexicon = Lexicon("given per picture", by_picture={key: _entries(words) for key, words in given.items()})
    elif not isinstance(given, Dataset | str | os.PathLike):
        lexicon = Lexicon("given as words", _entries(given))
    elif isinstance(given, Dataset) or is_dataset(Source(given, encoding)):
        lexicon = _from_labels(given, encoding)
    else:
        lexicon = _read_files(Source(given, encoding))
    if not any([lexicon.shared, *lexicon.by_picture.values()]):
        cure = "Name a list with a word on each line, a folder or zip of voc_<id>.txt files, or labels with texts."
        raise refusal("empty-source", Place(lexicon.name), cause="the lexicon has no words", cure=cure)
    return lexicon


def _held_by(given: LexiconInput) -> StrPath | Dataset | Sequence[str] | Mapping[str, Sequence[str]]:
    if isinstance(given, WordList):
        return given.words
    if isinstance(given, StrongLexicons):
        return given.destination or given.lexicons
    if isinstance(given, Changed):
        return given.dataset
    if not isinstance(given, Iterable | os.PathLike):
        raise misuse(f"a lexicon cannot be {type(given).__name__}", "Give a path, a dataset or a list of words.")
    return given


def _from_labels(source: StrPath | Dataset, encoding: str | None) -> Lexicon:
    """SVT's labels have a lexicon for each picture. Of any others, the texts are the lexicon."""
    labels = load(source, ReadOptions(encoding), Log())
    name, paths = ", ".join(labels.sources) or "of the dataset", tuple(origins([labels]))
    lists = (extra.unpack("svt", kept).get("lex") for kept in labels.pictures.extra)
    by_picture = {
        key: _entries(filter(None, str(lex).split(",")))
        for key, lex in zip(labels.pictures.id, lists, strict=True)
        if lex
    }
    shared = {} if by_picture else _entries(filter(None, map(str.strip, cared_texts(labels))))
    return Lexicon(name, shared, by_picture, paths)


def _read_files(source: Source) -> Lexicon:
    names = source.select((".txt",)) or source.select(LIST_SUFFIXES)
    names = [name for name in names if source.is_file or not base_name(name).lower().startswith("readme")]
    paths = (str(source.path), *map(source.where, names))
    own = [name for name in names if is_picture_list(name)]
    if not own and len(names) > 1 and all(re.search(r"\d\.txt$", name, re.IGNORECASE) for name in names):
        own = names
    if source.is_file or not own:
        shared = {key: word for name in reversed(names) for key, word in _read_list(source, name).items()}
        return Lexicon(str(source.path), shared, paths=paths)
    own.sort(key=lambda name: "pair_" in base_name(name))  # a pair list knows more, so it wins
    start = len(common_folder(own))
    pictures = {}
    for name in own:
        folder, slash, base = name[start:].rpartition("/")
        pictures[folder + slash + _PER_PICTURE.sub("", base, count=1)] = name
    lists = (_read_list(source, name) for name in pictures.values())
    return Lexicon(str(source.path), by_picture=dict(zip(ids_of(list(pictures)), lists, strict=True)), paths=paths)
