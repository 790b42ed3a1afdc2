"""A file's name alone never drops it."""

import json

import pytest

import rrcdata
from tests.helpers import CORNERS, QUAD, files, finding, ids, paddle_lines, picture, refused

NOTES = {"LICENSE.txt": "These labels may be copied.\n", "voc_street.txt": "OPEN\nSHUT\n", "readme.txt": ""}


@pytest.mark.parametrize("name", ["license_plate", "voc_2007_000027", "readme", "classes", "vocabulary_test"])
def test_lines_of_points_are_read_under_any_name(tmp_path, name):
    files(tmp_path, NOTES | {"street.txt": f"{QUAD},OPEN\n", f"{name}.txt": f"{QUAD},AB 123\n"})
    assert set(ids(rrcdata.read(tmp_path))) == {"street", name}


def test_notes_are_counted_and_do_not_fail_a_strict_run(tmp_path):
    files(tmp_path / "gt", NOTES | {"street.txt": f"{QUAD},OPEN\n"})
    result = rrcdata.convert(tmp_path / "gt", tmp_path / "a.parquet", strict=True)
    assert (result.written_images, finding(result, "passed-over").count) == (1, 3)


def test_an_empty_file_is_a_picture_without_text(tmp_path):
    files(tmp_path, {"street.txt": f"{QUAD},OPEN\n", "license_plate.txt": "", "classes.txt": ""})
    picture(tmp_path / "classes.jpg")
    assert ids(rrcdata.read(tmp_path)) == ["classes", "license_plate", "street"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("license_plates.txt", "a.jpg\tAB 123\n"),
        ("manifest.csv", "image,text\na.jpg,AB 123\n"),
        ("license_plates.txt", paddle_lines("a.jpg")),
        ("license_plates.json", {"a.jpg": "AB 123"}),
        ("manifest.json", {"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": []}),
    ],
)
def test_a_list_is_read_under_any_name(tmp_path, name, content):
    assert ids(rrcdata.read(files(tmp_path, NOTES | {name: content}))) == ["a"]


def test_a_document_for_one_picture_is_read_under_any_name(tmp_path):
    shapes = [{"label": "OPEN", "shape_type": "polygon", "points": CORNERS}]
    names = ["license_plate", "street", "voc_7"]
    files(tmp_path, {f"{name}.json": json.dumps({"imagePath": f"{name}.jpg", "shapes": shapes}) for name in names})
    assert ids(rrcdata.read(tmp_path)) == names


def test_a_competitions_template_is_no_labels(tmp_path):
    template = "image,label\nb.jpg,abc\nc.jpg,abc\n"
    files(tmp_path, {"train.csv": "image,label\na.jpg,OPEN\n", "sample_submission.csv": template})
    assert ids(rrcdata.read(tmp_path)) == ["a"]


def test_labels_in_another_encoding_are_not_taken_for_a_note(tmp_path):
    files(tmp_path, {"street.txt": f"{QUAD},OPEN\n", "license_plate.txt": f"{QUAD},AB 123\n".encode("utf-16")})
    assert "license_plate.txt" in finding(refused(rrcdata.read, tmp_path), "bad-encoding").message
