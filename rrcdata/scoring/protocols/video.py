"""Text in videos: which objects and detections take part, which are linked, and the figures of each video."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked, ratio
from rrcdata.core.findings import Log, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.options import Options
from rrcdata.core.tracks import scored_corners
from rrcdata.core.transcriptions import track_answer
from rrcdata.geometry.overlaps import Overlaps
from rrcdata.geometry.polygons import hulls
from rrcdata.scoring.assignment import solver
from rrcdata.scoring.footage import Footage, Tracks, footage_of
from rrcdata.scoring.groups import positions_by_group
from rrcdata.scoring.matching import kept_detections, one_to_one
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.protocol import Counts, Matches, Protocol, Tally
from rrcdata.scoring.tracking import Links, Presence, follow, identities

THRESHOLD = 0.5  # of the intersection over union, and of a detection's share in a do-not-care object
MOSTLY_TRACKED = 0.8
MOSTLY_LOST = 0.2
FIGURES = ("mota", "motp", "idf1", "ata", "motan")


class _Field(NamedTuple):
    """What takes part. The pairs overlap enough to be linked, and are in the order in which they are tried."""

    cared: Mask
    listed: Mask  # where the cared-for objects stand in their frames' order
    kept: Mask
    pairs: Overlaps


def _tracking(paired: PairedLabels, options: Options, log: Log) -> Tally:
    footage = footage_of(paired, log)
    field = _field(footage, _marked_objects(paired.truth), np.ones(len(paired.found.regions), bool))
    return _tally(footage, field, np.ones(len(field.pairs.word), bool), log)


def _end_to_end(paired: PairedLabels, options: Options, log: Log) -> Tally:
    footage = footage_of(paired, log)
    true = footage.true
    found = footage.found
    _require_texts(true, "the truth")
    _require_texts(found, "the results")
    found.flag(log, "textless-tracks", ~found.text.present)
    field = _field(footage, _marked_objects(paired.truth) | ~true.text.present, found.text.present)

    words = true.text[field.pairs.word].map(track_answer)
    answers = found.text[field.pairs.detection]
    agree = words == answers.map(str.upper)
    if_cleaned = ~agree & (words == answers.map(track_answer))
    found.flag(log, "uncleaned-answer", marked(field.pairs.detection[if_cleaned], len(field.kept)))
    return _tally(footage, field, agree, log)


def _require_texts(tracks: Tracks, side: str) -> None:
    if len(tracks.text) and tracks.text.all_null:
        cause = f"video-e2e compares the texts of the .txt file beside each XML file, and no track of {side} has one"
        cure = "Add those files, or score the places alone with video-tracking."
        raise refusal("cannot-score", *tracks.labels.source_places, cause=cause, cure=cure)


def _marked_objects(truth: Labels) -> Mask:
    """To the script, a # anywhere in a frame's transcription is the mark."""
    return truth.regions.ignore | truth.regions.text.contains("#")


def _field(footage: Footage, dont_care: Mask, entered: Mask) -> _Field:
    """Of a track that is twice in a frame of the truth, the later outline stands in the earlier one's place."""
    overlaps = footage.paired.overlaps(THRESHOLD)
    kept = entered & kept_detections(overlaps, ~dont_care, overlaps.precision > THRESHOLD)
    first, last = footage.true.first_and_last(~dont_care)
    cared = marked(last, len(dont_care))
    place = np.zeros(len(cared), np.int64)
    place[last] = first
    pairs = overlaps.where((overlaps.iou > THRESHOLD) & cared[overlaps.word] & kept[overlaps.detection])
    order = np.lexsort((place[pairs.word], footage.true.frame[pairs.word]))
    return _Field(cared, marked(first, len(cared)), kept, pairs.where(order))


def _tally(footage: Footage, field: _Field, linked: Mask, log: Log) -> Tally:
    """`linked` marks the pairs whose texts allow a match."""
    solver()  # so that a missing library shows on any input, and not only on one with rivals
    pairs = field.pairs.where(linked)
    objects = footage.presence(footage.true, field.listed)
    detections = footage.presence(footage.found, field.kept)
    matched = np.zeros(len(pairs.word), bool)
    switched = np.zeros(len(pairs.word), bool)
    rows = []
    for video, in_video in enumerate(positions_by_group(footage.true.video[pairs.word], len(footage.names))):
        links = _links(footage, pairs.where(in_video))
        followed = follow(links, objects[video], detections[video])
        matched[in_video] = followed.matched
        switched[in_video] = followed.switched
        rows.append(_counts(links, followed.matched, followed.switched, objects[video], detections[video]))

    counts = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    empty = counts["gt_care"] == 0
    if empty.any():
        log.add("nothing-to-track", *footage.places(empty), count=int(empty.sum()))
    matches = _with_misread(pairs.where(matched), field.pairs.where(~linked))
    causes = np.full(len(field.cared), None)
    causes[pairs.word[switched]] = "switch"
    return Tally(counts, field.cared, field.kept, matches, causes=causes, videos=footage.names)


def _links(footage: Footage, pairs: Overlaps) -> Links:
    true = footage.true
    return Links(true.frame[pairs.word], true.number[pairs.word], footage.found.number[pairs.detection], pairs.iou)


def _counts(links: Links, matched: Mask, switched: Mask, objects: Presence, detections: Presence) -> dict[str, Any]:
    """Of one video. Its ratios are among them, since the totals are their plain means."""
    due = len(objects.track)
    claimed = len(detections.track)
    hits = int(matched.sum())
    switches = int(switched.sum())
    misses = due - hits
    false_positives = claimed - hits
    found_tracks = len(np.unique(detections.track))
    shares = _matched_shares(objects.track, links.true_track[matched])
    paired_tracks = identities(links, objects, detections)
    figures = dict.fromkeys(FIGURES, 0.0)
    if due and claimed:
        figures = {
            "mota": 1 - (misses + false_positives + switches) / due,
            "motp": float(ratio(links.iou[matched].sum(), hits)),
            "idf1": 2 * paired_tracks.shared_frames / (due + claimed),
            "ata": 2 * paired_tracks.temporal_overlap / (len(shares) + found_tracks),
            "motan": (false_positives + switches) / (2 * claimed) + misses / (2 * due),
        }
    return {
        "videos": 1,
        "gt_care": due,
        "det_care": claimed,
        "matched": hits,
        "misses": misses,
        "false_positives": false_positives,
        "id_switches": switches,
        "id_matched": paired_tracks.shared_frames,
        "gt_tracks": len(shares),
        "det_tracks": found_tracks,
        "mostly_tracked": np.count_nonzero(shares >= MOSTLY_TRACKED),
        "partially_tracked": np.count_nonzero((shares >= MOSTLY_LOST) & (shares < MOSTLY_TRACKED)),
        "mostly_lost": np.count_nonzero(shares < MOSTLY_LOST),
        **{f"{name}_sum": value for name, value in figures.items()},
    }


def _matched_shares(objects: Ints, matched: Ints) -> Floats:
    """For each true track, the share of its objects that were matched. Both arguments hold objects' tracks."""
    tracks, lengths = np.unique(objects, return_counts=True)
    return np.bincount(np.searchsorted(tracks, matched), minlength=len(tracks)) / lengths


def _with_misread(right: Overlaps, misread: Overlaps) -> Matches:
    """A detection in the right place with the wrong text counts for nothing, but the report should show it so."""
    free = ~np.isin(misread.word, right.word) & ~np.isin(misread.detection, right.detection)
    misread = misread.where(free)
    wrong = one_to_one(misread, -misread.iou)
    words = np.concatenate([right.word, wrong.word])
    detections = np.concatenate([right.detection, wrong.detection])
    order = np.argsort(words)
    return Matches(words[order], detections[order], order < len(right.word))


def _means(counts: Counts) -> dict[str, Floats]:
    return {name: ratio(counts[f"{name}_sum"], counts["videos"]) for name in FIGURES}


TRACKING = Protocol(
    name="video-tracking",
    summary="Tracking in ICDAR's Text in Videos: MOTA, MOTP, IDF1 and ATA, each averaged over the videos",
    verified="scores from one edited copy of the portal's script; for ATA, TrackEval but no published table",
    options=Options,
    unit="video",
    outlines=lambda shapes: hulls(scored_corners(shapes)),
    score=_tracking,
    ratios=_means,
    ranking="mota",
    lost=lambda figures: 1 - figures["mota"],
)
END_TO_END = replace(
    TRACKING,
    name="video-e2e",
    summary="End to end in ICDAR's Text in Videos: as video-tracking, and each track's text must be right",
    score=_end_to_end,
    reads_texts=lambda options: True,
    ignores_case=lambda options: True,
    bare_words=True,
)
