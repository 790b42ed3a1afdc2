"""COCO's masks: `size` is the height and the width, and `counts` the runs, as a list or a compressed string."""

from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import numpy as np

from rrcdata.core import limits
from rrcdata.core.arrays import Ints, ranges

if TYPE_CHECKING:
    from rrcdata.geometry.masks import Traced

_LONGEST_SIDE = 65_535  # of a JPEG; it bounds the columns that one short run can cross
_MOST_DIGITS = 7  # of one number in a string
_MORE = 0b100000  # in a digit: another one follows
_SIGN = 0b010000  # in a number's last digit

_Count = Annotated[int, msgspec.Meta(ge=0, le=limits.PIXELS)]


class RunLengths(msgspec.Struct):
    size: tuple[int, int]
    counts: str | list[_Count]

    @staticmethod
    def of(segmentation: dict[str, Any]) -> "RunLengths":
        """Raises ValueError, as does `traced`."""
        try:
            mask = msgspec.convert(segmentation, RunLengths, strict=False)
        except msgspec.ValidationError as error:
            raise ValueError(f"the mask is not a `size` and `counts`: {error}") from None
        height, width = mask.size
        if min(height, width) < 1 or max(height, width) > _LONGEST_SIDE or height * width > limits.PIXELS:
            raise ValueError(f"no picture has the mask's size, {width}x{height}")
        return mask

    def traced(self) -> "Traced":
        from rrcdata.geometry.masks import trace

        height, width = self.size
        runs = _decompressed(self.counts) if isinstance(self.counts, str) else np.array(self.counts, np.int64)
        missing = height * width - int(runs.sum())
        ends_early = 0 < missing < height * width and len(runs) % 2 == 0  # some programs leave out the last background
        if (runs < 0).any() or (missing and not ends_early):
            raise ValueError(f"the mask's runs do not add up to its size, {width}x{height}")
        return trace(runs, height)


def _decompressed(text: str) -> Ints:
    """Each character holds five bits, the lowest first. From the fourth on, a number is a run less the last but one."""
    if text.startswith("b'"):  # what Python's str() makes of the bytes that pycocotools gives
        text = text[2:-1].replace("\\\\", "\\")
    digits = np.frombuffer(text.encode(), np.uint8).astype(np.int64) - ord("0")
    stops = np.flatnonzero(digits < _MORE) + 1
    lengths = np.diff(stops, prepend=0)
    if lengths.sum() != len(digits) or (lengths > _MOST_DIGITS).any() or ((digits < 0) | (digits >= 2 * _MORE)).any():
        raise ValueError("the mask's `counts` is not in COCO's compressed form")
    bits = (digits % _MORE) << 5 * ranges(np.zeros_like(lengths), lengths)
    negative = (digits[stops - 1] & _SIGN) > 0
    runs: Ints = np.add.reduceat(bits, stops - lengths) - (negative << 5 * lengths)
    runs[1::2] = np.cumsum(runs[1::2])
    runs[2::2] = np.cumsum(runs[2::2])
    return runs
