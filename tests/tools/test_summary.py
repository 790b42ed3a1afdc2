"""The figures of `info`."""

import rrcdata
from tests.helpers import box, scene

DATASET = scene(
    box(0, 0, 10, 5, "a"),
    box(0, 0, 20, 5, "ab"),
    box(0, 0, 60, 8, "abc"),
    box(0, 0, 900, 900, "unreadable", ignore=True),
)


def test_sizes_leave_out_do_not_care():
    summary = rrcdata.info(DATASET).to_dict()
    assert summary["box_width"] == {"min": 10, "median": 20, "mean": 90 / 3, "max": 60}
    assert summary["box_height"] == {"min": 5, "median": 5, "mean": 18 / 3, "max": 8}


def test_texts_leave_out_do_not_care():
    summary = rrcdata.info(DATASET).to_dict()
    assert summary["text_length"] == {"min": 1, "median": 2, "mean": 6 / 3, "max": 3}
    assert summary["characters"] == {"a": 3, "b": 2, "c": 1}
