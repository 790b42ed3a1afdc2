"""Pictures, thumbnails and crops, encoded for a browser."""

import io
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from rrcdata.core.shapes import Shapes
from rrcdata.files.pictures import orientation_of
from rrcdata.geometry.heights import text_heights
from rrcdata.geometry.polygons import defects
from rrcdata.geometry.untangling import untangled
from rrcdata.tools.crop.cutting import Style, Word, cut_out
from rrcdata.viewer.album import Album, NoPixels

THUMBNAIL_SIDE = 640
CROP_SIZE = (960, 240)  # a larger crop is shrunk
MARGIN = 0.15  # round a crop, as a share of its height: it shows what an outline cuts off
_JPEG_SIDE = 65_500  # the format holds no more


class Encoded(NamedTuple):
    content: bytes
    media_type: str


Decode = Callable[[Album, int], Image.Image]


def recently_decoded() -> Decode:
    """The words of a picture are mostly asked for one after another. The cache goes with whoever holds it."""
    return lru_cache(maxsize=4)(Album.pixels)


def whole_picture(album: Album, index: int, decode: Decode) -> Encoded:
    """Every pixel. A plain JPEG is handed on as it is, once it has proved to decode."""
    image = decode(album, index)
    with album.open(index) as file:
        is_jpeg = file.format in ("JPEG", "MPO")
        is_plain = file.mode == image.mode and orientation_of(file) == 1
    if is_jpeg and is_plain:
        return Encoded(album.content(index), "image/jpeg")
    return _as_jpeg(image, 95) if is_jpeg else as_png(image)


def thumbnail(album: Album, index: int) -> Encoded:
    return _as_jpeg(album.pixels(index, THUMBNAIL_SIDE), 85)


def crop(album: Album, index: int, outline: Shapes, decode: Decode, *, trust_start: bool) -> Encoded:
    """The one outline made upright, or the whole picture if it has no points."""
    image = _cut(decode(album, index), outline, trust_start) if len(outline.xy) else album.pixels(index, CROP_SIZE[0])
    image.thumbnail(CROP_SIZE)
    return as_png(image)


def _cut(image: Image.Image, outline: Shapes, trust_start: bool) -> Image.Image:
    image, outline = _reduced(image, outline)
    is_flat = len(outline.xy) < 3 or defects(outline).flat[0]
    margin = 8 if is_flat else max(2, round(MARGIN * text_heights(outline)[0]))
    box = np.floor(outline.bounds()[0]).astype(np.int64).tolist()
    ring = outline.xy if is_flat else untangled(outline).shapes.xy
    cut = cut_out(image, Word(ring, box, may_turn=False, warp=None), Style(not is_flat, margin, trust_start))
    if cut is None:
        raise NoPixels("The outline lies outside the picture, or nearly all of it does.")
    return cut


def _reduced(image: Image.Image, outline: Shapes) -> tuple[Image.Image, Shapes]:
    """A very large crop would be shrunk anyway, and warping all its pixels first takes seconds."""
    extent = np.ptp(outline.xy, axis=0).max()
    factor = int(min(extent, max(image.size)) // CROP_SIZE[0])
    return (image.reduce(factor), outline.moved(outline.xy / factor)) if factor > 1 else (image, outline)


def _as_jpeg(image: Image.Image, quality: int) -> Encoded:
    if max(image.size) > _JPEG_SIDE:
        return as_png(image)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return Encoded(buffer.getvalue(), "image/jpeg")


def as_webp(image: Image.Image, quality: int) -> Encoded:
    """Slower to make than a JPEG and two fifths smaller, which lets a report go by mail."""
    buffer = io.BytesIO()
    image.save(buffer, "WEBP", quality=quality, method=2)
    return Encoded(buffer.getvalue(), "image/webp")


def as_png(image: Image.Image) -> Encoded:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return Encoded(buffer.getvalue(), "image/png")
