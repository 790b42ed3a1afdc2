"""Each boundary that the protocols have, on the smallest case that shows it."""

import csv

import pyarrow.parquet as pq
import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import QUAD, archive, box, codes, files, refused, scene

WORD = box(0, 0, 100, 10, "word")


def score(protocol, words, detections, *names):
    metrics = rrcdata.evaluate(scene(*words), scene(*detections), protocol=protocol).metrics
    return tuple(pytest.approx(metrics[name]) for name in names) if len(names) > 1 else metrics[names[0]]


def span(left, right, text=None, **fields):
    return box(left, 0, right, 10, text, **fields)


@pytest.mark.parametrize(
    ("protocol", "matched"), [("iou", 0), ("lsvt", 0), ("mlt", 0), ("cocotext", 1), ("totaltext-pascal", 0)]
)
def test_exactly_one_half(protocol, matched):
    assert score(protocol, [WORD], [span(0, 50)], "matched") == matched
    assert score(protocol, [WORD], [span(0, 51)], "matched") == 1


def test_exactly_one_half_on_a_slant():
    assert (
        score(
            "iou",
            [Region([(0, 0), (60, 20), (60, 30), (0, 10)])],
            [Region([(0, 0), (30, 10), (30, 20), (0, 10)])],
            "matched",
        )
        == 0
    )


def test_do_not_care_discards_above_half_of_one_region_and_before_matching():
    halves = [span(0, 50, ignore=True), span(50, 100, ignore=True)]
    assert score("iou", halves, [span(0, 100)], "det_care") == 1
    assert score("iou", [span(0, 51, ignore=True)], [span(0, 100)], "det_care") == 0
    assert score("iou", [WORD, span(0, 200, ignore=True)], [WORD], "gt_care", "matched") == (1, 0)
    assert score("iou", [span(0, 100, '"###"')], [WORD], "gt_care", "det_care") == (0, 0)


@pytest.mark.parametrize(
    ("protocol", "matched"), [("e2e", 1), ("e2e:confidences=false", 0), ("mlt-e2e", 0), ("lsvt-e2e", 1)]
)
def test_which_of_two_detections_a_word_takes(protocol, matched):
    detections = [span(0, 70, "wrong", confidence=0.2), span(0, 100, "word", confidence=0.9)]
    assert score(protocol, [WORD], detections, "located", "matched") == (1, matched)


def test_ap_has_no_interpolation_and_ties_keep_input_order():
    words, hit, miss = [WORD, span(200, 300)], span(0, 100, confidence=0.5), span(500, 600, confidence=0.5)
    assert score("iou", words, [miss, hit], "ap") == 0.25
    assert score("iou", words, [hit, miss], "ap") == 0.5


def test_the_signature_reproduces_the_score():
    truth, found = scene(WORD), scene(span(0, 65, confidence=0.5))
    result = rrcdata.evaluate(truth, found, protocol="ic15:iou_threshold=0.6")
    assert result.signature == "iou:iou_threshold=0.6,dont_care_threshold=0.5,confidences=true"
    assert rrcdata.evaluate(truth, found, protocol=result.signature) == result


def test_odd_shapes_score_as_in_the_script():
    bow_tie = Region([(0, 0), (100, 10), (100, 0), (0, 10)])
    result = rrcdata.evaluate(scene(WORD), scene(bow_tie), protocol="iou")
    assert (result.metrics["matched"], codes(result)) == (1, {"crossing-matched": 1})
    assert score("iou", [WORD], [Region(WORD.points[::-1])], "matched") == 1
    flat = [box(5, 5, 50, 5), Region([(5, 5)]), Region(None)]
    assert score("iou", [span(0, 100, ignore=True), *flat], flat, "gt_care", "det_care", "matched") == (3, 3, 0)


@pytest.mark.parametrize(
    ("protocol", "word", "answer", "cared", "matched"),
    [
        ("e2e", "Hello!", "HELLO", 1, 1),
        ("e2e", "(Hello)", "hello)", 1, 1),
        ("e2e", "Hello", "Hello!", 1, 0),
        ("e2e", "Hello!!", "Hello", 1, 0),
        ("e2e", "Hello-", "Hello", 1, 0),
        ("e2e", "Straße", "STRASSE", 1, 1),
        ("e2e", "é", "e\u0301", 1, 0),
        ("e2e", "", "a", 1, 0),
        ("e2e", "a", " a", 1, 0),
        ("e2e", 'a"b', ' "a\\"b" ', 1, 1),
        ("e2e", "Hello", "###", 1, 0),
        ("e2e:only_first_last_char=false", "Hello!!", "(Hello", 1, 1),
        ("word-spotting", "Joe's", "JOE", 1, 1),
        ("word-spotting", "Joe's", "Joe's", 1, 0),
        ("word-spotting", "Joe’s", "Joe", 0, 0),
        ("word-spotting", "-co-op-", "co-op", 1, 1),
        ("word-spotting", "a.b.c", "abc", 0, 0),
        ("word-spotting", "No!", "No", 0, 0),
        ("word-spotting", "B52s", "B52s", 0, 0),
        ("word-spotting", "a×b", "a×b", 0, 0),
        ("word-spotting:min_word_length=2", "No!", "No", 1, 1),
        ("mlt-e2e", "Hello!", "Hello", 1, 0),
        ("mlt-e2e", "a", '"a"', 1, 0),
        ("lsvt-e2e", "歡迎 光臨！ＯK+", "欢迎光临ｏk", 1, 1),
        ("lsvt-e2e", "乾隆", "干隆", 1, 1),
    ],
)
def test_texts(protocol, word, answer, cared, matched):
    detections = [span(0, 100, answer), span(500, 600, "other")]
    assert score(protocol, [span(0, 100, word)], detections, "gt_care", "matched") == (cared, matched)


def test_lsvt_distances_and_second_threshold():
    words = [span(0, 100, "abcd"), span(200, 300, "!"), span(400, 500, "missed")]
    detections = [span(0, 70, "abx"), span(200, 300, "?"), span(600, 700, "false")]
    assert score("lsvt-e2e", words, detections, "one_minus_ned") == 1 - (0.5 + 0 + 1 + 1) / 4
    assert score("lsvt", words, detections, "recall", "recall_70") == (2 / 3, 1 / 3)


def pixels(first, count):
    return span(first, first + count - 1)


@pytest.mark.parametrize(
    ("words", "detections", "ic13", "deteval", "wolf"),
    [
        ([pixels(0, 100)], [pixels(0, 80)], (1, 1), (1, 1), (1, 1)),
        ([pixels(0, 100)], [pixels(0, 79)], (0, 0), (0, 0), (0, 0)),
        ([pixels(0, 40)], [pixels(0, 100)], (1, 1), (1, 1), (1, 1)),
        ([pixels(0, 100)], [pixels(0, 100)] * 2, (0.8, 1.6), (0.8, 1.6), (0.8, 1.6)),
        ([pixels(0, 100)], [pixels(0, 45)] * 2, (0.8, 1.6), (0.8, 1.6), (0.8, 1.6)),
        ([pixels(0, 100)], [pixels(0, 70), pixels(70, 10)], (0, 0), (0.8, 1.6), (0.8, 1.6)),
        ([pixels(0, 25000)], [pixels(0, 10000), pixels(10000, 9999)], (0, 0), (0.8, 1.6), (0, 0)),
        ([pixels(0, 45), pixels(55, 45)], [pixels(0, 100)], (0.8, 0.8), (2, 1), (1.6, 0.8)),
    ],
)
def test_splits_and_merges(words, detections, ic13, deteval, wolf):
    for protocol, expected in [("ic13", ic13), ("deteval", deteval), ("wolf", wolf)]:
        assert score(protocol, words, detections, "recall_sum", "precision_sum") == expected, protocol


def test_rectangle_protocols_warn_of_other_shapes():
    result = rrcdata.evaluate(scene(WORD), scene(Region([(0, 0), (100, 2), (100, 10), (0, 8)])), protocol="ic13")
    assert (result.metrics["hmean"], codes(result)) == (1, {"bounding-rectangles": 1})


def test_total_text_rounds_to_two_decimals_and_may_skip_pictures():
    assert score("totaltext", [span(0, 1000)], [span(0, 704)], "recall") == 0
    assert score("totaltext", [span(0, 1000)], [span(0, 706)], "recall") == 1
    truth = Dataset([Sample("img_1", [WORD]), Sample("img_2", [WORD])])
    result = rrcdata.evaluate(truth, scene(WORD), protocol=["totaltext", "totaltext:skip_missing=true"])
    assert [each.metrics["recall"] for each in result.results] == [0.5, 1]


def crops(**words):
    return Dataset(Sample(name, [Region(text=text, script=text)], kind="word") for name, text in words.items())


def test_word_accuracy_is_over_all_words():
    truth, found = (
        crops(word_1="a", word_2="Joe's", word_3="Exit", word_4="lost"),
        crops(word_1="abcdef", word_2="joes", word_3="Exit"),
    )
    result = rrcdata.evaluate(truth, found, protocol=["words", "words:alphanumeric=true,min_length=3", "mlt-script"])
    plain, papers, scripts = (each.metrics for each in result.results)
    assert (plain["accuracy"], plain["edit_distance_sum"], plain["normalized_edit_distance_sum"]) == (0.25, 11, 6.4)
    assert (papers["gt_words"], papers["correct_upper"], scripts["accuracy"]) == (3, 2, 0.25)
    assert codes(result) == {"no-answer": 1}


@pytest.mark.parametrize(
    ("truth", "found", "protocol", "words"),
    [
        (scene(WORD), Dataset([Sample("img_001", [WORD])]), "iou", "did you mean img_1?"),
        (scene(WORD), Dataset([Sample("img_100", [WORD])]), "iou", "the truth has ids such as img_1"),
        (scene(WORD), scene(span(0, 100)), "e2e", "no prediction has one"),
        (scene(Region(text="shop"), kind="weak"), scene(WORD), "iou", "weak labels"),
        (scene(WORD), scene(WORD), "words", "scores word crops"),
        (scene(WORD), scene(WORD), "iou:confidences=true", "not every prediction"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_the_reason(truth, found, protocol, words):
    assert words in str(refused(rrcdata.evaluate, truth, found, protocol=protocol))


def test_a_separator_space_is_forgiven_with_a_warning(cli):
    files(".", {"gt/gt_1.txt": f"{QUAD},OPEN", "pred/1.txt": f"{QUAD},OPEN".replace(",", ", ")})
    ran = cli("evaluate", "gt", "pred", "--protocol", "e2e", "--json")
    assert (ran.json["metrics"]["hmean"], ran.codes) == (1, {"portal-differs": 1})
    assert "submission pack" in ran.err


def test_ic13_texts_are_unquoted_only_once(tmp_path):
    files(tmp_path, {"gt/gt_1.txt": "1,1,9,9,a", "pred/res_1.txt": '1,1,9,9,"\\"a\\""'})
    assert rrcdata.evaluate(tmp_path / "gt", tmp_path / "pred", protocol="e2e").metrics["matched"] == 0


def test_per_image_files(tmp_path):
    truth = Dataset([Sample("=1+1", [WORD, span(200, 300)]), Sample("empty")])
    for name in ("rows.csv", "rows.parquet"):
        rrcdata.evaluate(truth, Dataset([Sample("=1+1", [WORD])]), protocol="iou", per_image=tmp_path / name)
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text("utf-8").splitlines()))
    assert [(row["id"], row["recall"], row["matched"]) for row in rows] == [
        ("'=1+1", "0.5", "1"),
        ("empty", "1.0", "0"),
    ]
    assert pq.read_table(tmp_path / "rows.parquet")["id"].to_pylist() == ["=1+1", "empty"]


def test_roundtrip_counts_each_kind_of_change():
    dataset = scene(span(0, 9, ignore=True), Region([(0, 0), (9, 1), (9, 9), (0, 8)], "a"), span(20, 29, "b\nc"))
    result = rrcdata.roundtrip(dataset, via="ic13")
    assert (result.ok, result.changed) == (False, {"pictures": 0, "regions": 0, "points": 1, "texts": 1, "flags": 0})
    result = rrcdata.roundtrip(dataset, via="coco:dont_care=drop", image_size=(50, 50))
    assert result.changed == {"pictures": 0, "regions": 1, "points": 0, "texts": 0, "flags": 0}


def test_unquoting_survives_parquet(tmp_path):
    rrcdata.convert(files(tmp_path / "gt", {"gt_img_1.txt": '0,0,100,10,"\\"a\\""'}), tmp_path / "gt.parquet")
    assert (
        rrcdata.evaluate(tmp_path / "gt.parquet", scene(span(0, 100, '"\\"a\\""')), protocol="e2e").metrics["hmean"]
        == 1
    )


def test_nothing_found_scores_zero(tmp_path):
    files(tmp_path, {"list.json": [], "lsvt.json": {}, "folder/img_1.txt": "", "pred.txt": ""})
    for found in (
        archive(tmp_path / "none.zip", {}),
        *(tmp_path / name for name in ("list.json", "lsvt.json", "folder", "pred.txt")),
    ):
        assert rrcdata.evaluate(scene(WORD), found, protocol="e2e").metrics["recall"] == 0


def test_a_box_given_as_two_points_is_warned_of():
    assert codes(rrcdata.evaluate(scene(WORD), scene(Region([0, 0, 100, 10])), protocol="iou")) == {"too-few-points": 1}


def test_result_lists_count_only_the_pictures_that_the_export_has(tmp_path):
    truth = Dataset([Sample("unlabelled", None), Sample("a", [WORD])])
    files(tmp_path, {"results.json": [{"image_id": 1, "bbox": [0, 0, 100, 10], "score": 1}]})
    assert rrcdata.evaluate(truth, tmp_path / "results.json", protocol="iou").metrics["hmean"] == 1
