"""Datasets as Hugging Face `datasets` writes them, and exports as it loads them."""

import json
from pathlib import Path

import datasets
import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, codes, files, ids, picture, refused, regions, texts, tree

pytestmark = pytest.mark.usefixtures("here")


def imagefolder(*rows, folder="set"):
    lines = (json.dumps({"file_name": f"{number}.png", **row}) + "\n" for number, row in enumerate(rows))
    return files(folder, {"metadata.jsonl": "".join(lines)})


def hub_file(features, **columns):
    """With a picture of 200x100 inside each row."""
    count = len(next(iter(columns.values())))
    images = [{"bytes": picture("inside.png").read_bytes(), "path": None}] * count
    described = datasets.Features({"image": datasets.Image(), **features})
    datasets.Dataset.from_dict({"image": images, **columns}, described).to_parquet("hub.parquet")
    return "hub.parquet"


def loaded_texts(folder):
    loaded = datasets.load_dataset("imagefolder", data_dir=folder, cache_dir="cache")
    return {split: sorted(rows["text"]) for split, rows in loaded.items()}


def export(crops):
    """Crops, given by name with their splits. The text of each is its name."""
    for name in crops:
        picture(f"crops/{name}.png")
    samples = (
        Sample(name, [Region(text=name)], file_name=f"{name}.png", kind="word", split=split)
        for name, split in crops.items()
    )
    return rrcdata.convert(Dataset(samples), "out", to_format="hf", images="crops")


@pytest.mark.parametrize(
    ("crops", "expected"),
    [
        ({"a": "Train", "b": "Validation", "c": "TEST"}, {"train": ["a"], "validation": ["b"], "test": ["c"]}),
        ({"a": "trainval", "b": "holdout", "c": "extra"}, {"train": ["a", "c"], "test": ["b"]}),
        ({"shop_test_1": None, "b": None}, {"train": ["b", "shop_test_1"]}),
        ({"ch4_test_images/a": None, "val/b": None}, {"train": ["ch4_test_images/a", "val/b"]}),
        ({"test/a": "train", "train/b": "test"}, {"train": ["test/a"], "test": ["train/b"]}),
    ],
)
def test_datasets_loads_every_picture_in_its_own_split(crops, expected):
    export(crops)
    assert loaded_texts("out") == expected
    assert {sample.regions[0].text: sample.split for sample in rrcdata.read("out")} == crops


def test_a_copy_of_an_imagefolder_has_the_same_files():
    for split in ("train", "test"):
        picture(imagefolder({"text": split}, folder=f"set/{split}") / "0.png")
    rrcdata.repair("set", "copy")
    assert (sorted(tree("copy")), ids(rrcdata.read("copy"))) == (sorted(tree("set")), ["test/0", "train/0"])


def test_a_class_gives_its_name_and_yields_to_a_transcription():
    label = datasets.ClassLabel(names=["9", "EXIT"])
    assert texts(rrcdata.read(hub_file({"label": label}, label=[1, 0, -1]))) == ["EXIT", "9"]
    both = hub_file({"label": label, "transcription": datasets.Value("string")}, label=[1], transcription=["way out"])
    assert (texts(rrcdata.read(both)), rrcdata.read(both)[0].extra) == (["way out"], {"hf": {"label": "EXIT"}})
    assert texts(rrcdata.read(hub_file({"label": datasets.Value("int32")}, label=[42]))) == ["42"]


def test_cord_gives_its_words_and_another_document_no_text():
    quad = {f"{axis}{i}": value for i, point in enumerate(CORNERS, 1) for axis, value in zip("xy", point, strict=True)}
    line = {"category": "menu.nm", "words": [{"quad": quad, "text": "Tea", "is_key": 0}]}
    receipt = {"gt_parse": {"menu": {"nm": "Tea"}}, "valid_line": [line], "dontcare": [[quad]]}
    source = imagefolder({"ground_truth": json.dumps(receipt)}, {"text": '{"gt_parse": {"class": "memo"}}'})
    dataset = rrcdata.read(source)
    assert regions(dataset) == [
        Region(CORNERS, "Tea", extra={"hf": {"category": "menu.nm", "is_key": 0}}),
        Region(CORNERS, ignore=True),
    ]
    assert codes(dataset) == {"unlabelled-picture": 1}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"objects": {"bbox": [[10, 40, 80, 20]], "text": ["OPEN"]}}, (10, 40, 90, 60)),
        ({"objects": [{"bbox": [10, 10, 80, 20], "area": 1600, "text": "OPEN"}]}, (10, 10, 90, 30)),
        ({"objects": {"bbox": [[10, 10, 90, 30]], "area": [1600], "words": ["OPEN"]}}, (10, 10, 90, 30)),
        ({"objects": {"boxes": [[110, 60, 190, 90]], "texts": ["OPEN"]}}, (110, 60, 190, 90)),
        ({"objects": {"bbox": [[0.9, 0.9, 0.2, 0.2]], "text": ["OPEN"]}}, (160, 80, 200, 100)),
        ({"objects": [{"bbox": [0, 0, 9, 9], "segmentation": [[1, 2, 8, 2, 8, 6]], "text": "OPEN"}]}, (1, 2, 8, 6)),
    ],
)
def test_objects_whose_boxes_fit_one_convention(row, expected):
    picture("set/0.png")
    dataset = rrcdata.read(imagefolder(row, {"objects": {"bbox": [], "text": []}}))
    (region,) = regions(dataset)
    xs, ys = zip(*region.points, strict=True)
    assert (min(xs), min(ys), max(xs), max(ys), region.text) == (*expected, "OPEN")
    assert dataset[1].regions == ()


def test_objects_that_fit_two_conventions_need_the_option():
    source = imagefolder({"objects": {"bbox": [[10, 10, 90, 30]], "categories": [0]}})
    assert "hf:bbox=xyxy" in str(refused(rrcdata.read, source))
    assert regions(rrcdata.read(source, format="hf:bbox=xyxy")) == [Region(CORNERS, extra={"hf": {"categories": 0}})]


def test_objects_in_parquet_have_named_classes_and_pictures_that_tell_the_convention():
    described = {"bbox": datasets.List(datasets.List(datasets.Value("float32")))}
    described["category"] = datasets.List(datasets.ClassLabel(names=["sign", "plate"]))
    source = hub_file({"objects": described}, objects=[{"bbox": [[110, 60, 190, 90]], "category": [1]}])
    (region,) = regions(rrcdata.read(source))
    assert (region.points[2], region.text, region.extra) == ((190, 90), None, {"hf": {"category": "plate"}})
    assert texts(rrcdata.read(source, format="hf:text=category")) == ["plate"]


def test_objects_whose_lists_differ_in_length_are_refused():
    source = imagefolder({"objects": {"bbox": [[10, 40, 80, 20]], "text": ["a", "b"]}})
    assert codes(refused(rrcdata.read, source)) == {"bad-record": 1}


@pytest.mark.parametrize("copy", ["copy/", "copy.parquet"])
def test_a_copy_keeps_a_scenes_caption_and_its_regions_fields(copy):
    fields = {"bold": False, "line": 0, "font": "", "tags": []}
    picture(imagefolder({"text": "A shop", "seen": False, "regions": [{"points": CORNERS, **fields}]}) / "0.png")
    rrcdata.convert("set", copy, to_format="hf", strict=True)
    (sample,) = rrcdata.read(copy)
    assert (sample.extra, sample.regions[0].extra) == ({"hf": {"text": "A shop", "seen": False}}, {"hf": fields})


def test_only_metadata_csv_is_an_imagefolders():
    files(
        ".",
        {"set/metadata.csv": "sep=;\r\n;file_name;Text\r\n0;a.png;3,50\r\n", "labels.csv": "file_name,text\na.png,x"},
    )
    dataset = rrcdata.read("set")
    assert (dataset.format, texts(dataset), dataset[0].extra) == ("hf", ["3,50"], None)
    assert rrcdata.read("labels.csv").format == "table"


def test_a_cell_beyond_the_header_is_refused():
    Path("metadata.csv").write_text("file_name,text\na.png,Tea, cakes\nb.png,OPEN\n")
    assert codes(refused(rrcdata.read, "metadata.csv")) == {"bad-line": 1}


def test_a_field_that_parquet_cannot_hold_is_refused():
    picture(imagefolder({"text": "OPEN", "notes": {}}) / "0.png")
    assert codes(refused(rrcdata.convert, "set", "copy.parquet", to_format="hf")) == {"bad-record": 1}


@pytest.mark.parametrize("bbox", [None, [1, 2, 3, 4]])
def test_objects_beside_regions_are_only_a_further_column(bbox):
    row = {"file_name": "a.jpg", "regions": [{"points": CORNERS, "text": "exit"}], "objects": [{"bbox": bbox}]}
    assert texts(rrcdata.read(files("set", {"metadata.jsonl": json.dumps(row)}))) == ["exit"]


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".ppm", ".jp2"])
def test_a_picture_without_a_name_gets_the_extension_of_its_type(here, suffix):
    image = {"bytes": picture(f"inside{suffix}").read_bytes(), "path": None}
    features = datasets.Features({"image": datasets.Image(), "text": datasets.Value("string")})
    datasets.Dataset.from_dict({"image": [image], "text": ["OPEN"]}, features).to_parquet("hub.parquet")
    assert rrcdata.read("hub.parquet")[0].file_name == f"hub_0{suffix}"
