"""Options that several commands share, and the printing of results."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from rrcdata.core.findings import Finding, Result

Outcome = TypeVar("Outcome", bound="Result")


def argument(name: str, help: str) -> Any:
    return typer.Argument(metavar=name, help=help, show_default=False)


def option(flag: str, value: str, help: str) -> Any:
    return typer.Option(flag, metavar=value, help=help)


Src = Annotated[str, argument("SRC", "A label file, a folder or a zip.")]
Sources = Annotated[list[str], argument("SRC...", "Label files, folders or zips.")]
Dst = Annotated[str, argument("DST", "A file, a folder or a .zip, as the format needs.")]
Gt = Annotated[str, argument("GT", "The ground truth, in any format.")]
Pred = Annotated[str, argument("PRED", "The predictions, in any format.")]
From = Annotated[str | None, option("--from", "FORMAT", "The source's format; recognised if left out.")]
GtFrom = Annotated[str | None, option("--gt-from", "FORMAT", "The truth's format; recognised if left out.")]
OnlyGtFrom = Annotated[str | None, typer.Option("--gt-from", "--from", metavar="FORMAT", help="The truth's format.")]
Charset = Annotated[str | None, option("--charset", "FILE|CHARACTERS", "The characters that texts may have.")]
To = Annotated[str | None, option("--to", "FORMAT", "The format to write, as NAME[:key=value,...].")]
Encoding = Annotated[str | None, option("--encoding", "NAME", "Of the text files read, if not UTF-8.")]
Images = Annotated[str | None, option("--images", "DIR", "The folder or zip of the pictures.")]
ImageSize = Annotated[str | None, option("--image-size", "WxH", "The size of pictures that are not at hand.")]
Seed = Annotated[int, option("--seed", "N", "The same seed gives the same result.")]
SkipInvalid = Annotated[
    bool, typer.Option("--skip-invalid", help="Go on without faulty lines or pictures, and count them.")
]
ApplyExif = Annotated[
    bool, typer.Option("--apply-exif", help="Say that the labels lie on the view after EXIF rotation.")
]
Strict = Annotated[bool, typer.Option("--strict", help="Treat warnings, losses among them, as errors.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what exists at the destination.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]

PLACES_SHOWN = {"error": 20, "warning": 5, "info": 1}
# Control characters and direction overrides, with which a label could rewrite the terminal's lines.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(line: str = "", *, error: bool = False) -> None:
    print(_UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], line), file=sys.stderr if error else sys.stdout)


def say_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    print(_UNPRINTABLE.sub(lambda match: "\n" if match[0] == "\n" else f"\\u{ord(match[0]):04x}", text))


def say_findings(findings: Iterable["Finding"]) -> None:
    for finding in findings:
        say(f"{finding.severity} [{finding.code}] {finding.headline}", error=True)
        shown = finding.places[: PLACES_SHOWN[finding.severity]]
        for place in shown:
            say(f"    {place}", error=True)
        if len(finding.places) > len(shown):
            say(f"    and {finding.count - len(shown)} more", error=True)
        if finding.cure:
            say(f"  {finding.cure}", error=True)


def finish(result: Outcome, as_json: bool, describe: Callable[[Outcome], Iterable[str]]) -> None:
    """Print a result, and exit with 1 if it has an error."""
    say_findings(result.findings)
    if as_json:
        say_json(result.to_dict())
    else:
        for line in describe(result):
            say(line)
    if not result.ok:
        raise typer.Exit(1)


def columns(rows: Sequence[Sequence[object]], indent: str = "") -> list[str]:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]


def amount(pictures: int, regions: int) -> str:
    return f"{pictures} picture{'s' * (pictures != 1)}, {regions} region{'s' * (regions != 1)}"
