"""The commands convert and roundtrip."""

from collections.abc import Iterator
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.completing import writable_formats
from rrcdata.cli.layout import columns
from rrcdata.cli.printing import amount, read_and_written
from rrcdata.cli.scoring import figure


@o.command(read_and_written, o.SOURCE | o.writing("It is needed unless DST ends in .parquet."))
def convert(source: o.Src, destination: o.Dst, **shared: Any) -> "rrcdata.Written":
    """Write labels in another format, and count what is lost.

    The format of SRC is recognised from its content. Whatever the new format cannot hold, such as a curved outline, is
    counted in a warning, and --strict refuses instead. A Parquet file holds everything.

    Examples:
        # Write COCO, which needs the pictures for their sizes.
        rrcdata convert gt coco.json --to coco --images images

        # Keep everything in one file, which remembers where the pictures are.
        rrcdata convert gt labels.parquet --images images

        # Give the format an option.
        rrcdata convert gt yolo --to yolo:task=obb --images images
    """
    return rrcdata.convert(source, destination, **shared)


def _roundtrip_lines(result: "rrcdata.RoundTrip") -> Iterator[str]:
    verdict = "came back unchanged" if result.ok else "changed"
    yield f"{amount(result.images, result.regions)} of {result.format} {verdict} via {result.via}."
    yield from columns((f"{name} changed", count) for name, count in result.changed.items() if count)
    for copy, original in zip(result.results, result.baseline, strict=False):
        yield from ("", copy.signature)
        rows = [(name, figure(value), figure(original.metrics[name])) for name, value in copy.metrics.items()]
        yield from columns([("", "copy", "original"), *rows])


@o.command(_roundtrip_lines, o.SOURCE)
def roundtrip(
    source: o.Src,
    via: Annotated[str, o.option("--via", "FORMAT", "The format to go through.", autocompletion=writable_formats)],
    **shared: Any,
) -> "rrcdata.RoundTrip":
    """Test whether labels survive a trip through a format.

    It writes the labels in that format, reads them back, and scores the copy against the original. No file is kept.
    The exit status is 1 if anything changed that a score depends on.

    Examples:
        # See whether LSVT's JSON can hold these labels.
        rrcdata roundtrip gt --via lsvt
    """
    return rrcdata.roundtrip(source, via=via, **shared)
