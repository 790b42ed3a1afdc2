"""What a video's files can hold. Results are made such that the portal takes them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, count

import numpy as np

from rrcdata.core import extra
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Role
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes
from rrcdata.core.tracks import MARKS, OWNER, track_ids, track_texts, video_of, with_kept
from rrcdata.files.spool import Spool
from rrcdata.formats.contract import FormatOptions, Holds
from rrcdata.formats.parsing import xml_files as xml

PORTAL_ATTRIBUTES = ("ID", "Transcription", "Language", "Mirrored", "Quality")
NOTES = ("track", "track_text", "spelling")  # the keys of `extra` that are no attributes
_FRAME_ID = re.compile(".+/(0|[1-9][0-9]{0,8})")
_PORTAL_ID = re.compile("[0-9]{1,15}")  # the script holds IDs as floats
_LINE_BREAK = re.compile("[\r\n]")


def holds(profile: Profile, options: FormatOptions) -> Holds:
    return holds_as(options.role or profile.role)


def holds_as(role: Role) -> Holds:
    return Holds(
        shape="polygon",
        integers=role == "results",
        forbidden=xml.NOT_XML,
        marks=MARKS,
        script="optional",
        extra=(OWNER,),
        fit=partial(_fit, role=role),
    )


def _fit(batches: Spool, log: Log, role: Role) -> Iterator[Labels]:
    labels = _as_frames(batches.whole(), log)  # a video's frames may lie anywhere
    cause = "the region has no track, so it got a filler for an ID, and the file cannot be scored as tracks"
    cure = "Keep tracked labels in icdar-video or parquet, since other formats drop the tracks."
    labels.flag_regions(log, "filled-in", ~track_ids(labels).present, cause=cause, cure=cure)
    labels = _with_one_text_per_track(labels, log)
    if role == "results":
        labels = _with_numbered_tracks(labels, log)
        labels = _with_portal_attributes(labels, log)
        labels = _with_four_points(labels, log)
    yield labels


def _as_frames(labels: Labels, log: Log) -> Labels:
    """Unless all the ids name frames, the pictures become the frames of one video. Videos with tracks stay apart."""
    ids = labels.pictures.id
    framed = ids.where(_FRAME_ID.fullmatch)
    if framed.all():
        return labels
    has_tracks = labels.per_picture(track_ids(labels).present) > 0
    tracked = set(map(video_of, ids[framed & has_tracks]))
    loose = ~(framed & ids.map(video_of).where(tracked.__contains__))
    names = chain(["Video"], map("Video_{}".format, count(2)))
    video = next(name for name in names if name not in tracked)
    frames = ids.changed(loose, (f"{video}/{number + 1}" for number in range(np.count_nonzero(loose))))
    labels.flag_pictures(log, "lost-id", loose, frames.__getitem__, severity="warning")
    return labels.with_pictures(id=frames)


def _with_one_text_per_track(labels: Labels, log: Log) -> Labels:
    texts = track_texts(labels)
    videos = labels.pictures.id.map(video_of)[labels.owner]
    first_texts: dict[tuple[str, str], str] = {}

    def first_text(video: str, track: str | None, text: str | None) -> str | None:
        if track is None or text is None:
            return text
        return first_texts.setdefault((video, track), _LINE_BREAK.sub(" ", text))

    single = Texts.of(map(first_text, videos, track_ids(labels), texts))
    changed = single != texts
    cause = "a track has one text, on one line, so its first was kept and any line break became a space"
    labels.flag_regions(log, "lost-text", changed, cause=cause)
    return with_kept(labels, "track_text", single, changed)


def _with_numbered_tracks(labels: Labels, log: Log) -> Labels:
    tracks = track_ids(labels)
    distinct = [track for track in tracks.distinct() if track is not None]
    named = [track for track in distinct if not _PORTAL_ID.fullmatch(track)]
    numbers = dict(zip(named, map(str, count(first_unused(distinct))), strict=False))
    numbered = tracks.map(lambda track: numbers.get(track, track))
    changed = numbered != tracks
    cause = "the portal takes only a number of up to 15 digits for a track's ID, so it got one"
    labels.flag_regions(log, "filled-in", changed, lambda i: f"{tracks[i]} became {numbered[i]}", cause=cause, cure="")
    return with_kept(labels, "track", numbered, changed)


def first_unused(tracks: list[str]) -> int:
    return max(map(int, filter(_PORTAL_ID.fullmatch, tracks)), default=0) + 1


def _with_portal_attributes(labels: Labels, log: Log) -> Labels:
    def others(packed: str) -> list[str]:
        return sorted(extra.unpack(OWNER, packed).keys() - {*PORTAL_ATTRIBUTES, *NOTES})

    def without_others(packed: str) -> str:
        kept = {key: value for key, value in extra.unpack(OWNER, packed).items() if key not in others(packed)}
        return extra.encode({OWNER: kept})

    column = labels.regions.extra
    rejected = column.where(others)
    cause = "attributes that the portal rejects in results were dropped"
    labels.flag_regions(log, "lost-extra", rejected, lambda i: ", ".join(others(column[i])), cause=cause)
    return labels.with_regions(extra=column.changed(rejected, column[rejected].map(without_others)))


def _with_four_points(labels: Labels, log: Log) -> Labels:
    shapes = labels.regions.shapes
    triangles = shapes.counts == 3
    cause = "the portal needs four points, so the last of a triangle was repeated"
    labels.flag_regions(log, "lost-shape", triangles, cause=cause, cure="", severity="info")
    index = np.flatnonzero(triangles)
    padded = Shapes.uniform(shapes.take(index).xy.reshape(-1, 3, 2)[:, [0, 1, 2, 2]])
    return labels.with_regions(shapes=shapes.replaced(index, padded))
