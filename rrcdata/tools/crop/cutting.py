"""Cutting words out of one picture. This runs in the workers."""

import io
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image

from rrcdata.core import limits
from rrcdata.core.arrays import Floats
from rrcdata.core.shapes import Shapes
from rrcdata.files.pictures import BadPicture, Job, decoded, opened
from rrcdata.geometry.polygons import convex_quads
from rrcdata.geometry.reading_order import distances_along, sides

TALL = 1.5  # height over width, from which a crop is vertical text


@dataclass(frozen=True)
class Style:
    upright: bool
    margin: int
    trust_start: bool


class Order(NamedTuple):
    picture: Job
    turned: bool  # the outlines lie on the view after EXIF rotation
    rings: list[Floats]
    may_turn: list[bool]
    style: Style


class Cut(NamedTuple):
    png: bytes
    size: tuple[int, int]
    origin: tuple[int, int]


def cut_picture(order: Order) -> list[Cut | None] | str:
    """Each crop, or None for a region outside the picture; or why the picture does not decode."""
    try:
        with opened(order.picture) as file:
            image = decoded(file, turned=order.turned)
    except BadPicture as error:
        return str(error)
    return [_cut(image, ring, turn, order.style) for ring, turn in zip(order.rings, order.may_turn, strict=True)]


def _cut(image: Image.Image, ring: Floats, may_turn: bool, style: Style) -> Cut | None:
    low, high = np.floor(ring.min(axis=0)), np.ceil(ring.max(axis=0))
    if (high < 0).any() or (low >= image.size).any():
        return None
    left, top = np.maximum(low - style.margin, 0).astype(int).tolist()
    if not style.upright:
        right, bottom = np.minimum(high + 1 + style.margin, image.size).astype(int).tolist()
        crop = image.crop((left, top, right, bottom))
    elif (high - low > 4 * max(image.size)).any() or (high - low).prod() > limits.PIXELS:
        return None  # nearly all of it is outside
    else:
        upper, lower = sides(ring, trust_start=style.trust_start)
        crop = _unroll(*_with_surroundings(image, *_widened(upper, lower, style.margin)))
        width, height = _size(upper, lower)  # the word's own, whatever the margin
        if may_turn and height >= TALL * width:
            crop = crop.transpose(Image.Transpose.ROTATE_90)
    buffer = io.BytesIO()
    crop.save(buffer, "PNG", compress_level=3)
    return Cut(buffer.getvalue(), crop.size, (left, top))


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return units


def _widened(top: Floats, bottom: Floats, margin: int) -> tuple[Floats, Floats]:
    up = _unit(top - bottom) * margin
    top, bottom = top + up, bottom - up
    for side in (top, bottom):
        side[[0, -1]] += _unit(side[[0, -1]] - side[[1, -2]]) * margin
    return top, bottom


def _with_surroundings(image: Image.Image, top: Floats, bottom: Floats) -> tuple[Image.Image, Floats, Floats]:
    """Where the sides reach past the border, the last pixels go on outwards. Pillow would put a black bar there."""
    points = np.concatenate([top, bottom])
    if (points >= 0).all() and (points <= image.size).all():
        return image, top, bottom
    low, high = np.floor(points.min(axis=0)).astype(int) - 2, np.ceil(points.max(axis=0)).astype(int) + 2
    x, y = (np.arange(low[axis], high[axis]).clip(0, image.size[axis] - 1) for axis in (0, 1))
    window = np.asarray(image.crop((x[0], y[0], x[-1] + 1, y[-1] + 1)))
    return Image.fromarray(window[np.ix_(y - y[0], x - x[0])]), top - low, bottom - low


def _stops(top: Floats, bottom: Floats) -> list[int]:
    return list(np.rint((distances_along(top) + distances_along(bottom)) / 2).astype(int).tolist())


def _size(top: Floats, bottom: Floats) -> tuple[int, int]:
    return max(_stops(top, bottom)[-1], 1), max(round(float(np.linalg.norm(top - bottom, axis=1).mean())), 1)


def _unroll(image: Image.Image, top: Floats, bottom: Floats) -> Image.Image:
    stops, size = _stops(top, bottom), _size(top, bottom)
    corners = np.array([top[0], top[-1], bottom[-1], bottom[0]])
    if len(top) == 2 and convex_quads(Shapes.of([corners]))[0]:
        return image.transform(size, Image.Transform.PERSPECTIVE, _perspective(size, corners), Image.Resampling.BICUBIC)
    mesh = [
        ((stops[i], 0, stops[i + 1], size[1]), np.concatenate([top[i], bottom[i], bottom[i + 1], top[i + 1]]).tolist())
        for i in range(len(top) - 1)
        if stops[i] < stops[i + 1]
    ]
    return image.transform(size, Image.Transform.MESH, mesh, Image.Resampling.BICUBIC)


def _perspective(size: tuple[int, int], corners: Floats) -> list[float]:
    """The eight coefficients that take the crop's corners to the picture's."""
    rows = []
    for (u, v), (x, y) in zip([(0, 0), (size[0], 0), size, (0, size[1])], corners, strict=True):
        rows += [[u, v, 1, 0, 0, 0, -u * x, -v * x], [0, 0, 0, u, v, 1, -u * y, -v * y]]
    return list(np.linalg.solve(np.array(rows), corners.ravel()).round(12).tolist())
