"""`lexicon audit` names the published lists, and tells of test answers in a generic one."""

import importlib.util
from itertools import islice, product
from pathlib import Path

import pytest

from rrcdata import lexicon
from rrcdata.releases import lexicon_table, lexicons
from tests.helpers import box, codes, files, finding, scene

pytestmark = pytest.mark.usefixtures("here")


def invented(first_letter, count):
    return [first_letter + "".join(rest) for rest in islice(product("ABCDEFGHIJKL", repeat=4), count)]


GENERIC = invented("G", 4000)
RARE = invented("R", 50)
WEAK = GENERIC[:250] + RARE
STRONG = {f"img_{i}": WEAK[10 * i : 10 * i + 10] for i in range(1, 5)}


def truth_of(words):
    return scene(*(box(0, 0, 40, 20, word) for word in words))


def release_of(result):
    return result.release and (result.release.name, result.release.status)


@pytest.fixture(scope="module")
def table_folder(tmp_path_factory):
    spec = importlib.util.spec_from_file_location("entries", Path(__file__).parents[2] / "scripts/lexicon_entries.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    lists = {"generic": GENERIC, "weak": WEAK, "variant": [*WEAK, "1050"]}
    lists |= {f"strong/voc_{name}": words for name, words in STRONG.items()}
    folder = files(tmp_path_factory.mktemp("table"), {f"{name}.txt": "\n".join(each) for name, each in lists.items()})
    about = {"repository": "someone/mirror", "commit": "0123456789", "path": "lists", "evidence": "none"}
    for copy, kind in (("generic.txt",) * 2, ("weak.txt",) * 2, ("variant.txt", "weak"), ("strong",) * 2):
        kind = kind.removesuffix(".txt")
        names = {"name": kind, "title": kind.title(), "edition": "the papers'" * (copy == "variant.txt")}
        script.add_lexicon(folder / copy, kind, folder / "generic.txt", folder, None, **names, **about)
    return folder


@pytest.fixture
def table(table_folder, monkeypatch):
    monkeypatch.setattr(lexicons, "read_lexicons", lambda: lexicon_table.read_lexicons(table_folder))


def test_a_list_is_known_however_it_is_saved(table, cli):
    files(".", {"mine.txt": "\ufeff# a comment\r\n\r\n" + "\r\n".join(reversed(WEAK)).lower()})
    assert cli("lexicon", "audit", "mine.txt", "--json").json["release"] == {"name": "weak", "status": "whole"}
    (known,) = lexicon.audit("mine.txt").findings
    assert known.severity == "info" and "someone/mirror at 0123456" in known.cause


@pytest.mark.parametrize(
    ("words", "status", "sentence"),
    [
        (WEAK[3:], "part", "Weak, 3 words missing"),
        ([*WEAK[1:], "NEW", "NEWER"], "changed", "Weak, 2 words added, 1 word missing"),
        ([*WEAK, "1050"], "changed", "Weak, the papers', 1 word added"),
        (GENERIC, "whole", "Generic, whole"),
        ([*GENERIC, *invented("N", 300)], "changed", "Generic, 300 words added"),
        (GENERIC[9:], "part", "Generic, with 3991 words in place of 4000"),
        (GENERIC[:2000], "part", "Generic, with 2000 words in place of 4000"),
        (STRONG, "whole", "Strong, whole"),
        (STRONG["img_2"], "part", "Strong, 3 lists missing"),
        (STRONG | {"img_2": ["NEW"], "img_9": ["NEW"]}, "changed", "Strong, 1 list changed, 1 list added"),
    ],
)
def test_what_differs_is_said(table, words, status, sentence):
    result = lexicon.audit(words)
    assert (result.release.status, str(result.release)) == (status, sentence)
    assert any(each.severity == "warning" for each in result.findings) == (status != "whole")
    assert "test-answers" not in codes(result)


def test_missing_lists_are_named(table):
    result = lexicon.audit({name: STRONG[name] for name in ("img_1", "img_4")})
    assert [place.image for place in finding(result, "partial-release").places] == ["img_2", "img_3"]


@pytest.mark.parametrize("words", [WEAK[:20], {"img_1": WEAK[:10]}, GENERIC[500:] + RARE[:30] + invented("N", 900)])
def test_a_list_of_ones_own_is_neither_named_nor_accused(table, words):
    result = lexicon.audit(words)
    assert (result.release, result.findings) == (None, ())


@pytest.mark.parametrize(("words", "count"), [(GENERIC + RARE[:9], 9), (invented("N", 2000) + WEAK, 50)])
def test_a_test_sets_words_are_found_without_its_truth(table, words, count):
    assert finding(lexicon.audit(words), "test-answers").count == count


def test_a_weak_list_is_told_of_only_if_it_is_called_generic(table):
    files(".", {"weak.txt": "\n".join(WEAK), "Generic.txt": "\n".join(WEAK)})
    assert ["test-answers" in codes(lexicon.audit(name)) for name in ("weak.txt", "Generic.txt")] == [False, True]


def test_answers_added_to_the_official_list_are_named_without_that_list(table):
    truth = truth_of(["Zorblat!", GENERIC[0]])
    result = lexicon.audit([*GENERIC, "ZORBLAT", "OTHER"], gt=truth)
    assert (result.added, result.added_answers) == (2, ("ZORBLAT",))
    assert finding(result, "test-answers").count == 1
    assert "test-answers" not in codes(lexicon.audit(GENERIC, gt=truth_of(GENERIC[:200])))


def test_a_few_short_words_among_many_additions_are_no_planted_answers(table):
    numbers = list(map(str, range(50)))
    assert "test-answers" not in codes(lexicon.audit(GENERIC + numbers, gt=truth_of(["10", GENERIC[0]])))
    assert "test-answers" in codes(lexicon.audit(GENERIC + numbers, gt=truth_of([*numbers, GENERIC[0]])))


def test_additions_too_many_to_name_are_not_miscounted_and_still_told_of(corpus):
    added = invented("ZQ", 3000)
    official = (corpus / "ic15/lexicons/GenericVocabulary.txt").read_text("utf-8-sig")
    files(".", {"both.txt": "\n".join([official, *added])})
    result = lexicon.audit("both.txt", gt=truth_of(added[:200]))
    assert result.added is None and finding(result, "test-answers").count == 200


@pytest.mark.parametrize(("held", "lacking", "told"), [(150, [], True), (150, ["ZORBLAT"], False), (20, [], False)])
def test_an_unknown_generic_list_that_covers_a_large_truth_wholly_is_told_of(table, held, lacking, told):
    words = invented("N", 1000)
    files(".", {"generic.txt": "\n".join(words)})
    assert ("test-answers" in codes(lexicon.audit("generic.txt", gt=truth_of(words[:held] + lacking)))) == told


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("ic15/lexicons/GenericVocabulary.txt", ("icdar-generic", "whole")),
        ("ic15/lexicons/ch4_test_vocabulary.txt", ("ic15-test-weak", "whole")),
        ("ic15/lexicons/ch4_test_vocabularies_per_image.zip", ("ic15-test-strong", "whole")),
        ("ic15/lexicons/spotting/ch4_test_vocabulary_pair_list.txt", ("ic15-test-weak", "changed")),
        ("ic15/lexicons/spotting", ("ic15-test-strong", "changed")),
        ("ic13/lexicons/per_image", ("ic13-test-strong", "part")),
    ],
)
def test_the_real_lists(corpus, path, expected):
    result = lexicon.audit(corpus / path)
    assert release_of(result) == expected and "test-answers" not in codes(result)


def test_the_real_generic_list_with_the_ic15_words(corpus):
    names = ("GenericVocabulary.txt", "ch4_test_vocabulary.txt")
    files(".", {"both.txt": "\n".join((corpus / "ic15/lexicons" / name).read_text("utf-8-sig") for name in names)})
    result = lexicon.audit("both.txt")
    assert release_of(result) == ("icdar-generic", "changed") and finding(result, "test-answers").count == 321


def test_an_honest_dictionary_is_not_accused():
    assert lexicon.audit(lexicon.generic(language="en", size=30_000)).findings == ()
