"""What the lists of word crops share: on each line a picture's name, its text, and perhaps a confidence."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrcdata.core.ahead import worked_ahead
from rrcdata.core.arrays import Ints
from rrcdata.core.columns import Texts
from rrcdata.core.ids import PICTURE_SUFFIX, is_picture
from rrcdata.core.labels import Labels, Pictures, Regions, Role
from rrcdata.core.name_columns import picture_ids
from rrcdata.core.transcriptions import fixed_point
from rrcdata.files.locating import search_for
from rrcdata.formats.parsing.field_inference import ends_in_confidences
from rrcdata.formats.parsing.fields import split_last_number
from rrcdata.formats.parsing.line_lists import Lines
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import starts_with_points

PICTURE_NAME = rf"[^\t]*?{PICTURE_SUFFIX}"
PLAIN_NAME = rf'[\w./~\x{{c0}}-\x{{167f}}\x{{3040}}-\x{{d7ff}}][^\s,;，|"]*{PICTURE_SUFFIX}'  # for a `PlainLine`
SHARE = r"[01](?:\.[0-9]+)?"
_DECIMAL_SHARE = re.compile(r" ?(?:0\.\d+|1\.0+|\d(?:\.\d+)?e-\d+)", re.IGNORECASE)


@dataclass(slots=True)
class NamedRow:
    """A line, cut after the picture's name."""

    line: int
    name: str
    separator: str
    rest: str


@dataclass(slots=True)
class Crop:
    line: int
    name: str
    text: str | None
    confidence: float | None = None
    script: str | None = None
    extra: str | None = None


def is_picture_name(cell: str) -> bool:
    return is_picture(cell.strip())


def file_name_of(name: str) -> str | None:
    """A name without an extension is only an id, and the picture's own name is found later."""
    return name if "." in name[-6:] else None


def is_rule(line: str) -> bool:
    """A line of dashes, as clovaai's log has round its header."""
    return len(line) >= 10 and not line.strip("-= ")


def lists_pictures_at_hand(file: FilePreview, pattern: re.Pattern[str]) -> bool:
    """Whether the lines start with the names of pictures, less their extensions. Any text has lines of that shape."""
    if file.is_json or not file.mostly(pattern.fullmatch):
        return False
    matches = list(filter(None, map(pattern.fullmatch, file.lines[:50])))
    if 2 * sum(starts_with_points(match[0]) for match in matches) >= len(matches):
        return False  # lines of points, for which nobody should wait for a search
    names = [match["name"] for match in matches]
    rows = [Pictures.of(len(names), id=names)]
    search = search_for(file.source, file.images, lambda: rows)
    return 2 * sum(bool(search.fitting(name)) for name in set(names)) > len(names)


def bare_title_test(file: FilePreview, pattern: re.Pattern[str]) -> Callable[[str], bool]:
    """For lists whose names have no extension. Where the others have digits, a name without any is a title's."""

    def has_digit(line: str) -> bool:
        match = pattern.fullmatch(line)
        return match is not None and any(map(str.isdigit, match["name"]))

    if file.mostly(has_digit):
        return lambda line: not has_digit(line)
    return lambda line: not pattern.fullmatch(line)


def crop_labels(crops: Sequence[Crop], file: str, role: Role = "truth") -> Labels:
    names = Texts.of(crop.name for crop in crops)
    lines = np.array([crop.line for crop in crops], np.int64)
    labels = listed_crops(lines, names, Texts.of(crop.text for crop in crops), file, role)
    return labels.with_pictures(file_name=list(map(file_name_of, names))).with_regions(
        confidence=[crop.confidence for crop in crops],
        script=[crop.script for crop in crops],
        extra=[crop.extra for crop in crops],
    )


def listed_crops(lines: Ints, names: Texts, texts: Texts, file: str, role: Role = "truth") -> Labels:
    count = len(lines)
    pictures = Pictures.of(count, id=picture_ids(names), file_name=names, kind="word", file=file, line=lines)
    return Labels(pictures, Regions.of(count, text=texts), np.arange(count + 1, dtype=np.int64), role)


class PlainLine(NamedTuple):
    """The form that nearly every line of a list has, and in which it means just what it says."""

    pattern: str  # of the whole line, in the syntax of `Texts.matches`
    separator: str  # the name ends at the first, and the text follows
    closing: str = ""  # what stands after the text
    unless: str = ""  # a pattern that the line must not hold

    def taken_from(self, lines: Lines, file: str, role: Role) -> tuple[Labels, Lines]:
        """The crops of the plain lines, and the other lines."""
        plain = lines.text.matches(f"^{self.pattern}$")
        if self.unless:
            plain &= ~lines.text.matches(self.unless)
        names, texts = lines.text[plain].cut(self.separator)
        if self.closing:
            texts, _ = texts.cut(self.closing, from_end=True)
        return listed_crops(lines.number[plain], names, texts, file, role), lines.where(~plain)


def crop_batches(
    batches: Iterable[Lines],
    plain: PlainLine | None,
    crops_of: Callable[[Lines], Iterable[Crop]],
    file: str,
    role: Role = "truth",
) -> Iterator[Labels]:
    """The plain lines are cut all at once. `crops_of` takes the others one by one, and reports their faults."""
    if plain is None:
        yield from (crop_labels(list(crops_of(lines)), file, role) for lines in batches)
        return
    for labels, others in worked_ahead(lambda lines: plain.taken_from(lines, file, role), batches, threads=2):
        if len(others):
            both = Labels.concat([labels, crop_labels(list(crops_of(others)), file, role)])
            yield both.take(np.argsort(both.pictures.line, kind="stable"))
        else:
            yield labels


def are_scored(rows: Sequence[NamedRow], role: Role) -> bool:
    """Whether the lines of a list end in a confidence."""
    if rows and all(_ends_in_a_share(row, alone=len(rows) == 1) for row in rows):
        return True
    return ends_in_confidences([row.rest for row in rows], [row.separator for row in rows], role)


def _ends_in_a_share(row: NamedRow, *, alone: bool) -> bool:
    """Whether a number from 0 to 1 follows the text. Where a blank sets it off, one line could be a price."""
    text, _, cell = row.rest.rstrip().rpartition(row.separator)
    if not text.strip() or (alone and row.separator == " "):
        return False
    return _DECIMAL_SHARE.fullmatch(cell) is not None


def split_confidence(
    cells: str, separator: str, unmistakable: re.Pattern[str], *, scored: bool
) -> tuple[str, float | None]:
    """A text and the confidence after it.

    `unmistakable` matches the two where one line alone shows them. In a `scored` list, any last number is a confidence.
    """
    if match := unmistakable.fullmatch(cells):
        return match[1], float(match[2])
    if scored and (pair := split_last_number(cells, separator)):
        return pair
    return cells, None


def confidence_cell(confidence: float | None, separator: str) -> str:
    """Spell a confidence as it is written after a text. Without one, nothing is written."""
    return "" if confidence is None else separator + fixed_point(confidence)


def crop_names(labels: Labels) -> list[str]:
    """For each region, the file name of its picture."""
    return labels.pictures.file_name[labels.owner].tolist()
