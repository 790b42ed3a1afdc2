"""Writing hOCR as XHTML that browsers also read rightly as HTML."""

import re
from collections import defaultdict

import numpy as np

from rrcdata.core.arrays import Mask
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.core.transcriptions import plain_number
from rrcdata.formats.engines.holders import upward_parents
from rrcdata.formats.engines.pages import Found
from rrcdata.formats.engines.tree_writing import Sheet, TreeWriter, leave_out, spelled_points
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.html_files import SPACES
from rrcdata.geometry.figures import bounds, box

_CLASSES = {"paragraph": "ocr_par", "line": "ocr_line", "word": "ocrx_word", "char": "ocrx_cinfo"}
_CAPABILITIES = " ".join(["ocr_page", *_CLASSES.values(), "ocrp_poly", "ocrp_wconf"])


def _prepare(labels: Labels, log: Log) -> Labels:
    names = labels.pictures.file_name
    cause = "hOCR cannot hold a file name with both a quote and a semicolon"
    labels.flag_pictures(log, "unsafe-path", names.contains('"') & names.contains(";"), cause=cause)
    unplaced = (labels.regions.level == "char") & (labels.regions.shapes.counts == 0)
    labels = leave_out(labels, unplaced, "a character without points", log)
    return leave_out(labels, _misspelling(labels), "characters that do not spell the text that they would replace", log)


def _misspelling(labels: Labels) -> Mask:
    """In hOCR a word's text is that of its characters. Where they differ, the word's is worth more."""
    parents = np.where(labels.regions.level == "char", upward_parents(labels), -1)
    texts = labels.regions.text.tolist()
    spellings = defaultdict(list)
    for parent, text in zip(parents.tolist(), texts, strict=True):
        if parent >= 0 and texts[parent]:
            spellings[parent].append((text or "").strip())
    wrong = [parent for parent, characters in spellings.items() if "".join(characters) != texts[parent].strip()]
    return np.isin(parents, wrong)


def _reduce(found: Found) -> None:
    found.text = None if found.children else re.sub(SPACES, " ", found.text or "").strip() or None
    found.others = None


def _document(sheet: Sheet) -> xml.Element:
    root = xml.add(None, "html", xmlns="http://www.w3.org/1999/xhtml")
    head = xml.add(root, "head")
    xml.add(head, "meta", **{"http-equiv": "Content-Type", "content": "text/html; charset=utf-8"})
    xml.add(head, "title", sheet.file_name)
    xml.add(head, "meta", name="ocr-system", content="rrcdata")
    xml.add(head, "meta", name="ocr-capabilities", content=_CAPABILITIES)
    size = f"; bbox 0 0 {sheet.width} {sheet.height}" if sheet.width and sheet.height else ""
    attributes = {"class": "ocr_page", "id": "page_1", "title": f'image "{sheet.file_name}"{size}; ppageno 0'}
    page = xml.add(xml.add(root, "body"), "div", None if sheet.paragraphs else "", **attributes)
    for paragraph in sheet.paragraphs:
        _add(page, paragraph, sheet)
    return root


def _add(parent: xml.Element, found: Found, sheet: Sheet) -> None:
    """An empty text keeps a word's characters together, and makes an end tag, without which HTML closes nothing."""
    is_indented = found.children and found.level != "word"
    attributes = {"class": _CLASSES[found.level or "word"], "id": sheet.new_id(found), "title": _title(found) or None}
    tag = "p" if found.level == "paragraph" else "span"
    element = xml.add(parent, tag, None if is_indented else found.text or "", **attributes)
    for child in found.children:
        _add(element, child, sheet)


def _title(found: Found) -> str:
    properties = []
    if found.points:
        corners = [max(side, 0) for side in bounds(found.points)]  # only a polygon may have negative numbers
        properties.append(f"{'x_bboxes' if found.level == 'char' else 'bbox'} {spelled_points(corners, ' ')}")
        if found.points != box(*corners):
            properties.append(f"poly {spelled_points(found.points, ' ')}")
    if found.score is not None:
        per_cent = plain_number(round(found.score * 100.0, 7))
        properties.append(f"{'x_wconf' if found.level == 'word' else 'x_conf'} {per_cent}")
    return "; ".join(properties)


WRITER = TreeWriter(
    name="hocr",
    suffix=".hocr",
    document=_document,
    prepare=_prepare,
    reduce=_reduce,
    down_to_words=True,
    limits={"integers": True},
    doctype="<!DOCTYPE html>",
)
