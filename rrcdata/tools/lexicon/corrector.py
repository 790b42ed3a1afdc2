"""Choosing the entry of one list that a text is a misreading of.

A lexicon knows nothing of texts that it could not have held: a list of English words says nothing about a price or a
Chinese sign. What it could have held is judged from its entries, since a file does not name its rule.
"""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

from rrcdata.core.scripts import script_of
from rrcdata.core.transcriptions import is_dictionary_word, track_answer, trim_word
from rrcdata.tools.lexicon.spellings import Listed
from rrcdata.tools.lexicon.word_rules import key_of, reduced, spotted, trim_any

# The letters that a recogniser takes each of these signs for.
LOOK_ALIKES = {
    "0": "ODQ", "1": "IL", "2": "Z", "3": "EB", "4": "A", "5": "S", "6": "G", "7": "T", "8": "BS", "9": "G",
    "$": "S", "@": "A", "!": "IL", "|": "IL",
}  # fmt: skip
_ORDINAL = re.compile(r"\d+(?:ST|ND|RD|TH)")
_JOINERS = " '’&/@+"  # these stand inside real texts, such as WE'RE, that are no misreading of WERE


class Verdict(NamedTuple):
    text: str | None = None  # what the text becomes
    far: bool = False  # from every entry


class _Near(NamedTuple):
    key: str  # of an entry
    distance: int


STAYS = Verdict()


def trim_of(words: set[str]) -> Callable[[str], str]:
    """How the lexicon's maker took the punctuation off a word, as far as its entries show."""
    if is_dictionary_word("".join(words), 0):
        return trim_word
    untrimmed = sum(trim_any(word) != word for word in words)
    return trim_any if 20 * untrimmed <= len(words) else str.strip


@cache
def _kind_of(character: str) -> str:
    """Characters of one kind stand in for each other in a lexicon: digits, or the letters of one script."""
    if character.isdecimal():
        return "0"
    if not character.isalpha():
        return character
    return script_of(character) + ("" if is_dictionary_word(character.lower()[0], 1) else "+")


class Corrector:
    """Corrects by one list."""

    def __init__(self, listed: Listed, trim: Callable[[str], str], max_distance: int | None, bare: bool) -> None:
        self._entries = listed.spellings()
        self._keys = list(self._entries)
        self._keys_only = listed.keys_only
        self._trim = trim
        self._max_distance = max_distance
        self._bare = bare

    def judge(self, texts: list[str | None]) -> list[Verdict]:
        """A verdict for each text. Each distinct one is judged once."""
        verdicts = {}
        unknown = {}  # each text's word
        for text in set(filter(None, texts)):
            known = self._known(text)
            if known is None:
                unknown[text] = self._word_in(text)
            else:
                verdicts[text] = Verdict(known)
        nearest = self._nearest(set(map(key_of, unknown.values())))
        for text, word in unknown.items():
            verdicts[text] = self._judge_unknown(text, word, nearest[key_of(word)])
        return [verdicts[text] if text else STAYS for text in texts]

    def _word_in(self, text: str) -> str:
        """A lexicon that keeps punctuation is compared with whole texts, if it knows their signs."""
        word = self._trim(text)
        if self._trim is str.strip and not self._could_hold(key_of(word)):
            return trim_any(text)
        return word

    def _judge_unknown(self, text: str, word: str, nearest: _Near) -> Verdict:
        key = key_of(word)
        chosen: _Near | None = nearest
        if len(word) < self._shortest or not self._could_hold(key) or not _comparable(key, nearest):
            chosen = self._look_alike(key_of(trim_any(text)) if " " in key else key)
        if self._max_distance is not None and (chosen or nearest).distance > self._max_distance:
            return Verdict(far=True)
        if chosen is None or not chosen.key:
            return STAYS
        spelled = self._spelled(chosen.key)
        has_its_punctuation = trim_any(spelled) != spelled
        if self._bare or has_its_punctuation or word not in text:
            return Verdict(spelled)
        return Verdict(text.replace(word, spelled, 1))

    def _known(self, text: str) -> str | None:
        """A text that the lexicon has is right as it is written. Only a pair list knows a better spelling."""
        for word in (text, self._trim(text), trim_any(text)):
            key = key_of(word)
            if key not in self._entries:
                continue
            if key_of(self._entries[key]) != key and (word == text or self._bare):
                return self._spelled(key)
            return (spotted(word) or word) if self._bare else text
        if self._keys_only and reduced(text) in self._entries:
            return (spotted(text) or text) if self._bare else text
        return None

    def _spelled(self, key: str) -> str:
        """What a text becomes once it is taken for this entry."""
        entry = self._entries[key]
        if self._bare:
            return spotted(entry) or spotted(key) or entry
        return entry

    @cached_property
    def _kinds(self) -> set[str]:
        return set(map(_kind_of, set("".join(self._keys))))

    @cached_property
    def _has_numbers(self) -> bool:
        return not all(map(_scripts, self._keys))

    @cached_property
    def _shortest(self) -> int:
        return min(3 if self._trim is trim_word else 2, *map(len, self._keys))

    def _could_hold(self, key: str) -> bool:
        """Whether the list has entries with such characters, so that it can speak of this text at all."""
        alike = self._kinds.issuperset(map(_kind_of, key))
        return alike and (bool(_scripts(key)) or self._has_numbers)

    def _is_sign(self, character: str) -> bool:
        return character.isdecimal() or _kind_of(character) not in self._kinds

    def _look_alike(self, key: str) -> _Near | None:
        """The entry that a text such as 0PEN or PAR3ING is, but for its few signs."""
        from rapidfuzz import process
        from rapidfuzz.distance import Levenshtein

        signs = [i for i, character in enumerate(key) if self._is_sign(character)]
        if len(key) < 3 or not 0 < 2 * len(signs) <= len(key) or _ORDINAL.fullmatch(key):
            return None
        if key.strip(string.digits) in self._entries:  # GATE5 is a word and a number
            return None
        edits = len(signs)
        if len(key) > 3 and len(signs) == 1:  # a longer word may have one wrong letter besides
            edits += 1
        found = process.extract(key, self._keys, scorer=Levenshtein.distance, score_cutoff=edits, limit=None)
        candidates = [_Near(entry, int(distance)) for entry, distance, _ in found]
        return _with_letters_for_signs(key, signs, candidates) or _with_one_slip(key, signs, candidates)

    def _nearest(self, keys: set[str]) -> dict[str, _Near]:
        """For each key, the first of the entries at the least edit distance."""
        from rapidfuzz import process
        from rapidfuzz.distance import Levenshtein

        found = {}
        pending = sorted(keys, key=len)
        step = max((1 << 24) // len(self._keys), 1)  # bounds the matrix of distances
        workers = -1 if len(self._keys) > 5000 else 1
        for start in range(0, len(pending), step):
            batch = pending[start : start + step]
            distances = process.cdist(batch, self._keys, scorer=Levenshtein.distance, workers=workers)
            for key, best, distance in zip(batch, distances.argmin(axis=1), distances.min(axis=1), strict=True):
                found[key] = _Near(self._keys[best], int(distance))
        return found


class TrackCorrector(Corrector):
    """For the texts of whole tracks. The right answer for a track that reads B-20 is B20, which must not be mended."""

    @cached_property
    def _answers(self) -> set[str]:
        return set(map(track_answer, self._entries.values()))

    def _known(self, text: str) -> str | None:
        if text.upper() in self._answers:
            return text
        if self._bare and key_of(text) in self._entries:
            return self._spelled(key_of(text))
        return super()._known(text)

    def _spelled(self, key: str) -> str:
        entry = self._entries[key]
        return (track_answer(entry) or entry) if self._bare else entry


def _comparable(key: str, near: _Near) -> bool:
    """Whether an entry is of a text's kind: 10KG is no misreading of OPEN, nor 電話 of 的."""
    scripts = _scripts(key)
    entry_scripts = _scripts(near.key)
    if scripts.isdisjoint(entry_scripts) and scripts != entry_scripts:
        return False
    numbered = any(map(str.isdecimal, key))
    entry_numbered = any(map(str.isdecimal, near.key))
    if numbered != entry_numbered and (numbered or 2 * near.distance > len(key)):
        return False
    return near.distance < len(key) or (key.isascii() and key.isalpha())


def _with_letters_for_signs(key: str, signs: list[int], candidates: list[_Near]) -> _Near | None:
    """The first entry that has a look-alike letter in the place of each sign."""
    for near in candidates:
        if len(near.key) == len(key) and all(near.key[i] in LOOK_ALIKES.get(key[i], "") for i in signs):
            return near
    return None


def _with_one_slip(key: str, signs: list[int], candidates: list[_Near]) -> _Near | None:
    """The first entry that is one edit away, with the sign as it stands or read as a letter."""
    from rapidfuzz.distance import Levenshtein

    if not _is_slip(key, signs):
        return None
    sign = key[signs[0]]
    readings = [key.replace(sign, letter) for letter in LOOK_ALIKES.get(sign, "")]
    for near in candidates:
        if near.distance == 1 or any(Levenshtein.distance(reading, near.key) == 1 for reading in readings):
            return near
    return None


def _is_slip(key: str, signs: list[int]) -> bool:
    """Whether one sign stands where real texts have none: amid the letters of a longer word, or as a foreign letter."""
    sign = key[signs[0]]
    inner = sign.isalpha() or 0 < signs[0] < len(key) - 1
    return len(signs) == 1 and len(key) > 3 and inner and sign not in _JOINERS and unicodedata.category(sign) != "Lo"


def _scripts(text: str) -> set[str]:
    return set(map(script_of, text)) - {""}
