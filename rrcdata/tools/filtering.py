"""Keeping some of the pictures and regions."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Unpack

import numpy as np
from pydantic import Field

from rrcdata.checks.text_rules import read_charset
from rrcdata.core.arrays import Mask
from rrcdata.core.boundary import UNCHECKED, Confidence, Count, Positive, public
from rrcdata.core.findings import Log, misuse
from rrcdata.core.labels import Labels
from rrcdata.core.options import as_list, regex
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.pipeline.lasting_headers import with_headers
from rrcdata.pipeline.options import Destination, ReadOptions, SourceKeywords
from rrcdata.pipeline.results import Changed, Input
from rrcdata.pipeline.runner import BatchOutcome, run
from rrcdata.tools.filter.conditions import (
    Conditions,
    Fate,
    Span,
    chosen_pictures,
    listed_names,
    with_passing_regions,
    worth_keeping,
)
from rrcdata.tools.filter.leaks import Leak, LeakSearch
from rrcdata.tools.filter.not_in import read_others
from rrcdata.tools.filter.sampling import Draw
from rrcdata.tools.fingerprints import USUAL_DISTANCE, check_distance
from rrcdata.tools.id_lists import IdList, as_lasting, files_of, listed_pictures

Pixels = Annotated[float, Field(ge=0)]


@dataclass(frozen=True, kw_only=True)
class Filtered(Changed):
    """What `filter()` kept.

    Attributes:
        failed_regions: The number of regions that failed a condition, and so were dropped or became do-not-care.
        leaks: The pictures that `not_in` left out.

    Example:
        >>> short = rrcdata.filter("gt", max_length=4)
        >>> short.failed_regions, [region.text for region in short.dataset["img_3"].regions]
        (9, [None, None, None, 'EXIT'])
    """

    failed_regions: int
    leaks: tuple[Leak, ...]


@public
def filter(
    source: Input,
    destination: StrPath | None = None,
    *,
    split: str | Sequence[str] = (),
    sources: str | Sequence[str] = (),
    ids: IdList | None = None,
    exclude_ids: IdList | None = None,
    text: str | None = None,
    charset: StrPath | Sequence[StrPath] | None = None,
    min_length: Count | None = None,
    max_length: Count | None = None,
    script: str | Sequence[str] = (),
    min_width: Pixels | None = None,
    min_height: Pixels | None = None,
    max_width: Pixels | None = None,
    max_height: Pixels | None = None,
    min_confidence: Confidence | None = None,
    failing: Fate | None = None,
    drop_dont_care: bool = False,
    drop_empty: bool = False,
    not_in: Annotated[Input | Sequence[Input], UNCHECKED] | None = None,
    not_in_images: StrPath | Sequence[StrPath] | None = None,
    not_in_format: str | Sequence[str] | None = None,
    distance: int | None = None,
    sample: Positive | None = None,
    seed: int | None = None,
    to_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    executor: Executor | None = None,
    scheduler: str | None = None,
    **reading: Unpack[SourceKeywords],
) -> Filtered:
    """Keep the pictures and regions that meet every condition.

    A region that lacks what a condition tests fails it. The do-not-care regions of a truth are not tested.

    Args:
        source: The labels to filter.
        destination: Where to write what is kept, by default in the source's format. Without it, nothing is written.
        split: Keeps the pictures of these splits.
        sources: Keeps the pictures that `merge()` took from the sources with these names.
        ids: Keeps the pictures that are listed, in a file or in a list of ids and files.
        exclude_ids: Drops the pictures that are listed in the same way.
        text: A regular expression that must be found in a region's text.
        charset: The characters that a text may have, as a dictionary file or as a string of the characters themselves.
            Several add up.
        min_length: The fewest characters that a text may have.
        max_length: The most characters that a text may have.
        script: The scripts, such as `"Latin"`, of which a region must have one.
        min_width: The least width of the upright box round a region, in pixels.
        min_height: The least height of that box.
        max_width: The greatest width of that box.
        max_height: The greatest height of that box.
        min_confidence: The least confidence that a region must have.
        failing: What becomes of a region that fails. By default, a true word in a scene becomes do-not-care and loses
            its text, since it is still in the picture. A prediction, a crop or a keyword is dropped.
        drop_dont_care: Drops the do-not-care regions that the source has.
        drop_empty: Drops the pictures that are left with nothing to read.
        not_in: Other sets, such as test sets. A picture that looks like any of theirs is dropped.
        not_in_images: The pictures of those sets, once for all or once for each.
        not_in_format: The formats of those sets, once for all or once for each.
        distance: How alike the pictures must be for `not_in`, as in `duplicates()`. It is 6 by default.
        sample: Keeps only so many of the pictures that are left, chosen at random.
        seed: Fixes that choice. It is 0 by default.

    Returns:
        A `Filtered`, whose `dataset` is what was kept.

    Example:
        >>> confident = rrcdata.filter("pred", min_confidence=0.7)
        >>> confident.regions, confident.written_regions
        (16, 12)
    """
    _require_flag("--sample", sample, {"--seed": seed})
    comparing = {"--not-in-images": not_in_images, "--not-in-from": not_in_format, "--distance": distance}
    _require_flag("--not-in", not_in, comparing | {"--scheduler": scheduler})
    distance = USUAL_DISTANCE if distance is None else distance
    check_distance(distance)
    options = ReadOptions.of(reading, takes_unlabelled=not drop_empty)
    ids = None if ids is None else as_lasting(ids)
    exclude_ids = None if exclude_ids is None else as_lasting(exclude_ids)
    charsets = [charset] if isinstance(charset, str | os.PathLike) else list(charset or ())
    conditions = Conditions(
        splits=listed_names(split),
        sources=as_list(sources),
        picture_tests=list(_picture_tests(ids, exclude_ids, options)),
        scripts=listed_names(script),
        text_tests=list(_text_tests(text, charsets, options)),
        length=Span(min_length, max_length),
        width=Span(min_width, max_width),
        height=Span(min_height, max_height),
        min_confidence=min_confidence,
        failing=failing,
        drop_dont_care=drop_dont_care,
        drop_empty=drop_empty,
    )
    options, others = read_others(not_in, not_in_images, not_in_format, options)
    search = LeakSearch(others, distance, options.skip_invalid, executor, scheduler) if others else None
    draw = None if sample is None else Draw(sample, seed or 0)
    return run(
        Filtered,
        lambda job: _select(job.batches[0], conditions, search, draw, job.log),
        [(source, options)],
        Destination(destination, to_format, strict, force),
        protected=chain(files_of(ids or ()), files_of(exclude_ids or ()), charsets, *(each.paths() for each in others)),
        aids=tuple(each.profile for each in others),
    )


def _require_flag(flag: str, value: object, dependants: dict[str, object]) -> None:
    for dependant, given in dependants.items():
        if value is None and given is not None:
            raise misuse(f"{dependant} has no effect without {flag}", f"Add {flag}, or leave {dependant} out.")


def _picture_tests(
    ids: IdList | None, exclude_ids: IdList | None, options: ReadOptions
) -> Iterator[Callable[[Labels, Log], Mask]]:
    def listed(entries: IdList, labels: Labels, log: Log) -> Mask:
        return listed_pictures(labels, entries, options.encoding, log, skip_invalid=options.skip_invalid)

    if ids is not None:
        yield lambda labels, log: listed(ids, labels, log)
    if exclude_ids is not None:
        yield lambda labels, log: ~listed(exclude_ids, labels, log)


def _text_tests(
    pattern: str | None, charsets: list[StrPath], options: ReadOptions
) -> Iterator[Callable[[str], object]]:
    if pattern is not None:
        yield regex(pattern, "--text").search
    if charsets:
        yield read_charset(charsets, options.encoding).issuperset


def _select(
    source: Spool, conditions: Conditions, search: LeakSearch | None, draw: Draw | None, log: Log
) -> BatchOutcome:
    keep = chosen_pictures(source, conditions, log)
    leaks: list[Leak] = []
    if search or draw:
        left = keep & np.concatenate([_survivors(batch, conditions) for batch in source])
        if search:
            gone, leaks = search.run(source, left, log)
            keep &= ~gone
            left &= ~gone
        if draw:
            keep = draw.among(source, left, log)
    failures = []

    def selected(labels: Labels, chosen: Mask) -> Labels:
        labels, failed = with_passing_regions(labels.keep_pictures(chosen), conditions, log)
        failures.append(failed)
        return labels.keep_pictures(worth_keeping(labels, conditions))

    result = Spool(map(selected, source.shown_as("filtering"), source.per_batch(keep)))
    emptied = source.profile.pictures and not result.profile.pictures
    if emptied or (source.profile.regions and result.profile.ignored == result.profile.regions):
        log.add("nothing-left")
    return BatchOutcome(with_headers(result, source), {"failed_regions": sum(failures), "leaks": tuple(leaks)})


def _survivors(labels: Labels, conditions: Conditions) -> Mask:
    """A trial, which tells nothing: the regions that fail are counted once it is known which pictures stay."""
    passing, _ = with_passing_regions(labels, conditions, Log())
    return worth_keeping(passing, conditions)
