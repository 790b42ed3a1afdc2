"""The page as one file to send: all the pictures and words of one list, and the pixels of some."""

import base64
import gzip
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from rrcdata.core import limits
from rrcdata.core.arrays import Ints, marked
from rrcdata.core.findings import Log, plural
from rrcdata.geometry.reading_order import all_sides
from rrcdata.viewer.embedding import embed_masks, embed_pictures
from rrcdata.viewer.lists.columns import Columns, legend, picture_columns, whole_texts, with_nulls, word_columns
from rrcdata.viewer.lists.listing import Listing
from rrcdata.viewer.lists.searching import Finder, Query
from rrcdata.viewer.lists.tables import Table
from rrcdata.viewer.markup import page
from rrcdata.viewer.summary.sections import Figures, Section
from rrcdata.viewer.viewing import Viewing

PACKED_FROM = 2 * limits.MIB  # of JSON, from which a table is compressed
FEW_CROPS = 10_000
PLAIN_PICTURES = 20  # that are named to a reader without scripts


def single_file(viewing: Viewing, limit: int, log: Log) -> str:
    """Of the pictures that are at hand, the first `limit` have their pixels in it."""
    (entry,) = viewing.entries
    file_log = Log()
    finder = _within_limit(entry.finder(), file_log)
    contents = _contents(finder, limit, file_log)
    log.extend(file_log.findings)
    overview = replace(viewing, findings=[*viewing.findings, *file_log.findings]).overview()
    overview["holds"] = _holdings(entry.finder().listing, finder.listing, limit, len(contents["pixels"]))
    sections = [*entry.summary(), *entry.slow_summary()]
    first = finder.listing.rows.pictures.id[finder.pictures(Query())[:PLAIN_PICTURES]]
    which = "worst" if finder.listing.ranking else "first"
    lines = [viewing.subtitle, *_figures(sections), f"The {which} pictures: {', '.join(first)}"]
    return page(viewing.title, {"overview": overview, "summary": sections, **contents}, lines).html


def summary_file(viewing: Viewing, sections: Sequence[Section]) -> str:
    """For a viewing without any list."""
    lines = [viewing.subtitle, *_figures(sections)]
    return page(viewing.title, {"overview": viewing.overview(), "summary": sections}, lines).html


def _figures(sections: Sequence[Section]) -> Iterator[str]:
    for section in sections:
        if isinstance(section, Figures):
            yield section.code
            yield ", ".join(f"{figure.name} {figure.value}" for figure in section.figures)


def _within_limit(finder: Finder, log: Log) -> Finder:
    """A browser could not open a file with nine million crops."""
    order = finder.pictures(Query())
    sizes = np.cumsum(finder.listing.rows.counts[order] + 1)
    kept = max(1, int(np.searchsorted(sizes, limits.PAGE_ROWS, side="right")))
    if kept >= len(order):
        return finder
    log.add("not-listed", count=len(order) - kept)
    return Finder(finder.listing.take(np.sort(order[:kept])))


def _holdings(whole: Listing, listed: Listing, limit: int, embedded: int) -> str:
    """The sentence that tells which pictures the file lists, and of how many it has the pixels."""
    total = len(whole.rows.pictures)
    count = len(listed.rows.pictures)
    found = int(listed.rows.pictures.picture.present.sum())
    which = "worst" if whole.ranking else "first"
    if count < total:
        lists = f"This file lists the {which} {count} of {total} pictures"
    elif total > 1:
        lists = f"This file lists all {total} pictures"
    else:
        lists = f"This file lists {plural(total, 'picture')}"
    if embedded == count:
        return f"{lists}, with the pixels."
    if found <= limit:
        others = "other picture file" if embedded else "picture file"
        lack = "was found" if embedded == found else "could be read"
        return f"{lists}, and holds the pixels of {embedded or 'none'}: no {others} {lack}."
    if not embedded:
        return f"{lists}, without pixels."
    proviso = "" if found == count and embedded == limit else " whose file could be read"
    return f"{lists}, and holds the pixels of the {which} {embedded}{proviso}."


def _contents(finder: Finder, limit: int, log: Log) -> dict[str, Any]:
    listing = finder.listing
    order = finder.pictures(Query())
    chosen = order[listing.rows.pictures.picture.present[order]][:limit]
    pixels, frames = embed_pictures(listing, chosen, log)
    pictures = picture_columns(finder, np.arange(len(order)), frames)
    return {
        "legend": legend(listing),
        "pictures": _packed_if_large(_table(finder.pictures_table, pictures)),
        "words": _packed_if_large(_words(finder, np.array(list(pixels), np.int64))),
        "pixels": pixels,
        "masks": embed_masks(listing.masks, chosen, log) if listing.masks else {},
    }


def _words(finder: Finder, embedded: Ints) -> dict[str, Any]:
    listing = finder.listing
    columns = word_columns(listing, np.arange(len(listing.side)))
    for name in ("row", "image", "place", "trouble"):  # the page can tell these from the pictures
        del columns[name]
    return _table(finder.words_table, columns) | {
        "angles": _angles(listing, listing.rows_in(embedded)),
        "texts": {picture: whole_texts(listing, picture) for picture in _with_whole_texts(listing, embedded)},
    }


def _with_whole_texts(listing: Listing, embedded: Ints) -> list[int]:
    """Not every crop: its own row has its two texts, and a file may list half a million."""
    if listing.texts is None:
        return []
    pictures = listing.rows.pictures
    wanted = (pictures.kind != "word") | marked(embedded, len(pictures)) | (len(pictures) <= FEW_CROPS)
    return list(np.flatnonzero(wanted).tolist())


def _table(table: Table, columns: Columns) -> dict[str, Any]:
    return {
        "layout": table.layout(),
        "length": table.length,
        "columns": {name: values for name, values in columns.items() if any(value is not None for value in values)},
        "facets": {key: facet.codes().tolist() for key, facet in table.facets.items() if facet.codes},
        "numbers": {key: with_nulls(values()) for key, values in table.numbers.items() if key != "listed"},
    }


def _angles(listing: Listing, rows: Ints) -> dict[int, float]:
    """The direction of each outline's text, by which the page turns its crop upright."""
    shapes = listing.rows.regions.shapes
    rows = rows[shapes.counts[rows] > 0]
    angles = {}
    for row, side, (top, bottom) in zip(rows.tolist(), listing.side[rows], all_sides(shapes.take(rows)), strict=True):
        x, y = top[-1] + bottom[-1] - top[0] - bottom[0]
        angle = float(np.arctan2(y, x))
        if side > 0:  # a detector starts its outlines anywhere
            angle = (angle + np.pi / 4) % (np.pi / 2) - np.pi / 4
        angles[row] = round(angle, 3)
    return angles


def _packed_if_large(value: dict[str, Any]) -> dict[str, Any] | str:
    content = msgspec.json.encode(value)
    if len(content) < PACKED_FROM:
        return value
    return base64.b64encode(gzip.compress(content, compresslevel=4, mtime=0)).decode()
