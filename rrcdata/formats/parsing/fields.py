"""What follows the points on a line: a confidence, a script, a text."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from rrcdata.core.findings import Log
from rrcdata.core.labels import Role
from rrcdata.core.transcriptions import DONT_CARE, SCRIPTS
from rrcdata.formats.parsing.rows import NUMBER

Fields = Literal[
    "none",
    "text",
    "confidence",
    "confidence+text",
    "script+text",
    "confidence+script",
    "text+confidence",
    "script+text+confidence",
    "script",
    "flag",
]
_OTHER_SCRIPTS = "Bengali Devanagari Symbol Unknown English French German Italian Spanish Cyrillic Greek Hebrew Thai"
_SCRIPT_NAMES = {name.lower() for name in (*SCRIPTS, *_OTHER_SCRIPTS.split())}
_CONFIDENCE = re.compile(rf"\s*({NUMBER})\s*(?:,|$)", re.ASCII)
_LONE_CONFIDENCE = re.compile(r" ?-?[0-9]{1,9}\.[0-9]+")
_CLASS_NUMBER = re.compile(r" ?[0-9],\s*[^\d\s]")
_LONG_SHARE = re.compile(r"0\.\d\d+|1\.0+")
_LAST_NUMBER = re.compile(rf"\s*(?:{NUMBER}|0,\d+)\s*")
_DECIMAL_COMMA = re.compile(r"\s*\d+,\d+\s*")
_SHARE_WITH_COMMA = re.compile(r"\s*0,\d+\s*")
_PRICE = re.compile(r"\s*[01]\.\d\d\s*")
_SHORT_NUMBER = re.compile(r"\s*[01](?:\.\d{1,3})?\s*")
_BEFORE_A_WORD = re.compile(r"[^,]*,\s*[^\d\s]")
FLAGS = {"0": None, "1": DONT_CARE, DONT_CARE: DONT_CARE}  # and the text that each stands for
_SAMPLE = 5000  # lines that decide; the others are then held to what those showed


class Tail(NamedTuple):
    """The fields of one line."""

    confidence: float = math.nan
    script: str | None = None
    text: str | None = None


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


class FieldsError(ValueError):
    """A line does not have the fields that it should. The message is a finding's cause."""


def is_script(cell: str) -> bool:
    return cell.strip().lower() in _SCRIPT_NAMES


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
    sample = [rest or "" for rest in rests[:: len(rests) // _SAMPLE + 1]]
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
    log.add("fields-inferred", cause=f"the lines were read as fields={fields}")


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


def split_last_number(rest: str, separator: str) -> tuple[str, float] | None:
    """The text and the number after it, where a line ends in one. A tab will do, and before a share a blank."""
    for mark in (separator, "\t"):
        text, found, cell = rest.rstrip().rpartition(mark)
        if found and _LAST_NUMBER.fullmatch(cell):
            return text, float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    text, found, cell = rest.rstrip().rpartition(" ")
    return (text, float(cell)) if found and _LONG_SHARE.fullmatch(cell) else None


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
    """Of lines that all end in a number from 0 to 1. The truth needs more signs of it than results do."""
    set_off = all(separator in rest or "\t" in rest for rest, separator in zip(rests, separators, strict=True))
    several = len(rests) >= 3
    if role == "truth":
        return has_decimals and set_off and several
    written_as_decimals = has_decimals or all(rest.rstrip().endswith(".0") for rest in rests)
    return written_as_decimals and (set_off or several)


def _is_share(cell: str) -> bool:
    match = _CONFIDENCE.match(cell)
    return match is not None and 0 <= float(match[1]) <= 1


def split_fields(rest: str | None, fields: Fields, separator: str) -> Tail:
    """Raises FieldsError."""
    if fields.endswith("+confidence"):
        return _split_before_confidence(rest, fields, separator)
    if fields == "flag":
        return _split_flag(rest)
    has_text = fields.endswith("text")
    if separator != ",":
        rest = with_commas(rest, separator, _cells_before_text(fields))
    confidence = math.nan
    script = None
    if fields.startswith("confidence"):
        confidence, rest = _take_confidence(rest)
    if "script" in fields and rest != DONT_CARE:
        script, rest = _take_script(rest, text_follows=has_text)
    if has_text:
        return Tail(confidence, script, rest)
    if rest and rest.strip(" ,\t"):
        raise FieldsError(f"the line has more than fields={fields} allows")
    return Tail(confidence, script)


def _split_flag(rest: str | None) -> Tail:
    flag = (rest or "").strip()
    if flag not in FLAGS:
        raise FieldsError("no flag, 0 or 1, follows the points")
    return Tail(text=FLAGS[flag])


def _cells_before_text(fields: Fields) -> int:
    return sum(name != "text" for name in fields.split("+"))


def _split_before_confidence(rest: str | None, fields: Fields, separator: str) -> Tail:
    if "script" not in fields and rest and _LONE_CONFIDENCE.fullmatch(rest):  # the region has no text
        return Tail(float(rest))
    before, confidence = split_last_number(rest or "", separator) or ("", math.nan)
    if not math.isfinite(confidence):
        raise FieldsError("no confidence follows the text")
    tail = split_fields(before, "script+text" if "script" in fields else "text", separator)
    return Tail(confidence, tail.script, tail.text)


def _take_confidence(rest: str | None) -> tuple[float, str | None]:
    """The first cell, and what follows it."""
    cell, comma, following = (rest or "").partition(",")
    try:
        confidence = float(cell.strip())
    except ValueError:
        confidence = math.nan
    if not math.isfinite(confidence):
        raise FieldsError("no confidence follows the points")
    return confidence, following if comma else None


def _take_script(rest: str | None, *, text_follows: bool) -> tuple[str, str | None]:
    """The first cell, and what follows it."""
    cell, comma, following = (rest or "").partition(",")
    script = cell.strip()
    only_a_text = text_follows and not comma and not is_script(script)
    if not script or only_a_text:
        raise FieldsError("no script follows the points")
    return script, following if comma else None


def with_commas(rest: str | None, separator: str, cells: int) -> str | None:
    """The rest with its first cells, which are not text, set off by commas."""
    if rest is None or separator == "," or not cells:
        return rest
    if separator == " ":
        rest = rest.lstrip()
    first, *others = rest.split(separator, cells)
    number = _DECIMAL_COMMA if others else _SHARE_WITH_COMMA  # alone, 12,50 is as likely a text
    if number.fullmatch(first):
        first = first.replace(",", ".")
    return ",".join([first, *others])
