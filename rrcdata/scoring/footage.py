"""Paired labels as videos: their frames in order, and the tracks that run through them."""

from dataclasses import dataclass, replace

import numpy as np

from rrcdata.core.arrays import Ints, Mask, marked
from rrcdata.core.columns import Texts
from rrcdata.core.findings import PLACES_KEPT, Log, Place, refusal
from rrcdata.core.labels import Labels
from rrcdata.core.tracks import flag_repeated_tracks, frame_of, track_ids, track_texts, video_of
from rrcdata.scoring.groups import first_of_each, positions_by_group
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.tracking import Presence


@dataclass(frozen=True)
class Tracks:
    """For each region of one side, its track and where it is."""

    labels: Labels
    name: Texts
    number: Ints  # the same for the same name
    text: Texts  # the whole track's, and not what one frame shows
    video: Ints
    frame: Ints  # counted through all the videos, one after another

    def first_and_last(self, among: Mask) -> tuple[Ints, Ints]:
        """For each track in each frame, its first and its last region among these. Mostly they are one."""
        index = np.flatnonzero(among)
        keys = self._keys(self.frame)[index]
        return index[first_of_each(keys)], index[::-1][first_of_each(keys[::-1])]

    def flag(self, log: Log, code: str, mask: Mask) -> None:
        """One finding for the tracks in which the mask holds anywhere."""
        index = np.flatnonzero(mask)
        first = first_of_each(self._keys(self.video)[index])
        once = marked(index[first], len(mask))
        self.labels.flag_regions(log, code, once, lambda i: f"track {self.name[i]}")

    def _keys(self, within: Ints) -> Ints:
        return within * len(self.number) + self.number


@dataclass(frozen=True)
class Footage:
    paired: PairedLabels
    names: list[str]  # of the videos
    video: Ints  # of each picture
    true: Tracks
    found: Tracks

    def presence(self, tracks: Tracks, among: Mask) -> list[Presence]:
        """For each video, its share of these regions."""
        index = np.flatnonzero(among)
        by_video = [index[positions] for positions in positions_by_group(tracks.video[index], len(self.names))]
        return [Presence(tracks.frame[regions], tracks.number[regions]) for regions in by_video]

    def places(self, videos: Mask) -> list[Place]:
        """Of the first few of these videos, in the truth."""
        files = self.paired.truth.pictures.file[first_of_each(self.video)]
        return [Place(files[i], image=self.names[i]) for i in np.flatnonzero(videos)[:PLACES_KEPT]]


def footage_of(paired: PairedLabels, log: Log) -> Footage:
    """Refuses labels that have no frames or no tracks, and results that have a track twice in a frame."""
    ids = paired.truth.pictures.id
    videos = ids.map(video_of)
    if not len(ids) or not videos.present.all():
        cause = "this protocol scores videos, and the truth has pictures whose ids are not of the form VIDEO/FRAME"
        cure = "Name a truth in the format icdar-video, or a Parquet copy of one. For single pictures, use iou or e2e."
        raise refusal("cannot-score", *paired.truth.source_places, cause=cause, cure=cure)
    video = videos.numbered()
    frame_numbers = np.array(list(map(frame_of, ids)))
    in_order = np.lexsort((frame_numbers, video))
    frame = np.argsort(in_order)
    true = _tracks(paired.truth, video, frame, log)
    found = _tracks(paired.found, video, frame, log)
    flag_repeated_tracks(replace(paired.found, role="results"), log)
    log.check()
    footage = Footage(paired, videos.distinct(), video, true, found)
    _note_missing(footage, log)
    return footage


def _tracks(labels: Labels, video: Ints, frame: Ints, log: Log) -> Tracks:
    names = track_ids(labels)
    labels.flag_regions(log, "no-track", ~names.present)
    return Tracks(labels, names, names.numbered(), track_texts(labels), video[labels.owner], frame[labels.owner])


def _note_missing(footage: Footage, log: Log) -> None:
    """A frame that the results leave out is empty, which is usual. A whole video is not."""
    unanswered = np.bincount(footage.video, ~footage.paired.missing) == 0
    if unanswered.any():
        cause = "of a video without results, which scores 0"
        cure = "If only some videos were run, --only-predicted scores those. Otherwise, list its frames as empty."
        frames = int(unanswered[footage.video].sum())
        log.add("no-predictions", *footage.places(unanswered), cause=cause, cure=cure, count=frames)
