"""Words with their counts, as frequency lists spell them."""

import re
from collections.abc import Callable
from itertools import pairwise
from math import isclose
from typing import NamedTuple

from rrcdata.core.findings import Place, refusal
from rrcdata.core.sampling import spread_sample

_COUNT = r"-?\d++(?:[.,]\d++)*+(?:[eE][-+]?\d+)?%?"
COUNT = re.compile(rf"{_COUNT}|\d{{1,3}}(?:\s\d{{3}})+")
# Perhaps after a rank, and before further figures or, in jieba's dictionaries, the part of speech.
_COUNT_LAST = re.compile(
    r"(?:\d+[.)]? +)?(?P<word>.{1,200}?)(?<![\s:|=,])(?P<gap>[\s:|=]++\(?)"
    rf"(?P<count>{_COUNT})\)?(?: +{_COUNT}){{0,5}}(?: [a-z]{{1,4}})?"
)
_COUNT_FIRST = re.compile(rf"(?P<count>{_COUNT})(?P<gap>[.)]? +)(?P<word>\S.*)")
TOTAL = re.compile(
    r"(?i)((grand|sub)? ?tota[al]\w?\w?|sum\w{0,2}|somm[ae]|gesamt\w*|all|итого|всего|合计|总计|合計|總計|합계)\b.*"
)


class Word(NamedTuple):
    text: str
    frequency: float | None = None


def mostly(test: Callable[[str], object], lines: list[str]) -> bool:
    """Whether nine in ten of a sample pass."""
    sample = spread_sample(lines, 200)
    passing = sum(1 for line in sample if test(line))
    return bool(sample) and 10 * passing >= 9 * len(sample)


def has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def count_of(cell: str) -> float:
    """Of 5,120 or 5.120.000 as well as of 0,5."""
    number = "".join(cell.rstrip("%").split())
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", number):
        return float(number.replace(",", ""))
    if number.count(".") + number.count(",") > 1:
        return float(re.sub("[.,]", "", number))
    return float(number.replace(",", "."))


def with_counts(words: list[str], counts: list[float]) -> list[Word]:
    """Numbers that rise line by line are ranks or indices, and the order of the lines says as much."""
    if _ends_in_a_total(words, counts):
        words = words[:-1]
        counts = counts[:-1]
    if all(later == earlier + 1 for earlier, later in pairwise(counts)):
        return [Word(word) for word in words if word]
    return [Word(word, count) for word, count in zip(words, counts, strict=True) if word]


def _ends_in_a_total(words: list[str], counts: list[float]) -> bool:
    """TOTAL is also a word, and 5 = 3 + 2 may be chance, so it takes both the name and the sum."""
    if len(counts) < 3 or TOTAL.fullmatch(words[-1]) is None:
        return False
    return isclose(counts[-1], sum(counts[:-1]), rel_tol=0.01)  # shares are rounded


def counted_words(lines: list[str], where: str) -> list[Word]:
    """Words with a count after or before them; none if the lines are not of that kind."""
    return _words_by(_COUNT_LAST, lines, where) or _words_by(_COUNT_FIRST, lines, where)


def _words_by(pattern: re.Pattern[str], lines: list[str], where: str) -> list[Word]:
    if not mostly(pattern.fullmatch, lines[1:]):  # the first may be a header
        return []
    matches = list(filter(None, map(pattern.fullmatch, lines)))
    words = [match["word"] for match in matches]
    counts = [count_of(match["count"]) for match in matches]
    if not _is_vocabulary(words):
        return []
    if matches[-1]["gap"] == " " and lines != sorted(lines) and _may_be_names(words, counts):
        cause = "the numbers may be counts, or part of names such as Boeing 747"
        cure = "Put a tab between each word and its count, or put each name in double quotes."
        raise refusal("bad-file", Place(where, detail=lines[-1][:70]), cause=cause, cure=cure)
    uncounted = [Word(line, 0) for line in lines[1:] if not pattern.fullmatch(line)]
    return with_counts(words, counts) + uncounted


def _is_vocabulary(words: list[str]) -> bool:
    """A list of rooms or gates repeats its words, and a frequency list does not."""
    return len(words) > 1 and 10 * len(set(words)) >= 9 * len(words) and any(map(has_letter, words))


def _may_be_names(words: list[str], counts: list[float]) -> bool:
    return mostly(str.istitle, words) and counts not in (sorted(counts), sorted(counts, reverse=True))
