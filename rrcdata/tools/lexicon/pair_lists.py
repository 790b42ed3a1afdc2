"""The two files in which text spotters keep a lexicon: a list of keys, and a pair list of `KEY original` lines."""

import re
from typing import NamedTuple

from rrcdata.core.ids import base_name
from rrcdata.core.transcriptions import is_dictionary_word, trim_word
from rrcdata.tools.lexicon.word_rules import key_of, letters_and_digits, reduced

_SAMPLE = 200  # lines
# The name of a list of keys, and of its pair list. A path keeps its folder.
_NAMES = (
    (re.compile(r"(?i)(^|/)new_(voc_[^/]*)$"), r"\1pair_\2"),
    (re.compile(r"(?i)_new(\.txt)$"), r"_pair_list\1"),
)


class Pair(NamedTuple):
    key: str  # what a recogniser's text is compared with
    original: str  # what the text then becomes


def pair_list_of(name: str) -> str | None:
    """What the pair list is called, if this is the name of a list of keys."""
    for pattern, replacement in _NAMES:
        if pattern.search(name):
            return pattern.sub(replacement, name)
    return None


def with_pair_lists(names: list[str]) -> dict[str, str | None]:
    """The lists among these files, each with its pair list if it has one."""
    by_folded_name = {name.lower(): name for name in names}
    pair_lists = {name: by_folded_name.get((pair_list_of(name) or "").lower()) for name in names}
    accompanying = set(pair_lists.values())
    return {name: pair_list for name, pair_list in pair_lists.items() if name not in accompanying}


def is_pair_list(name: str, lines: list[str]) -> bool:
    """Whether the lines are `KEY original`: the file's name says so, or most of the first ones fit."""
    if re.search("(?i)(^|_)pair_", base_name(name)):
        return True
    sample = lines[:_SAMPLE]
    fitting = 0
    for line in sample:
        key, _, word = line.partition(" ")
        if word and key_of(key) in (reduced(word), letters_and_digits(word)):
            fitting += 1
    return 2 * fitting > len(sample)


def pair_in(line: str) -> Pair:
    """The key ends at the first blank, except that the lists of CTW1500 have a whole phrase twice."""
    words = line.split()
    half = len(words) // 2
    if half > 1 and words[:half] == words[half:]:
        phrase = line.rsplit(maxsplit=half)[0]
        return Pair(phrase, phrase)
    return Pair(words[0], line[len(words[0]) :].strip() or words[0])


def plainness(pair: Pair) -> tuple[bool, bool, bool]:
    """Of the originals that share a key, the plainest is most often right: SALE also counts for SALE!"""
    word = trim_word(pair.original)
    return key_of(pair.original) == key_of(pair.key), is_dictionary_word(word), word == pair.original
