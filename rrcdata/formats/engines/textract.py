"""The answers of Amazon Textract: a flat list of blocks, which point at each other by their ids."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from rrcdata.core.findings import Log
from rrcdata.formats.engines.answers import Answer, service, successful_answers
from rrcdata.formats.engines.nested_json import Item, items, member, number, pair, points, text, whole_number
from rrcdata.formats.engines.pages import SHARES, Found, Page, note_unread, warn_of_missing_text
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.geometry.figures import sized_box

_DOCUMENTS = ("expenseDocuments", "identityDocuments")  # each has blocks of its own
_FIELDS = ("summaryFields", "lineItemGroups", "identityDocumentFields")
_UNREAD = "tables, forms, fields and other blocks than lines and words"


@dataclass
class _Blocks:
    """The lines and words of one picture."""

    name: str | None
    number: int | None
    has_page_block: bool = False
    regions: list[Found] = field(default_factory=list)
    words: dict[str | None, Found] = field(default_factory=dict)  # by their ids
    lines: list[tuple[Found, list[str]]] = field(default_factory=list)  # with the ids of their words

    def add(self, block: Item) -> None:
        score = number(block.get("confidence"))
        found = Found("word", _outline(member(block, "geometry")), text(block.get("text")), score and score / 100)
        self.regions.append(found)
        if block["blockType"] == "LINE":
            found.level = "line"
            self.lines.append((found, _children(block)))
        else:
            self.words[text(block.get("id"))] = found

    def page(self) -> Page:
        for line, children in self.lines:
            line.children = [self.words.pop(child) for child in children if child in self.words]
        in_lines = {id(word) for line, _ in self.lines for word in line.children}
        outermost = [found for found in self.regions if id(found) not in in_lines]
        return Page(outermost, self.name, extent=SHARES, number=self.number)


def _outline(geometry: Item) -> list[float]:
    bounds = member(geometry, "boundingBox")
    if geometry.get("polygon") or not bounds:
        return points(geometry.get("polygon"))
    left, top = pair([bounds.get("left"), bounds.get("top")])
    width, height = pair([bounds.get("width"), bounds.get("height")])
    return sized_box(left, top, width, height)


def _children(block: Item) -> list[str]:
    """The ids of a line's words."""
    ids = []
    for relationship in items(block.get("relationships"), "Relationships"):
        if relationship.get("type") == "CHILD":
            ids += msgspec.convert(relationship.get("ids") or [], list[str])
    return ids


def _is_block(answer: Answer) -> bool:
    return "blockType" in answer and ("geometry" in answer or answer["blockType"] in ("PAGE", "LINE", "WORD"))


def _is_own(answer: Answer) -> bool:
    return (
        "documentMetadata" in answer or "jobStatus" in answer or _is_block(answer) or _is_block(answer.first("blocks"))
    )


def _blocks(answer: Answer, where: str, log: Log) -> Iterator[Item]:
    if _is_block(answer):  # the list was saved by itself
        yield dict(answer)
        return
    documents = list(answer.inside(*_DOCUMENTS))
    note_unread(sum(document.count(*_FIELDS) for document in documents), _UNREAD, where, log)
    holders = [answer] if "blocks" in answer else documents
    if not holders or not all("blocks" in holder for holder in holders):
        raise ValueError("an answer has no Blocks. Save that of DetectDocumentText or AnalyzeDocument")
    for holder in holders:
        yield from holder.each("blocks")


def _by_picture(blocks: Iterable[tuple[str | None, Item]], where: str, log: Log) -> list[_Blocks]:
    """A block without a page's number follows its page. Where single pages were joined, all have the same number."""
    pictures: list[_Blocks] = []
    latest: dict[tuple[str | None, int | None], _Blocks] = {}
    for name, block in blocks:
        kind = block.get("blockType")
        if not isinstance(kind, str) or not kind.isupper():
            raise ValueError("a block has no BlockType, such as LINE")
        if kind not in ("PAGE", "LINE", "WORD"):
            note_unread(1, _UNREAD, where, log)
            continue
        position = whole_number(block.get("page")) or None  # the words of identity cards have 0
        picture = latest.get((name, position))
        if picture is None or (kind == "PAGE" and picture.has_page_block):
            picture = _Blocks(name, position)
            pictures.append(picture)
            latest[name, position or 1] = picture
            latest[name, None] = picture
        if kind == "PAGE":
            picture.has_page_block = True
        else:
            picture.add(block)
    return pictures


def _pages(file: FilePreview, log: Log) -> list[Page]:
    answers = list(successful_answers(file))
    last_by_picture = {answer.name: answer for answer in answers}
    if any(answer.get("nextToken") for answer in last_by_picture.values()):
        cause = "the answer ends with a NextToken, so the job has further parts, and their text may be missing"
        cure = "Fetch every part, and save them as one JSON list."
        warn_of_missing_text(cause, cure, file.where, log)
    blocks = ((answer.name, block) for answer in answers for block in _blocks(answer, file.where, log))
    return [picture.page() for picture in _by_picture(blocks, file.where, log)] or [Page([])]


TEXTRACT = service("textract", _is_own, _pages).format(
    summary="The answers of Amazon Textract",
    verified="real answers for text, forms, expenses and identity cards, and one that came in several parts",
    nearest="page",
)
