"""An untangled outline covers the text that the tangled one was drawn round."""

import time

import numpy as np
import pytest
import shapely

import rrcdata
from rrcdata import Region
from tests.helpers import regions, scene


def side(radius, count, sweep=140):
    angles = np.radians(np.linspace(90 + sweep / 2, 90 - sweep / 2, count))
    return np.stack([500 + radius * np.cos(angles), 500 - radius * np.sin(angles)], axis=1)


def repaired(points):
    (region,) = regions(rrcdata.repair(scene(Region(points.tolist(), "BAKERY"))).dataset)
    return shapely.Polygon(region.points)


def overlap(outline, top, bottom):
    meant = shapely.Polygon(np.concatenate([top, bottom[::-1]]))
    return outline.intersection(meant).area / outline.union(meant).area


@pytest.mark.parametrize("sweep", [40, 140, 180, 300])
@pytest.mark.parametrize("counts", [(3, 3), (7, 7), (8, 5), (100, 100), (90, 60)])
@pytest.mark.parametrize("radii", [(400, 250), (250, 400)])
def test_sides_that_run_the_same_way(sweep, counts, radii):
    top, bottom = (side(radius, count, sweep) for radius, count in zip(radii, counts, strict=True))
    assert overlap(repaired(np.concatenate([top, bottom])), top, bottom) == pytest.approx(1)


def test_points_that_take_turns_between_the_sides():
    top, bottom = side(400, 7), side(340, 7)
    assert overlap(repaired(np.stack([top, bottom], axis=1).reshape(-1, 2)), top, bottom) == pytest.approx(1)


def test_a_shaky_hand_keeps_its_curve():
    top, bottom = side(400, 5000), side(300, 5000)
    shaky = np.concatenate([top, bottom[::-1]]) + np.random.RandomState(0).normal(0, 1, (10_000, 2))
    assert overlap(repaired(shaky.round()), top, bottom) > 0.95


@pytest.mark.parametrize("least", [0, -300], ids=["inside", "past the border"])
def test_a_long_scribble_is_mended_in_a_moment(least):
    scribble = np.random.RandomState(0).uniform(least, 1000, (19_000, 2))
    start = time.process_time()
    outline = repaired(scribble)
    assert time.process_time() - start < 5
    assert outline.is_valid and outline.area > 0
