"""The lines and words of one page, in any generation of Azure's answers."""

from bisect import bisect_right

from rrcdata.core.labels import Level
from rrcdata.formats.engines.nested_json import Item, first_of, items, member, number, pair, points, text
from rrcdata.formats.engines.pages import Found
from rrcdata.geometry.figures import sized_box


def regions_of(page: Item) -> list[Found]:
    holders = [page, *items(page.get("blocks"), "blocks"), *items(page.get("regions"), "regions")]
    lines = [line for holder in holders for line in items(holder.get("lines"), "lines")]
    inside = [items(line.get("words"), "words") for line in lines]
    outside = [] if any(inside) else _share_out(items(page.get("words"), "words"), lines, inside)
    found = [_region(line, "line", words) for line, words in zip(lines, inside, strict=True)]
    return found + [_region(word, "word", []) for word in outside]


def _share_out(words: list[Item], lines: list[Item], inside: list[list[Item]]) -> list[Item]:
    """Add each word to the list of the line that covers its place in the whole text. Returns the words in no line."""
    spans = []
    for row, line in enumerate(lines):
        spans += [(*_span(span), row) for span in items(line.get("spans"), "spans") if span]
    spans.sort()
    outside = []
    for word in words:
        start = _span(member(word, "span"))[0] if word.get("span") else -1
        before = bisect_right(spans, start, key=lambda span: span[0]) - 1
        if before >= 0 and start < spans[before][1]:
            inside[spans[before][2]].append(word)
        else:
            outside.append(word)
    return outside


def _span(span: Item) -> tuple[float, float]:
    start, length = pair([first_of(span, ("offset", "index")), span.get("length")])  # the second is the .NET client's
    return start, start + length


def _region(item: Item, level: Level, words: list[Item]) -> Found:
    score = item.get("confidence")
    return Found(
        level,
        _outline(first_of(item, ("polygon", "boundingPolygon", "boundingBox"))),
        text(first_of(item, ("content", "text"))),
        None if score in ("Low", "High") else number(score),  # Read 2 has only these two
        [_region(word, "word", []) for word in words],
    )


def _outline(value: object) -> list[float]:
    if not isinstance(value, str):
        return points(value)
    sides = value.split(",")  # the old OCR call has the left, the top, the width and the height in one string
    left, top = pair(sides[:2])
    width, height = pair(sides[2:])
    return sized_box(left, top, width, height)
