"""Lines that parse, but whose text has swallowed something that is no text."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.columns import Texts
from rrcdata.core.ids import PICTURE_SUFFIX
from rrcdata.core.sampling import spread_sample
from rrcdata.core.transcriptions import is_mark, is_quoted

JOINED = "a second record runs on from the text, as when lines are added to a file that has no final line end"
JOINED_CURE = "Put a line end between the two. If it all is one text, add the option fields=text to the format's name."
UNPAIRED = "the other texts stand in quotes, and this one has lost one of its own, or something follows it"
UNPAIRED_CURE = 'Correct it. If the quote is part of the text, write it as \\" between two others.'
FURTHER_COLUMN = "every line has a further column after its text"
FURTHER_COLUMN_CURE = (
    "Remove that column, or add an option to the format's name: fields=text+confidence if it is a confidence, "
    "fields=text if it is part of the texts."
)

_NEXT = r"(?:[,;\t] ?-?[\d.]++)"
_OUTLINE_IN_TEXT = re.compile(rf"(?<![\d.])[\d.]++{_NEXT}{{7}}")
_BOX_IN_TEXT = re.compile(rf'"\s*\ufeff?\d++(?:[, ]++\d++){{3}}[, ]++"|(?<![\d.])[\d.]++{_NEXT}{{3}}(?=[,;\t])')
_WELL_QUOTED = re.compile(r'\s*"(?:[^"\\]|\\.)*+"\s*')
_AFTER_QUOTES = re.compile(rf"{_WELL_QUOTED.pattern}[,;\t]\s*\S")
_LAST_CELL = re.compile(r",(?:\w[\w.-]*| ?-?[\d.]+%?)\s*$")
_LAST_SPACED_CELL = re.compile(r", ([^\W\d][\w.-]*)\s*$")
_DIGIT_GROUP = re.compile(r"\d, ?\d+\s*$")


def joined_lines(rests: Texts, numbers: int | None, *, textless: bool) -> Mask:
    """Where what follows a line's points holds the points of another line.

    `numbers` is how many a line has, and `textless` says that most lines of the source end with them.
    """
    has_cells = rests.contains(",") | rests.contains(";") | rests.contains("\t") | rests.contains('"')
    joined = rests.where(_holds_a_box if numbers == 4 else holds_an_outline, among=has_cells)
    # Without texts, the last number of one line and the first of the next become one. Three numbers may be a text.
    if numbers == 8 or (numbers == 4 and textless):
        bare_numbers = re.compile(rf"[\d.-]++{_NEXT}{{{numbers - 2},}}")
        joined |= rests.where(bare_numbers.fullmatch, among=has_cells)
    return joined


def _holds_a_box(rest: str) -> bool:
    match = _BOX_IN_TEXT.search(rest)
    if match is None or _WELL_QUOTED.fullmatch(rest):
        return False
    if match[0][0] == '"':
        return True
    cells = re.findall(r"\d+", match[0])
    set_off = not rest[: match.start()][-1:].isalpha()
    return not (_is_listing(cells) and (set_off or float(cells[-1]) - float(cells[0]) < 5))


def holds_an_outline(rest: str) -> bool:
    match = _OUTLINE_IN_TEXT.search(rest)
    return match is not None and not _is_listing(re.findall(r"\d+", match[0]))


def _is_listing(cells: list[str]) -> bool:
    """Rooms and routes are listed in rising order, and points go to and fro."""
    return all(earlier < later for earlier, later in pairwise(map(float, cells)))


def names_a_picture(text: str, separator: str) -> bool:
    """Whether the text of a crop holds another crop's file name and the separator after it."""
    return "." in text and re.search(rf"\S{PICTURE_SUFFIX}{re.escape(separator)}", text) is not None


def has_further_column(texts: Sequence[str | None], separator: str) -> bool:
    """Whether every text ends in another cell, such as a writer or a class. A few texts may have commas by chance."""
    endings = []
    for text in texts:
        if text and _ends_in_a_cell(text, separator):
            endings.append(text[-100:])
        elif not (text and is_mark(text)):
            return False
    return len(endings) >= 3 and not all(map(_DIGIT_GROUP.search, endings))


def has_further_spaced_column(texts: Sequence[str | None], *, spaced: bool) -> bool:
    """The same for a cell after a comma and a blank, which texts have too.

    It is a column if the numbers are `spaced` like that, or if the same few words come again and again.
    """
    cells = []
    for text in texts:
        if text and not is_quoted(text) and (match := _LAST_SPACED_CELL.search(text[-100:])):
            cells.append(match[1])
        elif not (text and is_mark(text)):
            return False
    return len(cells) >= 3 and (spaced or 2 * len(set(cells)) <= len(cells))


def _ends_in_a_cell(text: str, separator: str) -> bool:
    if _AFTER_QUOTES.match(text):
        return True
    if is_quoted(text):
        return False
    if separator == ",":
        return "\t" in text.strip() or _LAST_CELL.search(text[-100:]) is not None
    return separator != " " and separator in text


def mostly_quoted(texts: Sequence[str | None]) -> bool:
    sample = spread_sample(texts, 1000)
    return 2 * sum(is_quoted(text or "") for text in sample) > len(sample)


def unpaired_quotes(texts: Sequence[str | None], *, usual: bool) -> Mask:
    """Of the texts of one file, those with half a pair of quotes, where most have both. `12"` is an inch mark.

    `usual` says that the source has quotes, which settles it for a file of one line.
    """
    quoted = sum(is_quoted(text) for text in texts if text)
    if 2 * quoted < len(texts) and not (usual and len(texts) == 1):
        return np.zeros(len(texts), bool)
    outnumbered = 2 * quoted > len(texts)
    return np.array([has_half_a_pair(text or "", outnumbered=outnumbered) for text in texts], bool)


def has_half_a_pair(text: str, *, outnumbered: bool) -> bool:
    """`outnumbered` says that more than half of the other texts have both quotes."""
    text = text.strip()
    if len(text) < 2 or is_quoted(text):
        return False
    opens = text[0] == '"'
    closes = text[-1] == '"' and not text[-2].isdigit()
    return (opens or closes) and (outnumbered or text.count('"') % 2 == 1)
