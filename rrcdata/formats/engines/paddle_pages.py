"""The files in which PaddleOCR saves its results, each as a series of pages."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from rrcdata.core.findings import Log, Place, excerpt, refusal
from rrcdata.formats.parsing.json_files import Text, known, transcription
from rrcdata.formats.parsing.line_lists import DataLines
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import bad_line, spreadsheet_cells
from rrcdata.geometry.figures import box

Outline = list[tuple[float, float]]
Box = tuple[float, float, float, float]
_MARKS = ("rec_polys", "rec_boxes", "dt_polys")
_WRAPPERS = ("res", "overall_ocr_res")
_UNREAD = ("table_res_list", "formula_res_list", "seal_res_list")
_LIST_START = re.compile(r'([\t,; ])"?\[\s*+[\[{\]]')
_POINT = r"\[\s*-?[\d.]+\s*,\s*-?[\d.]+\s*\]"
_BARE_OUTLINES = re.compile(rf"\[\s*\[\s*{_POINT}")
_PAIRS = re.compile(rf'\s*(?:\[\s*(?:null\s*,\s*)*)?\[\s*\[\s*\[(?:\s*+{_POINT}\s*+,?)++\s*\]\s*,\s*\[\s*"')


class Found(NamedTuple):
    """A line of text, or a word of one."""

    points: list[float]
    text: str | None = None
    score: float | None = None
    words: tuple["Found", ...] = ()
    others: dict[str, Any] | None = None


class Page(NamedTuple):
    name: str | None
    found: list[Found]
    position: int | None = None  # within a PDF
    straightened: bool = False
    unread: int = 0  # tables, formulas and seals
    line: int | None = None


class _Preprocessing(msgspec.Struct):
    angle: float | None = None
    model_settings: dict[str, Any] = {}


class _Result(msgspec.Struct):
    input_path: str | None = None
    page_index: int | None = None
    doc_preprocessor_res: _Preprocessing | None = None
    dt_polys: list[Outline] = []
    dt_scores: list[float | None] | None = None
    rec_texts: list[Text] | None = None
    rec_scores: list[float | None] | None = None
    rec_polys: list[Outline] | None = None
    rec_boxes: list[Box] | None = None
    text_word: list[list[Text]] | None = None
    text_word_boxes: list[list[Box]] | None = None


class _Item(msgspec.Struct):
    points: Outline
    transcription: Text = None
    score: float | None = None


def is_json_result(preview: FilePreview) -> bool:
    if not preview.is_json:
        return False
    file = preview.json
    if file.is_list:
        marked = any(f'"{key}"' in preview.head for key in _MARKS)
        return _is_result(_unwrapped(file.sample())) if marked else _PAIRS.match(preview.head) is not None
    wrapped = {key: file.sample(file.keys[key]) for key in _WRAPPERS if key in file.keys}
    return _is_result(_unwrapped(wrapped) if wrapped else file.keys)


def _is_result(values: dict[str, Any]) -> bool:
    return any(key in values for key in _MARKS)


def _unwrapped(values: dict[str, Any]) -> dict[str, Any]:
    """A larger pipeline has the result inside its own, and names the picture outside it."""
    for key in _WRAPPERS:
        if isinstance(values.get(key), dict):
            values = values | {name: value for name, value in values[key].items() if value is not None}
    return values


def is_nothing(preview: FilePreview) -> bool:
    """What the Python result of version 2 is for a picture without text."""
    return "".join(preview.head.split()) in ("[]", "null", "[null]", "[[]]")


def json_pages(preview: FilePreview) -> list[Page]:
    file = preview.json
    if is_nothing(preview):
        return [Page(None, [])]
    file.check()
    document = file.decode(msgspec.Raw(file.data), Any, "the file")
    items = document if isinstance(document, list) else [document]
    try:
        if all(isinstance(item, dict) for item in items):
            return [_page(_unwrapped(item)) for item in items]
        return _pages_of_pairs(items)
    except ValueError as error:
        cause = "the file is not a result of PaddleOCR"
        raise refusal("bad-file", Place(preview.where, detail=str(error)), cause=cause) from None


def _page(values: dict[str, Any]) -> Page:
    if values.get("error"):
        raise ValueError(f"it is a saved failure: {excerpt(str(values['error']))}")
    if not _is_result(values):
        raise ValueError(f"it has none of {', '.join(_MARKS)}")
    result = msgspec.convert(values, _Result, strict=False)
    before = result.doc_preprocessor_res or _Preprocessing()
    straightened = (before.angle or 0) > 0 or bool(before.model_settings.get("use_doc_unwarping"))
    found = _detected(result) if result.rec_texts is None else _recognised(result, result.rec_texts)
    unread = sum(len(values[key]) for key in _UNREAD if isinstance(values.get(key), list))
    return Page(result.input_path, found, result.page_index, straightened, unread)


def _flat(outline: Outline) -> list[float]:
    return [value for point in outline for value in point]


def _one_each(values: list[Any] | None, name: str, count: int) -> list[Any]:
    if values is not None and len(values) != count:
        raise ValueError(f"{name} has {len(values)} entries where {count} belong, so they cannot be paired")
    return [None] * count if values is None else values


def _detected(result: _Result) -> list[Found]:
    outlines = list(map(_flat, result.dt_polys))
    scores = _one_each(result.dt_scores, "dt_scores", len(outlines))
    if not outlines:
        return list(map(Found, _recognised_outlines(result)))
    return [Found(points, None, score) for points, score in zip(outlines, scores, strict=True)]


def _recognised_outlines(result: _Result) -> list[list[float]]:
    """Never dt_polys, which also holds the outlines whose texts were dropped for a low score."""
    return list(map(_flat, result.rec_polys or ())) or [box(*corners) for corners in result.rec_boxes or ()]


def _recognised(result: _Result, texts: list[Text]) -> list[Found]:
    count = len(texts)
    outlines = _one_each(_recognised_outlines(result), "rec_polys or rec_boxes", count)
    scores = _one_each(result.rec_scores, "rec_scores", count)
    words = map(_words, _one_each(result.text_word, "text_word", count), _word_boxes(result, count))
    return list(map(Found, outlines, map(transcription, texts), scores, words, _detection_scores(result, outlines)))


def _detection_scores(result: _Result, outlines: list[list[float]]) -> list[dict[str, Any]]:
    """Found by the outline, since the two lists differ in length and in order."""
    scores = {tuple(_flat(one)): score for one, score in zip(result.dt_polys, result.dt_scores or (), strict=False)}
    return [known(dt_score=scores.get(tuple(points))) for points in outlines]


def _word_boxes(result: _Result, count: int) -> list[list[Box] | None]:
    return _one_each(result.text_word_boxes, "text_word_boxes", count)


def _words(texts: list[Text] | None, boxes: list[Box] | None) -> tuple[Found, ...]:
    if texts is None or boxes is None:
        return ()
    pairs = zip(map(transcription, texts), _one_each(boxes, "a line's text_word_boxes", len(texts)), strict=True)
    return tuple(Found(box(*corners), text) for text, corners in pairs if text and text.strip())  # not the gaps


def _pages_of_pairs(items: list[Any]) -> list[Page]:
    """The Python result of version 2: `[points, [text, score]]` for each line, perhaps in a list for each page."""
    pair = tuple[Outline, tuple[Text, float | None]]
    try:
        pages = [msgspec.convert(items, list[pair])]
    except msgspec.ValidationError:
        pages = [page or [] for page in msgspec.convert(items, list[list[pair] | None])]
    return [
        Page(None, [Found(_flat(points), transcription(text), score) for points, (text, score) in page])
        for page in pages
    ]


def _name_and_list(line: str) -> tuple[str, str] | None:
    start = _LIST_START.search(line)
    if start is None or not line[: start.start()].strip():
        return None
    listed = line[start.start() + 1 :]
    if listed.startswith('"'):  # as a spreadsheet saves the cell
        listed = spreadsheet_cells(listed, start[1])[0]
    return line[: start.start()].strip('\ufeff\t ,;"'), listed.rstrip("\t ,;")


def listed_kind(preview: FilePreview) -> str | None:
    """What a file with a name and a list on each line has in its lists: outlines, objects, or nothing."""
    if "[" not in preview.head or preview.is_json or not preview.mostly(_name_and_list):
        return None
    lists = [pair[1] for pair in map(_name_and_list, preview.lines) if pair]
    filled = next((listed for listed in lists if listed.strip("[] ")), None)
    if filled is None:
        return "nothing"
    if _BARE_OUTLINES.match(filled):
        return "outlines"
    return "objects" if '"points"' in filled else None


def listed_pages(preview: FilePreview, log: Log) -> Iterator[Page]:
    """The lists of version 2, with a line for each picture."""
    for number, line in DataLines(preview, log, is_title=lambda line: "[" not in line):
        cause = "the line is not a name, a tab and a JSON list of outlines"
        pair = _name_and_list(line)
        if pair is None:
            bad_line(log, preview.where, number, line, cause)
            continue
        try:
            found = list(map(_listed, msgspec.json.decode(pair[1], type=list[Outline | dict[str, Any]])))
        except (ValueError, RecursionError) as error:
            bad_line(log, preview.where, number, str(error), cause)
            continue
        yield Page(pair[0], found, line=number)


def _listed(value: Outline | dict[str, Any]) -> Found:
    if isinstance(value, list):
        return Found(_flat(value))
    item = msgspec.convert(value, _Item, strict=False)
    others = {key: own for key, own in value.items() if key not in _Item.__struct_fields__}
    return Found(_flat(item.points), transcription(item.transcription), item.score, others=others)
