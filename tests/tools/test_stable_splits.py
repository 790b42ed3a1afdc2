"""Under `--stable`, no picture's part depends on which others are there."""

import json
import random
import shutil
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, codes, files, finding, ids, noise, refused, street, texts

pytestmark = pytest.mark.usefixtures("here")
THIRDS = "train=0.4,val=0.3,test=0.3"


def scenes(names, **fields):
    return [Sample(name, [Region(CORNERS, name)], **fields) for name in names]


def numbered(count, **fields):
    return scenes((f"img_{n}" for n in range(1, count + 1)), **fields)


def parts_by(key, source, **options):
    source = Dataset(source) if isinstance(source, list) else source
    result = rrcdata.split(source, stable=True, **{"parts": THIRDS, **options})
    return {each: name for name, part in result.datasets.items() for each in key(part)}


def parts(source, **options):
    return parts_by(ids, source, **options)


def test_the_parts_are_the_same_in_every_release():
    def in_order(samples, **options):
        found = parts(samples, **options)
        return " ".join(found[sample.id] for sample in samples)

    related = scenes(["walk_frame_3", "clip1/0012", "a_jpg.rf.1f3c", "8/ballet_106_0", "街/1"])
    assert in_order(numbered(8)) == "train val train train test train test val"
    assert in_order(numbered(5), parts=None, folds=3, seed=5) == "fold_1 fold_3 fold_2 fold_2 fold_3"
    assert in_order(related) == "val test val val val"
    assert in_order(related, group="^(.)") == in_order(scenes("wca8街")) == "train test val val train"


@pytest.mark.parametrize(
    "name", ["walk{}_frame_{}", "clip{}/{}", "w{}.mp4_{}", "a{}_jpg.rf.{}", "8/ballet_{}_{}", "img_{}_crop_{}"]
)
def test_relatives_stay_together_and_none_moves_another(name):
    samples = scenes(name.format(group, n) for group in range(10) for n in range(3))
    if "crop" in name:
        samples = [Sample(each.id, [Region(text="a")], kind="word", file_name=f"{each.id}.jpg") for each in samples]
    whole = parts(samples)
    assert len(set(whole.values())) == 3
    assert all(whole[name.format(group, n)] == whole[name.format(group, 0)] for group in range(10) for n in (1, 2))
    chance = random.Random(1)
    for some in [samples[1:2], samples[3:6], *(chance.sample(samples, size) for size in (2, 7, 20))]:
        assert parts(some).items() <= whole.items()


def test_a_folder_of_frames_is_no_video():
    assert len(set(parts(scenes([*(f"images/frame_{n}" for n in range(20)), "walk/frame_1"])).values())) == 3


def test_the_order_of_the_parts_does_not_matter_and_a_test_part_can_grow():
    samples = numbered(100)
    whole = parts(samples)
    assert parts(samples, parts="test=30%,val=0.3,train=rest") == whole != parts(samples, seed=1)
    grown = parts(samples, parts="train=0.5,test=0.5")
    assert all(grown[name] == "test" for name, part in whole.items() if part == "test")


def test_the_sizes_are_near_the_shares_and_are_told():
    result = rrcdata.split(Dataset(numbered(2000)), parts="train=0.9,val=0.1", stable=True, strict=True)
    assert 160 < result.parts["val"] < 240  # three standard deviations
    assert f"val has {result.parts['val'] / 2000:.1%} for 10.0%" in finding(result, "inexact-split").cause


def test_crops_go_where_their_scene_goes_however_they_are_numbered():
    street(9)
    of_scenes = parts_by(texts, "gt")
    rrcdata.crop("gt", "all", images="images", style="upright")
    rrcdata.crop(
        rrcdata.filter("gt", exclude_ids=["img_1"]), "fewer", images="images", style="upright", to_format="lmdb"
    )
    assert parts_by(texts, "fewer").items() < parts_by(texts, "all").items() == of_scenes.items()
    assert parts_by(texts, "fewer", keep_related=False).items() < parts_by(texts, "all", keep_related=False).items()
    rrcdata.crop("gt", "parts", images="images", style="upright", parts=THIRDS, stable=True)
    assert {
        text: name for name in ("train", "val", "test") for text in texts(rrcdata.read(f"parts/{name}"))
    } == of_scenes


def test_crops_of_a_video_go_where_the_video_goes():
    points = "".join(f'<Point x="{x}" y="{y}"/>' for x, y in CORNERS)
    for name in "abcdef":
        frames = (
            f'<frame ID="{i}"><object ID="{i}" Transcription="{name}{i}">{points}</object></frame>' for i in (1, 2)
        )
        files("gt", {f"{name}_GT.xml": f"<Frames>{''.join(frames)}</Frames>"})
        for i in (1, 2):
            shutil.copy(noise(f"{name}{i}.png"), noise(f"images/{name}/{i}.png"))
    whole = parts_by(texts, "gt")
    assert all(whole[f"{name}1"] == whole[f"{name}2"] for name in "abcdef")
    rrcdata.crop(
        rrcdata.filter("gt", text="2", failing="drop", drop_empty=True), "late", images="images", style="upright"
    )
    assert parts_by(texts, "late").items() < whole.items()


def test_a_copy_of_a_test_picture_joins_it_and_nothing_else_moves():
    street(12)
    before = parts("gt", images="images")
    tested, trained = (next(name for name in before if before[name] == part) for part in ("test", "train"))
    shutil.copy(f"images/{tested}.png", f"images/{trained}.png")
    assert parts("gt", images="images") == before | {trained: "test"}
    cropped = rrcdata.crop("gt", "crops", images="images", style="upright", parts=THIRDS, stable=True)
    (place,) = finding(cropped, "joined-relative").places
    assert (place.image, place.detail) == (trained, f"from train to test, where {tested} is")


def test_a_copy_takes_its_whole_group_along():
    street(30)
    options = {"images": "images", "group": r"(\d)$", "seed": 1}
    before = parts("gt", **options)
    tested, trained = (next(name for name in before if before[name] == part) for part in ("test", "train"))
    shutil.copy(f"images/{tested}.png", f"images/{trained}.png")
    assert parts("gt", **options) == before | {name: "test" for name in before if name[-1] == trained[-1]}


def test_relatives_that_would_empty_a_part_are_refused():
    error = refused(parts, scenes(f"walk_frame_{n}" for n in range(9)), group=r"\d+")
    assert "--no-keep-related" in finding(error, "joined-relative").cure


@pytest.mark.parametrize("sizes", [THIRDS, "train=0.5,val=0.5"])
def test_the_sources_test_split_stays_and_moves_nothing(sizes):
    tests = scenes("abc", split="test")
    assert parts(numbered(30) + tests, parts=sizes) == parts(numbered(30), parts=sizes) | dict.fromkeys("abc", "test")
    assert "--no-keep-test" in finding(refused(parts, tests), "held-out").cure
    assert parts(tests, keep_test=False) == parts(scenes("abc"))


def test_a_relative_of_the_sources_test_split_is_not_trained_on():
    samples = scenes(["video1_1"], split="test") + scenes(["video1_2"], split="train")
    assert parts(samples + numbered(9), parts="train=0.5,val=0.5")["video1_2"] == "test"


def lmdb_without_manifest(name, numbers):
    crops = [Sample(f"w{n}", [Region(None, str(n))], file_name=noise(f"w{n}.png").name, kind="word") for n in numbers]
    rrcdata.convert(Dataset(crops), name, images=".", to_format="lmdb", force=True)
    return name


def test_crops_added_at_the_front_of_an_lmdb_move_no_other():
    options = {"destination": "out", "force": True}
    before = parts_by(texts, lmdb_without_manifest("db", range(10, 40)), **options)
    assert len(set(before.values())) == 3
    assert before.items() < parts_by(texts, lmdb_without_manifest("more", range(40)), **options).items()
    rrcdata.convert("more", "copy.parquet")
    assert before.items() < parts_by(texts, "copy.parquet", keep_related=False).items()


def test_positions_without_their_bytes_are_refused():
    rrcdata.convert(lmdb_without_manifest("db", range(9)), "bare.parquet", to_format="parquet:pictures=none")
    assert codes(refused(parts, "bare.parquet"))["unstable-ids"] == 9
    assert codes(refused(rrcdata.crop, "db", "out", parts=THIRDS, stable=True))["unstable-ids"] == 9


def test_an_lmdb_with_its_manifest_is_drawn_by_the_scenes():
    street(12)
    rrcdata.crop("gt", "db", images="images", style="upright", to_format="lmdb")
    assert parts_by(texts, "db") == parts_by(texts, "gt")


@pytest.mark.parametrize("format", ["parquet", "ic15", "paddle", "yolo", "coco", "hf"])
def test_a_growing_set_is_split_into_the_same_folder(cli, format):
    command = [
        "split",
        "gt",
        "out",
        "--images",
        "images",
        "--parts",
        THIRDS,
        "--stable",
        "--to",
        format,
        "--force",
        "--json",
    ]
    street(1)
    first = cli(*command)
    assert first.status == 0 and sorted(first.json["parts"].values()) == [0, 0, 1]
    assert "no picture is left for" in first.err
    for count in (6, 12):
        street(count)
        ran = cli(*command)
        assert ran.status == 0 and "changed-part" not in ran.codes
    manifest = json.loads(Path("out/manifest.json").read_text("utf-8"))
    assert manifest["options"]["stable"] is True
    assert {name: part for part, names in manifest["ids"].items() for name in names} == parts("gt")
    assert rrcdata.split("gt", lists="out/manifest.json").parts == ran.json["parts"]
    another_draw = cli(*command, "--seed", 1)
    assert another_draw.status == 0 and "changed-part" in another_draw.codes


def test_a_folder_that_changes_the_ids_does_not_release_test_pictures():
    street(12, "set/first")
    options = {"parts": THIRDS, "stable": True, "keep_related": False, "force": True}
    before = rrcdata.split("set", "out", **options)
    street(12, "set/second")
    assert "--group" in finding(refused(rrcdata.split, "set", "out", **options), "changed-part").cure
    after = rrcdata.split("set", "out", group="[^/]+$", **options)
    tested = {name.rpartition("/")[2] for name in ids(after.datasets["test"]) if name.startswith("first/")}
    assert tested == set(ids(before.datasets["test"]))


def test_a_source_that_gets_a_longer_prefix_does_not_release_test_pictures():
    for folder in ("ic15/train", "shops", "mlt/train"):
        street(12, folder)
    options = {"parts": THIRDS, "stable": True, "keep_related": False, "force": True}
    before = rrcdata.split(rrcdata.merge(["ic15/train", "shops"], prefix=True), "out", **options)
    sets = ["ic15/train", "shops", "mlt/train"]
    error = refused(rrcdata.split, rrcdata.merge(sets, prefix=True), "out", **options)
    assert "--name" in finding(error, "changed-part").cure
    after = rrcdata.split(rrcdata.merge(sets, prefix=True, names=["train", "shops", "mlt"]), "out", **options)
    assert "changed-part" not in codes(after)
    assert set(ids(before.datasets["test"])) < set(ids(after.datasets["test"]))


@pytest.mark.parametrize("layout", [{}, {"trainer": "paddleocr"}, {"to_format": "parquet"}])
def test_changed_ids_do_not_release_held_out_crops(layout):
    street(9)
    options = {"images": "images", "style": "upright", "parts": "train=0.5,valid=0.5", "stable": True, "force": True}

    def crop_as(name, **changes):
        source = rrcdata.merge(["gt"], prefix=[name], images="images")
        return rrcdata.crop(source, "out/", **(options | layout | changes))

    crop_as("shops")
    assert "changed-part" not in codes(crop_as("shops"))
    assert "was in val" in finding(refused(crop_as, "stores"), "changed-part").places[0].detail
    assert finding(crop_as("shops", seed=1), "changed-part").severity == "warning"
    crop_as("shops", stable=False)
    assert "changed-part" not in codes(crop_as("shops"))


@pytest.mark.parametrize("damage", ["", '{"parts": {"tra', "{}"])
def test_a_damaged_record_of_the_parts_is_refused(damage):
    street(9)
    options = {"images": "images", "style": "upright", "parts": "train=0.5,val=0.5", "stable": True, "force": True}
    rrcdata.crop("gt", "out/", **options)
    Path("out/.stable-parts.json").write_text(damage, "utf-8")
    assert "bad-file" in codes(refused(rrcdata.crop, "gt", "out/", **options))


def test_a_set_may_be_removed_and_a_namesake_added_later():
    options = {"parts": THIRDS, "stable": True, "force": True}
    for folders in ("ab", "a", "ac"):
        samples = scenes(f"{folder}/img_{number}" for folder in folders for number in range(12))
        assert "changed-part" not in codes(rrcdata.split(Dataset(samples), "out", **options))


@pytest.mark.parametrize(
    "command",
    [
        "split gt out --parts train=rest,val=1",
        "split gt out --parts train=0.5,val=0.5 --stratify regions",
        "split gt out --lists gt",
        "crop gt out --trainer parseq",
    ],
)
def test_what_cannot_be_stable_is_wrong_usage(cli, command):
    street(3)
    ran = cli(*command.split(), "--stable")
    assert ran.status == 2 and "--stable" in ran.err
