"""What a label file says of all its pictures, such as its classes and licences.

The table has no place for that but the pictures' `extra`. Each picture carries a copy, so that the header outlives any
choice of pictures, and a merge knows which pictures each header is for.
"""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from rrcdata.core import extra
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels, Pictures

Header = dict[str, Any]
KEY = "header"
OTHER_SOURCES = "other_sources"  # in a joined header: what later sources said otherwise
_COPY_OF = "(copy of)"
_COPIES_BYTES = 8 << 20  # past this, evenly spread pictures carry a copy, and those between them its digest


def with_header(labels: Labels, owner: str, header: Mapping[str, Any]) -> Labels:
    """The pictures of one label file, each with a copy of its header or with the digest of one."""
    if not header:
        return labels
    encoded = extra.encode(header).encode()
    step = len(encoded) * len(labels.pictures) // _COPIES_BYTES + 1
    copy = {KEY: msgspec.Raw(encoded)}
    digest = {KEY: {_COPY_OF: _digest(encoded)}}
    column = [
        extra.amend(owner, kept, digest if row % step else copy) for row, kept in enumerate(labels.pictures.extra)
    ]
    return labels.with_pictures(extra=column)


def has_headers(pictures: Pictures) -> bool:
    return bool(pictures.extra.contains(f'"{KEY}"').any())


def with_headers_of(whole: Labels, parts: Sequence[Labels]) -> list[Labels]:
    """Choices of its pictures, each with a copy of every header that those need, even if none of them had one."""
    if not has_headers(whole.pictures) or not any(map(_may_lack_headers, parts)):
        return list(parts)
    column = whole.pictures.extra
    copies = column[column.contains(f'"{KEY}"') & ~column.contains(_COPY_OF)]
    owners = {owner for kept in copies for owner in extra.decode(kept) if extra.unpack(owner, kept).get(KEY)}
    completed = list(parts)
    for owner in sorted(owners):
        headers = FileHeaders(owner, [whole])
        needs = dict(zip(whole.pictures.id, _needed_digests(owner, headers, whole.pictures), strict=True))
        completed = [_with_copies(part, owner, needs, headers.by_digest) for part in completed]
    return completed


def _may_lack_headers(part: Labels) -> bool:
    column = part.pictures.extra
    return bool((column.contains(_COPY_OF) | ~column.contains(f'"{KEY}"')).any())


def _needed_digests(owner: str, headers: "FileHeaders", pictures: Pictures) -> Iterator[str | None]:
    """In a table of release 0.1.0 only the first picture of a COCO file has the header, which lists no categories."""
    digests = headers.digests(pictures).tolist()
    uses = Counter(digests)
    inherited = None
    for digest, is_own in zip(digests, pictures.extra.contains(f'"{owner}"'), strict=True):
        if digest and owner in ("coco", "cocotext"):
            inherited = digest if uses[digest] == 1 and "categories" not in headers.by_digest.get(digest, {}) else None
        yield digest or (inherited if is_own else None)


def _with_copies(part: Labels, owner: str, needs: dict[str, str | None], headers: dict[str, Header]) -> Labels:
    carried = set(FileHeaders(owner, [part]).by_digest)
    column = part.pictures.extra.tolist()
    for row, digest in enumerate(map(needs.get, part.pictures.id)):
        if digest in headers and digest not in carried:
            column[row] = extra.amend(owner, column[row], {KEY: headers[digest]})
            carried.add(digest)
    return part.with_pictures(extra=column)


def without_header(owner: str, kept: str | None) -> dict[str, Any]:
    """What a format kept of the picture itself."""
    values = extra.unpack(owner, kept)
    values.pop(KEY, None)
    return values


def _digest(encoded: bytes) -> str:
    return hashlib.sha256(encoded).hexdigest()[:12]


class FileHeaders:
    """The distinct headers that one format left on some pictures, each known by its digest."""

    def __init__(self, owner: str, batches: Iterable[Labels]) -> None:
        self._owner = owner
        self.by_digest: dict[str, Header] = {}
        self._latest: tuple[str, str] | None = None  # a header as `extra` spells it, and its digest
        self._used: set[str | None] = set()
        for batch in batches:
            self._used.update(self.digests(batch.pictures).distinct())

    def digests(self, pictures: Pictures) -> Texts:
        """For each picture, its header's; null where it has none."""
        column = pictures.extra
        return column.replaced(~column.contains(f'"{KEY}"'), None).map(self._note)

    def _note(self, kept: str) -> str | None:
        if self._latest and self._latest[0] in kept:  # neighbours nearly always have the same
            return self._latest[1]
        header = extra.unpack(self._owner, kept).get(KEY)
        if not isinstance(header, dict):
            return None
        if _COPY_OF in header:
            return str(header[_COPY_OF])
        encoded = msgspec.json.encode(header)
        digest = _digest(encoded)
        self._latest = (f'"{KEY}":{encoded.decode()}', digest)
        self.by_digest.setdefault(digest, header)
        return digest

    @property
    def on_all(self) -> bool:
        """Whether every picture has one."""
        return None not in self._used

    def flag_lost(self, log: Log) -> None:
        lost = self._used - {None, *self.by_digest}
        if lost:
            cause = "the source's header was too large for every picture to carry, and none of these does"
            log.add("lost-extra", cause=cause, cure="Copy what it holds from the source.", count=len(lost))

    def joined(self, log: Log, *, leaving: Collection[str] = ()) -> Header:
        """One header for them all, without the members that the caller joins in its own way."""
        self.flag_lost(log)
        return joined(self.by_digest.values(), leaving=leaving)


def joined(headers: Iterable[Header], *, leaving: Collection[str] = ()) -> Header:
    """Where they disagree the first stands, and the others are listed beside it."""
    whole: Header = {}
    others: list[Header] = []
    for header in headers:
        own = {key: value for key, value in header.items() if key not in leaving}
        listed = own.pop(OTHER_SOURCES) if isinstance(own.get(OTHER_SOURCES), list) else []
        whole |= {key: value for key, value in own.items() if _is_empty(whole.get(key))}
        differing = {key: value for key, value in own.items() if value != whole[key] and not _is_empty(value)}
        others += [other for other in (differing, *listed) if other and other not in others]
    if others:
        whole[OTHER_SOURCES] = others
    return whole


def _is_empty(value: Any) -> bool:
    return value in (None, "", [], {})
