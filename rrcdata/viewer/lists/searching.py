"""Choosing the pictures or the words that an address asks for. In a single file, `page/choosing.js` does the same."""

import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rrcdata.core.arrays import Ints, Mask, marked
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Pictures
from rrcdata.viewer.lists.listing import Listing
from rrcdata.viewer.lists.picture_table import picture_table
from rrcdata.viewer.lists.tables import Table
from rrcdata.viewer.lists.word_table import word_table

_RUN = 1 << 16


@dataclass(frozen=True)
class Query:
    search: str = ""
    sort: str = ""
    least: float | None = None
    most: float | None = None
    filters: dict[str, str] = field(default_factory=dict)  # a value for each of some facets


@dataclass(frozen=True, eq=False)
class _Searchable:
    """Folded texts, in runs. Of millions, a search then copies few at a time, and skips the runs that lack its text."""

    runs: list[Texts]

    @staticmethod
    def of(texts: Texts) -> "_Searchable":
        return _Searchable([_all_folded(texts[run]) for run in _runs(len(texts))])

    def contains(self, wanted: str) -> Mask:
        return np.concatenate([texts.contains(wanted) for texts in self.runs])


@dataclass(frozen=True, eq=False)
class Finder:
    listing: Listing

    @cached_property
    def pictures_table(self) -> Table:
        return picture_table(self.listing)

    @cached_property
    def words_table(self) -> Table:
        return word_table(self.listing)

    def pictures(self, query: Query) -> Ints:
        keep = _filtered(self.pictures_table, query)
        if wanted := _folded(query.search.strip()):
            rows = self.listing.rows
            keep &= self._named(wanted) | marked(rows.owner[self._texts.contains(wanted)], len(keep))
        return _in_order(self.pictures_table, query, keep)

    def words(self, query: Query) -> Ints:
        """A word is found by its own text, by its partners', and by the name of its picture."""
        keep = _filtered(self.words_table, query)
        if "side" not in query.filters:
            keep &= self.listing.leading
        if wanted := _folded(query.search.strip()):
            found = self._texts.contains(wanted)
            row, partner = self.listing.pairs
            keep &= found | marked(row[found[partner]], len(keep)) | self._named(wanted)[self.listing.rows.owner]
        return _in_order(self.words_table, query, keep)

    def _named(self, wanted: str) -> Mask:
        ids, file_names = self._names
        return ids.contains(wanted) | file_names.contains(wanted)

    @cached_property
    def _names(self) -> tuple[_Searchable, _Searchable]:
        pictures = self.listing.rows.pictures
        names = (file_names(pictures[run]) for run in _runs(len(pictures)))
        return _Searchable.of(pictures.id), _Searchable(list(map(_all_folded, names)))

    @cached_property
    def _texts(self) -> _Searchable:
        return _Searchable.of(self.listing.rows.regions.text)


def file_names(pictures: Pictures) -> Texts:
    """Without their folders, which may be those of the user's disk."""
    names = pictures.file_name
    for separator in "/\\":
        if names.contains(separator).any():
            names = names.cut(separator, from_end=True)[1].replaced(~names.present, None)
    return names


def _runs(length: int) -> list[slice]:
    return [slice(start, start + _RUN) for start in range(0, max(length, 1), _RUN)]


def _filtered(table: Table, query: Query) -> Mask:
    keep = np.ones(table.length, bool)
    for key, value in query.filters.items():
        if key in table.facets:
            keep &= _having(table, key, value)
    if table.bounded:
        values = table.numbers[table.bounded[0]]
        if query.least is not None:
            keep &= values() >= query.least
        if query.most is not None:
            keep &= values() <= query.most
    return keep


def _having(table: Table, key: str, value: str) -> Mask:
    _, choices, codes = table.facets[key]
    if value not in choices:
        return np.zeros(table.length, bool)
    having: Mask = codes() == list(choices).index(value) if codes else table.numbers[f"count-{value}"]() > 0
    return having


def _in_order(table: Table, query: Query, keep: Mask) -> Ints:
    order = table.order(query.sort)
    return order[keep[order]]


def _folded(text: str) -> str:
    """Letter case, and how an accent or a wide letter is encoded, play no part in a search."""
    return unicodedata.normalize("NFKC", text).lower().replace("ς", "σ")


def _all_folded(texts: Texts) -> Texts:
    foreign = texts.sizes() != texts.lengths()
    return texts.ascii_lowered().changed(foreign, texts[foreign].map(_folded))
