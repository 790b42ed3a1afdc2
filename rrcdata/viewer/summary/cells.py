"""The cells that several tables have."""

from rrcdata.viewer.judging.causes import Cause
from rrcdata.viewer.summary.sections import Cell, Link
from rrcdata.viewer.summary.wording import number


def name_cell(cause: Cause) -> Cell:
    return Cell(cause.name, cause=cause.key, detail=cause.meaning)


def count_cell(count: int, link: Link, detail: str = "") -> Cell:
    """It leads to its cases, if it has any."""
    return Cell(number(count), link if count else None, detail=detail)
