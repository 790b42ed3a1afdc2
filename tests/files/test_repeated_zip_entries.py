"""A zip that was added to, and so has two entries of one name."""

import zipfile

import pytest

import rrcdata
from tests.helpers import QUAD, archive, codes, refused


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("name", "content"), [("gt_img_1.txt", f"{QUAD},OPEN\n"), ("gt.txt", 'word_1.png, "OPEN"\n')], ids=["ic15", "words"]
)
def test_neither_of_two_entries_with_one_name_is_chosen(tmp_path, name, content):
    source = archive(tmp_path / "gt.zip", {name: content})
    with zipfile.ZipFile(source, "a") as packed:
        packed.writestr(name, content.replace("OPEN", "SHUT"))

    error = refused(rrcdata.read, source)

    assert codes(error) == {"repeated-id": 1}
    assert "several entries" in str(error)
