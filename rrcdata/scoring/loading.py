"""Loading the sides of a score: the truth, and one or more sets of predictions."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from rrcdata.core.findings import (
    Finding,
    Log,
    gathering_faults,
    misuse,
    naming_flag,
    variant_of,
)
from rrcdata.core.labels import Labels, Role
from rrcdata.core.straightening import refuse_straightened
from rrcdata.core.tracks import from_video
from rrcdata.formats.icdar.rects_results import read_rects_results
from rrcdata.pipeline.levels import at_level
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input
from rrcdata.releases.identifying import identify
from rrcdata.releases.status import ReleaseStatus
from rrcdata.scoring.bitmaps import line_up_masks
from rrcdata.scoring.mismatches import Side, check_sides, with_given_sizes, with_told_sizes
from rrcdata.scoring.pairing import PairedLabels, line_up
from rrcdata.scoring.protocol import Protocol
from rrcdata.scoring.truth_sizes import sizes_in_truth
from rrcdata.scoring.unknown_frames import on_known_frames


class Loaded(NamedTuple):
    paired: list[PairedLabels]  # for each set of predictions
    release: ReleaseStatus | None  # the truth's


def load_paired(
    sides: Sequence[Side], protocols: Sequence[Protocol[Any]], options: ReadOptions, log: Log, *, has_lexicon: bool
) -> Loaded:
    """The first side is the truth. Each of the others is lined up against it."""
    of_masks = _score_masks(protocols)
    options = replace(options, track_texts=has_lexicon or not all(map(_only_tracks, protocols)))
    all_levels = any(protocol.sees_all_levels for protocol in protocols)
    reading = replace(options, level=None) if all_levels else options
    truth, *methods = load_sides(sides, reading, log, of_masks=of_masks)
    of_scenes = any(protocol.kind in ("scene", "pixels") for protocol in protocols)
    of_videos = any(protocol.unit == "video" for protocol in protocols)
    methods = checked_predictions(truth, methods, sides[0], log, of_scenes=of_scenes, of_videos=of_videos)
    release = identify(truth, log)
    if of_masks:
        return Loaded([line_up_masks(truth, found, options.images, log) for found in methods], release)
    truth = with_told_sizes(truth, options) if all_levels else with_given_sizes(truth, methods, options)
    with naming_flag("--pred-from"):
        if all_levels:
            return Loaded([_with_all_levels(truth, found, protocols, options, log) for found in methods], release)
        return Loaded([line_up(truth, found, log) for found in methods], release)


def checked_predictions(
    truth: Labels, methods: list[Labels], side: Side, log: Log, *, of_scenes: bool, of_videos: bool = False
) -> list[Labels]:
    """Refuses sides that are swapped or were straightened. Of videos, only the frames that the truth knows are kept.

    `side` is how the truth was given.
    """
    if of_scenes:
        for labels in (truth, *methods):
            refuse_straightened(labels)
    for found in methods:
        check_sides(truth, found, side, log)
    if of_videos or all(from_video(labels).any() for labels in (truth, *methods)):
        return [on_known_frames(truth, found, log) for found in methods]
    return methods


def _with_all_levels(
    truth: Labels, found: Labels, protocols: Sequence[Protocol[Any]], options: ReadOptions, log: Log
) -> PairedLabels:
    """The other protocols get the one level that they would get by themselves."""
    if all(protocol.sees_all_levels for protocol in protocols):
        return line_up(truth, found, log, all_levels=True)
    whole = line_up(truth, found, Log(), all_levels=True)
    if options.level:
        (truth,) = at_level([truth], options.level, log, predictions=False, required=True)
        (found,) = at_level([found], options.level, log, predictions=True, required=True)
    return replace(line_up(truth, found, log), all_levels=whole)


def _only_tracks(protocol: Protocol[Any]) -> bool:
    return protocol.unit == "video" and not protocol.reads_texts(protocol.options())


def _score_masks(protocols: Sequence[Protocol[Any]]) -> bool:
    of_masks = [protocol.name for protocol in protocols if protocol.kind == "pixels"]
    others = [protocol.name for protocol in protocols if protocol.kind != "pixels"]
    if of_masks and others:
        raise misuse(f"{of_masks[0]} scores mask pictures, and {others[0]} does not", "Run them one at a time.")
    return bool(of_masks)


def load_sides(sides: Sequence[Side], options: ReadOptions, log: Log, *, of_masks: bool) -> list[Labels]:
    """The truth, then each set of predictions. The faults of all are reported together."""
    loaded: list[Labels] = []
    for position, (source, format) in enumerate(sides):
        is_truth = position == 0
        role: Role = "truth" if is_truth else "results"
        own = replace(options, from_format=format, role=role)
        if of_masks and not is_truth:  # they can be nothing else, whatever --from says of the truth
            own = replace(own, from_format="masks", takes_unlabelled=True)
        if not is_truth and not log.failed:
            own = replace(own, truth_sizes=partial(sizes_in_truth, loaded[0]))
        reading = Log()
        with gathering_faults(log, "--gt-from" if is_truth else "--pred-from"):
            loaded.append(_load_side(source, own, reading))
            _pass_on(reading.findings, role, log)
        pa.default_memory_pool().release_unused()  # the batches leave gaps that are too small for what follows
    log.check()
    return loaded


def _load_side(source: Input, options: ReadOptions, log: Log) -> Labels:
    """A ReCTS submission that found nothing is only a list of names, which recognition cannot tell from others."""
    unnamed_results = options.role == "results" and not options.from_format
    if unnamed_results and isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".txt"):
        submitted = read_rects_results(Path(source), options.encoding, log)
        if submitted is not None:
            return submitted
    return load(source, options, log)


def _pass_on(findings: Iterable[Finding], role: Role, log: Log) -> None:
    """The findings of reading, as they matter to a score."""
    for finding in findings:
        variant = variant_of(finding)
        dropped_blank = finding.code == "separator-space" or (finding.code, variant) == ("line-ending", "blank")
        if dropped_blank and role == "results":
            log.add("portal-differs", *finding.places, count=finding.count)
        elif variant == "incomplete":  # the text that is lacking would count as missed
            log.extend([replace(finding, severity="error")])
        elif finding.code != "numbered-pictures":  # the truth resolves the numbers
            log.extend([finding])
