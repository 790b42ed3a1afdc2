"""CTW1500: 14 points a region. Version 1 has a box and offsets from its corner; version 2 is XML, with texts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.arrays import Floats
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import base_name, id_of
from rrcdata.core.labels import Labels
from rrcdata.core.profile import Profile
from rrcdata.core.shapes import Shapes, plain_numbers
from rrcdata.core.transcriptions import is_quoted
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
from rrcdata.formats.parsing.picture_texts import PictureText, label_stems
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, bad_line, data_lines, split_row
from rrcdata.formats.picture_batches import each_picture_text

NAME = "ctw1500"
POINTS = 14
NUMBERS = 4 + 2 * POINTS  # on a line of version 1
_FORBIDDEN = rf"{xml.NOT_XML}|\A\s*\n|\n(?=\s*+\Z)"  # a line break at either end would read as indentation


class CtwOptions(FormatOptions):
    version: Literal["1", "2"] | None = Field(None, description="To write: by default 2 if there are texts, else 1.")


def is_xml(preview: FilePreview) -> bool:
    """The authors' own file spells its root <Annotataions>, so the elements decide."""
    if not preview.xml_root or "<image" not in preview.head:
        return False
    return "<segs" in preview.head or (preview.xml_root.startswith("annotat") and "<image file=" in preview.head)


def _has_offsets(line: str) -> bool:
    """An outline of 16 points has 32 numbers too, but its last 28 do not span the box that the first four make."""
    if sum(map(line.count, ", ;\t")) < NUMBERS - 1:
        return False
    row = split_row(line, NUMBERS + 2)
    if len(row.numbers) not in (NUMBERS, NUMBERS + 1):  # one more is a confidence, and two more are a point
        return False
    pairs = np.clip(list(map(float, row.numbers[:NUMBERS])), -1e12, 1e12).reshape(-1, 2)
    size = pairs[1] - pairs[0]
    offsets = pairs[2:]
    gaps = np.abs([offsets.min(axis=0), offsets.max(axis=0) - size])
    return bool((gaps <= 2 + 0.1 * np.abs(size)).all())


def _recognise(previews: Sequence[FilePreview]) -> int:
    return SPECIFIC_FIT if any(map(is_xml, previews)) else most_lines(_has_offsets, SPECIFIC_FIT)(previews)


def _read(request: ReadRequest[CtwOptions], log: Log) -> Reading:
    documents = request.source.select((".xml",))
    if documents and request.preview(documents[0]).xml_root:
        return each_document(request, (".xml",), is_xml, lambda preview: _read_xml(preview, log), log)
    reading = each_picture_text(request, TEXT_SUFFIXES, _read_offsets, log)
    return reading._replace(batches=(with_marks(batch, log) for batch in reading.batches))


def _read_offsets(file: PictureText, builder: Builder, log: Log) -> None:
    builder.picture(file.id, file_name=file.picture_name, file=file.where)
    for number, line in data_lines(file.lines, file.where, log):
        row = split_row(line, NUMBERS)
        rest = (row.rest or "").strip(" ,;\t")
        if len(row.numbers) < NUMBERS or (rest and not is_quoted(rest)):
            cause = "the line is not 32 numbers (a box, then 14 offsets) and perhaps a text in quotes"
            cure = "Correct it. Lines of 28 numbers and a text, as in the test set, are --from polygons."
            bad_line(log, file.where, number, line, cause, cure)
            continue
        pairs = np.clip(list(map(float, row.numbers)), -1e300, 1e300).reshape(-1, 2)
        corners = pairs[:2]
        points = pairs[2:] + corners[0]
        tight = np.array_equal(corners, [points.min(axis=0), points.max(axis=0)])
        kept = None if tight else {"spelling": plain_numbers(corners.ravel())}
        builder.region(points.ravel(), text=rest[1:-1] if rest else None, extra=extra.pack(NAME, kept), line=number)


def _read_xml(preview: FilePreview, log: Log) -> Labels:
    builder = Builder()
    for image in xml.children(xml.parse(preview), "image"):
        name = image.get("file")
        builder.picture(id_of(name or base_name(preview.name)), file_name=name, file=preview.where)
        for item in xml.children(image, "box"):
            with xml.reading(item, preview, log):
                _add_box(builder, item)
    return with_marks(builder.build(), log)


def _add_box(builder: Builder, item: Any) -> None:
    row = split_row((xml.child_text(item, "segs") or "").strip())
    if not row.numbers or len(row.numbers) % 2 or row.has_rest:
        raise ValueError("<segs> is not a list of x and y values")
    centres = [[xml.number(point, "x"), xml.number(point, "y")] for point in xml.children(item, "pts")]
    kept = extra.pack(NAME, {"pts": centres} if centres else None)
    label = xml.child_text(item, "label")
    builder.region(map(float, row.numbers), text=label and _unindented(label), extra=kept, line=item.sourceline)


def _unindented(label: str) -> str:
    """A label may stand on a line of its own. Blanks without a line break are part of the text."""
    if "\n" in label.removesuffix(label.lstrip()):
        label = label.lstrip()
    if "\n" in label.removeprefix(label.rstrip()):
        label = label.rstrip()
    return label


def _fit(labels: Labels, log: Log) -> Labels:
    from rrcdata.geometry.reading_order import all_sides

    shapes = labels.regions.shapes
    other_count = shapes.counts != POINTS
    labels.flag_regions(log, "lost-shape", other_count, cause="the outline was resampled to 14 points")
    index = np.flatnonzero(other_count)
    rings = [_ring(top, bottom) for top, bottom in all_sides(shapes.take(index))]
    return labels.with_regions(shapes=shapes.replaced(index, Shapes.of(rings)))


def _ring(top: Floats, bottom: Floats) -> Floats:
    """Seven whole points along the top, and seven back along the bottom."""
    from rrcdata.geometry.reading_order import resampled

    ring: Floats = np.concatenate([resampled(top, POINTS // 2), resampled(bottom, POINTS // 2)[::-1]])
    return np.rint(ring) + 0.0  # which makes 0.0 of -0.0


def _version(profile: Profile, options: CtwOptions) -> str:
    return options.version or ("2" if profile.texts or profile.ignored else "1")


def _holds(profile: Profile, options: CtwOptions) -> Holds:
    holds = Holds(shape="polygon", integers=True, forbidden=_FORBIDDEN, extra=(NAME,), fit=each_batch(_fit))
    if _version(profile, options) == "1":
        return replace(holds, text="no", ignore="no")
    return replace(holds, file_name="required")


class _Box(NamedTuple):
    flat_points: list[float]
    bounds: list[float]
    text: str | None
    kept: dict[str, Any]


def _write(batches: Spool, out: Output, options: CtwOptions) -> None:
    version = _version(batches.profile, options)
    for labels in batches:
        stems = label_stems(labels, NAME)
        for name, file_name, boxes in zip(stems, labels.pictures.names(), labels.grouped(_boxes(labels)), strict=True):
            if version == "1":
                out.lines(f"{name}.txt", map(_offsets_line, boxes))
            else:
                xml.write(_document(file_name, boxes), out, f"{name.replace('/', '_')}.xml")


def _boxes(labels: Labels) -> list[_Box]:
    regions = labels.regions
    kept = [extra.unpack(NAME, own) for own in regions.extra]
    return list(map(_Box, regions.shapes.flat(), plain_numbers(regions.shapes.bounds()), regions.marked_texts(), kept))


def _offsets_line(box: _Box) -> str:
    bounds = box.kept.get("spelling", box.bounds)
    offsets = [value - bounds[i % 2] for i, value in enumerate(box.flat_points)]
    return ",".join(map(str, [*bounds, *offsets]))


def _document(file_name: str, boxes: list[_Box]) -> Any:
    root = xml.add(None, "Annotations")
    image = xml.add(root, "image", file=file_name)
    for box in boxes:
        left, top, right, bottom = box.bounds
        item = xml.add(image, "box", height=bottom - top, left=left, top=top, width=right - left)
        if box.text is not None:
            xml.add(item, "label", box.text)
        xml.add(item, "segs", ",".join(map(str, box.flat_points)))
        for x, y in box.kept.get("pts", []):
            xml.add(item, "pts", x=x, y=y)
    return root


CTW1500 = Format(
    name=NAME,
    summary="CTW1500's outlines of 14 points: offsets from a box in version 1, and XML in version 2",
    verified="released files of version 1; one real file of version 2",
    options=CtwOptions,
    suffixes=(".txt", ".xml"),
    recognise=_recognise,
    read=_read,
    write=_write,
    holds=_holds,
)
