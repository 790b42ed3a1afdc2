"""Pictures with more than 8 bits for each value. Cameras and scanners seldom fill that range."""

import io
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

_USUAL_WHITES = (1, 255, 65535)
_OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def is_deep_grey(image: "Image") -> bool:
    return image.mode.startswith(("I", "F"))


def as_8_bits(values: Any) -> Any:
    """From the darkest value of the whole picture to its lightest, so that all its crops are scaled alike."""
    finite = values[np.isfinite(values)] if values.dtype.kind == "f" else values
    darkest = float(finite.min()) if finite.size else 0.0
    lightest = float(finite.max()) if finite.size else 0.0
    if values.dtype.kind != "f" and _uses_16_bits(darkest, lightest):
        return (values >> 8).astype(np.uint8)
    if darkest == lightest:  # a blank picture has no range of its own
        darkest = 0.0
        lightest = next((white for white in _USUAL_WHITES if white >= lightest), lightest)
    scaled = (values.astype(np.float64) - darkest) * (255 / (lightest - darkest))
    return np.nan_to_num(scaled).clip(0, 255).round().astype(np.uint8)


def _uses_16_bits(darkest: float, lightest: float) -> bool:
    """Whether it is too light for a camera of 14 bits, and its high bytes alone still show 16 shades or more."""
    return darkest >= 0 and 1 << 14 <= lightest < 1 << 16 and lightest - darkest >= 1 << 12


def low_bytes(file: "Image") -> "Image | None":
    """Of 16-bit colour, Pillow keeps only the high bytes. Told the other byte order, it gives the rest.

    `file` is open, and not yet decoded. None if it is no such picture.
    """
    from PIL import Image

    tiles = getattr(file, "tile", [])
    if not tiles or not all(_raw_mode(tile.args).startswith(("RGB;16", "RGBA;16")) for tile in tiles):
        return None
    stream = file.fp  # type: ignore[attr-defined]
    stream.seek(0)
    again = Image.open(io.BytesIO(stream.read()), formats=[file.format or ""])
    again.tile = [tile._replace(args=_in_other_order(tile.args)) for tile in again.tile]
    return again


def _raw_mode(arguments: Any) -> str:
    return str(arguments[0] if isinstance(arguments, tuple) and arguments else arguments)


def _in_other_order(arguments: Any) -> Any:
    mode = _raw_mode(arguments)
    other = mode[:-1] + _OTHER_ORDER[mode[-1]] if mode[-1] in _OTHER_ORDER else mode
    return (other, *arguments[1:]) if isinstance(arguments, tuple) else other


def with_low_bytes(high: "Image", low: "Image") -> "Image":
    from PIL import Image

    pixels = np.array(high)
    pixels[..., :3] = as_8_bits(pixels[..., :3].astype(np.uint16) << 8 | np.asarray(low)[..., :3])
    return Image.fromarray(pixels)
