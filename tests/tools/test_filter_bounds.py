"""Each bound of a filter keeps what lies exactly on it."""

import pytest

import rrcdata
from tests.helpers import box, scene, texts

WORDS = scene(
    box(0, 0, 49, 21, "a", confidence=0.25),
    box(0, 0, 50, 20, "bb", confidence=0.5),
    box(0, 0, 51, 19, "ccc", confidence=0.75),
)


@pytest.mark.parametrize(
    ("bound", "kept"),
    [
        ({"min_width": 50}, ["bb", "ccc"]),
        ({"max_width": 50}, ["a", "bb"]),
        ({"min_height": 20}, ["a", "bb"]),
        ({"max_height": 20}, ["bb", "ccc"]),
        ({"min_length": 2}, ["bb", "ccc"]),
        ({"max_length": 2}, ["a", "bb"]),
        ({"min_confidence": 0.5}, ["bb", "ccc"]),
    ],
    ids=str,
)
def test_only_what_is_past_the_bound_is_dropped(tmp_path, bound, kept):
    rrcdata.filter(WORDS, tmp_path / "out.parquet", **bound)
    assert texts(rrcdata.read(tmp_path / "out.parquet")) == kept
