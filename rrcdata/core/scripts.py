"""The scripts that texts are written in."""

import unicodedata
from functools import cache

# MLT's names, where they are not Unicode's, so that a script that was told from a text meets the stated ones.
_NAMES = {
    "CJK": "Chinese",
    "IDEOGRAPHIC": "Chinese",
    "BOPOMOFO": "Chinese",
    "HIRAGANA": "Japanese",
    "KATAKANA": "Japanese",
    "HANGUL": "Korean",
    "BENGALI": "Bangla",
    "DEVANAGARI": "Hindi",
    "DIGIT": "Latin",
    "EXTENDED": "Arabic",  # the digits of Persian and Urdu
}


@cache
def script_of(character: str) -> str:
    """The first word of a letter's Unicode name, such as LATIN or CJK; empty for anything but a letter."""
    return _start_of_name(character) if character.isalpha() else ""


def _start_of_name(character: str) -> str:
    name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "")
    return name.partition(" ")[0].partition("-")[0]


def script_of_text(text: str) -> str | None:
    """The script of a text's letters or, if it has none, of its digits. A blank text has no script."""
    of_letters = set(map(script_of, text)) - {"", "MODIFIER"}
    starts = of_letters or set(map(_start_of_name, filter(str.isdecimal, text)))
    if not starts:
        return "Symbols" if text.strip() else None
    return common_script({_NAMES.get(start, start.capitalize()) for start in starts})


def common_script(names: set[str]) -> str:
    """The script of a text whose parts have these scripts."""
    if names & {"Japanese", "Korean"}:  # both are written with Chinese characters too
        names = names - {"Chinese"}
    names = names - {"Symbols"} or names
    return min(names) if len(names) == 1 else "Mixed"
