"""Drawing labels on their pictures, as PNGs or as one HTML gallery."""

import os
from dataclasses import dataclass
from typing import Unpack

import numpy as np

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
from rrcdata.viewer.painting import painted, turned_views
from rrcdata.viewer.pixels import as_png
from rrcdata.viewer.reports import gallery_page

GALLERY_LIMIT = 200


@dataclass(frozen=True, kw_only=True)
class Shown(Counts):
    """What `show()` drew.

    Attributes:
        shown: The number of pictures that were drawn.
        destination: The folder or the gallery that was written.

    Example:
        >>> drawn = rrcdata.show("gt", "drawn", images="images", limit=1)
        >>> drawn.shown, drawn.images
        (1, 4)
    """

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
    """Draw the labels on their pictures, as a folder of PNG files or as one HTML gallery.

    A folder gets only the pictures whose files are found or, if none is found, all of them on blank frames. A gallery
    lists every picture.

    Args:
        source: The labels to draw.
        destination: A folder or, for a gallery, a file that ends in `.html`.
        limit: The most pictures to draw. By default, a gallery holds the pixels of the first 200, and a folder gets
            them all.
        apply_exif: Says that the outlines lie on each picture as it looks once its EXIF tag has turned it.
        font: A font file for the texts in the PNG files. By default, one that has their script is looked for.

    Returns:
        A `Shown`.

    Example:
        >>> rrcdata.show("gt", "gallery.html", images="images").shown
        4
    """
    options = ReadOptions.of(reading, takes_unlabelled=True)
    log = Log()
    is_gallery = os.fspath(destination).lower().endswith((".html", ".htm"))
    loaded = load(source, options, log)
    everything = find_pictures(in_view(loaded) if apply_exif else loaded, log)
    drawn = _drawable(everything, log, on_blanks=is_gallery)
    if is_gallery:
        limit = limit or GALLERY_LIMIT
    labels = everything.take(drawn[:limit])
    if is_gallery:
        page = gallery_page(everything, len(labels.pictures), log)
        write_file(destination, page, log, force=force, sources=origins([everything]))
    else:
        fonts = Fonts(None if font is None else os.fspath(font))
        turned = turned_views(labels, log).tolist()
        with staged(destination, log, force=force, sources=origins([everything])) as out:
            for i, picture_id in progress(enumerate(labels.pictures.id), len(labels.pictures), "drawing"):
                image = painted(labels.part(i, i + 1), fonts, log, turned=turned[i])
                out.write(f"{picture_id}.png", as_png(image).content)
    return Shown(
        findings=log.findings, **counts(everything), shown=len(labels.pictures), destination=os.fspath(destination)
    )


def _drawable(labels: Labels, log: Log, *, on_blanks: bool) -> Ints:
    """The positions of the pictures that are at hand or, if none is, of them all. A gallery has the others too."""
    found = labels.pictures.picture.present
    fate = "left out" if found.any() and not on_blanks else "drawn on a blank frame"
    cause = f"no picture file was found, so it was {fate}"
    labels.flag_pictures(log, "missing-picture", ~found, cause=cause, severity="warning")
    return np.flatnonzero(found) if found.any() else np.arange(len(found))
