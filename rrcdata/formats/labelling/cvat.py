"""CVAT for images 1.1. The text and the do-not-care flag are attributes of a shape."""

import math
from itertools import count
from typing import Any, NamedTuple

from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, misuse
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels, Regions
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.datasets import ctw1500
from rrcdata.formats.documents import each_document
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.pieces import pieces
from rrcdata.geometry.figures import box, ellipse, turned

_USUAL = {"label": "text", "occluded": "0", "z_order": "0"}
_NOT_KEPT = ("points", "xtl", "ytl", "xbr", "ybr", "cx", "cy", "rx", "ry", "rotation", "source")
_TEXT_NAMES = ("text", "transcription")
_IGNORE_NAMES = ("ignore", "illegible", "illegibility", "difficult", "dont_care")


class CvatOptions(LayoutOptions):
    attribute: str | None = Field(None, description="The one with the text: by default text, or else transcription.")


class Attributes(NamedTuple):
    """What the <attribute> children of a shape say."""

    text: str | None
    ignore: bool
    others: dict[str, Any]


class Shape(NamedTuple):
    """A region as it is written."""

    tag: str
    properties: dict[str, Any]  # of the element itself, such as its label
    points: list[list[float]]
    attributes: Attributes


def _fits(preview: FilePreview) -> bool:
    return preview.xml_root == "annotations" and not ctw1500.is_xml(preview)


def _read(request: ReadRequest[CvatOptions], log: Log) -> Reading:
    return each_document(request, (".xml",), _fits, lambda preview: _read_file(preview, request.options, log), log)


def _read_file(preview: FilePreview, options: CvatOptions, log: Log) -> Labels:
    root = xml.parse(preview)
    for track in xml.children(root, "track"):
        cure = 'Export the task as "CVAT for images".'
        log.add(
            "bad-record", Place(preview.where, track.sourceline), cause="a video track, which is not read", cure=cure
        )
    builder = Builder()
    for image in xml.children(root, "image"):
        with xml.reading(image, preview, log):
            _read_image(image, preview, options, builder, log)
    labels = builder.build()
    if options.attribute and len(labels.regions) and labels.regions.text.all_null:
        raise misuse(f"no shape in {preview.where} has the attribute {options.attribute}", "Check its spelling.")
    return with_marks(labels, log)


def _read_image(image: xml.Element, preview: FilePreview, options: CvatOptions, builder: Builder, log: Log) -> None:
    name = xml.attribute(image, "name")
    subset = image.get("subset")
    builder.picture(
        id_of(name),
        file_name=name,
        width=xml.size(image, "width") if image.get("width") else None,
        height=xml.size(image, "height") if image.get("height") else None,
        split=None if subset in ("", "default") else subset,
        file=preview.where,
        line=image.sourceline,
    )
    for shape in image.iterchildren("*"):
        place = Place(preview.where, shape.sourceline, detail=f"<{shape.tag}>")
        with xml.reading(shape, preview, log):
            _read_shape(shape, options, builder, place, log)


def _read_shape(shape: xml.Element, options: CvatOptions, builder: Builder, place: Place, log: Log) -> None:
    points = _outline(shape)
    if points is None:
        _note_unread(shape, place, log)
        return
    kept = {key: value for key, value in shape.attrib.items() if key not in _NOT_KEPT and value != _USUAL.get(key)}
    if shape.tag not in ("box", "ellipse", "polygon"):
        log.add("unsupported-shape", place)
        kept["shape"] = shape.tag
    attributes = _read_attributes(shape, options.attribute)
    if attributes.others:
        kept["attributes"] = attributes.others
    builder.region(
        points, text=attributes.text, ignore=attributes.ignore, extra=extra.pack("cvat", kept), line=place.line
    )


def _note_unread(shape: xml.Element, place: Place, log: Log) -> None:
    if shape.tag == "tag":
        log.add("lost-extra", place, cause="a tag of the whole picture was not read", cure="")
    else:
        cure = "Label it as a polygon or a box, or leave it out with --skip-invalid."
        log.add("bad-record", place, cause="the shape has no outline that can be read", cure=cure)


def _outline(shape: xml.Element) -> list[float] | None:
    radians = math.radians(xml.number(shape, "rotation")) if shape.get("rotation") else 0
    if shape.tag == "box":
        left, top, right, bottom = (xml.number(shape, key) for key in ("xtl", "ytl", "xbr", "ybr"))
        return turned(box(left, top, right, bottom), radians, ((left + right) / 2, (top + bottom) / 2))
    if shape.tag == "ellipse":
        x, y, across, down = (xml.number(shape, key) for key in ("cx", "cy", "rx", "ry"))
        return turned(ellipse((x, y), across, down), radians, (x, y))
    return _listed_points(shape.get("points")) if shape.get("points") else None


def _listed_points(text: str) -> list[float]:
    pairs = [pair.split(",") for pair in text.strip("; ").split(";")]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("points is not x1,y1;x2,y2;...")
    return [float(value) for pair in pairs for value in pair]


def _read_attributes(shape: xml.Element, text_name: str | None) -> Attributes:
    values = {xml.attribute(child, "name"): child.text or "" for child in xml.children(shape, "attribute")}
    text_name = text_name or next((name for name in values if name.lower() in _TEXT_NAMES), None)
    text = values.pop(text_name, None) if text_name else None
    flag_names = [name for name in values if name.lower() in _IGNORE_NAMES]
    flags = {values.pop(name).strip().lower() for name in flag_names}
    ignore = bool(flags & {"true", "1"})
    return Attributes(None if ignore and not text else text, ignore, values)


def _write(batches: Spool, out: Output, options: CvatOptions) -> None:
    text_name = options.attribute or "text"
    root = xml.add(None, "annotations")
    xml.add(root, "version", "1.1")
    task = xml.add(xml.add(root, "meta"), "task")
    xml.add(task, "size", str(batches.profile.pictures))
    xml.add(task, "mode", "annotation")
    declarations = xml.add(task, "labels")
    for label, other_names in _used_labels(batches).items():
        _declare_label(declarations, label, [text_name, "ignore", *other_names])

    numbers = count()
    for piece in pieces(place_all(batches, out, options, "images/")):
        pictures = piece.pictures
        groups = piece.grouped(_shapes(piece.regions))
        for name, split, width, height, shapes in zip(
            pictures.file_name, pictures.split, pictures.width, pictures.height, groups, strict=True
        ):
            image = xml.add(root, "image", id=next(numbers), name=name, subset=split, width=width, height=height)
            for shape in shapes:
                _add_shape(image, shape, text_name)
    xml.write(root, out, out.main)


def _used_labels(batches: Spool) -> dict[str, dict[str, Any]]:
    """Each label with the other attributes of its shapes, in the order of their first use."""
    used: dict[str, dict[str, Any]] = {}
    for batch in batches:
        for packed in batch.regions.extra.distinct():
            kept = extra.unpack("cvat", packed)
            label = kept.get("label", _USUAL["label"])
            used.setdefault(label, {}).update(kept.get("attributes", {}))
    return used or {_USUAL["label"]: {}}


def _declare_label(parent: xml.Element, name: str, attribute_names: list[str]) -> None:
    label = xml.add(parent, "label")
    xml.add(label, "name", name)
    attributes = xml.add(label, "attributes")
    for attribute_name in attribute_names:
        is_flag = attribute_name == "ignore"
        default = "false" if is_flag else ""
        attribute = xml.add(attributes, "attribute")
        xml.add(attribute, "name", attribute_name)
        xml.add(attribute, "mutable", "False")
        xml.add(attribute, "input_type", "checkbox" if is_flag else "text")
        xml.add(attribute, "default_value", default)
        xml.add(attribute, "values", default)


def _shapes(regions: Regions) -> list[Shape]:
    shapes = []
    for points, text, ignore, packed in zip(
        regions.shapes.pairs(), regions.text, regions.ignore.tolist(), regions.extra, strict=True
    ):
        kept = extra.unpack("cvat", packed)
        tag = kept.pop("shape", "polygon")
        attributes = Attributes(text, ignore, kept.pop("attributes", {}))
        shapes.append(Shape(tag, _USUAL | kept, points, attributes))
    return shapes


def _add_shape(image: xml.Element, shape: Shape, text_name: str) -> None:
    points = ";".join(f"{x},{y}" for x, y in shape.points)
    element = xml.add(image, shape.tag, **shape.properties, points=points)
    attributes = shape.attributes
    values = {text_name: attributes.text, "ignore": str(attributes.ignore).lower()} | attributes.others
    for name, value in values.items():
        if value is not None:
            xml.add(element, "attribute", value, name=name)


CVAT = Format(
    name="cvat",
    summary="CVAT for images 1.1",
    verified="Datumaro's sample, which has no texts; Datumaro loads the export",
    options=CvatOptions,
    suffixes=(".xml",),
    file="annotations.xml",
    frame="view",
    recognise=any_file(_fits),
    read=_read,
    write=_write,
    holds=Holds(
        forbidden=xml.NOT_XML,
        ignore="flag",
        size="required",
        file_name="required",
        split=True,
        extra=("cvat",),
        pictures="optional",
    ),
)
