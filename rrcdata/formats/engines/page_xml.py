"""PAGE XML, of any year: what Aletheia, Transkribus, eScriptorium and OCR-D save."""

import math
from collections.abc import Iterator

from rrcdata.core.findings import Log
from rrcdata.core.labels import Level
from rrcdata.formats.engines.nested_xml import Walk, XmlEngine, count_elements, points, root_of, stated_number
from rrcdata.formats.engines.page_xml_writer import TAGS, WRITER
from rrcdata.formats.engines.pages import Found, Page, note_unread
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.preview import FilePreview

_LEVELS = {tag: level for level, tag in TAGS.items()}


def _pages(file: FilePreview, log: Log) -> Iterator[Page]:
    root = root_of(file, "PcGts")
    elements = root.findall("{*}Page")  # the schema allows one, but Tesseract writes one for each picture
    if not elements:
        raise ValueError("it has no <Page>")
    alternatives = sum(_is_alternative(reading) for reading in root.iter("{*}TextEquiv"))
    unread = count_elements(root, "TableRegion", "TextStyle") + alternatives
    note_unread(unread, "the structure of tables, styles and alternatives", file.where, log)

    walk = Walk(_level_of, _region, file, log)
    for element in elements:
        _put_in_reading_order(element)
        size = (stated_number(element, "imageWidth") or 0, stated_number(element, "imageHeight") or 0)
        yield Page(walk.regions_in(element), element.get("imageFilename"), size, line=element.sourceline)


def _is_alternative(reading: xml.Element) -> bool:
    return next(reading.itersiblings("{*}TextEquiv", preceding=True), None) is not None


def _put_in_reading_order(page: xml.Element) -> None:
    """This also lifts each paragraph out of what it lies in. Transkribus has a table's lines in cells of its own."""
    named = dict.fromkeys(name for order in page.findall("{*}ReadingOrder") for name in _references(order))
    ranks = {name: rank for rank, name in enumerate(named)}

    def rank(block: xml.Element) -> int:
        listed = block.getparent() if xml.local_name(block) == "TableCell" else block
        return ranks.get(listed.get("id"), len(ranks))

    page.extend(sorted(page.iter("{*}TextRegion", "{*}TableCell"), key=rank))


def _references(group: xml.Element) -> Iterator[str]:
    if name := group.get("regionRef"):
        yield name
    for member in sorted(group.iterchildren("*"), key=_index):
        yield from _references(member)


def _index(element: xml.Element) -> float:
    index = stated_number(element, "index")
    return math.inf if index is None else index


def _level_of(element: xml.Element) -> Level | None:
    return _LEVELS.get(xml.local_name(element))


def _region(element: xml.Element, level: Level) -> Found:
    found = Found(level)
    coords = element.find("{*}Coords")
    if coords is not None:
        found.points = _points(coords)
    reading = min(element.iterchildren("{*}TextEquiv"), key=_index, default=None)
    if reading is not None:
        found.text = reading.findtext("{*}Unicode")
        found.score = stated_number(reading, "conf")
    elif coords is not None:
        found.score = stated_number(coords, "conf")
    baseline = element.find("{*}Baseline")
    if baseline is not None and baseline.get("points"):
        found.others = {"Baseline": baseline.get("points")}
    return found


def _points(coords: xml.Element) -> list[float]:
    """Before 2013, each point was an element."""
    listed = (xml.number(point, axis) for point in coords.iterchildren("{*}Point") for axis in "xy")
    return points(coords.get("points"), "points") or list(listed)


PAGE = XmlEngine(
    name="page", suffixes=(".xml", ".page"), fits=lambda file: file.xml_root == "pcgts", pages=_pages, labels_too=True
).format(
    summary="PAGE, the XML of Transkribus, OCR-D and Tesseract",
    verified="files from Tesseract, OCR-D and Transkribus, and PAGE's schema of 2019",
    write=WRITER.write,
    holds=WRITER.holds,
    frame="stored",
)
