"""Generate a recognition LMDB like those made of MJSynth: JPEG crops of about 2 KB, some with very short texts.

python scripts/benchmarking/lmdb_data.py FOLDER CROPS

The database is FOLDER/words/data.mdb.
"""

import io
import string
import sys
from pathlib import Path

import lmdb
import numpy as np
from PIL import Image, ImageDraw, ImageFont

DRAWN = 5000  # different crops; the others repeat them
TRANSACTION = 1000  # crops, as in the trainers' own scripts
rng = np.random.default_rng(0)
FONT = ImageFont.load_default(24)


def crop():
    """The bytes of a picture and of its text."""
    text = "".join(rng.choice(list(string.ascii_letters), 1 + rng.binomial(20, 0.3) * (rng.random() > 0.08)))
    paper = rng.normal(rng.integers(140, 230), 9, (31, round(FONT.getlength(text)) + 12))
    picture = Image.fromarray(paper.clip(0, 255).astype(np.uint8)).convert("RGB")
    ImageDraw.Draw(picture).text((6, 0), text, (int(rng.integers(90)),) * 3, FONT)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return file.getvalue(), text.encode()


def main(folder, count):
    crops = [crop() for _ in range(min(DRAWN, count))]
    (folder / "words").mkdir(parents=True, exist_ok=True)
    with lmdb.open(str(folder / "words"), map_size=(1 << 24) + count * 10_000, sync=False) as database:
        for first in range(1, count + 1, TRANSACTION):
            with database.begin(write=True) as transaction:
                for number in range(first, min(first + TRANSACTION, count + 1)):
                    picture, text = crops[rng.integers(len(crops))]
                    transaction.put(b"image-%09d" % number, picture)
                    transaction.put(b"label-%09d" % number, text)
        with database.begin(write=True) as transaction:
            transaction.put(b"num-samples", b"%d" % count)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
