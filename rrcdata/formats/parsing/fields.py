"""What follows the points on a line: a confidence, a script, a text."""

import math
import re
import unicodedata
from typing import Literal, NamedTuple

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
_LONE_CONFIDENCE = re.compile(r" ?-?[0-9]{1,9}\.[0-9]+")
_LONG_SHARE = re.compile(r"0\.\d\d+|1\.0+")
_LAST_NUMBER = re.compile(rf"\s*(?:{NUMBER}|0,\d+)\s*")
_DECIMAL_COMMA = re.compile(r"\s*\d+,\d+\s*")
_SHARE_WITH_COMMA = re.compile(r"\s*0,\d+\s*")
FLAGS = {"0": None, "1": DONT_CARE, DONT_CARE: DONT_CARE}  # and the text that each stands for


class Tail(NamedTuple):
    """The fields of one line."""

    confidence: float = math.nan
    script: str | None = None
    text: str | None = None


class FieldsError(ValueError):
    """A line does not have the fields that it should. The message is a finding's cause."""


def is_script(cell: str) -> bool:
    return cell.strip().lower() in _SCRIPT_NAMES


def split_last_number(rest: str, separator: str) -> tuple[str, float] | None:
    """The text and the number after it, where a line ends in one. A tab will do, and before a share a blank."""
    for mark in (separator, "\t"):
        text, found, cell = rest.rstrip().rpartition(mark)
        if found and _LAST_NUMBER.fullmatch(cell):
            return text, float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    text, found, cell = rest.rstrip().rpartition(" ")
    return (text, float(cell)) if found and _LONG_SHARE.fullmatch(cell) else None


def split_fields(rest: str | None, fields: Fields, separator: str) -> Tail:
    """Divide what follows the points of a line. A line that lacks a field or has too many raises FieldsError."""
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
