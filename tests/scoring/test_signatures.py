"""A signature holds all that changed its score, and gives that score again."""

import pytest

import rrcdata
from tests.helpers import box, codes, files, refused, scene

pytestmark = pytest.mark.usefixtures("here")
TRUTH = scene(box(0, 0, 90, 20, "OPEN"), box(0, 30, 90, 50, "LATE"))
FOUND = scene(box(0, 0, 90, 20, "OPEM"), box(0, 30, 90, 50, "LXYZ"), box(0, 60, 90, 80, "QQQQ"))
WORDS = ["OPEN", "LATE"]


@pytest.mark.parametrize("protocol", ["e2e", "lsvt-e2e"])
def test_each_use_of_a_lexicon_has_its_own_signature(protocol):
    uses = [{}, {"max_distance": 1}, {"max_distance": 1, "unmatched": "drop"}]
    results = [rrcdata.evaluate(TRUTH, FOUND, protocol=protocol, lexicon=WORDS, **use) for use in uses]
    assert len({result.signature for result in results}) == len({result.metrics["hmean"] for result in results}) == 3
    for result in results:
        assert rrcdata.evaluate(TRUTH, FOUND, protocol=result.signature, lexicon=WORDS).results == result.results


def test_a_signature_needs_its_own_lexicon_however_that_is_saved():
    signature = rrcdata.evaluate(TRUTH, FOUND, protocol="e2e", lexicon=WORDS).signature
    files(".", {"saved.txt": "\ufeffOPEN\r\nLATE\r\n"})
    assert rrcdata.evaluate(TRUTH, FOUND, protocol=signature, lexicon="saved.txt").signature == signature
    for other in (["OPEN"], {"img_1": WORDS}):
        assert codes(refused(rrcdata.evaluate, TRUTH, FOUND, protocol=signature, lexicon=other)) == {"cannot-score": 1}
    assert codes(refused(rrcdata.evaluate, TRUTH, FOUND, protocol=signature)) == {"usage": 1}
    assert codes(refused(rrcdata.compare, TRUTH, FOUND, FOUND, protocol=signature)) == {"usage": 1}


def test_a_lexicon_is_in_the_signature_of_detection_only_if_it_drops_predictions():
    plain = rrcdata.evaluate(TRUTH, FOUND, protocol="iou").signature
    assert rrcdata.evaluate(TRUTH, FOUND, protocol="iou", lexicon=WORDS).signature == plain
    dropping = rrcdata.evaluate(TRUTH, FOUND, protocol="iou", lexicon=WORDS, max_distance=1, unmatched="drop")
    assert dropping.signature != plain


def test_the_level_is_taken_back():
    truth = scene(box(0, 0, 90, 50, "OPEN LATE", level="line"), box(0, 0, 90, 20, "OPEN", level="word"))
    found = scene(box(0, 0, 90, 50))
    lines = rrcdata.evaluate(truth, found, protocol="lsvt", level="line")
    assert (lines.signature, lines.metrics["hmean"]) == ("lsvt:level=line", 1)
    assert rrcdata.evaluate(truth, found, protocol=lines.signature).results == lines.results
    compared = rrcdata.compare(truth, found, found, protocol=lines.signature)
    assert (compared.a.signature, compared.a.score) == (lines.signature, 1)
    assert codes(refused(rrcdata.evaluate, truth, found, protocol=lines.signature, level="word")) == {"usage": 1}
