"""convert, info and show."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

import rrcdata
from rrcdata.cli import common as c

if TYPE_CHECKING:
    from rrcdata.pipeline.results import Changed, Written
    from rrcdata.tools.summary import Summary


def convert(
    source: c.Src,
    destination: c.Dst,
    from_format: c.From = None,
    to: c.To = None,
    images: c.Images = None,
    image_size: c.ImageSize = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    strict: c.Strict = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Convert labels, and count whatever is lost."""
    result = rrcdata.convert(
        source,
        destination,
        from_format=from_format,
        to_format=to,
        encoding=encoding,
        images=images,
        image_size=image_size,
        skip_invalid=skip_invalid,
        strict=strict,
        force=force,
    )
    c.finish(result, json, written)


def written(result: "Written | Changed") -> Iterator[str]:
    yield f"Read {c.amount(result.images, result.regions)} ({result.ignored} do-not-care) as {result.format}."
    yield (
        f"Wrote {c.amount(result.written_images, result.written_regions)} as {result.to_format} "
        f"to {result.destination}."
    )


def info(
    source: c.Src,
    from_format: c.From = None,
    images: c.Images = None,
    report: Annotated[
        str | None, c.option("--report", "FILE.html", "Write plots of sizes, lengths and characters.")
    ] = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Show what a dataset holds."""
    result = rrcdata.info(
        source,
        from_format=from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        images=images,
        report=report,
        force=force,
    )
    c.finish(result, json, _summary)


def show(
    source: c.Src,
    destination: Annotated[str, c.argument("DST", "A folder for PNGs, or one .html file.")],
    images: c.Images = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Draw the first N; in a gallery, 200.")] = None,
    apply_exif: c.ApplyExif = False,
    font: Annotated[
        str | None, c.option("--font", "FILE", "For the PNGs; by default, one that has the script.")
    ] = None,
    from_format: c.From = None,
    encoding: c.Encoding = None,
    skip_invalid: c.SkipInvalid = False,
    force: c.Force = False,
    json: c.Json = False,
) -> None:
    """Draw labels on their pictures."""
    result = rrcdata.show(
        source,
        destination,
        images=images,
        limit=limit,
        apply_exif=apply_exif,
        font=font,
        from_format=from_format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        force=force,
    )
    c.finish(result, json, lambda r: [f"Drew {r.shown} of {r.images} pictures into {r.destination}."])


def _summary(s: "Summary") -> list[str]:
    def tally(counts: dict[str, int]) -> str:
        shown = ", ".join(f"{name} ({count})" for name, count in list(counts.items())[:12])
        return shown + (", ..." if len(counts) > 12 else "")

    notes = {"without text": s.empty_images, "not labelled": s.unlabelled_images, "with a size": s.sized_images}
    rows = [
        ("format", f"{s.format} ({s.role})"),
        ("pictures", ", ".join([str(s.images), *(f"{count} {what}" for what, count in notes.items() if count)])),
        ("kinds", tally(s.kinds)),
        ("regions", f"{s.regions}, {s.transcribed} with a text, {s.with_confidence} with a confidence"),
        ("do-not-care", f"{s.ignored} ({s.ignored_share:.1%})"),
        ("points per region", tally(s.points)),
    ]
    for name, spread in [("box width", s.box_width), ("box height", s.box_height), ("text length", s.text_length)]:
        rows.append((name, f"{spread.min:g} to {spread.max:g}, median {spread.median:g}" if spread else ""))
    commonest = "".join(list(s.characters)[:60])
    rows.append(("characters", f"{len(s.characters)} distinct; commonest first: {commonest}" if commonest else ""))
    rows += [("scripts", tally(s.scripts)), ("levels", tally(s.levels)), ("splits", tally(s.splits))]
    return c.columns([row for row in rows if row[1]])
