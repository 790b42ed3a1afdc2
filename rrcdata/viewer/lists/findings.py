"""What `validate` finds, with a row for each place."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from rrcdata.core import limits
from rrcdata.core.codes import CODES
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Finding, Place
from rrcdata.pipeline.reading import SKIPPABLE
from rrcdata.viewer.album import Album
from rrcdata.viewer.judging.causes import Cause
from rrcdata.viewer.lists.listing import Listing
from rrcdata.viewer.lists.places import Spot, spots_of
from rrcdata.viewer.lists.reviews import Review, cases_cell, side_of_cases
from rrcdata.viewer.paths import shareable_place, without_folders
from rrcdata.viewer.summary.cells import name_cell
from rrcdata.viewer.summary.sections import Cell, Section, Table
from rrcdata.viewer.summary.wording import joined_note, number

# These are about what was left out, or count shapes and pictures as their file does. Their numbers would lead to a
# neighbour that is not at fault.
_OF_FILES = (SKIPPABLE - {"corrupt-picture"}) | {
    "blank-region",
    "lost-regions",
    "other-levels",
    "title-line",
    "traced-mask",
    "unsupported-shape",
}
_NAMES = {  # where the code's own words would not do
    "all-dont-care": "All do-not-care",
    "blank-ends": "Blank at an end",
    "counter-clockwise": "Counter-clockwise",
    "exif-rotation": "EXIF rotation",
    "mis-decoded": "Mis-decoded text",
    "mixed-forms": "Mixed Unicode forms",
    "not-pixels": "Not in pixels",
    "outside-picture": "Outside the picture",
    "self-crossing": "Self-crossing outline",
    "z-order": "Corners in Z order",
}
_OUTCOMES = {"error": "Faults", "ignored": "Notices"}


class _Case(NamedTuple):
    finding: Finding
    place: Place
    spot: Spot | None


def review_of_findings(album: Album, findings: Sequence[Finding]) -> Review:
    """The album has the very labels that were checked."""
    by_code = defaultdict(list)
    for finding in findings:
        by_code[finding.code].append(finding)
    causes = {code: _cause(with_code) for code, with_code in by_code.items()}
    cases = _cases(album, findings)
    shown = [case for case in cases if case.spot]
    others = [case for case in cases if not case.spot]
    summary = [_counts(by_code, causes, shown, others), *_without_picture(causes, others)]
    return Review(_listing(album, by_code, causes, shown), summary)


def _cases(album: Album, findings: Sequence[Finding]) -> list[_Case]:
    of_labels = [place for finding in filter(_is_of_labels, findings) for place in finding.places]
    spots = iter(spots_of(album.labels, of_labels))
    return [
        _Case(finding, place, next(spots) if _is_of_labels(finding) else None)
        for finding in findings
        for place in finding.places
    ]


def _is_of_labels(finding: Finding) -> bool:
    """A remark on the whole set has no unit, and its place is only an example."""
    return bool(CODES[finding.code].unit) and finding.code not in _OF_FILES


def _cause(findings: list[Finding]) -> Cause:
    """Of findings that have one code, the gravest first."""
    code = findings[0].code
    name = _NAMES.get(code) or code.replace("-", " ").capitalize()
    meaning = " Or: ".join(dict.fromkeys(f"{finding.cause}. {finding.cure}".strip() for finding in findings))
    return Cause(code, name, without_folders(meaning), "ignored" if findings[0].severity == "info" else "error")


def _listing(album: Album, by_code: dict[str, list[Finding]], causes: dict[str, Cause], shown: list[_Case]) -> Listing:
    listed = {case.finding.code for case in shown}
    codes = [code for code in causes if code in listed]
    pictures, regions = np.array([case.spot for case in shown], np.int64).reshape(-1, 2).T
    kinds = np.array([codes.index(case.finding.code) for case in shown], np.int64)
    notes = Texts.of(_note(case, len(by_code[case.finding.code]) > 1) for case in shown)
    order = np.lexsort((regions, pictures))
    side = side_of_cases("Label", album.labels, pictures[order], regions[order], kinds[order], notes[order])
    return Listing.of(
        album, [causes[code] for code in codes], [side], of_cases=True, cause_name="Finding", outcome_names=_OUTCOMES
    )


def _note(case: _Case, code_has_others: bool) -> str | None:
    """Where a code stands for several causes, it says which."""
    line = f"line {case.place.line}" if case.place.line else None
    cause = case.finding.cause if code_has_others else None
    note = joined_note(line, cause, case.place.detail)
    return note and without_folders(note)


def _counts(
    by_code: dict[str, list[Finding]], causes: dict[str, Cause], shown: list[_Case], others: list[_Case]
) -> Section:
    if not by_code:
        return Table(title="Findings", headings=[], rows=[], note="`rrcdata validate` finds nothing to report.")
    in_pictures = Counter(case.finding.code for case in shown)
    elsewhere = Counter(case.finding.code for case in others)
    rows = [
        [
            name_cell(causes[code]),
            Cell(findings[0].severity),
            _count(findings, in_pictures[code] + elsewhere[code]),
            cases_cell(causes[code], in_pictures[code]),
        ]
        for code, findings in by_code.items()
    ]
    note = "The counts are those of `rrcdata validate`. A region is listed once for each finding."
    if any(map(_has_too_many_places, chain.from_iterable(by_code.values()))):
        note += f" Only the first {limits.LISTED_PLACES:,} places of a finding are listed."
    return Table(title="Findings", headings=["Finding", "Severity", "Count", "In pictures"], rows=rows, note=note)


def _has_too_many_places(finding: Finding) -> bool:
    return len(finding.places) == limits.LISTED_PLACES and finding.count > limits.LISTED_PLACES


def _count(findings: list[Finding], places: int) -> Cell:
    count = sum(finding.count for finding in findings)
    is_cut = CODES[findings[0].code].unit and 0 < places < count
    return Cell(number(count), detail=f"{number(places)} of them listed" if is_cut else "")


def _without_picture(causes: dict[str, Cause], others: list[_Case]) -> list[Section]:
    seen: Counter[str] = Counter()
    rows = []
    for finding, place, _ in others:
        seen[finding.code] += 1
        if seen[finding.code] <= limits.TABLED_PLACES:
            name = Cell(causes[finding.code].name, cause=finding.code)
            rows.append([name, Cell(str(shareable_place(place)), detail=without_folders(finding.cause))])
    note = "These are about files, the whole set, or what was left out, so no picture shows them."
    if len(rows) < len(others):
        note += f" Only the first {limits.TABLED_PLACES:,} of a finding are listed."
    return [Table(title="Other places", headings=["Finding", "Place"], rows=rows, note=note)] if rows else []
