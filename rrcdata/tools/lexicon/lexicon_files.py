"""Reading a lexicon from a file, a folder or a zip of lists, whose names say which picture each is for."""

import os
import re
from dataclasses import replace

from rrcdata.core.ids import base_name, ids_of
from rrcdata.files.source import Source, common_folder
from rrcdata.tools.lexicon.pair_lists import is_pair_list, pair_in, pair_list_of, with_pair_lists
from rrcdata.tools.lexicon.spellings import Listed
from rrcdata.tools.lexicon.word_files import LIST_SUFFIXES, is_dataset, list_lines, plain_words, words_in
from rrcdata.tools.lexicon.word_lists import Lexicon
from rrcdata.tools.lexicon.word_rules import reduced
from rrcdata.tools.lexicon.word_tables import from_the_header

_PER_PICTURE = re.compile(r"(?:new_|pair_)?voc_", re.IGNORECASE)
_PER_VIDEO = re.compile(r"_GT_voc(?=\.txt$)", re.IGNORECASE)


def is_picture_list(name: str) -> bool:
    """Whether a file is named as the list of one picture, or of one video, which serves all its frames."""
    return bool(_PER_PICTURE.match(base_name(name)) or _PER_VIDEO.search(name))


def list_files(source: Source) -> list[str]:
    """Text files if there are any, and otherwise whatever else may hold a list."""
    return source.select_all((".txt",)) or source.select_all(LIST_SUFFIXES)


def holds_labels(source: Source) -> bool:
    """Whether the source is a dataset. The lists of videos are released among their labels, and are then meant."""
    return not any(map(_PER_VIDEO.search, list_files(source))) and is_dataset(source)


def read_lists(source: Source, encoding: str | None) -> Lexicon:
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
    """The name of each picture's file."""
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
