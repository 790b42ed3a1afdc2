"""PaddleOCR's results: `NAME_res.json` of version 3, and `det_results.txt` and `system_results.txt` of version 2."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from rrcdata.core import extra
from rrcdata.core.builder import Builder
from rrcdata.core.findings import Log, Place, RrcdataError, excerpt
from rrcdata.core.ids import PICTURE_SUFFIXES, base_name, id_of, stem
from rrcdata.core.labels import Labels
from rrcdata.core.straightening import STRAIGHTENED, warn_of_straightening
from rrcdata.files.source import common_folder
from rrcdata.formats.contract import NO_FIT, OWN_SUFFIX_FIT, SPECIFIC_FIT, Format, FormatOptions, Reading, ReadRequest
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.engines.paddle_pages import (
    Found,
    Page,
    is_json_result,
    is_nothing,
    json_pages,
    listed_kind,
    listed_pages,
)
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.picture_batches import built_batches

NAME = "paddle-result"
SUFFIXES = (".json", ".txt")
_RESULT_LIST = re.compile(r"(?:system|det)_results", re.IGNORECASE)
_NO_NAMES = ("", "-", "stdin", "unknown")
_ENDINGS = re.compile(r"(?:\.pdf)?(?:\.ocr|_res)?$", re.IGNORECASE)


def _recognise(previews: Sequence[FilePreview]) -> int:
    few = previews[:: len(previews) // 32 + 1]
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
    return preview.is_json or is_nothing(preview) or preview.name.lower().endswith(".json")


def _fits(preview: FilePreview) -> bool:
    return is_json_result(preview) or is_nothing(preview) or _is_saved_failure(preview) or _is_result_list(preview)


def _is_saved_failure(preview: FilePreview) -> bool:
    """It must not be passed over, or its picture would score as one without text."""
    return preview.is_json and "error" in preview.json.keys


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    names = {preview.name: _is_json(preview) for preview in documents(request, SUFFIXES, _fits, log)}
    lists = [request.preview(name) for name, is_json in names.items() if not is_json]
    if lists:
        for name in filter(names.get, names):
            cause = "passed over, since a list of results lies beside it"
            log.add("passed-over", Place(request.source.where(name)), cause=cause, cure="Read it by itself.")
        return each_list(request, lists, lambda file: _read_list(file, request, log), log)
    return Reading(list(map(request.source.where, names)), _read_documents(list(names), request, log))


def _read_list(file: FilePreview, request: ReadRequest[FormatOptions], log: Log) -> Iterator[Labels]:
    def add(page: Page, builder: Builder) -> None:
        _add_page(page, id_of(page.name or ""), file.where, builder, log)

    return built_batches(request, listed_pages(file, log), add, "results")


def _read_documents(names: list[str], request: ReadRequest[FormatOptions], log: Log) -> Iterator[Labels]:
    shared_ids = _shared_ids(names, request)
    folder = common_folder(names)

    def pages() -> Iterator[tuple[Page, str, str]]:
        for preview in map(request.preview, names):
            try:
                yield from _identified(json_pages(preview), preview, folder, shared_ids, log)
            except RrcdataError as error:
                log.extend(error.findings)

    return built_batches(request, pages(), lambda item, builder: _add_page(*item, builder, log), "results")


def _stated_id(page: Page) -> str | None:
    if page.name is None or page.name.strip().lower() in _NO_NAMES:
        return None
    name = id_of(re.sub(r"(?i)\.pdf$", "", page.name))
    return name if page.position is None else f"{name}_p{page.position + 1}"


def _shared_ids(names: list[str], request: ReadRequest[FormatOptions]) -> set[str | None]:
    """The ids that several files state, as when a program passes every picture through one temporary file."""
    files: Counter[str | None] = Counter()
    for name in names if len(names) > 1 else ():
        with suppress(RrcdataError):  # it is reported when the file is read
            files.update(set(map(_stated_id, json_pages(request.preview(name)))))
    return {picture_id for picture_id, count in files.items() if picture_id and count > 1}


def _identified(
    pages: list[Page], preview: FilePreview, folder: str, shared_ids: set[str | None], log: Log
) -> Iterator[tuple[Page, str, str]]:
    """Each page with its id and its file. Several pages under one name are numbered."""
    own = id_of(_ENDINGS.sub("", stem(preview.name.removeprefix(folder)), count=1))
    stated = list(map(_stated_id, pages))
    ids = [own if name is None or name in shared_ids else name for name in stated]
    uses = Counter(ids)
    numbers: Counter[str] = Counter()
    for page, name, picture_id in zip(pages, stated, ids, strict=True):
        if name in shared_ids:
            cause = "several results name the same picture, so each was named after its own file"
            place = Place(preview.where, detail=excerpt(page.name or ""))
            log.add("assumed-reading", place, cause=cause, cure="Check that they are of one run.", severity="warning")
        numbers[picture_id] += 1
        is_whole_picture = name == picture_id and uses[picture_id] == 1 and not page.position
        named = page if is_whole_picture and _is_picture(page.name) else page._replace(name=None)
        suffix = "" if uses[picture_id] == 1 else f"_p{numbers[picture_id]}"
        yield named, picture_id + suffix, preview.where


def _is_picture(name: str | None) -> bool:
    return name is not None and name.lower().endswith(PICTURE_SUFFIXES)


def _add_page(page: Page, picture_id: str, where: str, builder: Builder, log: Log) -> None:
    if page.straightened:
        warn_of_straightening(Place(where), log)
    if page.unread:
        cause = "tables, formulas and seals were not read"
        log.add("lost-extra", Place(where), cause=cause, cure="", count=page.unread, severity="info")
    kept = extra.pack(NAME, {STRAIGHTENED: True} if page.straightened else None)
    builder.picture(picture_id, file_name=page.name, extra=kept, file=where, line=page.line)
    first = builder.regions
    for found in page.found:
        position = builder.regions - first
        confidence = _confidence(found, Place(where, page.line, picture_id, position), log)
        kept = extra.pack(NAME, found.others)
        builder.region(found.points, text=_text(found), confidence=confidence, level="line", extra=kept)
        for word in found.words:
            builder.region(word.points, text=_text(word), level="word", parent=position)


def _text(found: Found) -> str | None:
    """Its own or, where that is blank, those of its words."""
    own = found.text and found.text.strip()
    return own or " ".join(filter(None, map(_text, found.words))) or own


def _confidence(found: Found, place: Place, log: Log) -> float | None:
    if found.score is None or found.score < 0:
        return None
    if found.score > 1 + 1e-6:  # the engine computes in single precision
        log.add("lost-confidence", place, cause="the confidence is above 1, so it was dropped", cure="")
        return None
    return min(found.score, 1.0)


PADDLE_RESULT = Format(
    name=NAME,
    summary="PaddleOCR's results: NAME_res.json, det_results.txt and system_results.txt",
    verified="files that versions 2 and 3 wrote; word boxes and PDF pages by the engine's description only",
    options=FormatOptions,
    suffixes=SUFFIXES,
    frame="view",
    recognise=_recognise,
    read=_read,
    nearest="paddle",
)
