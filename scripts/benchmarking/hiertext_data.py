"""Write labels shaped like HierText's: python hiertext_data.py FOLDER PICTURES

gt.jsonl.gz is pretty-printed, as the released files are, and pred.jsonl has a submission's layout.
"""

import gzip
import json
import math
import random
import string
import sys
from pathlib import Path

WIDTH = 1600
HEIGHT = 1200
STYLE = {"handwritten": False, "vertical": False}


def outline(origin, angle, left, top, right, bottom):
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    cos = math.cos(angle)
    sin = math.sin(angle)
    return [[round(origin[0] + x * cos - y * sin), round(origin[1] + x * sin + y * cos)] for x, y in corners]


def line(chance, origin, angle, top, height):
    words = []
    left = 0
    for _ in range(chance.randint(1, 6)):
        text = "".join(chance.choices(string.ascii_letters, k=chance.randint(2, 9)))
        right = left + len(text) * height / 2
        legible = chance.random() > 0.1
        vertices = outline(origin, angle, left, top, right, top + height)
        words.append({"vertices": vertices, "text": text if legible else "", "legible": legible, **STYLE})
        left = right + height / 3
    legible = all(word["legible"] for word in words)
    text = " ".join(word["text"] for word in words) if legible else ""
    vertices = outline(origin, angle, 0, top, left, top + height)
    return {"vertices": vertices, "text": text, "legible": legible, **STYLE, "words": words}


def paragraph(chance, origin):
    angle = chance.gauss(0, 0.08)
    height = chance.uniform(10, 40)
    count = chance.randint(0, 5)
    lines = [line(chance, origin, angle, row * height * 1.2, height) for row in range(count)]
    vertices = outline(origin, angle, 0, 0, 12 * height, max(count, 1) * height * 1.2)
    return {"vertices": vertices, "legible": bool(lines), "lines": lines}


def predicted(chance, true_paragraph):
    def word(true):
        vertices = [[x + chance.randint(-3, 3), y + chance.randint(-3, 3)] for x, y in true["vertices"]]
        return {"vertices": vertices, "text": true["text"] if chance.random() > 0.2 else "?"}

    return {
        "lines": [{"text": each["text"], "words": list(map(word, each["words"]))} for each in true_paragraph["lines"]]
    }


def main(folder, pictures):
    chance = random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    with gzip.open(folder / "gt.jsonl.gz", "wt", compresslevel=4) as truth, open(folder / "pred.jsonl", "w") as found:
        truth.write('{"info": {"date": "2022-01-01", "version": "v1.0"}, "annotations": [')
        found.write('{"annotations": [')
        for number in range(pictures):
            name = {"image_id": f"{chance.getrandbits(64):016x}"}
            paragraphs = [paragraph(chance, (x, y)) for x in range(20, WIDTH, 540) for y in range(20, HEIGHT, 300)]
            answers = [predicted(chance, each) for each in paragraphs if each["lines"]]
            picture = name | {"paragraphs": paragraphs, "image_width": WIDTH, "image_height": HEIGHT}
            separator = ",\n" if number else "\n"
            truth.write(separator + json.dumps(picture, indent=4))
            found.write(separator + json.dumps(name | {"paragraphs": answers}))
        truth.write("]}\n")
        found.write("]}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
