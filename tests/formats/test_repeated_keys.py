"""JSON objects that have a key twice, as files that were joined by hand do. Neither record may vanish."""

import pytest

import rrcdata
from tests.helpers import codes, files, ids, refused, texts

pytestmark = pytest.mark.usefixtures("here")
PICTURE = '"1": {"id": 1, "file_name": "a.jpg"}'


def annotation(text):
    return f'"7": {{"id": 7, "image_id": 1, "bbox": [1, 1, 9, 9], "utf8_string": "{text}", "legibility": "legible"}}'


def saved(content):
    files(".", {"labels.json": content})
    return "labels.json"


def test_coco_text_keeps_both_annotations_and_warns():
    dataset = rrcdata.read(saved(f'{{"imgs": {{{PICTURE}}}, "anns": {{{annotation("in")}, {annotation("out")}}}}}'))
    assert texts(dataset) == ["in", "out"]
    assert "repeated-id" in codes(dataset)


@pytest.mark.parametrize("key", ["1", "2"])
def test_coco_text_refuses_two_pictures_of_one_number(key):
    other = f'"{key}": {{"id": 1, "file_name": "b.jpg"}}'
    source = saved(f'{{"imgs": {{{PICTURE}, {other}}}, "anns": {{{annotation("in")}}}}}')
    assert "repeated-id" in codes(refused(rrcdata.read, source))


def test_text_renderer_refuses_two_texts_for_one_crop():
    source = saved('{"num-samples": 2, "labels": {"0": "in", "0": "out"}}')
    assert "repeated-id" in codes(refused(rrcdata.read, source))


def test_a_via_project_keeps_both_pictures():
    entries = '"1": {"filename": "a.jpg", "regions": []}, "1": {"filename": "b.jpg", "regions": []}'
    assert ids(rrcdata.read(saved(f'{{"_via_img_metadata": {{{entries}}}}}'))) == ["a", "b"]
