"""The long list or map of objects in a JSON document, such as COCO's annotations, decoded a run of objects at a time.

As in `json_parts`, a cut is guessed from the bytes round it, and the parser proves it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import Any

import msgspec

from rrcdata.core.findings import Log
from rrcdata.formats.parsing.json_files import INVALID, JsonFile, Key, Kind, convert_record, start_of

RUN_BYTES = 1 << 17  # the objects of a longer run would not stay in the processor's cache
_GUESSES = 32  # all but one in an object are wrong where it holds a list of objects itself
_OBJECTS = msgspec.json.Decoder(list[dict[str, Any]])
_AFTER_AN_OBJECT = {
    b"[]": re.compile(rb"\}\s*,(?=\s*\{)"),
    b"{}": re.compile(rb'\}\s*,(?=\s*"[^"]*"\s*:\s*\{)'),
}


class Run(JsonFile):
    """Some neighbouring objects, as a document of their own. A fault has its line in the whole file."""

    def __init__(self, whole: JsonFile, decoder: Any, lines_before: int, data: bytes) -> None:
        super().__init__(whole.source, whole.name)
        self._decoder = decoder
        self.data = data
        self.lines_before = lines_before
        self.has_lines = whole.has_lines

    @cached_property
    def decoded(self) -> Any:
        """All the objects in one go. None unless each is exactly of the kind that was asked for."""
        try:
            return self._decoder.decode(self.data)
        except INVALID:
            return None

    def readable(self, kind: type[Kind], log: Log) -> list[Kind]:
        """The records of a list, without those whose fault has been logged."""
        records = self.decoded or self._with_other_keys(kind) or [self.record(raw, kind, log) for raw in self.items()]
        return [record for record in records if record is not None]

    def _with_other_keys(self, kind: type[Kind]) -> list[Kind] | None:
        try:
            return [convert_record(kind.tidy(values), kind) for values in _OBJECTS.decode(self.data)]
        except INVALID:
            return None

    def keyed_records(self, kind: type[Kind], log: Log) -> Iterator[tuple[str, Kind | None]]:
        """The keys of a map with their records, or with None once the fault has been logged."""
        if self.decoded is not None:
            return zip([key.name for key in self.decoded], self.decoded.values(), strict=True)
        return ((key, self.record(raw, kind, log, key)) for key, raw in self.members)


def list_runs(file: JsonFile, key: str | None, kind: Any, *, last_use: bool = False) -> Iterator[Run]:
    """Cut the list under a key, or the top-level one, into runs. `last_use` frees the file's bytes first."""
    if key is not None and not _opens_with(file, key, b"["):
        file.items(key)  # which refuses all but null
        return iter(())
    return _runs(file, key, msgspec.json.Decoder(list[kind]), b"[]", last_use=last_use)


def map_runs(file: JsonFile, key: str, kind: Any, *, last_use: bool = False) -> Iterator[Run]:
    """Cut an object whose values are objects into runs, as `list_runs` cuts a list. A repeated key comes twice."""
    if not _opens_with(file, key, b"{"):
        file.value(key, dict[str, Any] | None)
        return iter(())
    return _runs(file, key, msgspec.json.Decoder(dict[Key, kind], dec_hook=Key), b"{}", last_use=last_use)


def _opens_with(file: JsonFile, key: str, bracket: bytes) -> bool:
    return key in file.keys and start_of(file.keys[key]) == bracket


def _runs(file: JsonFile, key: str | None, decoder: Any, brackets: bytes, *, last_use: bool) -> Iterator[Run]:
    span = file.span(key)
    lines = file.data.count(b"\n", 0, span.start) if file.has_lines else 0
    blocks = file.released(span) if last_use else file.blocks(span)
    return _cut_up(blocks, brackets, lines, partial(Run, file, decoder))


def _cut_up(blocks: Iterable[bytes], brackets: bytes, lines: int, make: Callable[[int, bytes], Run]) -> Iterator[Run]:
    waiting = bytearray()
    enough = RUN_BYTES
    for block in blocks:
        waiting += block
        while len(waiting) > 2 * enough:
            run = _first_run(waiting, enough, brackets, partial(make, lines))
            if run is None:
                enough *= 2  # so that what cannot be cut is not parsed again for every block
                break
            yield run
            del run.decoded  # so that the next run's objects get the same memory
            lines += run.data.count(b"\n") if run.has_lines else 0
            waiting[: len(run.data)] = brackets[:1]
            enough = RUN_BYTES
    last = make(lines, bytes(waiting))
    if last.decoded is None:
        last.check()  # the file may have changed since it was first read
    yield last


def _first_run(waiting: bytearray, start: int, brackets: bytes, make: Callable[[bytes], Run]) -> Run | None:
    """Up to the first cut after `start`. The closing bracket takes the place of the comma there."""
    for guess in islice(_AFTER_AN_OBJECT[brackets].finditer(waiting, start), _GUESSES):
        run = make(b"".join([memoryview(waiting)[: guess.end() - 1], brackets[1:]]))
        if run.decoded is not None or run.is_valid:
            return run
    return None
