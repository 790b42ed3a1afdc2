"""CVAT for images 1.1. The text and the do-not-care flag are attributes of a shape."""

import math
from typing import Any

from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, misuse
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.datasets import ctw1500
from rrcdata.formats.documents import each_document
from rrcdata.formats.layout import LayoutOptions, place_pictures
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.json_files import known
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import box, ellipse, turned

_USUAL = {"label": "text", "occluded": "0", "z_order": "0"}
_NOT_KEPT = ("points", "xtl", "ytl", "xbr", "ybr", "cx", "cy", "rx", "ry", "rotation", "source")
_IGNORE_NAMES = ("ignore", "illegible", "illegibility", "difficult", "dont_care")


class CvatOptions(LayoutOptions):
    attribute: str | None = Field(None, description="The one with the text: by default text, or else transcription.")


def _fits(preview: FilePreview) -> bool:
    return preview.xml_root == "annotations" and not ctw1500.is_xml(preview)


def _read_file(preview: FilePreview, options: CvatOptions, log: Log) -> Labels:
    root, builder = xml.parse(preview), Builder()
    for track in xml.children(root, "track"):
        cause, cure = "a video track, which is not read", 'Export the task as "CVAT for images".'
        log.add("bad-record", Place(preview.where, track.sourceline), cause=cause, cure=cure)
    for image in xml.children(root, "image"):
        with xml.reading(image, preview, log):
            name = xml.attribute(image, "name")
            size = {side: xml.size(image, side) for side in ("width", "height") if image.get(side)}
            split = None if image.get("subset") == "default" else image.get("subset") or None
            builder.picture(id_of(name), file_name=name, split=split, file=preview.where, line=image.sourceline, **size)
            for shape in image.iterchildren("*"):
                with xml.reading(shape, preview, log):
                    _read_shape(
                        shape, options, builder, Place(preview.where, shape.sourceline, detail=f"<{shape.tag}>"), log
                    )
    labels = builder.build()
    if options.attribute and len(labels.regions) and not labels.regions.text.present.any():
        raise misuse(f"no shape in {preview.where} has the attribute {options.attribute}", "Check its spelling.")
    return with_marks(labels, log)


def _read_shape(shape: xml.Element, options: CvatOptions, builder: Builder, place: Place, log: Log) -> None:
    kept: dict[str, Any] = {k: v for k, v in shape.attrib.items() if k not in _NOT_KEPT and v != _USUAL.get(k)}
    radians = math.radians(xml.number(shape, "rotation")) if shape.get("rotation") else 0
    if shape.tag == "box":
        left, top, right, bottom = (xml.number(shape, key) for key in ("xtl", "ytl", "xbr", "ybr"))
        points = turned(box(left, top, right, bottom), radians, ((left + right) / 2, (top + bottom) / 2))
    elif shape.tag == "ellipse":
        x, y, across, down = (xml.number(shape, key) for key in ("cx", "cy", "rx", "ry"))
        points = turned(ellipse((x, y), across, down), radians, (x, y))
    elif shape.get("points"):
        pairs = [pair.split(",") for pair in shape.get("points").strip("; ").split(";")]
        if any(len(pair) != 2 for pair in pairs):
            raise ValueError("points is not x1,y1;x2,y2;...")
        points = [float(value) for pair in pairs for value in pair]
        if shape.tag != "polygon":
            log.add("unsupported-shape", place)
            kept["shape"] = shape.tag
    elif shape.tag == "tag":
        log.add("lost-extra", place, cause="a tag of the whole picture was not read", cure="")
        return
    else:
        cure = "Label it as a polygon or a box, or leave it out with --skip-invalid."
        log.add("bad-record", place, cause="the shape has no outline that can be read", cure=cure)
        return
    attributes = {xml.attribute(child, "name"): child.text or "" for child in xml.children(shape, "attribute")}
    names = (
        [options.attribute]
        if options.attribute
        else [key for key in attributes if key.lower() in ("text", "transcription")]
    )
    text = attributes.pop(names[0], None) if names else None
    flags = [attributes.pop(key).strip().lower() for key in list(attributes) if key.lower() in _IGNORE_NAMES]
    ignore = "true" in flags or "1" in flags
    kept |= known(attributes=attributes or None)
    builder.region(
        points, text=(text or None) if ignore else text, ignore=ignore, extra=extra.pack("cvat", kept), line=place.line
    )


def _read(request: ReadRequest[CvatOptions], log: Log) -> Reading:
    return each_document(request, (".xml",), _fits, lambda preview: _read_file(preview, request.options, log), log)


def _write(batches: Spool, out: Output, options: CvatOptions) -> None:
    labels = batches.whole()
    root, r, p = xml.add(None, "annotations"), labels.regions, labels.pictures
    xml.add(root, "version", "1.1")
    task = xml.add(xml.add(root, "meta"), "task")
    xml.add(task, "size", str(len(p)))
    xml.add(task, "mode", "annotation")
    text_name = options.attribute or "text"
    declared: dict[str, dict[str, None]] = {"text": {}} if not len(r) else {}
    regions = labels.grouped(list(zip(r.shapes.pairs(), r.text, r.ignore.tolist(), r.extra, strict=True)))
    for i, name in enumerate(place_pictures(labels, out, options, "images/")):
        image = xml.add(root, "image", id=i, name=name, subset=p.split[i], width=p.width[i], height=p.height[i])
        for points, text, ignore, kept in regions[i]:
            own = _USUAL | extra.unpack("cvat", kept)
            others: Any = own.pop("attributes", {})
            shape = xml.add(image, own.pop("shape", "polygon"), **own, points=";".join(f"{x},{y}" for x, y in points))
            declared.setdefault(own["label"], {}).update(dict.fromkeys(others))
            for key, value in known(**{text_name: text, "ignore": str(ignore).lower(), **others}).items():
                xml.add(shape, "attribute", value, name=key)
    _declare(xml.add(task, "labels"), declared, text_name)
    xml.write(root, out, out.main)


def _declare(parent: xml.Element, labels: dict[str, dict[str, None]], text_name: str) -> None:
    for name, others in labels.items():
        label = xml.add(parent, "label")
        xml.add(label, "name", name)
        attributes = xml.add(label, "attributes")
        for key in [text_name, "ignore", *others]:
            attribute = xml.add(attributes, "attribute")
            kind, default = ("checkbox", "false") if key == "ignore" else ("text", "")
            for tag, value in [
                ("name", key),
                ("mutable", "False"),
                ("input_type", kind),
                ("default_value", default),
                ("values", default),
            ]:
                xml.add(attribute, tag, value)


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
