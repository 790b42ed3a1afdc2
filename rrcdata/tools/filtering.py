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
    failed_regions: int
    leaks: tuple[Leak, ...]  # the pictures that `not_in` left out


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
    """Keep what meets every condition. A destination gets it in the source's format, unless another is named.

    `sources` are names that `merge` recorded. `ids` and `exclude_ids` take a file, or a list of ids and files.
    Several charsets add up. `text` is a regular expression to search for. Sizes are those of the bounding box. A region
    that lacks what a condition tests fails it. A character goes with its word, and a line without a confidence goes by
    its words. In the truth, do-not-care regions are not tested. Without `failing`, a word of the truth that fails
    becomes do-not-care and loses its text; a prediction, a crop or a keyword is dropped.

    `not_in` drops the pictures that are like any picture of these other sets, as `duplicates` judges with the same
    `distance`. `not_in_images` and `not_in_format` are those sets' pictures and formats, once for all or once for each.
    `sample` then keeps so many of the pictures that are left, chosen by `seed` and their ids.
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
