"""ALTO, of any version: what libraries keep, and what ABBYY, Tesseract, Kraken and Transkribus export."""

from collections.abc import Iterator
from functools import partial

from rrcdata.core.findings import Log, excerpt
from rrcdata.core.labels import Level
from rrcdata.formats.engines.alto_writer import TAGS, WRITER
from rrcdata.formats.engines.nested_xml import (
    Walk,
    XmlEngine,
    count_elements,
    is_tesseract,
    points,
    root_of,
    stated_number,
)
from rrcdata.formats.engines.pages import Found, Page, note_unread, without_blanks
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import sized_box

_LEVELS = {tag: level for level, tag in TAGS.items()}
_UNITS = ("pixel", "mm10", "inch1200")
_REJOINED = ("SUBS_TYPE", "SUBS_CONTENT")  # the whole of a word that the line's end divides


def _pages(file: FilePreview, log: Log) -> Iterator[Page]:
    root = root_of(file, "alto")
    unit = root.findtext("{*}Description/{*}MeasurementUnit", "").strip().lower() or "pixel"
    if unit not in _UNITS:
        raise ValueError(f"its MeasurementUnit is {excerpt(unit)}, and none of {', '.join(_UNITS)}")
    elements = list(root.iter("{*}Page"))
    if not elements:
        raise ValueError("it has no <Page>")
    name = root.findtext("{*}Description/{*}sourceImageInformation/{*}fileName", "").strip()
    has_blanks = any(is_tesseract(software.text) for software in root.iter("{*}softwareName"))
    unread = count_elements(root, "TextStyle", "ParagraphStyle", "ALTERNATIVE", "Variant")
    note_unread(unread, "styles and alternatives", file.where, log)

    kept = (*_REJOINED, "BASELINE") if unit == "pixel" else _REJOINED
    walk = Walk(_level_of, partial(_region, kept=kept), file, log)
    for element in elements:
        page = Page(walk.regions_in(element), name, line=element.sourceline)
        size = (stated_number(element, "WIDTH") or 0, stated_number(element, "HEIGHT") or 0)
        if unit == "pixel":
            page.size = size
        else:
            page.extent = size
        yield without_blanks(page, file.where, log) if has_blanks else page


def _level_of(element: xml.Element) -> Level | None:
    return _LEVELS.get(xml.local_name(element))


def _region(element: xml.Element, level: Level, kept: tuple[str, ...]) -> Found:
    text = element.get("CONTENT", "").strip()
    if level == "word" and _is_hyphenated(element) and not text.endswith("-"):
        text += "-"
    score = stated_number(element, "GC" if level == "char" else "WC")
    others = {name: value for name in kept if (value := element.get(name))}
    return Found(level, _outline(element), text or None, score, others=others)


def _is_hyphenated(word: xml.Element) -> bool:
    following = next(word.itersiblings("{*}String", "{*}HYP"), None)
    return following is not None and xml.local_name(following) == "HYP"


def _outline(element: xml.Element) -> list[float]:
    polygon = element.find("{*}Shape/{*}Polygon") if len(element) else None
    if polygon is not None and (outline := points(polygon.get("POINTS"), "POINTS")):
        return outline
    left, top, width, height = (stated_number(element, name) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    if left is None or top is None or width is None or height is None:
        return []
    return sized_box(left, top, width, height)


ALTO = XmlEngine(
    name="alto", suffixes=(".xml", ".alto"), fits=lambda file: file.xml_root == "alto", pages=_pages, labels_too=True
).format(
    summary="ALTO, the XML of libraries and of OCR engines such as ABBYY and Tesseract",
    verified="files from Tesseract, ABBYY and libraries' collections, and the schema of ALTO 4.2",
    write=WRITER.write,
    holds=WRITER.holds,
    frame="stored",
)
