"""The loop that people write with OpenCV to cut upright words out of IC15's scenes.

python scripts/benchmarking/crop_peer.py GT IMAGES DESTINATION

It writes word_K.png and gt.txt, as `rrcdata crop --style upright` does, and interpolates as finely.
"""

import sys
from pathlib import Path

import cv2
import numpy as np


def upright(picture, corners):
    top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
    width = round((top + bottom) / 2)
    height = round((left + right) / 2)
    target = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    # OpenCV counts from the centre of the first pixel, and the labels from its corner.
    matrix = cv2.getPerspectiveTransform(np.float32(corners - 0.5), np.float32(target - 0.5))
    crop = cv2.warpPerspective(picture, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return cv2.rotate(crop, cv2.ROTATE_90_COUNTERCLOCKWISE) if height >= 1.5 * width else crop


def main(truth, images, destination):
    destination.mkdir(parents=True)
    labels = []
    for file in sorted(truth.glob("gt_img_*.txt"), key=lambda path: int(path.stem.removeprefix("gt_img_"))):
        picture = cv2.imread(str(images / f"{file.stem.removeprefix('gt_')}.jpg"))
        for line in file.read_text("utf-8-sig").splitlines():
            *numbers, text = line.split(",", 8)
            if text == "###":
                continue
            name = f"word_{len(labels) + 1}.png"
            cv2.imwrite(str(destination / name), upright(picture, np.array(numbers, float).reshape(4, 2)))
            labels.append(f'{name}, "{text}"\n')
    (destination / "gt.txt").write_text("".join(labels), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
