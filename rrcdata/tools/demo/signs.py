"""Painting words on signs, and the pictures and label lines that they become."""

import io
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter, ImageFont

Outline = list[tuple[int, int]]
Files = dict[str, str | bytes]  # the content of each file, by its path in the demo

UNREADABLE = "###"
# Chinese characters as strokes on a unit square, so that the demo needs no font beyond Pillow's own.
_STROKES: dict[str, list[list[tuple[float, float]]]] = {
    "出": [[(0.5, 0), (0.5, 0.95)], [(0.2, 0.15), (0.2, 0.45), (0.8, 0.45), (0.8, 0.15)],
          [(0.1, 0.6), (0.1, 0.95), (0.9, 0.95), (0.9, 0.6)]],
    "口": [[(0.15, 0.95), (0.15, 0.15), (0.85, 0.15), (0.85, 0.95)], [(0.15, 0.85), (0.85, 0.85)]],
    "中": [[(0.5, 0), (0.5, 1)], [(0.12, 0.7), (0.12, 0.25), (0.88, 0.25), (0.88, 0.7)], [(0.12, 0.63), (0.88, 0.63)]],
    "山": [[(0.5, 0.03), (0.5, 0.9)], [(0.12, 0.3), (0.12, 0.9), (0.88, 0.9)], [(0.88, 0.3), (0.88, 0.98)]],
}  # fmt: skip


class Label(NamedTuple):
    outline: Outline
    text: str


class Scene(NamedTuple):
    image: Image.Image
    labels: list[Label]


@dataclass(frozen=True)
class Sign:
    text: str
    centre: tuple[int, int]
    height: int
    slant: int = 0  # in degrees, clockwise
    radius: int = 0  # of the arc that the text follows; 0 for straight text

    def bend(self, along: float) -> float:
        """How far the arc has turned, in radians, at this distance from the sign's middle."""
        return along / self.radius if self.radius else 0

    def place(self, along: float, down: float) -> tuple[float, float]:
        """Where a point lies in the picture, given its distances from the sign's middle."""
        x, y = along, down
        if self.radius:
            x = (self.radius - down) * math.sin(self.bend(along))
            y = self.radius - (self.radius - down) * math.cos(self.bend(along))
        cos = math.cos(math.radians(self.slant))
        sin = math.sin(math.radians(self.slant))
        return self.centre[0] + x * cos - y * sin, self.centre[1] + x * sin + y * cos

    def band(self, width: int, margin: int, steps: int) -> list[tuple[float, float]]:
        """The clockwise outline of a text of this width, with `steps` edges on each long side."""
        stops = [(width + 2 * margin) * (step / steps - 0.5) for step in range(steps + 1)]
        reach = self.height / 2 + margin
        top = [self.place(stop, -reach) for stop in stops]
        bottom = [self.place(stop, reach) for stop in reversed(stops)]
        return top + bottom


def paint(image: Image.Image, sign: Sign) -> Label:
    """Paint the sign on the picture, and return its label."""
    is_blurred = sign.text == UNREADABLE
    glyphs = [_glyph(character, sign.height) for character in ("lorem ip" if is_blurred else sign.text)]
    width = sum(glyph.width for glyph in glyphs)
    ImageDraw.Draw(image).polygon(sign.band(width, margin=9, steps=24), "#f3ecdc")
    along = -width / 2
    for glyph in glyphs:
        middle = along + glyph.width / 2
        mask = glyph.rotate(-sign.slant - math.degrees(sign.bend(middle)), Image.Resampling.BICUBIC, expand=True)
        if is_blurred:
            mask = mask.filter(ImageFilter.GaussianBlur(1.6))
        x, y = sign.place(middle, 0)
        image.paste("#26221f", (round(x - mask.width / 2), round(y - mask.height / 2)), mask)
        along += glyph.width
    outline = sign.band(width, margin=2, steps=4 if sign.radius else 1)
    return Label([(round(x), round(y)) for x, y in outline], sign.text)


def _glyph(character: str, height: int) -> Image.Image:
    if character in _STROKES:
        image = Image.new("L", (height, height))
        for stroke in _STROKES[character]:
            points = [((0.1 + 0.8 * x) * height, (0.1 + 0.8 * y) * height) for x, y in stroke]
            ImageDraw.Draw(image).line(points, 255, max(height // 11, 2))
        return image
    font = ImageFont.load_default(height)
    image = Image.new("L", (round(font.getlength(character)) + 2, height))
    ImageDraw.Draw(image).text((1, height * 0.84), character, 255, font, anchor="ls")
    return image


def encoded(image: Image.Image, picture_type: str, **settings: int) -> bytes:
    content = io.BytesIO()
    image.save(content, picture_type, **settings)
    return content.getvalue()


def decoded(content: str | bytes) -> Image.Image:
    assert isinstance(content, bytes)
    return Image.open(io.BytesIO(content))


def label_line(outline: Iterable[tuple[int, int]], *fields: str) -> str:
    coordinates = [str(value) for point in outline for value in point]
    return ",".join([*coordinates, *fields]) + "\n"
