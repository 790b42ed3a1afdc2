"""The answers of Azure's services for text: Read, Form Recognizer, Document Intelligence and Image Analysis."""

from collections.abc import Iterator
from dataclasses import replace

from rrcdata.core.findings import Log, Place
from rrcdata.core.straightening import STRAIGHTENED, warn_of_straightening
from rrcdata.formats.engines.answers import Answer, service, successful_answers
from rrcdata.formats.engines.azure_pages import regions_of
from rrcdata.formats.engines.nested_json import first_of, number, whole_number
from rrcdata.formats.engines.pages import Page, note_unread, warn_of_missing_text
from rrcdata.formats.parsing.failures import failure_of, refuse_failure
from rrcdata.formats.parsing.preview import FilePreview

_PAGES = ("readResults", "recognitionResults", "recognitionResult", "pages")
_IMAGE_ANALYSIS = ("readResult", "read")  # the second is the .NET client's
_MARKS = ("analyzeResult", "readResults", "readResult", "recognitionResults", "recognitionResult")
_FORMS = ("tables", "keyValuePairs", "documents", "documentResults")
_UNREAD = (*_FORMS, "styles", "selectionMarks", "barcodes", "formulas")


def _is_own(answer: Answer) -> bool:
    if any(key in answer for key in _MARKS) or _is_page(answer) or _is_old_ocr(answer):
        return True
    if "pages" in answer:
        return "modelId" in answer or _is_page(answer.first("pages"))
    return "metadata" in answer and "read" in answer and "blocks" in answer.first("read")


def _is_page(answer: Answer) -> bool:
    """People also save the list of pages by itself."""
    has_number = "pageNumber" in answer or "page" in answer
    has_angle = any(key in answer for key in ("angle", "textAngle", "spans"))
    return has_number and has_angle and "unit" in answer and ("lines" in answer or "words" in answer)


def _is_old_ocr(answer: Answer) -> bool:
    return "regions" in answer and "language" in answer and ("orientation" in answer or "textAngle" in answer)


def _pages(file: FilePreview, log: Log) -> Iterator[Page]:
    for answer in successful_answers(file):
        result = answer.first("analyzeResult") if "analyzeResult" in answer else answer
        if result.count("errors"):
            refuse_failure(failure_of({"error": result["errors"][0]}), file.where)
        pages = [result] if _is_page(result) or _is_old_ocr(result) else _pages_inside(result)
        if not pages:
            raise ValueError("an answer has no pages, readResults or readResult")
        _note_left_out(result, pages, file.where, log)
        for page in pages:
            yield replace(_page(page, result, file.where, log), name=answer.name)


def _pages_inside(result: Answer) -> list[Answer]:
    analysed = list(result.inside(*_IMAGE_ANALYSIS))
    return [page for holder in (result, *analysed) for page in holder.inside(*_PAGES)] or analysed


def _note_left_out(result: Answer, pages: list[Answer], where: str, log: Log) -> None:
    holders = [result, *result.inside("pageResults"), *(page for page in pages if page is not result)]
    note_unread(sum(holder.count(*_UNREAD) for holder in holders), "tables, forms, fields and styles", where, log)
    has_text = any("lines" in page or "words" in page for page in pages)
    if not has_text and any(holder.count(*_FORMS) for holder in holders):
        cause = "the answer has fields or tables, but none of the lines of text"
        cure = "Ask for the text too, with includeTextDetails=true."
        warn_of_missing_text(cause, cure, where, log)


def _page(saved: Answer, result: Answer, where: str, log: Log) -> Page:
    page = dict(saved)
    found = regions_of(page)
    if _is_old_ocr(saved) and found and _was_turned(saved):
        warn_of_straightening(Place(where), log, "azure")
        return Page(found, others={STRAIGHTENED: True})
    measured = page if "width" in page else result.first("metadata")
    sides = (number(measured.get("width")) or 0, number(measured.get("height")) or 0)
    position = whole_number(first_of(page, ("pageNumber", "page")))
    if str(page.get("unit", "pixel")).lower() == "pixel":
        return Page(found, size=sides, number=position)
    return Page(found, extent=sides, number=position)


def _was_turned(page: Answer) -> bool:
    """The old OCR call gives its boxes on the picture as it turned it. The later calls give them on the original."""
    is_upright = str(page.get("orientation", "up")).lower() in ("up", "notdetected")
    return bool(number(page.get("textAngle"))) or not is_upright


AZURE = service("azure", _is_own, _pages).format(
    summary="The answers of Azure's Read, Form Recognizer, Document Intelligence and Image Analysis",
    verified="answers of Form Recognizer 2, Document Intelligence and the old OCR call; else only descriptions",
    nearest="page",
)
