"""hOCR: HTML whose classes say what an element is, and whose titles say where it lies."""

import re
from collections.abc import Iterator

from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.labels import Level
from rrcdata.formats.engines.hocr_writer import WRITER
from rrcdata.formats.engines.nested_xml import Walk, XmlEngine, is_tesseract, numbers, points
from rrcdata.formats.engines.pages import Found, Page, note_unread, without_blanks
from rrcdata.formats.parsing import html_files
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import box

_WORDS = frozenset({"ocrx_word", "ocr_word"})
_LINES = frozenset({"ocr_line", "ocrx_line", "ocr_caption", "ocr_header", "ocr_footer", "ocr_textfloat"})
_PARAGRAPHS = frozenset({"ocr_par"})
_PROPERTY = re.compile(r'(\w+)((?:"[^"]*+"|[^;])*+)')


def _fits(file: FilePreview) -> bool:
    return file.name.lower().endswith(".hocr") or html_files.has_hocr_mark(file.head)


def _pages(file: FilePreview, log: Log) -> Iterator[Page]:
    root = html_files.parse(file)
    note_unread(_remove_alternatives(root), "alternatives", file.where, log)
    elements = [element for element in root.iter("*") if "ocr_page" in _classes(element)]
    if not elements:
        raise ValueError("no element has the class ocr_page")
    for element in elements:
        if any("ocr_page" in _classes(outer) for outer in element.iterancestors()):
            raise ValueError(f"the page at line {element.sourceline} lies in another, whose end tag is missing")
    metas = root.iter("{*}meta")
    has_blanks = any(is_tesseract(meta.get("content")) for meta in metas if meta.get("name") == "ocr-system")

    walk = Walk(_level_of, _region, file, log)
    for element in elements:
        properties = _properties(element)
        name = properties.get("image", "").removeprefix('"').removesuffix('"')
        page = Page(walk.regions_in(element), name, _size(properties), line=element.sourceline)
        if loose := _loose_text(element):
            cause = "text that lies in no paragraph, line or word was not read"
            log.add("lost-text", Place(file.where, element.sourceline, detail=excerpt(loose)), cause=cause, cure="")
        yield without_blanks(page, file.where, log) if has_blanks else page


def _remove_alternatives(root: xml.Element) -> int:
    """Rejected readings, and the recogniser's choices for a character. Returns how many there were."""
    rejected = [element for element in root.iterdescendants("*") if _is_alternative(element)]
    for element in rejected:
        element.clear(keep_tail=True)
    return len(rejected)


def _is_alternative(element: xml.Element) -> bool:
    if "ocrx_cinfo" in _classes(element):
        return "x_bboxes" not in element.get("title", "")
    return xml.local_name(element) == "del"


def _classes(element: xml.Element) -> list[str]:
    return str(element.get("class", "")).split()


def _properties(element: xml.Element) -> dict[str, str]:
    return {name: value.strip() for name, value in _PROPERTY.findall(element.get("title", ""))}


def _size(properties: dict[str, str]) -> tuple[float, float] | None:
    """A box that starts elsewhere is only the part of the picture that was read."""
    corners = _box(properties.get("bbox", ""))
    return (corners[4], corners[5]) if corners[:2] == [0, 0] else None


def _level_of(element: xml.Element) -> Level | None:
    classes = _classes(element)
    if "ocrx_cinfo" in classes:
        return "char"
    if not _WORDS.isdisjoint(classes):
        return "word" if _is_word(element) else None
    if not _LINES.isdisjoint(classes) and not _holds(element, _LINES | _PARAGRAPHS):
        return "line"
    if not _PARAGRAPHS.isdisjoint(classes) and not _holds(element, _PARAGRAPHS):
        return "paragraph"
    return None


def _is_word(element: xml.Element) -> bool:
    """Tesseract 3 has each word twice, and the inner one has no box."""
    return "bbox" in element.get("title", "") or _WORDS.isdisjoint(_classes(element.getparent()))


def _holds(element: xml.Element, classes: frozenset[str]) -> bool:
    return any(not classes.isdisjoint(_classes(inner)) for inner in element.iterdescendants("*"))


def _region(element: xml.Element, level: Level) -> Found:
    properties = _properties(element)
    outline = points(properties.get("poly"), "poly") or _box(properties.get("x_bboxes" if level == "char" else "bbox"))
    scores = numbers(properties.get("x_wconf") or properties.get("x_conf", "").replace(",", "."), "the confidence")
    return Found(level, outline, _own_text(element, level), round(scores[0] / 100, 12) if scores else None)


def _box(text: str | None) -> list[float]:
    corners = numbers(text or "", "the box")
    if corners and len(corners) != 4:
        raise ValueError(f"the box {excerpt(text or '')} is not four numbers")
    return corners and box(*corners)


def _own_text(element: xml.Element, level: Level) -> str | None:
    """None if it is all in the regions inside, since the indentation between those is no text."""
    if len(element) and level == "word":
        inner = set(map(_level_of, element.iterdescendants("*")))
        if "word" in inner:
            raise ValueError("another word lies in this one, whose end tag is missing")
        if "char" in inner:
            return None
    return html_files.shown_text(element) if _loose_text(element) else None


def _loose_text(element: xml.Element) -> str:
    """What an element holds outside the regions in it."""
    parts = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str) and not _level_of(child):
            parts.append(_loose_text(child))
        parts.append(child.tail or "")
    return " ".join(parts).strip()


HOCR = XmlEngine(
    name="hocr", suffixes=(".hocr", *html_files.SUFFIXES, ".xml"), fits=_fits, pages=_pages, labels_too=True
).format(
    summary="hOCR, the HTML that Tesseract and other OCR engines write",
    verified="files from Tesseract, OCRopus, Cuneiform and libraries' collections",
    write=WRITER.write,
    holds=WRITER.holds,
    frame="stored",
)
