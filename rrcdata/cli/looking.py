"""The commands demo, info and show."""

from collections.abc import Iterator
from typing import Annotated, Any

import rrcdata
from rrcdata.cli import options as o
from rrcdata.cli.layout import columns
from rrcdata.core.findings import plural

COUNTS_SHOWN = 12
CHARACTERS_SHOWN = 30


def _demo_lines(result: "rrcdata.Demo") -> Iterator[str]:
    yield "The pictures are in images/, and their labels in gt/."
    yield "Two methods' predictions are in pred/ and pred_b/."
    yield f"Wrote {plural(result.files, 'file')} to {result.destination}."


@o.command(_demo_lines, o.FORCE)
def demo(destination: Annotated[str, o.argument("DIR", "A new folder.")], **shared: Any) -> "rrcdata.Demo":
    """Draw a small dataset to try the examples on.

    It has four pictures of signs in images/, their correct labels in gt/, and the predictions of two made-up models in
    pred/ and pred_b/. Its other files serve single examples. Nothing is downloaded.

    Examples:
        # Draw it. Then change into that folder.
        rrcdata demo my-demo
    """
    return rrcdata.demo(destination, **shared)


def _tally(counts: dict[str, int]) -> str:
    shown = [f"{name} ({count})" for name, count in list(counts.items())[:COUNTS_SHOWN]]
    if len(counts) > COUNTS_SHOWN:
        shown.append(f"and {len(counts) - COUNTS_SHOWN} more; --json lists them")
    return ", ".join(shown)


def _pictures(result: "rrcdata.Summary") -> str:
    notes = {
        "without text": result.empty_images,
        "not labelled": result.unlabelled_images,
        "with a size": result.sized_images,
    }
    return ", ".join([str(result.images), *(f"{count} {note}" for note, count in notes.items() if count)])


def _characters(counts: dict[str, int]) -> str:
    if not counts:
        return ""
    commonest = "".join(list(counts)[:CHARACTERS_SHOWN])
    return f"{len(counts)} distinct; the commonest: {commonest}"


def _spread(spread: "rrcdata.Distribution | None") -> str:
    return f"{spread.min:g} to {spread.max:g}, median {spread.median:g}" if spread else ""


def _info_lines(result: "rrcdata.Summary") -> list[str]:
    rows = {
        "format": f"{result.format} ({result.role})",
        "release": str(result.release or ""),
        "pictures": _pictures(result),
        "kinds": _tally(result.kinds),
        "regions": f"{result.regions}, {result.transcribed} with a text, {result.with_confidence} with a confidence",
        "do-not-care": f"{result.ignored} ({result.ignored_share:.1%})",
        "outlines": _tally({f"{points} points": count for points, count in result.points.items()}),
        "box width": _spread(result.box_width),
        "box height": _spread(result.box_height),
        "text length": _spread(result.text_length),
        "characters": _characters(result.characters),
        "scripts": _tally(result.scripts),
        "levels": _tally(result.levels),
        "splits": _tally(result.splits),
        "sources": _tally(result.sources),
    }
    return columns([(name, text) for name, text in rows.items() if text], indent="")


@o.command(_info_lines, o.SOURCE | o.FORCE, files={"report": "the report"})
def info(
    source: o.Src,
    report: Annotated[
        str | None, o.option("--report", "FILE.html", "Write a web page with plots of sizes, lengths and characters.")
    ] = None,
    **shared: Any,
) -> "rrcdata.Summary":
    """Say which format a dataset has, and what it holds.

    It counts the pictures and their regions, which are the labelled pieces of text. A do-not-care region is one that
    counts neither for nor against a model, usually because nobody can read it.

    Examples:
        # See what the labels hold.
        rrcdata info gt

        # Also write plots.
        rrcdata info gt --report statistics.html
    """
    return rrcdata.info(source, report=report, **shared)


def _show_lines(result: "rrcdata.Shown") -> Iterator[str]:
    if result.shown < result.images:
        yield f"Drew {result.shown} of {plural(result.images, 'picture')}."
    yield f"Wrote {plural(result.shown, 'drawing')} to {result.destination}."


_LIMIT = "Draw only the first N pictures. By default a gallery has the pixels of 200, and a folder gets all."
_FONT = "The font of the PNGs. By default, one is looked for that has the texts' characters."


@o.command(_show_lines, o.SOURCE | o.FORCE)
def show(
    source: o.Src,
    destination: Annotated[str, o.argument("DST", "A folder for PNGs, or one .html file for a gallery.")],
    limit: Annotated[int | None, o.option("--limit", "N", _LIMIT, min=1)] = None,
    apply_exif: o.ApplyExif = False,
    font: Annotated[str | None, o.option("--font", "FILE", _FONT)] = None,
    **shared: Any,
) -> "rrcdata.Shown":
    """Draw labels on their pictures, as PNGs or a web page.

    Use it to see whether the outlines lie where the text is. The gallery is a single file, which you can send to
    somebody. To look without writing anything, use `rrcdata view`.

    Examples:
        # Write a gallery.
        rrcdata show gt gallery.html --images images

        # Draw the first two pictures as PNGs.
        rrcdata show gt drawings --images images --limit 2
    """
    return rrcdata.show(source, destination, limit=limit, apply_exif=apply_exif, font=font, **shared)
