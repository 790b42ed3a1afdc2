"""The names that people give the columns of a table, in the spelling of `key`."""

import re
from typing import Literal

NAME = "table"
Layout = Literal["corners", "xywh", "points"]


def key(name: str) -> str:
    """`File Name`, `file_name` and `FILENAME` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def _keys(names: str) -> tuple[str, ...]:
    return tuple(names.split())


IMAGE = _keys("image filename imagename imagepath path file filepath img imgname imgpath imagefile picture imageid")
CROP_ID = _keys("id name")  # beside a box these would be the region's
FOLDER = _keys("path folder dir directory")
TEXT = _keys("text label words transcription gt")
PREDICTION = _keys("pred prediction predicted predictedtext predictedlabel predictedlabels predtext ocr ocrtext")
_OTHER_TRUTH = _keys("groundtruth gttext truth truetext truelabel actual expected target")
TRUTH = ("gt", *_OTHER_TRUTH)  # the names that a model's answers do not have beside it
OTHER_TEXT = (*_keys("word texts labels transcript utf8string sentence content"), *_OTHER_TRUTH)
ANY_TEXT = (*TEXT, *OTHER_TEXT, *PREDICTION)
CLASS = _keys("class classname category name")  # labelling programs have no other place to type a text
COUNTER = _keys("id index idx no nr number row")
NO_TEXT = (
    *COUNTER,
    *_keys("writer author annotator source date set subset language lang size length quality status note notes"),
    *_keys("comment url page area depth type classid categoryid"),
)
ANGLE = _keys("angle rotation")
NO_PICTURE = frozenset({*NO_TEXT, *CLASS, *ANGLE, *ANY_TEXT}) - {*CROP_ID, "page"}

# The columns that one field has to itself.
FIELDS = {
    "confidence": _keys("confidence conf score confidencescore probability prob"),
    "ignore": _keys("ignore difficult illegibility illegible iscrowd dontcare"),
    "script": _keys("script"),
    "split": _keys("split"),
    "width": _keys("imagewidth imgwidth width"),
    "height": _keys("imageheight imgheight height"),
}

# The first set of which a table has every name gives its outlines.
OUTLINES: tuple[tuple[Layout, tuple[str, ...]], ...] = (
    ("points", _keys("points")),
    ("points", _keys("polygon")),
    ("points", _keys("x0 y0 x1 y1 x2 y2 x3 y3")),
    ("points", _keys("x1 y1 x2 y2 x3 y3 x4 y4")),
    ("corners", _keys("xmin ymin xmax ymax")),
    ("corners", _keys("minx miny maxx maxy")),
    ("corners", _keys("left top right bottom")),
    ("corners", _keys("x0 y0 x1 y1")),
    ("corners", _keys("x1 y1 x2 y2")),
    *(
        ("xywh", _keys(f"{corner} {size}"))
        for corner in ("left top", "x y", "xmin ymin", "x1 y1")
        for size in ("w h", "width height")
    ),
)
GEOMETRY = re.compile(
    r"(?:b?box)?(?:[xy](?:\d+|min|max|c|cent(?:er|re))?|(?:min|max|c|cent(?:er|re))[xy]|left|top|right|bottom)"
    r"|b?box(?:es)?|points|polygons?|coord(?:inate)?s"
)
NUMBERED_POINT = re.compile(r"[xy]\d+")
KNOWN = frozenset({*IMAGE, *CROP_ID, *ANY_TEXT, *(name for names in FIELDS.values() for name in names)})


def is_known(name: str) -> bool:
    return key(name) in KNOWN or GEOMETRY.fullmatch(key(name)) is not None
