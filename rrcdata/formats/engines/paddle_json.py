"""The JSON files in which PaddleOCR saves its results."""

import re
from typing import Any

import msgspec

from rrcdata.core.findings import Log, Place
from rrcdata.core.straightening import STRAIGHTENED, warn_of_straightening
from rrcdata.formats.engines.naming import names_nothing, page_name
from rrcdata.formats.engines.nested_json import POINT, Item, document, first_of, number, one_each, points, text
from rrcdata.formats.engines.pages import Found, Page, note_unread
from rrcdata.formats.parsing.failures import failure_of, refuse_failure
from rrcdata.formats.parsing.json_files import known
from rrcdata.formats.parsing.preview import FilePreview

_MARKS = ("rec_polys", "rec_boxes", "dt_polys", "rec_score")
_EARLY_NAMES = {"rec_polys": "dt_polys", "rec_texts": "rec_text", "rec_scores": "rec_score"}
_WRAPPERS = ("res", "overall_ocr_res")
_UNREAD = ("table_res_list", "formula_res_list", "seal_res_list")
_PAIRS = re.compile(rf'\s*(?:\[\s*(?:null\s*,\s*)*)?\[\s*\[\s*\[(?:\s*+{POINT}\s*+,?)++\s*\]\s*,\s*\[\s*"')


class _Preprocessing(msgspec.Struct):
    angle: float | None = None
    model_settings: dict[str, Any] = {}


class _Result(msgspec.Struct):
    input_path: str | None = None
    page_index: int | None = None
    doc_preprocessor_res: _Preprocessing | None = None
    dt_polys: list[Any] = []
    dt_scores: list[Any] | None = None
    rec_texts: list[Any] | None = None


def is_json_result(preview: FilePreview) -> bool:
    if not preview.is_json:
        return False
    file = preview.json
    if file.is_list:
        marked = any(f'"{key}"' in preview.head for key in _MARKS)
        return _is_result(_unwrapped(file.sample())) if marked else _PAIRS.match(preview.head) is not None
    wrapped = {key: file.sample(file.keys[key]) for key in _WRAPPERS if key in file.keys}
    return _is_result(_unwrapped(wrapped) if wrapped else file.keys)


def _is_result(values: Item) -> bool:
    return any(key in values for key in _MARKS)


def _unwrapped(values: Item) -> Item:
    """A larger pipeline has the result inside its own, and names the picture outside it."""
    for key in _WRAPPERS:
        if isinstance(values.get(key), dict):
            values = values | {name: value for name, value in values[key].items() if value is not None}
    return values


def json_pages(file: FilePreview, log: Log) -> list[Page]:
    whole = document(file)
    listed = whole if isinstance(whole, list) else [whole]
    if all(isinstance(item, dict) for item in listed):
        return [_page(_unwrapped(item), file.where, log) for item in listed]
    return _pages_of_pairs(listed)


def _page(values: Item, where: str, log: Log) -> Page:
    refuse_failure(failure_of(values), where)
    if not _is_result(values):
        raise ValueError(f"it has none of {', '.join(_MARKS)}")
    if isinstance(values.get("rec_text"), list):  # early PaddleX, which has a text for every outline
        values = values | {key: values.get(early) for key, early in _EARLY_NAMES.items()}
    result = msgspec.convert(values, _Result, strict=False)
    name = result.input_path
    if name and result.page_index is not None and not names_nothing(name):
        name = page_name(name, result.page_index + 1)
    if "rec_score" in values and result.rec_texts is None:  # the recogniser alone, on a crop
        return Page([Found(None, (), text(values.get("rec_text")), number(values["rec_score"]))], name, kind="word")

    found = _detected(result, values) if result.rec_texts is None else _recognised(result, result.rec_texts, values)
    unread = sum(len(values[key]) for key in _UNREAD if isinstance(values.get(key), list))
    note_unread(unread, "tables, formulas and seals", where, log)
    before = result.doc_preprocessor_res or _Preprocessing()
    if (before.angle or 0) > 0 or before.model_settings.get("use_doc_unwarping"):
        warn_of_straightening(Place(where), log, "paddle-result")
        return Page(found, name, others={STRAIGHTENED: True})
    return Page(found, name)


def _detected(result: _Result, values: Item) -> list[Found]:
    outlines = result.dt_polys or _recognised_outlines(values)
    scores = one_each(result.dt_scores or None, "dt_scores", len(outlines))
    return [
        Found("line", points(outline), None, number(score)) for outline, score in zip(outlines, scores, strict=True)
    ]


def _recognised_outlines(values: Item) -> list[Any]:
    """Never dt_polys, which also holds the outlines whose texts were dropped for a low score."""
    return msgspec.convert(first_of(values, ("rec_polys", "rec_boxes")) or [], list[Any])


def _recognised(result: _Result, texts: list[Any], values: Item) -> list[Found]:
    count = len(texts)
    outlines = map(points, one_each(_recognised_outlines(values), "rec_polys or rec_boxes", count))
    scores = one_each(values.get("rec_scores"), "rec_scores", count)
    words = one_each(values.get("text_word"), "text_word", count)
    boxes = one_each(values.get("text_word_boxes"), "text_word_boxes", count)
    # Found by the outline, since the detector's lists differ from the others in length and in order.
    detected = dict(zip(map(tuple, map(points, result.dt_polys)), result.dt_scores or (), strict=False))
    return [
        Found("line", outline, text(own), number(score), inner, known(dt_score=detected.get(tuple(outline))))
        for outline, own, score, inner in zip(outlines, texts, scores, map(_words, words, boxes), strict=True)
    ]


def _words(texts: Any, boxes: Any) -> list[Found]:
    if texts is None or boxes is None:
        return []
    words = list(map(text, msgspec.convert(texts, list[Any])))
    pairs = zip(words, one_each(boxes, "a line's text_word_boxes", len(words)), strict=True)
    return [Found("word", points(corners), word) for word, corners in pairs if word and word.strip()]  # not the gaps


def _pages_of_pairs(listed: list[Any]) -> list[Page]:
    """The Python result of version 2: `[points, [text, score]]` for each line, perhaps in a list for each page."""
    pair = tuple[list[tuple[float, float]], tuple[Any, Any]]
    try:
        pages = [msgspec.convert(listed, list[pair])]
    except msgspec.ValidationError:
        pages = [page or [] for page in msgspec.convert(listed, list[list[pair] | None])]
    return [
        Page([Found("line", points(outline), text(own), number(score)) for outline, (own, score) in page])
        for page in pages
    ]
