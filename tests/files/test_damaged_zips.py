"""A zip that opens, and whose entries are not what was put in."""

import zipfile

import pytest

import rrcdata
from tests.helpers import QUAD, archive, codes, refused


def with_one_letter_changed(path, lines):
    """The entry is stored uncompressed, so it still reads as labels and only its checksum tells."""
    archive(path, {"res_img_1.txt": f"{QUAD},OPEN\n" * lines}, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"OPEN", b"OVEN", 1))
    return path


@pytest.mark.parametrize("lines", [1, 5000])
def test_an_entry_with_a_wrong_checksum_is_refused(tmp_path, lines):
    source = with_one_letter_changed(tmp_path / "results.zip", lines)
    assert codes(refused(rrcdata.read, source)) == {"bad-archive": 1}


def test_a_submission_with_a_wrong_checksum_is_rejected(tmp_path):
    source = with_one_letter_changed(tmp_path / "submit.zip", lines=1)
    verdict = rrcdata.submission.check(source, task="ic15-e2e")
    assert not verdict.accepted
    assert codes(verdict) == {"bad-archive": 1}
