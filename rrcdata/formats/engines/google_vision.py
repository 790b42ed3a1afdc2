"""The answers of Google Cloud Vision to a request for text."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from urllib.parse import unquote

from rrcdata.core.findings import Log
from rrcdata.formats.engines.answers import Answer, saved_answers, service
from rrcdata.formats.engines.google_pages import NO_WORDS, page_of_blocks, page_of_words
from rrcdata.formats.engines.naming import page_name
from rrcdata.formats.engines.nested_json import text, whole_number
from rrcdata.formats.engines.pages import Page, note_unread
from rrcdata.formats.parsing.failures import failure_of, report_failure
from rrcdata.formats.parsing.preview import FilePreview

_UNREAD = tuple(f"{kind}Annotations" for kind in ("label", "face", "landmark", "logo", "localizedObject"))
_MARKS = ("textAnnotations", "fullTextAnnotation", "safeSearchAnnotation", *_UNREAD)
_WITHOUT_TEXT = {"context", "error", "inputConfig", "responses"}  # all that REST then writes


def _is_response(answer: Answer) -> bool:
    return any(key in answer for key in _MARKS) or _is_full_text(answer)


def _is_full_text(answer: Answer) -> bool:
    """People also save `fullTextAnnotation` by itself. Document AI has these keys too, but other blocks."""
    if "text" not in answer or "pages" not in answer:
        return False
    return "paragraphs" in answer.first("pages").first("blocks") or (len(answer) == 2 and not answer.count("pages"))


def _is_word(answer: Answer) -> bool:
    """Likewise `textAnnotations`. Logos and landmarks have the same keys, and a `mid`."""
    return "description" in answer and "boundingPoly" in answer and not answer.get("mid")


def _is_own(answer: Answer) -> bool:
    if "responses" not in answer:
        return _is_response(answer) or _is_word(answer)
    first = next(_responses(answer), None)
    return first is not None and (_is_response(first) or first.keys() <= _WITHOUT_TEXT)


def _responses(answer: Answer) -> Iterator[Answer]:
    """One for each picture or page. A request for files has a further list, with an item for each file."""
    for outer in _unpacked(answer):
        yield from _unpacked(outer)


def _unpacked(answer: Answer) -> Iterator[Answer]:
    return answer.inside("responses") if "responses" in answer and not failure_of(answer) else iter([answer])


def _pages(file: FilePreview, log: Log) -> Iterator[Page]:
    responses = [response for answer in saved_answers(file) for response in _responses(answer)]
    if not responses:
        raise ValueError("it has no responses")
    for name, group in groupby(responses, lambda response: response.name):
        own = list(group)
        if not any(map(_is_word, own)):
            yield from _each_response(own, file.where, log)
        elif file.json.is_list and len(file.json.items()) not in (1, len(own)):
            raise ValueError("it has the words of several pictures, without their names")
        else:
            yield replace(page_of_words(list(map(dict, own))), name=name)


def _each_response(responses: list[Answer], where: str, log: Log) -> Iterator[Page]:
    for position, response in enumerate(responses, 1):
        name, number = _identity(response)
        if failure := failure_of(response):
            which = f"{name or f'response {position}'}: " if len(responses) > 1 else ""
            report_failure(which + failure, where, log)
            continue
        note_unread(response.count(*_UNREAD), "labels, faces, logos and other things than text", where, log)
        has_siblings = len(responses) > 1 and name == response.name
        for page in _pages_of(response):
            yield replace(page, name=name, number=number or position, has_siblings=has_siblings)


def _identity(response: Answer) -> tuple[str | None, int | None]:
    """A batch states where each picture came from. It cuts a PDF into several files, so each page has its own name."""
    context = response.first("context")
    number = whole_number(context.get("pageNumber"))
    uri = text(context.get("uri"))
    if not uri or response.name:
        return response.name, number
    path = uri if uri.startswith("gs:") else unquote(uri.partition("?")[0])
    name = path.rpartition("/")[2]
    return page_name(name, number) if number else name, number


def _pages_of(response: Answer) -> list[Page]:
    if not _is_response(response) and not response.keys() <= _WITHOUT_TEXT:
        raise ValueError("an answer has neither textAnnotations nor fullTextAnnotation")
    full = response if _is_full_text(response) else response.first("fullTextAnnotation")
    pages = list(map(page_of_blocks, full.each("pages")))
    if any(page.found for page in pages):
        return pages
    if response.count("textAnnotations"):
        return [page_of_words(list(response.each("textAnnotations")))]
    if (text(full.get("text")) or "").strip():
        raise ValueError(NO_WORDS)
    return pages or [Page([])]


GOOGLE_VISION = service("google-vision", _is_own, _pages).format(
    summary="The answers of Google Cloud Vision",
    verified="answers saved from REST and from the Python and Node clients, for pictures and for a PDF",
    nearest="page",
)
