"""What follows the points on a line: a confidence, a script, a text."""

import math
import re
from collections.abc import Iterator
from typing import Literal

from rrcdata.core.findings import Log
from rrcdata.core.labels import Role
from rrcdata.core.text import SCRIPTS
from rrcdata.formats.rows import NUMBER

Fields = Literal["none", "text", "confidence", "confidence+text", "script+text", "confidence+script"]
_SCRIPT_NAMES = {name.lower() for name in (*SCRIPTS, "Bengali", "Devanagari", "Symbol", "Unknown")}
_CONFIDENCE = re.compile(rf"\s*({NUMBER})\s*(?:,|$)")
_CLASS_NUMBER = re.compile(r" ?\d{1,2},\s*[^\d\s]")


def is_script(cell: str) -> bool:
    return cell.strip().lower() in _SCRIPT_NAMES


def has_scripts(rests: list[str], *, results: bool = False) -> bool:
    """Whether the first column is plainly scripts. One copy of MLT has class numbers in their place."""
    if all(is_script(rest.partition(",")[0]) for rest in rests):
        return len(rests) > 2 or any("," in rest for rest in rests)
    return not results and len(rests) > 1 and all(map(_CLASS_NUMBER.match, rests))


def infer(rests: list[str | None], role: Role, *, named_as_truth: bool, usual: Fields, log: Log) -> Fields:
    """The fields of lines that end in `rests`, where the user did not name them."""
    filled = [rest for rest in rests if rest is not None and rest.strip()]
    if not filled:
        return "none"
    fields = usual
    if len(filled) == len(rests) and _has_confidences(filled, role, named_as_truth):
        tails = [tail for _, comma, tail in (rest.partition(",") for rest in filled) if comma and tail.strip()]
        scripts = len(tails) == len(filled) and all(map(is_script, tails))
        fields = "confidence+script" if scripts else "confidence+text" if tails else "confidence"
    elif len(filled) == len(rests) and has_scripts(filled, results=role == "results"):
        fields = "script+text"
    if fields != usual:
        log.add("fields-inferred", cause=f"the lines were read as fields={fields}, which all of them fit")
    return fields


def _has_confidences(rests: list[str], role: Role, named_as_truth: bool) -> bool:
    # Prices and house numbers are texts too, so the fewer the lines, the plainer they must be.
    if named_as_truth and len(rests) < 3:
        return False
    cells = list(_leading_numbers(rests))
    if len(cells) < len(rests):
        return False
    values, decimals = list(map(float, cells)), not all(map(str.isdecimal, cells))
    if min(values) >= 0 and max(values) <= 1:
        return decimals or (role == "results" and len(cells) > 1)
    return role == "results" and decimals and len(cells) >= 5 and min(values) >= 0 and max(values) <= 100


def _leading_numbers(rests: list[str]) -> Iterator[str]:
    for rest in rests:
        match = _CONFIDENCE.match(rest)
        if match is None or not match[1].isascii():
            return
        yield match[1]


def split_fields(rest: str | None, fields: Fields) -> tuple[float, str | None, str | None]:
    """The confidence, script and text. Raises ValueError with the cause."""
    confidence, script = math.nan, None
    if fields.startswith("confidence"):
        cell, rest = _first_cell(rest)
        try:
            confidence = float(cell)
        except ValueError:
            confidence = math.nan
        if not math.isfinite(confidence):
            raise ValueError("no confidence follows the points")
    if "script" in fields:
        script, rest = _first_cell(rest)
        if not script or (rest is None and fields == "script+text" and not is_script(script)):
            raise ValueError("no script follows the points")
    if not fields.endswith("text") and rest is not None:
        if rest.strip(" ,\t"):
            raise ValueError(f"the line has more than fields={fields} allows")
        rest = None
    return confidence, script, rest


def _first_cell(rest: str | None) -> tuple[str, str | None]:
    cell, comma, tail = (rest or "").partition(",")
    return cell.strip(), tail if comma else None
