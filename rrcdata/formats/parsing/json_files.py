"""JSON files, decoded a record at a time: memory stays small, and one bad record does not hide the next."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Annotated, Any, BinaryIO, TypeVar

import msgspec
import numpy as np
from msgspec import Raw

from rrcdata.core import limits
from rrcdata.core.findings import PLACES_KEPT, Log, Place, RrcdataError, refusal
from rrcdata.files.source import BLOCK_BYTES, Source, is_utf8

Flag = bool | float | None  # true, 1 and 1.0 all occur
Text = str | int | float | None
Size = Annotated[int, msgspec.Meta(ge=0, lt=2**31)] | None
NULL = Raw(b"null")
INVALID = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_LONG_LIST = 1 << 16  # bytes; of a longer one, only the start is parsed for its first item


class Record(msgspec.Struct, forbid_unknown_fields=True, gc=False, kw_only=True):
    """A JSON object with known keys. The other keys end up in `other`, so that `extra` can keep them."""

    other: dict[str, Any] | None = msgspec.field(default=None, name="(other keys)")

    @classmethod
    def tidy(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Where an object does not decode as it is, a record may know another spelling of its values."""
        return values


Kind = TypeVar("Kind", bound=Record)


class Key:
    """An object key that equals no other, since a dict would silently drop all but the last of a repeated key."""

    __slots__ = ("name",)

    def __init__(self, _: type, name: str) -> None:
        self.name = name


_TOP = msgspec.json.Decoder(dict[Key, Raw] | list[Raw], dec_hook=Key)
_ITEMS = msgspec.json.Decoder(list[Raw])


def members_of(data: bytes) -> list[tuple[str, Any]]:
    """The members of a JSON object, repeated keys included."""
    return [(key.name, value) for key, value in msgspec.json.decode(data, type=dict[Key, Any], dec_hook=Key).items()]


class JsonFile:
    def __init__(self, source: Source, name: str) -> None:
        self.source = source
        self.name = name
        self.where = source.where(name)
        self.lines_before = 0  # where `data` is only a part of the file
        self._faults = 0

    @cached_property
    def data(self) -> bytes:
        if self.source.encoding:
            return self.source.text(self.name).encode()
        return self.source.read(self.name).removeprefix(codecs.BOM_UTF8)  # msgspec decodes UTF-8 itself

    @cached_property
    def _top(self) -> dict[Key, Raw] | list[Raw] | Exception:
        try:
            top: dict[Key, Raw] | list[Raw] = _TOP.decode(self.data)
        except RrcdataError as error:
            return error
        except RecursionError:
            return self._too_deep()
        except INVALID as error:
            return error.with_traceback(None)  # which would keep this object, and so its bytes, alive
        return top

    def _too_deep(self) -> RrcdataError:
        """In Python 3.14 the stack sets the limit, so a value that could be skipped may yet fail to decode."""
        return refusal("limit", Place(self.where), cause="JSON is nested past the parser's limit")

    @property
    def is_valid(self) -> bool:
        return not isinstance(self._top, Exception)

    def _syntax_fault(self, error: Exception) -> RrcdataError:
        try:
            self.source.text(self.name)
        except RrcdataError as undecodable:
            return undecodable
        at = re.search(r"\(byte (\d+)\)", str(error))
        position = int(at[1]) if at else len(self.data)
        near = self.data[max(position - 20, 0) : position + 20].decode(errors="replace")
        place = Place(self.where, self.data.count(b"\n", 0, position) + 1, detail=f"{error}, near {near!r}")
        cure = "JSON allows no comments, trailing commas, single quotes or NaN. If it is cut short, export it again."
        return refusal("bad-file", place, cause="the file is not valid JSON", cure=cure)

    def check(self) -> None:
        if isinstance(self._top, RrcdataError):
            raise self._top
        if isinstance(self._top, Exception):
            raise self._syntax_fault(self._top)

    @cached_property
    def members(self) -> list[tuple[str, Raw]]:
        """The members of a top-level object, repeated keys included."""
        return [(key.name, raw) for key, raw in self._top.items()] if isinstance(self._top, dict) else []

    @cached_property
    def keys(self) -> dict[str, Raw]:
        return dict(self.members)

    @property
    def is_list(self) -> bool:
        return isinstance(self._top, list)

    def expect(self, shape: str, *keys: str) -> None:
        """Refuse unless the file is an object with these keys. `shape` describes it to the user."""
        self.check()
        if self.is_list or not all(key in self.keys for key in keys):
            raise self._other_shape(shape)

    def expect_list(self, shape: str) -> None:
        self.check()
        if not self.is_list:
            raise self._other_shape(shape)

    def _other_shape(self, shape: str) -> RrcdataError:
        return refusal("bad-file", Place(self.where), cause=f"the file is not {shape}", cure="Check --from.")

    def items(self, key: str | None = None) -> list[Raw]:
        """The items of the top-level list, or of the list under a key."""
        if key is None:
            return self._top if isinstance(self._top, list) else []
        return self.value(key, list[Raw] | None) or []

    def members_in(self, key: str) -> list[tuple[str, Raw]]:
        """The members of the object under a key, repeated keys included."""
        self.value(key, dict[str, Raw])  # which refuses anything but an object
        members = msgspec.json.decode(self.keys[key], type=dict[Key, Raw], dec_hook=Key)
        return [(inner.name, raw) for inner, raw in members.items()]

    def span(self, key: str | None) -> range:
        """Where in `data` the value of a key lies, or the top-level list."""
        if key is None:
            return range(self.data.index(b"["), self.data.rindex(b"]") + 1)
        start = _address(self.keys[key]) - _address(self.data)
        return range(start, start + len(self.keys[key]))

    def blocks(self, span: range) -> Iterator[bytes]:
        return (self.data[start : min(start + BLOCK_BYTES, span.stop)] for start in span[::BLOCK_BYTES])

    def released(self, span: range) -> Iterator[bytes]:
        """Like `blocks`, but read anew, so that a long file's bytes are not held beside all that is made of them."""
        if self.source.encoding or len(self.data) <= limits.JSON_PART_BYTES:
            yield from self.blocks(span)
            return
        for name in ("data", "_top", "members", "keys"):
            vars(self).pop(name, None)
        passed = 0
        for block in self.source.utf8_blocks(self.name):
            yield block[max(span.start - passed, 0) : max(span.stop - passed, 0)]
            passed += len(block)

    def value(self, key: str, kind: Any) -> Any:
        return self.decode(self.keys.get(key, NULL), kind, key)

    def decode(self, raw: Raw, kind: Any, key: str) -> Any:
        try:
            return msgspec.json.decode(raw, type=kind, strict=False)
        except RecursionError:
            raise self._too_deep() from None
        except INVALID as error:
            raise refusal("bad-file", Place(self.where, self._line_of(raw), detail=f"{key}: {error}")) from None

    def others(self, *read: str) -> dict[str, Any]:
        """The top-level members that the reader does not know, and that are not null."""
        unread = {key: self.value(key, Any) for key in self.keys if key not in read}
        return {key: value for key, value in unread.items() if value is not None}

    def sample(self, raw: Raw | None = None) -> dict[str, Any]:
        """For recognisers: a value's first object, or that of the top-level list. Empty if there is none."""
        try:
            if raw is not None and start_of(raw) == b"{":
                return dict(msgspec.json.decode(raw))
            return dict(msgspec.json.decode(self.items()[0] if raw is None else _first_item(raw)))
        except RecursionError:
            self._top = self._too_deep()  # for `check` to tell, if no format takes the file
            return {}
        except (*INVALID, IndexError, TypeError, ValueError):
            return {}

    def record(
        self, raw: Raw, kind: type[Kind], log: Log, image: str | None = None, region: int | None = None
    ) -> Kind | None:
        """One record, or None after logging what is wrong with it."""
        try:
            return decode_record(raw, kind)
        except RecursionError:
            raise self._too_deep() from None
        except INVALID as error:
            self.fault(log, raw, str(error), image, region)
            return None

    def records(self, raw: Raw, kind: type[Kind], log: Log, image: str | None = None) -> list[Kind]:
        """The readable records of a list."""
        try:
            records: list[Kind] = _list_decoder(kind).decode(raw)
            return records
        except INVALID:
            return self._records_one_by_one(raw, kind, log, image)

    def optional_records(self, raw: Raw, kind: type[Kind], log: Log, image: str) -> list[Kind] | None:
        """None for null, which a picture that is not labelled has in place of its list."""
        return None if start_of(raw) == b"n" else self.records(raw, kind, log, image)

    def _records_one_by_one(self, raw: Raw, kind: type[Kind], log: Log, image: str | None) -> list[Kind]:
        """The slow way, for a list in which a record has a fault or an unknown key."""
        try:
            items = _ITEMS.decode(raw)
        except INVALID as error:
            self.fault(log, raw, str(error), image)
            return []
        records = (self.record(item, kind, log, image, position) for position, item in enumerate(items))
        return [record for record in records if record is not None]

    def fault(self, log: Log, raw: Raw, detail: str, image: str | None = None, region: int | None = None) -> None:
        if not self._faults and not is_utf8(self.data):
            self.source.text(self.name)  # bytes that do not decode have their own message
        line = self._line_of(raw) if self._faults < PLACES_KEPT else None  # counting is slow, and few are shown
        self._faults += 1
        log.add("bad-record", Place(self.where, line, image, region, detail))

    @cached_property
    def has_lines(self) -> bool:
        return self.lines_before > 0 or self.data.find(b"\n", 0, len(self.data) - 1) >= 0

    def _line_of(self, raw: Raw) -> int | None:
        """None for a file that is all on one line, and for a value that is no part of it."""
        # A `Raw` is a view of the file's bytes. A search for its content could find an earlier record that is alike.
        position = _address(raw) - _address(self.data)
        if not 0 <= position < len(self.data) or not self.has_lines:
            return None
        return self.lines_before + self.data.count(b"\n", 0, position) + 1


def _first_item(raw: Raw) -> Raw | str:
    if len(raw) > _LONG_LIST and start_of(raw) == b"[":
        start = bytes(memoryview(raw)[1:_LONG_LIST]).decode(errors="replace").lstrip()
        with suppress(ValueError):  # the item is longer than that
            return start[: json.JSONDecoder().raw_decode(start)[1]]
    first: Raw = _ITEMS.decode(raw)[0]
    return first


def _address(data: Any) -> int:
    return int(np.frombuffer(data, np.uint8).ctypes.data)


@cache
def _decoder(kind: Any) -> Any:
    return msgspec.json.Decoder(kind, strict=False)


@cache
def _list_decoder(kind: Any) -> Any:
    return _decoder(list[kind])


def decode_record(raw: Raw | bytes | str, kind: type[Kind]) -> Kind:
    try:
        record: Kind = _decoder(kind).decode(raw)
        return record
    except msgspec.ValidationError:
        values = msgspec.json.decode(raw, type=dict[str, Any])
    if undecoded := _raw_fields(kind):
        members = msgspec.json.decode(raw, type=dict[str, Raw])
        values |= {key: members[key] for key in undecoded if key in members}
    return convert_record(kind.tidy(values), kind)


@cache
def _raw_fields(kind: Any) -> list[str]:
    """A record leaves a list of records undecoded, so that each of those has its own faults and its own line."""
    return [field.encode_name for field in msgspec.structs.fields(kind) if field.type is Raw]


def convert_record(values: dict[str, Any], kind: type[Kind]) -> Kind:
    names = kind.__struct_encode_fields__
    record = msgspec.convert({key: value for key, value in values.items() if key in names}, kind, strict=False)
    record.other = {key: value for key, value in values.items() if key not in names} or None
    return record


def with_inner_records(values: dict[str, Any], key: str, kind: type[Record]) -> dict[str, Any]:
    """For a `tidy`: the objects listed under a key become records, which keep their own unknown keys."""
    items = values.get(key)
    if not isinstance(items, list):
        return values
    return values | {key: [convert_record(item, kind) if isinstance(item, dict) else item for item in items]}


def start_of(raw: Raw) -> bytes:
    """The first byte, which tells a value's type."""
    return bytes(memoryview(raw)[:1])


def transcription(value: Text) -> str | None:
    """A text that was saved as a JSON number is still a text."""
    return value if value is None or isinstance(value, str) else str(value)


def known(**values: Any) -> dict[str, Any]:
    """The keywords that have a value."""
    return {key: value for key, value in values.items() if value is not None}


def write_joined(
    file: BinaryIO, parts: Iterable[list[Any] | dict[str, Any]], brackets: bytes = b"[]", separator: bytes = b",\n"
) -> None:
    """Write lists as one list, or dicts as one object, without holding the whole in memory."""
    file.write(brackets[:1])
    for position, encoded in enumerate(map(msgspec.json.encode, filter(None, parts))):
        if position:
            file.write(separator)
        file.write(memoryview(encoded)[1:-1])
    file.write(brackets[1:])
