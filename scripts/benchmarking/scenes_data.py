"""Generate the benchmark's data, shaped like the IC15 test set and like LSVT.

python scripts/benchmarking/scenes_data.py FOLDER PICTURES [weak]
"""

import json
import os
import sys
import zipfile
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

REGIONS_PER_PICTURE = 10.46  # IC15's test set has 5,230 in 500
rng = np.random.default_rng(0)
WORDS = ["".join(rng.choice(list("ABCDEFGHIKLMNOPRSTUaeinorst"), rng.integers(3, 10))) for _ in range(20_000)]
HANZI = ["".join(map(chr, rng.integers(0x4E00, 0x5E00, rng.integers(2, 9)))) for _ in range(50_000)]


def quads(centres):
    """Slightly turned word boxes: clockwise, with whole coordinates."""
    half = rng.uniform((12, 6), (50, 14), (len(centres), 2))[:, None] * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    turn = np.exp(1j * rng.normal(0, 0.12, (len(centres), 1)))
    corners = (half[..., 0] + 1j * half[..., 1]) * turn
    return np.rint(np.stack([corners.real, corners.imag], axis=2) + centres[:, None]).astype(int)


def scenes(pictures):
    """For each picture, its truth and its predictions as IC15 lines. Words stand close together, as on signs."""
    counts = rng.multinomial(round(pictures * REGIONS_PER_PICTURE), rng.dirichlet(np.full(pictures, 1.5)))
    for count in counts:
        yield files_of(quads(rng.uniform((260, 160), (1020, 560)) + rng.uniform(-1, 1, (count, 2)) * (200, 100)), 0.6)


def page(words):
    columns = round(words**0.5 / 2)
    grid = np.stack([np.arange(words) % columns * 105 + 60, np.arange(words) // columns * 32 + 30], axis=1)
    return files_of(quads(grid), 0.05)


def files_of(boxes, ignored_share):
    ignored = rng.random(len(boxes)) < ignored_share
    texts = [
        "###" if ignore else WORDS[i]
        for ignore, i in zip(ignored, rng.integers(len(WORDS), size=len(boxes)), strict=True)
    ]
    found = boxes[rng.random(len(boxes)) < np.where(ignored, 0.35, 0.9)]
    found = found + rng.integers(-2, 3, found.shape) + rng.integers(-5, 6, (len(found), 1, 2))
    truth = [",".join([*map(str, box), text]) for box, text in zip(boxes.reshape(-1, 8).tolist(), texts, strict=True)]
    return [
        "".join(line + "\r\n" for line in lines)
        for lines in (truth, [",".join(map(str, box)) for box in found.reshape(-1, 8).tolist()])
    ]


def write_zips(folder, name, pictures):
    with (
        zipfile.ZipFile(folder / f"{name}_gt.zip", "w", zipfile.ZIP_DEFLATED) as truth,
        zipfile.ZipFile(folder / f"{name}_res.zip", "w", zipfile.ZIP_DEFLATED) as found,
    ):
        for number, (labels, results) in enumerate(pictures, 1):
            truth.writestr(f"gt_img_{number}.txt", labels)
            found.writestr(f"res_img_{number}.txt", results)


def write_folder(folder):
    """The layout that Datumaro wants. The pictures are links to a few files, to save space."""
    labels = folder / "folder/test"
    (labels / "images").mkdir(parents=True)
    with zipfile.ZipFile(folder / "large_gt.zip") as truth:
        truth.extractall(labels)
        for i in range(len(truth.namelist())):
            original = folder / f"originals/picture_{i // 30_000}.jpg"
            if not original.exists():
                Image.new("RGB", (1280, 720), "grey").save(original)
            os.link(original, labels / f"images/img_{i + 1}.jpg")


def lsvt_regions(count):
    for box in quads(rng.uniform((60, 60), (1200, 1200), (count, 2))):
        steps = np.linspace(0, 1, rng.choice([2, 2, 2, 2, 2, 2, 2, 2, 4, 6]))[:, None]
        points = np.concatenate([box[0] + steps * (box[1] - box[0]), box[2] + steps * (box[3] - box[2])]).astype(int)
        hidden = bool(rng.random() < 0.36)
        text = "###" if hidden else HANZI[rng.integers(len(HANZI))]
        yield {"transcription": text, "points": points.tolist(), "illegibility": hidden}


def write_lsvt(path, pictures):
    """Past LSVT's own 30,000 pictures, the same ones repeat under new names."""
    drawn = [json.dumps(list(lsvt_regions(13)), ensure_ascii=False) for _ in range(min(pictures, 30_000))]
    with open(path, "w", encoding="utf-8") as file:
        for i in range(pictures):
            file.write(f'{", " if i else "{"}"gt_{i}": {drawn[i % len(drawn)]}')
        file.write("}")


def detections(keyword):
    """Five to ten of them. The keyword is mostly among them, and now and then in two halves."""
    boxes = quads(rng.uniform((60, 60), (1200, 1200), (rng.integers(5, 11), 2))).tolist()
    texts = [HANZI[i] for i in rng.integers(len(HANZI), size=len(boxes))]
    luck = rng.random()
    if luck < 0.1:
        a, b, c, d = np.array(boxes[0])
        top, bottom = (a + b) // 2, (c + d) // 2
        boxes[:2] = np.array([[a, top, bottom, d], [top, b, c, bottom]]).tolist()
        texts[:2] = keyword[: len(keyword) // 2], keyword[len(keyword) // 2 :]
    elif luck < 0.85:
        texts[0] = keyword
    return list(zip(boxes, rng.random(len(boxes)).round(4).tolist(), texts, strict=True))


def write_weak(folder, pictures):
    """Weak labels, and predictions in another order: as LSVT's JSON and as a zip. They repeat under new names."""
    folder.mkdir(parents=True)
    weak = {f"gt_{i}": [{"transcription": HANZI[i % len(HANZI)]}] for i in range(pictures)}
    (folder / "weak.json").write_text(json.dumps(weak, ensure_ascii=False), "utf-8")
    drawn = list(map(detections, HANZI[:pictures]))
    keys = ("points", "confidence", "transcription")
    with (
        open(folder / "pred.json", "w", encoding="utf-8") as file,
        zipfile.ZipFile(folder / "pred.zip", "w", zipfile.ZIP_DEFLATED) as packed,
    ):
        for position, i in enumerate(rng.permutation(pictures)):
            found = drawn[i % len(drawn)]
            items = [dict(zip(keys, each, strict=True)) for each in found]
            file.write(f'{", " if position else "{"}"res_{i}": {json.dumps(items)}')
            lines = (",".join(map(str, [*chain(*box), score, text])) + "\n" for box, score, text in found)
            packed.writestr(f"res_{i}.txt", "".join(lines))
        file.write("}")


def write_many_folders(folder, count):
    """A list of crops whose folders all use the same few names, as those of videos and documents do."""
    names = [f"{number}/{i}.png" for number in range(count) for i in range(5)]
    Image.new("RGB", (100, 32), "grey").save(folder / "originals/crop.png")
    for name in names:
        (folder / "crops" / name).parent.mkdir(parents=True, exist_ok=True)
        os.link(folder / "originals/crop.png", folder / "crops" / name)
    (folder / "crops.txt").write_text("".join(f"data/{name}\tword\n" for name in names), "utf-8")


def main(folder, pictures):
    folder.mkdir(parents=True)
    (folder / "originals").mkdir()  # of the pictures, where no search for them looks
    write_zips(folder, "large", scenes(pictures))
    write_folder(folder)
    if pictures <= 30_000:
        write_zips(folder, "small", scenes(500))
        write_zips(folder, "pages", (page(500) for _ in range(20)))
        write_zips(folder, "dense", [page(20_000)])
        weak = {f"gt_{i}": [{"transcription": HANZI[i % len(HANZI)]}] for i in range(400_000)}
        (folder / "weak.json").write_text(json.dumps(weak, ensure_ascii=False), "utf-8")
        write_many_folders(folder, 2000)
    write_lsvt(folder / "lsvt.json", pictures)


if __name__ == "__main__":
    write = write_weak if sys.argv[3:] == ["weak"] else main
    write(Path(sys.argv[1]), int(sys.argv[2]))
