"""TextOCR, which is laid out like COCO-Text, with texts for ids, outlines under `points`, and `.` for do-not-care."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import KINDS, Labels
from rrcdata.core.profile import Profile
from rrcdata.formats.coco.builder import NumberedBuilder
from rrcdata.formats.coco.textocr_ids import LIST_KEYS, NAME, AnnotationLists
from rrcdata.formats.coco.textocr_writer import MARK, USUAL_HEADER, write
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.parsing.json_files import NULL, JsonFile, Record, Size, Text, start_of, transcription
from rrcdata.formats.parsing.json_runs import Run, map_runs
from rrcdata.formats.parsing.marks import with_hashes_as_texts, with_marks
from rrcdata.formats.parsing.preview import FilePreview

_FIRST_RECORD = 1 << 14  # bytes that are sure to hold one
_KEY = re.compile(rb'"(\w+)"\s*:')
_TEXT_ID = re.compile(rb'"id"\s*:\s*"')


class Image(Record):
    id: str | int | None = None  # its key counts
    file_name: str | None = None
    filename: str | None = None  # as the dataset's page spells it
    width: Size = None
    height: Size = None
    set: str | None = None


class Annotation(Record):
    image_id: str | int
    points: list[float]
    id: str | int | None = None  # its key counts
    utf8_string: Text = None
    bbox: Any = None  # this and the area follow from the points
    area: Any = None


def is_textocr(file: JsonFile) -> bool:
    """By its first annotations or, where there are none, by its first pictures."""
    if start_of(file.keys.get("imgs", NULL)) != b"{":
        return False
    if keys := set(_KEY.findall(_start(file, "anns"))):
        return b"points" in keys and b"legibility" not in keys
    images = _start(file, "imgs")
    return bool(_TEXT_ID.search(images)) and not {b"file_name", b"filename"}.isdisjoint(_KEY.findall(images))


def _start(file: JsonFile, key: str) -> bytes:
    return bytes(memoryview(file.keys.get(key, NULL))[:_FIRST_RECORD])


def _fits(preview: FilePreview) -> bool:
    return preview.is_json and is_textocr(preview.json)


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    files = documents(request, (".json",), _fits, log)
    return each_list(request, files, lambda preview: _read_file(preview.json, log), log)


def _read_file(file: JsonFile, log: Log) -> Iterator[Labels]:
    file.expect("TextOCR, with `imgs`", "imgs")
    builder = NumberedBuilder()
    for run in map_runs(file, "imgs", Image):
        _add_pictures(run, builder, log)
    members = file.others("imgs", "anns", *LIST_KEYS)
    header = {key: value for key, value in members.items() if key not in USUAL_HEADER or value}
    labelled = start_of(file.keys.get("anns", NULL)) != b"n"
    lists = AnnotationLists(file, builder.rows)
    keys = [Texts.of([])]
    faulty: set[str] = set()
    for run in map_runs(file, "anns", Annotation, last_use=True):
        keys.append(_add_regions(run, builder, faulty, log))

    unsorted = builder.finish().with_header(NAME, header)
    unsorted = unsorted._replace(pictures=unsorted.pictures.with_columns(file=file.where, labelled=labelled))
    for batch in lists.batches(unsorted, Texts.concat(keys), faulty, log):
        yield with_hashes_as_texts(NAME, with_marks(batch, log, (MARK,)))


def _add_pictures(run: Run, builder: NumberedBuilder, log: Log) -> None:
    for key, image in run.keyed_records(Image, log):
        if key in builder.rows:
            log.add("repeated-id", Place(run.where, image=key))
        elif image:
            builder.picture(
                key,
                key,
                file_name=image.file_name or image.filename,
                width=image.width,
                height=image.height,
                split=image.set,
                extra=extra.pack(NAME, extra.set_aside(image.other or {}, "header")),
            )


def _add_regions(run: Run, builder: NumberedBuilder, faulty: set[str], log: Log) -> Texts:
    """Return the keys of those that were added. The others go to `faulty`."""
    keys = []
    rows = []
    annotations = []
    for position, (key, annotation) in enumerate(run.keyed_records(Annotation, log)):
        if annotation is None:  # its fault has been logged
            faulty.add(key)
            continue
        row = builder.rows.get(str(annotation.image_id))
        if row is not None and annotation.points and len(annotation.points) % 2 == 0:
            keys.append(key)
            rows.append(row)
            annotations.append(annotation)
        else:
            faulty.add(key)
            cause = "its image is not in `imgs`" if row is None else "`points` is not a list of x and y values"
            run.fault(log, run.members[position][1], f"{key}: {cause}", str(annotation.image_id))
    builder.many_regions(
        np.array(rows, np.int64),
        [annotation.points for annotation in annotations],
        text=[transcription(annotation.utf8_string) for annotation in annotations],
        extra=[annotation.other and extra.pack(NAME, annotation.other) for annotation in annotations],
    )
    return Texts.of(keys)


def _holds(profile: Profile, options: FormatOptions) -> Holds:
    holds = Holds(
        shape="polygon",
        text="required",
        marks=(MARK,),
        size="required",
        file_name="required",
        ids=True,
        split=True,
        extra=(NAME,),
    )
    # Beside labelled pictures, a trainer would learn the others as background.
    return replace(holds, kinds=KINDS, unlabelled=True) if profile.unlabelled else holds


TEXT_OCR = Format(
    name=NAME,
    summary="TextOCR's JSON, in which a full stop stands for an unreadable text",
    verified="the source code of PARSeq's, MindOCR's and MMOCR's converters; no real file",
    options=FormatOptions,
    suffixes=(".json",),
    file="textocr.json",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=write,
    holds=_holds,
)
