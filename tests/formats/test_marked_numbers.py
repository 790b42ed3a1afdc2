"""Where every text has a marker before it, a row of numbers after the marker is a text and no second line."""

import pytest

import rrcdata
from tests.helpers import files

OUTLINE = "10,10,40,8,70,10,70,30,40,28,10,30"
NUMBERS = "34,22,35,21,36,21,37,21,39,2"


@pytest.mark.parametrize("marker", [",####", "||||"])
def test_a_text_may_be_a_row_of_numbers(marker, tmp_path):
    texts = ["Bakery", NUMBERS, "Harbour"]
    files(tmp_path, {"0001.txt": "".join(f"{OUTLINE}{marker}{text}\n" for text in texts)})
    assert [region.text for region in rrcdata.read(tmp_path)[0].regions] == texts


@pytest.mark.parametrize("marker", [",####", "||||"])
def test_a_second_line_still_shows_by_its_own_marker(marker, tmp_path):
    line = f"{OUTLINE}{marker}Bakery"
    files(tmp_path, {"0001.txt": f"{line}\n{line}{line}\n{line}\n"})
    with pytest.raises(rrcdata.RrcdataError, match="line 2"):
        rrcdata.read(tmp_path)
