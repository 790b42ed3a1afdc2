"""Each folder here has files that its release wrote. They must keep opening, and are never written again."""

from dataclasses import replace
from pathlib import Path
from shutil import copytree

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.frozen.test_promises import SCHEMA_1
from tests.helpers import ARC, CORNERS, box, ids
from tests.video_helpers import RING

FIRST = Path(__file__).with_name("0.1.0")
SECOND = Path(__file__).with_name("0.2.0")
RED, BLUE = (255, 0, 0), (0, 0, 255)
CROSSWISE = {"corners": [0, 2, 3, 1]}
TEN = Dataset(Sample(f"img_{number}", [Region(CORNERS, "a")]) for number in range(1, 11))

MERGED = [
    Sample(
        "street/img_1",
        [
            box(5, 5, 150, 95, level="paragraph"),
            Region(ARC, "$100,000 出口", script="Mixed", level="line", parent=0),
            box(20, 60, 60, 90, "$100,000", level="word", parent=1, extra={"coco": {"id": 9}}),
            Region([(20.5, -1), (30, 60), (30, 90)], "$", level="char", parent=2),
            Region(CORNERS, ignore=True),
        ],
        file_name="street/img_1.png",
        width=200,
        height=100,
        split="train",
        extra={"svt": {"lex": "A,B"}},
    ),
    Sample("street/empty", []),
    Sample("street/unlabelled", None),
    Sample("street/weak", [Region(text="keyword")], kind="weak"),
    Sample(
        "shop/img_1",
        [Region(CORNERS, "OPEN")],
        file_name="shop/img_1.png",
        width=200,
        height=100,
        split="val",
        extra={"exif": {"exif_frame": "view"}},
    ),
]


def opened(path, role="truth"):
    dataset = rrcdata.read(path)
    assert (dataset.role, dataset.findings) == (role, ())
    return dataset


def colour(dataset, name):
    return dataset.picture(name).getpixel((0, 0))


def crop(name, text, width, height, **fields):
    return Sample(name, [Region(text=text)], file_name=f"{name}.png", width=width, height=height, kind="word", **fields)


def tracked(text, **kept):
    return Region(RING, text, ignore=text is None, extra={"icdar-video": {"spelling": CROSSWISE} | kept})


def numbers(part):
    return [int(name.removeprefix("img_")) for name in ids(part)]


def test_the_shards_of_0_1():
    assert list(opened(FIRST / "shards", "results")) == SCHEMA_1


def test_the_embedded_pictures_of_0_1():
    dataset = opened(FIRST / "embedded.parquet")
    assert list(dataset) == [crop("image-000000001", "OPEN", 4, 2), crop("image-000000002", "出口", 4, 2)]
    assert [colour(dataset, name) for name in ids(dataset)] == [RED, BLUE]


def test_a_video_of_0_1_gets_its_corners_and_marks_mended():
    words = [
        tracked("EXIT", track="7", Quality="HIGH"),
        tracked(None, track="8", spelling=CROSSWISE | {"mark": "##dont#care##"}),
    ]
    assert list(opened(FIRST / "video.parquet")) == [Sample("Video_1_1_1/1", words)]


def test_a_merge_of_0_2_with_its_sources_and_pictures_wherever_it_is_moved(tmp_path):
    dataset = opened(copytree(SECOND, tmp_path / "moved") / "labels/merged.parquet")
    assert list(dataset) == MERGED
    assert [sample.source for sample in dataset] == 4 * ["street"] + ["shop"]
    assert (colour(dataset, "street/img_1"), colour(dataset, "shop/img_1")) == (RED, BLUE)


def test_the_shards_of_0_2():
    found = [Sample(f"img_{number}", [Region(CORNERS, "OPEN", confidence=number / 4)]) for number in (1, 2, 3)]
    assert list(opened(SECOND / "shards", "results")) == found


def test_the_embedded_crop_of_0_2():
    dataset = opened(SECOND / "embedded.parquet")
    assert list(dataset) == [
        crop("word_1", "OPEN", 89, 29, split="val", extra={"crop": {"image": "img_1", "region": 0}})
    ]
    assert colour(dataset, "word_1") == BLUE


def test_the_tracks_of_0_2():
    track = {"track": "7", "track_text": "EXIT"}
    assert list(opened(SECOND / "video.parquet")) == [
        Sample("Video_1_1_1/1", [tracked("EXI", **track, Quality="LOW"), tracked(None, track="8")]),
        Sample("Video_1_1_1/2", [tracked("EXIT", **track)]),
    ]


def test_the_header_of_a_coco_file():
    first = Sample("a", [], file_name="a.jpg", width=200, height=100)
    second = replace(first, id="b", file_name="b.jpg", regions=[Region(CORNERS, extra={"coco": {"id": 9}})])
    header = {"info": {"year": 2015}}
    assert list(opened(FIRST / "coco.parquet")) == [
        replace(first, extra={"coco": {"id": 7, "header": header}}),
        replace(second, extra={"coco": {"id": 8}}),
    ]
    header["categories"] = [{"id": 4, "name": "sign"}]
    assert list(opened(SECOND / "coco.parquet")) == [
        replace(first, extra={"coco": {"id": 7, "header": header}}),
        replace(second, extra={"coco": {"id": 8, "header": header}}),
    ]


@pytest.mark.parametrize(
    ("release", "train", "test"),
    [(FIRST, [1, 2, 3, 6, 7, 9, 10], [4, 5, 8]), (SECOND, [2, 3, 4, 5, 10], [1, 6, 7, 8, 9])],
    ids=["0.1.0", "0.2.0"],
)
def test_a_manifest_gives_its_split_again(release, train, test):
    parts = rrcdata.split(TEN, lists=release / "manifest.json").datasets
    assert {name: numbers(part) for name, part in parts.items()} == {"train": train, "test": test}


def test_a_stable_split_is_drawn_as_0_2_drew_it():
    parts = rrcdata.split(TEN, parts="train=0.7,test=0.3", seed=5, stable=True).datasets
    assert numbers(parts["test"]) == [1, 6, 7, 8, 9]
