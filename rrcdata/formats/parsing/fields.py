"""What follows the points on a line: a confidence, a script, a text."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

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
]
_OTHER_SCRIPTS = "Bengali Devanagari Symbol Unknown English French German Italian Spanish Cyrillic Greek Hebrew Thai"
_SCRIPT_NAMES = {name.lower() for name in (*SCRIPTS, *_OTHER_SCRIPTS.split())}
_CONFIDENCE = re.compile(rf"\s*({NUMBER})\s*(?:,|$)", re.ASCII)
_CLASS_NUMBER = re.compile(r" ?[0-9],\s*[^\d\s]")
_LONG_SHARE = re.compile(r"0\.\d\d+|1\.0+")
_LAST_NUMBER = re.compile(rf"\s*(?:{NUMBER}|0,\d+)\s*")
_SAMPLE = 5000  # lines that decide; the others are then held to what those showed


def is_script(cell: str) -> bool:
    return cell.strip().lower() in _SCRIPT_NAMES


def has_scripts(rests: list[str]) -> bool:
    """Whether the first column is plainly scripts. A few odd lines must not turn all the others into texts."""
    named = sum("," in rest and is_script(rest.partition(",")[0]) for rest in rests)
    return 2 * named > len(rests) or (len(rests) > 2 and set(rests) == {"None"})


def has_class_numbers(rests: list[str]) -> bool:
    """One copy of MLT has a digit where the script belongs."""
    return len(rests) > 1 and all(map(_CLASS_NUMBER.match, rests))


def infer(rests: list[str | None], role: Role, *, named_as_truth: bool, usual: Fields, log: Log) -> Fields:
    """The fields of lines that end in `rests`, where the user did not name them."""
    if not any(rest and rest.strip() for rest in rests):
        return "none"
    sample, fields = [rest or "" for rest in rests[:: len(rests) // _SAMPLE + 1]], usual
    if _has_confidences(sample, role, named_as_truth):
        tails = [tail for rest in rests if (tail := (rest or "").partition(",")[2]).strip()]
        scripts = 2 * sum(map(is_script, tails)) > len(rests)
        fields = "confidence+script" if scripts else "confidence+text" if tails else "confidence"
    elif has_scripts(sample):
        fields = "script+text"
    if fields != usual:
        log.add("fields-inferred", cause=f"the lines were read as fields={fields}")
    elif fields == "script+text" and has_class_numbers(sample):
        log.add("fields-inferred", cause="the digit after the points was read as a script")
    return fields


def _has_confidences(rests: list[str], role: Role, named_as_truth: bool) -> bool:
    # Prices and house numbers are texts too, so the fewer the lines, the plainer they must be.
    if named_as_truth and len(rests) < 3:
        return False
    cells = [match[1] for match in map(_CONFIDENCE.match, rests) if match]
    values, decimals = list(map(float, cells)), sum(not cell.isdecimal() for cell in cells)
    shares = sum(0 <= value <= 1 for value in values)
    if shares == len(rests):
        return decimals > 0 or (role == "results" and len(cells) > 1)
    if len(rests) < 5 or named_as_truth:
        return False
    # The odd line out is then reported, instead of every confidence silently becoming part of a text.
    plain = shares if role == "truth" else sum(0 <= value <= 100 for value in values)
    return min(plain, 2 * decimals) >= 0.8 * len(rests)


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
    shares = sum(0 <= value <= 1 for value in values)
    decimals = sum(not value.is_integer() for value in values)
    set_off = all(separator in rest or "\t" in rest for rest, separator in zip(rests, separators, strict=True))
    if shares == len(rests) and role == "results":
        return (decimals > 0 or all(rest.rstrip().endswith(".0") for rest in rests)) and (set_off or len(rests) >= 3)
    if shares == len(rests):
        return decimals > 0 and set_off and len(rests) >= 3
    if role == "results" and 2 * sum(0 < value < 1 for value in values) > len(rests) >= 3:
        return True
    # The odd line out is then reported. After a mere blank, a number above 1 is as likely a price.
    plain = shares if " " in separators or role == "truth" else sum(0 <= value <= 100 for value in values)
    return len(rests) >= 5 and min(plain, 2 * decimals) >= 0.8 * len(rests)


def _is_share(cell: str) -> bool:
    match = _CONFIDENCE.match(cell)
    return match is not None and 0 <= float(match[1]) <= 1


def split_fields(rest: str | None, fields: Fields, separator: str) -> tuple[float, str | None, str | None]:
    """The confidence, script and text. Raises ValueError with the cause."""
    if fields.endswith("+confidence"):
        pair = split_last_number(rest or "", separator)
        if pair is None or not math.isfinite(pair[1]):
            raise ValueError("no confidence follows the text")
        _, named, text = split_fields(pair[0], "script+text" if "script" in fields else "text", separator)
        return pair[1], named, text
    rest = with_commas(rest, separator, len(fields.split("+")) - fields.endswith("text"))
    confidence, script = math.nan, None
    if fields.startswith("confidence"):
        cell, rest = _first_cell(rest)
        try:
            confidence = float(cell)
        except ValueError:
            confidence = math.nan
        if not math.isfinite(confidence):
            raise ValueError("no confidence follows the points")
    if "script" in fields and rest != DONT_CARE:
        script, rest = _first_cell(rest)
        if not script or (rest is None and fields == "script+text" and not is_script(script)):
            raise ValueError("no script follows the points")
    if not fields.endswith("text") and rest is not None:
        if rest.strip(" ,\t"):
            raise ValueError(f"the line has more than fields={fields} allows")
        rest = None
    return confidence, script, rest


def with_commas(rest: str | None, separator: str, cells: int) -> str | None:
    """The rest with its first cells, which are not text, set off by commas."""
    if rest is None or separator == "," or not cells:
        return rest
    *leading, last = (rest.lstrip() if separator == " " else rest).split(separator, cells)
    if leading:
        leading[0] = leading[0].replace(",", ".") if re.fullmatch(r"\s*\d+,\d+\s*", leading[0]) else leading[0]
    elif re.fullmatch(r"\s*0,\d+\s*", last):
        last = last.replace(",", ".")
    return ",".join([*leading, last])


def _first_cell(rest: str | None) -> tuple[str, str | None]:
    cell, comma, tail = (rest or "").partition(",")
    return cell.strip(), tail if comma else None
