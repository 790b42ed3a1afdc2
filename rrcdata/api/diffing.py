"""`diff`: what changed between two versions of labels."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, Result, RrcdataError, gathering_faults
from rrcdata.core.labels import Labels, Pictures
from rrcdata.files.source import StrPath
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input
from rrcdata.scoring.mismatches import Side
from rrcdata.scoring.truth_sizes import sizes_in_truth
from rrcdata.tools.differences.agreement import Agreement, agreement_of
from rrcdata.tools.differences.changes import Changes
from rrcdata.tools.differences.listing import Difference, listed
from rrcdata.tools.differences.tables import check_name, write_list
from rrcdata.tools.differences.versions import lined_up, rows_in_old


@dataclass(frozen=True, kw_only=True)
class Diff(Result):
    """What `diff()` found.

    Attributes:
        changed: Whether there is any difference.
        changes: The numbers of `pictures_added` and `pictures_removed`, and of the regions that were `added`,
            `removed`, `moved`, `retexted`, `reflagged` or `unchanged`. A region is reflagged if it became do-not-care,
            or stopped being so.
        other_changes: The numbers of changes to all else, such as a region's script or a picture's split.
        not_compared: The fields that only one of two formats has.
        agreement: How far the two versions agree.
        old_format: The format that the earlier version was read as, or `None` if it was built in memory.
        new_format: The same for the later version.
        destination: The CSV file that was written, or `None`.
        differences: Each picture and region that changed.

    Example:
        >>> result = rrcdata.diff("gt", rrcdata.transform("gt", case="upper"))
        >>> result.changed, result.changes["retexted"], result.changes["unchanged"]
        (True, 3, 16)
    """

    changed: bool
    changes: dict[str, int]
    other_changes: dict[str, int]
    not_compared: tuple[str, ...]
    agreement: Agreement
    old_format: str | None
    new_format: str | None
    destination: str | None
    differences: tuple[Difference, ...]


@public
def diff(
    old: Input,
    new: Input,
    *,
    output: StrPath | None = None,
    old_format: str | None = None,
    new_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> Diff:
    """Count and list what changed between two versions of some labels.

    The versions may be in any two formats. Pictures pair by their ids, and regions by their overlap and their texts.

    Args:
        old: The earlier version.
        new: The later version.
        output: A `.csv` file to write the list of changes to.
        old_format: The format of `old`, if it is not to be recognised from the content.
        new_format: The same for `new`.
        strict: Makes any change an error among the findings, so that `ok` is false. The list is written all the same.

    Returns:
        A `Diff`.

    Example:
        >>> capitals = rrcdata.transform("gt", case="upper")
        >>> for change in rrcdata.diff("gt", capitals).differences:
        ...     print(change.image, change.old_text, change.new_text)
        img_2 Tea, TEA,
        img_2 Coffee COFFEE
        img_2 Joe's JOE'S
    """
    check_name(output)
    log = Log()
    before, after = load_versions((old, old_format), (new, new_format), reading, log)
    versions = lined_up(before, after, log)
    changes = Changes.between(versions)
    differences = listed(changes)
    if output is not None:
        write_list(output, Difference, differences, [before, after], log, force=force)
    if strict and differences:
        log.add("labels-differ", count=len(differences))
    return Diff(
        findings=log.findings,
        changed=bool(differences),
        changes=changes.counts(),
        other_changes=changes.other_counts(),
        not_compared=versions.not_compared,
        agreement=agreement_of(changes),
        old_format=before.format,
        new_format=after.format,
        destination=None if output is None else str(output),
        differences=differences,
    )


def load_versions(
    old: Side, new: Side, reading: ReadingKeywords, log: Log, flags: tuple[str, str] = ("--old-from", "--new-from")
) -> tuple[Labels, Labels]:
    """The faults of both are reported together. `flags` are those by which the command names their formats."""
    options = ReadOptions.of(reading, only_looking=True)
    old_side = _Side.of(old, options)
    new_side = _Side.of(new, options)
    sizes = None
    with gathering_faults(log, flags[0]):
        before = _load_beside(old_side, new_side, log)
        sizes = partial(_sizes_in, before)
    with gathering_faults(log, flags[1]):
        after = _load_beside(new_side.with_options(truth_sizes=sizes), old_side, log)
    log.check()
    return before, after


class _Side(NamedTuple):
    source: Input
    options: ReadOptions

    @staticmethod
    def of(side: Side, options: ReadOptions) -> "_Side":
        source, format = side
        return _Side(source, replace(options, from_format=format))

    def with_options(self, **changes: Any) -> "_Side":
        return _Side(self.source, replace(self.options, **changes))


def _load_beside(side: _Side, other: _Side, log: Log) -> Labels:
    """Files whose last regions were deleted show no format, so they are taken to have the other side's."""
    try:
        return _load(side, log)
    except RrcdataError as error:
        if error.findings[0].code == "empty-source":
            with suppress(RrcdataError):
                format = side.options.from_format or _load(other, Log()).format
                return _load(side.with_options(from_format=format, role="results"), log)  # which may be blank
        raise


def _load(side: _Side, log: Log) -> Labels:
    """With a log of its own, so that a refusal does not repeat the other side's findings."""
    reading = Log()
    labels = load(side.source, side.options, reading)
    log.extend(finding for finding in reading.findings if finding.code != "numbered-pictures")
    return labels


def _sizes_in(old: Labels, pictures: Pictures) -> Ints:
    """For a format whose coordinates are no pixels. An added picture gets zeros."""
    known = np.flatnonzero(rows_in_old(old, Labels.without_regions(pictures), Log()) >= 0)
    sizes = np.zeros((len(pictures), 2), np.int64)
    sizes[known] = sizes_in_truth(old, pictures[known])
    return sizes
