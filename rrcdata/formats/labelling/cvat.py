"""CVAT for images 1.1. The text and the do-not-care flag are attributes of a shape."""

import math
from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple

from pydantic import Field

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.classes import TEXT_CLASS, class_of
from rrcdata.core.findings import Log, Place, misuse
from rrcdata.core.headers import with_header, without_header
from rrcdata.core.ids import id_of, relative_name
from rrcdata.core.labels import Labels, Regions
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.coco.header import with_stated_categories
from rrcdata.formats.contract import Format, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.datasets import ctw1500
from rrcdata.formats.documents import each_document
from rrcdata.formats.labelling.cvat_labels import NAME, declare_labels, free_text_attributes, read_header
from rrcdata.formats.layout import LayoutOptions, place_all
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.attribute_names import IGNORE_NAMES, TEXT_NAMES
from rrcdata.formats.parsing.marks import YES, with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.pieces import pieces
from rrcdata.geometry.figures import ellipse, turned, turned_box

_USUAL = {"label": "text", "occluded": "0", "z_order": "0"}
_NOT_KEPT = ("points", "xtl", "ytl", "xbr", "ybr", "cx", "cy", "rx", "ry", "rotation", "source")
_IMAGE_KEYS = ("id", "name", "subset", "task_id", "job_id", "width", "height")
_NO_SUBSET = "default"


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
        cause = "a video track, which is not read"
        cure = 'Export the task as "CVAT for images".'
        log.add("bad-record", Place(preview.where, track.sourceline), cause=cause, cure=cure)
    builder = Builder()
    for image in xml.children(root, "image"):
        with xml.reading(image, preview, log):
            _read_image(image, preview, options, builder, log)
    labels = builder.build()
    if _has_namesakes(labels.pictures.file_name, labels.pictures.split):
        labels = _within_subsets(labels)
    if labels.regions.text.all_null:
        _report_no_texts(root, labels, preview.where, options, log)
    return with_marks(with_header(labels, NAME, read_header(root, labels)), log)


def _report_no_texts(root: xml.Element, labels: Labels, where: str, options: CvatOptions, log: Log) -> None:
    if options.attribute:
        if len(labels.regions):
            raise misuse(f"no shape in {where} has the attribute {options.attribute}", "Check its spelling.")
    elif names := free_text_attributes(root):
        candidates = " and ".join(names)
        cause = f"no text was read, since no attribute has a usual name for it, though {candidates} may hold it"
        log.add("assumed-reading", Place(where), cause=cause, cure=f"Name it: --from cvat:attribute={names[0]}.")


def _has_namesakes(names: Iterable[str], subsets: Iterable[str | None]) -> bool:
    """In a project, a name is unique only within its subset."""
    pairs = set(zip(map(id_of, names), subsets, strict=True))
    return len(pairs) > len({name for name, _ in pairs})


def _within_subsets(labels: Labels) -> Labels:
    """With the names that the pictures have below the export's images/."""
    pictures = labels.pictures
    pairs = zip(pictures.split, pictures.file_name, strict=True)
    names = [_folder_of(subset) + relative_name(name) for subset, name in pairs]
    return labels.with_pictures(id=list(map(id_of, names)), file_name=names)


def _folder_of(subset: str | None) -> str:
    return f"{subset or _NO_SUBSET}/"


def _read_image(image: xml.Element, preview: FilePreview, options: CvatOptions, builder: Builder, log: Log) -> None:
    name = xml.attribute(image, "name")
    subset = image.get("subset")
    builder.picture(
        id_of(name),
        file_name=name,
        width=xml.size(image, "width") if image.get("width") else None,
        height=xml.size(image, "height") if image.get("height") else None,
        split=None if subset in ("", _NO_SUBSET) else subset,
        extra=extra.pack(NAME, {key: value for key, value in image.attrib.items() if key.lower() not in _IMAGE_KEYS}),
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
    if shape.get("source", "manual") != "manual":
        kept["spelling"] = {"source": shape.get("source")}  # who drew it, which says nothing of the picture
    attributes = _read_attributes(shape, options.attribute)
    if attributes.others:
        kept["attributes"] = attributes.others
    builder.region(
        points, text=attributes.text, ignore=attributes.ignore, extra=extra.pack(NAME, kept), line=place.line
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
        return turned_box(left, top, right, bottom, radians)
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
    text_name = text_name or next((name for name in values if name.lower() in TEXT_NAMES), None)
    text = values.pop(text_name, None) if text_name else None
    flag_names = [name for name in values if name.lower() in IGNORE_NAMES]
    flags = {values.pop(name).strip().lower() for name in flag_names}
    ignore = bool(flags & YES)
    return Attributes(None if ignore and not text else text, ignore, values)


def _write(batches: Spool, out: Output, options: CvatOptions) -> None:
    batches = with_stated_categories(batches)
    text_name = options.attribute or "text"
    root = xml.add(None, "annotations")
    xml.add(root, "version", "1.1")
    task = xml.add(xml.add(root, "meta"), "task")
    xml.add(task, "size", str(batches.profile.pictures))
    xml.add(task, "mode", "annotation")
    declare_labels(xml.add(task, "labels"), batches, text_name)

    placed = place_all(batches, out, options, "images/")
    is_project = _is_project(placed)
    numbers = count()
    for piece in pieces(placed):
        pictures = piece.pictures
        groups = piece.grouped(_shapes(piece.regions))
        for path, split, width, height, kept, shapes in zip(
            pictures.file_name, pictures.split, pictures.width, pictures.height, pictures.extra, groups, strict=True
        ):
            name = path.removeprefix(_folder_of(split)) if is_project else path
            stated = {"id": next(numbers), "name": name, "subset": split, "width": width, "height": height}
            image = xml.add(root, "image", **stated | without_header(NAME, kept))
            for shape in shapes:
                _add_shape(image, shape, text_name)
    xml.write(root, out, out.main)


def _is_project(batches: Spool) -> bool:
    """Whether the names have their subsets' folders only to tell namesakes apart, so that CVAT knows them without."""
    names = []
    subsets = []
    for pictures in (batch.pictures for batch in batches):
        for name, subset in zip(pictures.file_name, pictures.split, strict=True):
            if not name.startswith(_folder_of(subset)):
                return False
            names.append(name.removeprefix(_folder_of(subset)))
            subsets.append(subset)
    return _has_namesakes(names, subsets)


def _shapes(regions: Regions) -> list[Shape]:
    shapes = []
    for points, text, ignore, packed in zip(
        regions.shapes.pairs(), regions.text, regions.ignore.tolist(), regions.extra, strict=True
    ):
        kept = extra.unpack(NAME, packed)
        tag = kept.pop("shape", "polygon")
        attributes = Attributes(text, ignore, kept.pop("attributes", {}))
        spelling = kept.pop("spelling", {})
        label = {"label": (class_of(packed) or TEXT_CLASS).name}
        shapes.append(Shape(tag, _USUAL | label | spelling | kept, points, attributes))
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
    name=NAME,
    summary="The XML that the labelling program CVAT calls CVAT for images 1.1",
    verified="Datumaro's sample, which has no texts, and Datumaro itself, which loads the export",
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
        extra=(NAME,),
        pictures="optional",
    ),
)
