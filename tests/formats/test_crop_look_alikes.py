"""Crops whose texts look like something else, and other things that look like crops' texts."""

import pytest

import rrcdata
from tests.helpers import codes, files, ids, picture, refused, texts


def listing(folder, rests, separator):
    lines = "".join(f"w{number}.png{separator}{rest}\n" for number, rest in enumerate(rests))
    return files(folder, {"labels.txt": lines}) / "labels.txt"


@pytest.mark.parametrize("separator", [" ", ","])
@pytest.mark.parametrize("cells", [["12", "8", "90", "40", "007"], ["OPEN", "12", "8", "90", "40"]])
def test_a_box_on_either_side_of_the_text_is_refused(tmp_path, cells, separator):
    path = listing(tmp_path, [separator.join(cells)] * 2, separator)
    assert "four numbers" in str(refused(rrcdata.read, path))


@pytest.mark.parametrize(
    "labels", [["1 250,50", "12 900,95"], ["Tel 01 42 68 53", "Fax 04 72 10 30"], ["No 4111 2222 3333 4444"] * 2]
)
def test_prices_and_spaced_numbers_read_quietly(tmp_path, labels):
    dataset = rrcdata.read(listing(tmp_path, labels, "\t"))
    assert (texts(dataset), dataset.findings) == (labels, ())


def test_a_label_that_comes_first_may_open_with_a_bracket(tmp_path):
    files(tmp_path, {"labels.txt": "[sic]\ta.png\nOPEN\tb.png\n"})
    assert texts(rrcdata.read(tmp_path)) == ["[sic]", "OPEN"]


def test_after_an_id_a_text_may_name_a_picture(tmp_path):
    files(tmp_path, {"labels.txt": "01 see map.png here\n02 OPEN\n03 EXIT\n"})
    for name in ("01", "02", "03"):
        picture(tmp_path / f"{name}.png")
    assert texts(rrcdata.read(tmp_path)) == ["see map.png here", "OPEN", "EXIT"]


def test_a_sidecar_is_a_text_whatever_it_resembles(tmp_path):
    picture(files(tmp_path, {"a.gt.txt": "12 8 90 40\n"}) / "a.png")
    assert texts(rrcdata.read(tmp_path)) == ["12 8 90 40"]


def test_a_sidecar_finds_its_binarised_picture_in_a_named_folder(tmp_path):
    files(tmp_path, {"texts/a.gt.txt": "OPEN\n", "texts/b.gt.txt": "EXIT\n"})
    for name in ("a.bin.png", "b.png"):
        picture(tmp_path / "images" / name)
    assert ids(rrcdata.read(tmp_path / "texts", images=tmp_path / "images")) == ["a.bin", "b"]
    assert "missing-picture" not in codes(rrcdata.validate(tmp_path / "texts", images=tmp_path / "images"))


def test_long_lists_of_numbers_are_not_called_boxes(tmp_path):
    path = listing(tmp_path, ["61 204 9 1377 15 15 380", "5 92 811 14 260 7"], " ")
    assert "table of characters" in str(refused(rrcdata.read, path))
