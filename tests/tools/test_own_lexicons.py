"""The truth's own lexicon spoils no right answer, and with any other the truth plays no part."""

import pytest

import rrcdata
from rrcdata import Dataset, Sample, lexicon
from tests.helpers import box, files, texts

pytestmark = pytest.mark.usefixtures("here")


def pictures(*groups):
    return Dataset(
        Sample(f"img_{n}", [box(0, 20 * i, 90, 20 * i + 15, text) for i, text in enumerate(group)])
        for n, group in enumerate(groups, 1)
    )


def score(truth, predictions, given=None, protocol="e2e", **options):
    return rrcdata.evaluate(truth, predictions, protocol=protocol, lexicon=given, **options).metrics["hmean"]


SIGNS = pictures(["FIRST", "F1RST", "A-B", "AB"], ["5YEARS", "SYEARS", "#1 SALE", "出口", "\ufeff"], ["f1rst"])


@pytest.mark.parametrize("build", [lexicon.weak, lexicon.strong])
@pytest.mark.parametrize("layout", ["portal", "spotter"])
@pytest.mark.parametrize("rule", [None, "official", "any-script", "all"])
def test_perfect_predictions_stay_perfect(build, layout, rule):
    own = build(SIGNS, "own", rule=rule, layout=layout).destination
    assert score(SIGNS, SIGNS, own) == 1
    assert score(SIGNS, SIGNS, own, "word-spotting") == 1


def test_the_own_lexicon_still_corrects_and_still_takes_punctuation_off():
    truth = pictures(["FIRST", "SALE!"], ["F1RST"])
    found = pictures(["F1RST", "SALE!"], ["F1RST"])
    assert score(truth, found, lexicon.weak(truth)) == 1
    assert score(truth, found, lexicon.weak(truth), "word-spotting") == 1


def test_short_words_and_foreign_distractors_leave_a_lexicon_the_truths_own():
    truth = pictures(["FIRST", "F1RST", "OK"])
    assert score(truth, truth, lexicon.weak(truth, min_length=1)) == 1
    assert score(truth, truth, lexicon.strong(truth, pool=["HARBOUR", "MARKET"])) == 1


@pytest.mark.parametrize(
    "other",
    [["FIRST", "OPEN", "HARBOUR"], ["FIRST"], {"img_1": ["FIRST", "HARBOUR"]}],
    ids=["more words", "fewer words", "another picture's"],
)
def test_with_another_lexicon_the_score_is_that_of_the_corrected_predictions(other):
    truth = pictures(["FIRST", "F1RST", "OPEN"])
    corrected = lexicon.apply(truth, lexicon=other).dataset
    assert texts(corrected)[1] == "FIRST"
    assert score(truth, truth, other) == score(truth, corrected) < 1


def test_a_truth_without_words_has_no_lexicon_of_its_own():
    truth = pictures(["F1RST"])
    assert score(truth, truth, {"img_1": ["FIRST"]}) == 0


def test_compare_tells_the_own_lexicon_from_a_generic_one():
    truth = pictures(["FIRST", "F1RST"])
    table = rrcdata.compare(truth, {"a": truth}, protocol="e2e", lexicon={"W": ["FIRST"], "G": ["FIRST", "OPEN"]})
    assert [row.metrics["hmean"] for row in table.rows] == [1, 0.5]


@pytest.mark.parametrize("build", [lexicon.weak, lexicon.strong])
@pytest.mark.parametrize("layout", ["portal", "spotter"])
def test_a_first_entry_is_not_lost_as_a_comment(build, layout):
    truth = pictures(["#", "#1 SALE", "BIG SALE", "OPEN"])
    own = build(truth, "own", rule="all", layout=layout).destination
    assert lexicon.audit(own, gt=truth, rule="all").coverage == 1


def test_a_renamed_pair_list_may_have_small_keys():
    files(".", {"words.txt": "sale SALE!\nlining LI-NING\n"})
    assert texts(lexicon.apply(pictures(["SALF", "LINING"]), lexicon="words.txt").dataset) == ["SALE", "LI-NING"]


def test_real_look_alikes_stay(corpus):
    for name, protocol, metric in (
        ("born_digital/train_gt", "e2e", "hmean"),
        ("ic15/train_words/gt.txt", "words", "accuracy"),
    ):
        truth = rrcdata.read(corpus / name)
        plain = rrcdata.evaluate(truth, truth, protocol=protocol).metrics[metric]
        for own in (lexicon.weak(truth), lexicon.strong(truth)):
            assert rrcdata.evaluate(truth, truth, protocol=protocol, lexicon=own).metrics[metric] == plain
