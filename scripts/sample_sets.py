"""Three small training sets in three formats, for docs/corpus.md. Each has an img_1, and two hide a test picture."""

import json
import random
from pathlib import Path

from PIL import Image, ImageDraw

PICTURES = 8  # in each set
PHRASES = ["FRESH BREAD", "Town Hall", "NO PARKING", "Bus Stop", "OPEN DAILY", "Main Street", "Joe's Garage", "Gate 12"]
WIDE_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")


def scene(rng, draw_word, *, whole_lines):
    """A picture with two signs, and its outlines and texts."""
    image = Image.new("RGB", (480, 270), tuple(rng.randrange(40, 130) for _ in range(3)))
    for _ in range(6):
        left, top = rng.randrange(-40, 420), rng.randrange(-40, 220)
        colour = tuple(rng.randrange(20, 200) for _ in range(3))
        ImageDraw.Draw(image).rectangle(
            (left, top, left + rng.randrange(60, 200), top + rng.randrange(50, 140)), colour
        )
    regions = []
    for phrase, y in zip(rng.sample(PHRASES, 2), (rng.randrange(40, 100), rng.randrange(170, 230)), strict=True):
        x = rng.randrange(170, 310)
        if whole_lines:
            regions.append((draw_word(image, phrase, (x, y), 30, rng.randint(-6, 6), 0), phrase))
        else:
            first, second = phrase.split()
            regions.append((draw_word(image, first, (x - 11 * len(first) - 12, y), 30, 0, 0), first))
            regions.append((draw_word(image, second, (x + 11 * len(second) + 12, y), 30, 0, 0), second))
    return image, regions


def copy_of(folder, number, labelled, scale):
    """A test picture as it turns up on the web: in another size, and compressed again."""
    with Image.open(folder / f"images/img_{number}.jpg") as image:
        resized = image.resize((round(image.width * scale), round(image.height * scale)))
    regions = [([(round(x * scale), round(y * scale)) for x, y in points], text) for points, text in labelled]
    return resized, regions


def write_icdar(folder, scenes):
    (folder / "gt").mkdir(exist_ok=True)
    for name, (_, regions) in scenes.items():
        lines = [",".join([*(str(value) for point in points for value in point), text]) for points, text in regions]
        (folder / f"gt/gt_{name}.txt").write_bytes("".join(f"{line}\r\n" for line in lines).encode())


def write_paddle(folder, scenes):
    """Its digits were typed with a Chinese keyboard."""
    lines = []
    for name, (_, regions) in scenes.items():
        labels = [{"transcription": text.translate(WIDE_DIGITS), "points": points} for points, text in regions]
        lines.append(f"images/{name}.jpg\t{json.dumps(labels, ensure_ascii=False)}\n")
    (folder / "Label.txt").write_bytes("".join(lines).encode())


def write_labelme(folder, scenes):
    for name, (image, regions) in scenes.items():
        shapes = [{"label": text, "points": points, "shape_type": "polygon"} for points, text in regions]
        sizes = {"imageWidth": image.width, "imageHeight": image.height}
        document = {"version": "5.4.1", "shapes": shapes, "imagePath": f"{name}.jpg", "imageData": None, **sizes}
        (folder / f"images/{name}.json").write_text(json.dumps(document))


def write_sets(folder: Path, test_scenes, draw_word):
    rng = random.Random(11)
    leaks = {"streets": copy_of(folder, 2, test_scenes[1], 1), "signs": copy_of(folder, 4, test_scenes[3], 0.75)}
    for name, write in {"streets": write_icdar, "shops": write_paddle, "signs": write_labelme}.items():
        numbers = range(1, PICTURES + 1)
        scenes = {f"img_{number}": scene(rng, draw_word, whole_lines=name == "shops") for number in numbers}
        if name in leaks:
            scenes["img_7"] = leaks[name]
        (folder / f"sets/{name}/images").mkdir(parents=True, exist_ok=True)
        for picture, (image, _) in scenes.items():
            image.save(folder / f"sets/{name}/images/{picture}.jpg", quality=80)
        write(folder / f"sets/{name}", scenes)
