"""Cutting words out of one picture. This runs in the workers."""

from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image

from rrcdata.core import limits
from rrcdata.core.arrays import Floats
from rrcdata.files.intactness import without_padding
from rrcdata.files.pictures import BadPicture, Job, decoded, opened
from rrcdata.tools.crop.png import png_of
from rrcdata.tools.crop.straightening import Warp, upright, warped


@dataclass(frozen=True)
class Style:
    upright: bool
    margin: int
    trust_start: bool = False
    turns_vertical: bool = False


class Word(NamedTuple):
    ring: Floats
    box: list[int]  # the left, top, right and bottom pixel that it touches
    may_turn: bool
    warp: Warp | None  # if that is worked out already


class Order(NamedTuple):
    picture: Job
    turned: bool  # the outlines lie on the view after EXIF rotation
    words: list[Word]
    style: Style


class Cut(NamedTuple):
    png: bytes
    size: tuple[int, int]
    origin: tuple[int, int]  # where its top left corner lies in the scene


def cut_picture(order: Order) -> list[Cut | None] | str:
    """Each crop, or None for a region outside the picture; or why the picture does not decode."""
    try:
        with opened(without_padding(order.picture)) as file:
            image = decoded(file, turned=order.turned)
    except BadPicture as error:
        return str(error)
    return [_cut(image, word, order.style) for word in order.words]


def _cut(image: Image.Image, word: Word, style: Style) -> Cut | None:
    crop = cut_out(image, word, style)
    return None if crop is None else Cut(png_of(crop), crop.size, _origin(word, style))


def _origin(word: Word, style: Style) -> tuple[int, int]:
    left, top, _, _ = word.box
    return max(left - style.margin, 0), max(top - style.margin, 0)


def cut_out(image: Image.Image, word: Word, style: Style) -> Image.Image | None:
    """None for a region outside the picture."""
    left, top, right, bottom = word.box
    if right < 0 or bottom < 0 or left >= image.width or top >= image.height:
        return None
    if not style.upright:
        reach = 1 + style.margin
        return image.crop((*_origin(word, style), min(right + reach, image.width), min(bottom + reach, image.height)))
    if _is_nearly_all_outside(right - left, bottom - top, image):
        return None
    return _upright(image, word, style)


def _is_nearly_all_outside(width: int, height: int, image: Image.Image) -> bool:
    return max(width, height) > 4 * max(image.size) or width * height > limits.PIXELS


def _upright(image: Image.Image, word: Word, style: Style) -> Image.Image:
    if word.warp:
        crop, tall = warped(image, word.warp)
    else:
        crop, tall = upright(image, word.ring, style.margin, trust_start=style.trust_start)
    return crop.transpose(Image.Transpose.ROTATE_90) if tall and word.may_turn else crop
