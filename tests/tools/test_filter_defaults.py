"""A filter leaves out what it was told to, and its truth still scores fairly."""

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, box, codes, files, ids, refused, regions, scene, texts

pytestmark = pytest.mark.usefixtures("here")
PICTURES = Dataset(Sample(name, [Region(CORNERS, "a")]) for name in ["img_1", "img_2", "img_3", "harbour"])


def filtered(source, **options):
    rrcdata.filter(source, "out.parquet", force=True, **options)
    return rrcdata.read("out.parquet")


@pytest.mark.parametrize(
    "condition", [{"min_height": 15}, {"text": "^[A-Z]+$"}, {"max_length": 4}, {"charset": "OPEN"}]
)
def test_a_word_that_fails_is_still_no_false_alarm(condition):
    truth = scene(box(0, 0, 90, 20, "OPEN"), box(0, 50, 90, 60, "555-0100"))
    kept = filtered(truth, **condition)
    assert regions(kept)[1] == box(0, 50, 90, 60, ignore=True)
    metrics = rrcdata.evaluate(kept, truth, protocol="e2e").metrics
    assert (metrics["gt_care"], metrics["hmean"]) == (1, 1)
    assert texts(filtered(truth, drop_dont_care=True, **condition)) == ["OPEN"]


def test_predictions_and_crops_that_fail_are_dropped():
    assert texts(filtered(scene(Region(CORNERS, "a", confidence=0.1)), min_confidence=0.5)) == []
    assert ids(filtered(scene(Region(text="a"), kind="word"), min_length=2)) == []


@pytest.mark.parametrize(
    "listed",
    [
        "img_1,img_3",
        "img_1; img_3;\n",
        "img_1.jpg img_3.jpg",
        "img_1 img_3",
        '["img_1", "img_3"]',
        '[\n "img_1",\n "img_3"\n]',
        "IMG-001\nimg 3\n",
        "id,why\nimg_1,blurred\nimg_3,private\n",
        "0,img_1\n1,img_3\n",
        "img_1.png\tharbour\nimg_3.png\tOPEN\n",
        "img_1\nimg_3\nimg_99\nmarket\n",
    ],
)
def test_lists_of_ids_as_people_type_them(listed):
    assert ids(filtered(PICTURES, exclude_ids=files(".", {"ids.txt": listed}) / "ids.txt")) == ["img_2", "harbour"]


@pytest.mark.parametrize("listed", [["market"], ["img_1", "image_3"], ["img_1", "3"], ["img_1", "harbor"]])
@pytest.mark.parametrize("option", ["ids", "exclude_ids"])
def test_an_entry_that_misses_its_picture_is_refused(option, listed):
    assert listed[-1] in str(refused(filtered, PICTURES, **{option: listed}))
    assert codes(rrcdata.filter(PICTURES, "out.parquet", skip_invalid=True, **{option: listed}))["unknown-picture"] == 1


def test_a_misspelt_split_and_a_merge_of_truth_with_results_are_refused():
    assert "are: train" in str(refused(filtered, scene(split="train"), split="trian"))
    both = [PICTURES, Dataset([Sample("found", [Region(CORNERS, confidence=0.5)])])]
    assert "role=truth" in str(refused(rrcdata.merge, both, "out.parquet"))
    assert rrcdata.merge(both, "out.parquet", to_format="parquet:role=truth").written_images == 5


def test_an_entry_is_not_taken_for_a_picture_of_another_split():
    both = Dataset(Sample(name, [Region(CORNERS, "a")]) for name in ["train/img_1", "train/img_7", "test/img_1"])
    assert "unknown-picture" in codes(refused(filtered, both, ids=["test/img_1", "test/img_7"]))
