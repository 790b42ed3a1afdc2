"""docTR's `export()`."""

from collections.abc import Iterator

from rrcdata.core.findings import Log
from rrcdata.formats.engines.nested_json import (
    Item,
    Keys,
    Layers,
    document,
    first_item,
    items,
    pair,
    picture_name,
    top_keys,
)
from rrcdata.formats.engines.pages import SHARES, Page, note_unread
from rrcdata.formats.engines.reading import Engine
from rrcdata.formats.parsing.preview import FilePreview

_KEYS = Keys(outline=("geometry",), text=("value",), kept=("objectness_score",))
_LAYERS: Layers = [("blocks", "paragraph"), ("lines", "line"), ("words", "word")]


def _fits(file: FilePreview) -> bool:
    if '"page_idx"' not in file.head and '"geometry"' not in file.head:
        return False
    top = top_keys(file)
    page = first_item(file, "pages") if "pages" in top else top
    return "page_idx" in page and "dimensions" in page


def _pages(file: FilePreview, log: Log) -> Iterator[Page]:
    for exported in items(document(file), "the file"):
        for page in items(exported.get("pages", exported), "pages"):
            yield _page(page, picture_name(exported), file.where, log)


def _page(page: Item, name: str | None, where: str, log: Log) -> Page:
    if "blocks" not in page:
        raise ValueError("a page has no blocks; save the export of ocr_predictor")
    artefacts = sum(len(items(block.get("artefacts"), "artefacts")) for block in items(page["blocks"], "blocks"))
    note_unread(artefacts + len(items(page.get("tables"), "tables")), "tables and artefacts", where, log)
    height, width = pair(page.get("dimensions"))
    return Page(_KEYS.nested(page, _LAYERS), picture_name(page) or name, size=(width, height), extent=SHARES)


DOCTR_RESULT = Engine(name="doctr-result", suffixes=(".json",), fits=_fits, pages=_pages).format(
    summary="docTR's results, as its export() gives them, in shares of the picture's size",
    verified="a file that docTR wrote; for rotated text, only its source code",
    frame="view",
    nearest="doctr",
)
