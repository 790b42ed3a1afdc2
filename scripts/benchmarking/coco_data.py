"""Generate large COCO and TextOCR files, in the shapes that such files ordinarily have.

    python scripts/benchmarking/coco_data.py FOLDER MEGABYTES [SHAPE...]

Each shape becomes SHAPE.json, and SHAPE.facts.json counts its pictures, regions, points and do-not-care regions.
"""

import json
import sys
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

SAMPLE = 10_000  # pictures that show how many fill a megabyte
LETTERS = list("ABCDEFGHIKLMNOPRSTUaeinorst")
LICENCE = {"id": 1, "name": "CC BY 4.0", "url": "https://creativecommons.org/licenses/by/4.0/"}


def drawn_pictures(*, words, ignored, sides, decimals):
    """For ever, a picture's regions: flat points, box and text, which is None for do-not-care.

    `words` is their mean number, and `sides` are the numbers of points along the top of a text.
    """
    rng = np.random.default_rng(0)
    vocabulary = ["".join(rng.choice(LETTERS, rng.integers(3, 10))) for _ in range(20_000)]
    while True:
        count = round(rng.gamma(1.5, words / 1.5))
        points = outlines(rng, count, rng.choice(sides)).round(decimals)
        points = points if decimals else points.astype(int)
        boxes = np.hstack([points.min(axis=1), np.ptp(points, axis=1)]).round(decimals)
        texts = [None if rng.random() < ignored else vocabulary[i] for i in rng.integers(len(vocabulary), size=count)]
        flat = points.reshape(count, 2 * points.shape[1])
        yield list(zip(flat.tolist(), boxes.tolist(), texts, strict=True))


def outlines(rng, count, side):
    """Slightly turned and bent words, clockwise from their top left corner."""
    along = np.linspace(-1, 1, side)
    x = np.concatenate([along, along[::-1]])
    y = np.repeat([-1, 1], side) + rng.normal(0, 0.5, (count, 1)) * (1 - x**2)
    upright = rng.uniform(12, 50, (count, 1)) * x + 1j * rng.uniform(6, 14, (count, 1)) * y
    turned = upright * np.exp(1j * rng.normal(0, 0.12, (count, 1)))
    return np.stack([turned.real, turned.imag], axis=2) + rng.uniform((70, 70), (1210, 650), (count, 1, 2))


def coco_annotations(pictures):
    regions = ((number, *region) for number, own in enumerate(pictures, 1) for region in own)
    for position, (number, points, box, text) in enumerate(regions, 1):
        numbers = {"id": position, "image_id": number, "category_id": 1, "bbox": box, "area": round(box[2] * box[3], 2)}
        yield numbers | {"iscrowd": int(text is None), "segmentation": [points]} | ({"text": text} if text else {})


def coco_images(pictures):
    return [{"id": n, "file_name": f"img_{n}.jpg", "width": 1280, "height": 720} for n in range(1, len(pictures) + 1)]


def as_exported(pictures, *, shuffled=False):
    """As rrcdata writes COCO, with each text in two places."""
    annotations = [
        each | {"attributes": {"text": each["text"]}} if "text" in each else each for each in coco_annotations(pictures)
    ]
    if shuffled:
        np.random.default_rng(0).shuffle(annotations)
    head = {"info": {}, "licenses": [], "categories": [{"id": 1, "name": "text"}]}
    return json.dumps(head | {"images": coco_images(pictures), "annotations": annotations}, separators=(",", ":"))


def as_published(pictures, *, shuffled=False):
    """As COCO's own files are: with licences, and with the categories last."""
    annotations = list(coco_annotations(pictures))
    if shuffled:
        np.random.default_rng(0).shuffle(annotations)
    images = [image | {"license": 1, "date_captured": "2020-01-01"} for image in coco_images(pictures)]
    head = {"info": {"description": "Invented words"}, "licenses": [LICENCE]}
    return json.dumps(head | {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "text"}]})


def as_textocr(pictures):
    rng = np.random.default_rng(0)
    document = {"info": {}, "imgs": {}, "anns": {}, "imgToAnns": {}}
    for regions in pictures:
        key = rng.bytes(8).hex()
        name = f"train/{key}.jpg"
        document["imgs"][key] = {"id": key, "width": 1280, "height": 720, "set": "train", "file_name": name}
        document["imgToAnns"][key] = [f"{key}_{n}" for n in range(1, len(regions) + 1)]
        for own, (points, box, text) in zip(document["imgToAnns"][key], regions, strict=True):
            said = {"utf8_string": text or ".", "points": points, "area": round(box[2] * box[3], 2)}
            document["anns"][own] = {"id": own, "image_id": key, "bbox": box} | said
    return json.dumps(document)


quads = partial(drawn_pictures, words=10.46, ignored=0.6, sides=[2], decimals=0)  # as in IC15
curves = partial(drawn_pictures, words=10, ignored=0.15, sides=[2, 4, 7, 7, 10, 16], decimals=2)
dense = partial(drawn_pictures, words=48, ignored=0.3, sides=[2] * 30 + [5], decimals=2)
SHAPES = {
    "quads": (quads, as_exported),
    "quads-shuffled": (quads, partial(as_exported, shuffled=True)),
    "polygons": (curves, as_published),
    "polygons-shuffled": (curves, partial(as_published, shuffled=True)),
    "textocr": (dense, as_textocr),
}


def write(folder, shape, megabytes):
    draw, spell = SHAPES[shape]
    bytes_per_picture = len(spell(list(islice(draw(), SAMPLE)))) / SAMPLE
    pictures = list(islice(draw(), round(megabytes * 1e6 / bytes_per_picture)))
    (folder / f"{shape}.json").write_text(spell(pictures), "utf-8")
    regions = list(chain.from_iterable(pictures))
    facts = {
        "pictures": len(pictures),
        "regions": len(regions),
        "points": sum(len(points) // 2 for points, _, _ in regions),
        "ignored": sum(text is None for _, _, text in regions),
    }
    (folder / f"{shape}.facts.json").write_text(json.dumps(facts), "utf-8")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for name in sys.argv[3:] or SHAPES:
        write(Path(sys.argv[1]), name, float(sys.argv[2]))
