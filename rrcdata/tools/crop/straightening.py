"""Making a word upright: by perspective or, if its outline is curved, by unrolling it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.polygons import convex_quads
from rrcdata.geometry.reading_order import Sides, distances_along, sides

TALL = 1.5  # height over width, from which a crop is vertical text


class Warp(NamedTuple):
    """All that Pillow needs to make one word upright."""

    size: tuple[int, int]
    coefficients: list[float]
    tall: bool


class Upright(NamedTuple):
    image: Image.Image
    tall: bool  # the word itself, whatever the margin


def upright(image: Image.Image, ring: Floats, margin: int, *, trust_start: bool) -> Upright:
    """For any simple outline."""
    word = sides(ring, trust_start=trust_start)
    window, band = _with_surroundings(image, _widened(word, margin))
    return Upright(_unroll(window, band), bool(_is_tall(word)))


def plain_warps(shapes: Shapes, extents: Ints, margin: int) -> dict[int, Warp]:
    """The warps of the convex, clockwise quadrilaterals that stay within their pictures, whose sizes are `extents`.

    Nearly all words are such, and one by one their arithmetic would take longer than their pixels. It takes their
    start on trust, and `warped` then gives what `upright` would.
    """
    index = np.flatnonzero(convex_quads(shapes) & (shapes.signed_areas() > 0))
    quads = shapes.corners(index)
    words = Sides(quads[:, [0, 1]], quads[:, [3, 2]])
    bands = _widened(words, margin)
    corners = _corners(bands)
    inside = ((corners >= 0) & (corners <= extents[index, None])).all(axis=(1, 2))
    plain = inside & convex_quads(Shapes.uniform(corners))
    sizes = _size(bands)[plain]
    coefficients = _perspectives(sizes, corners[plain])
    warps = map(Warp, map(tuple, sizes.tolist()), coefficients.tolist(), _is_tall(words)[plain].tolist())
    return dict(zip(index[plain].tolist(), warps, strict=True))


def warped(image: Image.Image, warp: Warp) -> Upright:
    return Upright(_in_perspective(image, warp.size, warp.coefficients), warp.tall)


def _in_perspective(image: Image.Image, size: tuple[int, int], coefficients: list[float]) -> Image.Image:
    return image.transform(size, Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BICUBIC)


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


def _unroll(image: Image.Image, band: Sides) -> Image.Image:
    top, bottom = band
    width, height = _size(band).tolist()
    corners = _corners(band)[None]
    if len(top) == 2 and convex_quads(Shapes.uniform(corners))[0]:
        (coefficients,) = _perspectives(np.array([[width, height]]), corners).tolist()
        return _in_perspective(image, (width, height), coefficients)
    mesh = []
    for i, (left, right) in enumerate(pairwise(_stops(band))):
        if left < right:
            quad = np.concatenate([top[i], bottom[i], bottom[i + 1], top[i + 1]]).tolist()
            mesh.append(((left, 0, right, height), quad))
    return image.transform((width, height), Image.Transform.MESH, mesh, Image.Resampling.BICUBIC)


def _stops(band: Sides) -> list[int]:
    """The column of the crop at which each pair of facing points lands."""
    return list(np.rint((distances_along(band.top) + distances_along(band.bottom)) / 2).astype(int).tolist())


def _perspectives(sizes: Ints, corners: Floats) -> Floats:
    """For each crop, the eight coefficients that take its corners to those in the picture."""
    u = sizes[:, :1] * [0, 1, 1, 0]
    v = sizes[:, 1:] * [0, 0, 1, 1]
    x = corners[..., 0]
    y = corners[..., 1]
    zero = np.zeros_like(x)
    one = np.ones_like(x)
    for_x = [u, v, one, zero, zero, zero, -u * x, -v * x]
    for_y = [zero, zero, zero, u, v, one, -u * y, -v * y]
    equations = np.stack(for_x + for_y, axis=-1).reshape(-1, 8, 8)
    coefficients = np.linalg.solve(equations, corners.reshape(-1, 8, 1)).astype(np.float64)
    return coefficients[..., 0].round(12)


# The functions below take the sides of one word, or of many along a first axis.


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return units


def _widened(word: Sides, margin: int) -> Sides:
    up = _unit(word.top - word.bottom) * margin
    band = Sides(word.top + up, word.bottom - up)
    ends = np.s_[..., [0, -1], :]
    next_to_ends = np.s_[..., [1, -2], :]
    for side in band:
        side[ends] += _unit(side[ends] - side[next_to_ends]) * margin
    return band


def _corners(band: Sides) -> Floats:
    return np.concatenate([band.top[..., [0, -1], :], band.bottom[..., [-1, 0], :]], axis=-2)


def _length(side: Floats) -> Floats:
    steps = np.linalg.norm(np.diff(side, axis=-2), axis=-1)
    length: Floats = steps.cumsum(axis=-1)[..., -1]  # added in the order of `_stops`, so that both round alike
    return length


def _size(band: Sides) -> Ints:
    """The width and the height of the crop."""
    width = (_length(band.top) + _length(band.bottom)) / 2
    height = np.linalg.norm(band.top - band.bottom, axis=-1).mean(axis=-1)
    size: Ints = np.rint(np.stack([width, height], axis=-1)).astype(np.int64).clip(min=1)
    return size


def _is_tall(word: Sides) -> Mask:
    size = _size(word)
    return size[..., 1] >= TALL * size[..., 0]
