"""A zip reads the same whether its directory is plain or is left to `zipfile`."""

import zipfile

import pytest

import rrcdata
from tests.helpers import QUAD, archive, ids, texts

LABELS = {"gt_img_1.txt": f"{QUAD},OPEN", "gt_img_2.txt": f"{QUAD},SHUT"}


def assert_reads(path):
    dataset = rrcdata.read(path)
    assert ids(dataset) == ["img_1", "img_2"]
    assert texts(dataset) == ["OPEN", "SHUT"]


@pytest.mark.parametrize("comment", [b"", b"made by hand", b"PK\x01\x02 is the mark of an entry"])
def test_comments_and_extra_fields(tmp_path, comment):
    with zipfile.ZipFile(tmp_path / "gt.zip", "w") as packed:
        packed.comment = comment
        for name, content in LABELS.items():
            entry = zipfile.ZipInfo(name)
            entry.comment = comment
            entry.extra = b"UT\x05\x00\x01\x00\x00\x00\x00"  # a time, as Info-ZIP adds
            packed.writestr(entry, content)
    assert_reads(tmp_path / "gt.zip")


def test_bytes_before_the_zip(tmp_path):
    path = archive(tmp_path / "gt.zip", LABELS)
    path.write_bytes(b"a program that unpacks it" + path.read_bytes())
    assert_reads(path)


@pytest.mark.parametrize("limit", ["ZIP_FILECOUNT_LIMIT", "ZIP64_LIMIT"])
def test_the_records_of_a_very_large_zip(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(zipfile, limit, 1)
    assert_reads(archive(tmp_path / "gt.zip", LABELS))
