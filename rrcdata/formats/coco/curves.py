"""Outlines as two cubic Bezier curves, one along the top of the text and one back along its bottom."""

from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats

TOLERANCE = 0.5  # pixels between an outline and its curves that are no loss


class Curve(NamedTuple):
    controls: Floats  # four points
    miss: float  # the greatest distance to a point that it was fitted to


def outline_of(controls: Any) -> list[float]:
    """The flat points along two curves, from their sixteen coordinates. Straight ones give only their ends."""
    curves = np.asarray(controls, np.float64).reshape(2, 4, 2)
    chords = np.linspace(curves[:, 0], curves[:, 3], 4, axis=1)
    straight = np.abs(curves - chords).max() <= TOLERANCE
    return list(_points_on(curves, 2 if straight else 8).round(4).ravel().tolist())


def fit_curve(side: Floats) -> Curve:
    """The curve with a side's ends that is nearest to its points."""
    from rrcdata.geometry.reading_order import distances_along, resampled

    length = distances_along(side)[-1]
    chord = np.linspace(side[0], side[-1], 4)
    if len(side) == 2 or not length:
        return Curve(chord, 0.0)
    points = side if len(side) > 3 else resampled(side, 9)  # three points would leave the curve undetermined
    along = distances_along(points)
    # Points may lie on their curve by their distances, or at even steps.
    candidates = [_least_squares(points, chord, steps) for steps in (along / along[-1], np.linspace(0, 1, len(points)))]
    curves = [Curve(controls, _miss(controls, side, length)) for controls in candidates]
    return min(curves, key=lambda curve: round(curve.miss, 1))


def _least_squares(points: Floats, chord: Floats, steps: Floats) -> Floats:
    """The chord's control points, with the inner two moved so that the curve passes near the points."""
    basis = _basis(steps)
    controls = chord.copy()
    controls[1:3] += np.linalg.lstsq(basis[:, 1:3], points - basis @ chord, rcond=None)[0]
    return controls


def _miss(controls: Floats, side: Floats, length: float) -> float:
    curve = _points_on(controls, int(np.clip(4 * length, 50, 4000)))
    tested = side[:: len(side) // 100 + 1]
    distances = np.linalg.norm(tested[:, None] - curve, axis=2)
    return float(distances.min(axis=1).max())


def _points_on(controls: Floats, count: int) -> Floats:
    points: Floats = _basis(np.linspace(0, 1, count)) @ controls
    return points


def _basis(t: Floats) -> Floats:
    return np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)
