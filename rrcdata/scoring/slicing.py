"""A score's slices. Nothing is matched again: the counts of the whole run are shared out, so they add up to it."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints, marked, summed
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Finding, Log, RrcdataError, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.tracks import video_of
from rrcdata.scoring.evaluation import Slice
from rrcdata.scoring.groups import first_of_each, positions_by_group
from rrcdata.scoring.matching import ap_of_hits
from rrcdata.scoring.pairing import plain_texts
from rrcdata.scoring.properties import OF_PICTURES, OF_REGIONS, WHY_UNKNOWN, in_order, scripts_of_pictures
from rrcdata.scoring.ranking import Ranking
from rrcdata.scoring.running import Run
from rrcdata.scoring.sums import Groups


class _Shares(NamedTuple):
    """A run's counts, with one entry for each value of a property."""

    values: list[str | None]
    counts: dict[str, Any]
    of_picture: Ints | None = None  # each picture's or video's slice, if those stay whole
    only_recall: bool = False  # no false alarm could be given a slice, so every precision would be too high


def slices_of(runs: Sequence[Run], slicings: Sequence[str], log: Log) -> tuple[Slice, ...]:
    slices = []
    findings: dict[Finding, None] = {}  # said once, however many protocols meet them
    distinct = {run.signature: run for run in runs}
    for run, by in product(distinct.values(), slicings):
        slice_log = Log()
        slices += _slices(run, by, slice_log)
        findings |= dict.fromkeys(slice_log.findings)
    log.extend(findings)
    return tuple(slices)


def _slices(run: Run, by: str, log: Log) -> list[Slice]:
    shares = _shares(run, by, log)
    ratios = run.protocol.ratios(shares.counts)
    if shares.only_recall:
        ratios = {name: values for name, values in ratios.items() if "recall" in name}
    ranked = _ranked_figures(run, shares)
    listed = {name: counts for name, counts in shares.counts.items() if name in run.metrics}
    occupied = np.flatnonzero(np.any([counts != 0 for counts in shares.counts.values()], axis=0))
    slices = []
    for i in sorted(occupied.tolist(), key=lambda i: in_order(shares.values[i])):
        figures = _entry(ratios, i) | ranked[i] | _entry(listed, i)
        slices.append(Slice(by, shares.values[i], run.signature, figures))
    if [part.value for part in slices] == [None]:
        log.add("unknown-slice", cause=f"the {by} is not known anywhere, so there is one slice", cure=WHY_UNKNOWN[by])
    return slices


def _entry(columns: dict[str, Any], index: int) -> dict[str, float]:
    return {name: column[index].item() for name, column in columns.items()}


def _shares(run: Run, by: str, log: Log) -> _Shares:
    truth = run.paired.truth
    if by in OF_PICTURES:
        values = OF_PICTURES[by](truth)
        return _of_whole_pictures(run, _of_videos(run, values, by) if run.tally.videos else values)
    if truth.pictures.are_crops:
        return _of_whole_pictures(run, _of_crops(truth, OF_REGIONS[by](truth, plain_texts(truth))))
    if run.tally.sums:
        return _of_regions(run, by, log)
    if by == "script" and not run.tally.videos:
        return _of_whole_pictures(run, scripts_of_pictures(truth, run.paired.cared))
    raise _not_by_regions(run, by)


def _not_by_regions(run: Run, by: str) -> RrcdataError:
    unit = run.protocol.unit
    cause = f"{run.protocol.name} scores each {unit} as a whole, so its score cannot be shared out by the words' {by}"
    works = "split, folder or source" if unit == "video" else "split, folder, source or script"
    cure = f"Slice it by {works}."
    if run.protocol.kind != "pixels":
        cure += f" For --by {by}, take a protocol that matches regions, such as iou, e2e or cleval:e2e=true."
    return refusal("cannot-score", cause=cause, cure=cure)


def _of_videos(run: Run, of_frames: Texts, by: str) -> Texts:
    video = run.paired.truth.pictures.id.map(video_of).numbered()
    values = of_frames[first_of_each(video)]
    log = Log()
    cause = f"in another {by} than the first frame of its video, which is scored as a whole"
    cure = f"Give all the frames of a video one {by}."
    run.paired.truth.flag_pictures(log, "cannot-score", of_frames != values[video], cause=cause, cure=cure)
    log.check()
    return values


def _of_crops(crops: Labels, of_words: Texts) -> Texts:
    """A crop has the value of its one word."""
    single = crops.counts == 1
    return Texts.repeat(None, len(single)).changed(single, of_words[crops.offsets[:-1][single]])


def _numbered(values: Texts) -> tuple[list[str | None], Ints]:
    """The distinct values with None at the end, and each row's position among them."""
    return [*values[values.present].distinct(), None], values.numbered()


def _of_whole_pictures(run: Run, of_pictures: Texts) -> _Shares:
    values, group = _numbered(of_pictures)
    counts = {name: summed(column, group, len(values)) for name, column in run.tally.counts.items()}
    return _Shares(values, counts, group)


def _of_regions(run: Run, by: str, log: Log) -> _Shares:
    """A matched detection goes with its word or, if it covers several, with the first."""
    paired = run.paired
    of_words = OF_REGIONS[by](paired.truth, paired.words)
    of_detections = OF_REGIONS[by](paired.found, paired.answers)
    values, group = _numbered(Texts.concat([of_words, of_detections]))
    groups = Groups(group[: len(of_words)], group[len(of_words) :].copy(), len(values))

    matches = run.tally.matches
    by_word = np.argsort(matches.word)
    matched, first = np.unique(matches.detection[by_word], return_index=True)
    groups.of_detection[matched] = groups.of_word[matches.word[by_word][first]]
    counts = {name: total.by_group(groups) for name, total in run.tally.sums.items()}

    false_alarms = run.tally.kept & ~marked(matched, len(of_detections))
    strays = false_alarms & ~of_detections.present
    if not strays.any() or of_words[run.tally.cared].all_null:
        return _Shares(values, counts)
    only_recall = np.array_equal(strays, false_alarms)
    effect = "only the slices' recall is given" if only_recall else "the precision of the other slices leaves it out"
    cause = f"unmatched and of no known {by}, so {effect}"
    paired.found.flag_regions(log, "unplaced-predictions", strays, cause=cause, cure=WHY_UNKNOWN[by])
    return _Shares(values, counts, only_recall=only_recall)


def _ranked_figures(run: Run, shares: _Shares) -> list[dict[str, float]]:
    """For each slice, what follows from the ranking of its detections, such as the AP. That takes whole pictures."""
    figures = _ap if run.tally.ranked else run.protocol.of_ranking
    if figures is None or shares.of_picture is None:
        return [{}] * len(shares.values)
    ranking = run.ranked_hits
    by_slice = positions_by_group(shares.of_picture[ranking.picture], len(shares.values))
    words = shares.counts["gt_care"].tolist()
    return [figures(ranking.take(ranks), count) for ranks, count in zip(by_slice, words, strict=True)]


def _ap(ranking: Ranking, words: int) -> dict[str, float]:
    return {"ap": ap_of_hits(ranking.hit, words)}
