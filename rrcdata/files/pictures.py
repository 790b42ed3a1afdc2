"""Measuring and decoding pictures."""

import io
import os
import re
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rrcdata.core import limits
from rrcdata.core.arrays import Ints, Mask
from rrcdata.core.findings import Log, Place, excerpt, misuse
from rrcdata.core.integrity import MAX_SIZE
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.deep_pictures import as_8_bits, is_deep_grey, low_bytes, with_low_bytes
from rrcdata.files.disk import read_files
from rrcdata.files.progress import progress
from rrcdata.files.quiet import WITHOUT_WARNINGS

if TYPE_CHECKING:
    from PIL.Image import Image

ImageSize = tuple[int, int] | str
Job = str | bytes  # a picture as another process can get it: its path, or its content
EXIF_ORIENTATION = 0x0112
# Pillow can open more, such as EPS, which it hands to another program.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "JPEG2000")
_SUFFIX_BY_START = {
    b"\x89PNG": ".png",
    b"GIF8": ".gif",
    b"BM": ".bmp",
    b"RIFF": ".webp",
    b"II*": ".tif",
    b"MM\0": ".tif",
    b"P5": ".pgm",
    b"P6": ".ppm",
    b"\0\0\0\x0cjP": ".jp2",
}


class Header(NamedTuple):
    width: int  # of the stored pixels
    height: int
    orientation: int = 1

    @staticmethod
    def of(image: "Image") -> "Header":
        return Header(image.width, image.height, orientation_of(image))

    @property
    def is_swapped(self) -> bool:
        """Whether EXIF turns it by a quarter."""
        return self.orientation >= 5


@dataclass(frozen=True)
class Headers:
    """The header of each picture of a table. One that was not read has zeros."""

    sizes: Ints  # rows of the stored width and height
    orientation: Ints

    @staticmethod
    def of(length: int, by_row: dict[int, Header]) -> "Headers":
        if not by_row:
            return Headers(np.broadcast_to(np.int64(0), (length, 2)), np.broadcast_to(np.int64(0), length))
        table = np.zeros((length, 3), np.int64)
        table[list(by_row)] = list(by_row.values())
        return Headers(table[:, :2], table[:, 2])

    def __len__(self) -> int:
        return len(self.orientation)

    def __getitem__(self, keep: Mask) -> "Headers":
        return Headers(self.sizes[keep], self.orientation[keep])

    @property
    def read(self) -> Mask:
        return self.orientation > 0

    @property
    def turned(self) -> Mask:
        """Where EXIF turns or mirrors the picture."""
        return self.orientation > 1

    @property
    def swapped(self) -> Mask:
        """Where that swaps its sides."""
        return self.orientation >= 5

    @property
    def view_sizes(self) -> Ints:
        return np.where(self.swapped[:, None], self.sizes[:, ::-1], self.sizes)


class BadPicture(Exception):
    """A picture does not decode. The message is a finding's detail."""


def job_of(picture: PictureFile) -> Job:
    return picture.path or picture.read()


@contextmanager
def opened(job: Job) -> Iterator["Image"]:
    """A picture with only its header read. Whatever fails while it is open becomes BadPicture."""
    from PIL import Image, UnidentifiedImageError

    try:
        with WITHOUT_WARNINGS, Image.open(job if isinstance(job, str) else io.BytesIO(job), formats=_FORMATS) as image:
            if image.width * image.height > limits.PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise BadPicture(f"past the limit of {limits.PIXELS} pixels") from None
    except UnidentifiedImageError:
        raise BadPicture("not a picture in a known format") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise BadPicture(str(error)) from None


def orientation_of(image: "Image") -> int:
    # Asking a PNG for EXIF that its header does not announce would decode all of it.
    value = image.getexif().get(EXIF_ORIENTATION) if "exif" in image.info else 1
    return value if isinstance(value, int) and 1 <= value <= 8 else 1


def flattened(image: "Image") -> "Image":
    """The pixels as 8-bit grey or RGB. Transparency becomes white, since dropping it would leave black on black."""
    from PIL import Image

    if is_deep_grey(image):
        return Image.fromarray(as_8_bits(np.asarray(image)))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    image.load()
    return image if image.mode in ("L", "RGB") else image.convert("RGB")  # a copy would cost half as much as decoding


def header_of(job: Job, start: bytes) -> Header:
    """`start` is the first few thousand bytes of the file, or more."""
    if found := _plain_jpeg_header(start):
        return found
    with opened(job) as image:
        return Header.of(image)


def _plain_jpeg_header(data: bytes) -> Header | None:
    """The size of a JPEG without EXIF, at a tenth of Pillow's cost, which would be half of a whole conversion's."""
    at = 2
    while data.startswith(b"\xff\xd8") and at + 9 < len(data) and data[at] == 0xFF:
        marker = data[at + 1]
        if marker in (0xC0, 0xC1, 0xC2):
            height, width = struct.unpack_from(">HH", data, at + 5)
            return Header(width, height) if 0 < width * height <= limits.PIXELS else None
        if marker not in (0xE0, 0xE2, 0xDB, 0xC4, 0xFE):  # JFIF, colour profile, tables, comment
            break
        at += 2 + (data[at + 2] << 8) + data[at + 3]
    return None


def suffix_of(data: bytes) -> str:
    """The extension for a picture that has no name."""
    for start, suffix in _SUFFIX_BY_START.items():
        if data.startswith(start):
            return suffix
    return ".jpg"


def parse_size(size: ImageSize) -> tuple[int, int]:
    text = size if isinstance(size, str) else "x".join(map(str, size))
    match = re.fullmatch(r"\s*([0-9]{1,10})\s*[xX×*,]\s*([0-9]{1,10})\s*", text)
    if not match or not all(0 < int(side) <= MAX_SIZE for side in match.groups()):
        raise misuse(f"{excerpt(text)} is not a picture size", "Give the width and the height, as in 1280x720.")
    return int(match[1]), int(match[2])


def read_headers(labels: Labels, wanted: Mask, log: Log) -> Headers:
    """The headers of the wanted pictures that are at hand."""
    try:
        return _read_headers(labels, wanted, log)
    except FileNotFoundError:  # a dataset in memory may outlive its pictures
        paths = [file and file.path for file in labels.pictures.picture]
        gone = np.array([bool(path and not os.path.exists(path)) for path in paths])
        labels.flag_pictures(log, "missing-picture", wanted & gone, cause="the file is gone", severity="warning")
        return _read_headers(labels, wanted & ~gone, log)


def _read_headers(labels: Labels, wanted: Mask, log: Log) -> Headers:
    pictures = labels.pictures
    index = np.flatnonzero(wanted & pictures.picture.present)
    files = list(pictures.picture[index])
    paths = [file.path for file in files]
    found = {}
    with closing(read_files(list(filter(None, paths)), 4096)) as starts:
        for i, file, path in progress(zip(index.tolist(), files, paths, strict=True), len(files), "measuring"):
            try:
                job = path or file.read()
                found[i] = header_of(job, next(starts) if isinstance(job, str) else job)
            except BadPicture as error:
                place = Place(file.where, image=pictures.id[i], detail=str(error))
                log.add("corrupt-picture", place, severity="warning")
    return Headers.of(len(pictures), found)


def decoded(file: "Image", *, turned: bool) -> "Image":
    """The flattened pixels of an open picture, as they are stored or after its EXIF rotation."""
    from PIL import ImageOps

    low = low_bytes(file)
    if turned:
        for part in filter(None, [file, low]):
            ImageOps.exif_transpose(part, in_place=True)
    image = flattened(with_low_bytes(file, low) if low else file)
    image.info.clear()  # or what is saved from it would inherit the colour profile and the rotation tag
    return image
