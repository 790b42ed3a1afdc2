"""Long lists of crops: a word list without pictures, or a set that is laid out like MJSynth.

python scripts/benchmarking/lists_data.py FOLDER LINES [mjsynth]
"""

import io
import os
import random
import string
import sys
from pathlib import Path

from PIL import Image, ImageDraw

rng = random.Random(0)
LEXICON = sorted({"".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 13))) for _ in range(90_000)})
CROPS_IN_A_FOLDER = 425
LINKS_TO_A_FILE = 30_000


def write_word_list(folder, lines):
    with open(folder / "words.txt", "w", encoding="utf-8") as file:
        file.writelines(f"images/{i // 1000}/word_{i}.jpg\t{rng.choice(LEXICON)}\n" for i in range(lines))


def crop():
    image = Image.effect_noise((110, 31), 20)
    ImageDraw.Draw(image).text((8, 8), rng.choice(LEXICON), 0)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG")
    return encoded.getvalue()


def mjsynth_lines(folder, numbers):
    """The crops are links to a few files, to save space."""
    for i in numbers:
        original = folder / f".crop_{i // LINKS_TO_A_FILE}"
        if i % LINKS_TO_A_FILE == 0:
            original.write_bytes(crop())
        group, number = divmod(i, CROPS_IN_A_FOLDER)
        index = rng.randrange(len(LEXICON))
        word = rng.choice([str.lower, str.upper, str.capitalize])(LEXICON[index])
        path = f"./{group // 7 + 1}/{group % 7 + 1}/{number + 1}_{word}_{index}.jpg"
        if number == 0:
            (folder / path).parent.mkdir(parents=True)
        os.link(original, folder / path)
        yield f"{path} {index}\n"


def write_mjsynth(folder, lines):
    (folder / "lexicon.txt").write_text("\n".join(LEXICON) + "\n")
    start = 0
    for split, share in [("train", 0.81), ("val", 0.9), ("test", 1)]:
        stop = round(share * lines)
        with open(folder / f"annotation_{split}.txt", "w") as file:
            file.writelines(mjsynth_lines(folder, range(start, stop)))
        start = stop


if __name__ == "__main__":
    destination = Path(sys.argv[1])
    destination.mkdir(parents=True, exist_ok=True)
    write = write_mjsynth if sys.argv[3:] == ["mjsynth"] else write_word_list
    write(destination, int(sys.argv[2]))
