"""The regions of one picture in an answer of Google Cloud Vision."""

from collections.abc import Iterator

from rrcdata.core.labels import Level
from rrcdata.formats.engines.nested_json import Item, items, member, number, points, text
from rrcdata.formats.engines.pages import SHARES, Found, Page
from rrcdata.geometry.figures import box_round

NO_WORDS = "it has the whole text, but not the words. Save all of the answer"
_PIXELS = "vertices"
_RELATIVE = "normalizedVertices"
_BREAK_NUMBERS = {"1": "SPACE", "2": "SURE_SPACE", "3": "EOL_SURE_SPACE", "4": "HYPHEN", "5": "LINE_BREAK"}
_BREAK_TEXTS = {"SPACE": " ", "SURE_SPACE": " ", "EOL_SURE_SPACE": "\n", "HYPHEN": "-\n", "LINE_BREAK": "\n"}


def page_of_blocks(page: Item) -> Page:
    """From a page of `fullTextAnnotation`."""
    blocks = items(page.get("blocks"), "blocks")
    paragraphs = [paragraph for block in blocks for paragraph in items(block.get("paragraphs"), "paragraphs")]
    words = [items(paragraph.get("words"), "words") for paragraph in paragraphs]
    unit = _unit([member(word, "boundingBox") for own in words for word in own])
    found = [
        _region(paragraph, "paragraph", unit, list(_lines(own, unit)))
        for paragraph, own in zip(paragraphs, words, strict=True)
    ]
    if unit == _RELATIVE:  # a page of a PDF, whose width and height are no pixels
        return Page(found, extent=SHARES)
    return Page(found, size=(number(page.get("width")) or 0, number(page.get("height")) or 0))


def page_of_words(entries: list[Item]) -> Page:
    """From `textAnnotations`."""
    words = entries[1:] if _starts_with_whole_text(entries) else entries
    if not words:
        raise ValueError(NO_WORDS)
    unit = _unit([member(word, "boundingPoly") for word in words])
    found = [
        Found("word", _outline(member(word, "boundingPoly"), unit), text(word.get("description")), _score(word))
        for word in words
    ]
    return Page(found, extent=SHARES if unit == _RELATIVE else None)


def _starts_with_whole_text(entries: list[Item]) -> bool:
    """It always does, unless the user has left that entry out."""
    first, *second = (text(entry.get("description")) or "" for entry in entries[:2])
    if len(first.split()) > 1:
        return True
    return bool(second) and (second[0] in first or bool(entries[0].get("locale")))


def _unit(outlines: list[Item]) -> str:
    is_relative = any(outline.get(_RELATIVE) and not outline.get(_PIXELS) for outline in outlines)
    return _RELATIVE if is_relative else _PIXELS


def _outline(outline: Item, unit: str) -> list[float]:
    if not outline.get(unit) and (outline.get(_PIXELS) or outline.get(_RELATIVE)):
        raise ValueError("some outlines of a page are in pixels, and others are relative")
    return points(outline.get(unit))


def _score(item: Item) -> float | None:
    """Where REST has no confidence, the SDKs write 0."""
    return number(item.get("confidence")) or None


def _region(item: Item, level: Level, unit: str, children: list[Found]) -> Found:
    return Found(level, _outline(member(item, "boundingBox"), unit), text(item.get("text")), _score(item), children)


def _lines(words: list[Item], unit: str) -> Iterator[Found]:
    """The answer has no lines. It tells what follows each word: nothing, a space, or the end of the line."""
    symbols = [items(word.get("symbols"), "symbols") for word in words]
    line: list[Found] = []
    pieces: list[str] = []
    for word, own, following in zip(words, symbols, [*symbols[1:], []], strict=False):
        characters = [_region(symbol, "char", unit, []) for symbol in own]
        line.append(_region(word, "word", unit, characters))
        gap = _break(own[-1:], is_prefix=False) or _break(following[:1], is_prefix=True)
        pieces += [*(character.text or "" for character in characters), gap]
        if gap.endswith("\n"):
            yield _line(line, "".join(pieces))
            line = []
            pieces = []
    if line:
        yield _line(line, "".join(pieces))


def _break(symbols: list[Item], *, is_prefix: bool) -> str:
    """The text of the break that a word's last symbol has after it, or its first symbol before it."""
    detected = member(member(symbols[0], "property"), "detectedBreak") if symbols else {}
    if bool(detected.get("isPrefix")) != is_prefix:
        return ""
    kind = str(detected.get("type"))
    return _BREAK_TEXTS.get(_BREAK_NUMBERS.get(kind, kind), "")


def _line(words: list[Found], whole_text: str) -> Found:
    return Found("line", box_round(word.points for word in words), whole_text, children=words)
