"""The command transform."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.layout import columns
from rrcdata.cli.printing import what_was_read, what_was_written
from rrcdata.core.findings import plural

_NORMALIZE = "Give the texts this Unicode form. NFKC, for example, makes full-width letters the usual ones."
_REPLACE = r"Replace what a regular expression finds. In TEXT, `\1` is its first group and `\\` is a backslash."
CHANGES: o.Shared = {
    "normalize": Annotated[
        Literal["NFC", "NFKC", "NFD", "NFKD"] | None,
        o.choice("--normalize --normalise", _NORMALIZE, case_sensitive=False),
    ],
    "case": Annotated[
        Literal["lower", "upper"] | None, o.choice("--case", "Put the texts in this case.", case_sensitive=False)
    ],
    "chinese": Annotated[
        Literal["simplified", "traditional"] | None,
        o.choice("--chinese", "Write Chinese in these characters.", case_sensitive=False),
    ],
    "replace": Annotated[list[str] | None, o.option("--replace", "PATTERN TEXT", _REPLACE, parser=tuple)],
    "to_level": Annotated[
        Literal["line", "word"] | None,
        o.choice("--to-level", "Join words into lines, or cut lines into words.", case_sensitive=False),
    ],
}


def _transform_lines(result: "rrcdata.Transformed") -> Iterator[str]:
    yield what_was_read(result)
    if result.steps:
        yield f"Changed {plural(result.changed_texts, 'text')}."
        counts = {"normalize": result.normalized, "case": result.recased, "chinese": result.converted}
        rows = [(f"--{name}", count) for name, count in counts.items() if name in result.steps]
        rows += [(f"--replace {number}", count) for number, count in enumerate(result.replaced, 1)]
        yield from columns(rows)
    if result.to_level == "line":
        yield f"Joined {plural(result.joined_words, 'word')} into {plural(result.joined_lines, 'line')}."
    if result.to_level == "word":
        yield f"Cut {plural(result.cut_lines, 'line')} into {plural(result.cut_words, 'word')}."
    if result.left_out_regions:
        yield f"Left out {plural(result.left_out_regions, 'region')} of other levels."
    if result.failed_regions:
        yield f"Gave up the text of {plural(result.failed_regions, 'region')}, as the warnings say."
    yield what_was_written(result)


@o.command(_transform_lines, CHANGES | o.SOURCE | o.WRITING_A_COPY)
def transform(source: o.Src, destination: o.Dst, **shared: Any) -> "rrcdata.Transformed":
    """Change the texts, or turn words into lines and back.

    Use it to make datasets with different habits agree. The changes are made in the order of the options below,
    whatever their order on the command line.

    Examples:
        # Put the texts in lower case, and take punctuation off their ends.
        rrcdata transform gt plain --case lower --replace '[.,;:]+$' ''

        # Join the words into lines.
        rrcdata transform gt lines.parquet --to-level line
    """
    return rrcdata.transform(source, destination, **shared)
