"""CTW1500: 14 points a region. Version 1 has a box and offsets from its corner; version 2 is XML, with texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes, plain_numbers
from rrcdata.files.source import Source
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import (
    SPECIFIC_FIT,
    Format,
    FormatOptions,
    Holds,
    Reading,
    ReadRequest,
    each_batch,
    most_lines,
)
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, PictureFiles, bad_line, data_lines, split_row

NAME = "ctw1500"


class CtwOptions(FormatOptions):
    version: Literal["1", "2"] | None = Field(None, description="To write: by default 2 if there are texts, else 1.")


def is_xml(preview: FilePreview) -> bool:
    return preview.xml_root == "annotations" and ("<segs" in preview.head or "<image file=" in preview.head)


def _has_offsets(line: str) -> bool:
    """An outline of 16 points has 32 numbers too, but its last 28 do not span the box that the first four make."""
    if line.count(",") + line.count(" ") + line.count(";") + line.count("\t") < 31:
        return False
    row = split_row(line)
    if len(row.numbers) != 32 or (row.rest or "").strip():
        return False
    points = np.clip(list(map(float, row.numbers)), -1e12, 1e12).reshape(-1, 2)
    size = points[1] - points[0]
    slack = 2 + 0.1 * np.abs(size)
    return bool(
        (np.abs(points[2:].min(axis=0)) <= slack).all() and (np.abs(points[2:].max(axis=0) - size) <= slack).all()
    )


def _recognise(previews: Sequence[FilePreview]) -> int:
    return SPECIFIC_FIT if any(map(is_xml, previews)) else most_lines(_has_offsets, SPECIFIC_FIT)(previews)


def _read_offsets(source: Source, log: Log) -> Labels:
    files, builder = PictureFiles(source, TEXT_SUFFIXES, log), Builder()
    for picture_id, where, lines in files:
        builder.picture(picture_id, file=where)
        for number, line in data_lines(lines, where, log):
            row = split_row(line)
            if len(row.numbers) != 32 or (row.rest or "").strip():
                cure = "Correct it. Lines of 28 numbers and ####, as in the test set, are --from polygons."
                bad_line(log, where, number, line, "the line is not 32 numbers: a box, then 14 offsets", cure)
                continue
            values = np.clip(list(map(float, row.numbers)), -1e300, 1e300).reshape(-1, 2)
            points = values[2:] + values[0]
            tight = np.array_equal(values[:2], [points.min(axis=0), points.max(axis=0)])
            kept = None if tight else {"spelling": plain_numbers(values[:2].ravel())}
            builder.region(points.ravel(), extra=extra.pack(NAME, kept), line=number)
    return builder.build(files.role)


def _read_xml(preview: FilePreview, log: Log) -> Labels:
    builder = Builder()
    for image in xml.children(xml.parse(preview), "image"):
        name = image.get("file")
        builder.picture(id_of(name or preview.name.rpartition("/")[2]), file_name=name, file=preview.where)
        for item in xml.children(image, "box"):
            with xml.reading(item, preview, log):
                row = split_row((xml.child_text(item, "segs") or "").strip())
                if not row.numbers or len(row.numbers) % 2 or (row.rest or "").strip():
                    raise ValueError("<segs> is not a list of x and y values")
                centres = [[xml.number(point, axis) for axis in "xy"] for point in xml.children(item, "pts")]
                kept = extra.pack(NAME, {"pts": centres} if centres else None)
                builder.region(
                    map(float, row.numbers), text=xml.child_text(item, "label"), extra=kept, line=item.sourceline
                )
    return with_marks(builder.build(), log)


def _read(request: ReadRequest[CtwOptions], log: Log) -> Reading:
    if any(FilePreview(request.source, name).xml_root for name in request.source.select((".xml",))[:1]):
        return each_document(request, (".xml",), is_xml, lambda preview: _read_xml(preview, log), log)
    return Reading.whole(_read_offsets(request.source, log))


def _fit(labels: Labels, log: Log) -> Labels:
    from rrcdata.geometry.reading_order import all_sides, resampled

    shapes = labels.regions.shapes
    index = np.flatnonzero(shapes.counts != 14)
    rings = [
        np.concatenate([resampled(top, 7), resampled(bottom, 7)[::-1]]) for top, bottom in all_sides(shapes.take(index))
    ]
    labels.flag_regions(log, "lost-shape", shapes.counts != 14, cause="the outline was resampled to 14 points")
    return labels.with_regions(shapes=shapes.replaced(index, Shapes.of([np.rint(ring) + 0.0 for ring in rings])))


def _version(profile: Profile, options: CtwOptions) -> str:
    return options.version or ("2" if profile.texts or profile.ignored else "1")


def _holds(profile: Profile, options: CtwOptions) -> Holds:
    holds = Holds(shape="polygon", integers=True, forbidden=xml.NOT_XML, extra=(NAME,), fit=each_batch(_fit))
    return (
        replace(holds, text="no", ignore="no")
        if _version(profile, options) == "1"
        else replace(holds, file_name="required")
    )


def _write(batches: Spool, out: Output, options: CtwOptions) -> None:
    labels = batches.whole()
    regions, first = labels.regions, _version(batches.profile, options) == "1"
    owned = [extra.unpack(NAME, kept) for kept in regions.extra]
    rows = list(
        zip(regions.shapes.flat(), plain_numbers(regions.shapes.bounds()), regions.marked_texts(), owned, strict=True)
    )
    for name, file_name, group in zip(labels.pictures.id, labels.pictures.names(), labels.grouped(rows), strict=True):
        if first:
            boxes = ((own.get("spelling", bounds), flat) for flat, bounds, _, own in group)
            lines = ([*bounds, *(value - bounds[i % 2] for i, value in enumerate(flat))] for bounds, flat in boxes)
            out.lines(f"{name}.txt", (",".join(map(str, line)) for line in lines))
            continue
        root = xml.add(None, "Annotations")
        image = xml.add(root, "image", file=file_name)
        for flat, (left, top, right, bottom), text, own in group:
            item = xml.add(image, "box", height=bottom - top, left=left, top=top, width=right - left)
            if text is not None:
                xml.add(item, "label", text)
            xml.add(item, "segs", ",".join(map(str, flat)))
            for x, y in own.get("pts", []):
                xml.add(item, "pts", x=x, y=y)
        xml.write(root, out, f"{name.replace('/', '_')}.xml")


CTW1500 = Format(
    name=NAME,
    summary="CTW1500: the first version's offsets and the second's XML",
    verified="released files of version 1; version 2 from its description and parsers",
    options=CtwOptions,
    suffixes=(".txt", ".xml"),
    recognise=_recognise,
    read=_read,
    write=_write,
    holds=_holds,
)
