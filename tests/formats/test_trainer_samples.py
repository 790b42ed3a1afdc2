"""Small hand-written files in the shape in which trainers and labelling programs save them."""

import json

import lmdb
import pytest

import rrcdata
from tests.helpers import CORNERS, files, picture, rect, regions, texts

FLAT = [10, 10, 90, 10, 90, 30, 10, 30]
BELOW = rect(10, 40, 90, 60)

PPOCRLABEL = "shop/front.jpg\t" + json.dumps(
    [
        {"transcription": "出口", "points": CORNERS, "difficult": False},
        {"transcription": "###", "points": BELOW, "difficult": False},
    ],
    ensure_ascii=False,
)

MMOCR_SPOTTING = {
    "metainfo": {"dataset_type": "TextSpottingDataset", "task_name": "textspotting"},
    "data_list": [
        {
            "img_path": "shop/front.jpg",
            "height": 100,
            "width": 200,
            "instances": [
                {"polygon": FLAT, "bbox": [10, 10, 90, 30], "bbox_label": 0, "ignore": False, "text": "出口"},
                {"bbox": [10, 40, 90, 60], "bbox_label": 0, "ignore": True},
            ],
        }
    ],
}

X_ANYLABELING = {
    "version": "2.4.0",
    "flags": {},
    "shapes": [
        {"label": "text", "description": "出口", "points": CORNERS, "shape_type": "rectangle", "difficult": False},
        {"label": "text", "description": None, "points": BELOW, "shape_type": "polygon", "difficult": True},
    ],
    "imagePath": "shop/front.jpg",
    "imageData": None,
    "imageHeight": 100,
    "imageWidth": 200,
}

CVAT = """<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <image id="0" name="shop/front.jpg" width="200" height="100">
    <box label="text" occluded="0" xtl="10.00" ytl="10.00" xbr="90.00" ybr="30.00" z_order="0">
      <attribute name="text">出口</attribute>
    </box>
    <polygon label="text" occluded="0" points="10.00,40.00;90.00,40.00;90.00,60.00;10.00,60.00" z_order="0">
      <attribute name="ignore">true</attribute>
    </polygon>
  </image>
</annotations>
"""

MMOCR_RECOGNITION = {
    "metainfo": {"dataset_type": "TextRecogDataset", "task_name": "textrecog"},
    "data_list": [
        {"img_path": "crops/a.jpg", "instances": [{"text": "Tea"}]},
        {"img_path": "crops/b.jpg", "instances": [{"text": "出口"}]},
    ],
}

MMOCR_LINES = '{"filename": "crops/a.jpg", "text": "Tea"}\n{"filename": "crops/b.jpg", "text": "出口"}\n'


@pytest.mark.parametrize(
    ("format", "contents"),
    [
        ("paddle", {"Label.txt": PPOCRLABEL}),
        ("mmocr", {"labels.json": MMOCR_SPOTTING}),
        ("labelme", {"front.json": X_ANYLABELING}),
        ("cvat", {"annotations.xml": CVAT}),
    ],
)
def test_a_scene_with_one_word_and_one_do_not_care_region(tmp_path, format, contents):
    dataset = rrcdata.read(files(tmp_path, contents))
    read = [(region.points, region.text, region.ignore) for region in regions(dataset)]
    assert dataset.format == format
    assert [sample.file_name for sample in dataset] == ["shop/front.jpg"]
    assert read == [(CORNERS, "出口", False), (BELOW, None, True)]


@pytest.mark.parametrize(
    ("format", "contents"),
    [
        ("mmocr", {"labels.json": MMOCR_RECOGNITION}),
        ("mmocr", {"labels.jsonl": MMOCR_LINES}),
        ("word-list", {"rec_gt.txt": "crops/a.jpg\tTea\ncrops/b.jpg\t出口\n"}),
        ("word-list", {"labels.txt": "crops/a.jpg Tea\ncrops/b.jpg 出口\n"}),
    ],
)
def test_a_list_of_two_crops(tmp_path, format, contents):
    dataset = rrcdata.read(files(tmp_path, contents))
    assert dataset.format == format
    assert [(sample.file_name, sample.kind) for sample in dataset] == [("crops/a.jpg", "word"), ("crops/b.jpg", "word")]
    assert texts(dataset) == ["Tea", "出口"]


def test_an_lmdb_counts_its_crops_from_one(tmp_path):
    image = picture(tmp_path / "crop.png").read_bytes()
    with lmdb.open(str(tmp_path / "words")) as database, database.begin(write=True) as records:
        records.put(b"num-samples", b"2")
        records.put(b"image-000000001", image)
        records.put(b"label-000000001", b"Tea")
        records.put(b"image-000000002", image)
        records.put(b"label-000000002", "出口".encode())

    dataset = rrcdata.read(tmp_path / "words")

    assert dataset.format == "lmdb"
    assert texts(dataset) == ["Tea", "出口"]
