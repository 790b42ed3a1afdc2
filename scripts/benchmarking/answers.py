"""Print a short digest of a job's output, by which two programs' answers are compared.

python scripts/benchmarking/answers.py KIND PATH
"""

import hashlib
import json
import sys
from pathlib import Path

import duckdb
import lmdb
from PIL import Image


def digest(items):
    hashed = hashlib.sha256()
    for item in items:
        hashed.update(repr(item).encode())
    return hashed.hexdigest()


def coco(path):
    """Each outline, with its picture's name and width."""
    document = json.loads(path.read_bytes())
    images = {image["id"]: (image["file_name"].split("/")[-1], image["width"]) for image in document["images"]}
    outlines = ((images[each["image_id"]], *map(float, each["segmentation"][0])) for each in document["annotations"])
    return digest(sorted(outlines))


def word_list(path):
    table = duckdb.read_parquet(str(path))
    text = "regions[1].text" if "regions" in table.columns else "text"
    return table.aggregate(f"count(*), bit_xor(hash(file_name, {text}))").fetchall()[0]


def scenes(path):
    """The pictures, the regions, and the sum of all x to nine digits."""
    table = duckdb.read_parquet(str(path))
    sum_of_x = "sum(list_sum([list_sum([point.x for point in region.points]) for region in regions]))"
    pictures, regions, total = table.aggregate(f"count(*), sum(len(regions)), {sum_of_x}").fetchall()[0]
    return scene_facts(pictures, regions, total)


def coco_scenes(path):
    document = json.loads(path.read_bytes())
    total = sum(sum(each["segmentation"][0][::2]) for each in document["annotations"])
    return scene_facts(len(document["images"]), len(document["annotations"]), total)


def mat_scenes(path):
    from scipy.io import loadmat

    variables = loadmat(path)
    boxes = [*variables["wordBB"].flat, *variables["charBB"].flat]
    total = sum(float(cell[0].sum(dtype=float)) for cell in boxes)
    return scene_facts(variables["imnames"].size, sum(cell.size for cell in boxes) // 8, total)


def scene_facts(pictures, regions, sum_of_x):
    return f"{pictures} pictures, {regions} regions, {sum_of_x:.8e}"


def database(path):
    """Every key and every value."""
    with lmdb.open(str(path), readonly=True, lock=False) as opened, opened.begin() as transaction:
        return digest((key, hashlib.sha256(value).digest()) for key, value in transaction.cursor())


def crops(path):
    """Each crop's line of the list, and its size."""
    lines = (path / "gt.txt").read_text("utf-8-sig").splitlines()
    return digest((line, Image.open(path / line.partition(",")[0]).size) for line in lines)


KINDS = {kind.__name__: kind for kind in (coco, word_list, scenes, coco_scenes, mat_scenes, database, crops)}

if __name__ == "__main__":
    print(KINDS[sys.argv[1]](Path(sys.argv[2])))
