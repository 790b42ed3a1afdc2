"""The classes of regions go from one format to another, and through every operation."""

import json
from pathlib import Path

import pytest
import yaml

import rrcdata
from tests.helpers import codes, files, picture

pytestmark = pytest.mark.usefixtures("here")


def yolo_set(folder, names, **classes):
    """A picture for each keyword, with a region of each of its classes."""
    files(folder, {"data.yaml": yaml.safe_dump({"names": dict(enumerate(names))})})
    for name, numbers in classes.items():
        picture(f"{folder}/images/train/{name}.png", size=(200 + ord(name), 100))
        lines = (f"{number} 0.5 0.{2 * row + 1} 0.4 0.1\n" for row, number in enumerate(numbers))
        files(folder, {f"labels/train/{name}.txt": "".join(lines)})


def declared(folder):
    return list(yaml.safe_load(Path(folder, "data.yaml").read_text())["names"].values())


def used(folder):
    paths = sorted(Path(folder, "labels").rglob("*.txt"), key=lambda path: path.name)
    return [declared(folder)[int(line.split()[0])] for path in paths for line in path.read_text().splitlines()]


@pytest.mark.parametrize(("names", "number"), [(["plate"], 0), (["door", "plate", "sign"], 1), (["a", "a"], 1)])
def test_a_copy_keeps_the_classes_that_it_does_not_use(names, number):
    yolo_set("set", names, a=[number])
    rrcdata.convert("set", "set.parquet")
    rrcdata.filter("set.parquet", "copy", to_format="yolo", min_height=1)
    assert declared("copy") == names
    assert Path("copy/labels/train/a.txt").read_text().startswith(f"{number} ")


def test_the_parts_of_a_merge_number_their_classes_alike():
    yolo_set("one", ["plate", "sign"], a=[0, 1])
    yolo_set("two", ["door", "plate"], b=[0, 1])
    rrcdata.merge(["one", "two"], "both.parquet")
    rrcdata.split("both.parquet", "parts", lists={"train": ["a"], "val": ["b"]})
    for part in ("train", "val"):
        rrcdata.convert(f"parts/{part}.parquet", part, to_format="yolo")
    assert declared("train") == declared("val") == ["plate", "sign", "door"]
    assert (used("train"), used("val")) == (["plate", "sign"], ["door", "plate"])


def test_regions_without_a_class_do_not_join_another_sources():
    yolo_set("one", ["plate"], a=[0])
    yolo_set("two", ["text"], b=[0])
    rrcdata.merge(["one", "two"], "both")
    assert used("both") == ["plate", "text"]


@pytest.mark.parametrize("via", ["coco", "cvat"])
@pytest.mark.parametrize(("names", "numbers"), [(["plate"], [0]), (["sign", "door", "plate"], [2, 0])])
def test_classes_come_back_from_another_format(via, names, numbers):
    yolo_set("set", names, a=numbers)
    there = rrcdata.convert("set", "there/", to_format=via)
    back = rrcdata.convert("there", "back", to_format="yolo", images="set/images")
    assert (declared("back"), used("back")) == (names, used("set"))
    assert "lost-extra" not in [each.code for each in there.findings + back.findings if each.severity == "warning"]


def test_a_format_without_classes_counts_them_as_a_loss():
    yolo_set("set", ["plate"], a=[0])
    assert codes(rrcdata.convert("set", "out", to_format="ic15"))["lost-extra"] == 1


def test_coco_categories_keep_their_order_in_yolo():
    categories = [{"id": 3, "name": "sign"}, {"id": 7, "name": "plate"}]
    images = [{"id": 1, "file_name": "a.png", "width": 200, "height": 100}]
    annotations = [{"id": 1, "image_id": 1, "category_id": 7, "bbox": [10, 10, 50, 20]}]
    Path("set.json").write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    rrcdata.convert("set.json", "out", to_format="yolo")
    assert (declared("out"), used("out")) == (["sign", "plate"], ["plate"])
