"""MSRA-TD500: `index difficult x y w h angle`, a box that turns clockwise about its centre by radians."""

import math
import re
from collections.abc import Sequence

from rrcdata.core import extra
from rrcdata.core.arrays import Floats
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.transcriptions import plain_number
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Holds, Reading, ReadRequest, most_lines
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import PictureFiles, bad_line, data_lines, split_row
from rrcdata.geometry.figures import box, turned

SUFFIXES = (".gt", ".txt")
_ROW = re.compile(r"\s*\d+[\s,;]+[01](?:[\s,;]+-?\d+(?:\.\d+)?){4}[\s,;]+-?[0-3][.,]\d+\s*")


def _recognise(previews: Sequence[FilePreview]) -> int:
    named = [preview for preview in previews if preview.name.lower().endswith(".gt")]
    if named and all(
        not preview.lines or preview.mostly(lambda line: len(split_row(line).numbers) == 7) for preview in named
    ):
        return SPECIFIC_FIT
    return most_lines(lambda line: _ROW.fullmatch(line) and "," not in line, SPECIFIC_FIT)(previews)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    files, builder = (
        PictureFiles(request.source, SUFFIXES[:1] if request.source.select(SUFFIXES[:1]) else SUFFIXES, log),
        Builder(),
    )
    for picture_id, where, lines in files:
        builder.picture(picture_id, file=where)
        for position, (number, line) in enumerate(data_lines(lines, where, log)):
            row = split_row(line)
            values = list(map(float, row.numbers))
            if len(values) != 7 or (row.rest or "").strip() or values[1] not in (0, 1) or not math.isfinite(values[0]):
                bad_line(
                    log, where, number, line, "the line is not: index, difficult (0 or 1), x, y, width, height, angle"
                )
            elif abs(values[6]) > 2 * math.pi:
                bad_line(log, where, number, line, "the angle is too large for radians", "Convert it from degrees.")
            else:
                index, difficult, x, y, width, height, angle = values
                points = turned(box(x, y, x + width, y + height), angle, (x + width / 2, y + height / 2))
                kept = extra.pack("td500", {"id": plain_number(index)} if index != position else None)
                builder.region(points, ignore=bool(difficult), extra=kept, line=number)
    return Reading.whole(builder.build(files.role))


def _numbers(corners: Floats) -> str:
    (dx, dy), (cx, cy) = corners[1] - corners[0], corners.mean(axis=0)
    width, height, angle = math.hypot(dx, dy), math.dist(corners[0], corners[3]), round(math.atan2(dy, dx), 10) + 0.0
    sizes = (plain_number(round(float(value), 7)) for value in (cx - width / 2, cy - height / 2, width, height))
    return f"{' '.join(map(str, sizes))} {angle:.{6 if round(angle, 6) == angle else 10}f}"


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    labels = batches.whole()
    regions = labels.regions
    for name, group in zip(labels.pictures.id, labels.grouped(list(range(len(regions)))), strict=True):
        indices = (extra.unpack("td500", regions.extra[i]).get("id", position) for position, i in enumerate(group))
        rows = zip(indices, group, strict=True)
        out.lines(
            f"{name}.gt", (f"{index} {int(regions.ignore[i])} {_numbers(regions.shapes.ring(i))}" for index, i in rows)
        )


TD500 = Format(
    name="td500",
    summary="MSRA-TD500: rotated rectangles without text; difficult is do-not-care",
    verified="released files",
    options=FormatOptions,
    suffixes=SUFFIXES,
    recognise=_recognise,
    read=_read,
    write=_write,
    holds=Holds(shape="rotated", text="no", ignore="flag", extra=("td500",)),
)
