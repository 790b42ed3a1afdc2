"""What sets ic13, ic15, mlt and polygons apart."""

from dataclasses import dataclass
from typing import Literal

from rrcdata.formats.parsing.fields import Fields


@dataclass(frozen=True)
class Syntax:
    name: str
    shape: Literal["rectangle", "quad", "any"]
    numbers: int | None  # per line; None for any even count
    expected: str  # a line's start, for messages
    usual: Fields = "text"
    quoted: bool = False  # texts may stand in quotes, with backslash escapes
    numbered: bool = False  # as PICK's lines are, where a price such as 3,50 is no fifth corner
