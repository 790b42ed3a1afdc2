"""Writing PAGE XML of 2019."""

import re

import numpy as np

from rrcdata.core.findings import Log
from rrcdata.core.hierarchy import placed_by_contents
from rrcdata.core.labels import Labels, Level
from rrcdata.formats.engines.pages import Found
from rrcdata.formats.engines.tree_writing import SCHEMA_LOCATION, Sheet, TreeWriter, leave_out, spelled_points
from rrcdata.formats.parsing import xml_files as xml

TAGS: dict[Level, str] = {"paragraph": "TextRegion", "line": "TextLine", "word": "Word", "char": "Glyph"}
_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_DATE = "1970-01-01T00:00:00Z"  # so that the same labels give the same bytes
_POINTS = re.compile(r"(?:[0-9]+,[0-9]+ )+[0-9]+,[0-9]+")


def _prepare(labels: Labels, log: Log) -> Labels:
    bare = placed_by_contents(labels)
    if bare.any():
        from rrcdata.geometry.enclosing import with_enclosing_outlines  # on use, since it loads Shapely

        labels.flag_regions(log, "filled-in", bare, cause="it has no points, so it was drawn round its words", cure="")
        labels = with_enclosing_outlines(labels, bare)
    labels = leave_out(labels, labels.regions.shapes.counts == 0, "without points", log)
    shapes = labels.regions.shapes
    cause = "the format has no negative numbers, so points were moved to the picture's edge"
    labels.flag_regions(log, "lost-shape", shapes.any_point(shapes.xy < 0), cause=cause)
    return labels.with_regions(shapes=shapes.moved(np.rint(shapes.xy).clip(0) + 0.0))


def _reduce(found: Found) -> None:
    baseline = (found.others or {}).get("Baseline")
    is_valid = found.level == "line" and _POINTS.fullmatch(str(baseline))
    found.others = {"Baseline": baseline} if is_valid else None


def _document(sheet: Sheet) -> xml.Element:
    root = xml.add(None, "PcGts", xmlns=_NAMESPACE, **{SCHEMA_LOCATION: f"{_NAMESPACE} {_NAMESPACE}/pagecontent.xsd"})
    metadata = xml.add(root, "Metadata")
    xml.add(metadata, "Creator", "rrcdata")
    xml.add(metadata, "Created", _DATE)
    xml.add(metadata, "LastChange", _DATE)
    page = xml.add(root, "Page", imageFilename=sheet.file_name, imageWidth=sheet.width, imageHeight=sheet.height)
    if sheet.paragraphs:  # a group may not be empty
        order = xml.add(xml.add(page, "ReadingOrder"), "OrderedGroup", id="order")
        for index, paragraph in enumerate(sheet.paragraphs):
            xml.add(order, "RegionRefIndexed", index=index, regionRef=_add(page, paragraph, sheet).get("id"))
    return root


def _add(parent: xml.Element, found: Found, sheet: Sheet) -> xml.Element:
    element = xml.add(parent, TAGS[found.level or "word"], id=sheet.new_id(found))
    xml.add(
        element, "Coords", points=spelled_points(found.points, ","), conf=found.score if found.text is None else None
    )
    if found.others:
        xml.add(element, "Baseline", points=found.others["Baseline"])
    for child in found.children:
        _add(element, child, sheet)
    if found.text is not None:
        xml.add(xml.add(element, "TextEquiv", conf=found.score), "Unicode", found.text)
    return element


WRITER = TreeWriter(
    name="page",
    suffix=".xml",
    document=_document,
    prepare=_prepare,
    reduce=_reduce,
    down_to_words=False,
    limits={"integers": True, "size": "required"},
)
