"""Pascal VOC, as labelImg and roLabelImg write it: an XML file for each picture."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, RrcdataError, excerpt, misuse
from rrcdata.core.ids import base_name, folder_prefix, is_picture, relative_name, stem
from rrcdata.core.places import PictureFile
from rrcdata.core.transcriptions import DONT_CARE
from rrcdata.files.locating import pictures_in
from rrcdata.files.picture_index import key_of
from rrcdata.files.source import Source
from rrcdata.formats.contract import SPECIFIC_FIT, Format, Reading, ReadRequest, any_file
from rrcdata.formats.documents import PictureDocuments
from rrcdata.formats.labelling import voc_writer
from rrcdata.formats.labelling.voc_writer import CLASS_NAMES, NAME, VocOptions
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.attribute_names import TEXT_NAMES
from rrcdata.formats.parsing.marks import YES, with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.pictures_beside import PicturesBeside, without_suffix
from rrcdata.geometry.figures import centred_box, turned, turned_box

SAMPLE_FILES = 200  # that are searched for a field with the text
MANY_OBJECTS = 10  # of one name, which is then more likely a class than a text
_USUAL = {"pose": "Unspecified", "truncated": "0", "occluded": "0"}
_HEADER = ("folder", "source", "owner", "segmented")
_IMAGE_SETS = ("train", "val", "test")


def _fits(preview: FilePreview) -> bool:
    return preview.xml_root == "annotation"


def _read(request: ReadRequest[VocOptions], log: Log) -> Reading:
    files = PictureDocuments(request, (".xml",), _fits)
    reader = _Reader(request, _text_field(_objects_of(files, request), request.options, log))
    return Reading(files.wheres, (with_marks(batch, log) for batch in files.batches(reader.read_picture, log)))


def _objects_of(files: PictureDocuments, request: ReadRequest[VocOptions]) -> Iterator[list[dict[str, Any]]]:
    for preview in map(request.preview, files.names):
        try:
            yield [_fields(item) for item in xml.children(xml.parse(preview), "object")]
        except RrcdataError:
            continue  # it is reported when all the files are read


def _text_field(files: Iterator[list[dict[str, Any]]], options: VocOptions, log: Log) -> str | None:
    """`name`, unless the objects have a field of its own for the text, or all their names are a class."""
    if options.text == "name":
        return "name"
    if options.text == "none":
        return None
    return _surveyed_field(files, options, log)


def _surveyed_field(files: Iterator[list[dict[str, Any]]], options: VocOptions, log: Log) -> str | None:
    names: list[str] = []
    for count, objects in enumerate(files, 1):
        keys = (key for fields in objects for key in fields)
        if field := next((key for key in keys if _is_text_field(key, options.text)), None):
            if not options.text:
                log.add("assumed-reading", cause=f"the texts were taken from `{field}`", cure="Or use voc:text=name.")
            return field
        stated = (_text(fields.get("name")) for fields in objects)
        names += (name for name in stated if name not in (None, *CLASS_NAMES))
        if names and count >= SAMPLE_FILES and not options.text:
            break
    if options.text:
        raise misuse(f"no object has the field {excerpt(options.text)}", "Check its spelling.")
    if len(names) >= MANY_OBJECTS and len(set(names)) == 1:
        cause = f"the objects are all named {excerpt(names[0])}, which was taken as their text"
        log.add("assumed-reading", cause=cause, cure="If it is a class, use voc:text=none.", severity="warning")
    return "name" if names else None


def _is_text_field(key: str, chosen: str | None) -> bool:
    if chosen:
        return key == chosen.lower()
    return key in TEXT_NAMES or key.endswith("_text")


def _text(value: Any) -> Any:
    """An element's text, without the line breaks that a program which indents XML has put round it."""
    if not isinstance(value, str):
        return None
    return (value.strip() if value.startswith("\n") else value) or None


def _value(element: xml.Element) -> Any:
    """An element's text, or its children by their tags. A tag that is repeated has a list."""
    by_tag: dict[str, list[Any]] = {}
    for child in element.iterchildren("*"):
        by_tag.setdefault(child.tag.lower(), []).append(_value(child))
    if not by_tag:
        return element.text or ""
    return {tag: values if len(values) > 1 else values[0] for tag, values in by_tag.items()}


def _fields(element: xml.Element) -> dict[str, Any]:
    """The children of an element, with the <attributes> that CVAT adds as if they were children too."""
    value = _value(element)
    fields = value if isinstance(value, dict) else {}
    for group in xml.children(element, "attributes"):
        fields.pop("attributes", None)
        for attribute in xml.children(group, "attribute"):
            fields.setdefault((xml.child_text(attribute, "name") or "").lower(), xml.child_text(attribute, "value"))
    return fields


class _Reader:
    def __init__(self, request: ReadRequest[VocOptions], text_field: str | None) -> None:
        self._request = request
        self._text_field = text_field
        self._beside = PicturesBeside(request.source)
        self._splits = _listed_splits(request.source)

    def read_picture(self, preview: FilePreview, picture_id: str, builder: Builder, log: Log) -> None:
        root = xml.parse(preview)
        with xml.reading(root, preview, log):
            if root.tag.lower() != "annotation":
                raise ValueError(f"the root is <{root.tag}>, and not <annotation>")
            self._add_picture(root, preview, picture_id, builder, log)
            for item in xml.children(root, "object"):
                with xml.reading(item, preview, log):
                    self._add_region(_fields(item), Place(preview.where, item.sourceline), builder, log)

    def _add_picture(
        self, root: xml.Element, preview: FilePreview, picture_id: str, builder: Builder, log: Log
    ) -> None:
        fields = _fields(root)
        fields.pop("object", None)
        width, height = _size(fields.pop("size", None))
        folder, slash, _ = preview.name.rpartition("/")
        name = self._picture_name(_stated_name(fields), preview, log)
        header = {key: fields.pop(key) for key in _HEADER if key in fields}
        builder.picture(
            picture_id,
            file_name=name and folder + slash + name,
            width=width,
            height=height,
            split=self._splits.get(without_suffix(preview.name).casefold()),
            extra=extra.pack(NAME, (fields | {"header": header}) if header else fields),
            file=preview.where,
            picture=self._in_jpeg_images(folder, name),
        )

    def _in_jpeg_images(self, folder: str, name: str | None) -> PictureFile | None:
        """The original layout keeps the pictures in a folder beside Annotations, where no search by path looks."""
        if not name or base_name(folder).lower() != "annotations":
            return None
        found = self._beside.named(f"{folder_prefix(folder)}JPEGImages/{name}")
        return self._request.source.picture(found[0]) if found else None

    def _picture_name(self, stated: str | None, preview: FilePreview, log: Log) -> str | None:
        """labelImg pairs files by their names, so <filename> goes on naming a picture that was renamed since."""
        key = key_of(preview.name)
        if not stated or key_of(stated) == key or without_suffix(stated) == without_suffix(base_name(preview.name)):
            return stated if stated and is_picture(stated) else None
        namesake = next(iter(self._beside.named(stem(preview.name))), None) or self._pictures_at_hand.get(key)
        if namesake:
            cause = "<filename> names another picture than the label file's own name does, and the latter was taken"
            log.add("assumed-reading", Place(preview.where, detail=excerpt(stated)), cause=cause, cure="")
        return base_name(namesake) if namesake else stated

    @cached_property
    def _pictures_at_hand(self) -> dict[str, str]:
        named = (name for folder in self._request.images for name in pictures_in(folder))
        return {key_of(name): name for name in (*self._request.source.picture_names(), *named)}

    def _add_region(self, fields: dict[str, Any], place: Place, builder: Builder, log: Log) -> None:
        points = _take_outline(fields, place, log)
        name = _text(fields.pop("name", None))
        difficult = str(fields.pop("difficult", "")).strip().lower() in YES
        text = name
        if self._text_field != "name":
            text = _text(fields.pop(self._text_field or "", None))
            if name not in (None, *CLASS_NAMES):
                fields["class"] = name
        kept = {key: value for key, value in fields.items() if value and value != _USUAL.get(key)}
        ignore = difficult or name == DONT_CARE
        builder.region(points, text=text, ignore=ignore, extra=extra.pack(NAME, kept), line=place.line)


def _stated_name(fields: dict[str, Any]) -> str | None:
    """roLabelImg leaves the extension out of <filename>. <path> is a place on the labeller's disk, and is not kept."""
    name = relative_name((_text(fields.pop("filename", None)) or "").strip())
    in_path = base_name(relative_name((_text(fields.pop("path", None)) or "").strip()))
    named = (candidate for candidate in (name, in_path) if is_picture(candidate))
    return next(named, name or None)


def _size(size: Any) -> list[int | None]:
    if not isinstance(size, dict) or not _text(size.get("width")):
        return [None, None]
    sides = _numbers(size, "width", "height")
    if not all(0 <= side < 2**31 for side in sides):
        raise ValueError(f"{sides[0]:g} x {sides[1]:g} is not a size")
    return [round(side) or None for side in sides]


def _numbers(fields: Any, *tags: str) -> list[float]:
    numbers = []
    for tag in tags:
        text = fields.get(tag) if isinstance(fields, dict) else None
        if not isinstance(text, str):
            raise ValueError(f"there is not exactly one <{tag}>")
        try:
            numbers.append(float(text.replace(",", ".")))
        except ValueError:
            raise ValueError(f"<{tag}> is {excerpt(text)}, which is not a number") from None
    return numbers


def _take_outline(fields: dict[str, Any], place: Place, log: Log) -> list[float]:
    """The corners of an object, whose fields lose what said them."""
    upright = fields.pop("bndbox", None)
    rotated = fields.pop("robndbox", None)
    if fields.get("type") in ("bndbox", "robndbox"):
        del fields["type"]
    if rotated:
        return _rotated_corners(*_numbers(rotated, "cx", "cy", "w", "h", "angle"))
    if not upright:
        raise ValueError("the object has neither a <bndbox> nor a <robndbox>")
    left, top, right, bottom = _numbers(upright, "xmin", "ymin", "xmax", "ymax")
    if right < left or bottom < top:
        log.add("inverted-box", place, cure="Swap the two numbers.")
    (degrees,) = _numbers({"rotation": fields.pop("rotation", None) or "0"}, "rotation")  # as CVAT notes it
    return turned_box(left, top, right, bottom, math.radians(degrees))


def _rotated_corners(x: float, y: float, width: float, height: float, angle: float) -> list[float]:
    if not abs(angle) <= 2 * math.pi + 0.01:
        raise ValueError(f"the angle {angle:g} is too large for radians")
    # Angles are stored less half turns, so a slight tilt to the left is nearly pi, and would start at the bottom right.
    angle %= math.pi
    if angle > math.pi / 2:
        angle -= math.pi
    return turned(centred_box(x, y, width, height), angle, (x, y))


def _listed_splits(source: Source) -> dict[str, str]:
    """By the label file's name without extension, in lower case: the split that ImageSets/Main lists it in."""
    splits: dict[str, str] = {}
    if source.is_file:
        return splits
    for name in source.names:
        home, found, listed = name.casefold().rpartition("imagesets/main/")
        split = without_suffix(listed)
        if found and split in _IMAGE_SETS:
            splits |= {f"{home}annotations/{line.strip().casefold()}": split for line in source.lines(name)}
    return splits


VOC = Format(
    name=NAME,
    summary="Pascal VOC's XML, as labelImg and roLabelImg write it",
    verified="real labelImg and roLabelImg files",
    options=VocOptions,
    suffixes=(".xml",),
    frame="view",
    recognise=any_file(_fits, SPECIFIC_FIT),
    read=_read,
    write=voc_writer.write,
    holds=voc_writer.holds,
)
