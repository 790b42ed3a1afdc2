"""What MMOCR's inferencers save in `preds/`."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from rrcdata.core.findings import Log
from rrcdata.formats.engines.nested_json import (
    Item,
    document,
    first_item,
    items,
    number,
    one_each,
    picture_name,
    points,
    text,
    top_keys,
)
from rrcdata.formats.engines.pages import Found, Page
from rrcdata.formats.engines.reading import Engine
from rrcdata.formats.parsing.json_files import known
from rrcdata.formats.parsing.preview import FilePreview

_OF_PADDLE = ("rec_polys", "rec_boxes", "dt_polys", "input_path")  # it has rec_texts too


class _Keys(NamedTuple):
    """The keys of a result's lists, each of which has an entry for each word."""

    outlines: str
    detection_scores: str
    texts: str
    recognition_scores: str


_PIPELINE_KEYS = _Keys("det_polygons", "det_scores", "rec_texts", "rec_scores")
_MODEL_KEYS = _Keys("polygons", "scores", "texts", "")  # a single model has only one score


def _is_result(keys: Mapping[str, Any]) -> bool:
    if "det_polygons" in keys or keys.keys() == {"text", "scores"}:
        return True
    if "rec_texts" in keys:
        return "rec_scores" in keys and not any(key in keys for key in _OF_PADDLE)
    return "polygons" in keys and "scores" in keys


def _fits(file: FilePreview) -> bool:
    if not any(key in file.head for key in ('polygons"', 'scores"', '"rec_texts"')):
        return False
    top = top_keys(file)
    return _is_result(first_item(file, "predictions") if "predictions" in top else top)


def _pages(file: FilePreview, log: Log) -> Iterator[Page]:
    for saved in items(document(file), "the file"):
        yield from map(_page, items(saved.get("predictions", saved), "predictions"))


def _page(result: Item) -> Page:
    if not _is_result(result):
        raise ValueError("it has neither det_polygons, rec_texts, polygons nor a text with its score")
    name = picture_name(result)
    if "text" in result:
        return Page([Found("word", (), text(result["text"]), number(result.get("scores")))], name, kind="word")
    is_pipeline = "det_polygons" in result or "rec_texts" in result
    keys = _PIPELINE_KEYS if is_pipeline else _MODEL_KEYS
    is_scene = result.get(keys.outlines) is not None
    count = len(msgspec.convert(result.get(keys.outlines if is_scene else keys.texts), list[Any]))
    columns = (one_each(result.get(key), key, count) for key in keys)
    return Page(list(map(_word, *columns)), name, kind="scene" if is_scene else "word")


def _word(outline: Any, detected: Any, word: Any, recognised: Any) -> Found:
    if recognised is None:
        return Found("word", points(outline), text(word), number(detected))
    return Found("word", points(outline), text(word), number(recognised), others=known(det_score=number(detected)))


MMOCR_RESULT = Engine(name="mmocr-result", suffixes=(".json",), fits=_fits, pages=_pages).format(
    summary="MMOCR's results, as its inferencers save them",
    verified="only the source code of version 1.0.1",
    nearest="mmocr",
)
