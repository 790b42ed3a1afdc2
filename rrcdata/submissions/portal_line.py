"""One line of a zipped result file: the portal's pattern for it, and why a line fails that."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rrcdata.formats.parsing.line_grammar import continues_outline
from rrcdata.formats.parsing.rows import NUMBER, Row, is_prose, split_row

_SEPARATORS = {";": "semicolons", "\t": "tabs", " ": "spaces", "|": "bars"}
# The scripts meant a decimal point, and left it unescaped: 15 and 1e5 pass, 0,5 gets as far as float().
_CONFIDENCE = "[01].?[0-9]*"


@dataclass(frozen=True)
class Grammar:
    numbers: Literal[4, 8]
    confidence: bool
    tail: Literal["none", "text", "script"]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        signs = ["-?"] * 8 if self.numbers == 8 else ["-?", "-?", "", ""]
        cells = [rf"\s*+({sign}[0-9]++)\s*+" for sign in signs]
        cells += [rf"\s*+(?P<confidence>{_CONFIDENCE})\s*+"] * self.confidence
        cells += ["(?P<tail>.*)"] * (self.tail != "none")
        return re.compile(",".join(cells) + (r",?\s*" if len(cells) == 4 else ""))

    def match(self, line: str) -> re.Match[str] | None:
        match = self.pattern.fullmatch(line)
        if match and self.confidence:
            try:
                float(match["confidence"])
            except ValueError:
                return None
        return match

    def faults(self, line: str) -> list[str]:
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
                return [cause]
        return list(self._field_faults(line.replace("\r", ""))) or ["the line does not fit the task's pattern"]

    def _field_faults(self, line: str) -> Iterator[str]:
        whole, row = split_row(line), split_row(line, self.numbers)
        if row.separator != "," and len(row.numbers) > 1:
            yield f"the numbers are separated by {_SEPARATORS[row.separator]}, not by commas"
        if self.numbers == 8 and len(whole.numbers) >= 10 and continues_outline(whole, texts=self.tail != "none"):
            yield "the outline has more than four points, and the task takes quadrilaterals"
        elif self.numbers == 4 and len(whole.numbers) >= 8:
            yield "the line has eight or more coordinates, and the task takes left,top,right,bottom"
        elif len(row.numbers) < self.numbers:
            yield f"the line has fewer than {self.numbers} coordinates, or one is not a number"
        else:
            yield from self._number_faults(line, row)
            yield from self._rest_faults(row.rest and row.rest.replace(row.separator, ",", self.confidence))

    def _number_faults(self, line: str, row: Row) -> Iterator[str]:
        if any(re.search("[.eE]", number) for number in row.numbers):
            yield "a coordinate is not an integer (even 10.0 is rejected)"
        elif not re.fullmatch(r"[-0-9,;|\s]*", line[: len(line) - len(row.rest or "")]):
            yield "a coordinate is not a plain integer: it has a plus sign, quotes or other digits"
        if self.numbers == 4 and any(number.startswith("-") for number in row.numbers[2:]):
            yield "the right or the bottom is negative"

    def _rest_faults(self, rest: str | None) -> Iterator[str]:
        cell, comma, tail = (rest or "").partition(",")
        numeric = re.fullmatch(rf"\s*(?:{NUMBER}|nan|inf)\s*", cell, re.IGNORECASE) is not None
        if self.confidence and not numeric:
            yield "the confidence is missing after the coordinates"
        elif self.confidence:
            if not re.fullmatch(rf"\s*{_CONFIDENCE}\s*", cell):
                yield "the confidence is not a fixed-point number that starts with 0 or 1, such as 0.95"
            elif cell.strip() in ("0", "1") and re.match("[0-9]+(,|$)", tail):
                yield "the confidence has no decimal point, so the portal takes the comma after it for one"
                return
            rest = tail if comma else None
        if self.tail != "none" and rest is None:
            yield f"the line has no {'transcription' if self.tail == 'text' else 'script'}"
        elif self.tail == "none" and rest is not None:
            if not rest.strip() and (self.numbers == 8 or self.confidence):
                yield "the line ends in a comma"
            elif rest.strip():
                field = "confidence" if numeric and not self.confidence else "transcription"
                yield f"a {field} follows, which the task does not take"
