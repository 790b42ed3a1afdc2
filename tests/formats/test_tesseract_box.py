"""Tesseract's box files."""

import pytest
from PIL import Image

import rrcdata
from tests.helpers import CORNERS, codes, files, ids, picture, rect, refused, regions, texts

pytestmark = pytest.mark.usefixtures("here")


def read(content, name="eng.arial.exp0.box"):
    picture("set/eng.arial.exp0.png")
    return rrcdata.read(files("set", {name: content}) / name)


def test_y_counts_from_the_bottom_edge():
    dataset = read("G 10 70 90 90 0\n")
    found = regions(dataset)[0]
    assert (ids(dataset), found.points, found.level) == (["eng.arial.exp0"], CORNERS, "char")


@pytest.mark.parametrize("symbol", ["1", "#", '"', ",", "fi", "ಬ್ಲಾ", "$a"])
@pytest.mark.parametrize("page", [" 0", "", " "])
def test_any_symbol_is_read_with_or_without_a_page(symbol, page):
    dataset = read(f"\ufeff{symbol} 10 70 90 90{page}\r\n" + f"{symbol} 11 70 91 90{page}\r\n")
    assert (dataset.format, texts(dataset)) == ("tesseract-box", [symbol] * 2)


@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{symbol} 10 70 90 90 0\n" for symbol in "A #1\t") + "7 10 5 20 20 0\n\t 20 5 21 20 0\n",
        "WordStr 10 70 90 90 0 #A #1 \n\t 91 70 95 90 0\nWordStr 10 5 20 20 0 #7\n",
    ],
)
def test_both_styles_of_lines_are_lines(content):
    found = regions(read(content))
    assert [(region.text, region.level) for region in found] == [("A #1", "line"), ("7", "line")]
    assert found[0].points == CORNERS


def test_symbols_with_boxes_of_their_own_stay_characters():
    found = regions(
        read("\t 1 1 2 2 0\na 1 1 5 9 0\n  5 1 7 9 0\nb 7 1 9 9 0\n\t 9 1 9 9 0\nc 1 9 5 19 0\n\t 5 9 6 19 0\n")
    )
    assert [(region.text, region.level) for region in found] == [(symbol, "char") for symbol in "abc"]


def test_a_row_without_its_symbol_never_shifts_the_numbers():
    assert [(r.text, r.points) for r in regions(read("a 1 1 5 9 0\n 10 70 90 90 0\n"))][1] == (None, CORNERS)
    assert codes(refused(read, "a 1 1 5 9 0\n10 70 90 90 0\n")) == {"bad-line": 1}


def test_letters_with_pages_are_recognised_under_another_extension():
    assert read("1 1 1 5 9 0\na 6 1 9 9 0\n", "eng.arial.exp0.txt").format == "tesseract-box"


def test_the_height_comes_from_images_or_a_size_and_is_never_guessed():
    files(".", {"a.box": "G 10 70 90 90 0\n"})
    assert "--images" in str(refused(rrcdata.read, "a.box"))
    picture("scans/a.tif")
    assert regions(rrcdata.read("a.box", images="scans"))[0].points == CORNERS
    assert regions(rrcdata.read("a.box", image_size="200x100"))[0].points == CORNERS


def test_each_page_has_its_own_height_and_is_not_cut_from_the_first():
    Image.new("L", (200, 100)).save("a.tif", save_all=True, append_images=[Image.new("L", (200, 300))])
    files(".", {"a.box": "G 10 70 90 90 0\nH 10 70 90 90 1\n"})
    dataset = rrcdata.read("a.box")
    assert ids(dataset) == ["a_page1", "a_page2"]
    assert [region.points for region in regions(dataset)] == [CORNERS, rect(10, 210, 90, 230)]
    assert "missing-picture" in codes(refused(rrcdata.crop, "a.box", "out", style="upright"))
    files(".", {"a.box": "G 10 70 90 90 2\n"})
    assert "page 2" in str(refused(rrcdata.read, "a.box"))
