"""Operations in memory, the options that all readers share, and the checks at the boundary."""

import dataclasses
import inspect
import os

import numpy as np
import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import CORNERS, QUAD, box, codes, files, ids, picture, refused, regions, scene, texts

pytestmark = pytest.mark.usefixtures("here")

TRUTH = scene(box(0, 0, 50, 20, " OPEN "), box(0, 30, 50, 35, "SMALL"))
FOUND = scene(box(0, 0, 50, 20, "0PEN", confidence=0.9))
SHOP = {
    "lines": [{"points": [0, 0, 40, 0, 40, 20, 0, 20], "transcription": "出口", "ignore": 0}],
    "chars": [
        {"points": [0, 0, 20, 0, 20, 20, 0, 20], "transcription": "出", "ignore": 0},
        {"points": [20, 0, 40, 0, 40, 20, 20, 20], "transcription": "口", "ignore": 0},
    ],
}


def test_operations_chain_without_a_file():
    mended = rrcdata.repair(TRUTH)
    large = rrcdata.filter(mended, min_height=8, failing="drop")
    corrected = rrcdata.lexicon.apply(FOUND, lexicon=rrcdata.lexicon.weak(large))
    assert (texts(large.dataset), texts(corrected.dataset)) == (["OPEN"], ["OPEN"])
    assert (mended.changes["trim"], large.failed_regions, corrected.replaced) == (1, 1, 1)
    assert (large.destination, large.regions, large.written_regions) == (None, 2, 1)
    assert rrcdata.evaluate(large, corrected, protocol="e2e").metrics["hmean"] == 1
    assert ids(rrcdata.merge([large, mended], prefix=["a", "b"]).dataset) == ["a/img_1", "b/img_1"]
    assert os.listdir() == [] and texts(TRUTH) == [" OPEN ", "SMALL"]


def test_the_dataset_of_a_result_keeps_what_its_destination_lost():
    result = rrcdata.filter(TRUTH, "out", to_format="td500")
    assert "lost-text" in codes(result) and texts(result.dataset) == [" OPEN ", "SMALL"]
    assert "dataset" not in result.to_dict()


@pytest.mark.parametrize("destination", [None, "lists"])
def test_strong_lexicons_serve_as_a_lexicon(destination):
    lexicons = rrcdata.lexicon.strong(TRUTH, destination, size=2)
    assert texts(rrcdata.lexicon.apply(FOUND, lexicon=lexicons).dataset) == ["OPEN"]


def test_strict_refuses_without_a_destination_too():
    assert codes(refused(rrcdata.filter, TRUTH, min_height=99, strict=True))["nothing-left"] == 1


def test_truth_and_results_do_not_merge_in_memory_either():
    assert codes(refused(rrcdata.merge, [TRUTH, FOUND], prefix=True)) == {"mixed-roles": 1}


def test_a_result_without_a_dataset_is_no_source():
    assert "its datasets" in str(refused(rrcdata.info, rrcdata.split(TRUTH, parts="all=1.0")))


@pytest.mark.parametrize(("level", "count"), [("line", 1), ("char", 2), ("word", 0)])
def test_a_level_is_counted_alone(cli, level, count):
    files("gt", {"shop.json": SHOP})
    ran = cli("info", "gt", "--level", level, "--json")
    assert (ran.json["regions"], ran.json["levels"]) == (count, {level: count} if count else {})
    assert ("nothing-left" in ran.codes) == (count == 0)


def test_a_region_without_a_level_is_a_word():
    mixed = scene(
        box(0, 0, 9, 9, "line", level="line"), box(0, 0, 9, 9, "bare", parent=0), box(0, 0, 9, 9, "word", level="word")
    )
    assert regions(rrcdata.filter(mixed, level="word").dataset) == [
        box(0, 0, 9, 9, "bare"),
        box(0, 0, 9, 9, "word", level="word"),
    ]


def test_predictions_without_a_level_are_scored_at_the_one_asked_for():
    files("gt", {"img_1.json": SHOP})
    metrics = rrcdata.evaluate("gt", scene(box(0, 0, 20, 20)), protocol="iou", level="char").metrics
    assert (metrics["gt_care"], metrics["matched"]) == (2, 1)


LINE = box(0, 0, 90, 20, "A B", level="line")
ITS_WORDS = [box(0, 0, 40, 20, "A", parent=0), box(50, 0, 90, 20, "B", level="word")]


@pytest.mark.parametrize(("level", "count"), [(None, 2), ("word", 2), ("line", 1)])
def test_a_source_with_several_levels_is_perfect_against_itself(level, count):
    both = scene(LINE, *ITS_WORDS)
    result = rrcdata.evaluate(both, both, protocol="e2e", level=level)
    assert (result.metrics["hmean"], result.metrics["matched"]) == (1, count)
    assert "other-levels" in codes(result)


@pytest.mark.parametrize(
    "command",
    [
        "evaluate words.parquet lines.parquet --protocol iou",
        "evaluate lines.parquet words.parquet --protocol iou",
        "compare lines.parquet lines.parquet words.parquet --protocol iou",
        "roundtrip words.parquet --via parquet",
        "validate words.parquet",
        "submission pack words.parquet out.zip --task ic15-e2e",
        "convert words.parquet out --to ic15 --skip-invalid",
        "filter words.parquet out.parquet",
        "merge lines.parquet words.parquet --output out.parquet",
    ],
)
def test_nothing_is_made_of_a_level_that_the_source_lacks(cli, command):
    rrcdata.write(scene(LINE), "lines.parquet")
    rrcdata.write(scene(ITS_WORDS[1]), "words.parquet")
    ran = cli(*command.split(), "--level", "line", "--json")
    assert ran.status == 1
    assert [each["code"] for each in ran.json["findings"] if each["severity"] == "error"] == ["nothing-left"]
    assert sorted(os.listdir()) == ["lines.parquet", "words.parquet"]


def test_reading_a_level_that_the_source_lacks_gives_no_regions():
    rrcdata.write(TRUTH, "words.parquet")
    assert regions(rrcdata.read("words.parquet", level="line")) == []
    assert [regions(batch) for batch in rrcdata.scan("words.parquet", level="line")] == [[]]


def test_predictions_are_scored_at_the_truths_level():
    metrics = rrcdata.evaluate(scene(LINE), scene(LINE, *ITS_WORDS), protocol="e2e").metrics
    assert (metrics["hmean"], metrics["matched"]) == (1, 1)


def test_a_format_without_levels_gets_each_pictures_words_or_else_its_lines():
    dataset = Dataset([Sample("a", [LINE, *ITS_WORDS]), Sample("b", [LINE])])
    assert codes(rrcdata.write(dataset, "out", format="ic15"))["lost-regions"] == 1
    assert texts(rrcdata.read("out")) == ["A", "B", "A B"]


def test_each_pictures_predictions_are_scored_at_its_own_truths_level():
    truth = Dataset([Sample("a", [LINE, box(0, 50, 9, 59, ignore=True)]), Sample("b", [LINE, *ITS_WORDS])])
    found = Dataset(Sample(name, [LINE, *ITS_WORDS]) for name in "ab")
    metrics = rrcdata.evaluate(truth, found, protocol="e2e").metrics
    assert (metrics["hmean"], metrics["matched"]) == (1, 3)


def test_do_not_care_regions_neither_choose_the_level_nor_go_with_it():
    hidden = box(0, 50, 90, 70, ignore=True, level="line")
    found = scene(*(box(*corners) for corners in [(0, 0, 40, 20), (50, 0, 90, 20), (0, 50, 90, 70)]))
    assert rrcdata.evaluate(scene(LINE, *ITS_WORDS, hidden), found, protocol="iou").metrics["hmean"] == 1
    truth = scene(LINE, box(0, 50, 90, 70, ignore=True, level="word"))
    assert rrcdata.evaluate(truth, scene(box(0, 0, 90, 20)), protocol="iou").metrics["hmean"] == 1


def test_a_predicted_line_need_not_say_so_beside_its_characters():
    found = scene(box(0, 0, 90, 20), box(0, 0, 20, 20, level="char"))
    assert rrcdata.evaluate(scene(LINE), found, protocol="iou", level="line").metrics["hmean"] == 1


def test_a_format_of_lines_does_not_get_their_words_as_well():
    assert codes(rrcdata.write(scene(LINE, *ITS_WORDS), "out", format="rects"))["lost-regions"] == 2
    assert texts(rrcdata.read("out")) == ["A B"]


def test_an_option_that_is_given_twice_is_refused(cli):
    files("gt", {"shop.json": SHOP})
    ran = cli("info", "gt", "--level", "line", "--level=char")
    assert ran.status == 2 and "--level is given 2 times" in ran.err


def test_a_paragraph_beside_its_words_is_not_scored():
    truth = scene(box(0, 0, 90, 90, "A", level="paragraph"), box(0, 0, 20, 20, "A", parent=0))
    assert rrcdata.evaluate(truth, scene(box(0, 0, 20, 20)), protocol="iou").metrics["recall"] == 1


@pytest.mark.parametrize(
    "command",
    [
        "convert gt out.parquet",
        "show gt out.html",
        "roundtrip gt --via parquet",
        "evaluate gt gt --protocol iou",
        "compare gt gt gt --protocol iou",
        "validate gt",
        "repair gt out",
        "split gt out --parts all=1.0",
        "merge gt --output out",
        "filter gt out",
        "duplicates gt",
        "crop gt out --style ic15",
        "submission pack gt out.zip --task ic15-localization",
        "lexicon weak gt out.txt",
        "lexicon strong gt out",
        "lexicon generic gt --output out.txt",
        "lexicon charset gt out.txt",
        "lexicon audit words.txt --gt gt",
        "lexicon apply gt out --lexicon words.txt",
    ],
)
def test_every_command_that_reads_takes_the_reading_options(cli, command):
    files(".", {"gt/img_1.json": SHOP, "words.txt": "出口\n"})
    picture("images/img_1.png")
    shared = "--level line --images images --image-size 200x100 --encoding utf-8 --skip-invalid --json"
    ran = cli(*command.split(), *shared.split())
    assert ran.status == 0 and ran.codes["other-levels"] >= 2, ran.err


@pytest.mark.parametrize("function", [rrcdata.read, rrcdata.filter, rrcdata.validate, rrcdata.lexicon.weak])
def test_the_shared_keywords_are_named_and_typed(function):
    parameters = inspect.signature(function).parameters
    assert parameters["skip_invalid"].annotation is bool and parameters["level"].default is None
    with pytest.raises(TypeError, match="levle"):
        function("gt", levle="line")


@pytest.mark.parametrize(
    ("function", "arguments", "words"),
    [
        (rrcdata.lexicon.strong, {"size": -1}, "size cannot be -1"),
        (rrcdata.lexicon.strong, {"seed": "one"}, "seed cannot be 'one'"),
        (rrcdata.filter, {"min_height": float("nan")}, "min_height cannot be nan"),
        (rrcdata.filter, {"failing": "dorp"}, "Did you mean drop"),
        (rrcdata.filter, {"drop_empty": "perhaps"}, "drop_empty cannot be"),
        (rrcdata.info, {"level": "sentence"}, "paragraph, line, word, char"),
        (rrcdata.info, {"images": 5}, "images cannot be 5"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(function, arguments, words):
    assert words in str(refused(function, TRUTH, **arguments))


def test_arguments_may_come_from_numpy_or_as_text():
    result = rrcdata.filter(
        TRUTH, min_height=np.float32(8), min_length=np.int64(1), drop_dont_care="false", ids={"img_1"}
    )
    assert [region.ignore for region in regions(result.dataset)] == [False, True]


@pytest.mark.parametrize(
    ("given", "flag"), [("false", False), ("true", True), (0, False), (np.True_, True), (None, False)]
)
def test_a_flag_means_what_it_says(given, flag):
    assert Region(CORNERS, ignore=given).ignore is flag


@pytest.mark.parametrize(
    "fields", [{"ignore": "maybe"}, {"text": 5}, {"level": "page"}, {"parent": 0.5}, {"confidence": "high"}]
)
def test_a_region_refuses_a_wrong_field_by_name(fields):
    assert f"a region's {next(iter(fields))} cannot be" in str(refused(Region, CORNERS, **fields))


@pytest.mark.parametrize("fields", [{"id": None}, {"id": "a", "width": 1.5}, {"id": "a", "split": 1}])
def test_a_sample_refuses_a_wrong_field_by_name(fields):
    assert f"a sample's {list(fields)[-1]} cannot be" in str(refused(Sample, **fields))


def test_a_sample_is_plain_data():
    (sample,) = Dataset([Sample("a")])
    assert list(dataclasses.asdict(sample)) == [
        "id",
        "regions",
        "file_name",
        "width",
        "height",
        "split",
        "kind",
        "extra",
        "source",
    ]


def test_skipped_lines_are_still_known_in_the_next_call(tmp_path):
    files(tmp_path, {"gt/gt_img_1.txt": f"{QUAD},OPEN\n{QUAD},EXIT\n1,2,3\n"})
    filtered = rrcdata.filter(tmp_path / "gt", min_height=1, skip_invalid=True)
    assert codes(rrcdata.repair(filtered)) == {"bad-line": 1}
