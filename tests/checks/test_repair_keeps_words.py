"""A repair never costs a word, and never moves one."""

import numpy as np
import pytest
import shapely
from PIL import Image

import rrcdata
from rrcdata import Region
from tests.helpers import ARC, CORNERS, box, codes, files, ids, noise, paddle_lines, regions, scene, street, texts

pytestmark = pytest.mark.usefixtures("here")


def repaired(*given, to="parquet", **fields):
    rrcdata.repair(scene(*given, **fields), "out/", to_format=to, force=True)
    return regions(rrcdata.read("out"))


def twin(text=None, **fields):
    return Region(CORNERS, text, **fields)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ([twin(ignore=True), twin("a"), twin(), twin("a")], [1]),
        ([twin("a"), twin("b")], [0, 1]),
        ([twin(ignore=True), twin(ignore=True)], [0]),
        ([twin("a", confidence=0.2), twin("a", confidence=0.9)], [1]),
        ([twin(extra={"yolo": {"class": 1}}), twin(extra={"yolo": {"class": 2}})], [0, 1]),
        ([twin(extra={"coco": {"id": 7}}), twin(extra={"coco": {"id": 8}})], [0]),
    ],
)
def test_only_a_twin_that_says_nothing_more_is_dropped(given, kept):
    assert repaired(*given) == [given[i] for i in kept]


def test_strokes_of_one_row_or_column_are_words():
    files("gt", {"gt_img_1.txt": '80, 20, 95, 20, "-"\n9, 5, 9, 30, "l"\n40, 40, 40, 40, "."\n-1, -1, -1, -1, "x"\n'})
    noise("images/img_1.png")
    rrcdata.convert("gt", "copy.parquet")
    for source in ("gt", "copy.parquet"):
        assert codes(rrcdata.validate(source)) == {"placeholder": 1}
        rrcdata.repair(source, "out.parquet", force=True)
        assert texts(rrcdata.read("out.parquet")) == ["-", "l", "."]
        assert rrcdata.crop(source, "words", images="images", style="upright", force=True).crops == 3
    assert repaired(box(10, 10, 90, 10, "WORD")) == []


def test_no_word_of_the_born_digital_set_is_dropped(corpus):
    result = rrcdata.repair(corpus / "born_digital/train_gt", "out")
    assert result.written_regions == result.regions


@pytest.mark.parametrize("format", ["parquet", "ic15", "labelstudio"])
@pytest.mark.parametrize(
    "ring",
    [
        [(-60, 80), (90, 10), (99, 30), (-51, 100)],
        [(120, 60), (260, 10), (268, 32), (128, 82)],
        [(20, 40), (150, -45), (163, -25), (33, 60)],
    ],
)
def test_a_slanted_outline_is_cut_at_the_border_and_not_bent(format, ring):
    (mended,) = repaired(Region(ring, "a"), to=format, width=200, height=100)
    visible, outline = shapely.Polygon(ring) & shapely.box(0, 0, 200, 100), shapely.Polygon(mended.points)
    assert (outline & visible).area / (outline | visible).area > 0.93
    assert shapely.LineString(ring[:2]).distance(shapely.LineString(mended.points[:2]).centroid) < 1


@pytest.mark.parametrize("ring", [CORNERS, ARC])
@pytest.mark.parametrize("start", range(4))
def test_rewinding_changes_no_crop(ring, start):
    noise("images/img_1.png")
    backwards = scene(Region(np.roll(ring[::-1], start, axis=0), "word"))
    assert rrcdata.repair(backwards, "mended.parquet").changes["rewind"] == 1
    for source, name in [(backwards, "before"), ("mended.parquet", "after")]:
        rrcdata.crop(source, name, images="images", style="upright")
    assert np.array_equal(Image.open("before/word_1.png"), Image.open("after/word_1.png"))


def test_a_copy_keeps_what_its_format_held():
    files(".", {"Label.txt": paddle_lines("a.png") + "sky.png\t[]\n", "scored.txt": "a.png\tOPEN\t0.5\n"})
    files(".", {"labels.json": {"a.png": {"typed_words": [{"geometry": [1, 2, 30, 40], "value": "OPEN"}]}}})
    for name in ("Label.txt", "scored.txt", "labels.json"):
        rrcdata.repair(name, f"out/{name}", strict=True)
        assert rrcdata.read(f"out/{name}") == rrcdata.read(name)
    assert ids(rrcdata.read("out/Label.txt")) == ["a", "sky"]


def test_an_empty_text_does_not_outrank_the_mark():
    assert any(region.ignore for region in repaired(twin(""), twin(ignore=True)))


def test_one_stray_box_does_not_make_its_picture_a_smaller_copy():
    street(3)
    files("gt", {"gt_img_2.txt": "210,10,260,10,260,30,210,30,STRAY\n"})
    assert rrcdata.repair("gt", "out", images="images").written_regions == 6
