"""Writing a table that a spreadsheet opens without running or garbling its texts."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Literal

import numpy as np

from rrcdata.core import extra
from rrcdata.core.findings import misuse
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes, plain_numbers
from rrcdata.core.spreadsheets import inert
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Holds
from rrcdata.formats.generic import table_names as names
from rrcdata.formats.generic.table_columns import NONE, TableOptions
from rrcdata.formats.generic.table_names import NAME, Layout, key
from rrcdata.formats.layout import place_all

Cells = dict[str, list[Any]]  # columns by their names
_BOM = "\ufeff"  # without it, Excel takes the file for the local code page
_CLAIMED = frozenset({*names.TEXT, *names.FOLDER, *names.ANGLE, *chain.from_iterable(names.FIELDS.values())})


def holds(profile: Profile, options: TableOptions) -> Holds:
    crops = profile.of_words
    shape: Literal["rectangle", "polygon"] = "rectangle" if options.corners or options.xywh else "polygon"
    has_texts = crops or (profile.texts > 0 and options.text != NONE)
    return Holds(
        kinds=("word",) if crops else ("scene",),
        shape="none" if crops else shape,
        text="required" if has_texts else "no",
        forbidden="[\r\0]",
        ignore="flag",
        confidence="no" if options.confidence == NONE else "optional",
        script="optional",
        size="optional",
        file_name="required",
        split=True,
        empty=not crops,
        extra=(NAME,),
        pictures="optional",
    )


def write(batches: Spool, out: Output, options: TableOptions) -> None:
    placed = place_all(batches, out, options)
    outline = None
    if not placed.profile.of_words:
        outline = options.outline or _usual_outline(placed)
    others = _other_columns(placed)
    tables = (_table(labels, placed.profile, options, outline, others) for labels in placed)
    separator = "\t" if out.main.lower().endswith(".tsv") else ","
    out.line_batches(out.main, _lines(tables, separator, guarded=options.guard))


def _usual_outline(batches: Spool) -> tuple[Layout, list[str]]:
    if all(_are_plain_boxes(labels.regions.shapes) for labels in batches):
        return "corners", ["xmin", "ymin", "xmax", "ymax"]
    return "points", ["points"]


def _are_plain_boxes(shapes: Shapes) -> bool:
    """Whether two corners would give the same points again, in the same order."""
    return not Shapes.rectangles(shapes.bounds()).differs(shapes).any()


def _other_columns(batches: Spool) -> list[str]:
    kept = (extra.unpack(NAME, value) for labels in batches for value in labels.regions.extra.distinct())
    return list(dict.fromkeys(chain.from_iterable(kept)))


def _table(
    labels: Labels, whole: Profile, options: TableOptions, outline: tuple[Layout, list[str]] | None, others: list[str]
) -> Cells:
    """A row for each region, and one for each picture that has none."""
    rows = np.maximum(labels.counts, 1)
    pictures = labels.pictures[np.repeat(np.arange(len(rows)), rows)]
    filled = np.repeat(labels.counts > 0, rows).tolist()
    image = options.image if options.image and options.image != NONE else "image"
    table = {image: pictures.file_name.tolist()}
    of_regions = _outline_cells(labels.regions.shapes, *outline) if outline else {}
    of_regions |= _region_cells(labels, whole, options)
    kept = [extra.unpack(NAME, value) for value in labels.regions.extra] if others else []
    for name in others:
        of_regions[_unclaimed(name, {*table, *of_regions})] = [values.get(name) for values in kept]
    for name, values in of_regions.items():
        remaining = iter(values)
        table[name] = [next(remaining) if has_region else None for has_region in filled]
    if whole.sized:
        table |= {"image_width": pictures.width.tolist(), "image_height": pictures.height.tolist()}
    if any(whole.splits):
        table["split"] = pictures.split.tolist()
    return table


def _region_cells(labels: Labels, whole: Profile, options: TableOptions) -> Cells:
    regions = labels.regions
    cells = {}
    if options.text != NONE and (whole.texts or whole.of_words or options.text):
        cells[options.text or "text"] = regions.marked_texts()
    if whole.scored or options.confidence not in (None, NONE):
        cells[options.confidence or "confidence"] = regions.confidence.tolist()
    if whole.ignored:
        cells["ignore"] = regions.ignore.astype(int).tolist()
    if whole.scripts:
        cells["script"] = regions.script.tolist()
    return cells


def _outline_cells(shapes: Shapes, layout: Layout, columns: list[str]) -> Cells:
    numbers = shapes.flat()
    if layout != "points":
        bounds = shapes.bounds()
        if layout == "xywh":
            bounds[:, 2:] -= bounds[:, :2]
        numbers = plain_numbers(bounds)
    if len(columns) == 1:
        cells = shapes.pairs() if layout == "points" else numbers
        return {columns[0]: list(map(json.dumps, cells))}
    if any(len(row) > len(columns) for row in numbers):
        raise misuse(f"{len(columns)} columns are too few for these outlines", "Name one column, as in points=points.")
    return {name: [row[i] if i < len(row) else None for row in numbers] for i, name in enumerate(columns)}


def _unclaimed(name: str, taken: set[str]) -> str:
    """A column that was kept as it is must not be read as a text, a box or a size the next time."""
    clashes = key(name) in _CLAIMED or names.GEOMETRY.fullmatch(key(name)) or key(name) in map(key, taken)
    return _unclaimed(f"other_{name}", taken) if clashes else name


def _lines(tables: Iterator[Cells], separator: str, *, guarded: bool) -> Iterator[list[str]]:
    for position, table in enumerate(tables):
        if position == 0:
            yield [_BOM + _line(list(map(inert, table)), separator, csv.QUOTE_MINIMAL)]
        columns = [list(map(_guarded, cells)) if guarded else cells for cells in table.values()]
        # An import that honours quotes then keeps 007 as a text.
        yield [_line(row, separator, csv.QUOTE_NONNUMERIC) for row in zip(*columns, strict=True)]


def _guarded(cell: object) -> object:
    return inert(cell) if isinstance(cell, str) else cell


def _line(cells: Sequence[object], separator: str, quoting: Literal[0, 2]) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator, quoting=quoting).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
