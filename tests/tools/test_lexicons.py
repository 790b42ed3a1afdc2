import pytest

import rrcdata
from rrcdata import Dataset, Region, Sample, lexicon
from tests.helpers import CORNERS, QUAD, archive, codes, files, label_lines, refused, scene, texts


def words(*values):
    return scene(*(Region(CORNERS, value) for value in values))


def test_the_official_rule():
    given = ["Joe's", "-Kohlen-", "Marché", "(co-op)", "#tag", "AT HIGH", "a.b.c", "No", "B52", "###", "joe", "出口处"]
    assert lexicon.weak(words(*given), rule="official").words == ("CO-OP", "JOE", "KOHLEN", "MARCHé")
    assert lexicon.weak(words(*given), rule="official", min_length=2).words[-1] == "NO"


def test_the_rule_for_any_script():
    keywords = scene(
        *(Region(text=text) for text in ["出口。", "7天酒店", "Marché", "हिन्दी", "123", "店"]), kind="weak"
    )
    assert lexicon.weak(keywords, rule="any-script").words == ("7天酒店", "MARCHÉ", "हिन्दी", "出口")
    assert "any-script" in str(refused(lexicon.weak, words("出口"), rule="official"))


def test_strong_lexicons_are_seeded_and_never_drop_a_word():
    samples = [
        Sample(f"img_{c}", [Region(CORNERS, c * n) for n in range(3, 3 + size)])
        for c, size in zip("abcd", [9, 2, 0, 4], strict=True)
    ]
    result = lexicon.strong(Dataset(samples), size=5)
    assert [len(entries) for entries in result.lexicons.values()] == [9, 5, 5, 5] and codes(result) == {
        "lexicon-size": 1
    }
    assert {"BBB", "BBBB"} < set(result.lexicons["img_b"])
    assert lexicon.strong(Dataset(samples[::-1]), size=5).lexicons == result.lexicons
    assert lexicon.strong(Dataset(samples), size=5, seed=1).lexicons != result.lexicons
    assert codes(lexicon.strong(Dataset(samples))) == {"lexicon-size": 4}


def test_generic_lists_count_lists_texts_and_datasets(tmp_path):
    files(tmp_path, {"story.txt": "The cat, the dog; 42 and (the) cat", "gt/gt_1.txt": f"{QUAD},Zebra\n{QUAD},zebra!"})
    zipped = archive(tmp_path / "lists.zip", {"a/list.txt": "#Compiled from many sources\n#\nANT\r\n"})
    sources = [tmp_path / "story.txt", tmp_path / "gt", zipped]
    assert lexicon.generic(sources).words == ("THE", "CAT", "ZEBRA", "AND", "ANT", "DOG")
    assert lexicon.generic(sources, size=2).words == ("THE", "CAT")


def test_generic_english(cli, tmp_path):
    assert cli("lexicon", "generic", "--language", "en", "--output", "en.txt", "--json").json["entries"] == 90_000
    assert (tmp_path / "en.txt").read_text("utf-8").split()[:2] == ["THE", "AND"]


def test_audit_finds_added_answers():
    result = lexicon.audit(
        ["exit", "OPEN", "1050", "OTHER"], gt=words("Exit", "exit", "Open", "Shut", "10.50"), against=["EXIT"]
    )
    assert (result.covered, result.words, result.occurrence_coverage, result.missing) == (2, 3, 0.75, ("SHUT",))
    assert (result.added, result.added_answers) == (3, ("1050", "OPEN"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["Exit", "TM LEWIN", "Exit", None]),
        ({"max_distance": 1}, ["Exit", "TM LEWIN", "zzzzz", None]),
        ({"max_distance": 1, "unmatched": "drop"}, ["Exit", "TM LEWIN", None]),
    ],
)
def test_apply_with_a_pair_list(tmp_path, options, expected):
    files(tmp_path, {"list.txt": "EXIT Ex\ufeffit\nEXIT EXIT!\nTMLEWIN TM LEWIN\n"})
    lexicon.apply(
        words("exlt", "tmlewim", "zzzzz", "###"), tmp_path / "out.parquet", lexicon=tmp_path / "list.txt", **options
    )
    assert texts(rrcdata.read(tmp_path / "out.parquet")) == expected


def test_evaluate_applies_strong_lexicons_and_says_so(cli):
    files(".", {"gt/gt_img_1.txt": f"{QUAD},CAT", "gt/gt_img_2.txt": f"{QUAD},COT"})
    files(".", {"pred/res_img_1.txt": f"{QUAD},cut", "pred/res_img_2.txt": f"{QUAD},cut"})
    assert cli("lexicon", "strong", "gt", "voc.zip", "--size", 1).status == 0
    result = cli("evaluate", "gt", "pred", "--protocol", "e2e", "--lexicon", "voc.zip", "--json").json
    assert result["metrics"]["hmean"] == 1 and "voc.zip" in result["lexicon"]


def test_charset(cli, tmp_path):
    files("gt", {"gt_1.txt": f"{QUAD},b a出\n{QUAD},###"})
    assert cli("lexicon", "charset", "gt", "dict.txt").status == 0
    assert (tmp_path / "dict.txt").read_text("utf-8") == "a\nb\n出\n"


def test_the_official_ic15_lists(corpus, ic15, tmp_path):
    official = corpus / "ic15/lexicons"
    assert list(lexicon.weak(ic15).words) == (official / "ch4_test_vocabulary.txt").read_text("utf-8-sig").split()
    assert lexicon.strong(ic15, tmp_path / "voc").true_words == 1810
    assert all(lines == sorted(set(lines)) and len(lines) == 100 for lines in label_lines(tmp_path / "voc").values())
    for lists in (tmp_path / "voc", official / "ch4_test_vocabularies_per_image.zip"):
        audit = lexicon.audit(lists, gt=ic15)
        assert (audit.words, audit.covered) == (1810, 1810)
    audit = lexicon.audit(official / "GenericVocabulary.txt", gt=ic15)
    assert (audit.entries, len(audit.missing)) == (87_623, 321)
