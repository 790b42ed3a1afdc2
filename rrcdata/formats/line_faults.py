"""Lines that parse, but whose text has swallowed something that is no text."""

import re
from collections.abc import Sequence

import numpy as np

from rrcdata.core.arrays import Mask, objects, where_text
from rrcdata.core.ids import PICTURE_SUFFIX
from rrcdata.core.text import is_quoted

JOINED = "a second record runs on from the text, as when lines are added to a file that has no final line end"
JOINED_CURE = "Put a line end between the two. If it all is one text, add the option fields=text to the format's name."
UNPAIRED = "the other texts stand in quotes, and this one has lost one of its own, or something follows it"

_NEXT = r"(?:[,;\t] ?-?[\d.]++)"
_GLUED = r"[^\s\d,.-][\d.-]++"  # a first coordinate, directly after a text
_OUTLINE_IN_TEXT = re.compile(rf"{_GLUED}{_NEXT}{{7}}|\d{_NEXT}{{7}}[,;\t]\D")
_BOX_IN_TEXT = re.compile(rf'"\ufeff?\d++(?:[, ]++\d++){{3}}[, ]++"|{_GLUED}{_NEXT}{{3}}[,;\t]\D')


def joined_lines(rests: Sequence[str | None], numbers: int | None) -> Mask:
    """Where what follows a line's points holds the points of another line. `numbers` is how many a line has."""
    inside = _BOX_IN_TEXT if numbers == 4 else _OUTLINE_IN_TEXT
    # Without texts, the last number of one line and the first of the next become one.
    bare = re.compile(rf"[\d.-]++{_NEXT}{{{(numbers or 8) - 2},}}")
    textless = numbers is not None and (numbers == 8 or 2 * rests.count(None) >= len(rests))
    return where_text(
        objects(rests), lambda rest: len(rest) > 4 and (inside.search(rest) or (textless and bare.fullmatch(rest)))
    )


def names_a_picture(text: str, separator: str) -> bool:
    """Whether the text of a crop holds another crop's file name and the separator after it."""
    return "." in text and re.search(rf"\S{PICTURE_SUFFIX}{re.escape(separator)}", text) is not None


def unpaired_quotes(texts: Sequence[str | None]) -> Mask:
    """Of the texts of one file, those with half a pair of quotes, where most have both. `12"` is an inch mark."""
    unpaired = np.zeros(len(texts), bool)
    quoted = [text is not None and is_quoted(text) for text in texts]
    sum_quoted = sum(quoted)
    if 2 * sum_quoted >= len(texts):
        for i in np.flatnonzero(np.logical_not(quoted)).tolist():
            text = (texts[i] or "").strip()
            unpaired[i] = len(text) > 1 and (text[0] == '"' or (text[-1] == '"' and text[-2].isalpha()))
            unpaired[i] &= 2 * sum_quoted > len(texts) or text.count('"') % 2 == 1
    return unpaired
