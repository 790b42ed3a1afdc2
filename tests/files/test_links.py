"""Symbolic links in a source and in a destination."""

from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import QUAD, box, codes, files, ids, refused, street, tree

LINE = f"{QUAD},OPEN\n"
IN_TWO_FOLDERS = Dataset(Sample(name, [box(10, 10, 90, 30, "OPEN")]) for name in ("north/img_1", "south/img_2"))


def test_nothing_is_written_through_a_link_that_leads_out_of_the_destination(tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    destination = tmp_path / "out"
    destination.mkdir()
    (destination / "north").symlink_to(elsewhere)

    error = refused(rrcdata.write, IN_TWO_FOLDERS, destination, format="ic15", force=True)

    assert codes(error) == {"unsafe-path": 1}
    assert tree(elsewhere) == {}
    assert not (destination / "south").exists()


def test_a_destination_that_is_itself_a_link_is_written_to(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    (tmp_path / "out").symlink_to(disk)

    rrcdata.write(IN_TWO_FOLDERS, tmp_path / "out", format="ic15")

    assert sorted(tree(disk)) == ["north/gt_img_1.txt", "south/gt_img_2.txt"]


def test_a_linked_folder_in_the_source_is_read(tmp_path):
    files(tmp_path, {"gt/gt_img_1.txt": LINE, "elsewhere/gt_img_2.txt": LINE})
    (tmp_path / "gt/more").symlink_to(tmp_path / "elsewhere")
    assert ids(rrcdata.read(tmp_path / "gt")) == ["img_1", "more/img_2"]


def test_a_folder_that_is_also_linked_is_read_once(tmp_path):
    files(tmp_path, {"gt/batch/gt_img_1.txt": LINE})
    (tmp_path / "gt/latest").symlink_to(tmp_path / "gt/batch")
    assert ids(rrcdata.read(tmp_path / "gt")) == ["img_1"]


def test_a_link_back_to_the_source_is_not_followed_round(tmp_path):
    files(tmp_path, {"gt/gt_img_1.txt": LINE})
    (tmp_path / "gt/again").symlink_to(tmp_path / "gt")
    assert ids(rrcdata.read(tmp_path / "gt")) == ["img_1"]


@pytest.mark.parametrize("pictures", ["link", "copy"])
def test_an_export_over_a_linked_one_has_all_its_pictures(here, pictures):
    street(3)
    rrcdata.filter("gt", "out", ids=["img_1", "img_2"], images="images", to_format="yolo:pictures=link")

    rrcdata.convert("gt", "out", images="images", to_format=f"yolo:pictures={pictures}", force=True)

    assert tree("out/images/train") == tree("images")
    assert {path.is_symlink() for path in Path("out/images/train").iterdir()} == {pictures == "link"}


def test_pictures_that_are_in_place_stay_when_a_link_leads_to_their_folder(here):
    street(1)
    Path("disk/set/images").mkdir(parents=True)
    Path("images").rename("disk/set/images/train")
    Path("data").symlink_to("disk", target_is_directory=True)

    rrcdata.convert("gt", "data/set", images="data/set/images/train", to_format="yolo", force=True)

    assert {"images/train/img_1.png", "labels/train/img_1.txt"} <= tree("disk/set").keys()


def test_two_label_files_share_the_links_to_their_pictures(here):
    street(2)
    for name in ("words.json", "lines.json"):
        rrcdata.convert("gt", f"out/{name}", images="images", to_format="mmocr:pictures=link")
    assert tree("out").keys() == {"words.json", "lines.json", "img_1.png", "img_2.png"}
