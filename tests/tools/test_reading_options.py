"""The reading options and the lists of ids mean in these commands what they mean elsewhere."""

import shutil
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, codes, ids, noise, refused, street

pytestmark = pytest.mark.usefixtures("here")


def described(samples):
    return {sample.id: (sample.file_name, sample.width, sample.height) for sample in samples}


@pytest.mark.parametrize("reading", [{"images": "images"}, {"image_size": "640x480"}], ids=str)
@pytest.mark.parametrize(
    "how", [{"folds": 2}, {"folds": 2, "keep_related": False}, {"lists": {"a": ["img_1"], "b": ["img_2"]}}], ids=str
)
def test_parts_in_memory_have_the_names_and_sizes_that_reading_gives(reading, how):
    street(2)
    parts = rrcdata.split("gt", **how, **reading).datasets.values()
    got = described(sample for part in parts for sample in part)
    assert got == described(rrcdata.read("gt", **reading))
    assert got["img_1"][1:] == ((200, 100) if "images" in reading else (640, 480))


def test_a_split_without_a_format_is_parquet():
    street(2)
    rrcdata.split("gt", "parts", folds=2, to_format=None)
    assert sorted(path.name for path in Path("parts").glob("fold*")) == ["fold_1.parquet", "fold_2.parquet"]


@pytest.mark.parametrize("entry", ["cam_1/img_2", "CAM_1/img-002", "shots/cam_1/img_2.jpg", "img_2"])
def test_an_entry_may_leave_out_folders_or_spell_the_name_loosely(entry):
    dataset = Dataset([Sample("cam_1/img_2"), Sample("cam_1/img_3")])
    assert ids(rrcdata.split(dataset, lists={"a": [entry]}).datasets["a"]) == ["cam_1/img_2"]


@pytest.mark.parametrize("entry", ["cam_2/img_2", "cam_01/img_2", "cam1/img-002"])
def test_an_entry_in_another_folder_is_another_picture(entry):
    dataset = Dataset([Sample("cam_1/img_2"), Sample("cam_1/img_3")])
    assert codes(refused(rrcdata.split, dataset, lists={"a": [entry]}))["unknown-picture"] == 1


def test_duplicates_of_one_level():
    levels = {"a": "line", "b": "line", "c": "word"}
    noise("set/a.png")
    shutil.copy("set/a.png", "set/b.png")
    shutil.copy("set/a.png", "set/c.png")
    assert rrcdata.duplicates("set", level="line").images == 3  # there are no labels to have a level

    samples = [Sample(name, [Region(CORNERS, "x", level=level)]) for name, level in levels.items()]
    rrcdata.write(Dataset(samples), "set/labels.parquet")
    assert rrcdata.duplicates("set").images == 3
    for source in ("set", "set/labels.parquet"):
        (group,) = rrcdata.duplicates(source, level="line").groups
        assert [Path(name).name for name in group.pictures] == ["a.png", "b.png"]
    assert "nothing-left" in codes(refused(rrcdata.duplicates, "set", level="char"))
