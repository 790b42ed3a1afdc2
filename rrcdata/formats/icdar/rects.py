"""ReCTS: a JSON file per picture, with `lines` and `chars` that are not linked to each other."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import PictureDocuments
from rrcdata.formats.icdar.rects_results import has_name_and_detections, read_rects_results
from rrcdata.formats.parsing.json_files import Flag, Record, Text, start_of, transcription
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.pieces import pieces

_LEVELS = {"lines": "line", "chars": "char"}


class Item(Record):
    points: list[float]
    transcription: Text = None
    ignore: Flag = None

    def __post_init__(self) -> None:
        if len(self.points) % 2:
            raise ValueError("`points` has an odd number of values")


def _fits(preview: FilePreview) -> bool:
    """The results of several engines have `lines` too."""
    if not preview.is_json:
        return False
    lists = [raw for key, raw in preview.json.members if key in _LEVELS and start_of(raw) == b"["]
    items = list(filter(None, map(preview.json.sample, lists)))
    if not items:
        return bool(lists) and all(not bytes(raw)[1:-1].strip() for raw in lists)
    return any("transcription" in item or item.keys() <= {"points", "ignore"} for item in items)


def _recognise(previews: Sequence[FilePreview]) -> int:
    first = previews[0]
    if first.source.is_file and has_name_and_detections(first.lines[:50]):
        return SPECIFIC_FIT
    return any_file(_fits)(previews)


def _read_picture(preview: FilePreview, picture_id: str, builder: Builder, log: Log) -> None:
    file = preview.json
    file.expect("a ReCTS file with `lines` and `chars`", "chars" if "chars" in file.keys else "lines")
    builder.picture(picture_id, file=preview.where, extra=extra.pack("rects", file.others(*_LEVELS)))
    for key, level in _LEVELS.items():
        if key not in file.keys:
            continue
        for item in file.records(file.keys[key], Item, log, picture_id):
            # Only the flag marks do-not-care here: ### also stands for unreadable parts of readable text.
            text = None if item.ignore and item.transcription == DONT_CARE else transcription(item.transcription)
            builder.region(
                item.points, text=text, ignore=bool(item.ignore), level=level, extra=extra.pack("rects", item.other)
            )


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    source = request.source
    if source.is_file and (submitted := read_rects_results(source.path, source.encoding, log)):
        return Reading.whole(submitted)
    files = PictureDocuments(request, (".json",), _fits)
    return Reading(files.wheres, files.batches(_read_picture, log))


def _write(batches: Spool, out: Output, options: FormatOptions) -> None:
    for piece in pieces(batches):
        for picture_id, document in zip(piece.pictures.id, _documents(piece), strict=True):
            out.write(f"{picture_id}.json", msgspec.json.encode(document))


def _documents(labels: Labels) -> Iterator[dict[str, Any]]:
    level = labels.regions.level
    chars = _items(labels.keep_regions(level == "char"))
    lines = _items(labels.keep_regions(level == "line"))
    for own_chars, own_lines, kept in zip(chars, lines, labels.pictures.extra, strict=True):
        yield {"chars": own_chars, "lines": own_lines} | extra.unpack("rects", kept)


def _items(labels: Labels) -> list[list[dict[str, Any]]]:
    """One list for each picture."""
    regions = labels.regions
    items = [
        {"ignore": int(ignore), "transcription": text, "points": points} | extra.unpack("rects", kept)
        for ignore, text, points, kept in zip(
            regions.ignore.tolist(), regions.marked_texts(), regions.shapes.flat(), regions.extra, strict=True
        )
    ]
    return labels.grouped(items)


RECTS = Format(
    name="rects",
    summary="ReCTS's JSON of lines and characters; its result files are read too, and `submission` writes them",
    verified="released files",
    options=FormatOptions,
    suffixes=(".json",),
    recognise=_recognise,
    read=_read,
    write=_write,
    holds=Holds(
        shape="quad",
        text="required",
        marks=(),
        ignore="flag",
        levels=("line", "char"),
        usual_level="line",
        extra=("rects",),
    ),
)
