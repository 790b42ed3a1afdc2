"""What a model must not see on both sides of a split."""

import shutil
from pathlib import Path

import pytest
import yaml

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, QUAD, codes, files, finding, ids, noise, paddle_lines, refused, street, texts

pytestmark = pytest.mark.usefixtures("here")
HALVES = "train=0.5,val=0.5"


def scenes_in(dataset):
    return {text.partition("/")[0] for text in texts(dataset)}


def assert_no_scene_is_shared(source):
    train, val = map(scenes_in, rrcdata.split(source, parts=HALVES).datasets.values())
    assert (len(train), len(val), train & val) == (3, 3, set())


@pytest.mark.parametrize(
    ("destination", "format"),
    [
        *(("crops", name) for name in ("words", "word-list", "lmdb", "hf", "doctr", "mmocr", "ic03", "art")),
        ("crops.zip", "words"),
        ("crops.parquet", "parquet"),
        ("crops.parquet", "hf"),
        ("rec/list_1.txt", "word-list"),
    ],
)
def test_crops_stay_with_their_picture_in_any_format(destination, format):
    street(6)
    rrcdata.crop("gt", destination, images="images", style="upright", to_format=format)
    assert_no_scene_is_shared(destination)


def test_crops_remember_their_picture_through_other_commands():
    street(6)
    rrcdata.crop("gt", "a", images="images", style="upright")
    rrcdata.filter("a", "b", text="5$")
    rrcdata.convert("b", "c", to_format="lmdb", strict=True)
    rrcdata.merge(["c"], "d", prefix=True, to_format="word-list")
    assert_no_scene_is_shared("d")
    rrcdata.split("d", "parts", parts="train=rest,val=3", to_format="hf")
    assert rrcdata.split("parts/train", folds=5).parts == {f"fold_{i}": 3 for i in range(1, 6)}
    assert "grouped" in codes(rrcdata.split("parts/train", folds=5))


def test_ppocrlabel_names_its_crops_after_their_picture():
    lines = (f"crop_img/shop{n}_crop_{k}.jpg\tshop{n}/{k}\n" for n in range(6) for k in range(4))
    assert_no_scene_is_shared(files(".", {"rec_gt.txt": "".join(lines)}) / "rec_gt.txt")


@pytest.mark.parametrize("name", ["Video_{}_2_3/{}", "clips/dock{}_frame_{:04}", "walk{}/frame{}", "video{}-{}"])
def test_frames_stay_with_their_video(name):
    frames = [Sample(name.format(v, f), [Region(CORNERS, f"{v}/")]) for v in range(6) for f in range(1, 6)]
    assert_no_scene_is_shared(Dataset(frames))


def test_video_labels_are_known_by_their_tracks_and_pass_that_on_to_crops():
    points = "".join(f'<Point x="{x}" y="{y}"/>' for x, y in CORNERS)
    for name in "abcdef":
        frames = (
            f'<frame ID="{i}"><object ID="1" Transcription="{name}/">{points}</object></frame>' for i in (1, 2, 3)
        )
        files("gt", {f"{name}_GT.xml": f"<Frames>{''.join(frames)}</Frames>"})
    street(18, "stock")
    for i, sample in enumerate(rrcdata.read("gt"), 1):
        Path("frames", sample.id).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(f"stock/images/img_{i}.png", f"frames/{sample.id}.png")
    rrcdata.convert("gt", "all.parquet")
    rrcdata.crop("all.parquet", "crops", images="frames", style="ic15")
    assert_no_scene_is_shared("all.parquet")
    assert_no_scene_is_shared("crops")


def test_identical_files_stay_together_and_the_grouping_is_told_and_optional():
    street(8)
    unrelated = rrcdata.split("gt", parts=HALVES, images="images")
    assert unrelated.findings == () and ids(unrelated.datasets["val"]) == ids(
        rrcdata.split("gt", parts=HALVES).datasets["val"]
    )
    train, val = (ids(part) for part in unrelated.datasets.values())
    shutil.copy(f"images/{train[0]}.png", f"images/{val[0]}.png")
    result = rrcdata.split("gt", parts=HALVES, images="images")
    assert any({train[0], val[0]} <= set(ids(part)) for part in result.datasets.values())
    assert (codes(result), list(result.parts.values())) == ({"grouped": 2}, [4, 4])
    assert "identical files" in finding(result, "grouped").message
    assert ids(rrcdata.split("gt", parts=HALVES, images="images", keep_related=False).datasets["val"]) == val


def test_a_small_part_gets_a_whole_group_and_one_group_cannot_be_split():
    frames = [Sample(f"video_{v}/{f}") for v in (1, 2) for f in range(10)]
    assert rrcdata.split(Dataset(frames), parts="train=0.9,val=0.1").parts == {"train": 10, "val": 10}
    assert "--no-keep-related" in str(refused(rrcdata.split, Dataset(frames[:10]), parts="train=0.9,val=0.1"))
    assert codes(refused(rrcdata.split, Dataset(frames), parts=HALVES, group="^clip")) == {"ungrouped": 1}


BENCHMARK = Dataset(Sample(f"{i}", [Region(CORNERS, "a")], split="Test" if i < 4 else "train") for i in range(20))


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"parts": "train=0.75,val=0.25"}, {"train": 12, "val": 4, "Test": 4}),
        ({"folds": 2}, {"fold_1": 8, "fold_2": 8, "Test": 4}),
        ({"parts": "train=0.5,val=0.2,test=0.3"}, {"train": 10, "val": 4, "test": 6}),
        ({"parts": "train=0.9,test=0.1"}, {"train": 16, "test": 4}),
    ],
)
def test_a_test_set_stays_one(options, sizes):
    result = rrcdata.split(BENCHMARK, **options)
    assert result.parts == sizes and set(ids(list(result.datasets.values())[-1])) >= set("0123")


def test_a_test_set_is_drawn_when_asked_or_alone():
    assert rrcdata.split(BENCHMARK, parts=HALVES, keep_test=False).parts == {"train": 10, "val": 10}
    assert rrcdata.split(BENCHMARK[:4], parts="val=0.5,test=0.5").parts == {"val": 2, "test": 2}


LAYOUTS = {
    "lists": {"train.txt": paddle_lines("a.png", "b.png"), "test_list.txt": paddle_lines("c.png")},
    "list folders": {"train/Label.txt": paddle_lines("a.png", "b.png"), "test/Label.txt": paddle_lines("c.png")},
    "folders": dict.fromkeys(["ch4_training_gt/gt_a.txt", "ch4_training_gt/gt_b.txt", "ch4_test_gt/gt_c.txt"], QUAD),
    "coco": {
        f"instances_{split}2017.json": {
            "images": [{"id": name, "file_name": f"{name}.png", "width": 200, "height": 100} for name in names],
            "annotations": [{"image_id": name, "bbox": [1, 1, 9, 9]} for name in names],
        }
        for split, names in [("train", "ab"), ("test", "c")]
    },
}


def by_split(source):
    return {sample.id[-1]: sample.split[:4] for sample in rrcdata.read(source)}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("command", [rrcdata.repair, rrcdata.filter])
def test_a_copy_keeps_apart_what_the_source_kept_apart(layout, command):
    command(files("data", LAYOUTS[layout]), "copy")
    assert by_split("copy") == by_split("data") == {"a": "trai", "b": "trai", "c": "test"}
    (test,) = (path for path in Path("copy").iterdir() if "test" in path.name)
    assert len(rrcdata.read(test)) == 1
    assert rrcdata.split("data", parts=HALVES).parts == {"train": 1, "val": 1, "test": 1}


def test_one_file_does_not_pool_splits_unasked():
    assert "lsvt:splits=pool" in str(refused(rrcdata.write, BENCHMARK, "all.json", format="lsvt"))
    assert "pooled-splits" in codes(
        refused(rrcdata.convert, BENCHMARK, "train.json", to_format="coco", image_size="99x99")
    )
    assert codes(rrcdata.write(BENCHMARK, "all.json", format="lsvt:splits=pool")) == {"lost-split": 20}
    assert rrcdata.merge([BENCHMARK[:4], BENCHMARK[4:]], "merged.json", to_format="lsvt").written_images == 20


def yolo_pictures(key):
    entry = Path("yolo", yaml.safe_load(Path("yolo/data.yaml").read_text())[key])
    return {Path(name).stem for name in (entry.read_text().split() if entry.is_file() else entry.iterdir())}


def test_yolo_holds_out_its_own_validation_pictures():
    street(12)
    rrcdata.convert("gt", "yolo", to_format="yolo", images="images")
    train, val = yolo_pictures("train"), yolo_pictures("val")
    assert (len(train), len(val), len(train | val), len(rrcdata.read("yolo"))) == (10, 2, 12, 12)
    rrcdata.split("gt", "yolo", parts="Validation=3,Train=9", to_format="yolo", images="images", force=True)
    assert (len(yolo_pictures("train")), len(yolo_pictures("val")), len(rrcdata.read("yolo"))) == (9, 3, 12)


def test_yolo_never_trains_on_a_test_set():
    rrcdata.convert(BENCHMARK[:4], "yolo", to_format="yolo", image_size="200x100")
    assert "train" not in yaml.safe_load(Path("yolo/data.yaml").read_text())


def test_a_list_of_crops_that_was_renamed_or_moved():
    street(6)
    rrcdata.crop("gt", "rec/all.txt", images="images", style="upright", to_format="word-list")
    assert_no_scene_is_shared(Path("rec/all.txt").rename("rec/label.txt"))
    rrcdata.crop("gt", "named", images="images", style="upright", names="source")
    Path("named/manifest.json").unlink()
    assert_no_scene_is_shared("named")


@pytest.mark.parametrize(
    "name", ["Video_{}_2_3_{}", "clip{}/{:06}", "vid{}_{:04}", "v{}.mp4_{}", "m{}_mp4-{}_jpg.rf.ab", "s{}_jpg.rf.{}"]
)
def test_frames_and_versions_under_usual_names(name):
    pictures = (Sample(name.format(i, k), [Region(CORNERS, f"{i}/{k}")]) for i in range(6) for k in range(3))
    assert_no_scene_is_shared(Dataset(pictures))


def test_a_merged_test_set_stays_one():
    files(".", {"train.txt": paddle_lines("a.png", "b.png"), "test.txt": paddle_lines("c.png")})
    rrcdata.merge(["train.txt", "test.txt"], "all.parquet")
    assert ids(rrcdata.split("all.parquet", parts=HALVES).datasets["test"]) == ["c"]


def test_a_merged_validation_set_is_not_trained_on():
    files(".", {"train.txt": paddle_lines("a.png", "b.png"), "validation.txt": paddle_lines("c.png", "d.png")})
    for name in "abcd":
        noise(f"images/{name}.png")
    rrcdata.merge(["train.txt", "validation.txt"], "all.parquet", images="images")
    assert by_split("all.parquet") == {"a": "trai", "b": "trai", "c": "vali", "d": "vali"}
    rrcdata.crop("all.parquet", "out", trainer="parseq")
    assert sorted(texts(rrcdata.read("out/val"))) == ["c.png", "d.png"]
