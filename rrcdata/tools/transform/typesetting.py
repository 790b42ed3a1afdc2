"""How texts lie on a sign: the room that they take, the order of their words, and the spaces between those."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from rrcdata.core.arrays import Floats
from rrcdata.core.scripts import script_of
from rrcdata.geometry.bands import Band, is_sound, pieces, rectangle_along, rounded_like

# In ems, as in a plain typeface. Other capitals, small letters and digits have the widths below.
_WIDTHS = {
    **dict.fromkeys("ijlI.,:;'!|\u2018\u2019\u00b7", 0.27),
    **dict.fromkeys('ftr()[]{}/\\-"*', 0.36),
    **dict.fromkeys("mwMW%@\u2014", 0.85),
}
_CAPITAL = 0.68
_OTHER = 0.54
_SPACE = 0.33
_TALL = 1.5  # height over length, as for crops
_VERY_TALL = 3.0


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


@cache
def width_of(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if is_wide(character):
        return 1.0
    if character.isspace():
        return _SPACE
    plain = unicodedata.normalize("NFD", character)[0]
    return _WIDTHS.get(plain, _CAPITAL if plain.isupper() else _OTHER)


def tallest(text: str | None) -> float:
    """The height over the length from which an outline with this text must be read along its height."""
    if text is None:
        return _VERY_TALL
    text = text.strip()
    if len(text) < 2:
        return float("inf")
    is_long = sum(map(width_of, text)) >= 1.4 or len(text.split()) > 1
    return _TALL if is_long else _VERY_TALL


def is_punctuation(text: str) -> bool:
    return not any(map(str.isalnum, text))


def other_order(words: Sequence[str]) -> list[int]:
    """From words as they are read, their positions from left to right; and the other way round.

    The direction that most of the letters have is the line's. A run of words of the other direction keeps its own.
    """
    directions = list(map(_direction, words))
    if "R" not in directions:
        return list(range(len(words)))
    letters = "".join(direction * len(word) for word, direction in zip(words, directions, strict=True))
    if letters.count("R") >= letters.count("L"):
        return [position for run in reversed(_runs(directions, "L[LN0]*L0*|L0*")) for position in run]
    return [position for run in _runs(directions, "R[RN0]*R") for position in reversed(run)]


def _direction(word: str) -> str:
    """L or R by its first letter, 0 for a number, and N for neither."""
    classes = list(map(unicodedata.bidirectional, word))
    strong = next((name for name in classes if name in ("L", "R", "AL")), None)
    if strong:
        return "L" if strong == "L" else "R"
    return "0" if "EN" in classes else "N"


def _runs(directions: list[str], pattern: str) -> list[range]:
    """The positions that the pattern finds together, and each of the others alone."""
    return [range(*match.span()) for match in re.finditer(f"{pattern}|.", "".join(directions))]


def as_line(words: Sequence[str]) -> str:
    """With spaces between the words, except in Chinese and Japanese."""
    words = [word.strip() for word in words if word.strip()]
    pieces = words[:1]
    for last, word in pairwise(words):
        space = "" if _is_unspaced(last[-1]) and _is_unspaced(word[0]) else " "
        pieces.append(space + word)
    return "".join(pieces)


def as_read(lying: Sequence[str]) -> str:
    """The text of a line, from its words as they lie."""
    return as_line([lying[position] for position in other_order(lying)])


def _is_unspaced(character: str) -> bool:
    script = script_of(character)
    if script:
        return script in ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "BOPOMOFO")
    return is_wide(character) and unicodedata.category(character)[0] in "PNM"


def word_outlines(band: Band, text: str, ring: Floats) -> list[Floats]:
    """An estimate for each word of a line, in the order of its text. `ring` is the outline that gave the band.

    An outline too ragged to have a top and a bottom is cut like the rectangle round it.
    """
    spans = _word_spans(text)
    rings = [rounded_like(piece.ring(), ring) for piece in pieces(band, spans)]
    if all(map(is_sound, rings)):
        return rings
    return [rounded_like(piece.ring(), ring) for piece in pieces(rectangle_along([band], ring), spans)]


def _word_spans(text: str) -> list[tuple[float, float]]:
    """For each word, the shares of the line's length at which it starts and stops, counted from the left."""
    words = text.split()
    # Several blanks are seldom as wide as they are typed.
    gaps = [max(map(width_of, blanks)) or _SPACE for blanks in re.findall(r"\s+", text.strip())]
    spans = {}
    position = 0.0
    order = other_order(words)
    for word, following in zip(order, [*order[1:], None], strict=True):
        width = sum(map(width_of, words[word])) or _OTHER
        spans[word] = (position, position + width)
        position += width if following is None else width + gaps[min(word, following)]
    return [(spans[word][0] / position, spans[word][1] / position) for word in range(len(words))]
