"""`repair`: the repairs, run on a source with the real sizes of its pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from rrcdata.checks.repairs import REPAIRS, mend
from rrcdata.core.arrays import present
from rrcdata.core.boundary import public
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.options import as_list, choose
from rrcdata.files.frames import frames_of, sizes_in
from rrcdata.files.locating import find_pictures
from rrcdata.files.pictures import ImageSize, parse_size, read_headers
from rrcdata.files.resizing import flag_other_sizes, other_sizes, outgrown
from rrcdata.files.source import StrPath
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.results import Changed, Input
from rrcdata.pipeline.runner import Job, Outcome, run


@dataclass(frozen=True, kw_only=True)
class Repaired(Changed):
    """What `repair()` made.

    Attributes:
        changes: The number of regions that each repair changed or dropped, by the repair's name.

    Example:
        >>> word = rrcdata.Region.from_box(10, 20, 110, 60, " OPEN ")
        >>> rrcdata.repair(rrcdata.Dataset([rrcdata.Sample("door", [word])]), only="trim").changes
        {'trim': 1}
    """

    changes: dict[str, int]


@public
def repair(
    source: Input,
    destination: StrPath | None = None,
    *,
    only: str | Sequence[str] | None = None,
    skip: str | Sequence[str] = (),
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Repaired:
    """Make a copy of some labels in which the common faults are mended.

    The repairs run in this order. `trim` removes blanks from the ends of texts, `clip` cuts outlines at the picture's
    border, and `untangle` mends those that cross themselves. `drop-degenerate` drops regions without an area, `rewind`
    makes outlines clockwise, and `drop-duplicates` drops repeated regions.

    Args:
        source: The labels to mend.
        destination: Where to write the copy, by default in the source's format. Without it, nothing is written.
        only: The names of the repairs to run. By default, all of them run.
        skip: The names of the repairs to leave out.

    Returns:
        A `Repaired`, whose `dataset` is the mended copy.

    Example:
        >>> word = rrcdata.Region.from_box(-5, 20, 110, 60, " OPEN ")
        >>> repaired = rrcdata.repair(rrcdata.Dataset([rrcdata.Sample("door", [word])]))
        >>> (mended,) = repaired.dataset["door"].regions
        >>> mended.text, mended.box
        ('OPEN', (0.0, 20.0, 110.0, 60.0))
    """
    options = ReadOptions.of(reading)
    chosen = (_named(only) if only else set(REPAIRS)) - _named(skip)

    def operation(job: Job) -> Outcome:
        (original,) = job.sources
        labels = _with_borders(original, options.image_size, job.log) if "clip" in chosen else original
        outcome = mend(labels, chosen, job.holds, job.log)
        return replace(outcome, labels=outcome.labels.with_sizes(original.pictures.sizes))

    return run(Repaired, operation, [(source, options)], Destination(destination, to_format, strict, force))


def _named(names: str | Sequence[str]) -> set[str]:
    return {choose(name, REPAIRS, "repair") for group in as_list(names) for name in group.split(",")}


def _with_borders(labels: Labels, image_size: ImageSize | None, log: Log) -> Labels:
    """Sizes to clip to: those that the labels state, else their pictures'; none where EXIF leaves a doubt."""
    labels = find_pictures(labels, log)
    pictures = labels.pictures
    headers = read_headers(labels, np.ones(len(pictures), bool), Log())
    frames = frames_of(labels, headers)
    resized = other_sizes(labels, frames, headers)
    flag_other_sizes(labels, resized, headers.sizes, log, severity="warning")

    sizes = np.where(headers.read[:, None], sizes_in(frames, headers), parse_size(image_size) if image_size else (0, 0))
    stated = pictures.sized & (resized | ~headers.read)
    sizes = np.where(stated[:, None], pictures.sizes, sizes)
    sizes[~present(frames)] = 0
    cure = "Use the picture that was labelled, or its size. To mend the rest alone, add --skip clip."
    flag_other_sizes(labels, outgrown(labels, sizes) & ~pictures.sized, sizes, log, cure=cure)
    log.check()
    return labels.with_sizes(sizes)
