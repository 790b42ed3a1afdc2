"""ICDAR 2003 and 2005, and Street View Text: XML tag sets of rectangles, and lists of crops."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log
from rrcdata.core.ids import id_of
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.contract import SPECIFIC_FIT, Format, FormatOptions, Holds, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.json_files import known
from rrcdata.formats.parsing.marks import with_marks
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.pieces import pieces
from rrcdata.geometry.figures import box

_BOX = ("x", "y", "width", "height")
_SLANTS = ("offset", "rotation")  # what they mean is not documented, so the outline stays the plain rectangle


class Dialect(NamedTuple):
    """How the files of the two datasets differ."""

    name: str
    resolution_tag: str
    picture_tags: tuple[str, ...]  # that every picture has, even if they are empty
    usual_attributes: dict[str, str]  # of every rectangle
    segments_words: bool  # a rectangle with a text has a <segmentation>, even if that is empty


_IC03 = Dialect("ic03", "resolution", (), dict.fromkeys(_SLANTS, "0.0"), segments_words=True)
_SVT = Dialect("svt", "Resolution", ("address", "lex"), {}, segments_words=False)


class Rectangle(NamedTuple):
    bounds: list[float]
    text: str | None
    extra: str | None


def _fits(preview: FilePreview) -> bool:
    return preview.xml_root in ("tagset", "imagelist")


def _is_svt(preview: FilePreview) -> bool:
    return preview.xml_root == "tagset" and any(tag in preview.head for tag in ("<lex", "<Resolution", "<address"))


def _read(dialect: Dialect, request: ReadRequest[FormatOptions], log: Log) -> Reading:
    return each_document(request, (".xml",), _fits, lambda preview: _read_file(dialect, preview, log), log)


def _read_file(dialect: Dialect, preview: FilePreview, log: Log) -> Labels:
    builder = Builder()
    for image in xml.children(xml.parse(preview), "image"):
        with xml.reading(image, preview, log):
            if preview.xml_root == "imagelist":
                _read_crop(image, preview, builder)
            else:
                _read_scene(dialect, image, preview, builder, log)
    return with_marks(builder.build(), log)


def _read_crop(image: xml.Element, preview: FilePreview, builder: Builder) -> None:
    file_name = xml.attribute(image, "file")
    text = xml.attribute(image, "tag")
    builder.picture(id_of(file_name), file_name=file_name, kind="word", file=preview.where, line=image.sourceline)
    builder.region(text=text)


def _read_scene(dialect: Dialect, image: xml.Element, preview: FilePreview, builder: Builder, log: Log) -> None:
    file_name = (xml.child_text(image, "imageName") or "").strip()
    if not file_name:
        raise ValueError("<image> has no <imageName>")
    resolutions = xml.children(image, "resolution")
    kept = known(address=xml.child_text(image, "address"), lex=xml.child_text(image, "lex"))
    builder.picture(
        id_of(file_name),
        file_name=file_name,
        width=xml.size(resolutions[0], "x") if resolutions else None,
        height=xml.size(resolutions[0], "y") if resolutions else None,
        extra=extra.pack(dialect.name, kept),
        file=preview.where,
        line=image.sourceline,
    )
    for group in xml.children(image, "taggedRectangles"):
        for rectangle in xml.children(group, "taggedRectangle"):
            with xml.reading(rectangle, preview, log):
                _read_rectangle(dialect, rectangle, builder)


def _read_rectangle(dialect: Dialect, element: xml.Element, builder: Builder) -> None:
    x, y, width, height = (xml.number(element, key) for key in _BOX)
    kept: dict[str, Any] = {key: value for key, value in element.attrib.items() if _is_worth_keeping(element, key)}
    cuts = [(cut.text or "").strip() for group in xml.children(element, "segmentation") for cut in group]
    if cuts:
        kept["cuts"] = cuts
    builder.region(
        box(x, y, round(x + width, 9), round(y + height, 9)),
        text=xml.child_text(element, "tag"),
        extra=extra.pack(dialect.name, kept),
        line=element.sourceline,
    )


def _is_worth_keeping(element: xml.Element, attribute: str) -> bool:
    if attribute in _SLANTS:
        return xml.number(element, attribute) != 0
    return attribute.lower() not in _BOX


def _write(dialect: Dialect, batches: Spool, out: Output, options: FormatOptions) -> None:
    root = _image_list(batches) if batches.profile.of_words else _tag_set(dialect, batches)
    xml.write(root, out, out.main)


def _image_list(batches: Spool) -> xml.Element:
    root = xml.add(None, "imagelist")
    for batch in batches:
        for file_name, text in zip(batch.pictures.file_name[batch.owner], batch.regions.text, strict=True):
            xml.add(root, "image", file=file_name, tag=text)
    return root


def _tag_set(dialect: Dialect, batches: Spool) -> xml.Element:
    root = xml.add(None, "tagset")
    for piece in pieces(batches):
        pictures = piece.pictures
        regions = piece.regions
        groups = piece.grouped(list(map(Rectangle, regions.shapes.bounds().tolist(), regions.text, regions.extra)))
        for file_name, width, height, kept, group in zip(
            pictures.file_name, pictures.width, pictures.height, pictures.extra, groups, strict=True
        ):
            image = xml.add(root, "image")
            xml.add(image, "imageName", file_name)
            for tag in dialect.picture_tags:
                xml.add(image, tag, str(extra.unpack(dialect.name, kept).get(tag, "")) or None)
            if width and height:
                xml.add(image, dialect.resolution_tag, x=width, y=height)
            rectangles = xml.add(image, "taggedRectangles")
            for rectangle in group:
                _add_rectangle(dialect, rectangles, rectangle)
    return root


def _add_rectangle(dialect: Dialect, parent: xml.Element, rectangle: Rectangle) -> None:
    left, top, right, bottom = rectangle.bounds
    place = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    kept = extra.unpack(dialect.name, rectangle.extra)
    cuts = kept.pop("cuts", [])
    element = xml.add(parent, "taggedRectangle", **(place | dialect.usual_attributes | kept))
    if rectangle.text is not None:
        xml.add(element, "tag", rectangle.text)
    if cuts or (rectangle.text is not None and dialect.segments_words):
        segmentation = xml.add(element, "segmentation")
        for cut in cuts:
            xml.add(segmentation, "xOff", str(cut))


_SCENES = Holds(shape="rectangle", forbidden=xml.NOT_XML, ignore="no", size="optional", file_name="required")
_CROPS = replace(_SCENES, kinds=("word",), shape="none", text="required", size="no", empty=False)

IC03 = Format(
    name="ic03",
    summary="The XML of ICDAR 2003 and 2005, for scenes and for crops of words and characters",
    verified="released files",
    options=FormatOptions,
    suffixes=(".xml",),
    file="words.xml",
    frame="stored",
    recognise=any_file(_fits),
    read=partial(_read, _IC03),
    write=partial(_write, _IC03),
    holds=lambda profile, _: replace(_CROPS if profile.of_words else _SCENES, extra=("ic03",)),
)
SVT = replace(
    IC03,
    name="svt",
    summary="The XML of Street View Text, with a lexicon for each picture",
    file="labels.xml",
    recognise=any_file(_is_svt, SPECIFIC_FIT),
    read=partial(_read, _SVT),
    write=partial(_write, _SVT),
    holds=replace(_SCENES, extra=("svt",)),
)
