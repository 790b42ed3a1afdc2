"""Writing a small PNG in half of Pillow's time, which would be a third of all the cropping."""

import struct
import zlib

import numpy as np
from PIL import Image

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {"L": 0, "RGB": 2}
_UP = 2  # the filter that takes the row above from each row


def png_of(image: Image.Image) -> bytes:
    """For 8-bit grey or RGB. Pillow tries four filters on each row, and gains little on a word."""
    pixels = np.frombuffer(image.tobytes(), np.uint8).reshape(image.height, -1)
    rows = np.empty((image.height, 1 + pixels.shape[1]), np.uint8)
    rows[:, 0] = _UP
    rows[:, 1:] = pixels
    rows[1:, 1:] -= pixels[:-1]
    packer = zlib.compressobj(strategy=zlib.Z_RLE)  # such differences repeat nothing but runs
    packed = packer.compress(rows.data) + packer.flush()
    header = struct.pack(">IIBB3x", image.width, image.height, 8, _COLOUR_TYPES[image.mode])
    return _SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", packed) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
