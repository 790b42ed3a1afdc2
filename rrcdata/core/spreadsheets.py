"""Keeping a spreadsheet from running a cell as a formula."""

import re

_FORMULA = re.compile(r"'*+ *+[=+\-@\t\r]")


def inert(cell: str) -> str:
    """With an apostrophe in front if it starts like a formula, or would otherwise lose its own to `from_inert`."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_inert(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
