"""Texts that look right on a screen, and are stored so that they never equal the same word typed anew."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff\ufb1d-\ufefc]")
_WORD = re.compile(r"[^\W\d_]{2,}")  # a letter by itself has no order
# Arabic's teh marbuta and alef maksura with their isolated forms, and Hebrew's final kaf, mem, nun, pe and tsadi.
_LAST_LETTERS = "\u0629\u0649\ufe93\ufeef\u05da\u05dd\u05df\u05e3\u05e5"


def is_reversed(text: str) -> bool:
    """Whether a word begins with a letter that only ends words, while none ends with one."""
    if not _RIGHT_TO_LEFT.search(text):
        return False
    letters = "".join(character for character in text if not unicodedata.combining(character))
    words = _WORD.findall(letters)
    return any(_ends_words(word[0]) for word in words) and not any(_ends_words(word[-1]) for word in words)


@cache
def _ends_words(letter: str) -> bool:
    return letter in _LAST_LETTERS or unicodedata.decomposition(letter).startswith("<final>")


def in_rarer_form(texts: Callable[[], Iterable[str]]) -> tuple[set[str], str]:
    """Where composed and decomposed letters both occur: the texts that have the rarer kind, and its name."""
    decomposed = set(filter(_has_decomposed_letter, texts()))
    if not decomposed:
        return decomposed, ""
    composed = {text for text in texts() if any(map(_is_composed, text))}
    if len(composed) < len(decomposed):
        return composed, "composed (NFC)"
    return decomposed, "decomposed (NFD)"


def _has_decomposed_letter(text: str) -> bool:
    # NFC also reorders marks and replaces a few signs, neither of which shortens a text.
    return len(unicodedata.normalize("NFC", text)) < len(text)


@cache
def _is_composed(character: str) -> bool:
    return unicodedata.is_normalized("NFC", character) and not unicodedata.is_normalized("NFD", character)
