"""The head of a COCO file that is written: one list of categories and one of licences, whatever the sources were.

A region has the class that its `extra` names, or else the only category in its picture's header, or else `text`.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from rrcdata.core import extra
from rrcdata.core.classes import TEXT_CLASS, RegionClass, class_numbers, class_of
from rrcdata.core.findings import Log
from rrcdata.core.headers import FileHeaders, Header, without_header
from rrcdata.core.labels import Labels, Pictures
from rrcdata.core.numbered_lists import Entry, NumberedList, by_content, by_name, entries_in
from rrcdata.files.spool import Spool

NAME = "coco"
TEXT_CATEGORY = {"id": 1, "name": "text"}
USUAL_HEADER: Header = {"info": {}, "licenses": [], "categories": [TEXT_CATEGORY]}


class Categories:
    """One list for all the files that are written together, so that a trainer numbers the categories alike in each."""

    def __init__(self, parts: Sequence[Iterable[Labels]]) -> None:
        self._headers = FileHeaders(NAME, chain(*parts))
        self._list = NumberedList(by_name)
        for header in self._headers.by_digest.values():
            self._list.add(entries_in(header, "categories"))
        self._classes = _other_classes(parts)
        self._list.add(self._classes.values())
        for category in chain.from_iterable(map(self._used, chain(*parts))):
            self._list.add([category])

    def listed(self, log: Log) -> list[Entry]:
        if keys := sorted(self._list.disagreements):
            cause = f"categories of one name became one, which has the first source's {', '.join(keys)}"
            log.add("lost-extra", cause=cause, cure="Give them different names to keep them apart.")
        return [entry | {"name": entry.get("name", "text")} for entry in self._list.entries] or [TEXT_CATEGORY]

    def numbers(self, labels: Labels) -> list[Any]:
        """Each region's `category_id`."""
        digests = self._headers.digests(labels.pictures)
        usual = {digest: self._list.number(_only_category(self._headers, digest)) for digest in digests.distinct()}
        stated = {kept: self._list.number(category) for kept, category in self._stated(labels).items()}
        if not stated and len(usual) == 1:
            return list(usual.values()) * len(labels.regions)
        rows = zip(labels.regions.extra, digests[labels.owner], strict=True)
        return [stated[kept] if kept in stated else usual[digest] for kept, digest in rows]

    def _stated(self, labels: Labels) -> dict[str, Entry]:
        """The categories that regions name, by their `extra`."""
        column = labels.regions.extra
        likely = column if self._classes else column[column.contains('"category"')]
        categories = {kept: self._category_in(kept) for kept in filter(None, likely.distinct())}
        return {kept: category for kept, category in categories.items() if category}

    def _category_in(self, kept: str) -> Entry | None:
        category: Entry | None = extra.unpack(NAME, kept).get("category")
        return category or self._classes.get(class_of(kept) or TEXT_CLASS)

    def _used(self, labels: Labels) -> list[Entry]:
        """The categories that the regions name, and those of the pictures in which some region names none."""
        stated = self._stated(labels)
        plain = ~labels.regions.extra.where(stated.__contains__) if stated else np.ones(len(labels.regions), bool)
        digests = self._headers.digests(labels.pictures)[np.flatnonzero(labels.per_picture(plain))]
        return [*stated.values(), *(_only_category(self._headers, digest) for digest in digests.distinct())]


def _only_category(headers: FileHeaders, digest: str | None) -> Entry:
    listed = entries_in(headers.by_digest.get(digest or "", {}), "categories")
    return listed[0] if len(listed) == 1 else TEXT_CATEGORY


def _other_classes(parts: Sequence[Iterable[Labels]]) -> dict[RegionClass, Entry]:
    """The classes that come from YOLO and CVAT, as categories."""
    columns = (column for batch in chain(*parts) for column in (batch.pictures.extra, batch.regions.extra))
    if not any(column.contains('"yolo"').any() or column.contains('"cvat"').any() for column in columns):
        return {}
    numbers = class_numbers(chain(*parts))
    return {kind: {"id": number + 1, "name": kind.name} for kind, number in numbers.items() if kind != TEXT_CLASS}


def with_stated_categories(batches: Spool) -> Spool:
    """For the writer of another format with classes: a file's only category is stated on each of its regions."""
    headers = FileHeaders(NAME, batches)
    only = {digest: _only_category(headers, digest) for digest in headers.by_digest}
    named = {digest: category for digest, category in only.items() if category.get("name", "text") != "text"}

    def stated(labels: Labels) -> Labels:
        rows = zip(labels.regions.extra, headers.digests(labels.pictures)[labels.owner], strict=True)
        return labels.with_regions(extra=[with_category(kept, digest) for kept, digest in rows])

    @lru_cache(maxsize=1024)
    def with_category(kept: str | None, digest: str | None) -> str | None:
        return extra.amend(NAME, kept, {"category": named[digest]}) if digest in named and not class_of(kept) else kept

    return batches.map(stated) if named else batches


class Licences:
    """One list of the licences of all the sources, and each picture's number in it."""

    def __init__(self, headers: FileHeaders) -> None:
        self._headers = headers
        self._source = ""  # the digest of the latest header
        self._list = NumberedList(by_content)
        self._numbers: dict[tuple[str, str], Any] = {}
        for digest, header in headers.by_digest.items():
            licences = entries_in(header, "licenses")
            self._list.add(licences)
            self._numbers |= {(digest, str(own.get("id"))): self._list.number(own) for own in licences}

    def kept_fields(self, pictures: Pictures) -> list[dict[str, Any]]:
        """What each picture has kept of its source, with its licence as the joined list numbers it."""
        images = [extra.as_named(without_header(NAME, kept)) for kept in pictures.extra]
        if len(self._headers.by_digest) > 1:
            for image, digest in zip(images, self._headers.digests(pictures), strict=True):
                self._source = digest or self._source  # in a table of release 0.1.0, only the first has the header
                if "license" in image:
                    image["license"] = self._number(image["license"])
        return images

    def _number(self, own: Any) -> Any:
        """A number that its own source does not list must not come to mean another source's licence."""
        if (self._source, str(own)) in self._numbers:
            return self._numbers[self._source, str(own)]
        return self._list.unlisted(own)

    def header(self, log: Log) -> Header:
        """All but the categories."""
        sources = self._headers.by_digest.values()
        if len(sources) < 2 or not self._numbers:
            return self._headers.joined(log, leaving=["categories"])
        return self._headers.joined(log, leaving=["categories", "licenses"]) | {"licenses": self._list.entries}
