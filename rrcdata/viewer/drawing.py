"""Drawing labels on their pictures, as PNGs or as one HTML gallery."""

import io
import os
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from PIL import Image, ImageDraw

from rrcdata.core.boundary import Positive, public
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.labels import Labels
from rrcdata.files.frames import in_view
from rrcdata.files.locating import find_pictures
from rrcdata.files.pictures import BadPicture, decoded, job_of, opened
from rrcdata.files.progress import progress
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, staged, write_file
from rrcdata.pipeline.options import ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.viewer.fonts import Fonts
from rrcdata.viewer.pages import blank_size, frames, render, source_name, turned_views

GALLERY_LIMIT = 200
BLANK_SIDE = 4000  # the largest blank frame, in pixels
OUTLINE, CHARACTER, IGNORED, CORNER = "#F0E442", "#56B4E9", "#A0A0A0", "#D55E00"


@dataclass(frozen=True, kw_only=True)
class Shown(Counts):
    shown: int
    destination: str


@public
def show(
    source: Input,
    destination: StrPath,
    *,
    limit: Positive | None = None,
    apply_exif: bool = False,
    font: StrPath | None = None,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Shown:
    """Draw the labels into a folder of PNGs, or into one gallery (of 200 pictures by default) if it ends in .html.

    Where some pictures are at hand, only those are drawn; where none is, all are drawn on blank frames.
    """
    options = ReadOptions.of(reading)
    log, gallery = Log(), os.fspath(destination).lower().endswith((".html", ".htm"))
    loaded = load(source, options, log)
    everything = find_pictures(in_view(loaded) if apply_exif else loaded, log)
    found = everything.pictures.picture.present
    cause = f"no picture file was found, so it was {'left out' if found.any() else 'drawn on a blank frame'}"
    everything.flag_pictures(log, "missing-picture", ~found, cause=cause, severity="warning")
    drawable = np.flatnonzero(found | ~found.any())
    labels = everything.take(drawable[: limit or (GALLERY_LIMIT if gallery else None)])
    if gallery:
        cards = [
            {"id": labels.pictures.id[i], "frame": frame, "shapes": _shapes(labels, i)}
            for i, frame in enumerate(frames(labels, None, log))
        ]
        page = render("gallery.html", source=source_name(labels), cards=cards, pictures=len(everything.pictures))
        write_file(destination, page, log, force=force, sources=origins([everything]))
    else:
        fonts = Fonts(None if font is None else os.fspath(font))
        turned = turned_views(labels, log).tolist()
        with staged(destination, log, force=force, sources=origins([everything])) as out:
            for i in progress(range(len(labels.pictures)), len(labels.pictures), "drawing"):
                buffer = io.BytesIO()
                _draw(labels.part(i, i + 1), fonts, turned[i], log).save(buffer, "PNG", compress_level=1)
                out.write(f"{labels.pictures.id[i]}.png", buffer.getvalue())
    return Shown(
        findings=log.findings, **counts(everything), shown=len(labels.pictures), destination=os.fspath(destination)
    )


def _shapes(labels: Labels, index: int) -> list[dict[str, Any]]:
    r = labels.regions
    return [
        {
            "ring": r.shapes.ring(i),
            "text": r.text[i] or "",
            "kind": "ignored" if r.ignore[i] else "char" if r.level[i] == "char" else "word",
        }
        for i in range(*labels.offsets[index : index + 2])
    ]


def _background(row: Labels, turned: bool, log: Log) -> tuple[Image.Image, float]:
    """The picture or a blank, and how much it is scaled. Small crops are enlarged, to leave room for their text."""
    picture, image = row.pictures.picture[0], None
    try:
        if picture is not None:
            with opened(job_of(picture)) as file:
                image = decoded(file, turned=turned).convert("RGB")
    except BadPicture as error:
        log.add("corrupt-picture", Place(picture.where, detail=str(error)), severity="warning")
    width, height = image.size if image else blank_size([row])
    scale = max(1, 160 // max(width, height)) if image else min(1, BLANK_SIDE / max(width, height))
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    image = image.resize(size) if image else Image.new("RGB", size, "#30343b")
    return image, scale


def _draw(row: Labels, fonts: Fonts, turned: bool, log: Log) -> Image.Image:
    image, scale = _background(row, turned, log)
    pen, thickness = ImageDraw.Draw(image, "RGBA"), max(2, max(image.size) // 700)
    shapes, unplaced = _shapes(row, 0), 0
    rings = [[(x, y) for x, y in (shape["ring"] * scale).clip(-30_000, 30_000).tolist()] for shape in shapes]
    for shape, ring in zip(shapes, rings, strict=True):
        if ring:
            colour = {"word": OUTLINE, "char": CHARACTER, "ignored": IGNORED}[shape["kind"]]
            if shape["kind"] == "ignored" and len(ring) > 2:
                pen.polygon(ring, (128, 128, 128, 110))
            pen.line([*ring, ring[0]], colour, thickness)
            pen.line([ring[0], ring[1 % len(ring)]], colour, 2 * thickness)  # the first edge shows the winding
            pen.circle(ring[0], 2 * thickness, colour if shape["kind"] == "ignored" else CORNER, "white")
    for i, (shape, ring) in enumerate(zip(shapes, rings, strict=True)):
        if shape["text"] and (shape["kind"] != "char" or not row.accompanying()[i]):
            font, text = fonts.choose(shape["text"][:200], max(13, max(image.size) // 80))
            if text != shape["text"][:200]:
                log.add("no-font", row.region_place(i, excerpt(shape["text"])))
            x, y = np.min(ring, axis=0) if ring else (0, (unplaced := unplaced + 1) * 1.4 * font.size)
            spot = (
                float(max(min(x, image.width - font.getlength(text) - 2), 2)),
                float(max(y - 3 * thickness, 1.3 * font.size)),
            )
            left, top, right, bottom = pen.textbbox(spot, text, font, "ld")
            pen.rectangle((left - 2, top - 2, right + 2, bottom + 2), (0, 0, 0, 170))
            pen.text(spot, text, IGNORED if shape["kind"] == "ignored" else "white", font, "ld")
    return image
