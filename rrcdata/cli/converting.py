"""convert, info, show and demo."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.printing import columns, written


@o.command(written, o.SOURCE | o.WRITING)
def convert(source: o.Src, destination: o.Dst, **shared: Any) -> "rrcdata.Written":
    """Convert labels, and count whatever is lost."""
    return rrcdata.convert(source, destination, **shared)


def _tally(counts: dict[str, int]) -> str:
    shown = ", ".join(f"{name} ({count})" for name, count in list(counts.items())[:12])
    return shown + (", ..." if len(counts) > 12 else "")


def _summary(result: "rrcdata.Summary") -> list[str]:
    notes = {
        "without text": result.empty_images,
        "not labelled": result.unlabelled_images,
        "with a size": result.sized_images,
    }
    spreads = {"box width": result.box_width, "box height": result.box_height, "text length": result.text_length}
    commonest = "".join(list(result.characters)[:60])
    rows = {
        "format": f"{result.format} ({result.role})",
        "release": str(result.release or ""),
        "pictures": ", ".join([str(result.images), *(f"{count} {what}" for what, count in notes.items() if count)]),
        "kinds": _tally(result.kinds),
        "regions": f"{result.regions}, {result.transcribed} with a text, {result.with_confidence} with a confidence",
        "do-not-care": f"{result.ignored} ({result.ignored_share:.1%})",
        "points per region": _tally(result.points),
        **{name: f"{of.min:g} to {of.max:g}, median {of.median:g}" for name, of in spreads.items() if of},
        "characters": f"{len(result.characters)} distinct; commonest first: {commonest}" if commonest else "",
        "scripts": _tally(result.scripts),
        "levels": _tally(result.levels),
        "splits": _tally(result.splits),
        "sources": _tally(result.sources),
    }
    return columns([(name, text) for name, text in rows.items() if text])


@o.command(_summary, o.SOURCE | o.FORCE)
def info(
    source: o.Src,
    report: Annotated[
        str | None, o.option("--report", "FILE.html", "Write plots of sizes, lengths and characters.")
    ] = None,
    **shared: Any,
) -> "rrcdata.Summary":
    """Show what a dataset holds."""
    return rrcdata.info(source, report=report, **shared)


def _shown(result: "rrcdata.Shown") -> Iterator[str]:
    yield f"Drew {result.shown} of {result.images} pictures into {result.destination}."


@o.command(_shown, o.SOURCE | o.FORCE)
def show(
    source: o.Src,
    destination: Annotated[str, o.argument("DST", "A folder for PNGs, or one .html file.")],
    limit: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Draw the first N. In a gallery, 200 have their pixels."),
    ] = None,
    apply_exif: o.ApplyExif = False,
    font: Annotated[
        str | None, o.option("--font", "FILE", "For the PNGs; by default, one that has the script.")
    ] = None,
    **shared: Any,
) -> "rrcdata.Shown":
    """Draw labels on their pictures."""
    return rrcdata.show(source, destination, limit=limit, apply_exif=apply_exif, font=font, **shared)


def _drawn(result: "rrcdata.Demo") -> Iterator[str]:
    yield "The pictures are in images/, their labels in gt/, and two methods' predictions in pred/ and pred_b/."
    yield f"Wrote {result.files} files to {result.destination}."


@o.command(_drawn, o.FORCE)
def demo(destination: Annotated[str, o.argument("DST", "A new folder.")], **shared: Any) -> "rrcdata.Demo":
    """Draw a small dataset to try the examples on."""
    return rrcdata.demo(destination, **shared)
