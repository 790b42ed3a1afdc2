"""`--force` over crops that their format has named anew."""

import pytest

import rrcdata
from tests.helpers import codes, files, noise, refused, texts, tree

pytestmark = pytest.mark.usefixtures("here")


def crops(folder, *words):
    for word in words:
        noise(f"{folder}/{folder}-{word}.png", (40, 16))
    return files(folder, {"gt.txt": "".join(f"{folder}-{word}.png\t{word}\n" for word in words)})


@pytest.mark.parametrize("format", ["lmdb", "file-names"])
def test_the_old_parts_go(format):
    source = crops("signs", "OPEN", "LATE", "EXIT", "STOP")
    rrcdata.split(source, "parts", parts={"train": 2, "val": 2}, to_format=format)
    rrcdata.split(source, "parts", parts={"a": 3, "b": 1}, to_format=format, force=True)
    assert {name.partition("/")[0] for name in tree("parts")} == {"a", "b", "manifest.json"}
    assert sorted(texts(rrcdata.read("parts", format=format))) == ["EXIT", "LATE", "OPEN", "STOP"]


def test_other_crops_with_the_same_texts_stay():
    rrcdata.convert(crops("signs", "OPEN", "LATE"), "named", to_format="file-names")
    before = tree("named")
    error = refused(rrcdata.convert, crops("doors", "OPEN"), "named", to_format="file-names", force=True)
    assert "stale-files" in codes(error) and tree("named") == before
