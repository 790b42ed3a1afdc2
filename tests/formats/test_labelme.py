"""LabelMe sources with more files than the sample that shows where their texts are."""

import base64

import pytest

import rrcdata
from tests.helpers import CORNERS, codes, files, finding, picture, refused, regions, texts

COUNT = 1200  # every third file is in the sample, and ODD_ONE is not
ODD_ONE = 1001


def document(label="text", description="", **members):
    return {"shapes": [{"label": label, "description": description, "points": CORNERS}], **members}


def source(folder, usual, odd):
    return files(folder, {f"{number}.json": odd if number == ODD_ONE else usual for number in range(COUNT)})


def test_texts_in_labels_are_found_and_a_later_description_is_kept(tmp_path):
    dataset = rrcdata.read(source(tmp_path, document("OPEN"), document("EXIT", "a comment")))
    assert texts(dataset).count("OPEN") == COUNT - 1
    odd = regions(dataset)[ODD_ONE]
    assert (odd.text, odd.extra) == ("EXIT", {"labelme": {"description": "a comment"}})
    assert codes(dataset) == {"fields-inferred": 1}


def test_a_later_label_among_descriptions_is_kept_and_reported(tmp_path):
    dataset = rrcdata.read(source(tmp_path, document(description="OPEN"), document("sign")))
    odd = regions(dataset)[ODD_ONE]
    assert (odd.text, odd.extra) == (None, {"labelme": {"label": "sign"}})
    assert "`description`" in finding(dataset, "fields-inferred").cause


@pytest.mark.parametrize("usual", [document(), {"shapes": []}])
def test_a_later_label_is_refused_where_the_sample_had_no_texts(tmp_path, usual):
    folder = source(tmp_path, usual, document("OPEN"))
    error = refused(rrcdata.read, folder, skip_invalid=True)
    assert codes(error) == {"ambiguous-format": 1}
    assert f"{ODD_ONE}.json" in str(error) and "labelme:text=label" in str(error)
    assert "OPEN" in texts(rrcdata.read(folder, format="labelme:text=label"))


def test_the_batch_size_does_not_change_where_the_texts_are(tmp_path):
    documents = [document("sign", "OPEN")] * 200 + [document("EXIT")] * (COUNT - 200)
    files(tmp_path, {f"{number}.json": content for number, content in enumerate(documents)})
    batches = list(rrcdata.scan(tmp_path, batch_size=100))
    assert texts(batches[0]) == ["sign"] * 100
    assert [sample for batch in batches for sample in batch] == list(rrcdata.read(tmp_path))


def test_embedded_pictures_come_a_few_at_a_time(tmp_path):
    data = base64.b64encode(picture(tmp_path / "a.png").read_bytes()).decode()
    folder = files(tmp_path / "in", {f"{number}.json": document(imageData=data) for number in range(100)})
    sizes = [len(batch) for batch in rrcdata.scan(folder)]
    assert sum(sizes) == 100 and max(sizes) < 50
