"""Drawing labels on their pictures, as PNGs or as one HTML gallery."""

import io
import os
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from PIL import Image

from rrcdata.core.arrays import Ints
from rrcdata.core.boundary import Positive, public
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.files.frames import in_view
from rrcdata.files.locating import find_pictures
from rrcdata.files.progress import progress
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, staged, write_file
from rrcdata.pipeline.options import ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.viewer.fonts import Fonts
from rrcdata.viewer.pages import frames, render, source_name, turned_views
from rrcdata.viewer.painting import outlines_of, painted

GALLERY_LIMIT = 200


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
    options = ReadOptions.of(reading, takes_unlabelled=True)
    log = Log()
    is_gallery = os.fspath(destination).lower().endswith((".html", ".htm"))
    if is_gallery and limit is None:
        limit = GALLERY_LIMIT
    loaded = load(source, options, log)
    everything = find_pictures(in_view(loaded) if apply_exif else loaded, log)
    labels = everything.take(_drawable(everything, log)[:limit])
    if is_gallery:
        page = _gallery(labels, len(everything.pictures), log)
        write_file(destination, page, log, force=force, sources=origins([everything]))
    else:
        fonts = Fonts(None if font is None else os.fspath(font))
        turned = turned_views(labels, log).tolist()
        with staged(destination, log, force=force, sources=origins([everything])) as out:
            for i, picture_id in progress(enumerate(labels.pictures.id), len(labels.pictures), "drawing"):
                image = painted(labels.part(i, i + 1), fonts, log, turned=turned[i])
                out.write(f"{picture_id}.png", _png(image))
    return Shown(
        findings=log.findings, **counts(everything), shown=len(labels.pictures), destination=os.fspath(destination)
    )


def _drawable(labels: Labels, log: Log) -> Ints:
    """The positions of the pictures that are at hand or, if none is, of them all."""
    found = labels.pictures.picture.present
    fate = "left out" if found.any() else "drawn on a blank frame"
    cause = f"no picture file was found, so it was {fate}"
    labels.flag_pictures(log, "missing-picture", ~found, cause=cause, severity="warning")
    return np.flatnonzero(found) if found.any() else np.arange(len(found))


def _gallery(labels: Labels, total: int, log: Log) -> str:
    """`total` counts the pictures that are not shown too."""
    pictures = zip(labels.pictures.id, frames(labels, None, log), labels.grouped(outlines_of(labels)), strict=True)
    cards = [{"id": picture_id, "frame": frame, "shapes": outlines} for picture_id, frame, outlines in pictures]
    return render("gallery.html", source=source_name(labels), cards=cards, pictures=total)


def _png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
