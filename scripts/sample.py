"""Draw the project's sample: four street scenes, their labels, and the predictions of two imaginary detectors.

The same scenes also stand for a competition's test set, and for weakly labelled pictures.

python scripts/sample.py FOLDER
"""

import json
import math
import random
import runpy
import sys
import zipfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont

SIZE = (640, 360)
# Chinese characters as strokes on a unit square, so that the sample needs no font beyond Pillow's own.
STROKES = {
    "出": [[(0.5, 0), (0.5, 0.95)], [(0.2, 0.15), (0.2, 0.45), (0.8, 0.45), (0.8, 0.15)],
          [(0.1, 0.6), (0.1, 0.95), (0.9, 0.95), (0.9, 0.6)]],
    "口": [[(0.15, 0.95), (0.15, 0.15), (0.85, 0.15), (0.85, 0.95)], [(0.15, 0.85), (0.85, 0.85)]],
    "中": [[(0.5, 0), (0.5, 1)], [(0.12, 0.7), (0.12, 0.25), (0.88, 0.25), (0.88, 0.7)], [(0.12, 0.63), (0.88, 0.63)]],
    "山": [[(0.5, 0.03), (0.5, 0.9)], [(0.12, 0.3), (0.12, 0.9), (0.88, 0.9)], [(0.88, 0.3), (0.88, 0.98)]],
}  # fmt: skip
# Each word: text, centre, height, slant in degrees, and the radius of its arc (0 for a straight one).
SCENES = [
    ("#3d5a6c", [("BAKERY", (320, 75), 46, 0, 210), ("OPEN", (130, 215), 34, -8, 0), ("$100,000", (470, 205), 30, 5, 0),
                 ("出口", (305, 250), 40, 0, 0), ("###", (545, 305), 14, 0, 0)]),
    ("#7a4b3a", [("Tea,", (170, 80), 42, 0, 0), ("Coffee", (330, 80), 42, 0, 0), ("中山", (510, 190), 44, 10, 0),
                 ("Joe's", (140, 240), 36, -14, 0), ("###", (330, 290), 13, 4, 0)]),
    ("#41624a", [("HARBOUR", (320, 90), 44, 0, 260), ("MARKET", (320, 200), 36, 0, 0), ("#01-15", (100, 305), 24, 0, 0),
                 ("EXIT", (545, 275), 30, 25, 0)]),
    ("#55506e", [("PHARMACY", (250, 80), 44, -4, 0), ("25,000", (480, 200), 32, 0, 0), ("SALE", (170, 240), 48, 12, 0),
                 ("###", (560, 60), 12, 0, 0), ("###", (420, 310), 15, -6, 0)]),
]  # fmt: skip
KEYWORDS = ["Bakery", "Tea, Coffee", "MARKET", "PHARMACY"]
SLIPS = {"BAKERY": "false alarm", "$100,000": "misread", "OPEN": "loose", "MARKET": "split", "#01-15": "missed"}
MORE_SLIPS = SLIPS | {"中山": "missed", "Joe's": "misread", "SALE": "loose"}


def glyph(character, height):
    if character in STROKES:
        image = Image.new("L", (height, height))
        for stroke in STROKES[character]:
            points = [((0.1 + 0.8 * x) * height, (0.1 + 0.8 * y) * height) for x, y in stroke]
            ImageDraw.Draw(image).line(points, 255, max(height // 11, 2))
        return image
    font = ImageFont.load_default(height)
    image = Image.new("L", (round(font.getlength(character)) + 2, height))
    ImageDraw.Draw(image).text((1, height * 0.84), character, 255, font, anchor="ls")
    return image


def draw_word(image, text, centre, height, slant, radius):
    """Paint a word on a sign of its own, and return its outline."""
    glyphs = [glyph(character, height) for character in ("lorem ip" if text == "###" else text)]
    width = sum(item.width for item in glyphs)

    def place(along, down):
        angle = along / radius if radius else 0
        x, y = (
            ((radius - down) * math.sin(angle), radius - (radius - down) * math.cos(angle)) if radius else (along, down)
        )
        turn = math.radians(slant)
        return centre[0] + x * math.cos(turn) - y * math.sin(turn), centre[1] + x * math.sin(turn) + y * math.cos(turn)

    def band(margin, steps):
        stops = [(width + 2 * margin) * (i / steps - 0.5) for i in range(steps + 1)]
        return [place(s, -height / 2 - margin) for s in stops] + [place(s, height / 2 + margin) for s in stops[::-1]]

    ImageDraw.Draw(image).polygon(band(9, 24), "#f3ecdc")
    along = -width / 2
    for item in glyphs:
        middle = along + item.width / 2
        mask = item.rotate(-slant - (math.degrees(middle / radius) if radius else 0), Image.Resampling.BICUBIC, True)
        mask = mask.filter(ImageFilter.GaussianBlur(1.6)) if text == "###" else mask
        x, y = place(middle, 0)
        image.paste("#26221f", (round(x - mask.width / 2), round(y - mask.height / 2)), mask)
        along += item.width
    return [(round(x), round(y)) for x, y in band(2, 4 if radius else 1)]


def line(points, *fields):
    return ",".join([*(str(value) for point in points for value in point), *fields]) + "\n"


def predict(words, slips, rng):
    """What a detector might find that makes these slips."""
    for points, text in words:
        slip = slips.get(text)
        if text == "###" or slip == "missed":
            continue
        shift = 24 if slip == "loose" else 0
        points = [(x + rng.randint(-2, 2) + shift, y + rng.randint(-2, 2) + shift // 2) for x, y in points]
        confidence = f"{rng.uniform(0.4, 0.8) if slip else rng.uniform(0.7, 0.99):.3f}"
        if slip == "split" and len(points) == 4:
            a, b, c, d = points
            top, bottom = (((p[0] + q[0]) // 2, (p[1] + q[1]) // 2) for p, q in ((a, b), (d, c)))
            yield line([a, top, bottom, d], confidence, "####" + text[: len(text) // 2])
            yield line([top, b, c, bottom], confidence, "####" + text[len(text) // 2 :])
        else:
            yield line(points, confidence, "####" + (text[:-1] + "8" if slip == "misread" else text))
    if slips.get(words[0][1]) == "false alarm":
        yield line([(30, 20), (95, 20), (95, 44), (30, 44)], "0.412", "####III")


def weak_labels(folder):
    """The name on each shop, without its place, in LSVT's layout."""
    names = {f"img_{number}": [{"transcription": name}] for number, name in enumerate(KEYWORDS, 1)}
    (folder / "weak.json").write_text(json.dumps(names))


def competition(folder, scenes):
    """A test set as it is downloaded, and what a model makes of it. It finds nothing in the last scene."""
    with zipfile.ZipFile(folder / "test_images.zip", "w") as download:
        for path in sorted(folder.glob("images/img_?.jpg")):
            download.write(path, f"test_images/{path.name}")
    results = [
        {"image_id": number, "category_id": 1, "polys": points, "rec": text, "score": 0.9}
        for number, words in enumerate(scenes[:-1], 1)
        for points, text in words
        if text != "###"
    ]
    (folder / "text_results.json").write_text(json.dumps(results))

    answers = []
    with Image.open(folder / "images/img_3.jpg") as image:
        for number, (points, text) in enumerate(scenes[2], 1):
            xs, ys = zip(*points, strict=True)
            image.crop((min(xs), min(ys), max(xs), max(ys))).save(folder / f"test_words/word_{number}.png")
            answers.append(f"word_{number}.png\t{text}\n")
    (folder / "word_results.txt").write_bytes("".join(answers).encode())


def letters(word, size):
    """Each letter with its own pixels, white on black."""
    font = ImageFont.load_default(64)
    for position, letter in enumerate(word):
        pixels = Image.new("1", size)
        ImageDraw.Draw(pixels).text((20 + 70 * position, 10), letter, 1, font)
        yield letter, pixels


def segmentation(folder):
    """Words with a colour for each letter, and the masks of two imaginary methods."""
    size = (320, 100)
    for name in ("chars", "masks", "masks_b"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number, word in enumerate(["Tin", "Mill", "Quay"], 1):
        bitmap = Image.new("RGB", size, "white")
        mask = Image.new("1", size)
        rows = []
        for position, (letter, pixels) in enumerate(letters(word, size)):
            colour = (60 * position, 90, 200 - 50 * position)
            left, top, right, bottom = pixels.getbbox()
            numbers = [*colour, (left + right) // 2, (top + bottom) // 2, left, top, right - 1, bottom - 1]
            rows.append(f'{" ".join(map(str, numbers))} "{letter}"\n')
            bitmap.paste(colour, mask=pixels)
            mask.paste(1, mask=pixels)
        bitmap.save(folder / f"chars/{number}_GT.bmp")
        (folder / f"chars/{number}_GT.txt").write_bytes("".join(rows).encode())
        ImageDraw.Draw(mask).rectangle((300, 80, 303, 83), 1)  # both methods see a speck
        mask.save(folder / f"masks/res_{number}.png")
        mask.paste(0, mask=pixels)  # and the second misses the last letter
        mask.save(folder / f"masks_b/res_{number}.png")


def main(folder):
    for name in ("images", "gt", "pred", "pred_b", "test_words"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    rng = random.Random(5)
    scenes = []
    for number, (wall, words) in enumerate(SCENES, 1):
        image = Image.new("RGB", SIZE, wall)
        for row, y in enumerate(range(0, SIZE[1], 30)):
            for x in range(-40 * (row % 2), SIZE[0], 80):
                ImageDraw.Draw(image, "RGBA").rectangle((x, y, x + 77, y + 27), (255, 255, 255, rng.randint(6, 30)))
        labelled = [(draw_word(image, *word), word[0]) for word in words]
        scenes.append(labelled)
        image.save(folder / f"images/img_{number}.jpg", quality=92)
        contents = {
            f"gt/gt_img_{number}.txt": [line(p, "####" * text[0].isdigit() + text) for p, text in labelled],
            f"pred/res_img_{number}.txt": predict(labelled, SLIPS, rng),
            f"pred_b/res_img_{number}.txt": predict(labelled, MORE_SLIPS, rng),
        }
        for name, lines in contents.items():
            (folder / name).write_bytes("".join(lines).encode())
    weak_labels(folder)
    competition(folder, scenes)
    segmentation(folder)
    runpy.run_path(str(Path(__file__).with_name("sample_video.py")))["write_videos"](folder)
    runpy.run_path(str(Path(__file__).with_name("sample_sets.py")))["write_sets"](folder, scenes, draw_word)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
