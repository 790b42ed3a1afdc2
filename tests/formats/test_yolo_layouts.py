"""YOLO datasets as people lay them out: their YAML, their lists, their poses, and what a copy of them keeps."""

from pathlib import Path

import pytest
import yaml

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import CORNERS, archive, box, codes, files, finding, ids, picture, refused, regions, tree

pytestmark = pytest.mark.usefixtures("here")
BOX = "0 0.25 0.2 0.4 0.2"


def lay_out(*paths, folder="set"):
    """A picture at each path, with one box in the label file where Ultralytics looks for it."""
    for path in paths:
        picture(f"{folder}/{path}.png")
        files(folder, {f"{path.replace('images/', 'labels/')}.txt": BOX})


def splits(source="set"):
    return {sample.id: sample.split for sample in rrcdata.read(source)}


@pytest.mark.parametrize(
    "config",
    [
        "train: images/day\nval: images/dusk",
        "path: /content/drive/signs\ntrain: [images/day]\nval:\n  - ./images/dusk/\ntest:",
        "train: C:\\work\\signs\\images\\day\nval: C:\\work\\signs\\images\\dusk",
        "train: ../images/day\nval: ../images/dusk\ntest: ../images/test",
    ],
)
def test_the_yaml_says_which_folder_is_which_split(config):
    lay_out("images/day/a", "images/dusk/b")
    files("set", {"signs.yml": config, "runs/args.yaml": "task: detect"})
    assert splits() == splits("set/signs.yml") == {"a": "train", "b": "val"}


def test_roboflow_paths_climb_out_and_name_a_split_that_is_not_there():
    lay_out("train/images/a", "valid/images/b")
    config = "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnc: 1\nnames: ['text']"
    files("set", {"data.yaml": config, "README.roboflow.txt": "signs - v1 2024-01-02 3:04pm\n====="})
    archive("set.zip", {f"signs.v1/{name}": data for name, data in tree("set").items()})
    assert splits() == splits("set.zip") == {"a": "train", "b": "valid"}
    assert {finding.severity for finding in rrcdata.read("set.zip").findings} == {"info"}


@pytest.mark.parametrize(
    "line", ["./images/{}.png", "/home/ann/set/images/{}.png", "D:\\set\\images\\{}.png", "{}.png"]
)
@pytest.mark.parametrize("config", [{"data.yaml": "train: train.txt\nval: val.txt"}, {}])
def test_lists_of_pictures_give_the_splits(line, config):
    lay_out("images/a", "images/b")
    files("set", {"train.txt": line.format("a") + "\r\n\r\n", "val.txt": line.format("b"), **config})
    assert splits() == {"a": "train", "b": "val"}
    assert codes(rrcdata.read("set")) == {}


def test_a_list_overrules_the_folder_train_and_its_faults_are_named():
    lay_out("images/train/a", "images/train/b")
    config = "train: lists/one.txt\nval: lists/two.txt\ntest: lists/gone.txt"
    lists = {"lists/one.txt": "images/train/a.png", "lists/two.txt": "images/train/b.png\nimages/train/c.png"}
    files("set", {"data.yaml": config, **lists})
    assert splits() == {"a": "train", "b": "val"}
    assert codes(rrcdata.read("set")) == {"missing-picture": 1, "lost-split": 1}


def test_a_test_folder_never_becomes_training_data():
    lay_out("images/Test/a")
    files("set", {"data.yaml": "train: images/Test\nval: images/Test"})
    assert splits() == {"a": "Test"}


def test_a_yaml_as_the_source_takes_only_what_it_names():
    lay_out("a/images/1", "b/images/2")
    files("set", {"a.yaml": "path: a\ntrain: images", "far.yaml": "train: /data/other/train"})
    assert splits("set/a.yaml") == {"1": "train"}
    assert "empty-source" in codes(refused(rrcdata.read, "set/far.yaml"))


def test_darknet_has_its_labels_beside_the_pictures():
    lay_out("obj_train_data/a")
    picture("set/obj_train_data/empty.png")
    listing = "data/obj_train_data/a.png\ndata/obj_train_data/empty.png"
    files("set", {"obj.names": "plate\n", "train.txt": listing})
    assert splits() == {"a": "train", "empty": "train"}
    assert regions(rrcdata.read("set"))[0].extra == {"yolo": {"class": 0, "name": "plate"}}


def test_no_label_file_is_dropped_for_its_name_or_place():
    lay_out("images/train/license_plate", "images/train/readme", "val/quay")
    files("set", {"backup/readme.txt": BOX, "notes.txt": "Labelled in spring."})
    assert splits() == {"license_plate": "train", "readme": "train", "quay": "val"}
    assert codes(rrcdata.read("set")) == {"passed-over": 2}


@pytest.mark.parametrize("flag", ["", " 2", " 2.000000"])
@pytest.mark.parametrize("stated", [True, False])
def test_a_pose_is_its_box_and_its_key_points_are_a_loss(flag, stated):
    lay_out("images/a")
    points = " ".join(pair + flag for pair in ["0.05 0.1", "0.45 0.11", "0.05 0.29", "0.45 0.3"])
    files("set", {"labels/a.txt": f"{BOX} {points}"})
    if stated:
        files("set", {"data.yaml": f"names: [text]\nkpt_shape: [4, {3 if flag else 2}]"})
    assert [(region.points, region.confidence) for region in regions(rrcdata.read("set"))] == [(CORNERS, None)]
    assert codes(rrcdata.convert("set", "copy", to_format="yolo"))["lost-extra"] == 1


def test_a_line_that_does_not_fit_kpt_shape_is_refused():
    lay_out("images/a")
    files("set", {"data.yaml": "names: [text]\nkpt_shape: [4, 2]"})
    assert codes(refused(rrcdata.read, "set")) == {"bad-line": 1}


@pytest.mark.parametrize(
    "names", [["images/1", "1"], ["images/1", "images/2"], ["shop/a", "shop/b"], ["labels/1", "train/1", "x/images/1"]]
)
def test_an_export_reads_back_with_its_ids_and_ultralytics_finds_its_labels(names):
    for name in names:
        picture(f"photos/{name}.png")
    dataset = Dataset(Sample(name, [box(10, 10, 90, 30)], file_name=f"{name}.png") for name in names)
    rrcdata.convert(dataset, "out", to_format="yolo", images="photos")
    assert ids(rrcdata.read("out")) == sorted(names)
    for path in Path("out").rglob("*.png"):
        assert Path("/labels/".join(path.as_posix().rsplit("/images/", 1))).with_suffix(".txt").is_file()


def test_splits_that_number_their_pictures_alike_keep_their_own():
    lay_out("images/train/1", "images/val/1")
    picture("set/images/val/1.png", colour="blue")
    rrcdata.convert("set", "all.parquet")
    rrcdata.convert("all.parquet", "copy", to_format="yolo", images="set/images")
    assert tree("copy/images") == tree("set/images")
    assert list(rrcdata.read("copy")) == list(rrcdata.read("set"))
    rrcdata.split("set", "again", parts="train=1,val=1", to_format="yolo", seed=3)
    assert ids(rrcdata.read("again")) == ["train/1", "val/1"]


def test_names_that_yaml_would_take_for_other_values_stay_texts():
    lay_out("images/train/a")
    files("set", {"data.yaml": "names:\n  0: no\n  '1': 007\n  2: 1.50"})
    rrcdata.repair("set", "copy")
    assert yaml.safe_load(Path("copy/data.yaml").read_text())["names"] == {0: "no", 1: "007", 2: "1.50"}


def test_beside_a_yaml_whole_numbers_are_shares_and_pixels_are_refused():
    lay_out("images/a")
    files("set", {"data.yaml": "names: [text]", "labels/a.txt": "0 0 0 1 0 1 1 0 1"})
    assert regions(rrcdata.read("set"))[0].points[2] == (200, 100)
    files("set", {"labels/a.txt": "0 25 20 40 20"})
    assert codes(refused(rrcdata.read, "set")) == {"bad-line": 1}


@pytest.mark.parametrize("line", ["0 .25 .2 .4 .2", "1.0 0.25 0.2 0.4 0.2", "0.0e+00 2.5e-01 2.0e-01 4.0e-01 2.0e-01"])
def test_numbers_as_scripts_print_them(line):
    picture("data/images/a.jpg")
    dataset = rrcdata.read(files("data", {"labels/a.txt": line + "\n"}))
    assert (dataset.format, dataset["a"].regions[0].points) == ("yolo", CORNERS)


def test_the_pictures_of_a_missing_list_are_not_trained_on():
    lay_out("images/a", "images/b")
    files("set", {"data.yaml": "train: train.txt\nval: val.txt", "train.txt": "./images/a.png\n"})
    assert "val.txt" in str(refused(rrcdata.convert, "set", "out", to_format="yolo"))
    files("set", {"val.txt": "./images/b.png\n"})
    assert splits() == {"a": "train", "b": "val"}


@pytest.mark.parametrize("confidence", [97.5, 1.5, -0.5, -7.0])
def test_a_confidence_that_is_no_share_is_counted_as_lost(confidence):
    found = [box(10, 10, 50, 30, confidence=confidence), box(60, 10, 90, 30, confidence=1.0)]
    results = Dataset([Sample(id="a", width=100, height=100, regions=found)], role="results")
    assert finding(rrcdata.convert(results, "out", to_format="yolo"), "lost-confidence").count == 1
    back = regions(rrcdata.read("out"))
    assert [region.confidence for region in back] == [None, 1.0]
    assert [region.points for region in back] == [region.points for region in found]
