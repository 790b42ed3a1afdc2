"""EasyOCR's `readtext`, saved as JSON or as Python and its command print it."""

import re
from dataclasses import replace
from typing import Any

import msgspec

from rrcdata.core.findings import Log, excerpt
from rrcdata.formats.contract import Reading, ReadRequest, few_of
from rrcdata.formats.engines.entry_lists import pages_of
from rrcdata.formats.engines.nested_json import BEFORE_ENTRY, document
from rrcdata.formats.engines.pages import Page
from rrcdata.formats.engines.reading import Engine, EngineOptions
from rrcdata.formats.parsing.preview import FilePreview

_NUMBER = r'(?:np\.\w++\()?"?(?:[-+\d.e]++|nan)"?\)?'  # NumPy 2 prints its type round a number
_POINTS = rf"\[(?:\s*+\[\s*+{_NUMBER}\s*+,\s*+{_NUMBER}\s*+\]\s*+,?){{3,}}+\s*+\]"
_STRING = r"""'(?:[^'\\]|\\[\\'nrtxuU])*+'|"(?:[^"\\]|\\[\\"/bfnrtxuU])*+\""""
_ENTRY = (
    rf"(?:[\[(]|\{{'boxes':)\s*+(?P<points>{_POINTS})\s*+,\s*+(?:'text':\s*+)?(?P<text>{_STRING})\s*+"
    rf"(?:,\s*+(?:'confident':\s*+)?(?P<score>{_NUMBER})\s*+)?[\])}}]"
)
_OBJECT = rf'\{{(?=[^{{}}]*"boxes"\s*:\s*{_POINTS})(?=[^{{}}]*"text"\s*:\s*")|"\{{\\"boxes\\":'
_FIRST = rf"{BEFORE_ENTRY}(?:{_ENTRY}|{_OBJECT})"
_BARE_NUMBER = r"(?<![\w.])[-+\d.][-+\d.e]*|nan"


def _fits(file: FilePreview) -> bool:
    return file.head.lstrip().startswith(("[", "(", "{")) and re.match(_FIRST, file.head) is not None


def _is_printed(file: FilePreview) -> bool:
    """Rather than saved as one JSON document."""
    return _fits(file) and not (file.is_json and file.json.is_valid and file.json.is_list)


def _read(request: ReadRequest[EngineOptions], log: Log) -> Reading:
    """The command prints nothing for a picture without text. Beside saved lists, an empty file is a failure."""
    files = few_of([request.preview(name) for name in request.source.select(_ENGINE.suffixes)[:1000]])
    if not any(map(_is_printed, files)):
        return _ENGINE.read(request, log)
    engine = replace(
        _ENGINE,
        fits=lambda file: _fits(file) or not file.lines,
        pages=lambda file, log: _pages(file, log) if file.lines else [Page([])],
    )
    return engine.read(request, log)


def _pages(file: FilePreview, log: Log) -> list[Page]:
    if not _fits(file) or file.json.is_valid:
        return pages_of(document(file))
    if file.head.lstrip().startswith('{"boxes"'):
        return pages_of([msgspec.json.decode(line) for line in file.source.lines(file.name) if line.strip()])
    if file.name.lower().endswith(".json") and re.match(r"\s*\[\s*\[", file.head) and "'" not in file.head:
        file.json.check()  # it is JSON that was cut short
    return pages_of(_printed_entries(file.source.text(file.name)))


def _printed_entries(printed: str) -> list[Any]:
    """The text is matched against the forms that Python prints, and never evaluated."""
    rest = re.sub(_ENTRY, "", printed)
    if stray := re.search(r"[^\s,\[\]].*", rest):
        raise ValueError(f"{excerpt(stray[0])} is not an outline, a text and a confidence")
    if rest.count("[") > 1 or rest.count("[") != rest.count("]"):
        raise ValueError("it is cut short, or holds the results of several pictures without their names")
    return [
        [_numbers(entry["points"]), _unescaped(entry["text"][1:-1]), *_numbers(entry["score"] or "")]
        for entry in re.finditer(_ENTRY, printed)
    ]


def _numbers(printed: str) -> list[float]:
    return list(map(float, re.findall(_BARE_NUMBER, printed)))


def _unescaped(text: str) -> str:
    plain = text.encode("latin-1", "backslashreplace").decode("unicode_escape")
    return plain.encode("utf-16", "surrogatepass").decode("utf-16")  # it joins pairs, and refuses a lone half


_ENGINE = Engine(name="easyocr", suffixes=(".json", ".jsonl", ".txt"), fits=_fits, pages=_pages)
EASY_OCR = _ENGINE.format(
    summary="The results of EasyOCR's readtext(), saved as JSON or as they are printed",
    verified="one saved result; for printed results and paragraphs, only the source code of version 1.7.2",
    frame="view",
    read=_read,
    nearest="paddle",
)
