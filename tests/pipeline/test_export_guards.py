"""Exports that are refused because a trainer would misread them."""

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import box, codes, refused

WORDS = [box(10, 10, 90, 30, "OPEN")]


@pytest.mark.parametrize("held_out", ["val", "valid", "validation", "dev", "test", "testing", "eval", "holdout"])
def test_a_held_out_split_is_not_pooled_with_training_pictures(tmp_path, held_out):
    dataset = Dataset([Sample("a", WORDS, split="train"), Sample("b", WORDS, split=held_out)])
    error = refused(rrcdata.write, dataset, tmp_path / "Label.txt", format="paddle")
    assert "pooled-splits" in codes(error)


def test_two_pictures_are_not_listed_under_one_file_name(tmp_path):
    dataset = Dataset([Sample("a", WORDS, file_name="shop.jpg"), Sample("b", WORDS, file_name="shop.jpg")])
    error = refused(rrcdata.write, dataset, tmp_path / "Label.txt", format="paddle")
    assert "name-clash" in codes(error)
