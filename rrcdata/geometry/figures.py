"""The flat points of the figures that label files describe by a few numbers."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from rrcdata.core.arrays import Floats


def box(left: float, top: float, right: float, bottom: float) -> list[float]:
    """The flat corners of one rectangle."""
    return [left, top, right, top, right, bottom, left, bottom]


def sized_box(left: float, top: float, width: float, height: float) -> list[float]:
    return box(left, top, left + width, top + height)


def centred_box(x: float, y: float, width: float, height: float) -> list[float]:
    return box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def turned_box(left: float, top: float, right: float, bottom: float, radians: float) -> list[float]:
    """The flat corners of a rectangle that is turned clockwise about its centre."""
    return turned(box(left, top, right, bottom), radians, ((left + right) / 2, (top + bottom) / 2))


def centre_size_and_angle(corners: Floats) -> tuple[float, float, float, float, float]:
    """The x and y of a turned rectangle's centre, its width and height, and the radians of its first edge."""
    x, y = corners.mean(axis=0).tolist()
    along_x, along_y = corners[1] - corners[0]
    return x, y, math.hypot(along_x, along_y), math.dist(corners[0], corners[3]), math.atan2(along_y, along_x)


def bounds(flat: Sequence[float]) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of flat points."""
    return min(flat[::2]), min(flat[1::2]), max(flat[::2]), max(flat[1::2])


def box_round(outlines: Iterable[Sequence[float]]) -> list[float]:
    """The box round all their numbers, which are x and y in turn. Empty if they have none."""
    flat = [number for outline in outlines for number in outline]
    return flat and box(*bounds(flat))


def ellipse(centre: tuple[float, float], across: float, down: float) -> list[float]:
    """The flat points of an ellipse with these radii: 32, clockwise from the top left, its four ends among them."""
    angles = np.pi * (np.arange(32) - 12) / 16
    with np.errstate(all="ignore"):  # what is not finite is refused after reading
        points = centre + np.stack([across * np.cos(angles), down * np.sin(angles)], axis=1)
        return list(points.round(6).ravel().tolist())


def turned(flat: Sequence[float], radians: float, about: tuple[float, float]) -> list[float]:
    """Flat points turned clockwise on screen."""
    if not radians:
        return list(flat)
    with np.errstate(all="ignore"):  # what is not finite is refused after reading
        cos = np.cos(radians)
        sin = np.sin(radians)
        rotation = np.array([[cos, sin], [-sin, cos]])
        points = (np.reshape(flat, (-1, 2)) - about) @ rotation + about
        return list(points.ravel())
