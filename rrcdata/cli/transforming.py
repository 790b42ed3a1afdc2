"""transform."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import typer

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import columns, written
from rrcdata.core.findings import plural

CHANGES: o.Shared = {
    "normalize": Annotated[
        Literal["NFC", "NFKC", "NFD", "NFKD"] | None,
        typer.Option("--normalize", "--normalise", case_sensitive=False, help="First: this Unicode form."),
    ],
    "case": Annotated[Literal["lower", "upper"] | None, typer.Option(case_sensitive=False, help="Second: this case.")],
    "chinese": Annotated[
        Literal["simplified", "traditional"] | None,
        typer.Option(case_sensitive=False, help="Third: these Chinese characters."),
    ],
    "replace": Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN TEXT",
            parser=tuple,
            help=r"Fourth: replace what a regular expression finds. In TEXT, \1 is a group and \\ a backslash. "
            "May be repeated.",
        ),
    ],
    "to_level": Annotated[
        Literal["line", "word"] | None,
        typer.Option(case_sensitive=False, help="Last: join words into lines, or cut lines into words."),
    ],
}


def _changes(result: "rrcdata.Transformed") -> Iterator[str]:
    read, wrote = written(result)
    yield read
    if result.steps:
        yield f"Changed {plural(result.changed_texts, 'text')}."
        counts = {"normalize": result.normalized, "case": result.recased, "chinese": result.converted}
        rows = [(f"--{name}", count) for name, count in counts.items() if name in result.steps]
        rows += [(f"--replace {number}", count) for number, count in enumerate(result.replaced, 1)]
        yield from columns(rows, "  ")
    if result.to_level == "line":
        yield f"Joined {plural(result.joined_words, 'word')} into {plural(result.joined_lines, 'line')}."
    if result.to_level == "word":
        yield f"Cut {plural(result.cut_lines, 'line')} into {plural(result.cut_words, 'word')}."
    if result.left_out_regions:
        yield f"Left out {plural(result.left_out_regions, 'region')} of other levels."
    if result.failed_regions:
        yield f"Gave up the text of {plural(result.failed_regions, 'region')}, as the warnings say."
    yield wrote


@o.command(_changes, CHANGES | o.SOURCE | o.WRITING)
def transform(source: o.Src, destination: o.Dst, **shared: Any) -> "rrcdata.Transformed":
    """Change the texts, join words into lines, or cut lines into words."""
    return rrcdata.transform(source, destination, **shared)
