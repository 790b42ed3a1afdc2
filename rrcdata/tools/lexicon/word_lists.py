"""Reading lexicons: one list for all pictures, or one for each."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import base_name, ids_of, pair_ids
from rrcdata.core.splits import purpose
from rrcdata.files.source import Source, StrPath, common_folder
from rrcdata.files.staging import origins
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Changed
from rrcdata.tools.lexicon.results import LexiconInput, StrongLexicons, WordList
from rrcdata.tools.lexicon.word_files import LIST_SUFFIXES, is_dataset, list_lines, plain_words, words_in
from rrcdata.tools.lexicon.word_rules import reduced
from rrcdata.tools.lexicon.word_tables import from_the_header
from rrcdata.tools.summary import cared_text_column

Entries = dict[str, str]  # the key that a text is compared with, and what the text is replaced by

_PER_PICTURE = re.compile(r"(?:new_|pair_)?voc_", re.IGNORECASE)


def key_of(text: str) -> str:
    """A text without regard to its case, or to how its accents are encoded."""
    return text.upper() if text.isascii() else unicodedata.normalize("NFC", text.upper())


def is_picture_list(name: str) -> bool:
    return _PER_PICTURE.match(base_name(name)) is not None


def list_files(source: Source) -> list[str]:
    """Text files if there are any, and otherwise whatever else may hold a list."""
    return source.select_all((".txt",)) or source.select_all(LIST_SUFFIXES)


@dataclass(frozen=True)
class Lexicon:
    name: str
    shared: Entries = field(default_factory=dict)
    by_picture: dict[str, Entries] = field(default_factory=dict)
    paths: tuple[str, ...] = ()
    folder: str = ""  # within the source, of all the lists for single pictures

    def for_pictures(self, ids: list[str]) -> list[Entries | None]:
        """Refuses lexicons of which none is for any of these pictures."""
        if not self.by_picture:
            return [self.shared] * len(ids)
        listed_ids = list(self.by_picture)
        paired = pair_ids(ids, listed_ids)
        if own := purpose(self.folder):  # train/voc_img_1.txt is not for val/img_1
            splits = (purpose(picture_id.rpartition("/")[0]) for picture_id in ids)
            paired = [i if split in (None, own) else -1 for i, split in zip(paired, splits, strict=True)]
        if ids and max(paired) < 0:
            detail = f"it has lists for {', '.join(listed_ids[:2])}, and the pictures are {', '.join(ids[:2])}"
            raise refusal("no-lexicon", Place(self.name, detail=detail), cause="no list is for any of the pictures")
        return [self.by_picture[listed_ids[i]] if i >= 0 else None for i in paired]

    def everything(self) -> Entries:
        return self.shared or {key: word for entries in self.by_picture.values() for key, word in entries.items()}


def read_lexicon(given: LexiconInput, encoding: str | None) -> Lexicon:
    given = _held_by(given)
    if isinstance(given, Mapping):
        lexicon = Lexicon("given per picture", by_picture={key: _entries(words) for key, words in given.items()})
    elif not isinstance(given, Dataset | str | os.PathLike):
        lexicon = Lexicon("given as words", _entries(given))
    elif isinstance(given, Dataset) or is_dataset(source := Source(given, encoding)):
        lexicon = _from_labels(given, encoding)
    else:
        lexicon = _read_files(source)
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


def _entries(words: Iterable[str]) -> Entries:
    entries: Entries = {}
    for word in words:
        entries.setdefault(key_of(word), word)
    return entries


def _from_labels(source: StrPath | Dataset, encoding: str | None) -> Lexicon:
    """SVT's labels have a lexicon for each picture. Of any others, the texts are the lexicon."""
    labels = load(source, ReadOptions(encoding), Log())
    name = ", ".join(labels.sources) or "of the dataset"
    paths = tuple(origins([labels]))
    by_picture = {}
    for picture_id, kept in zip(labels.pictures.id, labels.pictures.extra, strict=True):
        if words := extra.unpack("svt", kept).get("lex"):
            by_picture[picture_id] = _entries(filter(None, str(words).split(",")))
    if by_picture:
        return Lexicon(name, by_picture=by_picture, paths=paths)
    texts = map(str.strip, cared_text_column(labels).distinct())
    return Lexicon(name, _entries(filter(None, texts)), paths=paths)


def _read_files(source: Source) -> Lexicon:
    names = list_files(source)
    if not source.is_file:
        names = [name for name in names if not base_name(name).lower().startswith("readme")]
    paths = (str(source.path), *map(source.where, names))
    picture_lists = [] if source.is_file else _picture_lists(names)
    if picture_lists:
        by_picture = {key: _read_list(source, name) for key, name in _by_picture_id(picture_lists).items()}
        return Lexicon(str(source.path), by_picture=by_picture, paths=paths, folder=common_folder(picture_lists))
    shared: Entries = {}
    for name in reversed(names):  # so that the first file's spelling wins
        shared |= _read_list(source, name)
    return Lexicon(str(source.path), shared, paths=paths)


def _picture_lists(names: list[str]) -> list[str]:
    """The files that are named like voc_img_1.txt. Failing those, all of several files whose names end in a number."""
    if marked := list(filter(is_picture_list, names)):
        return marked
    numbered = len(names) > 1 and all(re.search(r"\d\.txt$", name, re.IGNORECASE) for name in names)
    return names if numbered else []


def _by_picture_id(names: list[str]) -> dict[str, str]:
    names = sorted(names, key=lambda name: "pair_" in base_name(name))  # a pair list knows more, so it wins
    start = len(common_folder(names))
    by_bare_name = {}
    for name in names:
        folder, slash, base = name[start:].rpartition("/")
        by_bare_name[folder + slash + _PER_PICTURE.sub("", base, count=1)] = name
    return dict(zip(ids_of(list(by_bare_name)), by_bare_name.values(), strict=True))


def _read_list(source: Source, name: str) -> Entries:
    lines = list_lines(source, name)
    if _is_pair_list(name, lines):
        return _pair_entries(lines)
    has_columns = any("\t" in line for line in lines[:2])
    if is_picture_list(name) and len(lines) > 1 and not has_columns:
        # A picture's own list is short, and may well hold nothing but "GATE 4" and "EXIT 2".
        return _entries(word.text for word in plain_words(from_the_header(lines, name), name))
    return _entries(word.text for word in words_in(source, name, lines))


def _is_pair_list(name: str, lines: list[str]) -> bool:
    """Whether the lines are `KEY original`: the file's name says so, or most of the first ones fit."""
    if re.search("(?i)(^|_)pair_", base_name(name)):
        return True
    sample = lines[:200]
    fitting = 0
    for line in sample:
        key, _, word = line.partition(" ")
        if word and key == reduced(word):
            fitting += 1
    return 2 * fitting > len(sample)


def _pair_entries(lines: list[str]) -> Entries:
    """Keys repeat, and the first counts."""
    entries: Entries = {}
    for line in lines:
        key, _, word = line.partition(" ")
        entries.setdefault(key_of(key), word.strip() or key)
    return entries
