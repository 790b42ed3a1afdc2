"""Cutting words out of one picture. This runs in the workers."""

import io
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from rrcdata.core import limits
from rrcdata.core.arrays import Floats
from rrcdata.core.shapes import Shapes
from rrcdata.files.pictures import BadPicture, Job, decoded, opened
from rrcdata.geometry.polygons import convex_quads
from rrcdata.geometry.reading_order import Sides, distances_along, sides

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
    low = np.floor(ring.min(axis=0))
    high = np.ceil(ring.max(axis=0))
    if (high < 0).any() or (low >= image.size).any():
        return None
    left, top = np.maximum(low - style.margin, 0).astype(int).tolist()
    if not style.upright:
        right, bottom = np.minimum(high + 1 + style.margin, image.size).astype(int).tolist()
        crop = image.crop((left, top, right, bottom))
    elif (high - low > 4 * max(image.size)).any() or (high - low).prod() > limits.PIXELS:
        return None  # nearly all of it is outside
    else:
        crop = _upright(image, ring, may_turn, style)
    buffer = io.BytesIO()
    crop.save(buffer, "PNG", compress_level=3)
    return Cut(buffer.getvalue(), crop.size, (left, top))


def _upright(image: Image.Image, ring: Floats, may_turn: bool, style: Style) -> Image.Image:
    word = sides(ring, trust_start=style.trust_start)
    window, band = _with_surroundings(image, _widened(word, style.margin))
    crop = _unroll(window, band)
    width, height = _size(word)  # the word's own, whatever the margin
    if may_turn and height >= TALL * width:
        return crop.transpose(Image.Transpose.ROTATE_90)
    return crop


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return units


def _widened(word: Sides, margin: int) -> Sides:
    up = _unit(word.top - word.bottom) * margin
    band = Sides(word.top + up, word.bottom - up)
    ends = [0, -1]
    next_to_ends = [1, -2]
    for side in band:
        side[ends] += _unit(side[ends] - side[next_to_ends]) * margin
    return band


def _with_surroundings(image: Image.Image, band: Sides) -> tuple[Image.Image, Sides]:
    """Where the sides reach past the border, the last pixels go on outwards. Pillow would put a black bar there."""
    points = np.concatenate(band)
    if (points >= 0).all() and (points <= image.size).all():
        return image, band
    low = np.floor(points.min(axis=0)).astype(int) - 2
    high = np.ceil(points.max(axis=0)).astype(int) + 2
    x = np.arange(low[0], high[0]).clip(0, image.width - 1)
    y = np.arange(low[1], high[1]).clip(0, image.height - 1)
    inside = np.asarray(image.crop((x[0], y[0], x[-1] + 1, y[-1] + 1)))
    window = Image.fromarray(inside[np.ix_(y - y[0], x - x[0])])
    return window, Sides(band.top - low, band.bottom - low)


def _stops(band: Sides) -> list[int]:
    """The column of the crop at which each pair of facing points lands."""
    return list(np.rint((distances_along(band.top) + distances_along(band.bottom)) / 2).astype(int).tolist())


def _size(band: Sides) -> tuple[int, int]:
    width = _stops(band)[-1]
    height = round(float(np.linalg.norm(band.top - band.bottom, axis=1).mean()))
    return max(width, 1), max(height, 1)


def _unroll(image: Image.Image, band: Sides) -> Image.Image:
    top, bottom = band
    size = _size(band)
    corners = np.array([top[0], top[-1], bottom[-1], bottom[0]])
    if len(top) == 2 and convex_quads(Shapes.of([corners]))[0]:
        return image.transform(size, Image.Transform.PERSPECTIVE, _perspective(size, corners), Image.Resampling.BICUBIC)
    mesh = []
    for i, (left, right) in enumerate(pairwise(_stops(band))):
        if left < right:
            quad = np.concatenate([top[i], bottom[i], bottom[i + 1], top[i + 1]]).tolist()
            mesh.append(((left, 0, right, size[1]), quad))
    return image.transform(size, Image.Transform.MESH, mesh, Image.Resampling.BICUBIC)


def _perspective(size: tuple[int, int], corners: Floats) -> list[float]:
    """The eight coefficients that take the crop's corners to the picture's."""
    width, height = size
    rows = []
    for (u, v), (x, y) in zip([(0, 0), (width, 0), (width, height), (0, height)], corners, strict=True):
        rows.append([u, v, 1, 0, 0, 0, -u * x, -v * x])
        rows.append([0, 0, 0, u, v, 1, -u * y, -v * y])
    return list(np.linalg.solve(np.array(rows), corners.ravel()).round(12).tolist())
