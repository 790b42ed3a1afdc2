"""Zips whose names are not marked as UTF-8."""

import struct
import zipfile
import zlib

import pytest

import rrcdata
from tests.helpers import QUAD, codes, files, ids, picture, refused

pytestmark = pytest.mark.usefixtures("here")

LINE = f"{QUAD},OPEN\n"


def unmarked(path, contents, encoding, *, windows=False, repeated=False):
    """`repeated` adds the field that has each name once more, as UTF-8."""

    class Entry(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits & ~0x800  # later Pythons mark every name

    with zipfile.ZipFile(path, "w") as packed:
        for name, content in contents.items():
            entry = Entry(name)
            entry.create_system = 0 if windows else 3
            if repeated:
                field = struct.pack("<BI", 1, zlib.crc32(name.encode(encoding))) + name.encode()
                entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
            packed.writestr(entry, content)
    return path


@pytest.mark.parametrize(
    ("name", "written", "given", "made"),
    [
        ("façade", "utf-8", None, {}),
        ("招牌", "utf-8", "gbk", {}),
        ("招牌", "gbk", "gbk", {}),
        ("图片", "gbk", "gbk", {"windows": True}),  # these bytes are valid UTF-8 too
        ("表示", "cp932", "cp932", {}),  # one of these is a backslash
        ("招牌", "gbk", None, {"repeated": True}),
        ("café", "cp437", None, {}),
        ("café", "cp437", "cp1252", {}),
    ],
)
def test_labels_and_pictures_get_their_names(name, written, given, made):
    unmarked("gt.zip", {f"gt_{name}.txt": LINE}, written, **made)
    unmarked("pictures.zip", {f"{name}.png": picture("a.png").read_bytes()}, written, **made)
    assert ids(rrcdata.read("gt.zip", encoding=given)) == [name]
    files("gt", {f"gt_{name}.txt": LINE})
    assert rrcdata.crop("gt", "words", images="pictures.zip", encoding=given, style="ic15").crops == 1
    rrcdata.convert("gt", "a.parquet", images="pictures.zip", encoding=given)
    assert rrcdata.read("a.parquet").picture(0).size == (200, 100)


def test_a_name_in_an_unknown_code_page_is_refused():
    error = refused(rrcdata.read, unmarked("gt.zip", {"gt_招牌.txt": LINE, "gt_a.txt": LINE}, "gbk"))
    assert codes(error) == {"bad-encoding": 1}
    assert "--encoding" in str(error)


def test_such_pictures_are_missing_for_a_reason_that_is_told():
    files("gt", {"gt_招牌.txt": LINE})
    unmarked("pictures.zip", {"招牌.png": picture("a.png").read_bytes()}, "gbk")
    error = refused(rrcdata.crop, "gt", "words", images="pictures.zip", style="ic15")
    assert codes(error)["bad-encoding"] == 1


def test_a_garbled_name_that_is_in_no_id_does_no_harm():
    source = unmarked("gt.zip", {"标注/gt_img_1.txt": LINE, "说明.doc": ""}, "gbk")
    assert ids(rrcdata.read(source)) == ["img_1"]
