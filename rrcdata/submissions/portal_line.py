"""One line of a zipped result file: the portal's pattern for it, and why a line fails that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from rrcdata.formats.parsing.line_grammar import continues_outline
from rrcdata.formats.parsing.rows import NUMBER, Row, is_prose, split_row

_SEPARATORS = {";": "semicolons", "\t": "tabs", " ": "spaces", "|": "bars"}
# The scripts meant a decimal point, and left it unescaped: 15 and 1e5 pass, 0,5 gets as far as float().
_CONFIDENCE = "[01].?[0-9]*"
_NUMERIC = re.compile(rf"\s*(?:{NUMBER}|nan|inf)\s*", re.IGNORECASE)
_STARTS_WITH_NUMBER = re.compile(r"\s*-?[0-9]")


class Fault(NamedTuple):
    cause: str
    of_transcription: bool = False  # one is missing, or one is too many


@dataclass(frozen=True)
class Grammar:
    numbers: Literal[4, 8]
    tail: Literal["none", "text", "script"] = "none"
    confidence: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        signed = r"\s*+(-?[0-9]++)\s*+"
        unsigned = r"\s*+([0-9]++)\s*+"
        cells = [signed] * 8 if self.numbers == 8 else [signed, signed, unsigned, unsigned]
        if self.confidence:
            cells.append(rf"\s*+(?P<confidence>{_CONFIDENCE})\s*+")
        if self.tail != "none":
            cells.append("(?P<tail>.*)")
        ending = r",?\s*" if self._may_end_in_comma else ""
        return re.compile(",".join(cells) + ending)

    @property
    def _may_end_in_comma(self) -> bool:
        return self.numbers == 4 and not self.confidence and self.tail == "none"

    @property
    def surplus_of_points(self) -> str:
        if self.numbers == 4:
            return "the line has eight or more coordinates, and the task takes left,top,right,bottom"
        return "the outline has more than four points, and the task takes quadrilaterals"

    def match(self, line: str) -> re.Match[str] | None:
        match = self.pattern.fullmatch(line)
        if match and self.confidence:
            try:
                float(match["confidence"])
            except ValueError:
                return None
        return match

    def takes_points_for_text(self, match: re.Match[str]) -> bool:
        """Whether a line passes the pattern only because its further points count as the text."""
        if self.tail == "none" or not _STARTS_WITH_NUMBER.match(match["tail"]):
            return False
        return self._has_more_points(split_row(match[0]))

    def _has_more_points(self, whole: Row) -> bool:
        if self.numbers == 4:
            return len(whole.numbers) >= 8
        return len(whole.numbers) >= 10 and continues_outline(whole, texts=self.tail != "none")

    def faults(self, line: str) -> list[Fault]:
        """Every cause for which the pattern rejects a line, given with its CRs."""
        for found, cause in [
            ("\0" in line, "the file is UTF-16, and the portal reads UTF-8"),
            ("\r" in line.strip("\r"), "the lines end in CR alone, which the portal does not take for line ends"),
            ("\ufeff" in line, "a byte-order mark stands after the start of the file"),
            ("\x1a" in line, "the file ends in Ctrl-Z"),
            (not line.strip(), "the line holds only blanks"),
            (is_prose(line), "a header or other words stand where coordinates belong"),
        ]:
            if found:
                return [Fault(cause)]
        return list(self._field_faults(line.replace("\r", ""))) or [Fault("the line does not fit the task's pattern")]

    def _field_faults(self, line: str) -> Iterator[Fault]:
        row = split_row(line, self.numbers)
        if row.separator != "," and len(row.numbers) > 1:
            yield Fault(f"the numbers are separated by {_SEPARATORS[row.separator]}, not by commas")
        if self._has_more_points(split_row(line)):
            yield Fault(self.surplus_of_points)
        elif len(row.numbers) < self.numbers:
            yield Fault(f"the line has fewer than {self.numbers} coordinates, or one is not a number")
        else:
            yield from self._number_faults(line, row)
            if self.confidence:
                yield from self._confidence_and_tail_faults(row)
            else:
                yield from self._tail_faults(row.rest)

    def _number_faults(self, line: str, row: Row) -> Iterator[Fault]:
        coordinates = line[: len(line) - len(row.rest or "")]
        if any(re.search("[.eE]", number) for number in row.numbers):
            yield Fault("a coordinate is not an integer (even 10.0 is rejected)")
        elif not re.fullmatch(r"[-0-9,;|\s]*", coordinates):
            yield Fault("a coordinate is not a plain integer: it has a plus sign, quotes or other digits")
        if self.numbers == 4 and any(number.startswith("-") for number in row.numbers[2:]):
            yield Fault("the right or the bottom is negative")

    def _confidence_and_tail_faults(self, row: Row) -> Iterator[Fault]:
        rest = row.rest and row.rest.replace(row.separator, ",", 1)
        cell, comma, tail = (rest or "").partition(",")
        if not _NUMERIC.fullmatch(cell):
            yield Fault("the confidence is missing after the coordinates")
            yield from self._tail_faults(rest)
            return
        if not re.fullmatch(rf"\s*{_CONFIDENCE}\s*", cell):
            yield Fault("the confidence is not a fixed-point number that starts with 0 or 1, such as 0.95")
        elif cell.strip() in ("0", "1") and re.match("[0-9]+(,|$)", tail):
            yield Fault("the confidence has no decimal point, so the portal takes the comma after it for one")
            return
        yield from self._tail_faults(tail if comma else None)

    def _tail_faults(self, tail: str | None) -> Iterator[Fault]:
        """`tail` is what follows the last number and its comma, or None without that comma."""
        if tail is None:
            if self.tail == "text":
                yield Fault("the line has no transcription", of_transcription=True)
            elif self.tail == "script":
                yield Fault("the line has no script")
        elif self.tail == "none":
            yield from self._surplus_faults(tail)

    def _surplus_faults(self, surplus: str) -> Iterator[Fault]:
        if not surplus.strip():
            if not self._may_end_in_comma:
                yield Fault("the line ends in a comma")
        elif not self.confidence and _NUMERIC.fullmatch(surplus.partition(",")[0]):
            yield Fault("a confidence follows, which the task does not take")
        else:
            yield Fault("a transcription follows, which the task does not take", of_transcription=True)
