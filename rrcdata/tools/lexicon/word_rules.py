"""The rules for which texts become a lexicon's entries, and in what spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rrcdata.core.options import choose
from rrcdata.core.scripts import script_of
from rrcdata.core.transcriptions import alphanumerics, is_dictionary_word, trim_word

_ASCII_UPPER = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
_SIGNS = "ªºµ"  # letters to Unicode, and no language's


def key_of(text: str) -> str:
    """A text without regard to its case, or to how its accents are encoded."""
    return text.upper() if text.isascii() else unicodedata.normalize("NFC", text.upper())


def trim_any(text: str) -> str:
    """A text without a final 's, and without punctuation or symbols at its ends."""
    text = " ".join(re.sub("['’][sS]$", "", text).split())
    signs = [character for character in text if unicodedata.category(character)[0] in "PSZC"]
    return text.strip("".join(signs))


def spotted(text: str, min_length: int = 1) -> str | None:
    """The answer that word spotting wants for a text: JOE for JOE'S. None if it is no word to that protocol."""
    word = trim_word(text)
    return word if is_dictionary_word(word, min_length) else None


def _official(text: str) -> str | None:
    word = spotted(text)
    return word.translate(_ASCII_UPPER) if word else None  # MARCHé, sic


def _any_script(text: str) -> str | None:
    word = trim_any(text)
    return word.upper() if any(map(str.isalpha, word)) else None


def _all(text: str) -> str | None:
    return " ".join(text.replace("\ufeff", "").split())  # a stray byte-order mark would not be read back


class _Definition(NamedTuple):
    spell: Callable[[str], str | None]
    min_length: int  # unless the user gives one


RULES = {
    "official": _Definition(_official, min_length=3),
    "any-script": _Definition(_any_script, min_length=2),
    "all": _Definition(_all, min_length=1),
}


@dataclass(frozen=True)
class Rule:
    """Called on a transcription, it gives the entry or None."""

    name: str
    min_length: int

    def __call__(self, text: str) -> str | None:
        word = RULES[self.name].spell(text)
        return word if word and len(word) >= self.min_length else None


def word_rule(name: str | None, min_length: int | None, texts: Iterable[str]) -> Rule:
    """The named rule; without a name, the official one unless it would throw away some of these texts' words."""
    if name is not None:
        name = choose(name, RULES, "rule")
        return Rule(name, RULES[name].min_length if min_length is None else min_length)
    if any(map(_is_foreign_letter, set("".join(texts)))):
        return Rule("any-script", 1 if min_length is None else min_length)  # one character is a word in many scripts
    return word_rule("official", min_length, ())


def _is_foreign_letter(character: str) -> bool:
    kind = unicodedata.category(character)
    accent = kind in ("Mn", "Mc") and "VARIATION" not in unicodedata.name(character, "")
    letter = kind in ("Lu", "Ll", "Lo") and character not in _SIGNS
    return (accent or letter) and not is_dictionary_word(character, 1)


def main_scripts(words: Iterable[str]) -> set[str]:
    """The scripts that a language is written in, given its commonest words. Latin borrowings do not count."""
    counts = Counter(filter(None, map(script_of, "".join(words))))
    scripts = {script for script, count in counts.items() if 50 * count >= counts.total()}
    return scripts if 2 * counts["LATIN"] > counts.total() else scripts - {"LATIN"}


def reduced(text: str) -> str:
    """A text as the spotting papers' lists spell it."""
    return re.sub("[^A-Z0-9]", "", text.translate(_ASCII_UPPER))


def letters_and_digits(text: str) -> str:
    """Like `reduced`, for every script. Accents and vowel signs stay."""
    return alphanumerics(key_of(text))
