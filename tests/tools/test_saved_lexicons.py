"""Lexicons as spreadsheets and Windows save them."""

import pytest

from rrcdata import lexicon
from tests.helpers import box, files, scene, texts

WORDS = ["OPEN", "Tea, hot", '12" pizza', "word", "NEW YORK"]
COLUMN = 'OPEN\r\n"Tea, hot"\r\n"12"" pizza"\r\nword\r\nNEW YORK\r\n'
SAVED_AS = {
    "as text": ("words.txt", "\ufeff" + COLUMN),
    "without a header": ("words.csv", COLUMN),
    "below titles": ("words.csv", "sep=,\nOur signs\n\nWord\n" + COLUMN),
    "a line break in a cell": ("words.csv", COLUMN.replace("NEW YORK", '"NEW\nYORK"')),
    "an empty column": ("voc_img_1.txt", COLUMN.replace("\r\n", ";\r\n") + ";\r\n"),
    "a picture's own": ("voc_img_1.txt", COLUMN),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_saved_lexicon_has_the_same_words(tmp_path, how):
    name, content = SAVED_AS[how]
    folder = files(tmp_path / "lists", {name: content})
    misread = scene(*(box(0, 0, 90, 20, word[:-1] + "q") for word in WORDS))
    assert texts(lexicon.apply(misread, lexicon=folder).dataset) == WORDS
