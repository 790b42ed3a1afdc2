"""JSON that looks like another format's: each is read as what it is, or refused."""

import json
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, codes, files, finding, ids, picture, refused, regions, texts

pytestmark = pytest.mark.usefixtures("here")
FLAT = [value for point in CORNERS for value in point]


def lines(*records):
    return "".join(json.dumps(record) + "\r\n\r\n" for record in records)


@pytest.mark.parametrize("name", ["instances_training.txt", "train.jsonl", "metadata.jsonl"])
def test_mmocr_0_scenes(name):
    shapes = [{"iscrowd": 0, "segmentation": [FLAT], "text": "Pier"}, {"iscrowd": 1, "bbox": [10, 10, 80, 20]}]
    pages = [{"file_name": f"{i}.jpg", "height": 99, "width": 99, "annotations": shapes[:i]} for i in (0, 2)]
    found = rrcdata.read(files("data", {name: "\ufeff" + lines(*pages)}))
    assert (found.format, ids(found), codes(found)) == ("mmocr", ["0", "2"], {})
    assert regions(found) == [Region(CORNERS, "Pier"), Region(CORNERS, ignore=True)]


@pytest.mark.parametrize("name", ["label.txt", "label.jsonl"])
def test_mmocr_0_crops(name):
    content = lines({"filename": "a.jpg", "text": "Pier 4"}, {"filename": "b.jpg", "text": "007"})
    found = rrcdata.read(files("data", {name: content}))
    assert (found.format, texts(found), found["a"].kind) == ("mmocr", ["Pier 4", "007"], "word")


@pytest.mark.parametrize(
    "record",
    [
        {"filename": "a.jpg", "text": "Pier\u2028 4", "score": 0.5, "font": ""},
        {
            "file_name": "a.jpg",
            "height": 99,
            "width": 99,
            "annotations": [{"iscrowd": 1, "category_id": 2, "bbox": [10, 10, 80, 20], "segmentation": [FLAT]}],
        },
    ],
)
def test_a_copy_of_mmocr_0_has_its_layout(record):
    files(".", {"in.txt": lines(record)})
    rrcdata.convert("in.txt", "out.txt", to_format="mmocr", strict=True)
    assert json.loads(Path("out.txt").read_bytes()) == record
    assert list(rrcdata.read("out.txt")) == list(rrcdata.read("in.txt"))


def test_a_dictionary_beside_mmocr_labels_is_no_fault():
    labels = {"data_list": [{"img_path": "a.jpg", "instances": [{"text": "ab"}]}]}
    assert codes(rrcdata.read(files("data", {"annotations.json": labels, "dict.txt": "a\nb\n"}))) == {}


def test_dbnet_words_and_characters():
    placeholder = {"polygon": [], "char": "", "illegibility": False, "language": "Latin"}
    letter = placeholder | {"polygon": CORNERS, "char": "I", "stroke": 2}
    words = [
        {"polygon": CORNERS, "text": "###", "illegibility": False, "chars": [placeholder]},
        {"polygon": CORNERS, "text": "I", "illegibility": False, "language": "Latin", "chars": [letter]},
    ]
    content = {"data_root": "D:\\sets\\img", "data_list": [{"img_name": "a.jpg", "annotations": words}]}
    found = rrcdata.read(files("data", {"train.json": content}))
    assert (found.format, ids(found)) == ("dbnet", ["a"])
    rows = [(region.text, region.ignore, region.level, region.parent) for region in regions(found)]
    assert rows == [(None, True, "word", None), ("I", False, "word", None), ("I", False, "char", 1)]
    error = refused(rrcdata.read, "data", format="mmocr")
    assert len(error.findings) == 1 and "img_name" in str(error) and "--skip-invalid" not in str(error)


@pytest.mark.parametrize("source", ["made", "made/labels.json"])
def test_text_renderer_crops_come_with_their_pictures(source):
    labels = {"000000000": "0.5", "000000001": "渡口"}
    files("made", {"labels.json": {"num-samples": 2, "labels": labels, "sizes": dict.fromkeys(labels, (60, 32))}})
    for name in labels:
        picture(f"made/images/{name}.jpg", (60, 32))
    rrcdata.convert(source, "list", to_format="word-list:pictures=copy")
    copy = rrcdata.read("list")
    assert (texts(copy), copy.picture("000000001").size) == (["0.5", "渡口"], (60, 32))


def test_two_corners_are_a_box_in_doctr():
    found = rrcdata.read(files("data", {"labels.json": {"a.jpg": {"polygons": [[[90, 10], [10, 30]]]}}}))
    assert regions(found) == [Region(CORNERS)]


@pytest.mark.parametrize("more", [{"points": []}, {"points": [], "illegibility": False}, {}])
def test_weak_labels_with_a_language_stay_weak(more):
    files(".", {"in.json": {"gt_0": [{"transcription": "面馆", "language": "Chinese", **more}], "gt_1": []}})
    rrcdata.convert("in.json", "out.json", to_format="lsvt", strict=True)
    for found in map(rrcdata.read, ("in.json", "out.json")):
        assert (found.format, {sample.kind for sample in found}) == ("lsvt", {"weak"})
        assert regions(found) == [Region(text="面馆", script="Chinese")]


@pytest.mark.parametrize("name", ["word_1", "7", "7_0"])
@pytest.mark.parametrize(
    ("format", "kind", "points"),
    [("art", "word", None), ("art", "word", CORNERS), ("lsvt", "weak", None), ("lsvt", "scene", CORNERS)],
)
def test_the_kind_reads_back_whatever_the_names(name, format, kind, points):
    rrcdata.write(Dataset([Sample(name, [Region(points, "a")], kind=kind)]), "out.json", format=format, strict=True)
    found = rrcdata.read("out.json")
    assert (found.format, found[name].kind, regions(found)) == (format, kind, [Region(points, "a")])


@pytest.mark.parametrize(
    "content",
    [
        {"lines": [{"points": FLAT, "text": "Pier"}]},
        {"data_list": [{"clip": "a.mp4"}]},
    ],
)
def test_other_programs_files_are_not_taken(content):
    assert codes(refused(rrcdata.read, files("data", {"labels.json": content}))) == {"unrecognised": 1}


GOOD = {"polygon": FLAT, "points": CORNERS, "image_id": 1, "id": 1, "bbox": [1, 1, 9, 9]}
BAD = {"polygon": [1], "points": "x", "image_id": 1, "id": 2, "bbox": "x"}
IMAGE = {"id": 1, "file_name": "a.jpg"}


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("coco", {"images": [IMAGE], "annotations": [GOOD, "BAD", "BAD"]}),
        ("lsvt", {"gt_0": [GOOD, "BAD"], "gt_1": ["BAD"]}),
        ("mmocr", {"data_list": [{"img_path": name, "by": 1, "instances": [GOOD, "BAD"]} for name in "ab"]}),
        ("dbnet", {"data_list": [{"img_name": name, "annotations": ["BAD"]} for name in "ab"]}),
        ("rects", {"lines": ["BAD"], "chars": ["BAD"]}),
        ("doctr", {"a.jpg": "BAD", "b.jpg": "BAD"}),
        ("cocotext", {"imgs": {"1": IMAGE}, "anns": {"0": {"legibility": "", **GOOD}, "1": "BAD", "2": "BAD"}}),
    ],
)
def test_each_faulty_record_has_its_own_line(format, content):
    text = json.dumps(content, indent=1)
    expected = [number for number, line in enumerate(text.splitlines(), 1) if '"BAD"' in line]
    source = files("data", {"a.json": text.replace('"BAD"', json.dumps(BAD))})
    places = finding(refused(rrcdata.read, source, format=format), "bad-record").places
    assert [place.line for place in places] == expected
