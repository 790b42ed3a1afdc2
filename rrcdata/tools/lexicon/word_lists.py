"""Reading lexicons: one list for all pictures, or one for each."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place, misuse, refusal
from rrcdata.core.ids import base_name, ids_of, pair_ids
from rrcdata.core.labels import Labels
from rrcdata.core.splits import purpose
from rrcdata.core.tracks import video_of
from rrcdata.files.source import Source, StrPath, common_folder
from rrcdata.files.staging import origins
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Changed
from rrcdata.tools.lexicon.pair_lists import is_pair_list, pair_in, pair_list_of, with_pair_lists
from rrcdata.tools.lexicon.results import LexiconInput, StrongLexicons, WordList
from rrcdata.tools.lexicon.spellings import Entries, Listed
from rrcdata.tools.lexicon.truth_words import with_whole_words
from rrcdata.tools.lexicon.word_files import LIST_SUFFIXES, is_dataset, list_lines, plain_words, words_in
from rrcdata.tools.lexicon.word_rules import reduced
from rrcdata.tools.lexicon.word_tables import from_the_header
from rrcdata.tools.summary import cared_text_column

_Plain = StrPath | Dataset | Sequence[str] | Mapping[str, Sequence[str]]
_PER_PICTURE = re.compile(r"(?:new_|pair_)?voc_", re.IGNORECASE)
_PER_VIDEO = re.compile(r"_GT_voc(?=\.txt$)", re.IGNORECASE)
_CROP_LISTS = ("smallLexi", "mediumLexi")  # IIIT 5K has both for each crop


def is_picture_list(name: str) -> bool:
    """Or the list of a video, which serves all its frames."""
    return bool(_PER_PICTURE.match(base_name(name)) or _PER_VIDEO.search(name))


def list_files(source: Source) -> list[str]:
    """Text files if there are any, and otherwise whatever else may hold a list."""
    return source.select_all((".txt",)) or source.select_all(LIST_SUFFIXES)


@dataclass(frozen=True)
class Lexicon:
    name: str
    shared: Listed = field(default_factory=Listed)
    by_picture: dict[str, Listed] = field(default_factory=dict)
    paths: tuple[str, ...] = ()
    folder: str = ""  # within the source, of all the lists for single pictures

    def for_pictures(self, ids: list[str]) -> list[Listed | None]:
        """Refuses lexicons of which none is for any of these pictures."""
        if not self.by_picture:
            return [self.shared] * len(ids)
        listed_ids = list(self.by_picture)
        paired = pair_ids(ids, listed_ids)
        if -1 in paired:
            paired = _or_their_videos(paired, ids, listed_ids)
        own = purpose(self.folder)
        if own:  # train/voc_img_1.txt is not for val/img_1
            splits = (purpose(picture_id.rpartition("/")[0]) for picture_id in ids)
            paired = [i if split in (None, own) else -1 for i, split in zip(paired, splits, strict=True)]
        if ids and max(paired) < 0:
            detail = f"it has lists for {', '.join(listed_ids[:2])}, and the pictures are {', '.join(ids[:2])}"
            raise refusal("no-lexicon", Place(self.name, detail=detail), cause="no list is for any of the pictures")
        return [self.by_picture[listed_ids[i]] if i >= 0 else None for i in paired]

    @cached_property
    def digest(self) -> str:
        """Of the entries, however they were stored. Their order counts, since it settles ties."""
        lists = {"": self.shared} | self.by_picture
        entries = [[picture, lists[picture].pairs()] for picture in sorted(lists)]
        if any(listed.keys_only for listed in lists.values()):
            entries.append(["keys only"])
        return hashlib.sha256(json.dumps(entries).encode()).hexdigest()[:12]

    def everything(self) -> Entries:
        lists = self.by_picture.values()
        return self.shared.entries or {key: word for listed in lists for key, word in listed.entries.items()}

    def originals(self) -> set[str]:
        return {word for listed in (self.shared, *self.by_picture.values()) for _, word in listed.pairs()}


def _or_their_videos(paired: list[int], ids: list[str], listed_ids: list[str]) -> list[int]:
    """A frame that has no list of its own takes its video's."""
    videos = [video_of(picture_id) or "" for picture_id in ids]
    names = list(dict.fromkeys(videos))
    lists = dict(zip(names, pair_ids(names, listed_ids), strict=True))
    return [lists[video] if own < 0 else own for own, video in zip(paired, videos, strict=True)]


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
    return _from_labels(given, encoding) if _is_labels(source) else _read_files(source, encoding)


def _is_labels(source: Source) -> bool:
    """The lists of the videos are released among their labels, and are then what is meant."""
    return not any(map(_PER_VIDEO.search, list_files(source))) and is_dataset(source)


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


def _read_files(source: Source, encoding: str | None) -> Lexicon:
    names = list_files(source)
    if source.is_file:
        return _read_file(source, names, encoding)
    names = [name for name in names if not base_name(name).lower().startswith("readme")]
    paths = (str(source.path), *map(source.where, names))
    pair_lists = with_pair_lists(names)
    names = list(pair_lists)

    def read(name: str) -> Listed:
        listed = _read_list(source, name)
        pair_list = pair_lists[name]
        return listed.restored_by(_read_list(source, pair_list)) if pair_list else listed

    if picture_lists := _picture_lists(names):
        by_picture = {key: read(name) for key, name in _by_picture_id(picture_lists).items()}
        return Lexicon(str(source.path), by_picture=by_picture, paths=paths, folder=common_folder(picture_lists))
    return Lexicon(str(source.path), Listed.joined(list(map(read, names))), paths=paths)


def _read_file(source: Source, names: list[str], encoding: str | None) -> Lexicon:
    """A list of keys is half a lexicon, so its pair list is read with it, as the spotters do."""
    path = str(source.path)
    listed = Listed.joined([_read_list(source, name) for name in names])
    pair_list = pair_list_of(source.path.as_posix())
    if pair_list is None or not os.path.isfile(pair_list):
        return Lexicon(path, listed, paths=(path,))
    pairs = _read_list(Source(pair_list, encoding), base_name(pair_list))
    return Lexicon(path, listed.restored_by(pairs), paths=(path, pair_list))


def _picture_lists(names: list[str]) -> list[str]:
    """The files that are named like voc_img_1.txt. Failing those, all of several files whose names end in a number."""
    if marked := list(filter(is_picture_list, names)):
        return marked
    numbered = len(names) > 1 and all(re.search(r"\d\.txt$", name, re.IGNORECASE) for name in names)
    return names if numbered else []


def _by_picture_id(names: list[str]) -> dict[str, str]:
    # The spotters' lists know more than a voc_img_1.txt beside them, so they come last and win.
    names = sorted(names, key=lambda name: not base_name(name).lower().startswith("voc_"))
    start = len(common_folder(names))
    by_bare_name = {}
    for name in names:
        folder, slash, base = name[start:].rpartition("/")
        bare = _PER_VIDEO.sub("", _PER_PICTURE.sub("", base, count=1))
        by_bare_name[folder + slash + bare] = name
    return dict(zip(ids_of(list(by_bare_name)), by_bare_name.values(), strict=True))


def _read_list(source: Source, name: str) -> Listed:
    lines = list_lines(source, name)
    if is_pair_list(name, lines):
        return Listed.of_pairs(map(pair_in, lines))
    has_columns = any("\t" in line for line in lines[:2])
    if is_picture_list(name) and len(lines) > 1 and not has_columns:
        # A picture's own list is short, and may well hold nothing but "GATE 4" and "EXIT 2".
        words = plain_words(from_the_header(lines, name), name)
    else:
        words = words_in(source, name, lines)
    listed = Listed.of(word.text for word in words)
    if pair_list_of(name) and all(word == reduced(word) for word in listed.entries.values()):
        return replace(listed, keys_only=True)
    return listed
