"""The JSON document that CORD and other datasets for Donut have in the place of a text."""

from collections.abc import Iterator
from typing import Any

import msgspec

Fields = dict[str, Any]


def document_in(cell: Any, column: str) -> Fields | None:
    """Outside the column `ground_truth`, only Donut's own keys tell a document from a text that looks like JSON."""
    if not isinstance(cell, str) or not cell.lstrip().startswith("{"):
        return None
    try:
        document: Fields = msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError):
        return None
    is_donuts = not document.keys().isdisjoint(("gt_parse", "gt_parses", "valid_line"))
    return document if is_donuts or column == "ground_truth" else None


def cord_columns(document: Fields, column: str) -> Fields:
    """The words of a receipt, its size, and the rest of its document."""
    rest = {key: value for key, value in document.items() if key not in ("valid_line", "dontcare")}
    size = (document.get("meta") or {}).get("image_size") or {}
    regions = [*_words(document["valid_line"]), *_dont_cares(document.get("dontcare") or [])]
    sides = {key: size[key] for key in ("width", "height") if key in size}
    return {"regions": regions, column: msgspec.json.encode(rest).decode(), **sides}


def _words(lines: list[Fields]) -> Iterator[Fields]:
    for line in lines:
        shared = {key: value for key, value in line.items() if key != "words"}
        for word in line["words"]:
            fields = {key: value for key, value in word.items() if key != "quad"}
            yield shared | fields | {"points": _corners(word["quad"])}


def _dont_cares(groups: list[Any]) -> Iterator[Fields]:
    for group in groups:
        for quad in group if isinstance(group, list) else [group]:
            yield {"points": _corners(quad.get("quad", quad)), "ignore": True}


def _corners(quad: Fields) -> list[tuple[float, float]]:
    return [(quad[f"x{corner}"], quad[f"y{corner}"]) for corner in "1234"]
