import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from rrcdata.core.arrays import offsets_of
from rrcdata.core.shapes import Shapes
from rrcdata.geometry.overlaps import overlaps
from tests.helpers import rect

# A small grid makes shared edges, shared corners and flat shapes common.
GRID = st.integers(0, 6)
POINT = st.tuples(GRID, GRID)
SLANTED = st.builds(
    lambda x, y, w, h, s: [(x, y), (x + w, y + s), (x + w, y + s + h), (x, y + h)],
    GRID,
    GRID,
    GRID,
    GRID,
    st.integers(-2, 2),
)
SHAPE = st.one_of(
    SLANTED, SLANTED.map(lambda ring: ring[::-1]), st.lists(POINT, min_size=4, max_size=4), st.lists(POINT, max_size=7)
)
PICTURES = st.lists(st.tuples(st.lists(SHAPE, max_size=5), st.lists(SHAPE, max_size=5)), min_size=1, max_size=3)


def filled(ring):
    """The even-odd area, by another route than the engine's: a fan of triangles that cancel where they overlap."""
    area = shapely.Polygon()
    for i in range(1, len(ring) - 1):
        triangle = shapely.Polygon([ring[0], ring[i], ring[i + 1]])
        area = shapely.symmetric_difference(area, triangle, grid_size=1e-9) if triangle.area > 1e-9 else area
        area = area.buffer(0)
    return area


def engine(pictures):
    sides = [[picture[side] for picture in pictures] for side in (0, 1)]
    arguments = [
        (Shapes.of([ring for rings in side for ring in rings]), offsets_of(list(map(len, side)))) for side in sides
    ]
    return overlaps(*arguments[0], *arguments[1], thresholds=[0.5])


@settings(max_examples=150)
@given(PICTURES, st.sampled_from([(1, 0), (0.1, 0.3), (37.7, 1000.1)]))
def test_the_engine_equals_shapely_pair_by_pair(pictures, transform):
    scale, shift = transform
    moved = [[[np.reshape(ring, (-1, 2)) * scale + shift for ring in side] for side in picture] for picture in pictures]
    pairs = engine(moved)
    found = dict(
        zip(zip(pairs.word.tolist(), pairs.detection.tolist(), strict=True), pairs.shared / scale**2, strict=True)
    )
    assert list(found) == sorted(found)
    word = first = 0
    for words, detections in pictures:
        for ring in words:
            for detection, other in enumerate(detections, first):
                expected = shapely.intersection(filled(ring), filled(other), grid_size=1e-9).area
                assert found.pop((word, detection), 0) == pytest.approx(expected, abs=1e-6)
            word += 1
        first += len(detections)
    assert not found


@pytest.mark.parametrize("digits", [0, 1, 12])
def test_the_fast_path_equals_shapely_on_thousands_of_turned_boxes(digits):
    rng = np.random.default_rng(digits)
    words = np.array(rect(0, 0, 30, 10)) + rng.normal(0, 2, (5000, 4, 2))
    detections = words + rng.normal(0, 3, words.shape) * (rng.random((5000, 4, 1)) < 0.5)
    words, detections = words.round(digits), detections.round(digits)
    a, b = shapely.polygons(words), shapely.polygons(detections)
    valid = shapely.is_valid(a) & shapely.is_valid(b)
    pairs = engine([([w], [d]) for w, d in zip(words[valid], detections[valid], strict=True)])
    assert pairs.shared == pytest.approx(shapely.area(shapely.intersection(a[valid], b[valid])), abs=1e-8)


def test_a_bow_tie_has_the_polygon_librarys_areas():
    pairs = engine([([rect(0, 0, 100, 40)], [[(0, 0), (100, 0), (20, 40), (80, 40)]])])
    assert (pairs.detection_area[0], pairs.shared[0]) == (800, pytest.approx(1700))
