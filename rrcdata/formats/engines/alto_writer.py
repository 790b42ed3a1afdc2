"""Writing ALTO 4.2, in pixels."""

from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Level
from rrcdata.formats.engines.pages import Found
from rrcdata.formats.engines.tree_writing import SCHEMA_LOCATION, Sheet, TreeWriter, leave_out, spelled_points
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.geometry.figures import bounds, box

TAGS: dict[Level, str] = {"paragraph": "TextBlock", "line": "TextLine", "word": "String", "char": "Glyph"}
_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-2.xsd"
_CONFIDENCES = {"word": "WC", "char": "GC"}
_FIELDS = {("line", "BASELINE"), ("word", "SUBS_CONTENT"), ("word", "SUBS_TYPE")}
_SUBSTITUTIONS = ("HypPart1", "HypPart2", "Abbreviation")


def _prepare(labels: Labels, log: Log) -> Labels:
    regions = labels.regions
    unfit = (regions.level == "char") & ~regions.text.where(lambda text: len(text) == 1)
    return leave_out(labels, unfit, "a character whose text is not exactly one code point", log)


def _reduce(found: Found) -> None:
    found.text = found.text or None
    if found.level not in _CONFIDENCES:
        found.text = None
        found.score = None
    found.others = {name: value for name, value in (found.others or {}).items() if (found.level, name) in _FIELDS}
    if found.others.get("SUBS_TYPE") not in _SUBSTITUTIONS:
        found.others.pop("SUBS_TYPE", None)


def _document(sheet: Sheet) -> xml.Element:
    root = xml.add(None, "alto", xmlns=_NAMESPACE, **{SCHEMA_LOCATION: f"{_NAMESPACE} {_SCHEMA}"})
    description = xml.add(root, "Description")
    xml.add(description, "MeasurementUnit", "pixel")
    xml.add(xml.add(description, "sourceImageInformation"), "fileName", sheet.file_name)
    size = {"WIDTH": sheet.width, "HEIGHT": sheet.height}
    page = xml.add(xml.add(root, "Layout"), "Page", ID="page_1", PHYSICAL_IMG_NR=1, **size)
    space = xml.add(page, "PrintSpace", HPOS=0, VPOS=0, **size)
    for paragraph in sheet.paragraphs:
        _add(space, paragraph, sheet)
    return root


def _add(parent: xml.Element, found: Found, sheet: Sheet) -> None:
    attributes: dict[str, object] = {"ID": sheet.new_id(found), **_position(found), **(found.others or {})}
    if found.level in _CONFIDENCES:
        attributes |= {"CONTENT": found.text or "", _CONFIDENCES[found.level]: found.score}
    element = xml.add(parent, TAGS[found.level or "word"], **attributes)
    if found.points and found.points != box(*bounds(found.points)):
        xml.add(xml.add(element, "Shape"), "Polygon", POINTS=spelled_points(found.points, " "))
    for position, child in enumerate(found.children):
        if position and child.level == "word":
            xml.add(element, "SP")
        _add(element, child, sheet)


def _position(found: Found) -> dict[str, float]:
    if not found.points:
        return {}
    left, top, right, bottom = bounds(found.points)
    return {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}


WRITER = TreeWriter(
    name="alto", suffix=".xml", document=_document, prepare=_prepare, reduce=_reduce, down_to_words=True, limits={}
)
