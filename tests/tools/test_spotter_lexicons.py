"""The spotters' lists of keys and pair lists: writing them, and scoring with them."""

import zipfile
from pathlib import Path

import pytest

import rrcdata
from rrcdata import Dataset, Sample, lexicon
from tests.helpers import box, codes, files, finding, refused, scene, texts, tree

pytestmark = pytest.mark.usefixtures("here")

SIGNS = ["SALE!", "Sale", "LI-NING", "CAFÉ", "TM LEWIN", "Joe's", "$8.80", "@SMRT", "(Exit)"]


def signs(*values):
    return scene(*(box(50 * i, 0, 50 * i + 40, 20, text) for i, text in enumerate(values)))


def pictures(texts_by_id):
    return Dataset(Sample(name, signs(*values)[0].regions) for name, values in texts_by_id.items())


def as_a_spotter_loads(keys, pair_list):
    """What each key becomes. Raises a KeyError where a spotter would."""
    restored = {}
    for line in Path(pair_list).read_bytes().decode().splitlines():
        key = line.strip().split(" ")[0].upper()
        restored[key] = line.strip()[len(key) + 1 :]
    return {key: restored[key.strip().upper()] for key in Path(keys).read_bytes().decode().splitlines()}


def scores(truth, predictions, **options):
    results = rrcdata.evaluate(truth, predictions, protocol=["word-spotting", "e2e"], **options).results
    return [result.metrics["hmean"] for result in results]


@pytest.mark.parametrize(
    ("rule", "given", "expected"),
    [
        (None, SIGNS, {"CAF": "CAFÉ", "EXIT": "EXIT", "JOE": "JOE", "LINING": "LI-NING", "SALE": "SALE"}),
        (
            "all",
            SIGNS[:6],
            {"CAF": "CAFÉ", "JOES": "Joe's", "LINING": "LI-NING", "SALE": "Sale", "TMLEWIN": "TM LEWIN"},
        ),
        (
            "all",
            ["$8.80", "- -", "出口 A", "straße"],
            {"880": "$8.80", "--": "- -", "出口A": "出口 A", "STRAE": "straße"},
        ),
        (None, ["出口!", "Phở bò", "किताब"], {"出口": "出口", "PHỞBÒ": "PHỞ BÒ", "किताब": "किताब"}),
        ("official", ["ΕΞΟΔΟΣ", "ÉÉÉ"], {"ΕΞΟΔΟΣ": "ΕΞΟΔΟΣ", "ÉÉÉ": "ÉÉÉ"}),
    ],
)
def test_a_spotter_loads_what_each_rule_gives(rule, given, expected):
    result = lexicon.weak(signs(*given), "weak.txt", rule=rule, layout="spotter")
    assert (result.destination, result.pair_list) == ("weak_new.txt", "weak_pair_list.txt")
    assert as_a_spotter_loads("weak_new.txt", "weak_pair_list.txt") == expected
    assert "shared-key" not in codes(result)
    assert lexicon.apply(signs(*given), lexicon=result.destination).replaced == 0


def test_a_word_that_loses_its_key_is_named_and_still_read():
    result = lexicon.weak(signs("LINING", "LI-NING"), "weak.txt", layout="spotter")
    assert finding(result, "shared-key").places[0].detail == "LI-NING becomes LINING"
    assert as_a_spotter_loads("weak_new.txt", "weak_pair_list.txt") == {"LINING": "LINING"}
    assert texts(lexicon.apply(signs("LI-NINC", "LININC"), lexicon="weak_new.txt").dataset) == ["LI-NING", "LINING"]


@pytest.mark.parametrize(
    ("destination", "stem"), [("a/w.txt", "a/w"), ("w_new.txt", "w"), ("a", "a/weak_voc"), ("a.b/", "a.b/weak_voc")]
)
def test_the_destination_names_both_files(tmp_path, destination, stem):
    lexicon.weak(signs("LI-NING"), destination, layout="spotter")
    assert tree(tmp_path) == {f"{stem}_new.txt": b"LINING\n", f"{stem}_pair_list.txt": b"LINING LI-NING\n"}


@pytest.mark.parametrize("destination", ["lists", "lists.zip"])
def test_a_folder_or_zip_with_both_files_reads_back(destination):
    lexicon.weak(signs("LI-NING", "EXIT"), destination, layout="spotter")
    assert texts(lexicon.apply(signs("LINING", "EXLT"), lexicon=destination).dataset) == ["LI-NING", "EXIT"]
    assert lexicon.audit(destination).entries == 2


def test_both_files_are_written_or_neither(tmp_path):
    files(tmp_path, {"weak_pair_list.txt": "OLD OLD\n"})
    assert "destination-exists" in codes(refused(lexicon.weak, signs("EXIT"), "weak.txt", layout="spotter"))
    assert list(tree(tmp_path)) == ["weak_pair_list.txt"]
    lexicon.weak(signs("EXIT"), "weak.txt", layout="spotter", force=True)
    assert as_a_spotter_loads("weak_new.txt", "weak_pair_list.txt") == {"EXIT": "EXIT"}


def test_a_generic_list_keeps_its_order_and_can_be_made_from_a_pair_list(cli):
    files(".", {"words.txt": "zoo\t9\nsign-up\t5\nant\t1\n"})
    assert cli("lexicon", "generic", "words.txt", "--output", "g.zip", "--layout", "spotter").status == 0
    with zipfile.ZipFile("g.zip") as archive:
        assert archive.read("GenericVocabulary_new.txt") == b"ZOO\nSIGNUP\nANT\n"
        assert lexicon.generic(archive.extract("GenericVocabulary_pair_list.txt")).words == ("ZOO", "SIGN-UP", "ANT")
    assert lexicon.generic("g.zip").words == ("ZOO", "SIGN-UP", "ANT")


def test_strong_lists_are_flat_and_have_the_same_words_in_both_layouts():
    truth = pictures({"test/img_1": ["LI-NING"], "test/img_2": ["Exit", "Open"], "test/img_3": ["###"]})
    result = lexicon.strong(truth, "strong", size=2, layout="spotter")
    assert not result.findings
    for name, words in lexicon.strong(truth, size=2).lexicons.items():
        number = name[-1]
        loaded = as_a_spotter_loads(f"strong/new_voc_img_{number}.txt", f"strong/pair_voc_img_{number}.txt")
        assert list(loaded.values()) == words
    assert scores(truth, truth, lexicon="strong") == [1, 1]
    assert "stale-files" in codes(refused(lexicon.strong, truth, "strong", force=True))


def test_pictures_that_no_spotter_looks_for_are_named():
    truth = pictures({"img_1": ["EXIT"], "door": ["OPEN"]})
    result = lexicon.strong(truth, "strong.zip", size=1, layout="spotter")
    assert [place.image for place in finding(result, "spotter-names").places] == ["door"]
    assert scores(truth, pictures({"img_1": ["OPEX"], "door": ["EXIN"]}), lexicon="strong.zip") == [1, 1]


PUNCTUATED = {
    "pair_list.txt": "SALE SALE!\nJOES JOE'S\nDINING &DINING!\nDINING DINING\nCAF CAFÉ\nCAFE CAFE\nTMLEWIN TM LEWIN\n",
    "plain.txt": "SALE!\nJOE'S\n&DINING!\nDINING\nCAFÉ\nCAFE\nTM LEWIN\n",
}


@pytest.mark.parametrize("name", PUNCTUATED)
def test_entries_with_punctuation_spoil_neither_protocol(name):
    files(".", PUNCTUATED)
    truth = signs("Sale!", "Sale", "Joe's", "&Dining!", "Dining", "Café", "TM Lewin")
    bare = signs("Sale", "Sale", "Joe", "&Dining!", "Dining", "Café", "TM Lewin")
    misread = signs("Salf!", "Salf", "Jae's", "&Dinink!", "Dinink", "Cufé", "TM Lewim")
    for predictions in (truth, misread):
        assert scores(truth, predictions, lexicon=name) == [1, 1]
        assert scores(truth, lexicon.apply(predictions, lexicon=name))[1] == 1
        assert scores(truth, lexicon.apply(predictions, lexicon=name, bare=True))[0] == 1
    assert lexicon.apply(bare, lexicon=name).replaced == 0


def test_a_key_becomes_what_each_protocol_wants():
    files(".", PUNCTUATED)
    truth = signs("Sale", "Joe's", "Café", "TM Lewin")
    assert scores(truth, signs("SALE", "JOES", "CAF", "TMLEWIN"), lexicon="pair_list.txt") == [1, 1]


def test_punctuation_is_not_doubled():
    files(".", {"pair_list.txt": "1080 $1080\nLADYS LADY'S\n"})
    assert texts(lexicon.apply(signs("$1090", "LADYZS!"), lexicon="pair_list.txt").dataset) == ["$1080", "LADY'S"]


def test_a_list_of_keys_alone_leaves_their_originals_alone():
    files(".", {"weak_new.txt": "LINING\nCAF\nCAFE\n"})
    corrected = lexicon.apply(signs("Li-Ning", "CAFÉ", "LININC"), lexicon="weak_new.txt").dataset
    assert texts(corrected) == ["Li-Ning", "CAFÉ", "LINING"]


def test_the_list_of_keys_decides_which_pairs_count():
    files(".", {"w_new.txt": "LINING\nEXIT\n", "w_pair_list.txt": "LINING LI-NING\nEXAM EXAM\n"})
    assert texts(lexicon.apply(signs("LINING", "EXAM"), lexicon="w_new.txt").dataset) == ["LI-NING", "EXIT"]


def test_a_pair_list_of_whole_phrases():
    files(".", {"ctw_pair_list.txt": "NO PARKING NO PARKING\nPURE PURE\n"})
    assert texts(lexicon.apply(signs("NO PARKINC"), lexicon="ctw_pair_list.txt").dataset) == ["NO PARKING"]


def test_ic15_scores_the_same_with_every_weak_list(corpus, ic15):
    lists = corpus / "ic15/lexicons"
    official = scores(ic15, ic15, lexicon=lists / "ch4_test_vocabulary.txt")
    assert official == [pytest.approx(0.99974, abs=1e-5), 1]
    ours = lexicon.weak(ic15, "ours", layout="spotter").destination
    for given in (lists / "spotting/ch4_test_vocabulary_pair_list.txt", ours, ic15):
        assert scores(ic15, ic15, lexicon=given) == official
    assert set(Path(ours).read_text("utf-8").split()) < set(
        (lists / "spotting/ch4_test_vocabulary_new.txt").read_text("utf-8").split()
    )
