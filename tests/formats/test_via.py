"""The files of the VGG Image Annotator."""

import csv
import io
import json

import pytest

import rrcdata
from tests.helpers import CORNERS, codes, files, ids, refused, regions, texts

pytestmark = pytest.mark.usefixtures("here")
RECT = {"name": "rect", "x": 10, "y": 10, "width": 80, "height": 20}
POLYGON = {"name": "polygon", "all_points_x": [1, 9, 5], "all_points_y": [2, 2, 8]}
HEADER = "filename,file_size,file_attributes,region_count,region_id,region_shape_attributes,region_attributes"


def region(shape=RECT, **attributes):
    return {"shape_attributes": shape, "region_attributes": attributes}


def export(listed):
    return {
        "blank.jpg7": {"filename": "blank.jpg", "size": 7, "regions": type(listed)(), "file_attributes": {}},
        "a.jpg5": {"filename": "a.jpg", "size": 5, "regions": listed, "file_attributes": {}, "base64_img_data": ""},
    }


def table(listed, separator=",", start=""):
    text = io.StringIO()
    rows = [["a.jpg", 5, "{}", len(listed), i, *map(json.dumps, one.values())] for i, one in enumerate(listed)]
    csv.writer(text, delimiter=separator).writerows(
        [HEADER.split(","), ["blank.jpg", 7, "{}", 0, 0, "{}", "{}"], *rows]
    )
    return start + text.getvalue()


def read(*listed, **options):
    return rrcdata.read(files(".", {"via.json": export(list(listed))}) / "via.json", **options)


TWO = [region(Text='say "hi", 007', lang="en"), region(POLYGON, Text="###")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("export.json", export(TWO)),
        ("project.json", {"_via_settings": {}, "_via_img_metadata": export(TWO), "_via_attributes": {}}),
        ("version1.json", export(dict(zip("01", TWO, strict=True)))),
        ("export.csv", table(TWO)),
        ("version1.csv", table(TWO, start="#")),
        ("excel.csv", table(TWO, ";", "\ufeff")),
    ],
)
def test_every_kind_of_file_reads_alike(name, content):
    dataset = rrcdata.read(files("via", {name: content}))
    first, second = regions(dataset)
    assert (dataset.format, ids(dataset), dataset[0].regions) == ("via", ["blank", "a"], ())
    assert (first.points, first.text, first.extra) == (CORNERS, 'say "hi", 007', {"via": {"lang": "en"}})
    assert (second.points, second.text, second.ignore) == (((1, 2), (9, 2), (5, 8)), None, True)


@pytest.mark.parametrize(
    ("attributes", "text"),
    [
        ({"label": "sign", "transcription": "OPEN"}, "OPEN"),
        ({"reads": "OPEN", "track": 3, "flags": {"blurred": True}}, "OPEN"),
        ({"text": "", "kind": "sign"}, None),
        ({"text": 42}, "42"),
        ({"track": 3}, None),
    ],
)
def test_the_attribute_with_the_text_is_found(attributes, text):
    assert texts(read(region(**attributes))) == [text]


def test_of_several_unknown_attributes_an_option_must_choose():
    both = region(word="OPEN", font="bold")
    assert "font, word" in str(refused(read, both))
    assert texts(read(both, format="via:text=word")) == ["OPEN"]
    assert texts(read(both, format="via:text=none")) == [None]
    assert "word, font" in str(refused(read, both, format="via:text=wrod"))


def test_other_shapes_are_counted_and_broken_ones_refused():
    dataset = read(region({"name": "circle", "cx": 5, "cy": 5, "r": 2}), region(RECT | {"name": " Rect"}))
    assert (len(regions(dataset)), codes(dataset)) == (1, {"unsupported-shape": 1})
    error = refused(read, region(POLYGON | {"all_points_y": [1]}), region({"name": "rect", "x": 1}), {}, region({}))
    assert codes(error) == {"bad-record": 4}


def test_version_3_is_refused_by_name():
    files(".", {"project.json": {"project": {}, "config": {}, "attribute": {}, "file": {}, "metadata": {}}})
    assert "version 3 of VIA" in str(refused(rrcdata.read, "project.json"))


def test_a_damaged_row_is_named():
    files(".", {"via.csv": table(TWO) + 'b.jpg,1,{},1,0,"{""name"":",{}\n'})
    assert "line 5: region_shape_attributes" in str(refused(rrcdata.read, "via.csv"))
