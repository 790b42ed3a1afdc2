"""MJSynth's lists, whose words stand in the names of the crops."""

import json

import pytest

import rrcdata
from tests.helpers import archive, codes, files, finding, ids, noise, refused, regions, texts

TRAIN = "./3/1/7_Quay_61234.jpg 61234\n./3/1/6_FERRIES_28411.jpg 28411\n./3/2/1_1999_95.jpg 95\n"
VAL = "./4/1/2_gull_33900.jpg 33900\n"
TEST = "./5/1/9_tide_79020.jpg 79020\n"
WORDS = ["Quay", "FERRIES", "1999"]


def release(folder):
    whole = TRAIN + VAL + TEST
    paths = [line.split()[0] for line in whole.splitlines()]
    lists = {"annotation_train.txt": TRAIN, "annotation_val.txt": VAL, "annotation_test.txt": TEST}
    others = {"annotation.txt": whole, "imlist.txt": "\n".join(paths), "lexicon.txt": "0\n1999\nferries\nquay\n"}
    for path in paths:
        noise(folder / path, (32, 16))
    return files(folder, lists | others)


def test_the_word_comes_from_the_name_and_the_number_goes_to_extra(tmp_path):
    dataset = rrcdata.read(files(tmp_path, {"annotation_train.txt": TRAIN}) / "annotation_train.txt")
    first = dataset[0]
    assert (dataset.format, texts(dataset), dataset.findings) == ("mjsynth", WORDS, ())
    assert (first.id, first.file_name) == ("3/1/7_Quay_61234", "3/1/7_Quay_61234.jpg")
    assert (first.kind, first.split) == ("word", "train")
    assert (first.regions[0].points, first.regions[0].extra) == (None, {"mjsynth": {"lexicon_index": 61234}})


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", ",").replace("\n", ",,\n"),
        lambda text: text.replace("./", "").replace("\n", " \n\n"),
        lambda text: text.replace("/", "\\"),
        lambda text: "My part of the set\n" + text,
        lambda text: text.replace(" 95", " 0095"),
    ],
)
def test_a_list_reads_however_it_was_saved_and_named(tmp_path, change):
    dataset = rrcdata.read(files(tmp_path, {"part.txt": change(TRAIN)}) / "part.txt")
    assert (dataset.format, texts(dataset), dataset[0].split) == ("mjsynth", WORDS, None)
    assert ids(dataset) == ["3/1/7_Quay_61234", "3/1/6_FERRIES_28411", "3/2/1_1999_95"]


def test_a_word_may_have_underscores_and_an_index_leading_zeros(tmp_path):
    dataset = rrcdata.read(files(tmp_path, {"a.txt": "1_snake_case_007.png 7\n"}) / "a.txt")
    assert [(each.text, each.extra) for each in regions(dataset)] == [("snake_case", {"mjsynth": {"lexicon_index": 7}})]


def test_the_list_of_paths_alone_reads(tmp_path):
    assert texts(rrcdata.read(release(tmp_path) / "imlist.txt")) == [*WORDS, "gull", "tide"]


@pytest.mark.parametrize("line", ["./3/1/8_pier_57000.jpg 12", "./3/1/8_pier_57000.jpg pier", "./3/1/pier.jpg 57000"])
def test_a_line_of_another_kind_is_refused_with_its_number(tmp_path, line):
    path = files(tmp_path, {"a.txt": TRAIN + line + "\n" + VAL}) / "a.txt"
    assert finding(refused(rrcdata.read, path), "bad-line").places[0].line == 4
    assert texts(rrcdata.read(path, skip_invalid=True)) == [*WORDS, "gull"]


def test_the_same_names_with_their_words_after_them_are_a_word_list(tmp_path):
    dataset = rrcdata.read(files(tmp_path, {"a.txt": "3/7_Quay_61234.jpg quay\n3/6_Tide_79020.jpg tide\n"}) / "a.txt")
    assert (dataset.format, texts(dataset)) == ("word-list", ["quay", "tide"])


def test_crops_of_numbers_that_are_named_alike_are_not_taken_for_it(tmp_path):
    path = files(tmp_path, {"a.txt": "1_meter_4711.jpg 4711\n2_meter_815.jpg 815\n"}) / "a.txt"
    assert "--from word-list" in str(refused(rrcdata.read, path))
    assert texts(rrcdata.read(path, format="word-list")) == ["4711", "815"]


def test_a_folder_gives_each_crop_once_and_with_its_split(tmp_path):
    dataset = rrcdata.read(release(tmp_path))
    assert sorted(sample.split for sample in dataset) == ["test", "train", "train", "train", "val"]
    assert [(each.code, each.severity, each.count) for each in dataset.findings] == [("passed-over", "info", 2)]


@pytest.mark.parametrize("split_list", [VAL, "./4/1/2_gull_33900.jpg gull\n"])
def test_the_whole_list_beside_only_some_splits_or_rewritten_ones_is_refused(tmp_path, split_list):
    files(tmp_path, {"annotation.txt": TRAIN + VAL + TEST, "annotation_val.txt": split_list})
    assert "pools the whole set" in str(refused(rrcdata.read, tmp_path))


@pytest.mark.parametrize("packed", [False, True])
def test_the_release_becomes_an_lmdb_for_each_split_in_one_command(tmp_path, packed):
    folder = release(tmp_path / "mnt/ramdisk/words")
    source = tmp_path / "mnt"
    if packed:
        contents = {path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in source.rglob("*.*")}
        source = archive(tmp_path / "set.zip", contents)
    result = rrcdata.convert(source, tmp_path / "out", to_format="lmdb")
    train = rrcdata.read(tmp_path / "out/train")
    assert (result.written_images, texts(train)) == (5, WORDS)
    assert train.picture(1).tobytes() == rrcdata.read(folder / "annotation_train.txt").picture(1).tobytes()
    assert "lost-extra" not in codes(result)


def test_the_reference_list_agrees_with_its_facts_and_the_lexicon(reference):
    folder = reference / "corpus/datasets"
    facts = next(each for each in json.loads((folder / "facts.json").read_text("utf-8")) if each["format"] == "mjsynth")
    dataset = rrcdata.read(folder / facts["path"])
    lexicon = (folder / "mjsynth/lexicon.txt").read_text("utf-8").splitlines()
    assert (dataset.format, len(dataset)) == ("mjsynth", facts["images"])
    assert set(facts["texts"]) <= set(texts(dataset))
    assert all(lexicon[each.extra["mjsynth"]["lexicon_index"]] == each.text.lower() for each in regions(dataset))
