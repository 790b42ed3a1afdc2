"""The commands validate and repair."""

from collections.abc import Iterator
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.layout import columns
from rrcdata.cli.printing import amount, what_was_read, what_was_written
from rrcdata.core.findings import plural


def totals(result: "rrcdata.Result") -> str:
    """How many errors and warnings the result has, in words."""

    def total(severity: str) -> str:
        return plural(sum(finding.count for finding in result.findings if finding.severity == severity), severity)

    return f"{total('error')}, {total('warning')}"


def _validate_lines(result: "rrcdata.Validation") -> Iterator[str]:
    if result.release:
        yield f"Release: {result.release}."
    yield f"Checked {amount(result.images, result.regions)} of {result.format}: {totals(result)}."


@o.command(_validate_lines, o.SOURCE | o.STRICT)
def validate(
    source: o.Src,
    charset: o.Charset = None,
    max_length: Annotated[
        int | None, o.option("--max-length", "N", "Report texts of more than N characters.", min=0)
    ] = None,
    **shared: Any,
) -> "rrcdata.Validation":
    """List everything that is wrong with a dataset.

    An error is something that a training program cannot read, and it makes the exit status 1. A warning is something
    that reads but will hurt, such as an outline that crosses itself. Give --images to learn of missing pictures too.
    Nothing is changed; `rrcdata repair` mends the commonest faults.

    Examples:
        # Check the labels and their pictures.
        rrcdata validate gt --images images

        # Also look for long texts, and fail on any warning.
        rrcdata validate gt --max-length 25 --strict
    """
    return rrcdata.validate(source, charset=charset, max_length=max_length, **shared)


def _repair_lines(result: "rrcdata.Repaired") -> Iterator[str]:
    yield what_was_read(result)
    rows = [(name, plural(count, "region")) for name, count in result.changes.items() if count]
    yield "Repaired:" if rows else "Nothing was repaired."
    yield from columns(rows)
    yield what_was_written(result)


@o.command(_repair_lines, o.SOURCE | o.WRITING_A_COPY)
def repair(
    source: o.Src,
    destination: o.Dst,
    only: Annotated[list[str] | None, o.option("--only", "REPAIRS", "Make only these, named with commas.")] = None,
    skip: Annotated[list[str] | None, o.option("--skip", "REPAIRS", "Make all but these, named with commas.")] = None,
    **shared: Any,
) -> "rrcdata.Repaired":
    """Write a mended copy of labels, and count each change.

    There are six repairs. `trim` removes blanks round a text, `clip` cuts an outline at the picture's border, and
    `untangle` keeps it from crossing itself. `drop-degenerate` drops regions without an area, `rewind` makes outlines
    run clockwise, and `drop-duplicates` drops repeated regions.

    Examples:
        # Make every repair. The pictures tell where the borders are.
        rrcdata repair gt mended --images images

        # Make only two.
        rrcdata repair gt trimmed --only trim,rewind
    """
    return rrcdata.repair(source, destination, only=only, skip=skip or (), **shared)
