"""Four street scenes with their labels, and the predictions of two imaginary methods."""

import json
import random
from collections.abc import Iterator

from PIL import Image, ImageDraw

from rrcdata.tools.demo.signs import UNREADABLE, Files, Label, Outline, Scene, Sign, encoded, label_line, paint

_SIZE = (640, 360)
_SIGNS_BY_WALL = {
    "#3d5a6c": [
        Sign("BAKERY", (320, 75), 46, radius=210),
        Sign("OPEN", (130, 215), 34, slant=-8),
        Sign("$100,000", (470, 205), 30, slant=5),
        Sign("出口", (305, 250), 40),
        Sign(UNREADABLE, (545, 305), 14),
    ],
    "#7a4b3a": [
        Sign("Tea,", (170, 80), 42),
        Sign("Coffee", (330, 80), 42),
        Sign("中山", (510, 190), 44, slant=10),
        Sign("Joe's", (140, 240), 36, slant=-14),
        Sign(UNREADABLE, (330, 290), 13, slant=4),
    ],
    "#41624a": [
        Sign("HARBOUR", (320, 90), 44, radius=260),
        Sign("MARKET", (320, 200), 36),
        Sign("#01-15", (100, 305), 24),
        Sign("EXIT", (545, 275), 30, slant=25),
    ],
    "#55506e": [
        Sign("PHARMACY", (250, 80), 44, slant=-4),
        Sign("25,000", (480, 200), 32),
        Sign("SALE", (170, 240), 48, slant=12),
        Sign(UNREADABLE, (560, 60), 12),
        Sign(UNREADABLE, (420, 310), 15, slant=-6),
    ],
}
_SHOP_NAMES = ["Bakery", "Tea, Coffee", "MARKET", "PHARMACY"]
# What each method gets wrong, by the text of the sign.
_SLIPS = {"BAKERY": "false alarm", "$100,000": "misread", "OPEN": "loose", "MARKET": "split", "#01-15": "missed"}
_MORE_SLIPS = _SLIPS | {"中山": "missed", "Joe's": "misread", "SALE": "loose"}
_BEFORE_TEXT = "####"  # in lines of points, this keeps a text such as 25,000 apart from the coordinates


def street_files() -> tuple[Files, dict[str, list[Label]]]:
    """The files, and the labels of each picture by its id."""
    rng = random.Random(5)
    files: Files = {}
    truth = {}
    for number, (wall, signs) in enumerate(_SIGNS_BY_WALL.items(), 1):
        name = f"img_{number}"
        image, labels = _scene(wall, signs, rng)
        truth[name] = labels
        files[f"images/{name}.jpg"] = encoded(image, "JPEG", quality=92)
        files[f"gt/gt_{name}.txt"] = "".join(map(_truth_line, labels))
        files[f"pred/res_{name}.txt"] = "".join(_predicted_lines(labels, _SLIPS, rng))
        files[f"pred_b/res_{name}.txt"] = "".join(_predicted_lines(labels, _MORE_SLIPS, rng))
    # Weak labels, in LSVT's layout, give the name on each shop without its place.
    keywords = {name: [{"transcription": shop}] for name, shop in zip(truth, _SHOP_NAMES, strict=True)}
    files["weak.json"] = json.dumps(keywords)
    return files, truth


def _scene(wall: str, signs: list[Sign], rng: random.Random) -> Scene:
    image = Image.new("RGB", _SIZE, wall)
    bricks = ImageDraw.Draw(image, "RGBA")
    for row, y in enumerate(range(0, image.height, 30)):
        for x in range(-40 * (row % 2), image.width, 80):
            bricks.rectangle((x, y, x + 77, y + 27), (255, 255, 255, rng.randint(6, 30)))
    return Scene(image, [paint(image, sign) for sign in signs])


def _truth_line(label: Label) -> str:
    mark = _BEFORE_TEXT if label.text[0].isdigit() else ""
    return label_line(label.outline, mark + label.text)


def _predicted_lines(labels: list[Label], slips: dict[str, str], rng: random.Random) -> Iterator[str]:
    """What a method might find that makes these slips."""
    for outline, text in labels:
        slip = slips.get(text)
        if text == UNREADABLE or slip == "missed":
            continue
        shift = 24 if slip == "loose" else 0
        found = [(x + rng.randint(-2, 2) + shift, y + rng.randint(-2, 2) + shift // 2) for x, y in outline]
        confidence = rng.uniform(0.4, 0.8) if slip else rng.uniform(0.7, 0.99)
        if slip == "split":
            pieces = _halves(found, text)
        elif slip == "misread":
            pieces = [Label(found, text[:-1] + "8")]
        else:
            pieces = [Label(found, text)]
        for piece in pieces:
            yield label_line(piece.outline, f"{confidence:.3f}", _BEFORE_TEXT + piece.text)
    if slips.get(labels[0].text) == "false alarm":
        yield label_line([(30, 20), (95, 20), (95, 44), (30, 44)], "0.412", _BEFORE_TEXT + "III")


def _halves(corners: Outline, text: str) -> list[Label]:
    top_left, top_right, bottom_right, bottom_left = corners
    top = _midpoint(top_left, top_right)
    bottom = _midpoint(bottom_left, bottom_right)
    middle = len(text) // 2
    return [
        Label([top_left, top, bottom, bottom_left], text[:middle]),
        Label([top, top_right, bottom_right, bottom], text[middle:]),
    ]


def _midpoint(start: tuple[int, int], end: tuple[int, int]) -> tuple[int, int]:
    return (start[0] + end[0]) // 2, (start[1] + end[1]) // 2
