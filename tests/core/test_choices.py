"""Arguments that take one of a few names."""

import pytest

import rrcdata
from tests.helpers import codes, refused, street

CALLS = {
    "style": lambda: rrcdata.crop("gt", "out", images="images", style="upright:height=32"),
    "level": lambda: rrcdata.read("gt", level="word:line"),
    "rule": lambda: rrcdata.lexicon.weak("gt", "out.txt", rule="all:min_length=5"),
}


@pytest.mark.parametrize("kind", CALLS)
def test_options_after_a_name_that_takes_none_are_refused(here, kind):
    street(1)
    error = refused(CALLS[kind])
    assert codes(error) == {"usage": 1}
    assert f"unknown {kind}" in str(error)
