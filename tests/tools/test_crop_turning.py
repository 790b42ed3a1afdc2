"""Which way up a tall word comes out."""

import pytest
from PIL import Image

import rrcdata
from tests.helpers import box, scene

RED = (255, 0, 0)
BLUE = (0, 0, 255)


def upright_crop(folder, word, **options):
    """The picture is red above y = 25, and blue below."""
    image = Image.new("RGB", (100, 100), BLUE)
    image.paste(RED, (0, 0, 100, 25))
    images = folder / "images"
    images.mkdir()
    image.save(images / "img_1.png")
    rrcdata.crop(scene(word), folder / "out", images=images, style="upright", **options)
    with Image.open(next((folder / "out").rglob("word_1.png"))) as crop:
        return crop.convert("RGB")


def test_the_top_of_a_tall_word_comes_to_the_left(tmp_path):
    crop = upright_crop(tmp_path, box(10, 10, 30, 40, "出口"))  # 30 high is just 1.5 times 20 wide
    assert crop.size == (30, 20)
    assert crop.getpixel((5, 10)) == RED
    assert crop.getpixel((25, 10)) == BLUE


@pytest.mark.parametrize(
    ("word", "vertical", "size"),
    [
        pytest.param(box(10, 10, 30, 39, "出口"), "rotate", (20, 29), id="not quite tall"),
        pytest.param(box(10, 10, 30, 40, "1"), "rotate", (20, 30), id="one character"),
        pytest.param(box(10, 10, 30, 40, "出口"), "keep", (20, 30), id="asked to keep"),
    ],
)
def test_other_words_are_not_turned(tmp_path, word, vertical, size):
    crop = upright_crop(tmp_path, word, vertical=vertical)
    assert crop.size == size
    assert crop.getpixel((10, 5)) == RED
