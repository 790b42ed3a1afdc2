"""COCO results name their pictures by number alone."""

import json
import random
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Sample, submission
from tests.helpers import box, codes, files, label_lines, refused

pytestmark = pytest.mark.usefixtures("here")


def corner(name):
    return divmod(random.Random(name).randrange(900 * 600), 600)


def truth_of(names):
    return Dataset(Sample(name, [box(x, y, x + 60, y + 20)]) for name in names for x, y in [corner(name)])


def results(numbers, shift=0):
    """Perfect results, given the number of each picture."""
    boxes = {number: corner(name) for name, number in numbers.items()}
    listed = [{"image_id": number, "bbox": [x + shift, y, 60, 20], "score": 0.9} for number, (x, y) in boxes.items()]
    images = [{"id": number, "file_name": f"{name}.jpg"} for name, number in numbers.items()]
    files(".", {"results.json": listed, "test.json": {"images": images}})
    return "results.json"


NAMES = [f"img_{i}" for i in range(1, 31)]
TRUTH = truth_of(NAMES)


@pytest.mark.parametrize("start", [0, 1, 1000])
def test_the_numbers_of_another_export_are_refused_until_it_is_named(start):
    found = results({name: i for i, name in enumerate(sorted(NAMES), start)})
    assert "--pred-from coco:images=" in str(refused(rrcdata.evaluate, TRUTH, found, protocol="iou"))
    assert "coco:images=" in str(refused(rrcdata.compare, TRUTH, found, found, protocol="iou"))
    for known in ({"gt": TRUTH}, {}):
        assert "coco:images=" in str(refused(submission.pack, found, "out.zip", task="ic15-localization", **known))
    submission.pack(found, "out.zip", task="ic15-localization", from_format="coco:images=test.json")
    assert rrcdata.evaluate(TRUTH, "out.zip", protocol="iou").metrics["hmean"] == 1


def test_files_named_after_those_numbers_are_not_packed_either():
    rrcdata.convert(results({name: i for i, name in enumerate(sorted(NAMES), 1)}), "pred", to_format="ic15")
    assert "wrong-numbers" in codes(refused(submission.pack, "pred", "out.zip", task="ic15-localization", gt=TRUTH))


def test_a_poor_detector_is_scored():
    in_order = {name: i for i, name in enumerate(NAMES, 1)}
    assert rrcdata.evaluate(TRUTH, results(in_order, shift=30), protocol="iou").metrics["hmean"] == 0
    assert rrcdata.evaluate(TRUTH[:3], results({"a": 1, "b": 2, "c": 3}), protocol="iou").metrics["hmean"] == 0
    missed = results(in_order, shift=500)
    assert rrcdata.evaluate(TRUTH, missed, protocol="iou", pred_format="coco:images=test.json").metrics["hmean"] == 0


@pytest.mark.parametrize("numbers", [range(12), range(1, 12), range(1001, 1013)])
def test_the_numbers_may_be_those_in_the_names(numbers):
    truth = truth_of(f"{i:07}" for i in range(numbers.stop - 12, numbers.stop))
    assert rrcdata.evaluate(truth, results({f"{i:07}": i for i in numbers}), protocol="iou").metrics["precision"] == 1


def test_a_picture_without_results_does_not_shift_the_numbers_of_an_export():
    rrcdata.write(truth_of(NAMES[:3] + NAMES[4:6]), "out.json", format="coco:role=results")
    assert [item["image_id"] for item in json.loads(Path("out.json").read_text())] == [1, 2, 3, 5, 6]


def test_names_in_the_place_of_numbers_need_no_truth():
    files(".", {"results.json": [{"image_id": "img_7", "bbox": [1, 1, 9, 9], "score": 0.5}]})
    submission.pack("results.json", "out.zip", task="ic15-localization")
    assert list(label_lines("out.zip")) == ["res_img_7.txt"]


@pytest.mark.parametrize("order", [sorted, lambda names: names[:30] + names[31:]])
def test_numbers_that_agree_in_part_are_refused_too(order):
    names = [f"img_{i}" for i in range(1, 101)]
    found = results({name: i for i, name in enumerate(order(names), 1)})
    assert "wrong-numbers" in codes(refused(rrcdata.evaluate, truth_of(names), found, protocol="iou"))


@pytest.mark.parametrize("found", [NAMES[1:3], NAMES[1:4], NAMES[1:20]])
def test_the_names_overrule_the_numbers_of_an_export_that_plainly_do_not_fit(found):
    rrcdata.convert(truth_of(NAMES[1:21]), "part.json", to_format="coco", image_size="1000x700")
    listed = results({name: int(name.removeprefix("img_")) for name in found})
    assert rrcdata.evaluate("part.json", listed, protocol="iou").metrics["precision"] == 1
