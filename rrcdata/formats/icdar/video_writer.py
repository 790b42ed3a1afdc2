"""Writing a video as XML, and the texts of its tracks."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from rrcdata.core import extra
from rrcdata.core.findings import Log, Place
from rrcdata.core.headers import FileHeaders, Header
from rrcdata.core.ids import is_number, prefixed, stem
from rrcdata.core.labels import Labels, Role
from rrcdata.core.tracks import MARKS, OWNER, track_ids
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import FormatOptions
from rrcdata.formats.icdar.video_fitting import NOTES, first_unused
from rrcdata.formats.icdar.video_texts import text_line
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.video_corners import as_listed

HEADER_ATTRIBUTES = ("ID", "video_name", "author", "comments")
SPARE_TEXTS = "spare_texts"  # in a video's header: the texts of tracks that no frame has
# Every object needs an ID. The file says which are made up, so that they are not read back as tracks.
_FILLERS = "IDs from {} on are fillers, not tracks"


class TextObject(NamedTuple):
    """One region in one frame."""

    track: str | None
    track_text: str | None
    attributes: dict[str, Any]
    points: list[list[float]]


class Frame(NamedTuple):
    number: str
    objects: list[TextObject]
    header: Header  # of its video


def first_filler(root: xml.Element) -> float:
    """The lowest ID of a file that is no track."""
    stated = re.fullmatch(_FILLERS.format("([0-9]+)"), root.get("comments", ""))
    return float(stated[1]) if stated else math.inf


def header_of(root: xml.Element) -> Header:
    """What a file says of its whole video, as far as the portal would take it."""
    header = {name: root.get(name) for name in HEADER_ATTRIBUTES if name in root.attrib}
    if first_filler(root) < math.inf:
        del header["comments"]
    if not is_number(header.get("ID", "0")):
        del header["ID"]
    return header


def write(batches: Spool, out: Output, options: FormatOptions) -> None:
    labels = batches.whole()
    for video, frames in videos_of(labels, out.log).items():
        name = _result_name(video) if labels.role == "results" else f"{video}_GT"
        xml.write(frames_element(frames), out, f"{name}.xml")
        if lines := track_lines(video, frames, labels.role, out.log):
            out.lines(f"{stem(out.main) if out.single_file else name}.txt", lines)


def _result_name(video: str) -> str:
    """Some released videos begin with a small letter, which the portal does not take."""
    return prefixed(re.sub("video(?=(_[0-9]+){3}$)", "Video", video), "res_")


def videos_of(labels: Labels, log: Log) -> dict[str, list[Frame]]:
    videos: defaultdict[str, list[Frame]] = defaultdict(list)
    headers = FileHeaders(OWNER, [labels])
    headers.flag_lost(log)
    columns = (labels.pictures.id, labels.grouped(list(_text_objects(labels))), headers.digests(labels.pictures))
    for picture_id, objects, digest in zip(*columns, strict=True):
        video, _, number = picture_id.rpartition("/")
        videos[video].append(Frame(number, objects, headers.by_digest.get(digest, {})))
    return videos


def _text_objects(labels: Labels) -> Iterator[TextObject]:
    regions = labels.regions
    columns = (track_ids(labels), regions.text, regions.ignore, regions.script, regions.shapes.pairs(), regions.extra)
    for track, text, ignore, script, points, packed in zip(*columns, strict=True):
        kept = extra.unpack(OWNER, packed)
        spelling = kept.get("spelling", {})
        shown = spelling.get("mark", MARKS[0]) if ignore else text
        others = extra.as_named({key: value for key, value in kept.items() if key not in NOTES})
        attributes = {"Transcription": shown, "Language": script} | others
        yield TextObject(track, kept.get("track_text"), attributes, as_listed(points, spelling))


def frames_element(frames: list[Frame]) -> xml.Element:
    tracks = [item.track for frame in frames for item in frame.objects]
    header = {key: value for key, value in frames[0].header.items() if key != SPARE_TEXTS}
    filler = first_unused([*_texts_in_headers(frames), *filter(None, tracks)])
    fillers = count(filler)
    note = {"comments": _FILLERS.format(filler)} if None in tracks else {}
    root = xml.add(None, "Frames", **header | note)
    for frame in frames:
        frame_element = xml.add(root, "frame", ID=frame.number)
        for item in frame.objects:
            element = xml.add(frame_element, "object", ID=item.track or next(fillers), **item.attributes)
            for x, y in item.points:
                xml.add(element, "Point", x=x, y=y)
    return root


def track_lines(video: str, frames: list[Frame], role: Role, log: Log) -> list[str]:
    """The lines of a video's .txt file. Only a truth keeps the texts that no region carries."""
    texts = _carried_texts(frames)
    spare = {track: text for track, text in _texts_in_headers(frames).items() if track not in texts}
    if role != "results":
        texts |= spare
    elif spare:
        places = (Place(image=video, detail=f"track {track}") for track in spare)
        cause = "texts that belong to no region were left out, since the portal rejects one for an unknown track"
        log.add("lost-extra", *places, cause=cause, cure="")
    return [text_line(track, text) for track, text in texts.items()]


def _carried_texts(frames: list[Frame]) -> dict[str, str]:
    objects = (item for frame in frames for item in frame.objects)
    return {item.track: item.track_text for item in objects if item.track and item.track_text is not None}


def _texts_in_headers(frames: list[Frame]) -> dict[str, str]:
    """After a merge, the frames of one video have several headers."""
    headers = {id(frame.header): frame.header for frame in reversed(frames)}
    return {track: text for header in headers.values() for track, text in header.get(SPARE_TEXTS, {}).items()}
