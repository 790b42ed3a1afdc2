"""What Label Studio, CVAT and LabelMe export, and what a copy of it keeps."""

import json
from pathlib import Path

import pytest
from lxml import etree

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import CORNERS, box, codes, files, ids, picture, rect, refused, regions, texts, tree

pytestmark = pytest.mark.usefixtures("here")
SIZE = {"original_width": 200, "original_height": 100}
UPPER = {"x": 5, "y": 10, "width": 40, "height": 20, "rotation": 0}
LOWER = {"points": [[5, 40], [45, 40], [45, 60], [5, 60]]}
BELOW = rect(10, 40, 90, 60)


def saved(rows):
    return files(".", {"export.json": rows}) / "export.json"


def min_row(name="a.jpg", **controls):
    return {"scan": f"/data/upload/2/0badc0de-{name}", "camera": "north", "id": name, **controls, "annotation_id": 4}


def outlines(dataset):
    return [(region.points, region.text, region.ignore) for region in regions(dataset)]


def test_json_min_pairs_texts_by_the_list_that_has_every_shape():
    labels = [LOWER | SIZE | {"labels": ["Text"]}, UPPER | SIZE | {"labels": ["Ignore"]}]
    rows = [
        {"scan": "unseen.jpg", "id": 1},
        min_row(poly=[LOWER | SIZE], box=[UPPER | SIZE], kind=labels, words=[LOWER | {"text": ["to", "let"]}, "x"]),
        min_row("b.jpg", box=[UPPER | SIZE], words="007", quality="good"),
        min_row("c.jpg"),
    ]
    dataset = rrcdata.read(saved(rows))
    assert outlines(dataset) == [(BELOW, "to let", False), (CORNERS, "x", True), (CORNERS, "007", False)]
    assert (dataset["unseen"].regions, dataset["c"].regions) == (None, ())
    assert dataset["b"].extra["labelstudio"] == {"camera": "north", "quality": "good"}


@pytest.mark.parametrize(
    "controls",
    [
        {"box": [UPPER | SIZE, LOWER | SIZE], "words": "one"},
        {"box": [UPPER | SIZE], "words": ["one", "two"]},
        {"box": [UPPER | SIZE], "poly": [LOWER | SIZE], "words": ["one", "two"]},
    ],
)
def test_json_min_texts_that_cannot_be_paired_are_refused(controls):
    error = refused(rrcdata.read, saved([min_row(**controls)]))
    assert codes(error) == {"bad-record": 1}
    assert "a.jpg" in str(error)


def test_json_min_with_two_lists_of_words_needs_the_option():
    source = saved([min_row(box=[UPPER | SIZE, LOWER | SIZE], reading=["a", "b"], state=["clear", "illegible"])])
    assert "labelstudio:text=reading" in str(refused(rrcdata.read, source))
    assert outlines(rrcdata.read(source, format="labelstudio:text=reading")) == [
        (CORNERS, "a", False),
        (BELOW, "b", True),
    ]


def test_json_min_has_a_row_for_each_annotation_and_may_have_no_texts():
    dataset = rrcdata.read(saved([min_row(box=[UPPER | SIZE]), min_row(box=[LOWER | SIZE])]))
    assert (outlines(dataset), codes(dataset)) == ([(BELOW, None, False)], {"lost-regions": 1})


@pytest.mark.parametrize("shape", [UPPER, {"x": 5, "y": 10, "width": 40, "height": 20}])
def test_json_min_needs_neither_sizes_nor_records(shape):
    source = saved([{"image": "a.jpg", "bbox": [shape], "transcription": "OPEN"}])
    assert outlines(rrcdata.read(source, image_size="200x100")) == [(CORNERS, "OPEN", False)]


def test_json_min_of_a_project_for_recognition_holds_crops():
    dataset = rrcdata.read(saved([min_row(transcription="007", annotator=1, lead_time=2.5)]))
    assert (dataset["a"].kind, texts(dataset)) == ("word", ["007"])


def test_cvat_points_to_an_attribute_that_may_hold_the_texts():
    declared = "<attributes><attribute><name>value</name><input_type>text</input_type></attribute></attributes>"
    shape = '<box label="text" xtl="1" ytl="1" xbr="9" ybr="9"><attribute name="value">OPEN</attribute></box>'
    meta = f"<meta><task><labels><label><name>text</name>{declared}</label></labels></task></meta>"
    files(".", {"in.xml": f'<annotations>{meta}<image name="a.jpg">{shape}</image></annotations>'})
    assert "cvat:attribute=value" in rrcdata.read("in.xml").findings[0].message


def test_boxes_in_pixels_are_not_taken_for_json_min():
    source = saved([{"image": "a.jpg", "id": 1, "boxes": [{"x": 10, "y": 10, "width": 80, "height": 20}]}])
    assert "unrecognised" in codes(refused(rrcdata.read, source, image_size="200x100"))


@pytest.mark.parametrize(
    "row",
    [
        min_row(box=[UPPER], words="OPEN"),
        {"data": {"image": "a.jpg"}, "annotations": [{"result": [{"value": UPPER | {"text": ["OPEN"]}}]}]},
    ],
)
def test_label_studio_without_sizes_takes_them_from_the_pictures(row):
    source = saved([row])
    assert codes(refused(rrcdata.read, source)) == {"no-size": 1}
    picture("photos/a.jpg", size=(100, 200), orientation=6)
    for option in ({"images": "photos"}, {"image_size": "200x100"}):
        assert outlines(rrcdata.read(source, **option)) == [(CORNERS, "OPEN", False)]


def test_a_label_studio_copy_keeps_unknown_fields_and_only_those_are_a_loss():
    result = SIZE | {"origin": "manual", "value": LOWER}
    work = {"id": 3, "lead_time": 0, "ground_truth": False, "result": [result]}
    task = {"id": 9, "meta": {}, "drafts": [], "data": {"ocr": "a.jpg"}, "annotations": [work]}
    assert "lost-extra" not in codes(rrcdata.convert(saved([task]), "plain", to_format="ic15"))

    task |= {"meta": {"batch": 0}, "checked": False}
    work["remark"] = ""
    result |= {"meta": {"text": ["faded"]}, "value": LOWER | {"number": 0}}
    assert codes(rrcdata.convert(saved([task]), "lossy", to_format="ic15"))["lost-extra"] == 2
    rrcdata.convert("export.json", "all.parquet")
    rrcdata.convert("all.parquet", "copy", to_format="labelstudio", strict=True)
    assert list(rrcdata.read("copy")) == list(rrcdata.read("export.json"))
    assert rrcdata.read("copy")[0].extra["labelstudio-task"]["checked"] is False


@pytest.mark.parametrize(
    ("names", "served"), [(["a", "shop/b"], ["images/a", "shop/b"]), (["1", "images/1"], ["images_/1", "images/1"])]
)
def test_label_studio_gets_each_picture_in_a_folder(names, served):
    for name in names:
        picture(f"photos/{name}.png")
    dataset = Dataset(Sample(name, [box(10, 10, 90, 30)], file_name=f"{name}.png") for name in names)
    rrcdata.convert(dataset, "out", to_format="labelstudio", images="photos")
    paths = [task["data"]["ocr"].partition("?d=")[2] for task in json.loads(Path("out/tasks.json").read_text())]
    assert paths == [f"{name}.png" for name in served]
    assert all(Path("out", path).is_file() for path in paths)
    rrcdata.convert("out", "again", to_format="labelstudio")
    assert ids(rrcdata.read("out")) == names
    assert tree("again") == tree("out")


def test_label_studio_addresses_of_pictures_that_stay_name_their_folder():
    picture("photos/a.png")
    rrcdata.convert(Dataset([Sample("a")]), "tasks.json", to_format="labelstudio", images="photos")
    assert json.loads(Path("tasks.json").read_text())[0]["data"]["ocr"].endswith("?d=photos/a.png")


PROJECT = """<annotations><meta><project><labels>
  <label><name>sign</name><color>#ff0000</color><attributes><attribute>
    <name>lit</name><input_type>checkbox</input_type><values>false</values>
  </attribute></attributes></label>
  <label><name>unused</name></label>
</labels></project></meta>
<image id="0" name="1.png" subset="Train" task_id="1" width="200" height="100" shift="0">
  <box label="sign" source="auto" xtl="10" ytl="10" xbr="90" ybr="30"><attribute name="lit">false</attribute></box>
</image>
<image id="1" name="1.png" subset="default" task_id="2" width="200" height="100"/>
</annotations>"""


def test_a_cvat_project_with_one_name_in_two_subsets_and_its_copy():
    files("project", {"annotations.xml": PROJECT})
    picture("project/images/Train/1.png")
    picture("project/images/default/1.png", colour="blue")
    dataset = rrcdata.read("project")
    assert [(sample.id, sample.split) for sample in dataset] == [("Train/1", "Train"), ("default/1", None)]

    rrcdata.convert("project", "all.parquet")
    rrcdata.convert("all.parquet", "copy/", to_format="cvat", strict=True)
    root = etree.parse("copy/annotations.xml")
    assert tree("copy/images") == tree("project/images")
    assert list(rrcdata.read("copy")) == list(dataset)
    assert root.xpath("image/@name | image/@shift | image/polygon/@source") == ["1.png", "0", "auto", "1.png"]
    assert root.xpath("//label/name/text() | //color/text()") == ["sign", "#ff0000", "unused"]
    assert root.xpath("//attribute[name='lit']/input_type/text()") == ["checkbox"]


def test_a_labelme_copy_keeps_empty_fields_and_comments():
    shapes = [{"label": word, "points": CORNERS, "tags": [], "attributes": {}} for word in ("to", "let", "now")]
    shapes[0]["description"] = "faded"
    files("set", {"a.json": {"flags": {}, "shapes": shapes, "imagePath": "a.png", "round": 0, "remark": ""}})
    rrcdata.convert("set", "copy", to_format="labelme", strict=True)
    copy = rrcdata.read("copy")
    assert texts(copy) == ["to", "let", "now"]
    assert copy[0].extra == {"labelme": {"round": 0, "remark": ""}}
    assert regions(copy)[0].extra == {"labelme": {"tags": [], "description": "faded"}}
    assert codes(rrcdata.convert("set", "other", to_format="labelme:text=description"))["lost-extra"] == 1


def test_a_label_studio_project_for_recognition_holds_crops():
    results = [{"id": "t", "value": {"text": ["0042"]}}, {"id": "c", "value": {"choices": ["blurred"]}}]
    dataset = rrcdata.read(saved([{"data": {"image": "a.jpg"}, "annotations": [{"result": results}]}]))
    assert (dataset[0].kind, texts(dataset), codes(dataset)) == ("word", ["0042"], {})


def test_a_labelme_part_without_texts_does_not_take_its_classes_for_them():
    plate = {"label": "plate", "points": CORNERS}
    described = [plate | {"description": "AB 12"}] * 2
    files("set", {"a.json": {"shapes": described, "imagePath": "a.png"}, "b.json": {"shapes": [plate]}})
    rrcdata.split("set", "parts", lists={"train": ["a"], "val": ["b"]}, to_format="labelme")
    assert regions(rrcdata.read("parts/val")) == regions(rrcdata.read("set"))[2:]


def test_rows_without_any_shape_are_not_read_as_empty_pictures():
    source = saved([min_row(words="OPEN")])
    assert codes(refused(rrcdata.read, source, format="labelstudio")) == {"bad-file": 1}
