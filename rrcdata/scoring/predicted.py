"""Scoring only the pictures that a method was run on: `only_predicted`, and Total-Text's `skip_missing`."""

from collections.abc import Sequence

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, refusal
from rrcdata.core.tracks import video_of
from rrcdata.formats.coco.numbering import only_numbered
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Unit


def predicted_pictures(methods: Sequence[PairedLabels], unit: Unit, log: Log) -> Mask:
    """Those that every method has a result for, even an empty one. Methods are compared on the same pictures only."""
    truth = methods[0].truth
    by_method = [_has_result(paired, unit) for paired in methods]
    by_all: Mask = np.all(by_method, axis=0)
    by_any: Mask = np.any(by_method, axis=0)
    if len(by_all) and not by_all.any():
        cause = "no picture has a result" + (" of every method" if by_any.any() else "")
        cure = "Predict on pictures of the truth, or leave out --only-predicted and skip_missing."
        raise refusal("cannot-score", cause=f"there is nothing to score: {cause}", cure=cure)

    truth.flag_pictures(log, "not-predicted", ~by_any)
    cause = "only some methods have a result for it, so left out for all"
    cure = "If a method was run on it and found nothing, this flatters that method: give it an empty result."
    truth.flag_pictures(log, "not-scored", by_any & ~by_all, cause=cause, cure=cure)
    for paired, has_result in zip(methods, by_method, strict=True):
        if not has_result.all() and only_numbered(paired.found.keep_pictures(has_result)):
            _note_bare_list(paired, log)
    return by_all


def _has_result(paired: PairedLabels, unit: Unit) -> Mask:
    if unit == "picture":
        return ~paired.missing
    video = paired.truth.pictures.id.map(video_of).numbered()
    whole_videos: Mask = np.bincount(video, ~paired.missing)[video] > 0
    return whole_videos


def _note_bare_list(paired: PairedLabels, log: Log) -> None:
    cause = "a COCO result list cannot tell a picture where nothing was found from one that was not run"
    cure = "Both were left out, which raises the score. Name those that were run: --pred-from coco:images=RUN.json."
    log.add("assumed-reading", *paired.found.source_places, cause=cause, cure=cure, severity="warning")
