import json

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import ARC, CORNERS, QUAD, box, codes, files, finding, ids, picture, refused, regions, texts

IMAGE = {"id": 7, "file_name": "shop/a.jpg", "width": 200, "height": 100}


def load(path):
    return json.loads(path.read_text("utf-8"))


def test_lsvt_marks_either_way_and_comes_back_as_it_was(tmp_path):
    marks = [("面包", False), ("###", True), ("###", False), ("模糊", True)]
    labels = {
        "gt_0": [{"transcription": t, "points": [list(p) for p in ARC], "illegibility": i} for t, i in marks],
        "gt_1": [],
    }
    dataset = rrcdata.read(files(tmp_path, {"in.json": labels}) / "in.json")
    assert [(s.id, s.file_name, s.kind) for s in dataset] == [("0", "gt_0.jpg", "scene"), ("1", "gt_1.jpg", "scene")]
    assert [(r.text, r.ignore) for r in regions(dataset)] == [
        ("面包", False),
        (None, True),
        (None, True),
        ("模糊", True),
    ]
    assert codes(dataset) == {"marks-disagree": 2}
    rrcdata.write(dataset, tmp_path / "t.parquet")
    rrcdata.convert(tmp_path / "t.parquet", tmp_path / "out.json", to_format="lsvt", strict=True)
    assert load(tmp_path / "out.json") == labels


@pytest.mark.parametrize(
    ("labels", "kind", "role"),
    [
        ({"gt_3": [{"transcription": "老北京"}], "gt_4": []}, "weak", "truth"),
        ({"res_3": [{"points": [[1, 1], [9, 1], [9, 5.5]], "confidence": 0.5}], "res_4": []}, "scene", "results"),
    ],
)
def test_lsvt_weak_labels_and_results(tmp_path, labels, kind, role):
    dataset = rrcdata.read(files(tmp_path, {"in.json": labels}) / "in.json")
    assert (dataset.format, dataset.role, {sample.kind for sample in dataset}) == ("lsvt", role, {kind})
    rrcdata.write(dataset, tmp_path / "out.json", format="lsvt")
    assert load(tmp_path / "out.json") == labels


@pytest.mark.parametrize("second", [[], [{"points": CORNERS, "transcription": "A"}]])
def test_lsvt_is_recognised_where_empty_lists_take_several_lines(tmp_path, second):
    content = json.dumps({"gt_0": [], "gt_1": second}).replace("[]", "[\r\n\r\n            ]")
    dataset = rrcdata.read(files(tmp_path, {"in.json": content}) / "in.json")
    assert (dataset.format, [len(sample.regions) for sample in dataset]) == ("lsvt", [0, len(second)])


def test_lsvt_faults_name_picture_and_region(tmp_path):
    good = {"points": CORNERS, "transcription": 15}
    source = files(tmp_path, {"in.json": {"gt_0": [good, {"points": [[1, 2, 3]]}], "gt_1": [{"points": "x"}]}})
    places = finding(refused(rrcdata.read, source), "bad-record").places
    assert [(place.image, place.region) for place in places] == [("gt_0", 1), ("gt_1", 0)]
    assert texts(rrcdata.read(source, skip_invalid=True)) == ["15"]


def test_a_repeated_key_is_not_swallowed(tmp_path):
    item = '[{"points": [[1,1],[9,1],[9,5]]}]'
    assert "repeated-id" in codes(
        refused(rrcdata.read, files(tmp_path, {"a.json": f'{{"gt_0": {item}, "gt_0": {item}}}'}))
    )


def test_broken_json_names_its_line(tmp_path):
    error = refused(rrcdata.read, files(tmp_path, {"a.json": '{\n"gt_0": [],\n}'}) / "a.json")
    assert finding(error, "bad-file").places[0].line == 3


def test_json_in_another_encoding(tmp_path):
    source = files(tmp_path, {"a.json": '{"gt_0":\n[{"transcription": "出口"}]}'.encode("gbk")}) / "a.json"
    assert finding(refused(rrcdata.read, source), "bad-encoding").places[0].line == 2
    assert texts(rrcdata.read(source, encoding="gbk")) == ["出口"]


def test_coco_export_follows_the_consumers_rules(tmp_path):
    source = files(tmp_path / "gt", {"gt_img_2.txt": f"{QUAD},a,b\n{QUAD},###\n", "gt_img_10.txt": ""})
    picture(source / "IMG_2.PNG", (64, 48))
    rrcdata.convert(source, tmp_path / "out.json", to_format="coco", image_size="1280x720")
    shape = {
        "image_id": 1,
        "category_id": 1,
        "bbox": [10, 10, 80, 20],
        "area": 1600,
        "segmentation": [json.loads(f"[{QUAD}]")],
    }
    assert load(tmp_path / "out.json") == {
        "info": {},
        "licenses": [],
        "categories": [{"id": 1, "name": "text"}],
        "images": [
            {"id": 1, "file_name": "IMG_2.PNG", "width": 64, "height": 48},
            {"id": 2, "file_name": "img_10.jpg", "width": 1280, "height": 720},
        ],
        "annotations": [
            {"id": 1, **shape, "iscrowd": 0, "text": "a,b", "attributes": {"text": "a,b"}},
            {"id": 2, **shape, "iscrowd": 1},
        ],
    }


def test_coco_never_invents_a_size(tmp_path):
    error = refused(
        rrcdata.convert, files(tmp_path / "gt", {"gt_1.txt": QUAD}), tmp_path / "out.json", to_format="coco"
    )
    assert "--images" in str(error) and "--image-size" in str(error)
    assert not (tmp_path / "out.json").exists()


def test_coco_keeps_what_only_it_knows(tmp_path):
    annotation = {"id": 40, "image_id": 7, "category_id": 2, "bbox": [10, 10, 80, 20], "area": 1600, "iscrowd": 0}
    annotation |= {
        "segmentation": [json.loads(f"[{QUAD}]")],
        "attributes": {"text": "a", "blurred": True},
        "text": "a",
        "by": 3,
    }
    categories = [{"id": 1, "name": "word"}, {"id": 2, "name": "plate"}]
    coco = {"info": {"year": 2024}, "licenses": [], "categories": categories, "images": [IMAGE | {"license": 1}]}
    coco["annotations"] = [annotation, annotation | {"id": 41, "category_id": 1}]
    rrcdata.convert(files(tmp_path, {"in.json": coco}) / "in.json", tmp_path / "t.parquet")
    rrcdata.convert(tmp_path / "t.parquet", tmp_path / "out.json", to_format="coco", strict=True)
    assert load(tmp_path / "out.json") == coco


@pytest.mark.parametrize(("flag", "ignore"), [(1.0, True), ("1", True), ("true", True), (0.0, False), ("False", False)])
def test_flags_in_any_spelling(tmp_path, flag, ignore):
    coco = {"images": [IMAGE], "annotations": [{"image_id": 7.0, "bbox": [10, "10", 80, 20], "iscrowd": flag}]}
    assert regions(rrcdata.read(files(tmp_path, {"in.json": coco}))) == [Region(CORNERS, ignore=ignore)]


def test_coco_pictures_with_one_stem_stay_apart(tmp_path):
    names = ["a/1.jpg", "b/1.jpg", "c.jpg", "c.png", "C:\\data\\d.jpg"]
    coco = {"images": [{"id": i, "file_name": name} for i, name in enumerate(names)], "annotations": []}
    assert ids(rrcdata.read(files(tmp_path, {"in.json": coco}))) == ["a/1", "b/1", "c.jpg", "c.png", "d"]


def test_coco_annotation_without_its_picture(tmp_path):
    coco = {"images": [IMAGE], "annotations": [{"image_id": 8, "bbox": [1, 1, 2, 2]}]}
    assert "image_id 8 is not among" in str(refused(rrcdata.read, files(tmp_path, {"in.json": coco})))


def test_result_lists_resolve_through_the_dataset(tmp_path):
    truth = {"images": [IMAGE | {"id": 3, "file_name": "b.jpg"}, IMAGE], "annotations": []}
    files(tmp_path, {"gt.json": truth})
    found = Dataset([Sample("a", [box(10, 10, 90, 30, confidence=0.5)])])
    format = f"coco:images={tmp_path / 'gt.json'}"
    rrcdata.write(found, tmp_path / "res.json", format=format)
    assert [(item["image_id"], item["score"]) for item in load(tmp_path / "res.json")] == [(7, 0.5)]
    assert rrcdata.read(tmp_path / "res.json", format=format)["shop/a"].regions[0].points == CORNERS
    assert codes(rrcdata.read(tmp_path / "res.json")) == {"numbered-pictures": 1}


@pytest.mark.parametrize(
    "content",
    [
        'word_1.png, "a \\"b\\", c"\nword_2.png, "x"\n',
        'name,text\r\nword_1.png,"a \\"b\\", c"\r\n\r\nword_2.png,x\r\n',
        'word_1.png;"a \\"b\\", c"\nword_2.png;"x"\n',
        '"word_1.png","a ""b"", c"\n"word_2.png","x"\n',
        'word_1.png," ""a \\""b\\"""," c"""\nword_2.png," ""x""",\n',
        'word_1.png,a "b", c\nword_2.png,x\n',
    ],
)
def test_word_lists_as_people_save_them(tmp_path, content):
    dataset = rrcdata.read(files(tmp_path, {"gt.txt": content}) / "gt.txt")
    assert (dataset.format, ids(dataset), texts(dataset)) == ("words", ["word_1", "word_2"], ['a "b", c', "x"])


def test_words_take_coords_and_scripts(tmp_path):
    files(tmp_path, {"gt.txt": "word_1.png,Latin,a,b\nword_2.png,Arabic,c\n", "coords.txt": f"word_2.png,{QUAD}\n"})
    expected = [Region(None, "a,b", script="Latin"), Region(CORNERS, "c", script="Arabic")]
    assert regions(rrcdata.read(tmp_path)) == regions(rrcdata.read(tmp_path / "gt.txt")) == expected


def test_word_lists_take_a_confidence_and_refuse_an_open_quote(tmp_path):
    path = files(tmp_path, {"a.txt": 'word_1.png, "a", 0.5\n', "b.txt": 'word_1.png, "a"\nword_2.png, "b\n'})
    assert regions(rrcdata.read(path / "a.txt")) == [Region(text="a", confidence=0.5)]
    assert finding(refused(rrcdata.read, path / "b.txt"), "bad-line").places[0].line == 2


def test_repeated_annotation_ids_are_warned_of(tmp_path):
    coco = {"images": [IMAGE], "annotations": [{"id": 1, "image_id": 7, "bbox": [1, 1, 2, 2]}] * 2}
    assert codes(rrcdata.read(files(tmp_path, {"in.json": coco}))) == {"repeated-id": 1}
