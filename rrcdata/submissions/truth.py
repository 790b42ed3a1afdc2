"""What `--gt` tells of a competition's pictures, whether it has their labels or not."""

import re
from dataclasses import replace

import numpy as np

from rrcdata.core.findings import Log, RrcdataError, with_flag
from rrcdata.core.labels import Labels
from rrcdata.files.pictures import read_headers
from rrcdata.files.source import Source
from rrcdata.formats.parsing.only_pictures import holds_only_pictures
from rrcdata.pipeline.dataset import Dataset
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.reading import load
from rrcdata.pipeline.results import Input, dataset_or_path
from rrcdata.scoring.bitmaps import with_bitmaps
from rrcdata.scoring.mismatches import with_told_sizes
from rrcdata.submissions.picture_keys import shared_keys
from rrcdata.submissions.task import Known, KnownPicture, Task


def load_truth(gt: Input, format: str | None, options: ReadOptions, log: Log, *, skips_labels: bool) -> Labels:
    """`--skip-invalid` keeps the names of damaged pictures, and leaves out faulty labels only if `skips_labels`."""

    def load_as(format: str | None) -> Labels:
        if options.skip_invalid and format:
            format = _keeping_damaged(format)
        skips = options.skip_invalid and skips_labels
        return _load(gt, replace(options, from_format=format, takes_unlabelled=True, skip_invalid=skips), log)

    given = dataset_or_path(gt)
    if format or isinstance(given, Dataset):
        return load_as(format)
    if options.skip_invalid and holds_only_pictures(Source(given, options.encoding)):
        return load_as("pictures")
    truth = load_as(None)
    # Results that were saved among the test pictures do not tell which pictures there are.
    if truth.role == "results" and len(Source(given, options.encoding).picture_names()) > len(truth.pictures):
        return load_as("pictures")
    return truth


def _keeping_damaged(format: str) -> str:
    """A damaged test picture is still one of the portal's."""
    if format.partition(":")[0] != "pictures" or "damaged=" in format:
        return format
    return format + (",damaged=keep" if ":" in format else ":damaged=keep")


def _load(gt: Input, options: ReadOptions, log: Log) -> Labels:
    """Of what reading it finds, only the damaged pictures matter to a submission."""
    reading = Log()
    try:
        truth = load(gt, replace(options, track_texts=False), reading)
    except RrcdataError as error:
        raise type(error)(with_flag(error.findings, "--gt-from")) from None
    log.extend(finding for finding in reading.findings if finding.code == "corrupt-picture")
    return truth


def known_pictures(task: Task, truth: Labels, options: ReadOptions) -> Known:
    keys = truth_keys(task, truth)
    if truth.unlabelled:
        _refuse_unfit_names(task, truth, keys)
    if options.images or options.image_size:
        truth = with_told_sizes(truth, options)
    if task.of_masks:
        headers = read_headers(with_bitmaps(truth, options.images), ~truth.pictures.sized, Log())
        truth = truth.with_sizes(np.where(headers.read[:, None], headers.sizes, truth.pictures.sizes))
    rows = zip(keys, truth.pictures.id, truth.pictures.sizes.tolist(), strict=True)
    return {key: KnownPicture(picture_id, width, height) for key, picture_id, (width, height) in rows}


def truth_keys(task: Task, truth: Labels) -> list[str]:
    keys = []
    for picture_id in truth.pictures.id:
        key = task.key(picture_id)
        if key.isdecimal() and task.keeps_zeros:  # the portal compares digits as a string
            key = re.findall("[0-9]+", picture_id)[-1]
        keys.append(key or picture_id)
    return keys


def _refuse_unfit_names(task: Task, truth: Labels, keys: list[str]) -> None:
    """Refuse pictures without a key of their own, which show that the folder holds more than the test set."""
    log = Log()
    keyless = np.array([not task.key(picture_id) for picture_id in truth.pictures.id], bool)
    cause = "the test picture's name has no number, by which the portal knows pictures"
    truth.flag_pictures(log, "wrong-name", keyless, cause=cause, cure="Move it away, or give it its name back.")
    cause = "the portal would know several test pictures by one name"
    cure = "Give --gt only the test set of this task, with one file for each picture."
    truth.flag_pictures(log, "name-clash", shared_keys(keys) & ~keyless, keys.__getitem__, cause=cause, cure=cure)
    log.check()
