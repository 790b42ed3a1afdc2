import json
import time
import warnings

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.formats.coco.run_lengths import RunLengths
from rrcdata.geometry.masks import enclosing
from rrcdata.geometry.reading_order import sides
from tests.helpers import ARC, codes, files, finding, rect, refused, regions

coco_masks = pytest.importorskip("pycocotools.mask")
SLANTED = ((20, 60), (120, 5), (130, 24), (30, 79))


def compressed(pixels):
    with warnings.catch_warnings(action="ignore"):
        mask = coco_masks.encode(np.asfortranarray(pixels, np.uint8))
    return {"size": mask["size"], "counts": mask["counts"].decode()}


def boxes(*bounds):
    pixels = np.zeros((100, 200), bool)
    for left, top, right, bottom in bounds:
        pixels[top:bottom, left:right] ^= True
    return compressed(pixels)


def filled(points):
    (mask,) = coco_masks.frPyObjects([np.ravel(points).tolist()], 100, 200)
    return {"size": mask["size"], "counts": mask["counts"].decode()}


def results(folder, *masks, **more):
    listed = [{"image_id": "a.jpg", "category_id": 1, "segmentation": mask, "score": 0.5, **more} for mask in masks]
    return files(folder, {"segm.json": listed}) / "segm.json"


def dataset(folder, mask, **more):
    image = {"id": 1, "file_name": "a.jpg", "width": 200, "height": 100}
    content = {"images": [image], "annotations": [{"id": 1, "image_id": 1, "segmentation": mask, **more}]}
    return files(folder, {"in.json": content}) / "in.json"


@pytest.mark.parametrize(
    "bounds", [(10, 12, 70, 35), (0, 0, 200, 100), (5, 0, 9, 100), (7, 7, 8, 8), (3, 99, 200, 100)]
)
def test_an_upright_rectangle_gives_its_corners(tmp_path, bounds):
    found = rrcdata.read(results(tmp_path, boxes(bounds)))
    assert (regions(found)[0].points, codes(found)) == (rect(*bounds), {"traced-mask": 1})


@pytest.mark.parametrize("counts", [[5, 2, 2, 2, 1], [5, 2, 2, 2], [5, 1, 0, 1, 2, 2, 1], [5.0, 2.0, 2.0, 2.0, 1.0]])
def test_runs_as_a_list(tmp_path, counts):
    assert regions(rrcdata.read(results(tmp_path, {"size": [4, 3], "counts": counts})))[0].points == rect(1, 1, 3, 3)


def test_bytes_that_were_made_a_string(tmp_path):
    mask = boxes((10, 12, 70, 24))
    spelled = mask | {"counts": str(mask["counts"].encode())}
    assert regions(rrcdata.read(results(tmp_path, spelled)))[0].points == rect(10, 12, 70, 24)


@pytest.mark.parametrize("points", [ARC, SLANTED])
def test_perfect_masks_score_as_their_outlines(tmp_path, points):
    source = results(tmp_path, filled(points), bbox=[20, 5, 120, 87])
    truth = Dataset([Sample("a", [Region(points, "word")])])
    assert rrcdata.evaluate(truth, source, protocol="iou:iou_threshold=0.95").metrics["hmean"] == 1
    outline = regions(rrcdata.read(source))[0].points
    assert len(outline) <= 3 * len(points)  # the contour has hundreds of corners
    assert np.hypot(*np.subtract(outline[0], points[0])) < 2 and shapely.LinearRing(outline).is_ccw


@pytest.mark.parametrize("points", [SLANTED, ((20, 90), (111, 42), (117, 78), (26, 99)), ARC])
def test_a_traced_outline_has_the_ends_of_its_text(points):
    top, bottom = sides(RunLengths.of(filled(points)).traced().outline)
    half = len(points) // 2
    ends = [points[0], points[half - 1], points[half], points[-1]]
    assert np.abs(np.subtract([top[0], top[-1], bottom[-1], bottom[0]], ends)).max() < 3


@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9))))
def test_any_mask_gives_a_simple_outline_near_its_pixels(pixels):
    outline, parts, holes = RunLengths.of(compressed(pixels)).traced()
    y, x = np.nonzero(pixels)
    pieces = shapely.get_parts(shapely.union_all(shapely.box(x, y, x + 1, y + 1)))
    assert parts == len(pieces)
    if parts:
        assert shapely.Polygon(outline).is_valid and shapely.LinearRing(outline).is_ccw
    if parts == 1:
        assert shapely.hausdorff_distance(pieces[0].exterior, shapely.LinearRing(outline)) <= 1
        assert holes <= len(pieces[0].interiors)


@pytest.mark.parametrize(
    ("bounds", "outline"),
    [
        ([(10, 10, 50, 30), (58, 10, 90, 30)], (10, 10, 90, 30)),  # a post hides a part of the word
        ([(10, 10, 90, 30), (92, 32, 94, 34)], (10, 10, 90, 30)),  # a speck
        ([(10, 10, 40, 20), (120, 60, 190, 80)], (120, 60, 190, 80)),  # far apart
        ([(10, 10, 90, 30), (20, 15, 30, 25)], (10, 10, 90, 30)),  # a hole
    ],
)
def test_parts_and_holes_are_reported(tmp_path, bounds, outline):
    found = rrcdata.read(results(tmp_path, boxes(*bounds)))
    assert (regions(found)[0].points, codes(found)) == (rect(*outline), {"unsupported-shape": 1})


def test_a_mask_without_pixels(tmp_path):
    assert regions(rrcdata.read(results(tmp_path, boxes(), bbox=[1, 2, 3, 4])))[0].points == rect(1, 2, 4, 6)
    found = rrcdata.read(results(tmp_path, boxes()))
    assert (regions(found), codes(found)) == ([], {"lost-regions": 1})


@pytest.mark.parametrize(
    "mask",
    [
        {"size": [10**9, 10**9], "counts": [0, 100]},
        {"size": [1, 10**8], "counts": [0, 10**8]},
        {"size": [10, 10], "counts": [0, 10**30]},
        {"size": [10, 10], "counts": [5, -3, 98]},
        {"size": [10, 10], "counts": [5, 5, 5]},
        {"size": [10, 10], "counts": "o" * 500},
        {"size": [10, 10], "counts": "é!"},
        {"size": [10, 10], "counts": ""},
        {"counts": "0"},
    ],
)
def test_faulty_masks_are_refused_at_once(tmp_path, mask):
    start = time.process_time()
    assert "mask" in finding(refused(rrcdata.read, results(tmp_path, mask)), "bad-record").places[0].detail
    assert time.process_time() - start < 2


def test_a_mask_of_another_size_than_its_picture(tmp_path):
    swapped = boxes((10, 10, 90, 30)) | {"size": [200, 100]}
    assert "[200, 100]" in str(refused(rrcdata.read, dataset(tmp_path, swapped)))


def test_a_copy_has_the_mask_until_the_outline_changes(tmp_path):
    mask = boxes((10, 10, 90, 30))
    source = dataset(tmp_path, mask, iscrowd=1, bbox=[9.5, 10, 81, 20])
    rrcdata.convert(source, tmp_path / "t.parquet", strict=True)
    rrcdata.convert(tmp_path / "t.parquet", tmp_path / "out.json", to_format="coco", strict=True)
    (written,) = json.loads((tmp_path / "out.json").read_text())["annotations"]
    assert (written["segmentation"], written["bbox"], written["iscrowd"]) == (mask, [9.5, 10, 81, 20], 1)

    moved = Region(rect(0, 0, 50, 20), extra=regions(rrcdata.read(source))[0].extra)
    rrcdata.write(Dataset([Sample("a", [moved], width=200, height=100)]), tmp_path / "moved.json", format="coco")
    assert regions(rrcdata.read(tmp_path / "moved.json"))[0].points == moved.points


def test_the_mask_in_a_table_of_the_first_release_is_written_back(tmp_path):
    mask = filled(ARC)
    region = Region(rect(20, 60, 140, 92), extra={"coco": {"mask": mask}})
    rrcdata.write(Dataset([Sample("a", [region], width=200, height=100)]), tmp_path / "out.json", format="coco")
    assert json.loads((tmp_path / "out.json").read_text())["annotations"][0]["segmentation"] == mask


@given(st.lists(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=3, max_size=7), min_size=2))
def test_one_outline_encloses_any_polygons(polygons):
    outline = shapely.Polygon(np.reshape(enclosing([np.ravel(points).tolist() for points in polygons]), (-1, 2)))
    sound = filter(shapely.is_valid, map(shapely.Polygon, polygons))
    assert all(outline.buffer(0.1).contains(polygon) for polygon in sound)
