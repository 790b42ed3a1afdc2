"""Generate scenes with their pictures and a spotter's results, for the viewer.

python scripts/benchmarking/viewer_data.py FOLDER PICTURES

It writes gt.zip, spotter.zip and images/. Past the first few hundred, the pictures are links to those.
"""

import os
import sys
import zipfile
from pathlib import Path

import crop_data
import numpy as np

DRAWN = 300
rng = np.random.default_rng(0)


def result(line):
    """A word's detection: a little off, and now and then misread."""
    *corners, text = line.split(",")
    points = np.array(corners, int).reshape(4, 2) + rng.integers(-2, 3, (4, 2)) + rng.integers(-4, 5, 2)
    read = text if rng.random() < 0.85 else text[:-1] + "l"
    return ",".join([*map(str, points.ravel()), f"{rng.beta(5, 1.5):.4f}", read])


def main(folder, pictures):
    drawn = folder / "drawn"
    crop_data.main(drawn, min(DRAWN, pictures))
    (folder / "images").mkdir()
    with (
        zipfile.ZipFile(folder / "gt.zip", "w", zipfile.ZIP_DEFLATED) as truth,
        zipfile.ZipFile(folder / "spotter.zip", "w", zipfile.ZIP_DEFLATED) as found,
    ):
        for number in range(1, pictures + 1):
            original = (number - 1) % DRAWN + 1
            os.link(drawn / f"images/img_{original}.jpg", folder / f"images/img_{number}.jpg")
            lines = (drawn / f"gt/gt_img_{original}.txt").read_text("utf-8-sig").splitlines()
            # Each copy gets texts of its own, or a search would meet only a few thousand different ones.
            lines = [line + str(number) if number > DRAWN else line for line in lines]
            truth.writestr(f"gt_img_{number}.txt", "\n".join(lines))
            results = [result(line) for line in lines if rng.random() < 0.9]
            found.writestr(f"res_img_{number}.txt", "\n".join(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
