"""`merge` records each picture's source, and other commands count and select by it."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import box, codes, ids, noise, refused, street
from tests.viewer.summaries import statistics_of, titled

pytestmark = pytest.mark.usefixtures("here")


def stored(path, *names):
    samples = [
        Sample(name, [box(0, 0, 50, 20, name)], file_name=f"{name}.jpg", width=200, height=100) for name in names
    ]
    rrcdata.convert(Dataset(samples), path)
    return path


@pytest.fixture
def sets():
    return [stored("north.parquet", "a", "b"), stored("south.parquet", "c"), stored("east.parquet", "d", "e", "f")]


def sources(dataset):
    return {sample.id: sample.source for sample in dataset}


ALL = {"a": "north", "b": "north", "c": "south", "d": "east", "e": "east", "f": "east"}


@pytest.mark.parametrize("to_format", ["parquet", "parquet:shard_size=2", "coco"])
def test_a_merged_file_knows_its_sources(sets, to_format):
    merged = rrcdata.merge(sets, "all", to_format=to_format, strict=True)
    assert "lost-source" not in codes(merged)
    assert sources(rrcdata.read("all")) == ALL
    assert rrcdata.info("all").sources == {"east": 3, "north": 2, "south": 1}


def test_the_record_changes_neither_the_labels_nor_the_schema(sets):
    rrcdata.merge(sets, "all.parquet")
    assert list(rrcdata.read("all.parquet")) == [sample for path in sets for sample in rrcdata.read(path)]
    table = pq.read_table("all.parquet")
    assert table.schema.names == pq.read_table(sets[0]).schema.names
    assert json.loads(table["extra"][0].as_py()) == {"merge": {"source_dataset": "north"}}


@pytest.mark.parametrize(
    "passage",
    [
        lambda merged: Dataset(list(merged)),
        lambda merged: Dataset(merged.table),
        lambda merged: rrcdata.repair(merged).dataset,
        lambda merged: rrcdata.filter(merged, min_height=1).dataset,
        lambda merged: rrcdata.transform(merged, case="upper").dataset,
        lambda merged: rrcdata.read(rrcdata.split(merged, "parts", folds=2).destination),
    ],
)
def test_the_source_outlives_other_steps(sets, passage):
    assert sources(passage(rrcdata.merge(sets).dataset)) == ALL


def test_a_data_frame_has_the_source(sets):
    assert rrcdata.merge(sets).dataset.to_pandas()["source"].tolist() == list(ALL.values())


def test_a_second_merge_keeps_the_first_ones_sources(sets):
    rrcdata.merge(sets[:2], "two.parquet")
    assert sources(rrcdata.merge(["two.parquet", sets[2]]).dataset) == ALL


def test_a_namesake_of_a_recorded_source_is_told_apart(sets):
    rrcdata.merge(sets[:2], "two.parquet")
    merged = rrcdata.merge(["two.parquet", stored("new/north.parquet", "z")])
    assert rrcdata.info(merged).sources == {"north": 2, "south": 1, "new_north": 1}


def test_datasets_are_named_after_what_they_were_read_from(sets):
    inputs = [rrcdata.read(sets[0]), rrcdata.filter(sets[1], min_height=1), Dataset([Sample("z")])]
    assert rrcdata.info(rrcdata.merge(inputs)).sources == {"north": 2, "south": 1, "dataset": 1}


@pytest.mark.parametrize("names", [["--name", "n,s,e"], ["--name", "n", "--name", "s, e"]])
def test_the_user_names_the_sources_and_so_their_folders(cli, sets, names):
    assert cli("merge", *sets, "--output", "all.parquet", "--prefix", *names).status == 0
    expected = {"n/a": "n", "n/b": "n", "s/c": "s", "e/d": "e", "e/e": "e", "e/f": "e"}
    assert sources(rrcdata.read("all.parquet")) == expected
    assert "e (3), n (2), s (1)" in cli("info", "all.parquet").out


def test_a_list_of_prefixes_names_the_sources(sets):
    assert rrcdata.info(rrcdata.merge(sets, prefix=["n", "s", "e"])).sources == {"e": 3, "n": 2, "s": 1}


def test_a_source_that_is_named_as_a_test_set_becomes_that_split(sets):
    merged = rrcdata.merge(sets, names=["train", "test", "train"])
    assert rrcdata.info(merged).splits == {"train": 5, "test": 1}


@pytest.mark.parametrize("names", ["a,b", "a,,c", "a,b,../c", "a,b,.."])
def test_unfit_names_are_wrong_usage(cli, sets, names):
    assert cli("merge", *sets, "--output", "all.parquet", "--name", names).status == 2


def test_a_format_without_a_place_for_the_source_says_so(sets):
    assert codes(rrcdata.merge(sets, "plain", to_format="ic15"))["lost-source"] == 6
    assert "lost-source" not in codes(rrcdata.merge(sets, "prefixed", to_format="ic15", prefix=True))
    assert ids(rrcdata.filter("prefixed", sources="south").dataset) == ["south/c"]


@pytest.mark.parametrize("to_format", ["lmdb", "word-list", "parquet", "hf"])
def test_crops_have_the_source_of_their_scene(to_format):
    street(2, "north")
    street(1, "south")
    merged = rrcdata.merge(["north", "south"], prefix=True)
    assert "lost-source" not in codes(rrcdata.crop(merged, "words", style="upright", to_format=to_format))
    assert rrcdata.info("words").sources == {"north": 6, "south": 3}


def test_a_hugging_face_set_of_crops_has_a_column_for_it():
    for name in ("north", "south"):
        noise(f"{name}/{name}.png")
        rrcdata.convert(Dataset([Sample(name, [Region(None, "x")], file_name=f"{name}.png", kind="word")]),
                        f"{name}.parquet", images=name)  # fmt: skip
    rrcdata.merge(["north.parquet", "south.parquet"], "hub", to_format="hf")
    assert rrcdata.info("hub").sources == {"north": 1, "south": 1}


def test_a_coco_images_own_source_field_is_left_alone(sets):
    rrcdata.convert(sets[0], "north.json", to_format="coco")
    document = json.loads(Path("north.json").read_text())
    document["images"][0]["source"] = "a photo site"
    Path("north.json").write_text(json.dumps(document))
    rrcdata.merge(["north.json", sets[1]], "all.json", to_format="coco")
    first = json.loads(Path("all.json").read_text())["images"][0]
    assert (first["source"], first["source_dataset"]) == ("a photo site", "north")


@pytest.mark.parametrize("asked", [["--source", "North,south"], ["--source", "north", "--source", "south"]])
def test_filter_selects_by_source(cli, sets, asked):
    rrcdata.merge(sets, "all.parquet")
    assert cli("filter", "all.parquet", "some.parquet", *asked).status == 0
    assert sources(rrcdata.read("some.parquet")) == {"a": "north", "b": "north", "c": "south"}


def test_a_source_whose_name_has_a_comma_can_be_selected(sets):
    merged = rrcdata.merge([sets[0], stored("signs, 2019.parquet", "z")])
    assert ids(rrcdata.filter(merged, sources="signs, 2019").dataset) == ["z"]


def test_one_misspelt_source_among_several_is_refused(cli, sets):
    rrcdata.merge(sets, "all.parquet")
    ran = cli("filter", "all.parquet", "some.parquet", "--source", "north,suoth")
    assert ran.status == 1 and "suoth" in ran.err and "east, north, south" in ran.err


def test_a_set_that_was_never_merged_has_no_sources(sets):
    assert rrcdata.info(sets[0]).sources == {}
    assert "rrcdata merge" in str(refused(rrcdata.filter, sets[0], sources="north"))


def test_evaluate_slices_by_the_recorded_source_rather_than_by_folder():
    truth = rrcdata.merge([stored("north.parquet", "day/a", "night/b"), stored("south.parquet", "day/c")])
    found = Dataset([Sample("day/a", [box(0, 0, 50, 20, confidence=1)]), Sample("day/c", [box(0, 0, 50, 20)])])
    slices = rrcdata.evaluate(truth, found, protocol="iou", by="source").slices
    assert [(each.value, each.metrics["recall"]) for each in slices] == [("north", 0.5), ("south", 1)]


def test_the_report_lists_the_sources(sets):
    sections = statistics_of(rrcdata.merge(sets[:2], names=["<i>n", "s"]))
    first, _ = titled(sections, "Pictures by source")["bars"]
    assert (first["label"], first["text"]) == ("<i>n", "2")
