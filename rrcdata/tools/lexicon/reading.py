"""Making a lexicon of whatever the user gives: words, labels, an earlier result, or files of lists."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source, StrPath
from rrcdata.files.staging import origins
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Changed
from rrcdata.tools.lexicon.lexicon_files import holds_labels, read_lists
from rrcdata.tools.lexicon.results import LexiconInput, StrongLexicons, WordList
from rrcdata.tools.lexicon.spellings import Listed
from rrcdata.tools.lexicon.truth_words import with_whole_words
from rrcdata.tools.lexicon.word_lists import Lexicon
from rrcdata.tools.summary import cared_text_column

_Plain = StrPath | Dataset | Sequence[str] | Mapping[str, Sequence[str]]
_CROP_LISTS = ("smallLexi", "mediumLexi")  # IIIT 5K has both for each crop


def read_lexicon(given: LexiconInput | Lexicon, encoding: str | None) -> Lexicon:
    if isinstance(given, Lexicon):  # a Scorer reads it once, for all its results
        return given
    lexicon = _lexicon_of(_unwrapped(given), encoding)
    if not any(listed.entries for listed in (lexicon.shared, *lexicon.by_picture.values())):
        cure = "Name a list with a word on each line, a folder or zip of voc_<id>.txt files, or labels with texts."
        raise refusal("empty-source", Place(lexicon.name), cause="the lexicon has no words", cure=cure)
    return lexicon


def _lexicon_of(given: _Plain, encoding: str | None) -> Lexicon:
    if isinstance(given, Dataset):
        return _from_labels(given, encoding)
    if isinstance(given, Mapping):
        return Lexicon("given per picture", by_picture={key: Listed.of(words) for key, words in given.items()})
    if not isinstance(given, str | os.PathLike):
        return Lexicon("given as words", Listed.of(given))
    path, _, choice = os.fspath(given).rpartition(":")
    if path and choice in _CROP_LISTS:
        return _from_crop_lists(path, choice, encoding)
    source = Source(given, encoding)
    return _from_labels(given, encoding) if holds_labels(source) else read_lists(source, encoding)


def _unwrapped(given: LexiconInput) -> _Plain:
    """A result stands for the words or the dataset that it holds."""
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
    name = ", ".join(labels.sources) or "of the dataset"
    paths = tuple(origins([labels]))
    by_picture = {}
    for picture_id, kept in zip(labels.pictures.id, labels.pictures.extra, strict=True):
        if words := extra.unpack("svt", kept).get("lex"):
            by_picture[picture_id] = Listed.of(filter(None, str(words).split(",")))
    if by_picture:
        return Lexicon(name, by_picture=by_picture, paths=paths)
    if any(any(_crop_lists(labels, choice)) for choice in _CROP_LISTS):
        cause = f"{name} has IIIT 5K's own lexicons for each crop, and none was chosen"
        cure = (
            "Add :smallLexi to the file's name for the lists of 50 words, or :mediumLexi for those of 1,000. "
            "For one list of all the true words, make it with `rrcdata lexicon weak`."
        )
        raise misuse(cause, cure)
    spelled_out = labels.accompanying() & (labels.regions.level == "char")  # a word's letters are no words
    texts = map(str.strip, cared_text_column(with_whole_words(labels.keep_regions(~spelled_out))).distinct())
    return Lexicon(name, Listed.of(filter(None, texts)), paths=paths)


def _from_crop_lists(path: str, choice: str, encoding: str | None) -> Lexicon:
    labels = load(path, ReadOptions(encoding), Log())
    by_picture = {picture_id: Listed.of(words) for picture_id, words in _crop_lists(labels, choice)}
    if not by_picture:
        cure = "Name IIIT 5K's testdata.mat or traindata.mat itself."
        raise misuse(f"{path} has no {choice}", cure)
    return Lexicon(f"{path}:{choice}", by_picture=by_picture, paths=tuple(origins([labels])))


def _crop_lists(labels: Labels, choice: str) -> Iterator[tuple[str, list[str]]]:
    """The id and the words of each crop that has this list."""
    for picture_id, kept in zip(labels.pictures.id, labels.pictures.extra, strict=True):
        stored = extra.unpack("iiit5k", kept).get(choice)
        listed = stored if isinstance(stored, list) else [stored]  # MATLAB does not tell a text from a list of one
        if words := [word for word in listed if word and isinstance(word, str)]:
            yield picture_id, words
