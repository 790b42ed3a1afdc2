"""The options of ic13, ic15, mlt and polygons."""

from typing import Literal

from pydantic import Field

from rrcdata.formats.contract import FormatOptions
from rrcdata.formats.parsing.fields import Fields


class LineOptions(FormatOptions):
    fields: Fields | None = Field(None, description="What follows the points. By default, what the data shows.")
    numbered: bool | None = Field(
        None, description="To read: each line starts with a row number. By default, what the data shows."
    )
    integers: bool = Field(False, description="Round coordinates when writing.")
    prefix: str | None = Field(None, description="Of the file names written; by default gt_ or res_.")


class RectangleOptions(LineOptions):
    box: Literal["corners", "xywh"] | None = Field(
        None, description="The numbers are left, top, right, bottom (the default), or x, y, width, height."
    )


class PolygonOptions(LineOptions):
    order: Literal["xy", "yx"] = Field("xy", description="Total-Text's own scripts take detections as y,x.")
    marker: bool = Field(False, description="Write #### before every text, not only where it is needed.")
