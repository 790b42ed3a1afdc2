"""Challenge 3: an XML file per video. A frame is a picture, with the id `VIDEO/FRAME`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import base_name, id_of, prefixed, stem
from rrcdata.core.labels import Labels
from rrcdata.core.transcriptions import DONT_CARE, quote, unquote
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, FormatOptions, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.json_files import known
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, data_lines

NAME = "icdar-video"
MARKS = ("##DONT#CARE##", "#Don't care#", DONT_CARE)
_TRACK = re.compile(r'\s*"?(\w+)"?\s*,(.*)')
_FRAME_ID = re.compile(".+/(0|[1-9][0-9]{0,8})")


class TextObject(NamedTuple):
    """One region in one frame."""

    track: str
    track_text: str | None
    attributes: dict[str, Any]
    points: list[list[float]]


class Frame(NamedTuple):
    number: str
    objects: list[TextObject]


def _fits(preview: FilePreview) -> bool:
    return preview.xml_root == "frames"


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    return each_document(request, (".xml",), _fits, lambda preview: _read_file(preview, log), log)


def _read_file(preview: FilePreview, log: Log) -> Labels:
    name = base_name(preview.name)
    video = re.sub("(?i)_GT$", "", id_of(name))
    root = xml.parse(preview)
    track_texts = _track_texts(preview, log)
    builder = Builder()
    for frame in xml.children(root, "frame"):
        with xml.reading(frame, preview, log):
            builder.picture(f"{video}/{xml.size(frame, 'ID')}", file=preview.where, line=frame.sourceline)
            for element in xml.children(frame, "object"):
                with xml.reading(element, preview, log):
                    _read_object(element, track_texts, builder)
    return with_marks(builder.build("results" if name.startswith("res_") else "truth"), log, MARKS)


def _track_texts(preview: FilePreview, log: Log) -> dict[str, str]:
    """The file of the same name that gives each track one text."""
    source = preview.source
    name = stem(preview.name) + ".txt"
    if source.is_file and source.path.with_name(name).is_file():
        source = Source(source.path.with_name(name), source.encoding)
    if not source.has(name):
        return {}
    texts = {}
    for number, line in data_lines(source.lines(name), source.where(name), log, lambda _: False):
        if match := _TRACK.fullmatch(line):
            texts[match[1]] = unquote(match[2])
        else:
            bad_line(log, source.where(name), number, line, 'the line is not of the form "ID","text"')
    return texts


def _read_object(element: xml.Element, track_texts: dict[str, str], builder: Builder) -> None:
    points = [xml.number(point, axis) for point in xml.children(element, "Point") for axis in "xy"]
    track = xml.attribute(element, "ID")
    attributes = {key: value for key, value in element.attrib.items() if key.lower() != "id"}
    text = attributes.pop("Transcription", track_texts.get(track))
    script = attributes.pop("Language", None)
    kept = known(track=track, track_text=track_texts.get(track), **attributes)
    builder.region(points, text=text, script=script, extra=extra.pack(NAME, kept), line=element.sourceline)


def _fit(batches: Spool, log: Log) -> Iterator[Labels]:
    """Unless all the ids name frames, the pictures become the frames of one video."""
    if all(batch.pictures.id.where(_FRAME_ID.fullmatch).all() for batch in batches):
        yield from batches
        return
    first = 1
    for batch in batches:
        count = len(batch.pictures)
        frames = [f"Video/{number}" for number in range(first, first + count)]
        batch.flag_pictures(log, "lost-id", np.ones(count, bool), frames.__getitem__, severity="warning")
        yield batch.with_pictures(id=frames)
        first += count


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    labels = batches.whole()  # a video's frames may lie anywhere, and a new track needs a number that none has
    videos: defaultdict[str, list[Frame]] = defaultdict(list)
    for picture_id, objects in zip(labels.pictures.id, labels.grouped(_text_objects(labels)), strict=True):
        video, _, number = picture_id.rpartition("/")
        videos[video].append(Frame(number, objects))
    for video, frames in videos.items():
        name = prefixed(video, "res_") if labels.role == "results" else f"{video}_GT"
        xml.write(_frames_element(frames), out, f"{name}.xml")
        if lines := _track_lines(frames):
            out.lines(f"{name}.txt", lines)


def _text_objects(labels: Labels) -> list[TextObject]:
    """A region that belongs to no track gets one of its own."""
    regions = labels.regions
    extras = [extra.unpack(NAME, packed) for packed in regions.extra]
    highest = max((int(kept["track"]) for kept in extras if str(kept.get("track")).isdecimal()), default=0)
    texts = regions.text.replaced(regions.ignore, MARKS[0])
    rows = zip(texts, regions.script, regions.shapes.pairs(), extras, strict=True)
    objects = []
    for unused_track, (text, script, points, kept) in enumerate(rows, highest + 1):
        track = str(kept.pop("track", unused_track))
        track_text = kept.pop("track_text", None)
        attributes = {"ID": track, "Transcription": text, "Language": script} | kept
        objects.append(TextObject(track, track_text, attributes, points))
    return objects


def _frames_element(frames: list[Frame]) -> xml.Element:
    root = xml.add(None, "Frames")
    for frame in frames:
        frame_element = xml.add(root, "frame", ID=frame.number)
        for item in frame.objects:
            element = xml.add(frame_element, "object", **item.attributes)
            for x, y in item.points:
                xml.add(element, "Point", x=x, y=y)
    return root


def _track_lines(frames: list[Frame]) -> list[str]:
    objects = (item for frame in frames for item in frame.objects)
    texts = {item.track: item.track_text for item in objects if item.track_text is not None}
    return [f"{quote(track)},{quote(text)}" for track, text in texts.items()]


VIDEO = Format(
    name=NAME,
    summary="Challenge 3's video XML: a row per frame, with track ids in `extra`",
    verified="no released file; a copy of the scoring script, and converters",
    options=FormatOptions,
    suffixes=(".xml",),
    recognise=any_file(_fits),
    read=_read,
    write=_write,
    holds=Holds(shape="polygon", forbidden=xml.NOT_XML, marks=MARKS, script="optional", extra=(NAME,), fit=_fit),
)
