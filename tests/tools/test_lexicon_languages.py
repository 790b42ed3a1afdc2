"""A lexicon suits the language of its texts, and corrects only what it could have held."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rrcdata
from rrcdata import Dataset, Region, Sample, lexicon
from tests.helpers import QUAD, box, codes, files, refused, scene, texts

pytestmark = pytest.mark.usefixtures("here")


def words(*values):
    return scene(*(box(0, 20 * i, 90, 20 * i + 15, value) for i, value in enumerate(values)))


def corrected(values, entries, **options):
    lexicon.apply(words(*values), "out.parquet", lexicon=entries, force=True, **options)
    return texts(rrcdata.read("out.parquet"))


@pytest.mark.parametrize(
    ("given", "rule", "entries"),
    [
        (["Marché", "No", "B52", "Nº"], "official", ["MARCHé"]),
        (["KTV", "出口。", "店", "13800"], "any-script", ["KTV", "出口", "店"]),
        (["서울", "مخرج"], "any-script", ["مخرج", "서울"]),
        (["Phở", "bò", "Bánh"], "any-script", ["BÁNH", "BÒ", "PHỞ"]),
        (["Cafe\u0301"], "any-script", ["CAFE\u0301"]),
    ],
)
def test_the_default_rule_keeps_the_words_of_any_script(given, rule, entries):
    result = lexicon.weak(words(*given))
    assert (result.rule, list(result.words)) == (rule, entries)
    assert lexicon.strong(words(*given)).lexicons == {"img_1": entries}
    assert lexicon.audit(entries, gt=words(*given)).coverage == 1


def test_the_rule_is_named_and_all_keeps_every_text(cli):
    files("gt", {"gt_1.txt": f"{QUAD},出口\n{QUAD},$5.99\n{QUAD},###\n{QUAD},a"})
    assert "--rule any-script --min-length 1" in cli("lexicon", "weak", "gt", "weak.txt").out
    assert lexicon.weak("gt", rule="all").words == ("$5.99", "a", "出口")


@pytest.mark.parametrize(
    ("language", "word"), [("zh", "的"), ("ko", "이"), ("ar", "في"), ("ru", "И"), ("vi", "CỦA"), ("ja", "の")]
)
def test_a_language_gives_its_own_words(language, word):
    entries = lexicon.generic(language=language, size=3000).words
    assert word in entries[:50] and (language == "vi" or not any(map(str.isascii, entries)))


SIGNS = ["OPEN", "Open", "opens", "Joe's", "SALE!", "#tag", "$5.99", "2nd", "and", "Level1", "levels", "No", "F&B"]
SIGNS += [
    "AT HIGH",
    "www.a.com",
    "(co-op)",
    "Marché",
    "straße",
    "出口",
    "店",
    "出口A",
    "Phở",
    "pho",
    "مخرج",
    "-",
    "12,50",
]


@pytest.mark.parametrize("rule", [None, "official", "any-script", "all"])
@given(pictures=st.lists(st.lists(st.sampled_from(SIGNS), max_size=6), min_size=1, max_size=3))
def test_perfect_predictions_stay_as_they_are(tmp_path_factory, rule, pictures):
    truth = Dataset(Sample(f"img_{i}", words("EXIT", *values)[0].regions) for i, values in enumerate(pictures))
    folder = tmp_path_factory.mktemp("perfect")
    lexicon.weak(truth, folder / "weak.txt", rule=rule)
    lexicon.strong(truth, folder / "strong", rule=rule, size=3)
    for name in ("weak.txt", "strong"):
        assert lexicon.apply(truth, folder / f"{name}.parquet", lexicon=folder / name).replaced == 0


def test_the_ic15_truth_is_perfect_under_its_official_lexicons(corpus, ic15):
    for name in ("ch4_test_vocabulary.txt", "ch4_test_vocabularies_per_image.zip"):
        plain, helped = (
            rrcdata.evaluate(ic15, ic15, protocol=["e2e", "word-spotting"], lexicon=given).results
            for given in (None, corpus / "ic15/lexicons" / name)
        )
        assert helped[0].metrics == plain[0].metrics and helped[1].metrics["hmean"] > plain[1].metrics["hmean"]


def test_misread_words_are_corrected_and_nothing_else():
    slips = {"0PEN": "OPEN", "0PFN": "OPEN", "cofee,": "COFFEE,", "5AL3": "SALE", "Opem's": "OPEN's"}
    others = ["$5.99", "出口", "Coffee", "2ND", "OK", "24 HOURS"]
    assert corrected([*slips, *others], ["OPEN", "COFFEE", "SALE", "END"]) == [*slips.values(), *others]
    assert corrected(["停车杨", "入口", "KTU", "12"], ["KTV", "停车场", "出口"]) == ["停车场", "出口", "KTV", "12"]
    assert corrected(["1235"], ["1234", "9999"]) == ["1234"]


def test_one_stray_sign_amid_a_word_is_a_misreading():
    slips = {"PAR3ING": "PARKING", "PARK1N": "PARKING", "HOTE.L": "HOTEL", "\u041ePEN": "OPEN"}
    others = ["WE'RE", "1st", "5YEARS", "GATE5", "10kg", "24h", "J2SE"]
    entries = ["PARKING", "HOTEL", "OPEN", "WERE", "IST", "YEARS", "SYEARS", "GATE", "GATES", "MP3", "CASE"]
    assert corrected([*slips, *others], entries) == [*slips.values(), *others]
    assert corrected(["電話", "5кг"], ["的", "北京", "КГ"]) == ["電話", "5кг"]


def test_a_score_does_not_profit_from_the_answers():
    """No one text is right for both signs, so the same prediction cannot score on both."""
    scores = [
        rrcdata.evaluate(words(sign), words("F1RST"), protocol="e2e", lexicon=["FIRST"]).metrics["hmean"]
        for sign in ("FIRST", "F1RST")
    ]
    assert scores == [1, 0]


def test_the_characters_of_a_word_are_not_corrected_to_words():
    line = scene(box(0, 0, 40, 20, "南京", level="line"), box(0, 0, 20, 20, "京", level="char"))
    assert lexicon.apply(line, "out.parquet", lexicon=["南京", "店"]).replaced == 0


def test_a_language_with_accents_is_spelt_in_one_case():
    assert "FÜR" in lexicon.generic(language="de", size=50).words
    assert "της" in lexicon.generic(language="el", size=50, rule="all").words


def test_word_spotting_gets_the_word_without_its_punctuation():
    result = rrcdata.evaluate(
        words("Joe's", "Hi!!"), words("Jae's", "Hi!!"), protocol=["e2e", "word-spotting"], lexicon=["JOE"]
    )
    assert [score.metrics["recall"] for score in result.results] == [1, 1]


FREQUENT = {"world": 804, "hello": 5120, "exit": 77}
COUNTED = ["{} {:,}", "{}: {}", "{}|{}", "{} ({})", "{} {}%", "{} {} 0.5", "7 {} {}", "{};{},5", "{}, {}"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(("a.txt", "".join(f"{w}{gap}{n}\n" for w, n in FREQUENT.items())) for gap in "\t ,;"),
        ("a.txt", "".join(f"{n:7} {w}\n" for w, n in FREQUENT.items())),
        ("a.txt", "".join(f"{w} {n} n\n" for w, n in FREQUENT.items())),
        ("a.csv", "rank,word,count\r\n" + "".join(f'{i},"{w}",{n}\r\n' for i, (w, n) in enumerate(FREQUENT.items()))),
        ("a.csv", 'Word\n"hello"\n"world"\n"exit"\n'),
        *(("a.txt", "".join(line.format(*pair) + "\n" for pair in FREQUENT.items())) for line in COUNTED),
        ("a.txt", "hello\t5120\nworld\nexit\t3\n"),
        ("a.txt", "['hello', 'world', 'exit']"),
        ("a.csv", "sep=,\nMy words,\n,\nword,count\nhello,5120\n,\nworld,804\nexit,\n"),
        ("a.txt", "```\nhello\t5 120\nworld\t804\nexit\t77\n```\n"),
        ("a.txt", "hello,world,exit"),
        ("a.txt", "1. hello\n2. world\n3. exit\n"),
        ("a.dic", "3\nhello/MS\nworld\nexit/G\n"),
        ("a.json", json.dumps(FREQUENT)),
        ("a.json", json.dumps({"words": ["hello", "world", "exit"]}, indent=1)),
        ("a.txt", "".join(f"{i}.png\t{w}\n" for i, w in enumerate(["hello"] * 3 + ["world"] * 2 + ["exit"]))),
    ],
)
def test_lists_as_people_have_them(name, content):
    files(".", {name: content})
    assert corrected(["helo", "wor1d", "exil"], name) == ["hello", "world", "exit"]
    assert lexicon.generic(name, size=2).words == ("HELLO", "WORLD")


def test_phrases_with_numbers_are_no_counts_and_two_columns_of_words_are_refused():
    files(".", {"gates.txt": "GATE 1\nGATE 2\nGATE 3\n", "pairs.tsv": "cat\tKatze\ndog\tHund\n"})
    assert corrected(["GAPE 2"], "gates.txt") == ["GATE 2"]
    files(".", {"planes.txt": "Boeing 747\nAirbus 320\nTupolev 999\n"})
    assert "double quotes" in str(refused(corrected, ["Airbvs 320"], "planes.txt"))
    assert "pairs.tsv" in str(refused(corrected, ["cut"], "pairs.tsv"))


def test_a_picture_without_its_lexicon_is_not_scored_as_corrected():
    truth = Dataset(Sample(name, [Region([(0, 0), (9, 0), (9, 9)], "OPEN")]) for name in "ab")
    for lists in ({"c": ["OPEN"]}, {"a": ["OPEN"]}):
        assert "no-lexicon" in codes(refused(rrcdata.evaluate, truth, truth, protocol="e2e", lexicon=lists))
    assert codes(rrcdata.evaluate(truth, truth, protocol="e2e", lexicon=lists, skip_invalid=True)) == {"no-lexicon": 1}


def test_lists_of_other_pictures_are_not_left_among_new_ones():
    files("voc", {"voc_private.txt": "SECRET\n"})
    assert "voc_private.txt" in str(refused(lexicon.strong, words("OPEN"), "voc", force=True))
