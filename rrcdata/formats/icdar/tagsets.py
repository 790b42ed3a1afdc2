"""ICDAR 2003 and 2005, and Street View Text: XML tag sets of rectangles, and lists of crops."""

from dataclasses import replace
from functools import partial
from typing import Any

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
from rrcdata.geometry.figures import box

_BOX = ("x", "y", "width", "height")
_SLANTS = ("offset", "rotation")  # what they mean is not documented, so the outline stays the plain rectangle


def _fits(preview: FilePreview) -> bool:
    return preview.xml_root in ("tagset", "imagelist")


def _is_svt(preview: FilePreview) -> bool:
    return preview.xml_root == "tagset" and any(tag in preview.head for tag in ("<lex", "<Resolution", "<address"))


def _read_file(name: str, preview: FilePreview, log: Log) -> Labels:
    root, builder = xml.parse(preview), Builder()
    for image in xml.children(root, "image"):
        with xml.reading(image, preview, log):
            origin = {"file": preview.where, "line": image.sourceline}
            if preview.xml_root == "imagelist":
                file_name, text = xml.attribute(image, "file"), xml.attribute(image, "tag")
                builder.picture(id_of(file_name), file_name=file_name, kind="word", **origin)
                builder.region(text=text)
                continue
            file_name = (xml.child_text(image, "imageName") or "").strip()
            if not file_name:
                raise ValueError("<image> has no <imageName>")
            size = [xml.size(element, axis) for element in xml.children(image, "resolution") for axis in "xy"] or [0, 0]
            kept = extra.pack(name, known(address=xml.child_text(image, "address"), lex=xml.child_text(image, "lex")))
            builder.picture(id_of(file_name), file_name=file_name, width=size[0], height=size[1], extra=kept, **origin)
            for group in xml.children(image, "taggedRectangles"):
                for rectangle in xml.children(group, "taggedRectangle"):
                    with xml.reading(rectangle, preview, log):
                        _read_rectangle(name, rectangle, builder)
    return with_marks(builder.build(), log)


def _read_rectangle(name: str, element: xml.Element, builder: Builder) -> None:
    x, y, width, height = (xml.number(element, key) for key in _BOX)
    kept: dict[str, Any] = {
        key: value
        for key, value in element.attrib.items()
        if key.lower() not in _BOX and not (key in _SLANTS and xml.number(element, key) == 0)
    }
    if cuts := [(cut.text or "").strip() for group in xml.children(element, "segmentation") for cut in group]:
        kept["cuts"] = cuts
    points = box(x, y, round(x + width, 9), round(y + height, 9))
    builder.region(points, text=xml.child_text(element, "tag"), extra=extra.pack(name, kept), line=element.sourceline)


def _read(name: str, request: ReadRequest[FormatOptions], log: Log) -> Reading:
    return each_document(request, (".xml",), _fits, lambda preview: _read_file(name, preview, log), log)


def _write(name: str, batches: Spool, out: Output, options: FormatOptions) -> None:
    labels = batches.whole()
    pictures, regions = labels.pictures, labels.regions
    if (pictures.kind == "word").any():
        root = xml.add(None, "imagelist")
        for picture, text in zip(labels.owner, regions.text, strict=True):
            xml.add(root, "image", file=pictures.file_name[picture], tag=text)
        xml.write(root, out, out.main)
        return
    root = xml.add(None, "tagset")
    rows = labels.grouped(list(zip(regions.shapes.bounds().tolist(), regions.text, regions.extra, strict=True)))
    for i, group in enumerate(rows):
        image = xml.add(root, "image")
        xml.add(image, "imageName", pictures.file_name[i])
        for tag, value in ({"address": "", "lex": ""} if name == "svt" else {}).items():
            xml.add(image, tag, str(extra.unpack(name, pictures.extra[i]).get(tag, value)) or None)
        if pictures.width[i] and pictures.height[i]:
            xml.add(image, "Resolution" if name == "svt" else "resolution", x=pictures.width[i], y=pictures.height[i])
        rectangles = xml.add(image, "taggedRectangles")
        for (left, top, right, bottom), text, kept in group:
            own = (dict.fromkeys(_SLANTS, "0.0") if name == "ic03" else {}) | extra.unpack(name, kept)
            cuts = own.pop("cuts", [])
            element = xml.add(
                rectangles,
                "taggedRectangle",
                **dict(zip(_BOX, (left, top, right - left, bottom - top), strict=True)) | own,
            )
            if text is not None:
                xml.add(element, "tag", text)
            if cuts or (text is not None and name == "ic03"):
                segmentation = xml.add(element, "segmentation")
                for cut in cuts:
                    xml.add(segmentation, "xOff", str(cut))
    xml.write(root, out, out.main)


_SCENES = Holds(shape="rectangle", forbidden=xml.NOT_XML, ignore="no", size="optional", file_name="required")
_CROPS = replace(_SCENES, kinds=("word",), shape="none", text="required", size="no", empty=False)

IC03 = Format(
    name="ic03",
    summary="ICDAR 2003 and 2005 XML: scenes, words and characters",
    verified="released files",
    options=FormatOptions,
    suffixes=(".xml",),
    file="words.xml",
    frame="stored",
    recognise=any_file(_fits),
    read=partial(_read, "ic03"),
    write=partial(_write, "ic03"),
    holds=lambda profile, _: replace(_CROPS if profile.of_words else _SCENES, extra=("ic03",)),
)
SVT = replace(
    IC03,
    name="svt",
    summary="Street View Text XML, with a lexicon for each picture",
    file="labels.xml",
    recognise=any_file(_is_svt, SPECIFIC_FIT),
    read=partial(_read, "svt"),
    write=partial(_write, "svt"),
    holds=replace(_SCENES, extra=("svt",)),
)
