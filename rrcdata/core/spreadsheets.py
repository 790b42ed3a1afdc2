"""Keeping a spreadsheet from running a cell as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

_FORMULA = re.compile(r"'*+ *+[=+\-@\t\r]")


def inert(cell: str) -> str:
    """With an apostrophe in front if it starts like a formula, or would otherwise lose its own to `from_inert`."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_inert(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_text(names: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """A table with a header, whose texts are all inert."""
    text = io.StringIO()
    writer = csv.DictWriter(text, names)
    writer.writeheader()
    for row in rows:
        writer.writerow({name: inert(value) if isinstance(value, str) else value for name, value in row.items()})
    return text.getvalue()
