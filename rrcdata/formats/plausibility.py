"""Whether what was read looks like transcriptions. Many files have the shape of a format and mean something else."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from rrcdata.core.findings import Log, excerpt
from rrcdata.core.ids import PICTURE_SUFFIX, base_name
from rrcdata.core.labels import Labels
from rrcdata.formats.generic import table_names
from rrcdata.formats.parsing.rows import NUMBER

SAMPLE = 2000  # the first pictures of a source, and of those the first texts, decide
_NEARLY_ALL = 0.9
# No key or header names the texts of these, so any column may have been taken for them.
_TOLD_BY_SHAPE = ("ic13", "ic15", "mlt", "polygons", "words", "word-list")
_WITHOUT_QUOTING = ("word-list",)  # in ic15 and its kin, the portal's scripts define quotes as text

_FOUR_NUMBERS = rf"[\[(]*({NUMBER}(?:[,;\t ]+{NUMBER}){{3}})[\])]*"
_BOX = re.compile(rf"\s*{_FOUR_NUMBERS}(?:[,;\s].*)?|[^,;\t]*[,;\s] ?{_FOUR_NUMBERS}\s*")  # and perhaps a text
_INTEGERS = re.compile(r"[\s\[(]*\d+(?:[, ]+\d+){2,}[\s\])]*", re.ASCII)
_MANY_INTEGERS = re.compile(r"\D*\d+(?:\D+\d+){5,}\D*")  # more than a box and a class
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[, ]\d{2,3})*[, ]\d{3}|[1-9]\d{0,2}(?: \d{3})+,\d\d")
_PADDED_GROUP = re.compile(r"(?<![\w.])0\d")
_LONG_GROUPS = re.compile(r"\d{4,}(?: \d{4,})+")
_MJSYNTH = re.compile(r"\d+_(.+)_(\d+)\.\w+")
_STRUCTURE = re.compile(r"""\s*(?:[\[({]\s*[ub]?["'\[({].*["'\])}\d]\s*[\])}]|b'.*'|\[\])\s*""", re.DOTALL)
_FILE = re.compile(rf"\S+(?:{PICTURE_SUFFIX}|\.txt|\.xml|\.json)\s*")
_SEPARATOR_FIRST = re.compile(r"(?:\s*(?:[,;|\t]|[:=] |-+>| - )\s*|- ).*\w.*")
_SEPARATOR_LAST = re.compile(r"(?>.*?\w).*[,;|\t]\s*")
_IN_QUOTES = re.compile(r"""\s*(?:'.*'|“.*”|‘.*’|`.*`)\s*""")
_IN_DOUBLE_QUOTES = re.compile(r'\s*".*"\s*')
_ROW_NUMBER = re.compile(r"(\d+)[,; ]")


class _Sample(NamedTuple):
    """The first texts of a source. The lists run side by side."""

    texts: list[str]
    names: list[str]  # of their pictures
    positions: list[int]  # within their pictures
    of_crops: bool

    def share(self, test: Callable[[str], object]) -> float:
        return len(list(filter(test, self.texts))) / len(self.texts)

    def nearly_all(self, test: Callable[[str], object]) -> bool:
        """A scene may well show one odd text, while a list of crops has nothing else to go by."""
        return (self.of_crops or len(self.texts) > 2) and self.share(test) >= _NEARLY_ALL


class _Doubt(NamedTuple):
    cause: str
    cure: str


_Rule = Callable[[_Sample], _Doubt | None]


def with_plausible_texts(batches: Iterable[Labels], format: str, log: Log) -> Iterator[Labels]:
    """The same batches, after an error in the log if their format was probably mistaken."""
    remaining = iter(batches)
    first: list[Labels] = []
    sample: list[Labels] = []
    wanted = SAMPLE
    for batch in remaining:
        first.append(batch)
        sample.append(batch.part(0, min(wanted, len(batch.pictures))))
        wanted -= len(sample[-1].pictures)
        if not wanted:
            break
    if sample:
        _judge(Labels.concat(sample), format, log)
    return chain(first, remaining)


def _judge(labels: Labels, format: str, log: Log) -> None:
    index = np.flatnonzero(labels.regions.text.lengths() > 0)[:SAMPLE]
    if not len(index):
        return
    owners = labels.owner[index]
    pictures = labels.pictures
    sample = _Sample(
        texts=labels.regions.text[index].tolist(),
        names=pictures.file_name.or_else(pictures.id)[owners].tolist(),
        positions=(index - labels.offsets[owners]).tolist(),
        of_crops=pictures.kind[int(owners[0])] == "word",
    )
    for rule in _rules(format):
        if doubt := rule(sample):
            place = labels.region_place(int(index[0]), excerpt(sample.texts[0]))
            cure = f"{doubt.cure} If the texts are right as they are, say so with --from {format}."
            log.add("implausible", place, cause=f"read as {format}, {doubt.cause}", cure=cure)
            return


def _boxes(sample: _Sample) -> _Doubt | None:
    if not sample.of_crops or not sample.nearly_all(_BOX.fullmatch):
        return None
    if _are_spaced_numbers([match[1] or match[2] for match in map(_BOX.fullmatch, sample.texts) if match]):
        return None
    if sample.share(_MANY_INTEGERS.fullmatch) > 0.5 and (doubt := _indices(sample)):
        return doubt
    return _Doubt(
        "four numbers follow every name, which may be two corners, or a corner and a size",
        "Add a header that says which, such as image,xmin,ymin,xmax,ymax,text or image,left,top,width,height,text.",
    )


def _are_spaced_numbers(texts: list[str]) -> bool:
    """Dates, telephone and card numbers have groups that no list of positions or coordinates has."""
    padded = sum(_PADDED_GROUP.search(text) is not None for text in texts)
    return 10 * padded >= len(texts) or all(map(_LONG_GROUPS.fullmatch, texts))


def _mjsynth(sample: _Sample) -> _Doubt | None:
    matches = [_MJSYNTH.fullmatch(base_name(name)) for name in sample.names]
    words = [match[1] for match, text in zip(matches, sample.texts, strict=True) if match and match[2] == text]
    if len(words) < _NEARLY_ALL * len(matches) or all(map(str.isdecimal, words)):
        return None
    return _Doubt(
        "the texts are the numbers that end the names, which in MJSynth's lists are lines of its lexicon",
        "If the word is the middle of each name, use --from mjsynth.",
    )


def _counters(sample: _Sample) -> _Doubt | None:
    if len(sample.texts) < 5:
        return None
    numberings = [sample.positions, list(range(len(sample.texts)))]
    if not any(_counts_along(sample.texts, numbers) for numbers in numberings if max(numbers) > 1):
        return None
    return _Doubt("the texts count up like row numbers", "Put the transcriptions in that column.")


def _counts_along(cells: list[str], numbers: list[int]) -> bool:
    """Whether nearly all the cells spell these numbers, counted from 0 or from 1."""
    agreeing = (
        sum(cell == str(number + start) for cell, number in zip(cells, numbers, strict=True)) for start in (0, 1)
    )
    return max(agreeing) >= _NEARLY_ALL * len(cells)


def _numbered_names(sample: _Sample) -> _Doubt | None:
    matches = list(filter(None, map(_ROW_NUMBER.match, sample.names)))
    if not sample.of_crops or len(matches) < len(sample.names):
        return None
    numbers = [match[1] for match in matches]
    counts_up = len(numbers) > 2 and _counts_along(numbers, list(range(len(numbers))))
    if not counts_up and any(match[0].endswith(" ") for match in matches):
        return None
    return _Doubt(
        f"a row number is part of every picture's name, as in {excerpt(sample.names[0])}",
        "Remove that column, or add a header such as row,image,text.",
    )


def _header(sample: _Sample) -> _Doubt | None:
    name = table_names.key(sample.names[0])
    text = table_names.key(sample.texts[0])
    if name not in table_names.IMAGE + table_names.CROP_ID or text not in table_names.ANY_TEXT:
        return None
    return _Doubt("the first crop is a header", "Remove that line.") if sample.of_crops else None


def _edges(sample: _Sample) -> _Doubt | None:
    count = len(sample.texts)
    at_start = count > 1 and sample.share(_SEPARATOR_FIRST.fullmatch) > 0.5
    at_end = count > 3 and sample.share(_SEPARATOR_LAST.fullmatch) > 0.8  # lines of prose do end in commas
    if at_start or at_end:
        cure = "Leave one separator before each text and none after it, or add a header that names the columns."
        return _Doubt(f"a separator is left at the {'start' if at_start else 'end'} of most texts", cure)
    return _quotes(sample, _IN_QUOTES)


def _double_quotes(sample: _Sample) -> _Doubt | None:
    return _quotes(sample, _IN_DOUBLE_QUOTES)


def _quotes(sample: _Sample, pattern: re.Pattern[str]) -> _Doubt | None:
    if len(sample.texts) < 3 or sample.share(pattern.fullmatch) < 0.8:
        return None
    return _Doubt("most texts stand in quotes, which this format takes as part of them", "Remove the quotes.")


def _file_names(sample: _Sample) -> _Doubt | None:
    if not sample.of_crops or not sample.nearly_all(_FILE.fullmatch):
        return None
    return _Doubt("the texts are names of files, so this only lists the labels", "Name the label files themselves.")


def _indices(sample: _Sample) -> _Doubt | None:
    if not sample.nearly_all(_INTEGERS.fullmatch) or sample.share(_THOUSANDS.fullmatch) >= _NEARLY_ALL:
        return None
    if _are_spaced_numbers(sample.texts):
        return None
    return _Doubt(
        "the texts are lists of numbers, such as positions in a table of characters, or boxes",
        "Replace the positions by their characters.",
    )


def _structures(sample: _Sample) -> _Doubt | None:
    if not sample.nearly_all(_STRUCTURE.fullmatch) or set(sample.texts) == {"[]"}:
        return None
    return _Doubt(
        "the texts are lists, tuples or objects as a program prints them",
        "Write the text alone, with a confidence in a column of its own.",
    )


def _rules(format: str) -> list[_Rule]:
    rules: list[_Rule] = [_header, _indices, _structures]
    if format in _TOLD_BY_SHAPE:
        rules = [_boxes, _mjsynth, _counters, _numbered_names, _edges, _file_names, *rules]
    return [*rules, _double_quotes] if format in _WITHOUT_QUOTING else rules
