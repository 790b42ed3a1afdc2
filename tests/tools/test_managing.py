import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, QUAD, box, codes, files, ids, picture, refused, regions, texts, tree


def numbered(count):
    return Dataset(Sample(f"img_{i}", [Region(CORNERS, "a")]) for i in range(count))


def members(result):
    return {name: ids(part) for name, part in result.datasets.items()}


@given(st.lists(st.integers(1, 12), min_size=1, max_size=4), st.integers(0, 99), st.sampled_from([None, "regions"]))
def test_parts_are_disjoint_complete_exact_and_independent_of_order(sizes, seed, stratify):
    samples = [Sample(f"img_{i}", [Region(CORNERS)] * (i % 3)) for i in range(sum(sizes))]
    options = {"parts": {f"p{i}": size for i, size in enumerate(sizes)}, "seed": seed, "stratify": stratify}
    parts = members(rrcdata.split(Dataset(samples), **options))
    assert list(map(len, parts.values())) == sizes
    assert sorted(name for part in parts.values() for name in part) == sorted(sample.id for sample in samples)
    assert members(rrcdata.split(Dataset(samples[::-1]), **options)) == parts


@given(st.lists(st.lists(st.integers(1, 9), min_size=1, max_size=4), min_size=2, max_size=3), st.integers(0, 99))
def test_groups_stay_whole_and_sizes_exact_where_they_can_be(videos, seed):
    frames = [f"v{p}x{v}_{f}" for p, part in enumerate(videos) for v, length in enumerate(part) for f in range(length)]
    sizes = {f"p{p}": sum(part) for p, part in enumerate(videos)}
    result = rrcdata.split(Dataset(map(Sample, frames)), parts=sizes, group=r"^(.*)_\d+$", seed=seed)
    homes = {(name.partition("_")[0], part) for part, names in members(result).items() for name in names}
    assert (len(homes), result.parts, result.findings) == (sum(map(len, videos)), sizes, ())


def test_groups_that_cannot_be_exact_say_so():
    result = rrcdata.split(
        Dataset(Sample(f"{v}_{f}") for v in "abc" for f in range(4)), parts="a=0.5,b=0.5", group="^."
    )
    assert (sorted(result.parts.values()), codes(result)) == ([4, 8], {"inexact-split": 1})


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"parts": "train=0.7,val=0.15,test=0.15"}, [7, 2, 1]),
        ({"parts": "train=rest, val=30%"}, [7, 3]),
        ({"parts": "a=0.333,b=0.333,c=1/3"}, [3, 3, 4]),
        ({"folds": 4}, [3, 3, 2, 2]),
    ],
)
def test_sizes(options, sizes):
    assert list(rrcdata.split(numbered(10), **options).parts.values()) == sizes


@pytest.mark.parametrize("parts", ["a=0.5,b=0.3", "a=80,b=20", "a=1.0,a=0.0", "../a=1.0", "a=-1,b=2", "a"])
def test_parts_that_do_not_add_up_are_wrong_usage(parts):
    assert codes(refused(rrcdata.split, numbered(10), parts=parts)) == {"usage": 1}


def test_a_seed_gives_this_split_on_every_machine():
    assert members(rrcdata.split(numbered(10), parts="train=0.8,val=0.2"))["val"] == ["img_6", "img_7"]


def test_stratified_parts_have_the_same_mix():
    dataset = Dataset(Sample(f"img_{i}", [Region(CORNERS, script="Arabic" if i < 10 else "Latin")]) for i in range(100))
    for seed in range(5):
        part = rrcdata.split(dataset, parts="train=0.8,val=0.2", stratify="script", seed=seed).datasets["val"]
        assert Counter(region.script for region in regions(part)) == {"Arabic": 2, "Latin": 18}


def test_the_manifest_and_published_lists_reproduce_a_split(cli, tmp_path):
    rrcdata.write(numbered(10), "all.parquet")
    assert cli("split", "all.parquet", "one", "--parts", "train=0.8,val=0.2", "--seed", 3).status == 0
    assert {sample.split for sample in rrcdata.read("one")} == {"train", "val"}
    listed = json.loads((tmp_path / "one/manifest.json").read_text())["ids"]
    files("lists", {f"{name}.txt": "".join(f"images/{key}.jpg\r\n" for key in keys) for name, keys in listed.items()})
    for i, lists in enumerate(["one/manifest.json", "lists", "train=lists/train.txt,val=lists/val.txt"]):
        assert cli("split", "all.parquet", f"again{i}", "--lists", lists).status == 0
        assert tree(f"again{i}")["val.parquet"] == tree("one")["val.parquet"]
    assert cli("split", "all.parquet", "lines", "--lists", "lists", "--to", "ic15").status == 0
    assert ids(rrcdata.read("lines/val")) == listed["val"]
    assert (
        cli("split", "all.parquet", "no", "--lists", "a=lists/val.txt,b=lists/val.txt", "--json").codes["repeated-id"]
        == 2
    )


def test_merge_refuses_or_prefixes_colliding_ids(cli):
    files(".", {"ic15/gt/gt_img_1.txt": f"{QUAD},a", "ic13/gt/gt_img_1.txt": '1 1 9 9 "b"'})
    picture("ic15/gt/img_1.png")
    ran = cli("merge", "ic15/gt", "ic13/gt", "--output", "all.parquet")
    assert ran.status == 1 and "--prefix" in ran.err
    assert cli("merge", "ic15/gt", "ic13/gt", "--output", "all.parquet", "--prefix").status == 0
    merged = [(s.id, s.file_name, s.width, s.regions[0].text) for s in rrcdata.read("all.parquet")]
    assert merged == [("ic15_gt/img_1", "ic15_gt/img_1.png", 200, "a"), ("ic13_gt/img_1", None, None, "b")]


MIXED = Dataset(
    [
        Sample(
            "a",
            [box(0, 0, 50, 20, "EXIT", script="Latin", confidence=0.9), box(0, 0, 5, 5, ignore=True)],
            split="train",
        ),
        Sample("b", [box(0, 0, 9, 8, "出口", script="Chinese", confidence=0.2)], split="test"),
    ],
    role="truth",
)


@pytest.mark.parametrize(
    ("options", "pictures", "kept"),
    [
        ({"split": "test"}, 1, ["出口"]),
        ({"ids": ["a.jpg"]}, 1, ["EXIT", None]),
        ({"exclude_ids": ["a"]}, 1, ["出口"]),
        ({"drop_dont_care": True}, 2, ["EXIT", "出口"]),
        ({"text": "^[A-Z]+$"}, 2, ["EXIT", None]),
        ({"max_length": 2, "drop_empty": True}, 1, ["出口"]),
        ({"script": "chinese"}, 2, [None, "出口"]),
        ({"charset": "EXIT"}, 2, ["EXIT", None]),
        ({"min_height": 9}, 2, ["EXIT", None]),
        ({"min_confidence": 0.9}, 2, ["EXIT", None]),
    ],
)
def test_filters(tmp_path, options, pictures, kept):
    rrcdata.filter(MIXED, tmp_path / "out.parquet", failing="drop", **options)
    result = rrcdata.read(tmp_path / "out.parquet")
    assert (len(result), texts(result)) == (pictures, kept)


def test_failing_regions_may_become_do_not_care(tmp_path):
    rrcdata.filter(MIXED, tmp_path / "out.parquet", min_length=3, failing="dont-care")
    assert [(r.text, r.ignore) for r in regions(rrcdata.read(tmp_path / "out.parquet"))][2] == ("出口", True)


def test_duplicates_within_and_across_sets(tmp_path):
    rng = np.random.default_rng(0)
    train, test = files(tmp_path / "train", {"bad.jpg": "x"}), picture(tmp_path / "test/white.png").parent
    picture(train / "black.png", colour="black")
    for i in range(30):
        Image.fromarray(rng.integers(0, 255, (9, 12, 3), np.uint8)).resize((240, 180), Image.Resampling.BICUBIC).save(
            train / f"{i}.png"
        )
    (train / "copy.png").write_bytes((train / "1.png").read_bytes())
    Image.open(train / "2.png").resize((160, 120)).save(test / "small.jpg", quality=60)
    with ThreadPoolExecutor(3) as executor:
        result = rrcdata.duplicates([train, test], executor=executor)
    found = [([name.rpartition("/")[2] for name in g.pictures], g.identical, g.across_sources) for g in result.groups]
    assert found == [(["1.png", "copy.png"], True, False), (["2.png", "small.jpg"], False, True)]
    assert codes(result)["corrupt-picture"] == 1
    assert rrcdata.duplicates([train, test], across=True).groups == result.groups[1:]
