"""Making a file that the portal will take."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from rrcdata.core.boundary import public
from rrcdata.core.findings import Finding, Log, Result, misuse
from rrcdata.core.integrity import refuse_shares
from rrcdata.core.labels import Labels
from rrcdata.core.options import look_up, parse_options, signature
from rrcdata.core.straightening import refuse_straightened
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, staged
from rrcdata.formats.registry import resolve
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input, dataset_or_path
from rrcdata.scoring.mismatches import check_sides, with_given_sizes
from rrcdata.submissions.picture_keys import keyed_by_own_names, keyed_by_truth, with_empty_results
from rrcdata.submissions.registry import TASKS
from rrcdata.submissions.task import Task
from rrcdata.submissions.truth import known_pictures, load_truth, truth_keys


@dataclass(frozen=True, kw_only=True)
class Packed(Result):
    """What `submission.pack()` wrote.

    Attributes:
        task: The task, with its options.
        format: The format that the predictions were read as, or `None` if they were built in memory.
        destination: The file that was written.
        images: The number of pictures that were packed.
        regions: The number of predictions for them.
        gt_images: The number of pictures in the test set, or `None` if nothing told which there are.

    Example:
        >>> packed = rrcdata.submission.pack("pred", "entry.json", task="lsvt-e2e", gt="gt")
        >>> packed.format, packed.images, packed.regions
        ('polygons', 4, 16)
    """

    task: str
    format: str | None
    destination: str
    images: int
    regions: int
    gt_images: int | None


@public
def pack(
    predictions: Input,
    destination: StrPath,
    *,
    task: str,
    gt: Input | None = None,
    gt_format: str | None = None,
    strict: bool = False,
    force: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Packed:
    """Write predictions as the file that a competition's website, its portal, wants, and check that file.

    Each change that the task calls for, such as to the shape of an outline, is counted in the findings.

    Args:
        predictions: What the method found, in any format.
        destination: The file to write. It ends in `.zip` if the task takes a zip.
        task: The competition's task, such as `"ic15-e2e"`. The command `rrcdata tasks` lists them.
        gt: The test set, as its labels, its pictures or a list of them. It gives the pictures their names, and tells
            which are missing.

    Returns:
        A `Packed`.

    Example:
        >>> packed = rrcdata.submission.pack("pred", "entry.zip", task="ic15-e2e", gt="test_images.zip")
        >>> packed.ok, packed.images
        (True, 4)
    """
    options = ReadOptions.of(reading)
    chosen = look_up(task, TASKS, "task")
    settings = parse_options(task, chosen.options)
    log = Log()
    zipped = chosen.suffix == ".zip"
    if zipped != os.fspath(destination).lower().endswith(".zip"):
        raise misuse(f"{chosen.name} takes one {chosen.suffix} file", f"End the destination in {chosen.suffix}.")
    truth = None if gt is None else load_truth(gt, gt_format, options, log, skips_labels=False)
    found = _load_predictions(chosen, dataset_or_path(predictions), options, log)
    refuse_shares(found)
    refuse_straightened(found)
    known = None
    if gt is not None and truth is not None:
        check_sides(truth, found, (gt, gt_format), log)
        known = known_pictures(chosen, truth, options)
        truth = with_given_sizes(truth, [found], options)
    labels = _keyed(chosen, found, truth, log)

    sources = origins([found] if truth is None else [found, truth])
    with staged(destination, log, single_file=not zipped, force=force, strict=strict, sources=sources) as out:
        as_written = chosen.pack(labels, out, settings) or settings
        written = out.finished()
        verdict = Log()
        chosen.check(written, known, as_written, verdict)
        log.extend(_at_destination(finding, written, destination) for finding in verdict.findings)
    return Packed(
        findings=tuple(map(_without_other_formats, log.findings)),
        task=signature(chosen.name, settings),
        format=found.format,
        destination=os.fspath(destination),
        images=len(labels.pictures),
        regions=len(labels.regions),
        gt_images=None if known is None else len(known),
    )


def _keyed(task: Task, found: Labels, truth: Labels | None, log: Log) -> Labels:
    if task.keyed:
        return task.keyed(found, truth, log)
    if truth is None:
        return keyed_by_own_names(task.key, found, log)
    known = truth_keys(task, truth)
    return with_empty_results(keyed_by_truth(found, truth, known, log), truth, known, log).in_natural_order()


def _without_other_formats(finding: Finding) -> Finding:
    """The usual cure of a loss is another format, but here the task chooses the format."""
    if finding.code in ("lost-shape", "lost-precision", "lost-confidence"):
        return replace(finding, cure="The task takes no more than this.")
    return finding


def _at_destination(finding: Finding, written: Path, destination: StrPath) -> Finding:
    """The check saw the file under its temporary name."""
    places = []
    for place in finding.places:
        file = place.file and place.file.replace(str(written), os.fspath(destination))
        places.append(replace(place, file=file))
    return replace(finding, places=tuple(places))


def _load_predictions(task: Task, source: Dataset | StrPath, options: ReadOptions, log: Log) -> Labels:
    """From the task's own kind of file if it is one, and otherwise from any format."""
    if task.read and not options.from_format and not isinstance(source, Dataset):
        labels = task.read(Path(source), options.encoding, log)
        if labels is not None:
            return replace(labels, format=task.name)
    read = Log()
    labels = load(source, replace(options, role="results", track_texts=task.track_texts), read)
    for finding in read.findings:
        if finding.code == "separator-space":
            log.add("packed", *finding.places, count=finding.count, cause="the space before the text was removed")
        elif finding.code != "numbered-pictures":
            log.extend([finding])
    if options.from_format and getattr(resolve(options.from_format)[1], "images", None):
        # The rows are those of the COCO list that numbers the pictures, also where the results never mention them.
        labels = labels.with_pictures(labelled=labels.counts > 0)
    return replace(labels, role="results")
