import json
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from rrcdata.formats.parsing import json_runs
from tests.helpers import ARC, CORNERS, archive, box, codes, files, finding, ids, picture, refused, texts

pytestmark = pytest.mark.usefixtures("here")
FLAT = [10, 10, 90, 10, 90, 30, 10, 30]
WORDS = {"0a1b": ["Tea", ".", "...", *"45678", "legibility", "###"], "1234567890123e45": ["No."], "ffee": []}
TEXTS = ["Tea", None, "...", *"45678", "legibility", "###", "No."]


def document(words=WORDS, folder="train"):
    lists = {key: [f"{key}_{n}" for n in range(1, len(own) + 1)] for key, own in words.items()}
    return {
        "info": {},
        "imgs": {
            key: {"id": key, "width": 200, "height": 100, "set": "val", "file_name": f"{folder}/{key}.jpg"}
            for key in words
        },
        "anns": {
            own: {
                "id": own,
                "image_id": key,
                "bbox": [10, 10, 80, 20],
                "utf8_string": text,
                "points": FLAT,
                "area": 1600,
            }
            for key in words
            for own, text in zip(lists[key], words[key], strict=True)
        },
        "imgToAnns": lists,
    }


def read(content, **options):
    return rrcdata.read(files(".", {"labels.json": content}) / "labels.json", **options)


def exported(source):
    result = rrcdata.convert(source, "out.json", to_format="textocr")
    return json.loads(Path("out.json").read_text("utf-8")), result


def test_the_table():
    found = read(document())
    assert (found.format, ids(found), texts(found), codes(found)) == ("textocr", list(WORDS), TEXTS, {})
    assert found[0].regions[1] == Region(CORNERS, ignore=True)
    assert found[1] == Sample(
        "1234567890123e45",
        [Region(CORNERS, "No.")],
        file_name="train/1234567890123e45.jpg",
        width=200,
        height=100,
        split="val",
    )
    assert found["ffee"].regions == ()


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(document(), sort_keys=True),  # which puts _10 before _2
        "\ufeff" + json.dumps(document(), indent=2).replace("\n", "\r\n"),
        json.dumps(document()).replace("imgToAnns", "img2Anns").replace("file_name", "filename"),
        json.dumps(document()).replace("80, 20]", "90, 30]"),
        json.dumps(document() | {"imgToAnns": None}),
    ],
    ids=["sorted", "windows", "the page's keys", "corners", "no lists"],
)
@pytest.mark.parametrize("run_bytes", [200, json_runs.RUN_BYTES])
def test_other_spellings_read_alike(monkeypatch, text, run_bytes):
    clean = read(document())
    monkeypatch.setattr(json_runs, "RUN_BYTES", run_bytes)
    found = read(text)
    assert (found, found.findings) == (clean, ())


def test_megabytes_of_pictures_may_come_first():
    content = document({f"{n:0500x}": [] for n in range(3000)} | {"last": ["Tea"]})
    found = read(content)
    assert (found.format, len(found), texts(found)) == ("textocr", 3001, ["Tea"])


def test_the_test_file_has_no_labels():
    content = {key: document(folder="test")[key] for key in ("info", "imgs")}
    found = read(content)
    assert (found.format, [sample.regions for sample in found]) == ("textocr", [None] * 3)
    assert exported(found)[0] == content


@pytest.mark.parametrize("anns", [{}, {"1": {"id": 1, "image_id": 7, "mask": FLAT, "utf8_string": "points"}}])
def test_cocotext_stays_cocotext(anns):
    assert read({"imgs": {"7": {"id": 7, "file_name": "a.jpg"}}, "anns": anns}).format == "cocotext"


def test_it_is_not_read_as_cocotext():
    assert "--from textocr" in str(refused(read, document(), format="cocotext"))


@pytest.mark.parametrize("odd", [{"points": [1, 2, 3]}, {"points": []}, {"points": "x"}, {"image_id": "other"}])
def test_a_faulty_annotation_is_named(monkeypatch, odd):
    content = document()
    content["anns"]["0a1b_9"] |= odd
    text = json.dumps(content, indent=1)
    monkeypatch.setattr(json_runs, "RUN_BYTES", 200)
    (place,) = finding(refused(read, text), "bad-record").places
    assert text.split("\n")[place.line - 1] == '  "0a1b_9": {'
    found = read(text, skip_invalid=True)
    assert (texts(found), codes(found)) == ([text for text in TEXTS if text != "legibility"], {"bad-record": 1})


def test_lists_that_disagree_with_the_annotations_are_warned_of():
    content = document()
    content["imgToAnns"]["0a1b"][0] = "gone"
    found = read(content)
    assert [region.text for region in found[0].regions] == [*TEXTS[1:-1], "Tea"]
    assert [(each.severity, each.places[0].detail) for each in found.findings] == [
        ("warning", "gone"),
        ("warning", "0a1b_1"),
    ]


def test_a_repeated_key_loses_nothing():
    found = read(json.dumps(document()).replace('"0a1b_3"', '"0a1b_1"'))
    assert (texts(found), codes(found)) == (TEXTS, {"repeated-id": 1})
    assert list(exported(found)[0]["anns"]) == list(document()["anns"])
    repeated_picture = json.dumps(document()).replace('"ffee": {', '"0a1b": {')
    assert codes(refused(read, repeated_picture)) == {"repeated-id": 1}


def test_a_copy_equals_its_source():
    content = json.loads(json.dumps(document({"0a1b": ["Tea", ".", "出口"], "ffee": []})).replace("0a1b_2", "0a1b_7"))
    content["info"] = {"version": "0.1"}
    content["imgs"]["ffee"]["rotation"] = 90
    content["anns"]["0a1b_1"]["checked"] = True
    rrcdata.write(read(content), "labels.parquet")
    copy, result = exported("labels.parquet")
    assert (copy, codes(result)) == (content, {})


def test_an_export_has_what_trainers_read():
    words = [Region(ARC, "Arc"), box(10, 10, 90, 30, "."), box(10, 10, 90, 30, ignore=True)]
    copy, result = exported(Dataset([Sample("a", words, file_name="a.png", width=200, height=100)]))
    assert copy["imgs"] == {"a": {"id": "a", "width": 200, "height": 100, "file_name": "a.png"}}
    first, *others = (copy["anns"][own] for own in copy["imgToAnns"]["a"])
    points = [value for point in ARC for value in point]
    stated = {"utf8_string": "Arc", "points": points, "bbox": [20, 60, 120, 32], "area": 3840}
    assert first == {"id": "a_1", "image_id": "a"} | stated
    assert ([each["utf8_string"] for each in others], codes(result)) == ([".", "."], {"lost-text": 1})


@pytest.mark.parametrize(
    ("folder", "source", "options"),
    [
        ("data/train_images", "data/val.json", {}),
        ("data/train_images", "data", {}),
        ("data/train_val_images/train_images", "data/val.json", {}),
        ("data/train_val_images/train_images", "data", {}),
        ("data/train", "data/val.json", {}),
        ("elsewhere/train_images", "data/val.json", {"images": "elsewhere"}),
        ("elsewhere/train_images", "data/val.json", {"images": "elsewhere/train_images"}),
    ],
)
def test_pictures_are_found_in_the_layout_of_the_release(folder, source, options):
    files("data", {"val.json": document({"0a1b": ["Tea"]})})
    picture(f"{folder}/0a1b.jpg")
    picture("data/test_images/0a1b.jpg", size=(5, 5))
    assert rrcdata.crop(source, "crops", style="upright", **options).ok
    assert len(list(Path("crops").rglob("*.png")) + list(Path("crops").rglob("*.jpg"))) == 1


@pytest.mark.parametrize("unpacked", [False, True])
def test_pictures_are_found_in_the_zip_of_the_release(unpacked):
    files("data", {"val.json": document({"0a1b": ["Tea"]})})
    jpeg = picture("data/train_images/0a1b.jpg" if unpacked else "0a1b.jpg").read_bytes()
    archive("data/train_val_images.zip", {"train_images/0a1b.jpg": jpeg})
    assert codes(rrcdata.convert("data/val.json", "out.parquet", to_format="parquet:pictures=embed")) == {}


def test_three_hashes_stay_a_text_in_a_copy():
    content, result = exported(read(document()))
    assert (content, codes(result)) == (document(), {})


def test_three_hashes_stay_a_text_through_parquet():
    rrcdata.write(read(document()), "copy.parquet")
    content, result = exported(rrcdata.read("copy.parquet"))
    assert (content, codes(result)) == (document(), {})


def test_the_marks_of_another_format_become_its_own():
    files("gt", {"gt_a.txt": "1,1,9,1,9,5,1,5,###\n1,11,9,11,9,15,1,15,### \n"})
    rrcdata.convert("gt", "out.json", to_format="textocr", images=picture("images/a.jpg").parent)
    assert [region.ignore for region in rrcdata.read("out.json")["a"].regions] == [True, True]
