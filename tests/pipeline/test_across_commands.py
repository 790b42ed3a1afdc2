"""What one command writes must mean the same to the next."""

import io
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import rrcdata
from tests.helpers import QUAD, box, codes, files, finding, ids, picture, refused, scene, street, texts, tree

pytestmark = pytest.mark.usefixtures("here")


def test_answers_named_by_ids_are_not_taken_for_repeats():
    files(".", {"list.txt": "101,Bakery\n102,|INC.,|\n103,09\n"})
    for number in (101, 102, 103):
        picture(f"crops/{number}.jpg")
    result = rrcdata.evaluate("list.txt", "list.txt", protocol="words", images="crops")
    assert result.metrics["accuracy"] == 1
    assert "repeated-id" not in codes(result)


@pytest.mark.parametrize(
    ("format", "images"),
    [
        ("ic15", None),
        ("ic15", "pictures"),
        ("polygons", "pictures"),
        *((name, "pictures") for name in ("totaltext", "td500", "ctw1500", "voc")),
    ],
)
def test_labels_of_a_picture_with_two_extensions_keep_it(format, images):
    files("gt", {"a.png.txt": f"{QUAD},OPEN\n"})
    picture("pictures/a.png", (200, 100))
    picture("pictures/a.png.jpg", (201, 100))
    rrcdata.convert("gt", "copy", to_format=format, images=images)
    assert rrcdata.read("copy", images="pictures").picture(0).width == 201


def test_two_pictures_named_alike_stay_apart_through_parquet():
    files("gt", {"a.txt": f"{QUAD},OPEN\n", "a.png.txt": f"{QUAD},LATE\n"})
    picture("pictures/a.png", (200, 100))
    picture("pictures/a.png.jpg", (201, 100))
    rrcdata.convert("gt", "labels.parquet")
    copy = rrcdata.read("labels.parquet", images="pictures")
    assert {sample.regions[0].text: copy.picture(sample.id).width for sample in copy} == {"OPEN": 200, "LATE": 201}


@pytest.mark.parametrize("format", ["mmocr", "cvat"])
def test_copy_of_a_folder_of_scenes_has_its_pictures(format):
    street(2)
    rrcdata.convert("gt", "source/", to_format=format, images="images")
    rrcdata.filter("source", "copy", ids=["img_2"])
    assert [Path(name).name for name in tree("copy") if name.endswith(".png")] == ["img_2.png"]


def test_copy_of_crops_with_the_counter_first_keeps_their_names():
    names = ["4_OPEN.png", "9_LATE.png"]
    for name in names:
        picture(f"crops/{name}")
    rrcdata.filter("crops", "copy", from_format="file-names", min_length=2)
    assert sorted(tree("copy")) == names


def test_crop_named_after_its_text_that_is_a_link_to_nothing():
    picture("crops/OPEN_1.png")
    Path("crops/LATE_2.png").symlink_to("../store/9c")
    error = refused(rrcdata.read, "crops", format="file-names")
    assert finding(error, "broken-link").places[0].file.endswith("LATE_2.png")


def test_show_tells_of_a_picture_of_another_size():
    picture("pictures/img_1.png", (400, 200))
    labels = scene(box(10, 10, 90, 30, "OPEN"), width=200, height=100)
    assert codes(rrcdata.show(labels, "drawn", images="pictures"))["size-mismatch"] == 1


def test_split_into_videos_again_under_other_names():
    street(4)
    rrcdata.split("gt", "parts", parts="train=2,val=2", to_format="icdar-video")
    rrcdata.split("gt", "parts", parts="a=3,b=1", to_format="icdar-video", force=True)
    assert sorted(tree("parts")) == ["a/Video_GT.xml", "b/Video_GT.xml", "manifest.json"]


def test_split_again_spares_a_video_that_was_edited():
    street(4)
    rrcdata.split("gt", "parts", parts="train=2,val=2", to_format="icdar-video")
    edited = Path("parts/val/Video_GT.xml")
    edited.write_text(edited.read_text().replace("/35", " by hand"))
    error = refused(rrcdata.split, "gt", "parts", parts="a=3,b=1", to_format="icdar-video", force=True)
    assert codes(error)["stale-files"] == 1


@pytest.mark.parametrize(("names", "changes"), [("plate\nsign\n", ["0 is now 2, 1 is now 3"]), (None, [])])
def test_merge_tells_of_nameless_classes_that_get_new_numbers(names, changes):
    for folder in ("first", "second"):
        files(folder, {f"labels/{folder}.txt": "0 0.5 0.2 0.4 0.2\n1 0.5 0.6 0.4 0.2\n"})
        picture(f"{folder}/images/{folder}.png")
    if names:
        files("first", {"classes.txt": names})
    warnings = [each for each in rrcdata.merge(["first", "second"]).findings if each.severity == "warning"]
    assert [place.detail for each in warnings for place in each.places] == changes


def hub_file(*picture_columns, **others):
    data = io.BytesIO()
    Image.new("RGB", (40, 16)).save(data, "PNG")
    pictures = {name: [{"bytes": data.getvalue(), "path": "a.png"}] for name in picture_columns}
    pq.write_table(pa.table({**pictures, "text": ["OPEN"], **others}), "hub.parquet")
    return "hub.parquet"


@pytest.mark.parametrize("others", [{}, {"id": [7]}])
def test_hub_pictures_in_a_column_of_another_name(others):
    crops = rrcdata.read(hub_file("img", **others))
    assert (ids(crops), texts(crops), crops.picture(0).size) == (["a"], ["OPEN"], (40, 16))


def test_hub_file_with_two_columns_of_pictures():
    message = finding(refused(rrcdata.read, hub_file("scan", "mask")), "ambiguous-format").message
    assert "'scan', 'mask'" in message
