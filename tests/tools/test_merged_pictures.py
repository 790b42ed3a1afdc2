"""Each source of a merge keeps its own pictures and its own prefix."""

import pytest

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import QUAD, codes, files, ids, paddle_lines, picture, refused

pytestmark = pytest.mark.usefixtures("here")


def widths(pictures, sources=("day", "night"), images="pictures", **options):
    """Both sources have an img_1. Each picture is as wide as 100 plus its position."""
    for source in sources:
        files(source, {"gt_img_1.txt": f"{QUAD},{source}\n"})
    for position, folder in enumerate(pictures):
        picture(f"pictures/{folder}/img_1.png", (100 + position, 50))
    merged = rrcdata.merge(sources, images=images, **{"prefix": True} | options)
    return [sample.width for sample in merged.dataset]


@pytest.mark.parametrize(
    ("pictures", "options", "expected"),
    [
        (["day", "night"], {}, [100, 101]),
        (["night"], {}, [None, 100]),
        (["day"], {"images": "pictures/day"}, [100, None]),
        (["val_images", "train_images"], {"sources": ["train_gt", "val_gt"]}, [101, 100]),
        (["ic13/train", "ic15/train"], {"sources": ["ic13/train/gt", "ic15/train/gt"]}, [100, 101]),
        (["b", "a"], {"prefix": ["a", "b"]}, [101, 100]),
        (["."], {}, [None, None]),
        (["."], {"images": ["pictures", "pictures"]}, [100, 100]),
    ],
)
def test_one_folder_for_all_sources(pictures, options, expected):
    assert widths(pictures, **options) == expected


def test_two_labellers_of_the_same_pictures_share_them():
    files(".", {"anna.txt": paddle_lines("1.png"), "ben.txt": paddle_lines("1.png")})
    picture("pictures/1.png")
    merged = rrcdata.merge(["anna.txt", "ben.txt"], "both", prefix=True, images="pictures", strict=True)
    assert merged.written_images == 2


def test_a_name_that_only_one_source_has_is_not_taken_from_the_others_folder():
    files(".", {"day.txt": paddle_lines("1.png"), "night.txt": paddle_lines("2.png")})
    picture("pictures/day/1.png")
    picture("pictures/day/2.png")
    error = refused(rrcdata.merge, ["day.txt", "night.txt"], "both", images="pictures")
    assert codes(error) == {"missing-picture": 1, "ambiguous-picture": 1}


def test_label_files_in_one_folder_share_the_pictures_beside_them():
    files(".", {"day.txt": paddle_lines("1.png"), "night.txt": paddle_lines("1.png")})
    picture("images/day/1.png", (100, 50))
    picture("images/night/1.png", (101, 50))
    rrcdata.merge(["day.txt", "night.txt"], "both.parquet", prefix=True)
    assert [sample.width for sample in rrcdata.read("both.parquet")] == [100, 101]


def test_what_lies_inside_a_source_is_its_own_whatever_the_folder_is_called():
    files(".", {"day/gt_1.txt": f"{QUAD},a\n", "test/gt_2.txt": f"{QUAD},b\n"})
    picture("day/images/test/1.png")
    assert rrcdata.merge(["day", "test"]).dataset.picture("1").size == (200, 100)


def test_only_namesakes_get_longer_prefixes():
    sources = ["signs", "a/train", "b/train", "c/a_train", "x/gt/1", "y/gt/1"]
    for source in sources:
        files(f"sets/{source}", {"gt_1.txt": f"{QUAD},OPEN\n"})
    given = [*(f"sets/{source}" for source in sources), Dataset([Sample("1")]), Dataset([Sample("1")])]
    prefixes = [name.removesuffix("/1") for name in ids(rrcdata.merge(given, prefix=True).dataset)]
    assert prefixes == ["signs", "sets_a_train", "b_train", "a_train", "x_gt_1", "y_gt_1", "dataset_1", "dataset_2"]
