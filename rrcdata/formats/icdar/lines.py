"""ic13, ic15, mlt and polygons: a text file per picture, with points and then fields on each line."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import Mask, objects
from rrcdata.core.findings import Log
from rrcdata.core.ids import prefixed
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes, plain_numbers
from rrcdata.core.transcriptions import fixed_point, quote
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import GENERAL_FIT, NO_FIT, Format, FormatOptions, Holds, Need, Reading, ReadRequest
from rrcdata.formats.icdar.line_reader import Dialect, read_lines
from rrcdata.formats.parsing.fields import Fields
from rrcdata.formats.parsing.line_grammar import MARKER, family_member, needs_marker
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES

LINE_BREAKS = "[\r\n\x1a]"


class LineOptions(FormatOptions):
    fields: Fields | None = Field(None, description="What follows the points. By default, what the data shows.")
    integers: bool = Field(False, description="Round coordinates when writing.")
    prefix: str | None = Field(None, description="Of the file names written; by default gt_ or res_.")


class RectangleOptions(LineOptions):
    box: Literal["corners", "xywh"] | None = Field(
        None, description="The numbers are left, top, right, bottom (the default), or x, y, width, height."
    )


class PolygonOptions(LineOptions):
    order: Literal["xy", "yx"] = Field("xy", description="Total-Text's own scripts take detections as y,x.")
    marker: bool = Field(False, description="Write #### before every text, not only where it is needed.")


def fields_to_write(profile: Profile, options: LineOptions, dialect: Dialect) -> Fields:
    texts = bool(profile.texts or profile.ignored)
    scripts = dialect.usual == "script+text"
    if options.fields:
        return options.fields
    if profile.role == "results" and profile.scored:
        if texts:
            return "confidence+text"
        return "confidence+script" if scripts and profile.scripts else "confidence"
    return "script+text" if scripts else "text" if texts else "none"


def _holds(dialect: Dialect, profile: Profile, options: LineOptions) -> Holds:
    fields = fields_to_write(profile, options, dialect)
    text: Need = "optional" if "text" in fields else "no"
    shape: Literal["any", "quad", "rectangle"] = "any"
    if dialect.numbers:
        shape = "quad" if dialect.numbers == 8 else "rectangle"
    return Holds(
        shape=shape,
        integers=options.integers,
        text=text,
        forbidden=LINE_BREAKS,
        ignore="mark" if "text" in fields else "no",
        confidence="required" if "confidence" in fields else "no",
        script="required" if "script" in fields else "no",
    )


def _read(dialect: Dialect, request: ReadRequest[LineOptions], log: Log) -> Reading:
    labels = read_lines(request.source, dialect, request.options.fields, request.options.role, log)
    if isinstance(request.options, RectangleOptions):
        labels = _with_extents(labels, 1) if request.options.box == "xywh" else labels
        _check_corners(labels, request.options, log)
    return Reading.whole(_swapped(labels, request.options))


def _with_extents(labels: Labels, sign: Literal[1, -1]) -> Labels:
    """Adding the first corner makes a width and a height the far corner, and subtracting it does the reverse."""
    corners = labels.regions.shapes.xy.reshape(-1, 4, 2)
    near, far = corners[:, 0], corners[:, 2]
    return labels.with_regions(shapes=Shapes.rectangles(np.hstack([near, (far + sign * near).round(9)])))


def _check_corners(labels: Labels, options: RectangleOptions, log: Log) -> None:
    left, top, _, _, right, bottom, _, _ = labels.regions.shapes.xy.reshape(-1, 8).T
    inverted = (right < left) | (bottom < top)
    if options.box is None and _mostly_impossible(inverted):
        cause = "impossible as left, top, right, bottom, and too many to be slips"
        cure = (
            "If the numbers are x, y, width, height, use --from ic13:box=xywh. If they are corners, ic13:box=corners."
        )
        labels.flag_regions(log, "inverted-box", inverted, cause=cause, cure=cure, severity="error")
    else:
        labels.flag_regions(log, "inverted-box", inverted)


def _mostly_impossible(faulty: Mask) -> bool:
    """Whether faulty boxes show another convention: they are half of all, or several and a fifth."""
    count = int(faulty.sum())
    return 2 * count >= len(faulty) > 0 or (count > 1 and 5 * count >= len(faulty))


def _swapped(labels: Labels, options: LineOptions) -> Labels:
    if isinstance(options, PolygonOptions) and options.order == "yx":
        shapes = labels.regions.shapes
        return labels.with_regions(shapes=shapes.moved(np.ascontiguousarray(shapes.xy[:, ::-1])))
    return labels


def _write(dialect: Dialect, batches: Spool, out: Output, options: LineOptions) -> None:
    labels = batches.whole()
    prefix = options.prefix if options.prefix is not None else "res_" if labels.role == "results" else "gt_"
    fields = fields_to_write(batches.profile, options, dialect)
    if isinstance(options, RectangleOptions) and options.box == "xywh":
        labels = _with_extents(labels, -1)
    for part in _swapped(labels, options).batches():
        for picture_id, lines in zip(part.pictures.id, format_lines(part, dialect, fields, options), strict=True):
            out.lines(prefixed(picture_id, prefix) + ".txt", lines)


def format_lines(labels: Labels, dialect: Dialect, fields: Fields, options: LineOptions) -> list[list[str]]:
    """The lines of each picture."""
    regions = labels.regions
    if dialect.numbers == 4:
        rows = plain_numbers(regions.shapes.xy.reshape(-1, 8)[:, [0, 1, 4, 5]])
    else:
        rows = regions.shapes.flat()
    confidences = list(map(fixed_point, regions.confidence.tolist())) if "confidence" in fields else []
    if fields.startswith("confidence"):
        for row, confidence in zip(rows, confidences, strict=True):
            row.append(confidence)
    if "script" in fields:
        for row, script in zip(rows, regions.script, strict=True):
            row.append(script)
    texts = regions.marked_texts() if "text" in fields else [None] * len(rows)
    spellings = objects([extra.unpack(dialect.name, kept).get("spelling") for kept in labels.pictures.extra])
    join: Callable[[list[object], str | None, str | None], str] = _plain_line
    if dialect.quoted:
        join = partial(_rectangle_line, results=labels.role == "results")
    elif isinstance(options, PolygonOptions):
        join = partial(_outline_line, always=options.marker)
    if not fields.endswith("+confidence"):
        return labels.grouped(list(map(join, rows, texts, spellings[labels.owner])))
    lines = map(join, rows, [text or "" for text in texts], spellings[labels.owner])
    return labels.grouped([f"{line},{confidence}" for line, confidence in zip(lines, confidences, strict=True)])


def _plain_line(cells: list[object], text: str | None, spelling: str | None = None) -> str:
    line = ",".join(map(str, cells))
    return line if text is None else f"{line},{text}"


def _rectangle_line(cells: list[object], text: str | None, spelling: str | None, *, results: bool) -> str:
    if results or spelling == "commas":
        doubtful = text is not None and ('"' in (text[:1], text[-1:]) or text != text.strip() or "," in text)
        return _plain_line(cells, quote(text) if text and doubtful else text)
    return (" " if spelling == "spaces" else ", ").join(map(str, cells if text is None else [*cells, quote(text)]))


def _outline_line(cells: list[object], text: str | None, spelling: str | None, *, always: bool) -> str:
    if text is not None and (always or spelling == "marker" or needs_marker(text, cells)):
        text = MARKER + text
    return _plain_line(cells, text)


def _recognise(name: str, previews: Sequence[FilePreview]) -> int:
    return GENERAL_FIT if name in family_member(previews) else NO_FIT


def _member(dialect: Dialect, summary: str, verified: str) -> Format[LineOptions]:
    return Format(
        name=dialect.name,
        summary=summary,
        verified=verified,
        options=LineOptions,
        suffixes=TEXT_SUFFIXES,
        recognise=partial(_recognise, dialect.name),
        read=partial(_read, dialect),
        write=partial(_write, dialect),
        holds=partial(_holds, dialect),
    )


RECTANGLES = Dialect("ic13", 4, "four numbers (left, top, right, bottom)", quoted=True)
QUADS = Dialect("ic15", 8, "eight numbers (x1,y1,...,x4,y4)")
SCRIPTED_QUADS = replace(QUADS, name="mlt", usual="script+text")
OUTLINES = Dialect("polygons", None, "pairs of numbers (x1,y1,x2,y2,...)")

IC13 = replace(
    _member(RECTANGLES, "ICDAR 2011 and 2013 rectangles, scene and born-digital", "released files"),
    options=RectangleOptions,
)
IC15 = _member(QUADS, "ICDAR 2015 quadrilaterals; also SROIE's boxes", "released files")
MLT = _member(SCRIPTED_QUADS, "MLT 2017 and 2019: quadrilaterals with a script", "a third party's copy only")
POLYGONS = replace(
    _member(OUTLINES, "any number of points, as in the Total-Text and CTW1500 evaluation zips", "released files"),
    options=PolygonOptions,
)
