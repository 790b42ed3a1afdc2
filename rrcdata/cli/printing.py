"""Printing results and findings, with users' text kept as text."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rrcdata.core.findings import PLACES_KEPT, Finding, plural
from rrcdata.core.ids import is_picture
from rrcdata.core.printable import UNPRINTABLE, printable

if TYPE_CHECKING:
    from rrcdata import Changed, Counts, Written

PLACES_SHOWN = {"error": 20, "warning": 3}
ROWS_SHOWN = 10
NAMES_SHOWN = 6


def say(line: str = "", *, error: bool = False) -> None:
    print(printable(line), file=sys.stderr if error else sys.stdout)


def say_json(value: object, indent: int | None = 2) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    print(UNPRINTABLE.sub(lambda match: "\n" if match[0] == "\n" else f"\\u{ord(match[0]):04x}", text))


def say_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        say(f"{finding.severity} [{finding.code}] {finding.headline}", error=True)
        for line in _places(finding):
            say(f"    {line}", error=True)
        if finding.cure:
            say(f"  {finding.cure}", error=True)


def _places(finding: Finding) -> list[str]:
    places = [str(place) for place in finding.places]
    if finding.severity == "info":
        return [f"such as {places[0]}"] if len(places) > 1 else places
    shown = places[: PLACES_SHOWN[finding.severity]]
    if len(places) <= len(shown) + 1:  # one more place is no longer than the line that would count it
        return places
    total = max(finding.count, len(places))
    listed = f"the first {PLACES_KEPT}" if total > PLACES_KEPT else "them"
    return [*shown, f"and {total - len(shown)} more; --json lists {listed}"]


def the_rest(total: int, shown: int = ROWS_SHOWN, pointer: str = "--json lists them") -> Iterator[str]:
    """The line under a list that was cut short, if it was."""
    if total > shown:
        yield f"  and {total - shown} more; {pointer}"


def series(names: Sequence[str]) -> str:
    """The names as a sentence lists them, as in "a, b and c". Of many, only the first are spelled out."""
    if len(names) > NAMES_SHOWN:
        names = [*names[: NAMES_SHOWN - 1], f"{len(names) - NAMES_SHOWN + 1} more"]
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def amount(pictures: int, regions: int) -> str:
    return f"{plural(pictures, 'picture')}, {plural(regions, 'region')}"


def what_was_read(result: "Counts") -> str:
    ignored = f" ({result.ignored} do-not-care)" if result.ignored else ""
    return f"Read {amount(result.images, result.regions)}{ignored} as {result.format}."


def what_was_written(result: "Written | Changed") -> str:
    size = amount(result.written_images, result.written_regions)
    return f"Wrote {size} as {result.to_format} to {result.destination}{beside_it(result.beside)}."


def read_and_written(result: "Written | Changed") -> list[str]:
    return [what_was_read(result), what_was_written(result)]


def beside_it(names: Sequence[str]) -> str:
    """The end of a sentence about a label file, which names what was written next to it."""
    return f", with {series_of_files(names)} beside it" if names else ""


def series_of_files(names: Sequence[str]) -> str:
    """Pictures are only counted, or they would crowd out the other files."""
    others = [name for name in names if not is_picture(name)]
    if len(others) < len(names):
        others.insert(0, plural(len(names) - len(others), "picture"))
    return series(others)
