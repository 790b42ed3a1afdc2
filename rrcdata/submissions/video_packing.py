"""Packing a tracker's results. A frame's key is `A_B_C/FRAME`."""

import re

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.ids import base_name
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.options import Options
from rrcdata.core.repeats import Repeats
from rrcdata.core.shapes import Shapes
from rrcdata.core.tracks import flag_repeated_tracks, scored_corners, track_ids, track_texts, video_of
from rrcdata.files.staging import Output
from rrcdata.formats.icdar.video_fitting import holds_as
from rrcdata.formats.icdar.video_writer import frames_element, track_lines, videos_of
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.geometry.polygons import defects
from rrcdata.scoring.picture_ids import pair_pictures
from rrcdata.scoring.unknown_frames import on_known_frames
from rrcdata.submissions.fitting import adapted
from rrcdata.submissions.picture_keys import WRITTEN_EMPTY
from rrcdata.submissions.zip_entries import Naming

_VIDEO = "[0-9]+_[0-9]+_[0-9]+"
DOCUMENTS = Naming("res_Video_", ".xml", _VIDEO)
TEXTS = Naming("res_Video_", ".txt", _VIDEO)
FLAT = "the outline has no area within the picture, and the script stops at that"


def video_key(name: str) -> str:
    """The A_B_C in the name of a video or its file; empty if there is none."""
    found = re.search(f"(?<![0-9]){_VIDEO}", base_name(name))
    return found[0] if found else ""


def frame_key(picture_id: str) -> str:
    video = video_key(video_of(picture_id) or "")
    return video and f"{video}/{base_name(_without_zeros(picture_id))}"


def _without_zeros(picture_id: str) -> str:
    return re.sub("(?<=/)0+(?=[0-9]+$)", "", picture_id)


def is_flat(shapes: Shapes) -> Mask:
    return defects(scored_corners(shapes)).flat


def keyed(found: Labels, truth: Labels | None, log: Log, *, fills_in: bool) -> Labels:
    """`fills_in` adds empty results for a missing video. Frames without objects need not be listed."""
    found.flag_regions(log, "no-track", ~track_ids(found).present, cure="Only icdar-video and Parquet hold track IDs.")
    flag_repeated_tracks(found, log)
    log.check()
    if truth is not None:
        found = _as_in_truth(found, truth, log)
    keys = found.pictures.id.map(frame_key)
    cause = "the id is not of the form Video_A_B_C/FRAME, by which the portal knows frames"
    found.flag_pictures(log, "wrong-name", keys == "", cause=cause, cure="Name the results as res_Video_1_2_3.xml.")
    log.check()
    repeated = Repeats().earlier(keys) >= 0
    found.flag_pictures(log, "name-clash", repeated, keys.__getitem__)
    log.check()
    found = found.with_pictures(id=keys, file_name=None, labelled=True)
    if fills_in and truth is not None:
        found = _with_every_video(found, truth, log)
    return found.in_natural_order()


def _as_in_truth(found: Labels, truth: Labels, log: Log) -> Labels:
    """With the truth's ids. Where that is a folder of frames, their names may have zeros in front."""
    truth = truth.with_pictures(id=truth.pictures.id.map(_without_zeros))
    found = on_known_frames(truth, found.with_pictures(id=found.pictures.id.map(_without_zeros)), log)
    positions = pair_pictures(truth, found, log)
    log.check()
    return found.with_pictures(id=truth.pictures.id[positions])


def _with_every_video(found: Labels, truth: Labels, log: Log) -> Labels:
    answered = set(found.pictures.id.map(video_of).distinct())
    keys = truth.pictures.id.map(frame_key)
    absent = keys.map(video_of).where(lambda video: video not in answered)
    if not absent.any():
        return found
    videos = truth.pictures.id[absent].map(video_of).distinct()
    places = (Place(image=video) for video in videos)
    cause = "of a video without results"
    log.add("no-predictions", *places, count=int(absent.sum()), cause=cause, cure=WRITTEN_EMPTY)
    return Labels.concat([found, Labels.without_regions(Pictures.of(int(absent.sum()), id=keys[absent]))])


def pack(labels: Labels, out: Output, options: Options, *, name: str, with_texts: bool) -> None:
    """Texts and the order of objects stay as they are, so that the portal scores what `evaluate` does."""
    if with_texts and len(labels.regions) and track_texts(labels).all_null:
        cause = f"{name} needs a text for each track, and no track has one"
        cure = "Put a .txt file beside each XML file, or choose video-tracking."
        raise refusal("cannot-score", *labels.source_places, cause=cause, cure=cure)
    labels = adapted(labels, holds_as("results"), name, out.log)
    flat = is_flat(labels.regions.shapes)
    labels.flag_regions(out.log, "lost-regions", flat, cause=f"left out, since {FLAT}", cure="")
    for video, frames in videos_of(labels.keep_regions(~flat), out.log).items():
        xml.write(frames_element(frames), out, DOCUMENTS.name(video))
        if with_texts:
            out.lines(TEXTS.name(video), track_lines(video, frames, "results", out.log))
