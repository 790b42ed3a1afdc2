"""Refusing, or warning of, a truth in which a protocol finds nothing to count."""

import os

from rrcdata.core.findings import (
    Log,
    refusal,
)
from rrcdata.core.transcriptions import has_other_script
from rrcdata.files.source import is_archive
from rrcdata.pipeline.results import Input
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.running import Run


def check_something_scored(finished: Run, given: Input, log: Log) -> None:
    """Refuses a truth in which the protocol counts no word. `given` is its source."""
    truth = finished.paired.truth
    all_dont_care = len(truth.regions) and not finished.paired.cared.any()
    if finished.protocol.truth_size and len(truth.pictures) and not all_dont_care:
        _note_no_text(finished, finished.protocol.truth_size, log)
        return
    counts_no_regions = "gt_pixels" in finished.tally.counts  # its truth is the bitmaps
    if finished.tally.cared.any() or (counts_no_regions and len(truth.pictures)):
        return
    why, cure = _why_nothing_counts(finished)
    places = truth.source_places
    cause = f"there is nothing to score: {why}"
    if not _is_one_of_many(finished.paired, given):
        raise refusal("cannot-score", *places, cause=cause, cure=cure)
    cure = "Its ratios say nothing. Add up the counts of all the pictures, or score them together."
    log.add("cannot-score", *places, cause=cause, cure=cure, severity="warning")


def _why_nothing_counts(finished: Run) -> tuple[str, str]:
    """The cause and its cure."""
    truth = finished.paired.truth
    if not len(truth.pictures):
        why = "no picture is left"
        cure = "Check that the truth is labelled."
    elif not len(truth.regions):
        why = "the truth has no words"
        cure = "Score pictures without text together with some that have it."
    elif not finished.paired.cared.any():
        why = "every word of the truth is do-not-care"
        cure = "If the texts are merely missing, leave the ### out: lines of points alone are valid labels."
    else:
        why = f"{finished.signature} leaves out every word of the truth"
        cure = "Change its options, or use one that takes any text: e2e or lsvt-e2e for scenes, and words for crops."
    return why, cure


def _note_no_text(finished: Run, size: str, log: Log) -> None:
    """Blank pages show what an engine invents, so the counts are given. The ratios are mere conventions."""
    if not finished.metrics[size]:
        cause = f"the truth has no text that {finished.protocol.name} counts, so its ratios say nothing"
        cure = "Go by its counts, or score these pictures together with some that have text."
        places = finished.paired.truth.source_places
        log.add("cannot-score", *places, cause=cause, cure=cure, severity="warning")


def _is_one_of_many(paired: PairedLabels, given: Input) -> bool:
    """A loop over pictures meets some without a word that counts. Words of another script show an unfit protocol."""
    if len(paired.truth.pictures) != 1 or paired.words[paired.cared].where(has_other_script).any():
        return False
    return not isinstance(given, str | os.PathLike) or not (os.path.isdir(given) or is_archive(given))
