"""Crops whose text lies in a file beside them, or in their own name."""

import shutil

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import QUAD, archive, codes, files, ids, picture, refused, street, texts, tree

pytestmark = pytest.mark.usefixtures("here")


def pictures(folder, *names):
    for name in names:
        picture(f"{folder}/{name}", (30, 10))
    return folder


def crops(*words):
    pictures("crops", *(f"w{i}.png" for i in range(len(words))))
    samples = [Sample(f"w{i}", [Region(text=word)], kind="word") for i, word in enumerate(words)]
    rrcdata.convert(Dataset(samples), "crops.parquet", images="crops")
    return "crops.parquet"


@pytest.mark.parametrize(
    "text", [f"{QUAD},OPEN", "a.png\tcat", "0 0.5 0.5 0.2 0.1", 'a.png, "x"', "image,text", "{}", "A 1 2 3 4 0", ""]
)
@pytest.mark.parametrize("source", ["gt", "gt/line.gt.txt"])
def test_a_gt_txt_beside_a_picture_is_its_text_whatever_it_resembles(text, source):
    files(pictures("gt", "line.png"), {"line.gt.txt": text + "\n"})
    dataset = rrcdata.read(source)
    assert (dataset.format, texts(dataset), dataset[0].file_name) == ("sidecar", [text], "line.png")


@pytest.mark.parametrize("source", ["gt", "gt/a.gt.txt"])
def test_several_lines_of_points_in_a_gt_txt_are_a_scenes_labels(source):
    files(pictures("gt", "a.png"), {"a.gt.txt": f"{QUAD},OPEN\n{QUAD},LATE\n"})
    dataset = rrcdata.read(source)
    assert (dataset.format, texts(dataset)) == ("ic15", ["OPEN", "LATE"])


def test_a_page_of_figures_in_a_gt_txt_is_its_text():
    files(pictures("gt", "a.png"), {"a.gt.txt": "12 8 90 40\n13 9 91 41\n"})
    assert texts(rrcdata.read("gt")) == ["12 8 90 40\n13 9 91 41"]


def test_only_one_final_line_end_is_dropped():
    contents = {"a.gt.txt": "\ufeffone\r\ntwo\r\n", "b.gt.txt": " spaced ", "c.gt.txt": "gap\n\n"}
    files(pictures("gt", "a.png", "b.tif", "c.JPG"), contents)
    assert texts(rrcdata.read("gt")) == ["one\ntwo", " spaced ", "gap\n"]


def test_pictures_with_a_second_extension_in_subfolders_are_found_and_copied():
    pictures("book", "0001/01.bin.png", "0001/01.nrm.png", "0002/01.nrm.png")
    files("book", {"0001/01.gt.txt": "first\n", "0002/01.gt.txt": "second\n"})
    assert codes(rrcdata.convert("book", "copy", to_format="sidecar")) == {"assumed-reading": 1}
    assert set(tree("copy")) == {"0001/01.bin.png", "0001/01.gt.txt", "0002/01.nrm.png", "0002/01.gt.txt"}


def test_the_box_files_that_tesstrain_made_do_not_hide_the_texts():
    files(pictures("gt", "a.tif"), {"a.gt.txt": "Go\n", "a.box": "G 0 0 30 10 0\no 0 0 30 10 0\n\t 0 0 30 10 0\n"})
    assert rrcdata.read("gt").format == "sidecar"


def test_plain_txt_files_need_the_format_named_and_notes_are_reported():
    files(pictures("gt", "a.png", "license.png"), {"a.txt": "one\n", "license.txt": "two\n", "todo.txt": "later\n"})
    assert "unrecognised" in codes(refused(rrcdata.read, "gt"))
    dataset = rrcdata.read("gt", format="sidecar")
    assert (texts(dataset), codes(dataset)) == (["one", "two"], {"passed-over": 1})


def test_predictions_beside_the_truth_are_read_by_their_ending():
    files(pictures("gt", "a.png"), {"a.gt.txt": "right\n", "a.pred.txt": "wrong\n"})
    assert codes(rrcdata.read("gt")) == {"passed-over": 1}
    found = rrcdata.read("gt", format="sidecar:suffix=.pred.txt")
    assert (ids(found), texts(found), codes(found)) == (["a"], ["wrong"], {})


def test_lines_of_points_named_gt_txt_without_pictures_stay_what_they_are():
    assert rrcdata.read(files("gt", {"a.gt.txt": f"{QUAD},OPEN\n"})).format == "ic15"


def test_texts_written_without_their_pictures_are_recognised():
    rrcdata.convert(crops("one", "two"), "out", to_format="sidecar:pictures=none")
    assert texts(rrcdata.read("out")) == ["one", "two"]


@pytest.mark.parametrize("format", ["sidecar", "file-names"])
def test_crops_remember_their_scene(format):
    street(2)
    rrcdata.crop("gt", "out", images="images", style="upright", to_format=format)
    scenes = [sample.extra["crop"]["image"] for sample in rrcdata.read("out", format=format)]
    assert scenes == ["img_1"] * 3 + ["img_2"] * 3


def test_cropping_gives_a_png_and_a_line_for_each_word():
    street(1)
    rrcdata.crop("gt", "out", images="images", style="upright", to_format="sidecar")
    written = tree("out")
    assert set(written) == {f"word_{i}{end}" for i in (1, 2, 3) for end in (".png", ".gt.txt")} | {"manifest.json"}
    assert written["word_2.gt.txt"] == b"img_1/35\n"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a_b_10.jpg", "3.50 kg_2.jpg", "1850_1.png", ".NET_11.jpg"], ["1850", "3.50 kg", "a_b", ".NET"]),
        (["0_route_66.jpg", "1_x.png.jpg", "2_.jpg"], ["route_66", "x.png", ""]),
    ],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_the_counter_is_on_the_side_where_every_name_has_one(names, expected, zipped):
    files(pictures("out", *names), {f"._{names[0]}": b"what macOS adds"})
    source = shutil.make_archive("packed", "zip", ".", "out") if zipped else "out"
    assert texts(rrcdata.read(source, format="file-names")) == expected


def test_hidden_crops_in_a_zip_are_named_in_its_encoding_too():
    crop = picture("crop.jpg", (30, 10)).read_bytes()
    packed = archive("in.zip", dict.fromkeys(["XXXX/a_1.jpg", "XXXX/.NET_2.jpg", "XXXX/.XXXX_3.jpg"], crop))
    packed.write_bytes(packed.read_bytes().replace(b"XXXX", "出口".encode("gbk")))
    assert texts(rrcdata.read(packed, format="file-names", encoding="gbk")) == ["a", ".NET", ".出口"]


def test_numbers_at_both_ends_need_an_option():
    pictures("out", "17_0.jpg", "230_1.jpg")
    assert "counter=first" in str(refused(rrcdata.read, "out", format="file-names"))
    assert texts(rrcdata.read("out", format="file-names:counter=last")) == ["17", "230"]


def test_names_without_a_counter_need_an_option():
    pictures("out", "2b827.png")
    assert "counter=none" in str(refused(rrcdata.read, "out", format="file-names"))
    assert texts(rrcdata.read("out", format="file-names:counter=none")) == ["2b827"]


def test_a_picture_that_is_named_otherwise_is_a_fault():
    error = refused(rrcdata.read, pictures("out", "a_0.jpg", "b_1.jpg", "logo.png"), format="file-names")
    assert codes(error) == {"bad-record": 1} and "logo.png" in str(error)


def test_names_are_never_taken_for_texts_unasked():
    assert [sample.regions for sample in rrcdata.read(pictures("out", "img_1.jpg"))] == [None]


def test_what_a_name_cannot_hold_is_counted():
    result = rrcdata.convert(crops("24/7", "../up", "字" * 90, "gt_a", "a"), "out", to_format="file-names")
    assert (codes(result)["lost-text"], codes(result)["lost-pictures"]) == (2, 1)
    assert texts(rrcdata.read("out", format="file-names")) == ["24 7", " . up", "gt_a", "a"]


def test_a_copy_keeps_the_names():
    pictures("out", "a_5.jpg", "more/b_9.jpg")
    rrcdata.convert("out", "copy", from_format="file-names", to_format="file-names", strict=True)
    assert tree("copy") == tree("out")
