import codecs
import json
import shutil

import pytest

import rrcdata
from tests.helpers import codes, files, finding, ids, picture, rect, refused, regions, texts

pytestmark = pytest.mark.usefixtures("here")
WORDS = [{"text": "Ship", "box": [10, 20, 44, 32]}, {"text": "to: ", "box": [48, 21, 70, 32]}]
ENTITIES = [
    {"id": 0, "label": "question", "text": "Ship to:", "box": [10, 20, 70, 32], "linking": [[0, 1]], "words": WORDS},
    {"id": 1, "label": "answer", "text": "", "box": [80, 20, 99, 32], "words": [{"text": "", "box": [80, 20, 99, 32]}]},
]
FORM = {"form": ENTITIES}


@pytest.fixture
def release(here):
    for folder, name in [("training_data", "001"), ("testing_data", "002")]:
        files(f"dataset/{folder}/annotations", {f"{name}.json": FORM})
        picture(f"dataset/{folder}/images/{name}.png")
    shutil.make_archive("dataset", "zip", ".", "dataset")


@pytest.mark.parametrize("content", [FORM, codecs.BOM_UTF8 + json.dumps(FORM, indent=2, sort_keys=True).encode()])
def test_an_entity_is_a_paragraph_and_the_parent_of_its_words(content):
    dataset = rrcdata.read(files(".", {"001.json": content}))
    (sample,) = dataset
    assert (dataset.format, sample.id, sample.file_name, sample.split) == ("funsd", "001", "001.png", None)
    assert [(each.text, each.level, each.parent, each.ignore) for each in sample.regions] == [
        ("Ship to:", "paragraph", None, False),
        ("Ship", "word", 0, False),
        ("to: ", "word", 0, False),
        (None, "paragraph", None, True),
        (None, "word", 3, True),
    ]
    assert sample.regions[1].points == rect(10, 20, 44, 32)
    assert sample.regions[0].extra == {"funsd": {"id": 0, "label": "question", "linking": [[0, 1]]}}


@pytest.mark.usefixtures("release")
@pytest.mark.parametrize(
    ("source", "splits"),
    [
        ("dataset", {"testing_data/images/002": "test", "training_data/images/001": "train"}),
        ("dataset.zip", {"testing_data/images/002": "test", "training_data/images/001": "train"}),
        ("dataset/training_data", {"001": "train"}),
        ("dataset/testing_data/annotations", {"002": "test"}),
        ("dataset/testing_data/annotations/002.json", {"002": "test"}),
    ],
)
def test_any_part_of_the_release_has_its_splits_and_its_pictures(source, splits):
    assert {sample.id: sample.split for sample in rrcdata.read(source)} == splits
    rrcdata.crop(source, "crops/", style="upright")
    assert texts(rrcdata.read("crops")) == ["Ship", "to: "] * len(splits)


@pytest.mark.usefixtures("release")
def test_revised_labels_beside_the_original_ones_are_not_read_as_more_forms():
    revised = files("dataset/testing_data/adjusted_annotations", {"002.json": FORM})
    assert codes(refused(rrcdata.read, "dataset")) == {"repeated-id": 1}
    assert rrcdata.read(revised).picture("002").size == (200, 100)


def test_unknown_keys_are_kept():
    entity = ENTITIES[0] | {"checked": True, "words": [WORDS[0] | {"font": "bold"}]}
    (sample,) = rrcdata.read(files(".", {"1.json": {"form": [entity], "page": 2}}))
    assert sample.extra == {"funsd": {"page": 2}}
    assert sample.regions[0].extra["funsd"]["checked"] is True
    assert sample.regions[1].extra == {"funsd": {"font": "bold"}}


def test_a_blank_form_is_a_picture_without_regions():
    dataset = rrcdata.read(files(".", {"1.json": FORM, "2.json": {"form": []}}))
    assert [len(sample.regions) for sample in dataset] == [5, 0]


def test_a_faulty_entity_is_named():
    files(".", {"1.json": {"form": [ENTITIES[1] | {"box": [1, 2, 3]}, ENTITIES[0]]}})
    assert finding(refused(rrcdata.read, "1.json"), "bad-record").places[0].region == 0
    assert [region.parent for region in regions(rrcdata.read("1.json", skip_invalid=True))] == [None, 0, 0]


def test_xfund_has_many_forms_in_a_file():
    for split in ("train", "val"):
        scans = [{"fname": f"de_{split}_{number}.jpg", "width": 200, "height": 100} for number in range(2)]
        forms = [{"id": scan["fname"][:-4], "uid": "0a", "document": ENTITIES, "img": scan} for scan in scans]
        files(".", {f"de.{split}.json": {"lang": "de", "version": "0.1", "split": split, "documents": forms}})
        picture(f"de.{split}/de_{split}_1.jpg")
    dataset = rrcdata.read(".")
    assert (dataset.format, ids(dataset)) == ("funsd", ["de_train_0", "de_train_1", "de_val_0", "de_val_1"])
    assert [(sample.split, sample.width) for sample in dataset] == [("train", 200)] * 2 + [("val", 200)] * 2
    assert [region.parent for region in regions(dataset)] == [None, 0, 0, None, 3] * 4
    assert dataset.picture("de_val_1").size == (200, 100)
