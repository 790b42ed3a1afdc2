"""Three small training sets in three formats. Each has an img_1, and two hide copies of other pictures."""

import json
import random
from collections.abc import Callable

from PIL import Image, ImageDraw

from rrcdata.tools.demo.signs import Files, Label, Scene, Sign, decoded, encoded, label_line, paint

Scenes = dict[str, Scene]

_PHRASES = [
    "FRESH BREAD", "Town Hall", "NO PARKING", "Bus Stop", "OPEN DAILY", "Main Street", "Joe's Garage", "Gate 12",
]  # fmt: skip
_WIDE_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")


def training_set_files(test_files: Files, test_truth: dict[str, list[Label]]) -> Files:
    rng = random.Random(11)
    streets = _scenes(rng, whole_lines=False)
    streets["img_7"] = _copy(test_files["images/img_2.jpg"], test_truth["img_2"], scale=1)
    files = _set("streets", streets, _icdar_labels)

    files |= _set("shops", _scenes(rng, whole_lines=True), _paddle_labels)

    signs = _scenes(rng, whole_lines=False)
    signs["img_4"] = _copy(files["sets/streets/images/img_3.jpg"], streets["img_3"].labels, scale=0.75)
    signs["img_7"] = _copy(test_files["images/img_4.jpg"], test_truth["img_4"], scale=0.75)
    return files | _set("signs", signs, _labelme_labels)


def _scenes(rng: random.Random, *, whole_lines: bool) -> Scenes:
    return {f"img_{number}": _scene(rng, whole_lines) for number in range(1, 9)}


def _scene(rng: random.Random, whole_lines: bool) -> Scene:
    """A picture with two phrases, which are labelled as lines or word by word."""
    image = _background(rng)
    phrases = rng.sample(_PHRASES, 2)
    rows = [rng.randrange(40, 100), rng.randrange(170, 230)]
    signs = []
    for phrase, y in zip(phrases, rows, strict=True):
        x = rng.randrange(170, 310)
        if whole_lines:
            signs.append(Sign(phrase, (x, y), 30, slant=rng.randint(-6, 6)))
        else:
            first, second = phrase.split()
            signs.append(Sign(first, (x - 11 * len(first) - 12, y), 30))
            signs.append(Sign(second, (x + 11 * len(second) + 12, y), 30))
    return Scene(image, [paint(image, sign) for sign in signs])


def _background(rng: random.Random) -> Image.Image:
    image = Image.new("RGB", (480, 270), tuple(rng.randrange(40, 130) for _ in range(3)))
    for _ in range(6):
        left = rng.randrange(-40, 420)
        top = rng.randrange(-40, 220)
        colour = tuple(rng.randrange(20, 200) for _ in range(3))
        right = left + rng.randrange(60, 200)
        bottom = top + rng.randrange(50, 140)
        ImageDraw.Draw(image).rectangle((left, top, right, bottom), colour)
    return image


def _copy(picture: str | bytes, labels: list[Label], scale: float) -> Scene:
    """A picture as it turns up on the web: in another size, and compressed again."""
    image = decoded(picture)
    resized = image.resize((round(image.width * scale), round(image.height * scale)))
    scaled = [Label([(round(x * scale), round(y * scale)) for x, y in outline], text) for outline, text in labels]
    return Scene(resized, scaled)


def _set(folder: str, scenes: Scenes, label_files: Callable[[Scenes], Files]) -> Files:
    files = label_files(scenes)
    for name, scene in scenes.items():
        files[f"images/{name}.jpg"] = encoded(scene.image, "JPEG", quality=80)
    return {f"sets/{folder}/{path}": content for path, content in files.items()}


def _icdar_labels(scenes: Scenes) -> Files:
    files: Files = {}
    for name, scene in scenes.items():
        lines = "".join(label_line(outline, text) for outline, text in scene.labels)
        files[f"gt/gt_{name}.txt"] = lines.replace("\n", "\r\n")
    return files


def _paddle_labels(scenes: Scenes) -> Files:
    """Its digits were typed with a Chinese keyboard."""
    lines = []
    for name, scene in scenes.items():
        items = [{"transcription": text.translate(_WIDE_DIGITS), "points": outline} for outline, text in scene.labels]
        lines.append(f"images/{name}.jpg\t{json.dumps(items, ensure_ascii=False)}\n")
    return {"Label.txt": "".join(lines)}


def _labelme_labels(scenes: Scenes) -> Files:
    files: Files = {}
    for name, (image, labels) in scenes.items():
        document = {
            "version": "5.4.1",
            "shapes": [{"label": text, "points": outline, "shape_type": "polygon"} for outline, text in labels],
            "imagePath": f"{name}.jpg",
            "imageData": None,
            "imageWidth": image.width,
            "imageHeight": image.height,
        }
        files[f"images/{name}.json"] = json.dumps(document)
    return files
