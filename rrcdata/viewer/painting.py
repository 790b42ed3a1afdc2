"""Painting one picture's labels onto it."""

from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rrcdata.core.arrays import Floats, Mask, present
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.labels import Labels
from rrcdata.files.frames import flag_files, frames_of, sizes_in
from rrcdata.files.pictures import BadPicture, decoded, job_of, opened, read_headers
from rrcdata.files.resizing import flag_other_sizes, other_sizes
from rrcdata.viewer.album import blank_sizes
from rrcdata.viewer.fonts import Fonts

Kind = Literal["word", "char", "ignored"]
Point = tuple[float, float]

BLANK_SIDE = 4000  # the largest blank frame, in pixels
SMALL_SIDE = 160  # a smaller picture is enlarged, to leave room for its text
CAPTION_LENGTH = 200  # in characters
COLOURS: dict[Kind, str] = {"word": "#F0E442", "char": "#56B4E9", "ignored": "#A0A0A0"}
FIRST_CORNER = "#D55E00"


class Outline(NamedTuple):
    ring: Floats
    text: str
    kind: Kind


class _Canvas(NamedTuple):
    image: Image.Image
    scale: float  # from the labels' pixels to its own

    @property
    def thickness(self) -> int:
        return max(2, max(self.image.size) // 700)

    @property
    def font_size(self) -> int:
        return max(13, max(self.image.size) // 80)

    def points(self, ring: Floats) -> list[Point]:
        return [(x, y) for x, y in (ring * self.scale).clip(-30_000, 30_000).tolist()]


def turned_views(labels: Labels, log: Log) -> Mask:
    """The pictures to draw after their EXIF rotation. Where nothing tells, the drawing is how the user finds out.

    It warns of that, and of pictures of another size, since both make outlines miss their words.
    """
    headers = read_headers(labels, np.ones(len(labels.pictures), bool), Log())
    sides = frames_of(labels, headers)
    flag_other_sizes(labels, other_sizes(labels, sides, headers), sizes_in(sides, headers), log, severity="warning")
    cause = "EXIF rotation turns the picture, and the outlines were drawn on the stored pixels"
    cure = "If they miss their words, add the option frame=view to the source's format."
    flag_files(labels, log, "exif-rotation", ~present(sides), cause=cause, cure=cure, severity="warning")
    turned: Mask = sides == "view"
    return turned


def _outlines_of(labels: Labels) -> list[Outline]:
    regions = labels.regions
    kinds = map(_kind, regions.ignore, regions.level)
    return [
        Outline(regions.shapes.ring(i), text or "", kind)
        for i, (text, kind) in enumerate(zip(regions.text, kinds, strict=True))
    ]


def _kind(ignore: bool, level: str | None) -> Kind:
    if ignore:
        return "ignored"
    return "char" if level == "char" else "word"


def painted(row: Labels, fonts: Fonts, log: Log, *, turned: bool) -> Image.Image:
    """`row` has one picture. `turned` says that its outlines lie on the view after EXIF rotation."""
    picture = _picture(row, log, turned=turned)
    canvas = _blank(row) if picture is None else _enlarged(picture)
    outlines = _outlines_of(row)
    for outline in outlines:
        if len(outline.ring):
            _paint_outline(canvas, outline)
    _paint_captions(canvas, row, outlines, fonts, log)
    return canvas.image


def _picture(row: Labels, log: Log, *, turned: bool) -> Image.Image | None:
    file = row.pictures.picture[0]
    if file is None:
        return None
    try:
        with opened(job_of(file)) as image:
            return decoded(image, turned=turned).convert("RGB")
    except BadPicture as error:
        log.add("corrupt-picture", Place(file.where, detail=str(error)), severity="warning")
        return None


def _enlarged(picture: Image.Image) -> _Canvas:
    scale = max(1, SMALL_SIDE // max(picture.size))
    return _Canvas(picture.resize((picture.width * scale, picture.height * scale)), scale)


def _blank(row: Labels) -> _Canvas:
    width, height = blank_sizes(row)[0].tolist()
    scale = min(1, BLANK_SIDE / max(width, height))
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    return _Canvas(Image.new("RGB", size, "#30343b"), scale)


def _paint_outline(canvas: _Canvas, outline: Outline) -> None:
    pen = ImageDraw.Draw(canvas.image, "RGBA")
    points = canvas.points(outline.ring)
    colour = COLOURS[outline.kind]
    ignored = outline.kind == "ignored"
    if ignored and len(points) > 2:
        pen.polygon(points, (128, 128, 128, 110))
    closed = [*points, points[0]]
    pen.line(closed, colour, canvas.thickness)
    pen.line(closed[:2], colour, 2 * canvas.thickness)  # the first edge shows the winding
    pen.circle(points[0], 2 * canvas.thickness, colour if ignored else FIRST_CORNER, "white")


def _paint_captions(canvas: _Canvas, row: Labels, outlines: list[Outline], fonts: Fonts, log: Log) -> None:
    accompanying = row.accompanying()
    unplaced = 0
    for i, outline in enumerate(outlines):
        if not outline.text or (outline.kind == "char" and accompanying[i]):
            continue
        wanted = outline.text[:CAPTION_LENGTH]
        font, caption = fonts.choose(wanted, canvas.font_size)
        if caption != wanted:
            log.add("no-font", row.region_place(i, excerpt(outline.text)))
        if len(outline.ring):
            x, y = np.min(canvas.points(outline.ring), axis=0)
        else:  # texts without a place are listed down the left side
            unplaced += 1
            x = 0
            y = unplaced * 1.4 * font.size
        colour = COLOURS["ignored"] if outline.kind == "ignored" else "white"
        _paint_caption(canvas, caption, font, colour, (x, y))


def _paint_caption(canvas: _Canvas, caption: str, font: ImageFont.FreeTypeFont, colour: str, corner: Point) -> None:
    """On a dark strip above the corner, moved as far as it takes to stay in the picture."""
    pen = ImageDraw.Draw(canvas.image, "RGBA")
    x, y = corner
    x = max(min(x, canvas.image.width - font.getlength(caption) - 2), 2)
    y = max(y - 3 * canvas.thickness, 1.3 * font.size)
    spot = (float(x), float(y))
    left, top, right, bottom = pen.textbbox(spot, caption, font, "ld")
    pen.rectangle((left - 2, top - 2, right + 2, bottom + 2), (0, 0, 0, 170))
    pen.text(spot, caption, colour, font, "ld")
