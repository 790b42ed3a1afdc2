"""Predictions stay with their own pictures, whichever form they come in."""

import rrcdata
from rrcdata import Dataset, Sample
from tests.helpers import QUAD, box, codes, files, ids, refused, texts


def test_a_corrected_coco_dataset_keeps_its_pictures_names(tmp_path):
    found = Dataset([Sample("shop", [box(10, 10, 90, 30, "OPFN", confidence=0.5)], width=200, height=100)])
    rrcdata.write(found, tmp_path / "found.json", format="coco:role=truth")
    rrcdata.lexicon.apply(tmp_path / "found.json", tmp_path / "corrected.json", lexicon=["OPEN"])
    corrected = rrcdata.read(tmp_path / "corrected.json")
    assert (ids(corrected), texts(corrected), corrected[0].regions[0].confidence) == (["shop"], ["OPEN"], 0.5)


def test_the_lexicons_of_one_split_do_not_serve_another(tmp_path):
    files(tmp_path, {"train/voc_img_1.txt": "OPEN\nLATE\n"})

    def corrected(name):
        return rrcdata.lexicon.apply(Dataset([Sample(name, [box(10, 10, 90, 30, "OPFN")])]), lexicon=tmp_path).dataset

    assert texts(corrected("train/img_1")) == texts(corrected("img_1")) == ["OPEN"]
    assert "no-lexicon" in codes(refused(corrected, "val/img_1"))


def test_a_rects_submission_is_read_picture_by_picture(tmp_path):
    files(tmp_path, {"task4.txt": f"test_000001.jpg\n{QUAD},出口\n{QUAD},OPEN\ntest_000002.jpg\n{QUAD},7\n"})
    dataset = rrcdata.read(tmp_path / "task4.txt")
    assert (dataset.role, [len(sample.regions) for sample in dataset]) == ("results", [2, 1])
