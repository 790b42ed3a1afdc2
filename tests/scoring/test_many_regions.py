"""Enough regions for several threads to have a share, whose results must come together in order."""

import json

import rrcdata
from tests.helpers import archive

PICTURES = 350
WORDS = 100


def zipped(path, prefix, words):
    """Picture `n` has `words(n)` slanted words, at a place of its own."""

    def lines(number):
        corners = (
            [number, y, number + 80, y + 2, number + 80, y + 22, number, y + 20] for y in range(0, 30 * WORDS, 30)
        )
        return [",".join(map(str, [*quad, f"w{number}"])) for quad in corners][: words(number)]

    return archive(path, {f"{prefix}_img_{n}.txt": "\n".join(lines(n)) for n in range(1, PICTURES + 1)})


def test_each_picture_keeps_its_own_matches(tmp_path):
    truth = zipped(tmp_path / "gt.zip", "gt", lambda number: WORDS)
    found = zipped(tmp_path / "res.zip", "res", lambda number: WORDS - number % 7)
    (score,) = rrcdata.evaluate(truth, found, protocol="iou").results
    assert [row["matched"] for row in score.per_image()] == [WORDS - n % 7 for n in range(1, PICTURES + 1)]


def test_coco_annotations_stay_in_order(tmp_path):
    truth = zipped(tmp_path / "gt.zip", "gt", lambda number: WORDS)
    rrcdata.convert(truth, tmp_path / "coco.json", to_format="coco", image_size=(500, 3100))
    annotations = json.loads((tmp_path / "coco.json").read_bytes())["annotations"]
    assert [item["id"] for item in annotations] == list(range(1, PICTURES * WORDS + 1))
    assert all(item["text"] == f"w{item['image_id']}" == f"w{item['bbox'][0]}" for item in annotations)
