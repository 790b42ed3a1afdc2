"""SynthText renders many pictures on one background, and IIIT 5K cuts several crops from one scene."""

import shutil

import numpy as np
import pytest
from scipy.io import savemat

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.formats.test_matlab_files import boxes, cells, struct_array
from tests.helpers import CORNERS, codes, noise, texts

pytestmark = pytest.mark.usefixtures("here")
HALVES = "train=0.5,val=0.5"
RENDERINGS = {f"8/sea_{i}_{i}{k}.jpg": letter for i, letter in enumerate("abcdef") for k in range(4)}
CROPS = {f"train/{i}_{i}{k}.png": letter for i, letter in enumerate("abcdef") for k in range(4)}


@pytest.fixture
def synthtext(here):
    """A picture's only word tells its background."""
    for name in RENDERINGS:
        noise(f"st/{name}")
    outlines = cells(*[boxes(1, 5, np.float32)] * len(RENDERINGS))
    words = cells(*RENDERINGS.values())
    savemat("st/gt.mat", {"imnames": cells(*RENDERINGS), "txt": words, "wordBB": outlines, "charBB": outlines})


def assert_nothing_is_shared(parts):
    train, val = (set(texts(part)) for part in parts)
    assert (len(train), len(val), train & val) == (3, 3, set())


def assert_every_division_is_clean(source):
    assert_nothing_is_shared(rrcdata.split(source, parts=HALVES).datasets.values())
    rrcdata.crop(source, "out", trainer="parseq", parts=HALVES, force=True)
    assert_nothing_is_shared(map(rrcdata.read, ["out/train", "out/val"]))


@pytest.mark.parametrize("level", [None, "word", "char"])
def test_renderings_stay_with_their_background(synthtext, level):
    assert_every_division_is_clean("st")
    rrcdata.convert("st", "all.parquet", level=level)
    assert_every_division_is_clean("all.parquet")


def test_renderings_stay_together_once_their_words_are_lines(synthtext):
    assert_every_division_is_clean(rrcdata.transform("st", to_level="line"))


def test_crops_remember_their_background(synthtext):
    rrcdata.crop("st", "crops", style="upright")
    assert_every_division_is_clean("crops")


def test_identical_files_join_the_crops_of_two_backgrounds(synthtext):
    shutil.copy("st/8/sea_0_01.jpg", "st/8/sea_5_52.jpg")
    rrcdata.crop("st", "crops", style="upright")
    folds = rrcdata.split("crops", parts="a=8,b=4,c=4,d=4,e=4").datasets.values()
    assert sorted("".join(sorted(set(texts(fold)))) for fold in folds) == ["af", "b", "c", "d", "e"]


def test_iiit5k_crops_stay_with_their_scene():
    for name in CROPS:
        noise(f"ii/{name}")
    rows = [(name, text, np.array([[1, 1, 9, 9]])) for name, text in CROPS.items()]
    savemat("ii/trainCharBound.mat", {"trainCharBound": struct_array(["ImgName", "chars", "charBB"], *rows)})
    assert_every_division_is_clean("ii")
    rrcdata.convert("ii", "all.parquet")
    assert_every_division_is_clean("all.parquet")


@pytest.mark.parametrize(("names", "kind"), [(RENDERINGS, "scene"), (CROPS, "word")])
def test_such_names_alone_group_nothing(names, kind):
    others = Dataset(Sample(name[:-4], [Region(CORNERS, "a")], file_name=name, kind=kind) for name in names)
    assert "grouped" not in codes(rrcdata.split(others, parts=HALVES))
