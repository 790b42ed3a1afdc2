"""Printing results and findings, with users' text kept as text."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rrcdata.core.findings import Finding, plural
from rrcdata.core.printable import UNPRINTABLE, printable

if TYPE_CHECKING:
    from rrcdata import Changed, Written

PLACES_SHOWN = {"error": 20, "warning": 5, "info": 1}


def say(line: str = "", *, error: bool = False) -> None:
    print(printable(line), file=sys.stderr if error else sys.stdout)


def say_json(value: object, indent: int | None = 2) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    print(UNPRINTABLE.sub(lambda match: "\n" if match[0] == "\n" else f"\\u{ord(match[0]):04x}", text))


def say_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        say(f"{finding.severity} [{finding.code}] {finding.headline}", error=True)
        shown = finding.places[: PLACES_SHOWN[finding.severity]]
        for place in shown:
            say(f"    {place}", error=True)
        if len(finding.places) > len(shown):
            say(f"    and {finding.count - len(shown)} more", error=True)
        if finding.cure:
            say(f"  {finding.cure}", error=True)


def columns(rows: Sequence[Sequence[object]], indent: str = "") -> list[str]:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]


def amount(pictures: int, regions: int) -> str:
    return f"{plural(pictures, 'picture')}, {plural(regions, 'region')}"


def written(result: "Written | Changed") -> Iterator[str]:
    yield f"Read {amount(result.images, result.regions)} ({result.ignored} do-not-care) as {result.format}."
    held = amount(result.written_images, result.written_regions)
    yield f"Wrote {held} as {result.to_format} to {result.destination}."
