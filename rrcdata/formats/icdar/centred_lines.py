"""DeepTextSpotter's lines: a class, a centre and a size as shares of the picture, an angle, and the text."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Role
from rrcdata.core.sampling import spread_sample
from rrcdata.core.shapes import Shapes
from rrcdata.files.frames import measure
from rrcdata.files.locating import PictureSearch, find_pictures
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import ReadRequest
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.picture_texts import PictureText
from rrcdata.formats.parsing.rows import bad_line, data_lines
from rrcdata.formats.picture_batches import built_batches
from rrcdata.formats.picture_sizes import flag_missing_sizes, picture_search
from rrcdata.geometry.figures import box, turned

_SHARE = r"-?(?:[01](?:\.\d*+)?|\d(?:\.\d*+)?[eE]-\d+)"
_ANGLE = r"-?\d++(?:\.\d*+)?(?:[eE]-\d+)?"
_START = re.compile(rf"\s*(\d{{1,9}})((?:[ \t]++{_SHARE}){{4}})(?!\S)")
_LINE = re.compile(rf"{_START.pattern}[ \t]++({_ANGLE})(?:[ \t](.*))?")
_KEY_POINTS = re.compile(rf"(?:\s*+(?:{_SHARE}|2(?:\.0*)?)(?!\S))*+\s*")  # YOLO's, with 0, 1 or 2 for what is seen
_NO_ANGLE = -50  # its loader takes any angle below this for none


def starts_with_shares(line: str) -> bool:
    """Whether a class and four shares come first, as in YOLO's lines and these. They are no pixels."""
    match = _START.match(line)
    return match is not None and "." in match[2]


def are_centred(files: Sequence[Sequence[str]]) -> bool:
    """Whether most lines of these files are of this kind."""
    lines = [line for file in spread_sample(files, 32) for line in file[:16] if line.strip()]
    fitting = [match for match in map(_LINE.fullmatch, lines) if match and "." in match[2]]
    has_texts = any(match[4] and not _KEY_POINTS.fullmatch(match[4]) for match in fitting)
    return has_texts and 2 * len(fitting) > len(lines)


def read_centred(request: ReadRequest[Any], files: Iterable[PictureText], role: Role, log: Log) -> Iterable[Labels]:
    # The search for pictures depends on all the rows, so those wait in a spool.
    shares = Spool(built_batches(request, files, partial(_add_picture, log=log), role))
    search = picture_search(request, lambda: (batch.pictures for batch in shares))
    cause = "the lines were read as DeepTextSpotter's: a class, a centre and a size in shares, an angle, a text"
    log.add("assumed-reading", cause=cause, cure="")
    return (with_marks(_in_pixels(_with_sizes(batch, request, search, log)), log) for batch in shares)


def _add_picture(file: PictureText, builder: Builder, *, log: Log) -> None:
    """Until the picture's size is known, three pairs stand for the points: centre, size, and the angle."""
    builder.picture(file.id, file_name=file.picture_name, file=file.where)
    for number, line in data_lines(file.lines, file.where, log):
        match = _LINE.fullmatch(line)
        if match is None:
            cause = "the line is not a class, four numbers from 0 to 1, an angle and a text"
            bad_line(log, file.where, number, line, cause)
            continue
        angle = 0.0 if float(match[3]) < _NO_ANGLE else float(match[3])
        if abs(angle) > 2 * math.pi:
            bad_line(log, file.where, number, line, "the angle is too large for radians", "Convert it from degrees.")
            continue
        kept = extra.pack("ic15", {"class": int(match[1])} if int(match[1]) else None)
        text = match[4] and match[4].strip()
        builder.region([*map(float, match[2].split()), angle, 0], text=text, extra=kept, line=number)


def _with_sizes(labels: Labels, request: ReadRequest[Any], search: PictureSearch, log: Log) -> Labels:
    labels = find_pictures(labels.with_pictures(search=search, frame=request.options.frame), log)
    labels = measure(labels, log, request.image_size)
    cause = "the lines are DeepTextSpotter's, whose numbers are shares of the picture, and its size is not known"
    flag_missing_sizes(labels, log, cause=cause)
    return labels


def _in_pixels(labels: Labels) -> Labels:
    sizes = labels.pictures.sizes[labels.owner].tolist()
    rows = labels.regions.shapes.xy.reshape(-1, 6).tolist()
    corners = np.array(list(map(_corners, rows, sizes)), np.float64).reshape(-1, 4, 2)
    return labels.with_regions(shapes=Shapes.uniform(corners.round(5) + 0.0))


def _corners(row: list[float], size: list[int]) -> list[float]:
    """The centre is a share of the width and of the height, but the size is one of the diagonal."""
    x_share, y_share, width_share, height_share, angle, _ = row
    x = x_share * size[0]
    y = y_share * size[1]
    diagonal = math.hypot(*size)
    across = width_share * diagonal / 2
    down = height_share * diagonal / 2
    return turned(box(x - across, y - down, x + across, y + down), angle, (x, y))
