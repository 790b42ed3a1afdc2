"""Challenge 3: an XML file per video, and a .txt file with the texts of its tracks."""

import re
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.headers import with_header
from rrcdata.core.ids import base_name, folder_prefix, id_of, is_number, stem
from rrcdata.core.labels import Labels, Role
from rrcdata.core.tracks import OWNER, plain_track, track_ids, with_video_marks
from rrcdata.files.source import Source
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.icdar.video_fitting import NOTES, PORTAL_ATTRIBUTES, holds
from rrcdata.formats.icdar.video_texts import TrackText, has_track_lines, read_texts
from rrcdata.formats.icdar.video_writer import SPARE_TEXTS, first_filler, header_of, write
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.json_files import known
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.video_corners import with_rings
from rrcdata.formats.pictures_beside import names_at_hand

_USUAL_SPELLING = {name.lower(): name for name in PORTAL_ATTRIBUTES}


def _video_of(name: str) -> str:
    """The video that a file of truth or results is named after."""
    return re.sub("(?i)_GT$", "", id_of(base_name(name)))


def _role_of(name: str) -> Role:
    return "results" if base_name(name).lower().startswith("res_") else "truth"


def _fits(preview: FilePreview) -> bool:
    return preview.xml_root == "frames"


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    text_files = _TextFiles(request.source) if request.track_texts else None
    reading = each_document(request, (".xml",), _fits, partial(_read_file, text_files=text_files, log=log), log)
    if text_files and not log.failed:
        text_files.report_unused(log)
    return reading


class _TextFiles:
    """Finds a video's .txt file: in any letter case, and in another folder if there is only one."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._used: set[str] = set()
        self._texts = self._by_video(".txt")
        self._documents = self._by_video(".xml")

    def _by_video(self, suffix: str) -> defaultdict[tuple[str, Role], list[str]]:
        groups = defaultdict(list)
        for name in names_at_hand(self._source):
            if name.lower().endswith(suffix):
                groups[self._key(name)].append(name)
        return groups

    @staticmethod
    def _key(name: str) -> tuple[str, Role]:
        return _video_of(name).lower(), _role_of(name)

    def of(self, document: str) -> FilePreview | None:
        key = self._key(document)
        names = self._texts[key]
        if len(names) > 1 or len(self._documents[key]) > 1:
            beside = [name for name in names if folder_prefix(name) == folder_prefix(document)]
            names = sorted(beside, key=lambda name: stem(name) != stem(document))
        if not names:
            return None
        self._used.add(names[0])
        source = self._source
        if source.is_file:
            source = Source(source.path.with_name(names[0]), source.encoding)
        return FilePreview(source, names[0])

    def report_unused(self, log: Log) -> None:
        if self._source.is_file:
            return
        unused = [name for names in self._texts.values() for name in names if name not in self._used]
        for name in unused:
            if has_track_lines(FilePreview(self._source, name)):
                cause = "passed over, since it has the texts of tracks and belongs to no XML file"
                log.add("passed-over", Place(self._source.where(name)), cause=cause, cure="Name it as its XML file.")


def _read_file(preview: FilePreview, text_files: _TextFiles | None, log: Log) -> Labels:
    root = xml.parse(preview)
    text_file = text_files.of(preview.name) if text_files else None
    texts = read_texts(text_file, log) if text_file else {}
    video = _video_of(preview.name)
    filler = first_filler(root)
    builder = Builder()
    frames = _parts(root, "frame", preview, log)
    if not frames:
        cure = 'List the frames, also empty ones, as in <frame ID="1"/>.'
        log.add("passed-over", Place(preview.where), cause="passed over, since it lists no frame", cure=cure)
    for frame in frames:
        with xml.reading(frame, preview, log):
            builder.picture(f"{video}/{_frame_number(frame)}", file=preview.where, line=frame.sourceline)
            for element in _parts(frame, "object", preview, log):
                with xml.reading(element, preview, log):
                    _read_object(element, texts, filler, builder)
    all_regions = np.ones(builder.regions, bool)
    labels = builder.build(_role_of(preview.name))
    labels = with_marks(with_video_marks(labels, all_regions), log)
    header = header_of(root)
    if spare := _spare_texts(labels, texts, log):
        header[SPARE_TEXTS] = spare
    return with_header(with_rings(labels, all_regions), OWNER, header)


def _parts(parent: xml.Element, tag: str, preview: FilePreview, log: Log) -> list[xml.Element]:
    """The children with this tag. Outlines under any other would be lost unseen."""
    parts = xml.children(parent, tag)
    if len(parts) == len(parent):
        return parts
    for other in parent:
        if len(other) and other.tag.lower() != tag and other.xpath(".//*[@x]"):
            detail = f"<{other.tag}> stands where <{tag}> belongs"
            log.add("bad-record", Place(preview.where, other.sourceline, detail=detail))
    return parts


def _frame_number(frame: xml.Element) -> int:
    number = xml.number(frame, "ID")
    if not (number.is_integer() and 0 <= number < 2**31):
        raise ValueError(f"ID={excerpt(xml.attribute(frame, 'ID'))} is not the number of a frame")
    return int(number)


def _read_object(element: xml.Element, texts: dict[str, TrackText], filler: float, builder: Builder) -> None:
    points = [xml.number(point, axis) for point in xml.children(element, "Point") for axis in "xy"]
    track = plain_track(xml.attribute(element, "ID"))
    if not track:
        raise ValueError("the object's ID is empty")
    track_text = texts[track].text if track in texts else None
    attributes = {_USUAL_SPELLING.get(key.lower(), key): value for key, value in element.attrib.items()}
    del attributes["ID"]
    text = attributes.pop("Transcription", track_text)
    script = attributes.pop("Language", None)
    is_filler = track.isdecimal() and float(track) >= filler
    kept: dict[str, Any] = {} if is_filler else known(track=track, track_text=track_text)
    kept |= extra.set_aside(attributes, *NOTES)
    builder.region(points, text=text, script=script, extra=extra.pack(OWNER, kept), line=element.sourceline)


def _spare_texts(labels: Labels, texts: dict[str, TrackText], log: Log) -> dict[str, str]:
    present = set(track_ids(labels).distinct()) if texts else set()
    spare = {}
    for track in texts:
        if track in present:
            continue
        if is_number(track):
            spare[track] = texts[track].text
            cause = "the XML file lacks these tracks, so their texts belong to no region"
            log.add("assumed-reading", texts[track].place, cause=cause, cure="")
        else:
            cause = "the ID is no whole number, and no object has it"
            log.add("bad-line", texts[track].place, cause=cause)
    return spare


VIDEO = Format(
    name=OWNER,
    summary="Truth or results of ICDAR's Text in Videos; each frame is a picture, with track ids in `extra`",
    verified="an excerpt of a released video, converted copies of five more, and a copy of the scoring scripts",
    options=FormatOptions,
    suffixes=(".xml",),
    companions=(".txt",),
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=write,
    holds=holds,
)
