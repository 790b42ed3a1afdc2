"""MSRA-TD500: `index difficult x y w h angle`, a box that turns clockwise about its centre by radians."""

import math
import re
from collections.abc import Iterator, Sequence

from rrcdata.core import extra
from rrcdata.core.arrays import Floats
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.transcriptions import plain_number
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Holds, Reading, ReadRequest, most_lines
from rrcdata.formats.parsing.picture_texts import PictureText, label_stems
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, data_lines, split_row
from rrcdata.formats.picture_batches import each_picture_text
from rrcdata.geometry.figures import centre_size_and_angle, sized_box, turned

NAME = "td500"
SUFFIXES = (".gt", ".txt")
_ROW = re.compile(r"\s*\d+[\s,;]+[01](?:[\s,;]+-?\d+(?:\.\d+)?){4}[\s,;]+-?[0-3][.,]\d+\s*")


def _recognise(previews: Sequence[FilePreview]) -> int:
    named = [preview for preview in previews if preview.name.lower().endswith(".gt")]
    if named and all(preview.mostly(_has_seven_numbers) for preview in named if preview.lines):
        return SPECIFIC_FIT
    return most_lines(lambda line: _ROW.fullmatch(line) and "," not in line, SPECIFIC_FIT)(previews)


def _has_seven_numbers(line: str) -> bool:
    return len(split_row(line).numbers) == 7


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    suffixes = (".gt",) if request.source.select((".gt",)) else SUFFIXES
    return each_picture_text(request, suffixes, _read_picture, log)


def _read_picture(file: PictureText, builder: Builder, log: Log) -> None:
    builder.picture(file.id, file_name=file.picture_name, file=file.where)
    for position, (number, line) in enumerate(data_lines(file.lines, file.where, log)):
        row = split_row(line)
        values = list(map(float, row.numbers))
        if not row.is_only(7) or not math.isfinite(values[0]) or values[1] not in (0, 1):
            cause = "the line is not: index, difficult (0 or 1), x, y, width, height, angle"
            bad_line(log, file.where, number, line, cause)
            continue
        index, difficult, x, y, width, height, angle = values
        if abs(angle) > 2 * math.pi:
            bad_line(log, file.where, number, line, "the angle is too large for radians", "Convert it from degrees.")
            continue
        points = turned(sized_box(x, y, width, height), angle, (x + width / 2, y + height / 2))
        kept = extra.pack(NAME, {"id": plain_number(index)} if index != position else None)
        builder.region(points, ignore=bool(difficult), extra=kept, line=number)


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    for labels in batches:
        for name, lines in zip(label_stems(labels, NAME), labels.grouped(list(_lines(labels))), strict=True):
            out.lines(f"{name}.gt", lines)


def _lines(labels: Labels) -> Iterator[str]:
    regions = labels.regions
    first_of_picture = labels.offsets[labels.owner].tolist()
    for i, kept in enumerate(regions.extra):
        index = extra.unpack(NAME, kept).get("id", i - first_of_picture[i])
        yield f"{index} {int(regions.ignore[i])} {_box_and_angle(regions.shapes.ring(i))}"


def _box_and_angle(corners: Floats) -> str:
    x, y, width, height, radians = centre_size_and_angle(corners)
    upright = (x - width / 2, y - height / 2, width, height)
    cells = " ".join(str(plain_number(round(value, 7))) for value in upright)
    angle = round(radians, 10) + 0.0  # which makes 0.0 of -0.0
    digits = 6 if round(angle, 6) == angle else 10  # the released files have six
    return f"{cells} {angle:.{digits}f}"


TD500 = Format(
    name=NAME,
    summary="Rotated boxes of MSRA-TD500, without texts; those marked as difficult are do-not-care",
    verified="released files",
    options=FormatOptions,
    suffixes=SUFFIXES,
    recognise=_recognise,
    read=_read,
    write=_write,
    holds=Holds(shape="rotated", text="no", ignore="flag", extra=(NAME,)),
)
