"""A group of duplicates holds copies of one picture, and not a chain of lookalikes."""

from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

import rrcdata
from rrcdata.tools.alike import alike_groups
from rrcdata.tools.fingerprints import Fingerprint

pytestmark = pytest.mark.usefixtures("here")


def test_crops_of_other_words_are_no_duplicates_but_copies_are():
    Path("crops").mkdir()
    for number in range(5200, 5320):
        crop = Image.new("L", (96, 32), 230)
        ImageDraw.Draw(crop).text((8, 1), str(number), font=ImageFont.load_default(26), fill=30)
        crop.save(f"crops/{number}.png")
    Image.open("crops/5208.png").resize((72, 24)).save("crops/smaller.png")
    Image.open("crops/5268.png").save("crops/packed.jpg", quality=40)
    groups = [{Path(name).stem for name in group.pictures} for group in rrcdata.duplicates("crops").groups]
    assert groups == [{"5208", "smaller"}, {"5268", "packed"}]


def drifting(count):
    """Like the frames of a pan: each hash is four bits from the one before."""
    return [Fingerprint(bytes([step]), (1 << 4 * step) - 1) for step in range(count)]


def test_every_picture_of_a_group_is_like_its_first():
    groups = alike_groups(drifting(12), [0] * 12, distance=6)
    assert all(abs(member - group[0]) <= 1 for group in groups for member in group)
    assert {member for group in groups for member in group} == set(range(12))


@pytest.mark.parametrize("first_of_test", range(1, 8))
def test_no_leak_hides_between_two_groups(first_of_test):
    sources = [int(step >= first_of_test) for step in range(8)]
    groups = alike_groups(drifting(8), sources, distance=6)
    assert any({first_of_test - 1, first_of_test} <= set(group) for group in groups)
