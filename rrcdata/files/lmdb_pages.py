"""Checking an LMDB file before the library sees it.

The library maps the file into memory and believes every length and page number in it, so a wrong one ends the process.
This walks the tree of records once, a run of pages at a time. The verifier that comes with version 3 of the `lmdb`
package takes a record at a time, and fifteen times as long.
"""

import os
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrcdata.core.arrays import Ints, offsets_of, owners, ranges
from rrcdata.core.findings import Place, refusal

START_BYTES = 32
_MAGIC = struct.pack("<I", 0xBEEFC0DE)
# From the magic number on: of the two trees, the first has only its page size here, and the second holds the records.
_META = struct.Struct("<4sI16xI44x4xHH24xQQQQ")
_BRANCH = 1  # this and the next two are the kinds of pages
_LEAF = 2
_OVERFLOW = 4
_KINDS = 0x6F  # the flags of a page that tell its kind
_ELSEWHERE = 1  # flag of a record whose value is in overflow pages
_SUBTREE = 2  # flag of a record that is another database
_NODE_HEADER = 8
_MOST_LEVELS = 32
_BYTES_AT_ONCE = 1 << 22


class _Layout(NamedTuple):
    header: int  # of a page; it ends with the flags and the two bounds of the free space
    base: int  # from where the offsets within a page count
    reference: int  # the bytes with which a record points to its overflow pages
    pads_keys: bool


_LAYOUTS = {1: _Layout(16, 0, 8, pads_keys=False), 3: _Layout(24, 24, 24, pads_keys=True)}  # LMDB 0.9 and 1.0


class _Meta(NamedTuple):
    magic: bytes
    version: int
    page_size: int
    flags: int
    depth: int
    entries: int
    root: int
    last_page: int
    transaction: int


class _Damage(Exception):
    """The message is a finding's detail."""


def is_database(start: bytes) -> bool:
    return any(start[layout.header :].startswith(_MAGIC) for layout in _LAYOUTS.values())


def is_lock(start: bytes) -> bool:
    return start.startswith(_MAGIC)


def check_pages(path: str) -> None:
    """Refuse the file unless the library can look up any key in it without leaving the file or its own pages."""
    try:
        meta = _current_meta(path)
        _require((meta.last_page + 1) * meta.page_size <= os.path.getsize(path), "the file is cut short")
        _Tree(path, meta).check()
    except _Damage as damage:
        place = Place(path, detail=str(damage))
        raise refusal("bad-file", place, cause="the LMDB is damaged", cure="Download or create it again.") from None


def _require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise _Damage(otherwise)


def _current_meta(path: str) -> _Meta:
    """The first two pages each describe the tree, and the newer one counts."""
    with open(path, "rb") as file:
        start = file.read(1 << 17)
    _require(is_database(start), "it does not begin as a 64-bit LMDB does")
    header = next(layout.header for layout in _LAYOUTS.values() if start[layout.header :].startswith(_MAGIC))
    first = _meta_at(start, header)
    _require(first.version in _LAYOUTS and _LAYOUTS[first.version].header == header, "its version is not known")
    _require(first.page_size.bit_count() == 1 and 512 <= first.page_size <= 1 << 16, "the page size is wrong")
    second = _meta_at(start, first.page_size + header)
    agree = (first.magic, first.version, first.page_size) == (second.magic, second.version, second.page_size)
    _require(agree, "its first two pages disagree")
    return second if second.transaction > first.transaction else first


def _meta_at(start: bytes, offset: int) -> _Meta:
    _require(offset + _META.size <= len(start), "the file is cut short")
    return _Meta(*_META.unpack_from(start, offset))


class _Nodes(NamedTuple):
    """The entries of some pages. In a branch, `value` and `flags` together are the number of a page."""

    page: Ints
    at: Ints  # in the file
    value: Ints  # its length
    flags: Ints
    key: Ints  # its length


class _Tree:
    def __init__(self, path: str, meta: _Meta) -> None:
        self._meta = meta
        self._layout = _LAYOUTS[meta.version]
        self._path = path
        self._bytes = self._mapped()

    def _mapped(self) -> NDArray[np.uint8]:
        return np.asarray(np.memmap(self._path, np.uint8, "r", shape=(self._meta.last_page + 1) * self._meta.page_size))

    def check(self) -> None:
        meta = self._meta
        _require(not meta.flags, "its keys are not of the plain kind")
        if meta.root == (1 << 64) - 1:  # it is empty
            return
        _require(0 < meta.depth <= _MOST_LEVELS and meta.root <= meta.last_page, "the root of its tree is wrong")
        pages = np.array([meta.root])
        # Every page of a level must be a branch until the last, so a cycle either ends or repeats a page.
        for _ in range(meta.depth - 1):
            pages = np.sort(np.concatenate([self._children(run) for run in self._runs(pages)]))
            _on_pages(pages[1:], pages[1:] != pages[:-1], "is in the tree twice")
        records = sum(map(self._count_records, self._runs(pages)))
        _require(records == meta.entries, f"it has {records} of its {meta.entries} records")

    def _runs(self, items: Ints) -> Iterator[Ints]:
        """Each run gets a new map, since the pages that were read count as memory for as long as they are mapped."""
        length = _BYTES_AT_ONCE // self._meta.page_size
        for start in range(0, len(items), length):
            self._bytes = self._mapped()
            yield items[start : start + length]

    def _numbers(self, at: Ints, size: int) -> Ints:
        """The numbers of so many bytes that begin at these places, aligned or not."""
        kind = "<i8" if size == 8 else f"<u{size}"
        everywhere = np.ndarray(len(self._bytes) - size + 1, kind, self._bytes, strides=1)
        numbers: Ints = everywhere[at].astype(np.int64)
        return numbers

    def _check_kind(self, pages: Ints, kind: int) -> Ints:
        """Returns where their headers end."""
        _on_pages(pages, (pages >= 2) & (pages <= self._meta.last_page), "is not in the file")
        starts = pages * self._meta.page_size
        ends = starts + self._layout.header
        in_place = (self._numbers(starts, 8) == pages) & (self._numbers(ends - 6, 2) & _KINDS == kind)
        _on_pages(pages, in_place, "is not the page that belongs there")
        return ends

    def _children(self, pages: Ints) -> Ints:
        nodes, counts, used = self._nodes(pages, _BRANCH, least=2)
        self._check_lengths(pages, nodes, counts, used, nodes.key)
        return nodes.value | nodes.flags << 32

    def _count_records(self, pages: Ints) -> int:
        nodes, counts, used = self._nodes(pages, _LEAF, least=1)
        _on_pages(nodes.page, nodes.flags <= _SUBTREE, "has a record of an unknown kind")
        elsewhere = nodes.flags == _ELSEWHERE
        keys = _even(nodes.key) if self._layout.pads_keys else nodes.key
        lengths = keys + np.where(elsewhere, self._layout.reference, nodes.value)
        self._check_lengths(pages, nodes, counts, used, lengths)
        first_pages = self._numbers((nodes.at + _NODE_HEADER + keys)[elsewhere], 8)
        for run in self._runs(np.stack([first_pages, nodes.value[elsewhere]], axis=1)):
            self._check_overflow(*run.T)
        return len(nodes.at)

    def _nodes(self, pages: Ints, kind: int, *, least: int) -> tuple[_Nodes, Ints, Ints]:
        """Also how many entries each page has, and how many bytes they take. They lie at the page's end."""
        size = self._meta.page_size
        ends = self._check_kind(pages, kind)
        lower = self._numbers(ends - 4, 2) + self._layout.base
        upper = self._numbers(ends - 2, 2) + self._layout.base
        counts = (lower - self._layout.header) // 2
        _on_pages(pages, (counts >= least) & (lower <= upper) & (upper <= size), "has wrong bounds")
        owner = owners(offsets_of(counts))
        within = self._numbers(2 * ranges(ends // 2, counts), 2) + self._layout.base
        inside = (within >= upper[owner]) & (within + _NODE_HEADER <= size) & (within % 2 == 0)
        _on_pages(pages[owner], inside, "has an entry outside it")
        at = pages[owner] * size + within
        nodes = _Nodes(pages[owner], at, self._numbers(at, 4), self._numbers(at + 4, 2), self._numbers(at + 6, 2))
        return nodes, counts, size - upper

    def _check_lengths(self, pages: Ints, nodes: _Nodes, counts: Ints, used: Ints, lengths: Ints) -> None:
        """The entries fill their part of the page without a gap, so even a length that stays inside it shows."""
        taken = _even(_NODE_HEADER + lengths)
        _on_pages(nodes.page, nodes.at + taken <= (nodes.page + 1) * self._meta.page_size, "has a wrong length")
        _on_pages(pages, np.add.reduceat(taken, offsets_of(counts)[:-1]) == used, "has a wrong length")

    def _check_overflow(self, pages: Ints, lengths: Ints) -> None:
        spans = self._numbers(self._check_kind(pages, _OVERFLOW) - 4, 4)
        in_its_pages = self._layout.header + lengths <= spans * self._meta.page_size
        in_the_file = pages + spans <= self._meta.last_page + 1
        _on_pages(pages, in_its_pages & in_the_file, "holds a value of a wrong length")


def _even(lengths: Ints) -> Ints:
    return lengths + lengths % 2


def _on_pages(pages: Ints, holds: Any, otherwise: str) -> None:
    if not holds.all():
        raise _Damage(f"page {pages[holds.argmin()]} {otherwise}")
