"""A long COCO file is read in runs of annotations, and the usual ones many at once, which must change nothing."""

import json

import pytest

import rrcdata
from rrcdata import Region
from rrcdata.core import limits
from rrcdata.files import source
from rrcdata.formats.coco import annotation_reader
from rrcdata.formats.parsing import json_files, json_runs
from tests.helpers import CORNERS, codes, files, finding, refused, regions

pytestmark = pytest.mark.usefixtures("here")
FLAT = [10, 10, 90, 10, 90, 30, 10, 30]
IMAGES = [{"id": number, "file_name": f"{number}.jpg", "width": 200, "height": 100} for number in range(1, 6)]


def annotations(**odd):
    """Thirty that take turns over the pictures. The twentieth is `odd`."""
    usual = [
        {"id": n, "image_id": n % 5 + 1, "category_id": 1, "segmentation": [FLAT], "text": f"word {n}"}
        for n in range(1, 31)
    ]
    usual[19] |= odd
    return usual


def dataset(**odd):
    return {"images": IMAGES, "annotations": annotations(**odd), "categories": [{"id": 1, "name": "text"}]}


def read(**options):
    found = rrcdata.read("labels.json", skip_invalid=True, **options)
    return list(found), [region.extra for region in regions(found)], found.findings


def shorten_runs(monkeypatch):
    monkeypatch.setattr(json_runs, "RUN_BYTES", 300)
    monkeypatch.setattr(json_files, "BLOCK_BYTES", 170)
    monkeypatch.setattr(source, "BLOCK_BYTES", 170)
    monkeypatch.setattr(limits, "JSON_PART_BYTES", 1000)
    monkeypatch.setattr(limits, "BATCH_REGIONS", 8)


@pytest.mark.parametrize(
    "odd",
    [
        {},
        {"id": 3},
        {"id": "3"},
        {"id": None},
        {"image_id": "2"},
        {"image_id": 9},
        {"category_id": 2},
        {"iscrowd": 1, "text": None},
        {"score": 0.5, "script": "Latin"},
        {"text": '"}, {"a": 1}, {'},
        {"text": None, "attributes": {"occluded": False, "text": "inner", "rotation": 0}},
        {"attributes": {"text": "other"}},
        {"attributes": {"text": 7}},
        {"attributes": {"legible": False}},
        {"segmentation": [], "bbox": [0.1, 0.1, 0.2, 0.2]},
        {"segmentation": [], "bbox": [10, 10, 80, 20], "attributes": {"rotation": 30}},
        {"segmentation": [FLAT, [100, 10, 120, 10, 120, 30]]},
        {"segmentation": [[1, 2, 3]]},
        {"segmentation": [[]]},
        {"bbox": "none"},
        {"chars": [{"text": "a"}] * 50},
    ],
    ids=lambda odd: " ".join(odd),
)
@pytest.mark.parametrize("content", [dataset, annotations])
def test_runs_give_what_single_annotations_do(monkeypatch, content, odd):
    files(".", {"labels.json": "\ufeff" + json.dumps(content(**odd), indent=1).replace("\n", "\r\n")})
    at_once = read()
    shorten_runs(monkeypatch)
    in_runs = read()
    monkeypatch.setattr(annotation_reader, "take_texts", lambda annotations: None)
    assert at_once == in_runs == read()
    assert len(at_once[1]) >= 29


@pytest.mark.parametrize("encoding", [None, "utf-16"])
def test_a_late_fault_has_its_place(monkeypatch, encoding):
    lines = ",\n".join(map(json.dumps, annotations(image_id=9)))
    text = f'{{"images": {json.dumps(IMAGES)},\n"annotations": [\n{lines}]}}'
    files(".", {"labels.json": text.encode(encoding or "utf-8")})
    shorten_runs(monkeypatch)
    (place,) = finding(refused(rrcdata.read, "labels.json", encoding=encoding), "bad-record").places
    assert (place.line, place.image, place.region) == (22, "9", 19)


def test_shuffled_annotations_keep_their_order_and_their_ids(monkeypatch):
    files(".", {"labels.json": dataset(id=3)})
    shorten_runs(monkeypatch)
    found = rrcdata.read("labels.json")
    assert [region.text for region in found["1"].regions] == [f"word {n}" for n in range(5, 31, 5)]
    assert found["1"].regions[3] == Region(CORNERS, "word 20", extra={"coco": {"id": 3}})
    assert codes(found) == {"repeated-id": 1}
    assert [(place.image, place.region) for place in found.findings[0].places] == [("1", 19)]


def test_a_long_list_is_recognised_by_its_first_item():
    files(".", {"labels.json": {"images": [{"id": n, "file_name": f"出口{n}.jpg"} for n in range(3000)]}})
    found = rrcdata.read("labels.json")
    assert (found.format, len(found)) == ("coco", 3000)
