"""Generate scenes like those of IC15: JPEG pictures of 1280x720, each with about ten words in turned quadrilaterals.

python scripts/benchmarking/crop_data.py FOLDER PICTURES

The labels go to FOLDER/gt, and the pictures to FOLDER/images.
"""

import string
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 1280, 720
WORDS_PER_PICTURE = 10
BACKGROUNDS = 16  # each picture is another window of one of these
rng = np.random.default_rng(0)
FONT = ImageFont.load_default(28)


def background():
    """Noise of every scale, the coarser the stronger, costs a decoder as much as a photograph does."""
    size = (2 * WIDTH, 2 * HEIGHT)
    pixels = np.full((size[1], size[0], 3), 128.0)
    for step, strength in [(256, 40), (64, 24), (16, 14), (4, 8), (2, 4)]:
        cells = (size[1] // step + 1, size[0] // step + 1)
        noise = rng.normal(0, strength, (*cells, 1)) + rng.normal(0, strength / 3, (*cells, 3))
        layer = Image.fromarray((128 + noise).clip(0, 255).astype(np.uint8))
        pixels += np.asarray(layer.resize(size, Image.Resampling.BICUBIC)) - 128.0
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write_word(picture):
    """Draw a word somewhere, and return its line of labels."""
    text = "".join(rng.choice(list(string.ascii_letters), rng.integers(3, 10)))
    mask = Image.new("L", (round(FONT.getlength(text)) + 4, 36))
    ImageDraw.Draw(mask).text((2, 0), text, 255, FONT)
    height = round(float(np.clip(rng.lognormal(3.25, 0.4), 12, 90)))
    width = round(mask.width * height / mask.height)
    angle = rng.normal(0, 0.12)
    mask = mask.resize((width, height)).rotate(-np.degrees(angle), Image.Resampling.BILINEAR, expand=True)
    left = int(rng.integers(3, WIDTH - mask.width - 3))
    top = int(rng.integers(3, HEIGHT - mask.height - 3))
    picture.paste(tuple(rng.integers(0, 256, 3).tolist()), (left, top), mask)

    turned = (np.array([-1, 1, 1, -1]) * width + np.array([-1j, -1j, 1j, 1j]) * height) / 2 * np.exp(1j * angle)
    corners = np.stack([turned.real + left + mask.width / 2, turned.imag + top + mask.height / 2], axis=1)
    clicked = np.rint(corners + rng.uniform(-1.5, 1.5, (4, 2))).astype(int)
    return ",".join([*map(str, clicked.ravel()), text]) + "\r\n"


def main(folder, pictures):
    for name in ("gt", "images"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    backgrounds = [background() for _ in range(min(BACKGROUNDS, pictures))]
    for number in range(1, pictures + 1):
        left, top = rng.integers((WIDTH, HEIGHT)).tolist()
        picture = backgrounds[number % len(backgrounds)].crop((left, top, left + WIDTH, top + HEIGHT))
        lines = [write_word(picture) for _ in range(1 + rng.poisson(WORDS_PER_PICTURE - 1))]
        picture.save(folder / f"images/img_{number}.jpg", quality=75)
        (folder / f"gt/gt_img_{number}.txt").write_bytes("".join(lines).encode("utf-8-sig"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
