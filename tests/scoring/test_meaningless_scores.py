"""A score that cannot mean what it seems to is refused, by every command that takes a truth and predictions."""

import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample, submission
from tests.helpers import QUAD, box, codes, files, picture, refused, scene

pytestmark = pytest.mark.usefixtures("here")
WORD = box(10, 10, 90, 30, "OPEN")
GUESS = box(10, 10, 90, 30, "OPEN", confidence=0.8)
COMMANDS = {
    "evaluate": lambda truth, found: rrcdata.evaluate(truth, found, protocol="iou"),
    "compare": lambda truth, found: rrcdata.compare(truth, found, found, protocol="iou"),
    "pack": lambda truth, found: submission.pack(found, "out.zip", task="ic15-localization", gt=truth, force=True),
}
each_command = pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)


def crops(*texts):
    return Dataset(Sample(i, [Region(text=text)], kind="word") for i, text in enumerate(texts))


@each_command
@pytest.mark.parametrize("size", [(400, 200), (100, 200)])
def test_predictions_for_another_size(command, size):
    truth = scene(WORD, width=200, height=100)
    assert command(truth, scene(GUESS, width=200, height=100)).ok
    assert "size-mismatch" in codes(refused(command, truth, scene(GUESS, width=size[0], height=size[1])))


@each_command
def test_a_truth_without_a_size_that_outgrows_the_predicted_picture(command):
    truth = scene(*(box(300, y, 400, y + 20, "A") for y in (100, 200, 300)))
    assert "size-mismatch" in codes(refused(command, truth, scene(GUESS, width=200, height=100)))


@each_command
@pytest.mark.parametrize("format", ["ic15", "lsvt", "paddle", "parquet"])
def test_swapped_sides(command, format):
    rrcdata.write(scene(WORD), "one/", format=format)
    rrcdata.write(scene(GUESS), "two/", format=format)
    assert command("one", "two").ok and command("two", "two").ok and command("one", "one").ok
    assert "swapped-sides" in codes(refused(command, "two", "one"))


def test_swapped_word_lists_are_told_by_their_names():
    files(".", {"gt.txt": 'word_1.png, "OPEN"', "pred.txt": 'word_1.png, "0PEN"'})
    assert "swapped-sides" in codes(refused(rrcdata.evaluate, "pred.txt", "gt.txt", protocol="words"))


def test_a_models_labels_can_be_declared_the_truth():
    files(".", {"a/res_img_1.txt": f"{QUAD},0.9", "b/gt_img_1.txt": f"{QUAD},OPEN"})
    assert rrcdata.evaluate("a", "b", protocol="iou", gt_format="ic15:role=truth").metrics["hmean"] == 1
    assert "swapped-sides" in codes(refused(rrcdata.evaluate, rrcdata.read("a"), rrcdata.read("b"), protocol="iou"))
    assert not rrcdata.evaluate(Dataset(scene(GUESS), role="truth"), "b", protocol="iou").findings


@each_command
def test_a_models_labels_in_memory_serve_as_the_truth(command):
    result = command(scene(GUESS), scene(WORD))
    assert result.ok and "swapped-sides" in codes(result)
    assert "swapped-sides" not in codes(command(scene(box(10, 10, 90, 30, confidence=1)), scene(WORD)))


def test_a_loop_over_pictures_goes_on_where_one_has_nothing_to_find():
    files("gt", {"gt_img_1.txt": f"{QUAD},###", "gt_img_2.txt": f"{QUAD},OK"})
    truth = rrcdata.read("gt")
    for i, sample in enumerate(truth):
        for one in (truth[i : i + 1], f"gt/gt_{sample.id}.txt"):
            found = Dataset([Sample(sample.id, [box(100, 50, 150, 70, "OPEN")])])
            result = rrcdata.evaluate(one, found, protocol="word-spotting")
            assert (result.metrics["gt_care"], result.metrics["det_care"]) == (0, 1)
            assert codes(result) == {"cannot-score": 1}
    assert "cannot-score" in codes(refused(rrcdata.evaluate, truth, found, protocol="word-spotting"))


@pytest.mark.parametrize(
    ("truth", "found", "protocol"),
    [
        (scene(box(10, 10, 90, 30, "аптека")), scene(WORD), "word-spotting"),
        (scene(WORD), scene(WORD), "word-spotting:min_word_length=9"),
        (scene(box(10, 10, 90, 30, ignore=True)), scene(WORD), "cleval"),
        (scene(), scene(WORD), "deteval"),
        (scene(WORD), Dataset([]), "totaltext:skip_missing=true"),
        (crops("出口"), crops("出口"), "words:skip_non_alphanumeric=true"),
    ],
)
def test_nothing_left_to_score(truth, found, protocol):
    rrcdata.write(truth, "gt/", format="parquet")
    assert "cannot-score" in codes(refused(rrcdata.evaluate, "gt", found, protocol=protocol))
    assert "cannot-score" in codes(refused(rrcdata.compare, "gt", found, found, protocol=protocol))


def test_one_picture_in_a_script_that_the_protocol_leaves_out():
    sign = scene(box(10, 10, 90, 30, "аптека"))
    assert "cannot-score" in codes(refused(rrcdata.evaluate, sign, sign, protocol="word-spotting"))


def test_shares_are_scored_only_against_shares_and_by_ratios():
    shares = scene(box(0.1, 0.1, 0.4, 0.3, "OPEN"))
    assert rrcdata.evaluate(shares, shares, protocol="e2e").metrics["hmean"] == 1
    for found, protocol in [(scene(WORD), "iou"), (shares, "deteval"), (shares, "e2e:truncate=true")]:
        assert "not-pixels" in codes(refused(rrcdata.evaluate, shares, found, protocol=protocol))


@pytest.mark.parametrize(
    ("word", "right", "wrong"),
    [
        ("停车场!", "停车场", "银行"),
        ("Дом 5", "Дом5", "Сад 5"),
        ("दिन", "दिन.", "दान"),
        ("&", "&", "%"),
        ("No.1", "No1", "No"),
    ],
)
def test_alphanumeric_makes_no_wrong_answer_right(word, right, wrong):
    result = rrcdata.evaluate(crops(word, word), crops(right, wrong), protocol="words:alphanumeric=true")
    assert [row["correct"] for row in result.results[0].per_image()] == [1, 0]


@pytest.mark.parametrize("pictures", [1, 2, 3, 4, 5, 6, 10])
def test_a_few_pictures_show_no_method_to_be_better(pictures):
    truth = crops(*"a" * pictures)
    result = rrcdata.compare(truth, truth, crops(*"b" * pictures), protocol="words")
    assert result.p_value == 2 / 2**pictures
    assert {result.interval is None, result.a.interval is None, "few-pictures" in codes(result)} == {pictures < 6}


def test_many_equal_pictures_do_not_support_a_few_that_differ():
    truth = crops(*"a" * 100)
    result = rrcdata.compare(truth, truth, crops(*"bbbbb" + "a" * 95), protocol="words")
    assert (result.p_value, result.interval, codes(result)) == (1 / 16, None, {"few-pictures": 1})


@pytest.mark.parametrize(("pictures", "verdict"), [(3, "too few"), (60, "A is better: p < 0.0001")])
def test_the_printed_verdict(cli, pictures, verdict):
    for name, text in [("gt", "a"), ("bad", "b")]:
        rrcdata.write(crops(*text * pictures), f"{name}.parquet")
    assert verdict in cli("compare", "gt.parquet", "gt.parquet", "bad.parquet", "--protocol", "words").out


@pytest.mark.parametrize("told", [{"images": "images"}, {"image_size": "200x100"}])
def test_the_pictures_tell_the_size_that_the_truth_does_not(told):
    picture("images/img_1.png", (200, 100))
    assert rrcdata.evaluate(scene(WORD), scene(GUESS, width=200, height=100), protocol="iou", **told).ok
    halved = scene(GUESS, width=100, height=50)
    assert "size-mismatch" in codes(refused(rrcdata.evaluate, scene(WORD), halved, protocol="iou", **told))
