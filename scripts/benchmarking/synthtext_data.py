"""Write FOLDER/gt.mat as MATLAB saved SynthText's: compressed, with single-precision words and 16-bit texts.

    python scripts/benchmarking/synthtext_data.py FOLDER PICTURES

858750 pictures have exactly the release's 7,266,866 words and 28,971,487 characters. The file is written piece by
piece, since `scipy.io.savemat` would take many minutes and several times its size in memory.
"""

import struct
import sys
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

PICTURES, WORDS, CHARACTERS = 858_750, 7_266_866, 28_971_487
HEADER = b"MATLAB 5.0 MAT-file, made up for a benchmark".ljust(116) + bytes(8) + b"\0\1IM"
LETTERS = np.frombuffer(b"eeeeeetttttaaaaoooiiinnnsssrrhhlldcumfpgwybvkTISAC.,:'(10", np.uint8)
SCENES = ("ballet", "ant+hill", "harbour", "fruits", "window", "night", "sea", "hiking")
CELL, CHAR, DOUBLE, SINGLE = 1, 4, 6, 7  # classes of matrices
TYPES = {CHAR: 4, DOUBLE: 9, SINGLE: 7}  # in which their values are stored


class Counts(NamedTuple):
    first_word: np.ndarray  # of each picture, and one more
    first_char: np.ndarray  # of each word, and one more


def offsets(total: int, groups: int, random: np.random.Generator) -> np.ndarray:
    """Groups of uneven sizes, none of them empty."""
    weights = random.gamma(3, size=groups)
    return np.concatenate([[0], np.cumsum(1 + random.multinomial(total - groups, weights / weights.sum()))])


def element(kind: int, data: bytes) -> bytes:
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def heading(kind: int, shape: tuple[int, ...], name: str = "") -> bytes:
    sides = struct.pack(f"<{len(shape)}i", *shape)
    return element(6, struct.pack("<II", kind, 0)) + element(5, sides) + element(1, name.encode())


def matrix(kind: int, shape: tuple[int, ...], values: bytes) -> bytes:
    return element(14, heading(kind, shape) + element(TYPES[kind], values))


def text_cell(rows: list[str]) -> bytes:
    width = max(map(len, rows))
    columns = zip(*(row.ljust(width) for row in rows), strict=True)
    return matrix(CHAR, (len(rows), width), "".join(map("".join, columns)).encode("utf-16-le"))


def box_cells(counts: Counts, kind: int) -> Iterator[bytes]:
    """The words' boxes, or those of their characters. Both come from the same random numbers."""
    random = np.random.default_rng(1)
    for start in range(0, len(counts.first_word) - 1, 5000):
        first_word = counts.first_word[start : start + 5001]
        first_char = counts.first_char[first_word[0] : first_word[-1] + 1]
        lengths = np.diff(first_char)
        corner = random.uniform(0, 450, len(lengths)) + 1j * random.uniform(0, 380, len(lengths))
        step = random.uniform(7, 30, len(lengths)) * np.exp(1j * random.normal(0, 0.15, len(lengths)))
        if kind == SINGLE:
            boxes = quadrilaterals(corner, step * lengths, step * 1.5j).astype(np.float32)
            bounds = first_word - first_word[0]
        else:
            position = np.arange(first_char[0], first_char[-1]) - np.repeat(first_char[:-1], lengths)
            step = np.repeat(step, lengths)
            boxes = quadrilaterals(np.repeat(corner, lengths) + step * position, step * 0.9, step * 1.5j)
            bounds = counts.first_char[first_word] - first_char[0]
        for first, last in pairwise(bounds.tolist()):
            yield matrix(kind, (2, 4) if last - first == 1 else (2, 4, last - first), boxes[first:last].tobytes())


def quadrilaterals(corner: np.ndarray, along: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Points are complex numbers, so a row is x and y of four corners."""
    return np.stack([corner, corner + along, corner + along + down, corner + down], axis=1).view(np.float64)


def name_cells(pictures: int) -> Iterator[bytes]:
    for i in range(pictures):
        yield text_cell([f"{1 + i * 200 // pictures}/{SCENES[i // 107 % len(SCENES)]}_{i // 107}_{i % 107}.jpg"])


def text_cells(counts: Counts) -> Iterator[bytes]:
    """A row has up to three words, on lines of their own."""
    letters = np.random.default_rng(2).choice(LETTERS, counts.first_char[-1]).tobytes().decode()
    for first, last in pairwise(counts.first_word.tolist()):
        words = [letters[start:stop] for start, stop in pairwise(counts.first_char[first : last + 1].tolist())]
        per_row = 1 + first % 3
        yield text_cell(["\n".join(words[at : at + per_row]) for at in range(0, len(words), per_row)])


def write_variable(file: IO[bytes], name: str, pictures: int, cells: Iterator[bytes]) -> None:
    content = [heading(CELL, (1, pictures), name), *cells]
    start = file.tell()
    file.write(bytes(8))  # for the tag, once the packed size is known
    deflater = zlib.compressobj(1)
    file.write(deflater.compress(struct.pack("<II", 14, sum(map(len, content)))))
    file.writelines(map(deflater.compress, content))
    file.write(deflater.flush())
    end = file.tell()
    file.seek(start)
    file.write(struct.pack("<II", 15, end - start - 8))
    file.seek(end)


def main(folder: Path, pictures: int) -> None:
    random = np.random.default_rng(0)
    words = WORDS * pictures // PICTURES
    counts = Counts(offsets(words, pictures, random), offsets(CHARACTERS * pictures // PICTURES, words, random))
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "gt.mat", "wb") as file:
        file.write(HEADER)
        write_variable(file, "charBB", pictures, box_cells(counts, DOUBLE))
        write_variable(file, "wordBB", pictures, box_cells(counts, SINGLE))
        write_variable(file, "imnames", pictures, name_cells(pictures))
        write_variable(file, "txt", pictures, text_cells(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
