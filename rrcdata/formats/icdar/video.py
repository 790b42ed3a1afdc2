"""Challenge 3: an XML file per video. A frame is a picture, with the id `VIDEO/FRAME`."""

import re
from collections import defaultdict

import numpy as np

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.columns import Texts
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


def _fits(preview: FilePreview) -> bool:
    return preview.xml_root == "frames"


def _track_texts(preview: FilePreview, log: Log) -> dict[str, str]:
    """The file of the same name that gives each track one text."""
    source, name = preview.source, stem(preview.name) + ".txt"
    if source.is_file and source.path.with_name(name).is_file():
        source = Source(source.path.with_name(name), source.encoding)
    texts = {}
    for number, line in data_lines(
        source.lines(name) if name in source.names else [], source.where(name), log, lambda _: False
    ):
        if match := _TRACK.fullmatch(line):
            texts[match[1]] = unquote(match[2])
        else:
            bad_line(log, source.where(name), number, line, 'the line is not of the form "ID","text"')
    return texts


def _read_file(preview: FilePreview, log: Log) -> Labels:
    video, builder = re.sub("(?i)_GT$", "", id_of(base_name(preview.name))), Builder()
    root, tracks = xml.parse(preview), _track_texts(preview, log)
    for frame in xml.children(root, "frame"):
        with xml.reading(frame, preview, log):
            builder.picture(f"{video}/{xml.size(frame, 'ID')}", file=preview.where, line=frame.sourceline)
            for item in xml.children(frame, "object"):
                with xml.reading(item, preview, log):
                    points = [xml.number(point, axis) for point in xml.children(item, "Point") for axis in "xy"]
                    track = xml.attribute(item, "ID")
                    kept = {key: value for key, value in item.attrib.items() if key.lower() != "id"}
                    text, script = kept.pop("Transcription", tracks.get(track)), kept.pop("Language", None)
                    kept = known(track=track, track_text=tracks.get(track), **kept)
                    builder.region(points, text=text, script=script, extra=extra.pack(NAME, kept), line=item.sourceline)
    return with_marks(builder.build("results" if base_name(preview.name).startswith("res_") else "truth"), log, MARKS)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    return each_document(request, (".xml",), _fits, lambda preview: _read_file(preview, log), log)


def _fit(labels: Labels, log: Log) -> Labels:
    ids = labels.pictures.id
    if all(re.fullmatch(".+/(0|[1-9][0-9]{0,8})", name) for name in ids):
        return labels
    frames = [f"Video/{i}" for i in range(1, len(ids) + 1)]
    labels.flag_pictures(log, "lost-id", np.ones(len(ids), bool), frames.__getitem__, severity="warning")
    return labels.with_pictures(id=Texts.of(frames))


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    labels = batches.whole()
    regions = labels.regions
    roots: defaultdict[str, xml.Element] = defaultdict(lambda: xml.add(None, "Frames"))
    tracks: defaultdict[str, dict[str, str]] = defaultdict(dict)
    outlines, owned = regions.shapes.pairs(), [extra.unpack(NAME, kept) for kept in regions.extra]
    unused = 1 + max((int(own["track"]) for own in owned if str(own.get("track")).isdecimal()), default=0)
    for name, group in zip(labels.pictures.id, labels.grouped(list(range(len(regions)))), strict=True):
        video, _, number = name.rpartition("/")
        frame = xml.add(roots[video], "frame", ID=number)
        for i in group:
            track = str(owned[i].pop("track", unused + i))
            if "track_text" in owned[i]:
                tracks[video][track] = owned[i].pop("track_text")
            text = MARKS[0] if regions.ignore[i] else regions.text[i]
            item = xml.add(
                frame, "object", **{"ID": track, "Transcription": text, "Language": regions.script[i]} | owned[i]
            )
            for x, y in outlines[i]:
                xml.add(item, "Point", x=x, y=y)
    for video, root in roots.items():
        name = prefixed(video, "res_") if labels.role == "results" else f"{video}_GT"
        xml.write(root, out, f"{name}.xml")
        if tracks[video]:
            out.lines(f"{name}.txt", (f"{quote(track)},{quote(text)}" for track, text in tracks[video].items()))


VIDEO = Format(
    name=NAME,
    summary="Challenge 3's video XML: a row per frame, with track ids in `extra`",
    verified="no released file; a copy of the scoring script, and converters",
    options=FormatOptions,
    suffixes=(".xml",),
    recognise=any_file(_fits),
    read=_read,
    write=_write,
    holds=Holds(
        shape="polygon",
        forbidden=xml.NOT_XML,
        marks=MARKS,
        script="optional",
        extra=(NAME,),
        fit=lambda batches, log: [_fit(batches.whole(), log)],
    ),
)
