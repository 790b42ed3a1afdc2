"""The last row of a table of words, in which a spreadsheet adds up the counts."""

import pytest

from rrcdata import lexicon
from tests.helpers import files

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    "content",
    [
        "word,count\nopen,7\nexit,4\nTotal,11\n",
        "open;0,6\nexit;0,4\nGrand Total;1\n",
        "rank\tword\tcount\n1\topen\t7\n2\texit\t4\n\tSumme\t11\n",
        "rank,word,count\n1,open,7\n2,exit,4\nTotal,,11\n",
        "open 7\nexit 4\nTOTAL: 11\n",
    ],
)
def test_a_total_is_no_word(content):
    files(".", {"words.csv": content})
    assert lexicon.generic("words.csv").words == ("OPEN", "EXIT")
    assert lexicon.audit("words.csv").entries == 2


@pytest.mark.parametrize("content", ["open,7\nexit,4\ntotal,2\n", "open\nexit\nTotal\n", "total,11\nopen,7\nexit,4\n"])
def test_total_is_also_a_word(content):
    files(".", {"words.csv": content})
    assert "TOTAL" in lexicon.generic("words.csv").words
