"""PaddleOCR's results: `NAME_res.json` of version 3, and `det_results.txt` and `system_results.txt` of version 2."""

import re
from collections.abc import Iterator, Sequence

from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place
from rrcdata.core.ids import base_name, id_of
from rrcdata.core.labels import Labels
from rrcdata.formats.contract import NO_FIT, OWN_SUFFIX_FIT, SPECIFIC_FIT, Reading, ReadRequest, few_of
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.engines.paddle_json import is_json_result, json_pages
from rrcdata.formats.engines.paddle_lists import listed_kind, listed_pages
from rrcdata.formats.engines.pages import Page, add_page
from rrcdata.formats.engines.reading import Engine, EngineOptions
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.picture_batches import built_batches

_RESULT_LIST = re.compile(r"(?:system|det)_results", re.IGNORECASE)


def _recognise(previews: Sequence[FilePreview]) -> int:
    few = few_of(previews)
    if any(map(is_json_result, few)):
        return SPECIFIC_FIT
    lists = [preview for preview in few if listed_kind(preview)]
    # Some of these lists would pass for `paddle` labels, so they outrank those, but never hide real ones.
    return OWN_SUFFIX_FIT if lists and all(map(_is_result_list, lists)) else NO_FIT


def _is_result_list(preview: FilePreview) -> bool:
    """With texts, the lines are exactly those of labels, and only the file's name tells."""
    kind = listed_kind(preview)
    return kind == "outlines" or (kind is not None and _RESULT_LIST.search(base_name(preview.name)) is not None)


def _is_json(preview: FilePreview) -> bool:
    return preview.is_json or preview.is_nothing or preview.name.lower().endswith(".json")


def _fits(preview: FilePreview) -> bool:
    return is_json_result(preview) or _is_result_list(preview)


def _read(request: ReadRequest[EngineOptions], log: Log) -> Reading:
    json_names = []  # and not their previews, which would hold every file in memory
    lists = []
    for preview in documents(request, _ENGINE.suffixes, _ENGINE.owns, log):
        if _is_json(preview):
            json_names.append(preview.name)
        else:
            lists.append(preview)
    if not lists:
        return _ENGINE.read_files(map(request.preview, json_names), request, log)
    for name in json_names:
        cause = "passed over, since a list of results lies beside it"
        log.add("passed-over", Place(request.source.where(name)), cause=cause, cure="Read it by itself.")
    return each_list(request, lists, lambda file: _read_list(file, request, log), log)


def _read_list(file: FilePreview, request: ReadRequest[EngineOptions], log: Log) -> Iterator[Labels]:
    def add(page: Page, builder: Builder) -> None:
        add_page(page, id_of(page.name or ""), _ENGINE.name, file.where, builder, log)

    batches = built_batches(request, listed_pages(file, log), add)
    return (_ENGINE.in_role(batch, "results", log) for batch in batches)


_ENGINE = Engine(name="paddle-result", suffixes=(".json", ".txt"), fits=_fits, pages=json_pages)
PADDLE_RESULT = _ENGINE.format(
    summary="PaddleOCR's results: NAME_res.json, det_results.txt and system_results.txt",
    verified="files that versions 2 and 3 wrote; for word boxes, crops and PDF pages, only their description",
    frame="view",
    recognise=_recognise,
    read=_read,
    nearest="paddle",
)
