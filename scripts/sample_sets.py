"""Three small training sets in three formats, for docs/corpus.md. Each has an img_1, and two hide copies."""

import json
import random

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


def copy_of(path, labelled, scale):
    """A picture as it turns up on the web: in another size, and compressed again."""
    with Image.open(path) as image:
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


def write_set(folder, scenes, write_labels):
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for name, (image, _) in scenes.items():
        image.save(folder / f"images/{name}.jpg", quality=80)
    write_labels(folder, scenes)


def write_sets(folder, test_scenes, draw_word):
    rng = random.Random(11)

    def scenes(*, whole_lines=False):
        return {f"img_{i + 1}": scene(rng, draw_word, whole_lines=whole_lines) for i in range(PICTURES)}

    streets = scenes() | {"img_7": copy_of(folder / "images/img_2.jpg", test_scenes[1], 1)}
    write_set(folder / "sets/streets", streets, write_icdar)
    write_set(folder / "sets/shops", scenes(whole_lines=True), write_paddle)
    copies = {
        "img_4": copy_of(folder / "sets/streets/images/img_3.jpg", streets["img_3"][1], 0.75),
        "img_7": copy_of(folder / "images/img_4.jpg", test_scenes[3], 0.75),
    }
    write_set(folder / "sets/signs", scenes() | copies, write_labelme)
