"""The lists of `diff` and `suspects` as CSV files."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import chain
from typing import Any

from rrcdata.core.findings import Log, excerpt, misuse
from rrcdata.core.labels import Labels
from rrcdata.core.shapes import Shapes
from rrcdata.core.spreadsheets import csv_text
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, write_file

Points = tuple[tuple[float, float], ...]


def points_of(shapes: Shapes) -> list[Points | None]:
    if not len(shapes.xy):
        return [None] * len(shapes)
    return [tuple((x, y) for x, y in ring) or None for ring in shapes.pairs()]


def check_name(output: StrPath | None) -> None:
    if output is not None and not os.fspath(output).lower().endswith(".csv"):
        raise misuse(f"the list is written as CSV, and {excerpt(os.fspath(output))} says otherwise", "End it in .csv.")


def write_list(
    output: StrPath, kind: type[Any], rows: Iterable[Any], read: Sequence[Labels], log: Log, *, force: bool
) -> None:
    """A column for each field of the dataclass `kind`. No file of the labels that were `read` is replaced."""
    names = [field.name for field in fields(kind)]
    lines = ({name: _cell(getattr(row, name)) for name in names} for row in rows)
    write_file(output, csv_text(names, lines), log, force=force, sources=origins(read))


def _cell(value: object) -> object:
    """Names and coordinates have a space between them."""
    if not isinstance(value, tuple):
        return value
    are_points = value and isinstance(value[0], tuple)
    return " ".join(map(str, chain(*value) if are_points else value))
