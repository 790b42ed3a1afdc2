"""Real released files, and the inputs that users of other tools report."""

import json
import re
from pathlib import Path

import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import rrcdata
from tests.helpers import codes, input_cases, label_lines, refused, regions, texts

LINE_FILES = {
    "ic15/test_gt/Challenge4_Test_Task4_GT.zip": "ic15",
    "ic15/train_gt/*": "ic15",
    "ic15/test_images/gt_*": "ic15",
    "ic15/submissions/task1_drrg.zip": "ic15",
    "ic15/submissions/task4/*": "ic15",
    "ic13/task4_train_gt/*": "ic15",
    "sroie/box/*": "ic15",
    "ic13/train_gt/*": "ic13",
    "ic13/test_gt/*": "ic13",
    "born_digital/train_gt/*": "ic13",
    "mlt/*/*": "mlt",
    "ctw1500/spotting_eval/*": "polygons",
}


@pytest.fixture(scope="module")
def facts(corpus):
    return json.loads((corpus / "facts.json").read_text("utf-8"))


def by_stem(source):
    return {
        re.sub("^(gt|res)_", "", Path(name).stem): list(filter(None, lines))
        for name, lines in label_lines(source).items()
    }


@pytest.mark.parametrize(("key", "format"), LINE_FILES.items())
def test_line_files_agree_with_the_facts_and_come_back_identical(corpus, facts, tmp_path, key, format):
    source, fact = corpus / re.sub(r"/[^/]*\*.*", "", key), facts[key]
    result = rrcdata.convert(source, tmp_path / "t.parquet", strict=True)
    assert (result.format, result.images, result.regions) == (format, fact["files"], fact["regions"])
    assert result.ignored == fact.get("do_not_care", 0)
    dataset = rrcdata.read(tmp_path / "t.parquet")
    for tricky in fact.get("tricky", []):
        assert dataset[Path(tricky["file"]).stem.removeprefix("gt_")].regions[tricky["line"] - 1].text == tricky["text"]
    rrcdata.write(dataset, tmp_path / "back", format=format, strict=True)
    assert by_stem(tmp_path / "back") == by_stem(source)


@pytest.mark.parametrize("key", ["ic15/train_words/gt.txt", "ic15/test_words/Chall*", "ic13/train_words/gt.txt"])
def test_word_lists_agree_with_the_facts_and_come_back_identical(corpus, facts, tmp_path, key):
    source = (corpus / key).parent
    assert rrcdata.convert(source, tmp_path / "t.parquet", strict=True).regions == facts[key]["words"]
    words = texts(rrcdata.read(tmp_path / "t.parquet"))
    assert all(words[tricky["line"] - 1] == tricky["text"] for tricky in facts[key]["tricky"])
    rrcdata.convert(tmp_path / "t.parquet", tmp_path / "back", to_format="words", strict=True)
    assert sorted(label_lines(tmp_path / "back").values()) == sorted(label_lines(source).values())


def test_pycocotools_scores_the_export_against_itself_and_it_converts_back(ic15, tmp_path):
    rrcdata.convert(ic15, tmp_path / "gt.json", to_format="coco", image_size=(1280, 720))
    truth = COCO(tmp_path / "gt.json")
    assert (len(truth.imgs), len(truth.anns)) == (500, 5230)
    perfect = truth.loadRes([dict(item, score=1) for item in truth.anns.values() if not item["iscrowd"]])
    scoring = COCOeval(truth, perfect, "bbox")
    scoring.evaluate()
    scoring.accumulate()
    scoring.summarize()
    assert scoring.stats[0] == 1.0
    rrcdata.convert(tmp_path / "gt.json", tmp_path / "back.zip", to_format="ic15", strict=True)
    assert label_lines(tmp_path / "back.zip") == label_lines(ic15)


def test_ic13_counts_the_quadrilaterals_that_become_rectangles(ic15, tmp_path):
    slanted = sum(
        len({x for x, _ in r.points}) > 2 or len({y for _, y in r.points}) > 2 for r in regions(rrcdata.read(ic15))
    )
    assert codes(rrcdata.convert(ic15, tmp_path / "out", to_format="ic13")) == {"lost-shape": slanted}
    assert "lost-shape" in codes(refused(rrcdata.convert, ic15, tmp_path / "strict", to_format="ic13", strict=True))


@pytest.mark.parametrize(("folder", "case"), input_cases("reads", "refuses", "validator-warning"))
def test_reported_inputs(folder, case):
    if case["outcome"] == "refuses":
        message = str(refused(rrcdata.read, folder / case["input"]))
        assert all(mention in message for mention in case["mentions"])
    dataset = rrcdata.read(folder / case["input"], encoding=case.get("encoding"))
    assert dataset.format == case["format"]
    found = [(sample, region) for sample in dataset for region in sample.regions]
    assert len(found) == len(case["regions"])
    for (sample, region), expected in zip(found, case["regions"], strict=True):
        assert expected["image"] in (sample.id, sample.file_name, f"gt_{sample.id}")
        assert (region.points and [list(point) for point in region.points]) == expected["points"]
        assert (region.text, region.ignore) == (expected["text"], expected["ignore"])
    assert len(dataset) == len(case.get("image_names", dataset))
