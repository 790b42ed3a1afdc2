"""The lists of the IAM handwriting database."""

import pytest

import rrcdata
from tests.helpers import CORNERS, codes, files, ids, refused, regions, texts

pytestmark = pytest.mark.usefixtures("here")
COMMENTS = "#--- a header ---#\n" + "# it describes the fields\n" * 20
WORDS = 'z09-123b-00-00 err 170 10 10 80 20 NP Mc Coy\r\nz09-123b-00-01 err 170 -1 -1 -1 -1 " "\r\n'
LINES = 'z09-123b-00 err 170 7 10 10 150 20 Mc Coy|"|#\nz09-123b-01 ok 170 2 10 50 40 20 1960 12\n'
OTHERS = {
    "sentences.txt": "z09-123b-s00-00 0 ok 170 7 10 10 150 20 Mc|Coy\n",
    "forms.txt": "z09-123b 042 2 prt 7 5 52 36\n",
}


def test_each_row_is_a_crop_whose_text_may_hold_blanks():
    files(".", {"words.txt": COMMENTS + WORDS, "lines.txt": LINES})
    words = rrcdata.read("words.txt")
    assert (words.format, texts(words), words.findings) == ("iam", ["Mc Coy", '"'], ())
    assert (words[0].kind, words[0].file_name) == ("word", "z09/z09-123b/z09-123b-00-00.png")
    first = regions(words)[0]
    assert (first.level, first.ignore) == ("word", False) and not first.points
    assert first.extra == {"iam": {"status": "err", "threshold": 170, "tag": "NP", "box": [10, 10, 80, 20]}}
    assert texts(rrcdata.read("lines.txt")) == ['Mc Coy " #', "1960 12"]


def test_a_word_with_a_number_of_components_keeps_its_text():
    files(".", {"words.txt": "z09-123-00-00 ok 170 1 10 10 80 20 CD 1960\n"})
    assert texts(rrcdata.read("words.txt")) == ["1960"]


def test_forms_are_scenes_whose_lines_hold_their_words():
    files("ascii", {"words.txt": WORDS, "lines.txt": LINES, **OTHERS})
    dataset = rrcdata.read("ascii", format="iam:pictures=forms")
    found = regions(dataset)
    assert (ids(dataset), codes(dataset)) == (["z09-123b"], {"passed-over": 2})
    assert [(r.level, r.parent) for r in found] == [("line", None), ("word", 0), ("word", 0), ("line", None)]
    assert found[1].points == CORNERS and not found[2].points


@pytest.mark.parametrize("name", OTHERS)
def test_the_other_lists_are_refused_by_name(name):
    files(".", {"list.txt": COMMENTS + OTHERS[name]})
    assert f"IAM's {name}" in str(refused(rrcdata.read, "list.txt"))


def test_a_row_that_is_cut_short_is_named():
    files(".", {"words.txt": WORDS + "z09-123b-00-02 ok 170 10 10\n"})
    assert "line 3" in str(refused(rrcdata.read, "words.txt"))
