"""A first look at a file, shared by all the recognisers."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.ids import base_name, natural_key
from rrcdata.files.source import Source, split_lines

if TYPE_CHECKING:
    from rrcdata.formats.jsonfile import JsonFile

HEAD_BYTES = 1 << 18
# Files that lie beside labels and are none: papers, word lists, and what labelling programs and rrcdata leave.
_NOT_LABELS = re.compile(
    r"(?:read_?me|licen[cs]e|copying|changelog|citation|requirements|classes|filestate|manifest|dataset_infos?)"
    r"(?:[-_ .][^0-9]*)?\.\w+|(?:new_|pair_)?voc_.*|.*vocabular.*|.*\.manifest\.json",
    re.IGNORECASE,
)
_XML_ROOT = re.compile(r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>\s*)*+<([\w.-]+)", re.DOTALL)


class Peek:
    def __init__(self, source: Source, name: str) -> None:
        self.source = source
        self.name = name
        self.where = source.where(name)

    @staticmethod
    def of(source: Source, name: str) -> "Peek":
        return source.cache.pop(name, None) or Peek(source, name)

    @cached_property
    def head(self) -> str:
        return self.source.head(self.name, HEAD_BYTES)

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that are not blank."""
        return [line for line in split_lines(self.head)[:2000] if line.strip()]

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Whether at least half of the first lines pass, leaving a title aside."""
        passed = [bool(test(line)) for line in self.lines[:50]]
        return True in passed[:10] and 2 * sum(passed) >= len(passed) - passed.index(True)

    @cached_property
    def xml_root(self) -> str:
        match = _XML_ROOT.match(self.head[:8192].replace("\0", "").lstrip("\ufffd"))  # it may declare UTF-16
        return match[1].lower() if match else ""

    @cached_property
    def is_json(self) -> bool:
        return self.head.lstrip()[:1] in ("{", "[")

    @cached_property
    def json(self) -> "JsonFile":
        from rrcdata.formats.jsonfile import JsonFile

        return JsonFile(self.source, self.name)


def label_files(source: Source, suffixes: tuple[str, ...]) -> list[str]:
    names = source.select(suffixes)
    if source.is_file:
        return names
    return [name for name in names if _is_prefixed_text(name) or not _NOT_LABELS.fullmatch(base_name(name))]


def _is_prefixed_text(name: str) -> bool:
    return name.startswith(("gt_", "res_")) and not name.endswith(".manifest.json")


def documents(
    source: Source, suffixes: tuple[str, ...], fits: Callable[[Peek], bool], log: Log, quiet: Sequence[str] = ()
) -> Iterator[Peek]:
    """The files of a source that fit a format. If none does, all of them, so that their faults are named."""
    others, found = [], False
    for name in sorted(label_files(source, suffixes), key=natural_key):
        peek = Peek.of(source, name)
        if not source.is_file and any(word in base_name(name).lower() for word in quiet):
            continue
        if source.is_file or fits(peek):
            found = True
            yield peek
        else:
            others.append(name)
    for name in others:
        peek = Peek(source, name)
        if not found:
            yield peek
        elif fault := syntax_fault(peek):
            log.extend(fault.findings)
        else:
            log.add("passed-over", Place(peek.where))


def syntax_fault(peek: Peek) -> RrcdataError | None:
    """Why a file that no format claims cannot be read by any: its encoding, or broken JSON or XML."""
    try:
        if peek.xml_root or peek.name.lower().endswith(".xml"):
            from rrcdata.formats.xmlfile import parse

            parse(peek)
        elif peek.name.lower().endswith(".json"):
            peek.source.text(peek.name)
            peek.json.check()
        elif peek.name.lower().endswith((".txt", ".csv", ".tsv", ".gt", ".jsonl")):
            peek.source.text(peek.name)
    except RrcdataError as error:
        return error
    return None
