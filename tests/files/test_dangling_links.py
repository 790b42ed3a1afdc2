"""Links that lead nowhere."""

import os
from pathlib import Path

import pytest

import rrcdata
from rrcdata.pipeline.dataset import unwrap
from tests.helpers import codes, files, finding, paddle_lines, picture, refused, street

pytestmark = pytest.mark.usefixtures("here")


def dangling(path, target="../store/3f9c"):
    Path(path).unlink(missing_ok=True)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    os.symlink(target, path)


@pytest.mark.parametrize("name", ["gt_img_9.txt", "more/gt_img_9.txt", "batch_2", "v1.2"])
def test_what_may_be_labels_is_refused_by_name(name):
    street(2)
    dangling(f"gt/{name}")
    error = refused(rrcdata.read, "gt")
    assert codes(error) == {"broken-link": 1}
    assert name in str(error)
    assert len(rrcdata.read("gt", skip_invalid=True)) == 2


@pytest.mark.parametrize("format", ["coco", "labelme", "yolo", "paddle", "parquet"])
def test_in_any_format_and_where_no_other_labels_are_left(format):
    street(1)
    rrcdata.convert("gt", "copy/", to_format=format, images="images")
    label_file = Path(min(set(unwrap(rrcdata.read("copy")).pictures.file)))
    dangling(label_file)
    assert label_file.name in finding(refused(rrcdata.read, "copy"), "broken-link").message


def test_a_link_to_itself_and_a_source_that_is_one():
    street(1)
    dangling("gt/gt_img_2.txt", "gt_img_2.txt")
    assert codes(refused(rrcdata.read, "gt")) == codes(refused(rrcdata.read, "gt/gt_img_2.txt")) == {"broken-link": 1}


@pytest.mark.parametrize(
    "name", ["README.txt", "LICENSE", "model.pt", "settings.json", "cover.jpg", "images", ".#gt_1.txt"]
)
def test_what_cannot_be_labels_does_no_harm(name):
    street(2)
    dangling(f"gt/{name}")
    assert rrcdata.convert("gt", "a.parquet", strict=True).written_images == 2


@pytest.mark.parametrize("source", ["set", "set/labels.txt"])
@pytest.mark.parametrize("images", [None, "set"])
def test_a_picture_is_named_and_no_namesake_is_taken(source, images):
    files("set", {"labels.txt": paddle_lines("a.jpg")})
    dangling("set/a.jpg")
    picture("set/a.png")
    error = refused(rrcdata.convert, source, "out", to_format="doctr", images=images)
    assert "a.jpg" in finding(error, "broken-link").message


@pytest.mark.parametrize("source", ["set", "set/labels.txt"])
def test_an_export_does_not_go_without_a_folder_of_pictures(source):
    files("set", {"labels.txt": paddle_lines("images/a.jpg")})
    dangling("set/images")
    assert "images" in finding(refused(rrcdata.filter, source, "copy/"), "broken-link").message
    assert rrcdata.filter(source, "copy/", to_format="paddle:pictures=none").ok


def test_duplicates_does_not_pass_over_a_picture():
    street(2)
    dangling("images/img_3.png")
    assert not rrcdata.duplicates("images").ok
    assert rrcdata.duplicates("images", skip_invalid=True).ok


def test_a_list_of_ids():
    street(2)
    files("lists", {"blurred.txt": "img_1\n"})
    dangling("lists/private.txt")
    assert codes(refused(rrcdata.filter, "gt", exclude_ids="lists")) == {"broken-link": 1}
    assert codes(refused(rrcdata.split, "gt", lists="lists"))["broken-link"] == 1
