"""What the server tells the page. In a single file, `page/file.js` gives the same answers."""

from typing import Any

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.viewer.lists.columns import Columns, legend, outline_columns, picture_columns, whole_texts, word_columns
from rrcdata.viewer.lists.searching import Finder, Query

Answer = dict[str, Any]


def pictures(finder: Finder, query: Query, start: int, count: int) -> Answer:
    chosen = finder.pictures(query)
    shown = chosen[start : start + count]
    listing = finder.listing
    return {
        "legend": legend(listing),
        "layout": finder.pictures_table.layout(),
        "total": len(chosen),
        "pictures": _with_pixels(finder, shown),
        "outlines": outline_columns(listing, listing.rows_in(shown)),
    }


def ids(finder: Finder, query: Query, start: int, count: int) -> Answer:
    """Of the pictures, for a download."""
    chosen = finder.pictures(query)
    return {"total": len(chosen), "ids": finder.listing.rows.pictures.id[chosen[start : start + count]].tolist()}


def words(finder: Finder, query: Query, start: int, count: int) -> Answer:
    chosen = finder.words(query)
    return {
        "legend": legend(finder.listing),
        "layout": finder.words_table.layout(),
        "total": len(chosen),
        "words": word_columns(finder.listing, chosen[start : start + count]),
    }


def picture(finder: Finder, query: Query, picture_id: str) -> Answer | None:
    """With its place and its neighbours among the pictures that the query chooses."""
    listing = finder.listing
    known = listing.rows.pictures.id
    index = np.flatnonzero(known == picture_id)[:1]
    if not len(index):
        return None
    chosen = finder.pictures(query)
    places = np.flatnonzero(chosen == index[0]).tolist()
    place = places[0] if places else None
    return {
        "legend": legend(listing),
        "pictures": _with_pixels(finder, index),
        "words": word_columns(listing, listing.rows_in(index)),
        "texts": whole_texts(listing, int(index[0])),
        "total": len(chosen),
        "place": place,
        "previous": known[chosen[place - 1]] if place else None,
        "next": known[chosen[place + 1]] if place is not None and place + 1 < len(chosen) else None,
    }


def _with_pixels(finder: Finder, index: Ints) -> Columns:
    return picture_columns(finder, index, finder.listing.album.frames(index))
