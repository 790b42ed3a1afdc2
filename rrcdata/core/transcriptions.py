"""The competition's rules for transcriptions."""

import re
import unicodedata

from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts

DONT_CARE = "###"
SCRIPTS = ("Arabic", "Latin", "Chinese", "Japanese", "Korean", "Bangla", "Hindi", "Symbols", "Mixed", "None")
PUNCTUATION = "!?.:,*\"()·[]/'"  # all that the scripts forgive; the hyphen and curly quotes are not among them
_TO_SPACES = str.maketrans(dict.fromkeys(PUNCTUATION, " "))
# The scripts' ranges, less the multiplication and division signs and the Greek middle dot.
_LETTERS = re.compile("[-A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01bf\u01c4-\u027f\u0386\u0388-\u03ff]*")
# Outside the blocks of Latin letters, accents and symbols. Listing all the other blocks would be slow to compile.
_PAST_LATIN = re.compile("[^\x00-\u036f\u1e00-\u1eff\u2000-\u2c7f]")
_MARK = re.compile(r"""\s*+(["']?)\s*+[#＃]{3}\s*+\1\s*""")
_DELETED_FROM_TRACKS = re.compile("[^A-Z0-9\u4e00-\u9fa5]")
_ESCAPE = re.compile(r'\\(["\\])')


def is_mark(text: str) -> bool:
    """Whether a text is the do-not-care mark as people type it: perhaps with blanks, in quotes or at full width."""
    return ("#" in text or "＃" in text) and _MARK.fullmatch(text) is not None


def typed_marks(texts: Texts) -> Mask:
    return texts.where(is_mark, among=texts.contains("#") | texts.contains("＃"))


def padded_marks(texts: Texts) -> Mask:
    """The mark in any spelling but the plain one, which alone the official scripts know."""
    return typed_marks(texts) & (texts != DONT_CARE)


def is_quoted(text: str) -> bool:
    """Whether the text stands between double quotes. A lone quote is part of the text."""
    text = text.strip()
    return len(text) >= 2 and text[0] == text[-1] == '"'


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquote(text: str) -> str:
    """The inverse of `quote`; a text without quotes stays as it is."""
    if not is_quoted(text):
        return text
    inner = text.strip()[1:-1]
    return _ESCAPE.sub(r"\1", inner) if "\\" in inner else inner


def portal_unquote(text: str) -> str:
    """The scoring scripts' own unquoting, whose two replacements one after the other can differ from `unquote`."""
    return text.strip()[1:-1].replace("\\\\", "\\").replace('\\"', '"') if is_quoted(text) else text


def trim_word(text: str) -> str:
    """A transcription as word spotting and the official lexicons rewrite it."""
    if text.endswith(("'s", "'S")):
        text = text[:-2]
    return text.strip("-").translate(_TO_SPACES).strip()


def track_answer(text: str) -> str:
    """The answer that the script for videos takes as right for a true track with this text, in upper case."""
    return _DELETED_FROM_TRACKS.sub("", text.upper())


def is_dictionary_word(word: str, min_length: int = 3) -> bool:
    return len(word) >= min_length and _LETTERS.fullmatch(word) is not None


def plain_number(value: float) -> int | float:
    """A whole number as an int, so that it is written without a decimal point."""
    return int(value) if float(value).is_integer() else value


def fixed_point(value: float) -> str:
    """A confidence with all its digits, a decimal point and no exponent, as the portal wants it."""
    text = repr(value)
    if "e" in text:
        from decimal import Decimal

        text = format(Decimal(text), "f")
    return text if "." in text else text + ".0"


def has_other_script(text: str) -> bool:
    """Whether it has a letter or a digit of another script than Latin."""
    return any(map(str.isalnum, _PAST_LATIN.findall(text)))


def alphanumerics(text: str) -> str:
    """The letters with their marks, and the digits, of any script."""
    return "".join(character for character in text if unicodedata.category(character)[0] in "LMN")
