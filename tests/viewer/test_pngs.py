"""The pictures that `show` paints."""

import numpy as np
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
