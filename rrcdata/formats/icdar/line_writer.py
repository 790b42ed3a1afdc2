"""Writing ic13, ic15, mlt and polygons."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from rrcdata.core import extra
from rrcdata.core.arrays import objects
from rrcdata.core.findings import Log
from rrcdata.core.ids import prefixed
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import plain_numbers
from rrcdata.core.transcriptions import fixed_point, quote
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds, each_batch
from rrcdata.formats.icdar.line_boxes import edges, swapped, with_extents
from rrcdata.formats.icdar.line_options import LineOptions, PolygonOptions, RectangleOptions
from rrcdata.formats.icdar.line_syntax import Syntax
from rrcdata.formats.parsing.fields import Fields, is_script
from rrcdata.formats.parsing.line_grammar import MARKER, needs_marker
from rrcdata.formats.parsing.picture_texts import label_stems

LINE_BREAKS = "[\r\n\x1a]"
_SEPARATORS = {"commas": ",", "spaces": " "}  # by the spelling that the reader noted
Cells = list[Any]  # the coordinates of a line, and the confidence if it follows them


def fields_to_write(syntax: Syntax, profile: Profile, options: LineOptions) -> Fields:
    if options.fields:
        return options.fields
    has_texts = bool(profile.texts or profile.ignored)
    takes_scripts = syntax.usual == "script+text"
    if profile.role == "results" and profile.scored:
        if has_texts:
            return "confidence+text"
        return "confidence+script" if takes_scripts and profile.scripts else "confidence"
    if takes_scripts:
        return "script+text" if has_texts else "script"
    return "text" if has_texts else "none"


def holds(syntax: Syntax, profile: Profile, options: LineOptions) -> Holds:
    fields = fields_to_write(syntax, profile, options)
    plain = Holds(
        shape=syntax.shape,
        integers=options.integers,
        text="no",
        forbidden=LINE_BREAKS,
        ignore="flag" if fields == "flag" else "no",
        confidence="required" if "confidence" in fields else "no",
        script="required" if "script" in fields else "no",
    )
    if "text" not in fields:
        return plain
    fit = each_batch(_fill_texts) if "script" in fields else None
    return replace(plain, text="optional", ignore="mark", fit=fit)


def _fill_texts(labels: Labels, log: Log) -> Labels:
    """Alone after the points, a script that readers do not know would be taken for a text."""
    regions = labels.regions
    alone = regions.script.where(lambda name: not is_script(name), among=~regions.text.present & ~regions.ignore)
    labels.flag_regions(log, "filled-in", alone, cause="an unusual script needs a text, so an empty one was written")
    return labels.with_regions(text=regions.text.replaced(alone, ""))


def file_names(syntax: Syntax, labels: Labels, options: LineOptions) -> list[str]:
    usual_prefix = "res_" if labels.role == "results" else "gt_"
    prefix = usual_prefix if options.prefix is None else options.prefix
    return [prefixed(stem, prefix) + ".txt" for stem in label_stems(labels, syntax.name)]


def write_files(syntax: Syntax, batches: Spool, out: Output, options: LineOptions) -> None:
    fields = fields_to_write(syntax, batches.profile, options)
    for labels in (part for batch in batches for part in batch.batches()):
        lines = _lines(labels, syntax, fields, options)
        for name, own in zip(file_names(syntax, labels, options), labels.grouped(lines), strict=True):
            out.lines(name, own)


def _lines(labels: Labels, syntax: Syntax, fields: Fields, options: LineOptions) -> list[str]:
    """One for each region."""
    regions = labels.regions
    rows = _numbers(labels, options)
    if fields.startswith("confidence"):
        _add_column(rows, map(fixed_point, regions.confidence))
    if fields == "flag":
        _add_column(rows, regions.ignore.astype(int).tolist())
    texts = regions.marked_texts() if "text" in fields else [None] * len(rows)
    spellings = objects([extra.unpack(syntax.name, kept).get("spelling") for kept in labels.pictures.extra])
    if isinstance(options, RectangleOptions):
        return _rectangle_lines(labels, rows, texts, spellings[labels.owner], fields)
    rests = _rests(labels, texts, fields, [","] * len(rows))
    if isinstance(options, PolygonOptions):
        marked = (spellings[labels.owner] == "marker") | options.marker
        rests = list(map(_with_marker, rests, rows, marked.tolist()))
    return list(map(_joined, rows, rests))


def _numbers(labels: Labels, options: LineOptions) -> list[Cells]:
    if isinstance(options, RectangleOptions):
        return plain_numbers(edges(with_extents(labels, -1) if options.box == "xywh" else labels))
    return swapped(labels, options).regions.shapes.flat()


def _add_column(rows: list[Cells], column: Iterable[object]) -> None:
    for row, cell in zip(rows, column, strict=True):
        row.append(cell)


def _rests(labels: Labels, texts: list[str | None], fields: Fields, separators: list[str]) -> list[str | None]:
    """What follows the cells: each text with the script before it and the confidence after it, where they belong."""
    columns = [texts]
    if "script" in fields:
        columns.insert(0, labels.regions.script.tolist())
    if fields.endswith("+confidence"):
        columns.append(list(map(fixed_point, labels.regions.confidence)))
    if len(columns) == 1:
        return texts
    rows = zip(separators, *columns, strict=True)
    return [separator.join(cell for cell in cells if cell is not None) for separator, *cells in rows]


def _joined(cells: Cells, rest: str | None, separator: str = ",") -> str:
    line = separator.join(map(str, cells))
    return line if rest is None else line + separator + rest


def _rectangle_lines(
    labels: Labels, rows: list[Cells], texts: list[str | None], spellings: Iterable[str | None], fields: Fields
) -> list[str]:
    """Results have bare commas, and quotes only where they must. The truth is spelled as the file that it came from."""
    if labels.role == "results":
        separators = [","] * len(rows)
    else:
        separators = [_SEPARATORS.get(spelling or "", ", ") for spelling in spellings]
    rests = _rests(labels, list(map(_quoted, texts, separators)), fields, separators)
    return list(map(_joined, rows, rests, separators))


def _quoted(text: str | None, separator: str) -> str | None:
    if text is None:
        return None
    needed = text.startswith('"') or text.endswith('"') or text != text.strip() or "," in text
    return quote(text) if needed or separator != "," else text


def _with_marker(rest: str | None, cells: Cells, always: bool) -> str | None:
    return MARKER + rest if rest is not None and (always or needs_marker(rest, cells)) else rest
