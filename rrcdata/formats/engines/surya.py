"""Surya's `results.json`: the pages of each picture, under its name."""

import html
import re
from collections.abc import Iterator
from typing import Any

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.formats.engines.nested_json import Item, Keys, document, first_item, items, points, top_keys, whole_number
from rrcdata.formats.engines.pages import Found, Page
from rrcdata.formats.engines.reading import Engine
from rrcdata.formats.parsing.preview import FilePreview

_MARK = "image_bbox"
_KEYS = Keys(outline=("polygon", "bbox"), text=("text", "html"))
_STYLE = re.compile(r"<math(?:\s[^<>]*)?>|</math>|</?(?:b|i|u|sub|sup|mark)>")  # any other < is text
_BREAK = re.compile(r"</?br ?/?>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_BLOCK_TAG = re.compile(r"</?(?:br|p|div|h[1-6]|li|t[rdh])\b[^<>]*>")


def _fits(file: FilePreview) -> bool:
    if not any(f'"{key}"' in file.head for key in (_MARK, "text_lines", "polygon")):
        return False
    top = top_keys(file)
    return _MARK in top or (bool(top) and _MARK in first_item(file, next(iter(top))))


def _pages(file: FilePreview, log: Log) -> Iterator[Page]:
    if file.json.is_list or _MARK in file.json.keys or not file.json.is_valid:  # as its Python calls return them
        yield from (_page(page, None, file) for page in items(document(file), "the file"))
        return
    for name, raw in file.json.members:  # one at a time, since the characters make the file long
        yield from (_page(page, name, file) for page in items(file.json.decode(raw, Any, name), name))


def _page(page: Item, name: str | None, file: FilePreview) -> Page:
    corners = points(page.get(_MARK))
    if len(corners) != 8:
        raise ValueError(f"a page has no {_MARK}")
    position = whole_number(page.get("page"))
    return Page(_regions(page, file), name, size=(corners[4], corners[5]), number=position)


def _regions(page: Item, file: FilePreview) -> list[Found]:
    if "text_lines" in page:
        return list(map(_line, items(page["text_lines"], "text_lines")))
    if "blocks" in page:
        return [_block(block) for block in items(page["blocks"], "blocks") if not block.get("skipped")]
    boxes = items(page.get("bboxes"), "bboxes")
    if "bboxes" not in page or any("label" in box for box in boxes):
        cause = "this is Surya's analysis of a layout or a table, which has no lines of text"
        raise refusal("bad-file", Place(file.where), cause=cause, cure="Name the results of surya_ocr or surya_detect.")
    return [_KEYS.region(box, "line") for box in boxes]


def _line(line: Item) -> Found:
    words = [_KEYS.region(word, "word") for word in items(line.get("words"), "words") if word.get("bbox_valid", True)]
    found = _KEYS.region(line, "line", words)
    for region in (found, *words):
        region.text = region.text and _without_styles(region.text)
    return found


def _without_styles(text: str) -> str:
    parts = map(str.strip, _BREAK.split(_STYLE.sub("", text)))
    return " ".join(filter(None, parts))


def _block(block: Item) -> Found:
    found = _KEYS.region(block, "paragraph")
    if found.text:
        parts = (html.unescape(_TAG.sub("", part)).strip() for part in _BLOCK_TAG.split(found.text))
        found.text = "\n".join(filter(None, parts))
    return found


SURYA = Engine(name="surya", suffixes=(".json",), fits=_fits, pages=_pages).format(
    summary="Surya's results, in one file for all the pictures",
    verified="files that Surya wrote; for words, blocks and the tags in texts, only its source code",
    nearest="page",
)
