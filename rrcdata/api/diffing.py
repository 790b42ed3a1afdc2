"""`diff`: what changed between two versions of labels."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack

import numpy as np

from rrcdata.api.evaluating import evaluate
from rrcdata.core.arrays import Ints
from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, Place, Result, RrcdataError, gathering_faults
from rrcdata.core.labels import Labels, Pictures
from rrcdata.files.source import StrPath
from rrcdata.pipeline.dataset import wrap
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input
from rrcdata.scoring.evaluation import Evaluation
from rrcdata.scoring.truth_sizes import sizes_in_truth
from rrcdata.tools.differences.changes import Changes
from rrcdata.tools.differences.listing import Difference, listed
from rrcdata.tools.differences.tables import check_name, write_list
from rrcdata.tools.differences.versions import Versions, lined_up, rows_in_old


@dataclass(frozen=True)
class Agreement:
    """NEW scored against OLD, on the `images` that both have. A figure is None where it would mean nothing."""

    images: int
    hmean: float | None
    hmean_signature: str | None
    cer: float | None
    cer_signature: str | None


@dataclass(frozen=True, kw_only=True)
class Diff(Result):
    """`changes` counts what happened to pictures, outlines, texts and flags, and `other_changes` to all else."""

    changed: bool  # whether there is any difference
    changes: dict[str, int]
    other_changes: dict[str, int]
    not_compared: tuple[str, ...]  # the fields that only one of two formats has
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
    """Count and list what changed between two versions of labels, in any two formats. Regions pair by overlap.

    `output` names a .csv file for the list. With `strict`, any change is an error among the findings, so that `ok` is
    false; the list is written all the same.
    """
    check_name(output)
    options = ReadOptions.of(reading, only_looking=True)
    log = Log()
    with gathering_faults(log, "--old-from"):
        before = _load(old, replace(options, from_format=old_format), log)
        options = replace(options, truth_sizes=partial(_sizes_in, before))
    with gathering_faults(log, "--new-from"):
        after = _load(new, replace(options, from_format=new_format), log)
    log.check()

    versions = lined_up(before, after, log)
    if len(before.pictures) and len(after.pictures) and not versions.shared.any():
        ids = f"OLD has ids such as {before.pictures.id[0]}, and NEW such as {after.pictures.id[0]}"
        cause = "the two sides have no picture in common, so no regions were compared"
        log.add("not-compared", Place(detail=ids), cause=cause, cure="If they are the same pictures, name them alike.")
    agreement = _agreement(versions, options)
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
        agreement=agreement,
        old_format=before.format,
        new_format=after.format,
        destination=None if output is None else str(output),
        differences=differences,
    )


def _load(source: Input, options: ReadOptions, log: Log) -> Labels:
    """With a log of its own, so that a refusal does not repeat the other side's findings."""
    reading = Log()
    labels = load(source, options, reading)
    log.extend(finding for finding in reading.findings if finding.code != "numbered-pictures")
    return labels


def _sizes_in(old: Labels, pictures: Pictures) -> Ints:
    """For a format whose coordinates are no pixels. An added picture gets zeros."""
    known = np.flatnonzero(rows_in_old(old, Labels.without_regions(pictures), Log()) >= 0)
    sizes = np.zeros((len(pictures), 2), np.int64)
    sizes[known] = sizes_in_truth(old, pictures[known])
    return sizes


def _agreement(versions: Versions, options: ReadOptions) -> Agreement:
    places = texts = None
    if versions.shared.any() and "outline" not in versions.not_compared and len(versions.old.regions.shapes.xy):
        places = _scored(versions, "iou:confidences=false", options)
    if versions.shared.any() and "text" not in versions.not_compared:
        texts = _scored(versions, "cer:order=position", options)
    if places and not places.metrics["gt_care"]:
        places = None
    if texts and not texts.metrics["gt_chars"]:
        texts = None
    return Agreement(
        int(versions.shared.sum()),
        places.metrics["hmean"] if places else None,
        places.signature if places else None,
        texts.metrics["cer"] if texts else None,
        texts.signature if texts else None,
    )


def _scored(versions: Versions, protocol: str, options: ReadOptions) -> Evaluation | None:
    """None where `evaluate` refuses."""
    truth = replace(versions.old.keep_pictures(versions.in_old), role="truth")
    found = versions.new.with_pictures(id=versions.old.pictures.id).keep_pictures(versions.shared)
    try:
        return evaluate(
            wrap(truth),
            wrap(found),
            protocol=protocol,
            only_predicted=not versions.in_new.all(),
            level=options.level,
            skip_invalid=options.skip_invalid,
        )
    except RrcdataError:
        return None
