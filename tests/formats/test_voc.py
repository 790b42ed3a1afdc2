"""Pascal VOC files."""

import numpy as np
import pytest

import rrcdata
from rrcdata import Region
from tests.helpers import CORNERS, box, codes, files, ids, picture, refused, regions, scene, texts, tree

pytestmark = pytest.mark.usefixtures("here")
BOX = "<bndbox><xmin>10</xmin><ymin>10</ymin><xmax>90</xmax><ymax>30</ymax></bndbox>"
TILTED = ((10, 40), (90, 10), (96, 26), (16, 56))


def item(name, rest=BOX):
    return f"<object><name>{name}</name>{rest}</object>"


def turned(angle):
    return f"<robndbox><cx>50</cx><cy>20</cy><w>80</w><h>20</h><angle>{angle}</angle></robndbox>"


def document(*objects, head="<filename>a.jpg</filename>"):
    return f"<annotation>{head}{''.join(objects)}</annotation>"


def read(*objects, **options):
    return rrcdata.read(files("labels", {"a.xml": document(*objects)}), **options)


def test_names_are_texts_and_difficult_is_do_not_care():
    found = regions(read(item("B&amp;B"), item("Mon", "<difficult>1</difficult>" + BOX), item("###"), item("text")))
    expected = [("B&B", False), ("Mon", True), (None, True), ("text", False)]
    assert [(region.text, region.ignore) for region in found] == expected
    assert found[0].points == CORNERS


def test_the_name_text_is_a_class_only_if_no_file_has_another():
    files("labels", {f"{i}.xml": document(item("text"), head="") for i in range(250)})
    assert set(texts(rrcdata.read("labels"))) == {None}
    assert set(texts(rrcdata.read("labels", format="voc:text=name"))) == {"text"}
    files("labels", {"last.xml": document(item("EXIT"))})
    assert set(texts(rrcdata.read("labels"))) == {"text", "EXIT"}


def test_one_name_for_all_objects_is_doubted():
    assert "voc:text=none" in read(*[item("plate")] * 10).findings[0].message
    found = regions(read(item("plate"), format="voc:text=none"))[0]
    assert (found.text, found.extra) == (None, {"voc": {"class": "plate"}})


def test_cvat_has_the_text_and_the_rotation_in_attributes():
    pairs = {"rotation": "90.0", "text": "AB 123", "seen by": "Ann"}
    listed = "".join(f"<attribute><name>{key}</name><value>{value}</value></attribute>" for key, value in pairs.items())
    found = regions(read(item("plate", f"{BOX}<attributes>{listed}</attributes>")))[0]
    assert (found.text, found.extra) == ("AB 123", {"voc": {"class": "plate", "seen by": "Ann"}})
    assert np.allclose(found.points, [(60, -20), (60, 60), (40, 60), (40, -20)])
    rrcdata.convert("labels", "copy", to_format="voc", strict=True)
    copy = regions(rrcdata.read("copy"))[0]
    assert (copy.text, copy.extra) == (found.text, found.extra) and np.allclose(copy.points, found.points)


def test_a_slight_tilt_to_the_left_starts_at_the_top_left():
    assert np.allclose(regions(read(item("a", turned(3.1415))))[0].points, CORNERS, atol=0.01)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [(turned(30), "radians"), ("", "neither"), (BOX.replace("90", "wide"), "'wide'"), (BOX + BOX, "exactly one")],
)
def test_an_object_without_a_sound_box_is_refused(rest, cause):
    error = refused(read, item("a", rest))
    assert codes(error) == {"bad-record": 1} and cause in str(error) and "a.xml" in str(error)


def test_the_extension_comes_from_the_path_and_a_size_of_zero_is_none():
    head = r"<filename>a</filename><path>C:\me\a.png</path><size><width>0</width><height>0</height></size>"
    sample = rrcdata.read(files("labels", {"a.xml": document(item("x"), head=head)}))[0]
    assert (sample.file_name, sample.width, sample.extra) == ("a.png", None, None)


def test_files_that_were_renamed_together_stay_together():
    files("labels", {"door.xml": document(item("x"))})
    picture("images/door.png")
    picture("images/a.jpg")
    assert rrcdata.read("labels")[0].file_name == "a.jpg"
    assert rrcdata.read("labels", images="images")[0].file_name == "door.png"


def test_image_sets_give_the_splits():
    files("voc", {f"Annotations/{name}.xml": document(item(name), head="") for name in "ab"})
    files("voc/ImageSets/Main", {"train.txt": "a\r\n", "test.txt": "b\r\n", "trainval.txt": "a\r\n"})
    dataset = rrcdata.read("voc")
    assert (ids(dataset), [sample.split for sample in dataset]) == (["a", "b"], ["train", "test"])


def test_each_split_finds_its_pictures_beside_its_annotations():
    for split, colour in [("test", "black"), ("train", "white")]:
        files(f"voc/{split}/Annotations", {"a.xml": document(item(split))})
        picture(f"voc/{split}/JPEGImages/a.jpg", colour=colour)
    rrcdata.convert("voc", "copy", to_format="voc")
    copies = [data for name, data in sorted(tree("copy").items()) if name.endswith(".jpg")]
    assert copies == [tree("voc")[f"{split}/JPEGImages/a.jpg"] for split in ("test", "train")]


def test_turned_boxes_are_written_only_on_request():
    dataset = scene(Region(TILTED, "up"), box(10.5, 10, 90, 30, "half"), box(10, 10, 90, 30, "whole"))
    assert codes(rrcdata.write(dataset, "upright", format="voc"))["lost-shape"] == 1
    assert b"robndbox" not in tree("upright")["img_1.xml"]
    rrcdata.write(dataset, "turned", format="voc:rotated=true", strict=True)
    assert np.allclose([r.points for r in regions(rrcdata.read("turned"))], [r.points for r in regions(dataset)])
    assert tree("turned")["img_1.xml"].count(b"<type>robndbox</type>") == 2


def test_an_outline_that_will_start_elsewhere_is_counted():
    dataset = scene(*(Region(CORNERS[start:] + CORNERS[:start], "a") for start in range(4)))
    result = rrcdata.write(dataset, "out", format="voc:rotated=true")
    pairs = zip(regions(dataset), regions(rrcdata.read("out")), strict=True)
    assert codes(result)["lost-shape"] == sum(not np.allclose(ours.points, copy.points) for ours, copy in pairs) == 2


@pytest.mark.parametrize(
    ("written", "expected", "lost"),
    [
        (["a\x0bb", "<![CDATA[&", " a\r\n"], ["a b", "<![CDATA[&", " a\r\n"], 1),
        ([None, "text", "b"], [None, "text", "b"], 0),
        ([None, None], [None, None], 0),
        (["text", ""], [None, None], 2),
    ],
)
def test_texts_read_back_or_are_counted(written, expected, lost):
    result = rrcdata.write(scene(*(Region(CORNERS, text) for text in written)), "out", format="voc")
    assert (texts(rrcdata.read("out")), codes(result).get("lost-text", 0)) == (expected, lost)
