"""Which picture of the truth a predicted picture is scored against."""

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import box, codes, refused


def pictures(*names):
    return Dataset(Sample(name, [box(0, 0, 100, 10)]) for name in names)


@pytest.mark.parametrize("name", ["north/shop", "NORTH/Shop", "shop", "results/north/SHOP"])
def test_a_picture_pairs_in_any_case_or_folder_if_only_one_fits(name):
    result = rrcdata.evaluate(pictures("north/bank", "north/shop"), pictures(name), protocol="iou")
    assert result.results[0].matches() == [("north/shop", 0, 0, True)]


def test_whole_ids_pair_although_their_base_names_repeat():
    result = rrcdata.evaluate(pictures("north/shop", "south/shop"), pictures("north/shop"), protocol="iou")
    assert result.results[0].matches() == [("north/shop", 0, 0, True)]


@pytest.mark.parametrize(
    ("known", "name"),
    [(["north/shop", "south/shop"], "shop"), (["Shop", "SHOP"], "shop"), (["north/shop"], "south/shop")],
)
def test_a_name_that_fits_two_pictures_or_names_another_folder_is_refused(known, name):
    error = refused(rrcdata.evaluate, pictures(*known), pictures(name), protocol="iou")
    assert codes(error) == {"unknown-picture": 1}


def test_two_predicted_pictures_with_one_base_name_are_both_refused():
    error = refused(rrcdata.evaluate, pictures("shop", "bank"), pictures("north/shop", "south/shop"), protocol="iou")
    assert codes(error) == {"unknown-picture": 2}


def test_a_picture_that_is_paired_already_is_not_paired_again_by_its_base_name():
    error = refused(rrcdata.evaluate, pictures("north/shop"), pictures("NORTH/SHOP", "south/shop"), protocol="iou")
    assert codes(error) == {"unknown-picture": 1}
