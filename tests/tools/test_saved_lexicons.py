"""Lexicons as spreadsheets and Windows save them."""

import pytest

from rrcdata import lexicon
from rrcdata.tools.lexicon.reading import read_lexicon
from tests.helpers import box, files, finding, refused, scene, texts

WORDS = ["OPEN", "Tea, hot", '12" pizza', "word", "NEW YORK"]
COLUMN = 'OPEN\r\n"Tea, hot"\r\n"12"" pizza"\r\nword\r\nNEW YORK\r\n'
SAVED_AS = {
    "as text": ("words.txt", "\ufeff" + COLUMN),
    "without a header": ("words.csv", COLUMN),
    "below titles": ("words.csv", "sep=,\nOur signs\n\nWord\n" + COLUMN),
    "a line break in a cell": ("words.csv", COLUMN.replace("NEW YORK", '"NEW\nYORK"')),
    "an empty column": ("voc_img_1.txt", COLUMN.replace("\r\n", ";\r\n") + ";\r\n"),
    "an empty first column": ("words.csv", "".join(f",{line}\n" for line in COLUMN.splitlines())),
    "an index": ("words.csv", ",word\n" + "".join(f"{i},{line}\n" for i, line in enumerate(COLUMN.splitlines()))),
    "a picture's own": ("voc_img_1.txt", COLUMN),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_saved_lexicon_has_the_same_words(tmp_path, how):
    name, content = SAVED_AS[how]
    folder = files(tmp_path / "lists", {name: content})
    misread = scene(*(box(0, 0, 90, 20, word[:-1] + "q") for word in WORDS))
    assert texts(lexicon.apply(misread, lexicon=folder).dataset) == WORDS


@pytest.mark.parametrize(
    "content", [",Wort\n0,OPEN\n1,EXIT\n", ",0\n0,OPEN\n1,EXIT\n", "\tword\tcount\n0\tOPEN\t4\n1\tEXIT\t2\n"]
)
def test_the_header_above_an_index_is_no_word(tmp_path, content):
    words = files(tmp_path, {"words.csv": content}) / "words.csv"
    assert list(read_lexicon(words, None).everything().values()) == ["OPEN", "EXIT"]


def test_json_with_a_count_out_of_range_is_refused(tmp_path):
    words = files(tmp_path, {"words.json": '[["OPEN", 1e999]]'}) / "words.json"
    assert finding(refused(lexicon.audit, words), "bad-file").places[0].file == str(words)
