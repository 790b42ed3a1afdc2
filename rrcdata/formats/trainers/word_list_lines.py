"""Cutting the lines of a word list into a picture's name and the rest."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec

from rrcdata.core.findings import Log
from rrcdata.core.ids import PICTURE_SUFFIX
from rrcdata.formats.parsing.crop_lists import (
    PICTURE_NAME,
    NamedRow,
    bare_title_test,
    is_picture_name,
    is_rule,
    lists_pictures_at_hand,
)
from rrcdata.formats.parsing.line_lists import DataLines, NumberedLine
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, csv_text, starts_with_points

Order = Literal["name first", "label first", "id first"]
DECIDING_ROWS = 1000  # so many rows show how a list is laid out

_NAMED = re.compile(rf"\ufeff?({PICTURE_NAME})(?: *\t| )(.*)")
# Among names, one with an unusual extension or none.
_OTHER_NAME = re.compile(r"\ufeff?((?>[^\t]*?(?:\d|\.\w))[^\t]*+)\t(.*)")
_LMDB_KEY = re.compile(r"\ufeff?image-[0-9]{9}\t")
_SEVERAL = re.compile(r'\ufeff?(\[\s*"[^\t]*"\s*\])\t(.*)')  # PaddleOCR takes any one of these for the label
_BARE = re.compile(r"\ufeff?(?P<name>[^\t]+(?=\t)|[^\t ]+)[\t ](?P<rest>.*)")
# A name may hold blanks unless blanks are all that sets it off.
_LABEL_FIRST = [
    (separator, re.compile(rf"\ufeff?(.*){separator} *([^\t{separator}]+{PICTURE_SUFFIX})\s*")) for separator in "\t;, "
]
_CLOVAAI_TITLE = re.compile(r"image_path *\tpredicted_labels\b.*")


def has_names(preview: FilePreview) -> bool:
    return preview.mostly(lambda line: _is_named(line) or _CLOVAAI_TITLE.fullmatch(line))


def has_labels_first(preview: FilePreview) -> bool:
    """A list of nothing but paths with blanks in them has the same shape, but its would-be labels are folders."""
    if not preview.mostly(_ends_in_its_only_name):
        return False
    separator, pattern = _label_first_pattern(preview)
    labels = [match[1] for match in map(pattern.fullmatch, preview.lines[:50]) if match]
    if not preview.mostly(pattern.fullmatch):
        return False
    return separator != " " or (len(set(labels)) > 1 and not all(re.search(r"[/\\]", label) for label in labels))


def has_ids_of_pictures(preview: FilePreview) -> bool:
    """The keys of an LMDB, by which a recogniser names its answers, need no pictures at hand to be known."""
    return preview.mostly(_LMDB_KEY.match) or lists_pictures_at_hand(preview, _BARE)


def _ends_in_its_only_name(line: str) -> bool:
    if not is_picture_name(line) or starts_with_points(line):
        return False
    return re.search(rf"{PICTURE_SUFFIX}[\s,;]+\S", line) is None


def _is_named(line: str) -> bool:
    return bool(_NAMED.fullmatch(line) or _SEVERAL.fullmatch(line))


def _label_first_pattern(file: FilePreview) -> tuple[str, re.Pattern[str]]:
    """The first separator that stands directly before the name in every line, or else the blank."""
    lines = list(filter(is_picture_name, file.lines[:50]))
    for separator, pattern in _LABEL_FIRST:
        matches = list(map(pattern.fullmatch, lines))
        if all(matches) and (separator == "\t" or not all(" " in match[2] for match in matches if match)):
            return separator, pattern
    return _LABEL_FIRST[-1]


def order_of(file: FilePreview) -> Order:
    if has_labels_first(file):
        return "label first"
    if not any(map(_is_named, file.lines[:20])):
        return "id first"
    return "id first" if not has_names(file) and has_ids_of_pictures(file) else "name first"  # a text may name a file


def list_lines(file: FilePreview, order: Order, log: Log) -> DataLines:
    if order == "label first":
        return DataLines(file, log, lambda line: not is_picture_name(line))
    if order == "id first":
        return DataLines(file, log, bare_title_test(file, _BARE))
    is_log = any(map(_is_log_heading, file.lines[:2]))
    return DataLines(file, log, lambda line: not _is_named(line), _is_log_heading if is_log else None)


def _is_log_heading(line: str) -> bool:
    """clovaai's demo repeats these for every batch."""
    return is_rule(line) or _CLOVAAI_TITLE.fullmatch(line) is not None


def named_rows(lines: Iterable[NumberedLine], file: FilePreview, order: Order, log: Log) -> Iterator[NamedRow]:
    if order == "label first":
        yield from _label_first_rows(lines, file, log)
        return
    usual = _NAMED if order == "name first" else _BARE
    for number, line in lines:
        separator = "\t" if "\t" in line else " "
        several = _SEVERAL.fullmatch(line) if "[" in line[:2] else None
        match = several or usual.fullmatch(line) or _OTHER_NAME.fullmatch(line)
        if several and (names := _names_in(several[1])):
            yield from (NamedRow(number, name, separator, several[2].rstrip("\t")) for name in names)
        elif match and not several:
            yield NamedRow(number, match[1], separator, match[2].rstrip("\t"))  # without empty last columns
        else:
            bad_line(log, file.where, number, line, "the line is not a picture's path, a tab or a space, and a label")


def _names_in(listing: str) -> list[str]:
    try:
        return msgspec.json.decode(listing, type=list[str])
    except msgspec.DecodeError:
        return []


def _label_first_rows(lines: Iterable[NumberedLine], file: FilePreview, log: Log) -> Iterator[NamedRow]:
    separator, pattern = _label_first_pattern(file)
    for number, line in lines:
        if match := pattern.fullmatch(line):
            label = csv_text(match[1], separator, file.name) or match[1]
            yield NamedRow(number, match[2], "\t", label)
        else:
            bad_line(log, file.where, number, line, "the other lines end in a picture's path, and this one does not")


def are_indented(rows: list[NamedRow]) -> bool:
    """Whether more blanks follow every separator, or as many as bring all the texts under each other."""
    indents = [len(row.rest) - len(row.rest.lstrip(" \t")) for row in rows]
    if not any(indents):
        return False
    if all(indents):  # after a tab, a text or two may really start with a blank
        return len(rows) > 2 or all(row.separator == " " or row.rest[0] == "\t" for row in rows)
    starts = {len(row.name) + indent for row, indent in zip(rows, indents, strict=True)}
    return len(rows) > 2 and len(starts) == 1


def are_padded(texts: list[str], *, names_padded: bool) -> bool:
    """Whether blanks follow every text, or fill the shorter ones to one width."""
    filled = [text for text in texts if text.endswith(" ")]
    if len(filled) == len(texts) > 2:
        return True
    width = max(map(len, filled), default=0)
    to_one_width = bool(filled) and all(len(text) >= width for text in texts)
    return to_one_width and (names_padded or len(filled) > 2)
