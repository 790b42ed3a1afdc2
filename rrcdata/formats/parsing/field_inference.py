"""Which fields follow the points, judged by the lines themselves where the user has not named them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rrcdata.core.findings import Log
from rrcdata.core.labels import Role
from rrcdata.core.sampling import spread_sample
from rrcdata.core.transcriptions import SCRIPTS
from rrcdata.formats.parsing.fields import Fields, is_script, split_last_number
from rrcdata.formats.parsing.rows import NUMBER

_CONFIDENCE = re.compile(rf"\s*({NUMBER})\s*(?:,|$)", re.ASCII)
_CLASS_NUMBER = re.compile(r" ?[0-9],\s*[^\d\s]")
_PRICE = re.compile(r"\s*[01]\.\d\d\s*")
_SHORT_NUMBER = re.compile(r"\s*[01](?:\.\d{1,3})?\s*")
_BEFORE_A_WORD = re.compile(r"[^,]*,\s*[^\d\s]")
_SAMPLE = 5000  # lines that decide; the others are then held to what those showed


class Origin(NamedTuple):
    """What is known of some lines, besides what they hold."""

    role: Role
    named_as_truth: bool  # their files are called gt_
    given_as_truth: bool  # the user or the command says that they are

    @property
    def is_surely_truth(self) -> bool:
        return self.role == "truth" and (self.named_as_truth or self.given_as_truth)

    def are_prices(self, cells: Iterable[str]) -> bool:
        """Whether numbers that would pass for confidences are as likely texts."""
        return self.role == "truth" and self.named_as_truth and all(map(_PRICE.fullmatch, cells))


def has_scripts(rests: list[str]) -> bool:
    """Whether the first column is plainly scripts. A few odd lines must not turn all the others into texts."""
    named = sum("," in rest and is_script(rest.partition(",")[0]) for rest in rests)
    return 2 * named > len(rests) or _are_bare_scripts(rests)


def _are_bare_scripts(rests: list[str]) -> bool:
    """A sign may list some languages, but it names each once."""
    names = set(rests)
    return len(rests) > max(2, len(names)) and names.issubset(SCRIPTS)


def has_class_numbers(rests: list[str]) -> bool:
    """One copy of MLT has a digit where the script belongs."""
    return len(rests) > 1 and all(map(_CLASS_NUMBER.match, rests))


def infer(rests: Sequence[str | None], origin: Origin, *, usual: Fields, log: Log) -> Fields:
    """The fields of lines that end in `rests`, where the user did not name them. Commas set off their first cells."""
    if not any(rest and rest.strip() for rest in rests):
        return "none"
    sample = [rest or "" for rest in spread_sample(rests, _SAMPLE)]
    fields = usual
    if usual == "script+text" and origin.role == "truth" and has_class_numbers(sample):
        log.add("fields-inferred", cause="the digit after the points was read as a script")
    elif _starts_with_confidences(sample, origin):
        fields = _confidence_and_what_follows(rests)
    elif has_scripts(sample):
        fields = "script+text"
    if fields != usual:
        report_inferred(fields, log)
    return fields


def report_inferred(fields: str, log: Log) -> None:
    log.add("fields-inferred", cause=f"{_spelled_out(fields)} (fields={fields})")


def _spelled_out(fields: str) -> str:
    if fields == "none":
        return "the lines were taken to have nothing after the points"
    return f"each line was taken to have a {fields.replace('+', ' and then a ')}"


def _confidence_and_what_follows(rests: Sequence[str | None]) -> Fields:
    following = [rest.partition(",")[2] for rest in rests if rest]
    if not any(map(str.strip, following)):
        return "confidence"
    return "confidence+script" if 2 * sum(map(is_script, following)) > len(rests) else "confidence+text"


class _Census(NamedTuple):
    """How many of some lines have a number of each kind where a confidence would be."""

    lines: int
    shares: int
    percentages: int
    decimals: int

    @staticmethod
    def of(values: list[float], *, lines: int, decimals: int) -> "_Census":
        shares = sum(0 <= value <= 1 for value in values)
        percentages = sum(0 <= value <= 100 for value in values)
        return _Census(lines, shares, percentages, decimals)

    def nearly_all_confidences(self, *, or_percentages: bool) -> bool:
        """The odd line out is then reported, instead of every confidence silently becoming part of a text."""
        plausible = self.percentages if or_percentages else self.shares
        return self.lines >= 5 and min(plausible, 2 * self.decimals) >= 0.8 * self.lines


def _starts_with_confidences(rests: list[str], origin: Origin) -> bool:
    # Prices and house numbers are texts too, so the fewer the lines, the plainer they must be.
    results = origin.role == "results"
    if origin.named_as_truth and (len(rests) < 3 or (not results and all(map(_SHORT_NUMBER.fullmatch, rests)))):
        return False
    cells = [match[1] for match in map(_CONFIDENCE.match, rests) if match]
    if origin.are_prices(cells):
        return False
    decimals = sum(not cell.isdecimal() for cell in cells)
    census = _Census.of(list(map(float, cells)), lines=len(rests), decimals=decimals)
    if census.shares == len(rests):
        all_certain = set(cells) == {"1"} and not origin.is_surely_truth
        return decimals > 0 or ((results or all_certain) and len(rests) > 1)
    if origin.named_as_truth:
        return False
    if results and census.percentages == len(rests) and _are_before_texts(rests, decimals):
        return True
    return census.nearly_all_confidences(or_percentages=results)


def _are_before_texts(rests: list[str], decimals: int) -> bool:
    """Whether the numbers that these start with are a column. A whole one may be half of a text such as 12,50."""
    if not all("," in rest for rest in rests):
        return False
    before_words = sum(_BEFORE_A_WORD.match(rest) is not None for rest in rests)
    return decimals == len(rests) or (before_words == len(rests) and (decimals > 0 or len(rests) >= 3))


def ends_in_confidences(rests: Sequence[str], separators: Sequence[str], role: Role) -> bool:
    """Whether the lines are a text and then a confidence, as most engines print their results."""
    pairs = list(filter(None, map(split_last_number, rests, separators)))
    if not pairs or all(_is_share(text) for text, _ in pairs):  # then the confidence comes first
        return False
    values = [value for _, value in pairs]
    census = _Census.of(values, lines=len(rests), decimals=sum(not value.is_integer() for value in values))
    if census.shares == len(rests):
        return _shares_are_confidences(rests, separators, role, has_decimals=census.decimals > 0)
    if role == "results" and 2 * sum(0 < value < 1 for value in values) > len(rests) >= 3:
        return True
    # After a mere blank, a number above 1 is as likely a price.
    return census.nearly_all_confidences(or_percentages=role == "results" and " " not in separators)


def _shares_are_confidences(rests: Sequence[str], separators: Sequence[str], role: Role, *, has_decimals: bool) -> bool:
    """Judge lines that all end in a number from 0 to 1. The truth needs more signs of a confidence than results."""
    set_off = all(separator in rest or "\t" in rest for rest, separator in zip(rests, separators, strict=True))
    several = len(rests) >= 3
    if role == "truth":
        return has_decimals and set_off and several
    written_as_decimals = has_decimals or all(rest.rstrip().endswith(".0") for rest in rests)
    return written_as_decimals and (set_off or several)


def _is_share(cell: str) -> bool:
    match = _CONFIDENCE.match(cell)
    return match is not None and 0 <= float(match[1]) <= 1
