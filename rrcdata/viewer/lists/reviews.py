"""What the lists of findings, suspects and changes have in common."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Finding
from rrcdata.core.labels import Labels, Regions
from rrcdata.scoring.pairing import marks_spelled_out
from rrcdata.viewer.judging.causes import Cause
from rrcdata.viewer.lists.listing import Listing, Side
from rrcdata.viewer.paths import shareable_message
from rrcdata.viewer.summary.cells import count_cell
from rrcdata.viewer.summary.sections import Cell, Section, Table

WHOLE_PICTURE = -1  # in the place of a region


class Review(NamedTuple):
    listing: Listing
    summary: list[Section]


def side_of_cases(name: str, labels: Labels, pictures: Ints, regions: Ints, causes: Ints, notes: Texts) -> Side:
    """A row for each case, which is a region or a `WHOLE_PICTURE`. They must come in the order of their pictures."""
    index = np.where(regions == WHOLE_PICTURE, len(labels.regions), regions)
    rows = Regions.concat([labels.regions, Regions.of(1)])[index]
    cases = labels.with_other_regions(rows.with_columns(text=marks_spelled_out(rows.text, rows.ignore)), pictures)
    return Side(name, cases, causes, notes, np.append(labels.positions(), -1)[index])


def cases_cell(cause: Cause, count: int) -> Cell:
    return count_cell(count, {"view": "words", "cause": cause.key})


def remarks(findings: Sequence[Finding]) -> list[Section]:
    """What the command would have said beside its list."""
    rows = [[Cell(finding.code), Cell(shareable_message(finding))] for finding in findings]
    return [Table(title="Remarks", headings=["Code", "Remark"], rows=rows)] if rows else []
