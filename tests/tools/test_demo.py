"""Drawing the demo where something is already."""

import pytest

import rrcdata
from tests.helpers import QUAD, codes, files, refused, tree

OWN_LABELS = {"gt/gt_img_1.txt": f"{QUAD},MINE\n"}


@pytest.mark.parametrize("others", [{}, {"weak.json": "{}"}])
def test_even_force_spares_a_real_dataset_with_the_demos_names(tmp_path, others):
    before = tree(files(tmp_path, OWN_LABELS | others))
    assert codes(refused(rrcdata.demo, tmp_path, force=True)) == {"destination-exists": len(before)}
    assert tree(tmp_path) == before


def test_force_draws_beside_other_files_and_restores_an_earlier_demo(tmp_path):
    files(tmp_path, {"notes.txt": "mine"})
    rrcdata.demo(tmp_path, force=True)
    drawn = tree(tmp_path)
    files(tmp_path, OWN_LABELS)
    rrcdata.demo(tmp_path, force=True)
    assert tree(tmp_path) == drawn and "notes.txt" in drawn
