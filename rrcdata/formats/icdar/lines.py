"""ic13, ic15, mlt and polygons: a text file per picture, with points and then fields on each line."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import Floats, Mask, objects
from rrcdata.core.findings import Log
from rrcdata.core.ids import prefixed
from rrcdata.core.labels import Labels, Role
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes, plain_numbers
from rrcdata.core.transcriptions import fixed_point, quote
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import GENERAL_FIT, NO_FIT, Format, FormatOptions, Holds, Reading, ReadRequest
from rrcdata.formats.icdar.line_family import family_member
from rrcdata.formats.icdar.line_reader import LineReader
from rrcdata.formats.icdar.line_scanner import Syntax
from rrcdata.formats.parsing.fields import Fields
from rrcdata.formats.parsing.line_grammar import MARKER, needs_marker
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES

LINE_BREAKS = "[\r\n\x1a]"
Cells = list[Any]  # what stands before the text on a line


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


def _read(syntax: Syntax, request: ReadRequest[LineOptions], log: Log) -> Reading:
    options = request.options
    reader = LineReader(request, syntax, options.fields, log)
    batches = reader.batches()
    if isinstance(options, RectangleOptions):
        batches = _as_rectangles(batches, reader.sample, options, log)
    return Reading(reader.files.wheres(), (_swapped(batch, options) for batch in batches))


def _as_rectangles(batches: Iterator[Labels], sample: Labels, options: RectangleOptions, log: Log) -> Iterator[Labels]:
    other_convention = options.box is None and _too_many_for_slips(_inverted(sample))
    for batch in batches:
        labels = _with_extents(batch, 1) if options.box == "xywh" else batch
        if other_convention:
            _refuse_inverted(labels, log)
        else:
            labels.flag_regions(log, "inverted-box", _inverted(labels))
        yield labels


def _inverted(labels: Labels) -> Mask:
    left, top, right, bottom = _edges(labels).T
    inverted: Mask = (right < left) | (bottom < top)
    return inverted


def _too_many_for_slips(faulty: Mask) -> bool:
    """Whether they are half of all, or several and a fifth."""
    count = int(faulty.sum())
    return 2 * count >= len(faulty) > 0 or (count > 1 and 5 * count >= len(faulty))


def _refuse_inverted(labels: Labels, log: Log) -> None:
    cause = "impossible as left, top, right, bottom, and too many to be slips"
    cure = "If the numbers are x, y, width, height, use --from ic13:box=xywh. If they are corners, ic13:box=corners."
    labels.flag_regions(log, "inverted-box", _inverted(labels), cause=cause, cure=cure, severity="error")


def _edges(labels: Labels) -> Floats:
    """The four numbers of each rectangle: its first corner and its third."""
    return labels.regions.shapes.xy.reshape(-1, 8)[:, [0, 1, 4, 5]]


def _with_extents(labels: Labels, sign: Literal[1, -1]) -> Labels:
    """Adding the first corner makes a width and a height the far corner, and subtracting it does the reverse."""
    near, far = np.hsplit(_edges(labels), 2)
    return labels.with_regions(shapes=Shapes.rectangles(np.hstack([near, (far + sign * near).round(9)])))


def _swapped(labels: Labels, options: LineOptions) -> Labels:
    if isinstance(options, PolygonOptions) and options.order == "yx":
        shapes = labels.regions.shapes
        return labels.with_regions(shapes=shapes.moved(np.ascontiguousarray(shapes.xy[:, ::-1])))
    return labels


def _fields_to_write(syntax: Syntax, profile: Profile, options: LineOptions) -> Fields:
    if options.fields:
        return options.fields
    has_texts = bool(profile.texts or profile.ignored)
    takes_scripts = syntax.usual == "script+text"
    if profile.role == "results" and profile.scored:
        if has_texts:
            return "confidence+text"
        return "confidence+script" if takes_scripts and profile.scripts else "confidence"
    if takes_scripts:
        return "script+text"
    return "text" if has_texts else "none"


def _holds(syntax: Syntax, profile: Profile, options: LineOptions) -> Holds:
    fields = _fields_to_write(syntax, profile, options)
    return Holds(
        shape=syntax.shape,
        integers=options.integers,
        text="optional" if "text" in fields else "no",
        forbidden=LINE_BREAKS,
        ignore="mark" if "text" in fields else "no",
        confidence="required" if "confidence" in fields else "no",
        script="required" if "script" in fields else "no",
    )


def _write(syntax: Syntax, batches: Spool, out: Output, options: LineOptions) -> None:
    fields = _fields_to_write(syntax, batches.profile, options)
    usual_prefix = "res_" if batches.profile.role == "results" else "gt_"
    prefix = usual_prefix if options.prefix is None else options.prefix
    for labels in (part for batch in batches for part in batch.batches()):
        lines = _lines(labels, syntax, fields, options)
        for picture_id, own in zip(labels.pictures.id, labels.grouped(lines), strict=True):
            out.lines(prefixed(picture_id, prefix) + ".txt", own)


def _lines(labels: Labels, syntax: Syntax, fields: Fields, options: LineOptions) -> list[str]:
    """One for each region."""
    regions = labels.regions
    rows = _numbers(labels, options)
    if fields.startswith("confidence"):
        _add_column(rows, map(fixed_point, regions.confidence))
    if "script" in fields:
        _add_column(rows, regions.script)
    texts = regions.marked_texts() if "text" in fields else [None] * len(rows)
    spellings = objects([extra.unpack(syntax.name, kept).get("spelling") for kept in labels.pictures.extra])
    join = _joiner(labels.role, options)
    if not fields.endswith("+confidence"):
        return list(map(join, rows, texts, spellings[labels.owner]))
    lines = map(join, rows, [text or "" for text in texts], spellings[labels.owner])
    return [f"{line},{fixed_point(confidence)}" for line, confidence in zip(lines, regions.confidence, strict=True)]


def _numbers(labels: Labels, options: LineOptions) -> list[Cells]:
    if isinstance(options, RectangleOptions):
        return plain_numbers(_edges(_with_extents(labels, -1) if options.box == "xywh" else labels))
    return _swapped(labels, options).regions.shapes.flat()


def _add_column(rows: list[Cells], column: Iterable[object]) -> None:
    for row, cell in zip(rows, column, strict=True):
        row.append(cell)


def _joiner(role: Role, options: LineOptions) -> Callable[[Cells, str | None, str | None], str]:
    """What makes a line of its cells, its text, and the spelling of the file that it came from."""
    if isinstance(options, RectangleOptions):
        return partial(_rectangle_line, results=role == "results")
    if isinstance(options, PolygonOptions):
        return partial(_outline_line, always_marked=options.marker)
    return _plain_line


def _plain_line(cells: Cells, text: str | None, spelling: str | None = None) -> str:
    line = ",".join(map(str, cells))
    return line if text is None else f"{line},{text}"


def _rectangle_line(cells: Cells, text: str | None, spelling: str | None, *, results: bool) -> str:
    if results or spelling == "commas":
        return _plain_line(cells, quote(text) if text and _needs_quotes(text) else text)
    if text is not None:
        cells = [*cells, quote(text)]
    separator = " " if spelling == "spaces" else ", "
    return separator.join(map(str, cells))


def _needs_quotes(text: str) -> bool:
    return text.startswith('"') or text.endswith('"') or text != text.strip() or "," in text


def _outline_line(cells: Cells, text: str | None, spelling: str | None, *, always_marked: bool) -> str:
    if text is not None and (always_marked or spelling == "marker" or needs_marker(text, cells)):
        text = MARKER + text
    return _plain_line(cells, text)


def _recognise(name: str, previews: Sequence[FilePreview]) -> int:
    return GENERAL_FIT if name in family_member(previews) else NO_FIT


def _member(syntax: Syntax, summary: str, verified: str) -> Format[LineOptions]:
    return Format(
        name=syntax.name,
        summary=summary,
        verified=verified,
        options=LineOptions,
        suffixes=TEXT_SUFFIXES,
        recognise=partial(_recognise, syntax.name),
        read=partial(_read, syntax),
        write=partial(_write, syntax),
        holds=partial(_holds, syntax),
    )


RECTANGLES = Syntax("ic13", "rectangle", 4, "four numbers (left, top, right, bottom)", quoted=True)
QUADS = Syntax("ic15", "quad", 8, "eight numbers (x1,y1,...,x4,y4)")
SCRIPTED_QUADS = replace(QUADS, name="mlt", usual="script+text")
OUTLINES = Syntax("polygons", "any", None, "pairs of numbers (x1,y1,x2,y2,...)")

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
