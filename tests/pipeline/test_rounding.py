"""Coordinates in a file that takes whole numbers."""

import rrcdata
from tests.helpers import box, codes, label_lines, scene


def test_coordinates_go_to_the_nearest_pixel(tmp_path):
    dataset = scene(box(-1.6, -0.4, 89.6, 30.4, "OPEN"))
    result = rrcdata.write(dataset, tmp_path / "out", format="ic15:integers=true")
    assert label_lines(tmp_path / "out") == {"gt_img_1.txt": ["-2,0,90,0,90,30,-2,30,OPEN"]}
    assert codes(result) == {"lost-precision": 1}
