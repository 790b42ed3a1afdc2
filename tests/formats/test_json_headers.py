"""Classes, licences and whatever else a file says of all its pictures, through the commands that make copies."""

import json
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from rrcdata.core import headers
from tests.helpers import CORNERS, box, codes, files, ids, picture, refused, texts

pytestmark = pytest.mark.usefixtures("here")
FLAT = [value for point in CORNERS for value in point]


def load(path):
    return json.loads(Path(path).read_text("utf-8"))


def coco(prefix, names, **header):
    """A picture for each category, with one region of it."""
    numbers = range(1, len(names) + 1)
    return header | {
        "categories": [{"id": i, "name": name} for i, name in enumerate(names, 1)],
        "images": [
            {"id": i, "file_name": f"{prefix}{i}.jpg", "width": 200, "height": 100, "license": 1} for i in numbers
        ],
        "annotations": [{"id": i, "image_id": i, "category_id": i, "bbox": [10, 10, 80, 20]} for i in numbers],
    }


def mmocr(prefix, names, **metainfo):
    entries = [
        {"img_path": f"{prefix}{i}.jpg", "instances": [{"polygon": FLAT, "bbox_label": i}]} for i in range(len(names))
    ]
    category = [{"id": i, "name": name} for i, name in enumerate(names)]
    return {"metainfo": {"task_name": "textdet", "category": category, **metainfo}, "data_list": entries}


def category_names(path):
    content = load(path)
    names = {category["id"]: category["name"] for category in content["categories"]}
    return [names[annotation["category_id"]] for annotation in content["annotations"]]


def test_merged_categories_licences_and_ids_through_a_table():
    sources = {
        "a.json": coco("a", ["plate", "sign"], licenses=[{"id": 1, "name": "closed"}], info={"year": 2020}),
        "b.json": coco("b", ["sign", "price"], licenses=[{"id": 1, "name": "open"}], info={"year": 2021}),
        "c.json": coco("c", ["logo"], licenses=[{"id": 1, "name": "closed"}], checked=False),
    }
    files(".", sources)
    rrcdata.merge(list(sources), "t.parquet", strict=True)
    rrcdata.convert("t.parquet", "out.json", to_format="coco", strict=True)
    out = load("out.json")
    assert category_names("out.json") == ["plate", "sign", "sign", "price", "logo"] and len(out["categories"]) == 4
    licences = {licence["id"]: licence["name"] for licence in out["licenses"]}
    assert [licences[image["license"]] for image in out["images"]] == ["closed", "closed", "open", "open", "closed"]
    assert (out["info"], out["other_sources"], out["checked"]) == ({"year": 2020}, [{"info": {"year": 2021}}], False)
    assert len({image["id"] for image in out["images"]}) == len({each["id"] for each in out["annotations"]}) == 5


def test_licences_in_tables_where_only_the_first_picture_has_the_header():
    def table(name):
        first = {"license": 1, "header": {"licenses": [{"id": 1, "name": name}]}}
        kept = {f"{name}1": first, f"{name}2": {"license": 1}}
        return Dataset(Sample(key, [], width=9, height=9, extra={"coco": own}) for key, own in kept.items())

    rrcdata.merge([table("closed"), table("open")], "out.json", to_format="coco")
    assert [image["license"] for image in load("out.json")["images"]] == [1, 1, 2, 2]


def test_parts_list_the_same_categories_whichever_sources_they_have():
    files(".", {"a.json": coco("a", ["plate"]), "b.json": coco("b", ["sign"])})
    rrcdata.merge(["a.json", "b.json"], "t.parquet")
    rrcdata.split("t.parquet", "parts", parts={"train": 1, "val": 1}, to_format="coco")
    assert load("parts/train.json")["categories"] == load("parts/val.json")["categories"]
    assert sorted(category_names("parts/train.json") + category_names("parts/val.json")) == ["plate", "sign"]


@pytest.mark.parametrize("format", ["coco", "cocotext", "bezier"])
def test_the_header_outlives_any_picture(format):
    scenes = Dataset(Sample(name, [box(10, 10, 90, 30, "a")], width=200, height=100, split="val") for name in "ab")
    rrcdata.write(scenes, "plain.json", format=format)
    header = {"info": {"by": "harbour office"}, "revision": 0, "notes": ""}
    files(".", {"in.json": load("plain.json") | header})
    rrcdata.write(Dataset([rrcdata.read("in.json")["b"]]), "out.json", format=format, strict=True)
    assert header.items() <= load("out.json").items()


def test_a_header_too_large_for_every_picture_is_never_lost_silently(monkeypatch):
    monkeypatch.setattr(headers, "_COPIES_BYTES", 100)
    files(".", {"in.json": coco("a", ["plate", "sign"], info={"year": 2020})})
    whole = rrcdata.read("in.json")
    rrcdata.write(whole, "all.json", format="coco", strict=True)
    assert load("all.json")["info"] == {"year": 2020}
    assert codes(rrcdata.write(Dataset([whole["a2"]]), "one.json", format="coco")) == {"lost-extra": 1}
    assert category_names("one.json") == ["sign"]


def test_a_header_too_large_for_every_picture_outlives_filter_and_split(monkeypatch):
    monkeypatch.setattr(headers, "_COPIES_BYTES", 100)
    files(".", {"in.json": coco("a", ["plate", "sign"], info={"year": 2020})})
    rrcdata.filter("in.json", "one.json", ids=["a2"], strict=True)
    rrcdata.split("in.json", "parts", parts={"train": 1, "val": 1}, to_format="coco", keep_related=False)
    assert [load(name)["info"] for name in ("one.json", "parts/train.json", "parts/val.json")] == [{"year": 2020}] * 3


def test_a_header_on_the_first_picture_alone_outlives_it():
    first = Sample("a", [], width=9, height=9, extra={"coco": {"id": 1, "header": {"info": {"year": 2020}}}})
    second = Sample("b", [box(1, 1, 5, 5)], width=9, height=9, extra={"coco": {"id": 2}})
    rrcdata.filter(Dataset([first, second]), "out.json", to_format="coco", drop_empty=True)
    assert load("out.json")["info"] == {"year": 2020}


@pytest.mark.parametrize("order", [["a.json", "b.json"], ["b.json", "a.json"]])
def test_an_unlisted_licence_does_not_become_another_sources(order):
    licence = {"id": 1, "name": "public domain"}
    files(".", {"a.json": coco("a", ["text"], licenses=[licence]), "b.json": coco("b", ["text"])})
    rrcdata.merge(order, "out.json")
    numbers = {image["file_name"]: image["license"] for image in load("out.json")["images"]}
    assert (load("out.json")["licenses"], numbers) == ([licence], {"a1.jpg": 1, "b1.jpg": 2})


def test_yolo_numbers_categories_by_id_however_they_are_listed():
    content = coco("a", ["sign", "plate"])
    content["categories"].reverse()
    rrcdata.convert(files(".", {"in.json": content}) / "in.json", "yolo", to_format="yolo")
    assert "0: sign\n  1: plate" in Path("yolo/data.yaml").read_text("utf-8")


@pytest.mark.parametrize("numbers", [[0, 0], [0, 1], [3, 1]])
def test_results_keep_their_category_numbers(numbers):
    files(".", {"in.json": [{"image_id": 1, "category_id": n, "bbox": [1, 1, 9, 9], "score": 0.5} for n in numbers]})
    rrcdata.convert("in.json", "out.json", to_format="coco")
    assert [each["category_id"] for each in load("out.json")] == numbers


@pytest.mark.parametrize("names", [["plate"], ["sign", "plate"]])
def test_class_names_go_to_yolo_and_back(names):
    files("coco", {"in.json": coco("a", names)})
    for number in range(len(names)):
        picture(f"coco/a{number + 1}.jpg")
    rrcdata.convert("coco/in.json", "yolo", to_format="yolo", images="coco")
    rrcdata.convert("yolo", "out.json", to_format="coco:splits=pool")
    assert sorted(category_names("out.json")) == sorted(names)


def test_merged_mmocr_classes_and_metainfo():
    files(".", {"a.json": mmocr("a", ["plate", "sign"], checked=False), "b.json": mmocr("b", ["sign", "price"])})
    rrcdata.merge(["a.json", "b.json"], "t.parquet")
    rrcdata.convert("t.parquet", "out.json", to_format="mmocr", strict=True)
    out = load("out.json")
    names = {category["id"]: category["name"] for category in out["metainfo"]["category"]}
    used = [names[entry["instances"][0]["bbox_label"]] for entry in out["data_list"]]
    assert (used, out["metainfo"]["checked"]) == (["plate", "sign", "sign", "price"], False)


def test_doctr_parts_name_the_same_classes():
    files(".", {"labels.json": {"a.jpg": {"polygons": {"date": [CORNERS]}}, "b.jpg": {"polygons": {"sum": [CORNERS]}}}})
    rrcdata.split("labels.json", "parts", parts={"train": 1, "val": 1}, to_format="doctr")
    for part in ("train", "val"):
        (page,) = load(f"parts/{part}/labels.json").values()
        assert page["polygons"].keys() == {"date", "sum"}


@pytest.mark.parametrize(
    ("format", "content"),
    [
        (
            "rects",
            {"chars": [], "lines": [{"ignore": 0, "transcription": "a", "points": FLAT, "blur": 0}], "ok": False},
        ),
        ("doctr", {"a.jpg": {"ok": False, "typed_words": [{"geometry": [1, 1, 9, 9], "value": "a", "font": ""}]}}),
    ],
)
def test_unknown_fields_that_are_empty(format, content):
    files("in", {"labels.json": content})
    rrcdata.convert("in", "out", to_format=format, strict=True)
    assert load("out/labels.json") == content


def write_bezier(path, options, text="open", name="a"):
    scene = Dataset([Sample(name, [box(10, 10, 90, 30, text)], width=200, height=100)])
    rrcdata.write(scene, path, format=f"bezier:{options}")
    return load(path)["annotations"][0]["rec"]


@pytest.mark.parametrize("options", ["alphabet=37", "max_length=100", "alphabet=letters.txt,max_length=8"])
def test_a_copy_keeps_the_coding_of_bezier_texts(options):
    files(".", {"letters.txt": "n\ne\np\no\n"})
    numbers = write_bezier("in.json", options)
    rrcdata.convert("in.json", "t.parquet")
    rrcdata.convert("t.parquet", "out.json", to_format="bezier", strict=True)
    assert load("out.json")["annotations"][0]["rec"] == numbers


def test_merged_bezier_files_get_the_alphabet_that_holds_both():
    write_bezier("a.json", "alphabet=37")
    numbers = write_bezier("b.json", "alphabet=96,max_length=50", "Open!", "b")
    merged = rrcdata.merge(["a.json", "b.json"], "out.json", strict=True).dataset
    assert (ids(merged), load("out.json")["annotations"][1]["rec"]) == (["a", "b"], numbers)


def test_an_unknown_alphabet_is_not_replaced_in_silence():
    files(".", {"letters.txt": "n\ne\np\no\n"})
    write_bezier("in.json", "alphabet=letters.txt")
    files(".", {"in.json": {key: value for key, value in load("in.json").items() if key != "rec_alphabet"}})
    assert texts(rrcdata.read("in.json")) == ["open"]
    assert "alphabet=" in str(refused(rrcdata.convert, "in.json", "out.json", to_format="bezier"))
