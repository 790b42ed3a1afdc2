import json

import pytest

import rrcdata
from tests.helpers import CORNERS, codes, files, finding, ids, picture, rect, refused, regions, texts


def coco(*annotations, name="a.jpg"):
    listed = [{"id": i, "image_id": 1, "bbox": [10, 10, 80, 20], **own} for i, own in enumerate(annotations, 1)]
    return {"images": [{"id": 1, "file_name": name, "width": 200, "height": 100}], "annotations": listed}


def saved(folder, *annotations):
    return files(folder, {"in.json": coco(*annotations)}) / "in.json"


def copied(source, **options):
    rrcdata.convert(source, source.with_name("out.json"), to_format="coco", strict=True, **options)
    return json.loads(source.with_name("out.json").read_text("utf-8"))["annotations"]


@pytest.mark.parametrize("holder", ["attributes", "metadata", "text"])
@pytest.mark.parametrize("key", ["text", "transcription", "utf8_string", "Text"])
def test_a_text_one_level_down_is_read_and_put_back(tmp_path, holder, key):
    inner = {key: "Quay 7", "legible": True, "language": "english", "blurred": False}
    source = saved(tmp_path, {holder: inner}, {holder: {"legible": 0}})
    first, second = regions(rrcdata.read(source))
    assert (first.text, first.ignore, second.text, second.ignore) == ("Quay 7", False, None, True)
    assert first.extra["coco"][holder] == {"language": "english", "blurred": False}
    assert inner.items() <= copied(source)[0][holder].items()
    assert texts(rrcdata.read(tmp_path / "out.json")) == ["Quay 7", None]


@pytest.mark.parametrize(
    ("values", "ignore"),
    [
        ({"legibility": "Illegible"}, True),
        ({"legibility": "legible"}, False),
        ({"legible": False}, True),
        ({"legible": None}, False),
        ({"metadata": {"legible": "false"}}, True),
        ({"attributes": {"ignore": True, "text": ""}}, True),
        ({"attributes": {"ignore": False}}, False),
        ({"attributes": {"legible": 1}, "iscrowd": 1}, True),
    ],
)
def test_ways_to_say_illegible(tmp_path, values, ignore):
    (region,) = regions(rrcdata.read(saved(tmp_path, values)))
    assert (region.text, region.ignore) == (None, ignore)


def test_the_only_attribute_with_strings_is_the_text(tmp_path):
    source = saved(tmp_path, {"attributes": {"occluded": False}}, {"attributes": {"wording": "Exit", "language": "en"}})
    found = rrcdata.read(source)
    assert (texts(found), finding(found, "assumed-reading").severity) == ([None, "Exit"], "info")
    assert texts(rrcdata.read(source, format="coco:text=none")) == [None, None]


def test_no_attribute_is_guessed_where_some_region_has_a_text(tmp_path):
    found = rrcdata.read(saved(tmp_path, {"attributes": {"note": "ask Kim"}}, {"text": "Exit"}))
    assert (texts(found), codes(found)) == ([None, "Exit"], {})


@pytest.mark.parametrize(("key", "text"), [("wording", "Exit"), ("attributes.wording", "Exit"), ("caption", "7")])
def test_the_key_can_be_named(tmp_path, key, text):
    source = saved(tmp_path, {"attributes": {"wording": "Exit", "note": "ask Kim"}, "caption": 7})
    assert "attributes.wording" in finding(refused(rrcdata.read, source), "ambiguous-format").places[0].detail
    assert texts(rrcdata.read(source, format=f"coco:text={key}")) == [text]
    assert copied(source, from_format=f"coco:text={key}")[0]["attributes"]["wording"] == "Exit"
    assert texts(rrcdata.read(tmp_path / "out.json")) == [text]


def test_attributes_that_are_picked_from_lists_are_no_texts(tmp_path):
    source = saved(tmp_path, *[{"attributes": {"light": light, "view": "front"}} for light in ["day", "night"] * 5])
    assert texts(rrcdata.read(source)) == [None] * 10


@pytest.mark.parametrize("attributes", [{"note": "ask Kim"}, {"note": "ask Kim", "light": "day"}])
def test_a_copy_without_texts_needs_no_option(tmp_path, attributes):
    copied(saved(tmp_path, {"attributes": attributes}), from_format="coco:text=none")
    assert texts(rrcdata.read(tmp_path / "out.json")) == [None]


def test_keys_that_are_named_like_the_readers_notes_are_kept(tmp_path):
    content = coco({"category": "plate", "spelling": "checked"})
    content["images"][0]["header"] = "Receipt"
    annotation = copied(files(tmp_path, {"in.json": content | {"info": {"year": 2020}}}) / "in.json")[0]
    assert (annotation["category"], annotation["spelling"]) == ("plate", "checked")
    assert json.loads((tmp_path / "out.json").read_text("utf-8"))["images"][0]["header"] == "Receipt"


@pytest.mark.parametrize("gap", [5, 100])
def test_several_polygons_are_enclosed_and_copied(tmp_path, gap):
    parts = [[10, 10, 20, 10, 20, 30, 10, 30], [20 + gap, 10, 190, 10, 190, 30, 20 + gap, 30]]
    source = saved(tmp_path, {"segmentation": parts})
    assert regions(rrcdata.read(source))[0].points == rect(10, 10, 190, 30)
    rrcdata.convert(source, tmp_path / "out.json", to_format="coco")
    assert json.loads((tmp_path / "out.json").read_text("utf-8"))["annotations"][0]["segmentation"] == parts


def test_a_named_key_outranks_the_usual_one_in_a_copy_too(tmp_path):
    source = saved(tmp_path, {"text": "Exlt", "corrected": "Exit"})
    assert "Exlt" in copied(source, from_format="coco:text=corrected")[0].values()
    assert texts(rrcdata.read(tmp_path / "out.json")) == ["Exit"]


def test_a_key_that_is_not_there_is_refused(tmp_path):
    error = refused(rrcdata.read, saved(tmp_path, {"caption": "Exit"}), format="coco:text=captoin")
    assert "captoin" in str(error) and "caption" in str(error)


def test_a_turned_box_is_turned_once(tmp_path):
    source = saved(tmp_path, {"segmentation": [], "attributes": {"rotation": 90.0}}, {"attributes": {"rotation": 0.0}})
    outlines = [((60, -20), (60, 60), (40, 60), (40, -20)), CORNERS]
    assert [region.points for region in regions(rrcdata.read(source))] == outlines
    copied(source)
    assert [region.points for region in regions(rrcdata.read(tmp_path / "out.json"))] == outlines


def test_subsets_of_a_cvat_project(tmp_path):
    colours = {"Train": (255, 0, 0), "night": (0, 255, 0), "default": (0, 0, 255)}
    for subset, colour in colours.items():
        content = coco({"attributes": {"occluded": False, "text": subset}}, name="1.png")
        files(tmp_path / "cvat", {f"annotations/instances_{subset}.json": content})
        picture(tmp_path / f"cvat/images/{subset}/1.png", colour=colour)
    found = rrcdata.read(tmp_path / "cvat")
    assert {sample.id: sample.split for sample in found} == {"Train/1": "train", "night/1": "night", "default/1": None}
    assert all(found.picture(name).getpixel((0, 0)) == colours[name.partition("/")[0]] for name in ids(found))


def test_several_polygons_of_a_hugging_face_object_are_enclosed_too(tmp_path):
    parts = [[10, 10, 40, 10, 40, 30, 10, 30], [45, 10, 90, 10, 90, 30, 45, 30]]
    files(tmp_path, {"metadata.jsonl": {"file_name": "a.jpg", "objects": [{"segmentation": parts}]}})
    assert regions(rrcdata.read(tmp_path))[0].points == CORNERS
