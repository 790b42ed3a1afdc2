"""Pictures of 16 and 32 bits, which seldom fill their range."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rrcdata
from tests.helpers import files

pytestmark = pytest.mark.usefixtures("here")


def shades():
    """Bands of black, grey and white, with a dark patch in the white one."""
    values = np.repeat([[0.0, 0.4, 1.0]], 40, axis=1).repeat(60, axis=0)
    values[35:, 90:] = 0.2
    return values


def crops(name):
    files("gt", {"gt_a.txt": "".join(f"{x},5,{x + 9},5,{x + 9},14,{x},14,band\n" for x in (5, 45, 85))})
    rrcdata.crop("gt", "words", images=Path(name).parent, style="ic15")
    return [Image.open(f"words/word_{number}.png").convert("L").getpixel((4, 4)) for number in (1, 2, 3)]


def saved(name, values):
    Path(name).parent.mkdir(exist_ok=True)
    Image.fromarray(values).save(name)
    return name


@pytest.mark.parametrize(
    ("suffix", "kind", "black", "white"),
    [
        (".png", np.uint16, 0, 1020),
        (".png", np.uint16, 30_000, 31_000),
        (".png", np.uint16, 0, 65_535),
        (".tif", np.int32, -1000, 3_000_000),
        (".tif", np.float32, 0, 1),
    ],
)
def test_all_crops_are_scaled_by_the_range_of_the_whole_picture(suffix, kind, black, white):
    name = saved(f"deep/a{suffix}", (black + shades() * (white - black)).astype(kind))
    assert crops(name) == [0, 102, 255]


def test_a_picture_of_low_contrast_keeps_its_shades():
    values = (80 + shades() * 100).astype(np.uint16) * 257
    assert crops(saved("deep/a.png", values)) == [80, 120, 180]


def test_values_that_are_no_numbers_do_not_set_the_range():
    values = shades().astype(np.float32)
    values[-1, :2] = np.nan, np.inf
    assert crops(saved("deep/a.tif", values)) == [0, 102, 255]


def test_16_bit_colour():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = (shades() * 250).repeat(3, axis=1).astype(">u2")
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    header = struct.pack(">IIBBBBB", 120, 60, 16, 2, 0, 0, 0)
    files("deep", {"a.png": b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")})
    assert crops("deep/a.png") == [0, 102, 255]


def test_show_and_duplicates_see_the_same():
    saved("deep/a.png", (shades() * 4095).astype(np.uint16))
    saved("plain/a.png", (shades() * 255).astype(np.uint8))
    files("gt", {"gt_a.txt": ""})
    rrcdata.show("gt", "shown", images="deep", from_format="ic15")
    assert Image.open("shown/a.png").convert("L").getextrema() == (0, 255)
    assert len(rrcdata.duplicates(["deep", "plain"]).groups) == 1
