"""What sets ic13, ic15, mlt and polygons apart."""

from dataclasses import dataclass, replace
from typing import Literal

from rrcdata.formats.icdar.line_options import LineOptions, PolygonOptions, RectangleOptions
from rrcdata.formats.parsing.fields import Fields


@dataclass(frozen=True)
class Syntax:
    name: str
    shape: Literal["rectangle", "quad", "any"]
    numbers: int | None  # per line; None for any even count
    expected: str  # a line's start, for messages
    options: type[LineOptions] = LineOptions
    usual: Fields = "text"
    quoted: bool = False  # texts may stand in quotes, with backslash escapes
    numbered: bool = False  # as PICK's lines are, where a price such as 3,50 is no fifth corner


RECTANGLES = Syntax("ic13", "rectangle", 4, "four numbers (left, top, right, bottom)", RectangleOptions, quoted=True)
QUADS = Syntax("ic15", "quad", 8, "eight numbers (x1,y1,...,x4,y4)")
SCRIPTED_QUADS = replace(QUADS, name="mlt", usual="script+text")
OUTLINES = Syntax("polygons", "any", None, "pairs of numbers (x1,y1,x2,y2,...)", PolygonOptions)
SYNTAXES = {syntax.name: syntax for syntax in (RECTANGLES, QUADS, SCRIPTED_QUADS, OUTLINES)}
