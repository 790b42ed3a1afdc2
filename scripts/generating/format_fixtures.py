"""A tiny dataset in each format, which the manual shows and the tests read.

Its text files are in tests/formats/fixtures/NAME. Its pictures and binary files are made here, in plain code.
"""

import io
import shutil
from pathlib import Path

import lmdb
import numpy as np
from PIL import Image
from scipy.io import savemat

import rrcdata

TEXT_FILES = Path(__file__).resolve().parents[2] / "tests/formats/fixtures"
SIZE = (200, 100)
BOXES = {"OPEN": (20, 10, 90, 40), "$100,000": (20, 50, 180, 80), "EXIT": (120, 10, 160, 40)}
PICTURES = {
    "sidecar": ["word_1.png", "word_2.png", "word_3.png"],
    "file-names": ["OPEN_0.jpg", "$100,000_1.jpg", "EXIT_2.jpg"],
    "pictures": ["img_1.jpg", "img_2.jpg", "img_3.jpg"],
    "masks": ["res_img_1.png", "res_img_2.png", "res_img_3.png"],
    # The numbers of these formats mean nothing without the picture's size.
    "tesseract-box": ["img_1.png"],
    "yolo": ["images/train/img_1.jpg"],
    "textract": ["img_1.jpg"],
}


def lay_out(name, parent):
    """Make the format's fixture in a new folder of its name, and return that."""
    folder = parent / name
    folder.mkdir()
    if (TEXT_FILES / name).is_dir():
        shutil.copytree(TEXT_FILES / name, folder, dirs_exist_ok=True)
    for picture in PICTURES.get(name, ()):
        (folder / picture).parent.mkdir(parents=True, exist_ok=True)
        drawing().save(folder / picture)
    if name in BINARY_FILES:
        BINARY_FILES[name](folder)
    return folder


def drawing():
    """Black boxes on white, which will do for a photograph, a crop and a mask."""
    picture = Image.new("L", SIZE, "white")
    for box in BOXES.values():
        picture.paste("black", box)
    return picture


def write_parquet(folder):
    rrcdata.convert(TEXT_FILES / "ic15", folder / "labels.parquet")


def write_lmdb(folder):
    picture = io.BytesIO()
    drawing().save(picture, "PNG")
    with lmdb.open(str(folder), map_size=1 << 20, lock=False) as database, database.begin(write=True) as entries:
        entries.put(b"num-samples", b"%d" % len(BOXES))
        for number, text in enumerate(BOXES, 1):
            entries.put(b"image-%09d" % number, picture.getvalue())
            entries.put(b"label-%09d" % number, text.encode())


def character_boxes(text):
    """Equal parts of the word's box."""
    left, top, right, bottom = BOXES[text]
    width = (right - left) / len(text)
    return [(left + n * width, top, left + (n + 1) * width, bottom) for n in range(len(text))]


def write_synthtext(folder):
    def corners(boxes):
        return np.array([[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, y0, x1, y1 in boxes], np.float32).T

    one_picture = {
        "imnames": "1/shop_1_0.jpg",
        "txt": np.array(list(BOXES)),
        "wordBB": corners(BOXES.values()),
        "charBB": corners(box for text in BOXES for box in character_boxes(text)),
    }
    savemat(folder / "gt.mat", {name: np.fromiter([value], object) for name, value in one_picture.items()})


def write_iiit5k(folder):
    crops = [
        (f"test/1_{number}.png", text, np.array([(1 + 18 * n, 1, 16, 30) for n in range(len(text))]))
        for number, text in enumerate(["OPEN", "EXIT"], 1)
    ]
    fields = [("ImgName", object), ("chars", object), ("charBB", object)]
    savemat(folder / "testCharBound.mat", {"testCharBound": np.array(crops, fields)})


BINARY_FILES = {"parquet": write_parquet, "lmdb": write_lmdb, "synthtext": write_synthtext, "iiit5k": write_iiit5k}
