"""One update of a `Scorer`: loading its two sides, pairing them, and telling its new pictures from repeats."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Mask, present
from rrcdata.core.findings import Log, Place, misuse, naming_flag
from rrcdata.core.integrity import check_batches, in_shares
from rrcdata.core.labels import Labels
from rrcdata.core.pile import Pile
from rrcdata.core.records import Sample
from rrcdata.core.samples import from_samples, samples_of
from rrcdata.core.straightening import STRAIGHTENED
from rrcdata.core.tracks import from_video
from rrcdata.files.frames import measure
from rrcdata.files.locating import find_pictures
from rrcdata.files.source import StrPath
from rrcdata.pipeline.dataset import Dataset, wrap
from rrcdata.pipeline.options import ReadOptions
from rrcdata.pipeline.results import Changed, Input
from rrcdata.scoring.loading import load_sides
from rrcdata.scoring.mismatches import check_sides, flag_other_sizes
from rrcdata.scoring.picture_ids import pair_pictures
from rrcdata.scoring.unknown_frames import on_known_frames

Batch = Dataset | Changed | StrPath | Sample | Iterable[Sample]
_REPEATED: dict[str, Any] = {
    "cause": "given more than once, and counted once",
    "cure": "That is right for a sampler that pads its batches. Between epochs, call reset().",
    "severity": "warning",
}
_OTHER_TRUTH: dict[str, Any] = {
    "cause": "given before, with another truth",
    "cure": "Give each picture an id of its own, such as its index in the dataset. Between epochs, call reset().",
}
_OTHER_PREDICTIONS: dict[str, Any] = {
    "cause": "given before, with other predictions",
    "cure": (
        "Between epochs, call reset(). Give an update only the truth of its own pictures. "
        "If a sampler pads with repeats, Scorer(..., keep_first=True) keeps the first predictions."
    ),
}


class Reader(NamedTuple):
    """How a scorer loads its updates."""

    options: ReadOptions
    gt_format: str | None
    pred_format: str | None
    of_videos: bool
    keep_first: bool
    needs_heights: bool  # of crops, which only their pictures tell


class Update(NamedTuple):
    """The predicted pictures have the ids of their truth. A picture without predictions is only in the truth."""

    truth: Labels
    found: Labels

    def traits(self) -> tuple[object, ...]:
        """What protocols refuse a picture for. Of the updates that share these, a scorer tries out the first."""
        return _traits(self.truth), _traits(self.found)

    def without(self, ids: set[str]) -> "Update":
        return Update(*(side.keep_pictures(~side.pictures.id.where(ids.__contains__)) for side in self))

    def in_clear_units(self) -> "Update":
        """Without the pictures that have shares on one side and nothing on the other: only the whole can judge them."""
        shares = {name for side in self for name in side.pictures.id[in_shares(side)]}
        outlined = [set(side.pictures.id[side.counts > 0]) for side in self]
        return self.without(shares - set.intersection(*outlined))


def _traits(labels: Labels) -> tuple[object, ...]:
    pictures = labels.pictures
    regions = labels.regions
    masks: list[Mask] = [
        pictures.sized,
        pictures.labelled,
        pictures.extra.contains(f'"{STRAIGHTENED}"'),
        in_shares(labels),
        regions.scored,
        regions.shapes.counts < 3,
        from_video(labels),
    ]
    values = [frozenset(column.distinct()) for column in (pictures.kind, regions.level)]
    return *values, *(frozenset(mask.tolist()) for mask in masks)


def load_update(truth: Batch, predictions: Batch, reader: Reader, log: Log) -> Update:
    """The level is left to `compute`, since a few pictures may well lack one that the others have."""
    repeats_in_truth = Log()
    repeats_in_predictions = Log()
    sides = [
        (_source(truth, repeats_in_truth, with_pictures=reader.needs_heights), reader.gt_format),
        (_source(predictions, repeats_in_predictions, keep_first=reader.keep_first), reader.pred_format),
    ]
    # Padding is on both sides, and counts once.
    log.extend(repeats_in_truth.findings or repeats_in_predictions.findings)
    options = replace(reader.options, level=None)
    if not any(_is_path(source) for source, _ in sides):
        options = ReadOptions(takes_unlabelled=True)
    words, found = load_sides(sides, options, log, of_masks=False)
    if _is_path(truth):  # the names of its files tell a swap, and `compute` sees no files
        check_sides(words, found, sides[0], log)
    found = _named_as(words, found, reader, log)
    if reader.needs_heights and words.pictures.are_crops:
        words = words.with_sizes(measure(find_pictures(words, Log()), Log()).pictures.sizes)
    return Update(_own(words, truth), _own(found, predictions))


def _is_path(given: Batch) -> bool:
    return isinstance(given, str | os.PathLike)


def _source(given: Batch, log: Log, *, keep_first: bool = False, with_pictures: bool = False) -> Input:
    if isinstance(given, Dataset | Changed | str | os.PathLike):
        return given
    samples = list(given) if isinstance(given, Iterable) else [given]
    for sample in samples:
        if not isinstance(sample, Sample):
            cause = f"an update takes a Sample, a list of them, a Dataset or a path, and got a {type(sample).__name__}"
            raise misuse(cause, "Give each picture as Sample(id, [Region(points, text), ...]).")
    labels = from_samples(_each_once(samples, log, keep_first), with_pictures=with_pictures)
    faults = Log()
    (labels,) = check_batches([labels], faults, unique=True)
    faults.check()
    return wrap(labels)


def _each_once(samples: list[Sample], log: Log, keep_first: bool) -> Iterable[Sample]:
    """A list that was gathered from all the workers has their padding in it."""
    first: dict[str, Sample] = {}
    faults = Log()
    for sample in samples:
        if sample.id not in first:
            first[sample.id] = sample
        elif keep_first or first[sample.id] == sample:
            log.add("repeated-id", Place(image=sample.id), **_REPEATED)
        else:
            cure = "Give each picture an id of its own. For a sampler's repeats, use Scorer(..., keep_first=True)."
            faults.add("repeated-id", Place(image=sample.id), cause="twice in one update, and not alike", cure=cure)
    faults.check()
    return first.values()


def _named_as(truth: Labels, found: Labels, reader: Reader, log: Log) -> Labels:
    """Pairs them now: an id such as `img_1` may fit `a/img_1` in this update, and `b/img_1` in the next."""
    if reader.of_videos or from_video(truth).any():
        found = on_known_frames(truth, found, log)
    with naming_flag("--pred-from"):
        positions = pair_pictures(truth, found, log)
        log.check()
    flag_other_sizes(truth, found, positions, log)
    log.check()
    return found.with_pictures(id=truth.pictures.id[positions])


def _own(labels: Labels, given: Batch) -> Labels:
    """A copy without the places of the pictures. A dataset may be a view of a larger one, or of the caller's arrays."""
    pictures = labels.pictures
    if pictures.picture.stores or pictures.remembered.stores or present(pictures.search).any():
        labels = labels.with_pictures(picture=None, remembered=None, search=None)
    return Labels.concat([labels, labels.part(0, 0)]) if isinstance(given, Dataset | Changed) else labels


def without_repeats(update: Update, truth: Pile, found: Pile, log: Log, *, keep_first: bool) -> Update:
    """Without the pictures that the piles have already. Refuses those that were different then."""
    ids = update.truth.pictures.id
    old_truth = _by_id(truth.with_ids(ids))
    if not old_truth:
        return update
    old_found = _by_id(found.with_ids(ids))
    new_truth = _by_id([update.truth])
    new_found = _by_id([update.found])
    repeated = np.array([name in old_truth for name in ids])
    other_truth = repeated & [old_truth.get(name) != new_truth[name] for name in ids]
    other_found = repeated & [old_found.get(name) != new_found.get(name) for name in ids]
    update.truth.flag_pictures(log, "repeated-id", other_truth, **_OTHER_TRUTH)
    if not keep_first:
        update.truth.flag_pictures(log, "repeated-id", other_found & ~other_truth, **_OTHER_PREDICTIONS)
    log.check()
    update.truth.flag_pictures(log, "repeated-id", repeated, **_REPEATED)
    return update.without(set(old_truth))


def _by_id(parts: Iterable[Labels]) -> dict[str, Sample]:
    return {sample.id: sample for part in parts for sample in samples_of(part, lambda rows: rows.pictures.picture)}
