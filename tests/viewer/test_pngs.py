"""The pictures that `show` paints."""

import sys

import numpy as np
import pytest
from PIL import Image

import rrcdata
from tests.helpers import box, codes, picture, scene


def test_pngs_mark_the_first_corner_and_grey_do_not_care(tmp_path):
    images = picture(tmp_path / "images/img_1.jpg", (400, 200)).parent
    dataset = scene(box(50, 60, 150, 120, "\U0010fffc"), box(200, 60, 300, 120, ignore=True))
    assert codes(rrcdata.show(dataset, tmp_path / "out", images=images)) == {"no-font": 1}
    drawn = np.asarray(Image.open(tmp_path / "out/img_1.png"))
    assert [tuple(drawn[y, x]) for x, y in [(50, 60), (100, 120), (100, 90)]] == [
        (213, 94, 0),
        (240, 228, 66),
        (255, 255, 255),
    ]
    assert drawn[90, 250].max() < 220


@pytest.mark.skipif(sys.platform == "win32", reason="fontconfig is played by a shell script")
def test_a_font_whose_name_is_in_an_old_code_page_stops_no_drawing(tmp_path, monkeypatch):
    program = tmp_path / "fc-match"
    program.write_bytes(b"#!/bin/sh\nprintf '/fonts/\\313\\316.ttf'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    shown = rrcdata.show(scene(box(50, 60, 150, 120, "\U0010fffc")), tmp_path / "out")
    assert codes(shown)["no-font"] == 1
