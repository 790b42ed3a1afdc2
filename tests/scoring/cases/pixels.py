"""Segmentation by pixels, on pictures of one row that are drawn with a character for each pixel."""

from dataclasses import KW_ONLY, dataclass

from PIL import Image

import rrcdata
from tests.helpers import files

COLOURS = {".": (255, 255, 255), "x": (0, 0, 0), "r": (200, 0, 0), "g": (0, 200, 0)}


@dataclass(frozen=True)
class MaskCase:
    protocol: str
    rule: str
    _: KW_ONLY
    labels: str
    bitmap: str
    mask: str
    expected: dict[str, float]

    def evaluate(self, folder):
        files(folder, {"gt/1_GT.txt": self.labels})
        _draw(self.bitmap, folder / "gt/1_GT.bmp")
        _draw(self.mask, folder / "masks/res_1.png")
        return rrcdata.evaluate(folder / "gt", folder / "masks", protocol=self.protocol)


def _draw(row, path):
    image = Image.new("RGB", (len(row), 1))
    image.putdata([COLOURS[pixel] for pixel in row])
    path.parent.mkdir(exist_ok=True)
    image.save(path)


RED_LETTER = '200 0 0 2 0 1 0 4 0 "a"\n'  # columns 1 to 4

CASES = [
    MaskCase(
        "pixels:background=white",
        "every pixel that is not white is text",
        labels=RED_LETTER,
        bitmap=".rrrr.....",
        mask="...xgr....",
        expected={"recall": 2 / 4, "precision": 2 / 3, "hmean": 4 / 7},  # 2 * (1/3) / (7/6)
    ),
    MaskCase(
        "pixels:background=black",
        "every pixel that is not black is text",
        labels=RED_LETTER,
        bitmap=".rrrr.....",
        mask="...xgr....",
        expected={"recall": 3 / 4, "precision": 3 / 9},
    ),
    MaskCase(
        "pixels",
        "an empty mask scores 0",
        labels=RED_LETTER,
        bitmap=".rrrr.....",
        mask="xxxxxxxxxx",
        expected={"det_pixels": 0, "precision": 0, "recall": 0},
    ),
    MaskCase(
        "pixels:background=white",
        "do-not-care is the painted pixels and not their box",
        labels=RED_LETTER + '\n#0 200 0 7 0 6 0 8 0 " "\n',
        bitmap=".rrrr.g.g.",
        mask=".xxxx.xxx.",
        expected={"recall": 4 / 4, "precision": 4 / 5},  # column 7 is in the box, and is background
    ),
    MaskCase(
        "pixels:background=white",
        "a do-not-care colour is text outside its box",
        labels=RED_LETTER + '\n#200 0 0 7 0 7 0 8 0 " "\n',
        bitmap=".rrrr..rr.",
        mask=".xx....xx.",
        expected={"recall": 2 / 4, "precision": 2 / 2},
    ),
]
