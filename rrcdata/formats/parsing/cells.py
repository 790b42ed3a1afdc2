"""The numbers in a table's cells, as spreadsheets spell them."""

import math
import re
import unicodedata

from rrcdata.formats.parsing.rows import NUMBER

NO_VALUE = frozenset({"", "na", "nan", "n/a", "null", "none"})  # among numbers; as texts they are texts
_NUMBER = re.compile(NUMBER)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,'\s])\d{3}(?:(?!\1)[.,]\d+)?")


class BadRow(ValueError):
    """A row cannot be read. The arguments are a finding's cause, and perhaps its cure."""


def pixels(cell: str, separator: str) -> float:
    """A spreadsheet that separates its cells by commas also groups its thousands so, and then the point is decimal."""
    grouped = _THOUSANDS.fullmatch(cell)
    if grouped is None or (grouped[1] == "." and separator != ";" and "," not in cell):
        return number(cell)
    if grouped[1] == "," and separator == ";" and "." not in cell:
        return number(cell)
    if grouped[1] in ".," and separator != "," and cell[-4] == grouped[1]:
        raise BadRow(f"{cell} may be a decimal or have a thousands separator", "Save the numbers without grouping.")
    return number(cell.replace(grouped[1], ""))


def whole_pixels(cells: list[str]) -> list[float]:
    """For a program that writes no fractions. Beside a plain whole number, 1.077 and 1,077 can only be thousands."""
    if not any(map(str.isdecimal, cells)):
        return list(map(number, cells))
    return [number(_ungrouped(cell)) for cell in cells]


def _ungrouped(cell: str) -> str:
    grouped = _THOUSANDS.fullmatch(cell)
    return cell.replace(grouped[1], "") if grouped else cell


def number(cell: str) -> float:
    plain = cell if cell.isdecimal() else unicodedata.normalize("NFKC", cell).replace("−", "-").replace(",", ".")
    if not _NUMBER.fullmatch(plain) or not math.isfinite(float(plain)):
        raise BadRow("a coordinate, size or confidence is not a number")
    return float(plain)
