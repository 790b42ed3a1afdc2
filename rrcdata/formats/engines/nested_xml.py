"""What hOCR, ALTO and PAGE share: which files are theirs, and the walk over their nested elements."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.ids import base_name
from rrcdata.core.labels import Level
from rrcdata.formats.contract import Reading, ReadRequest
from rrcdata.formats.documents import documents
from rrcdata.formats.engines.holders import MADE, Made, without_made
from rrcdata.formats.engines.naming import bare_name
from rrcdata.formats.engines.pages import Found
from rrcdata.formats.engines.reading import Engine, EngineOptions
from rrcdata.formats.parsing import xml_files as xml
from rrcdata.formats.parsing.html_files import has_hocr_mark, is_web_page
from rrcdata.formats.parsing.label_files import pass_over
from rrcdata.formats.parsing.preview import FilePreview

_CATALOGUES = ("mets", "trpdocmetadata")  # the roots of the files that list the pages of an export


class XmlEngine(Engine):
    def read(self, request: ReadRequest[EngineOptions], log: Log) -> Reading:
        return self.read_files(self._own_files(request, log), request, log)

    def _own_files(self, request: ReadRequest[EngineOptions], log: Log) -> Iterator[FilePreview]:
        """Programs export the same page in several of these formats, and nothing is lost by reading only one."""
        read = set()
        others = []
        for file in documents(request, self.suffixes, lambda file: self.fits(file) or _is_known(file), log):
            if request.source.is_file or self.fits(file) or not _is_known(file):
                read.add(bare_name(base_name(file.name)))
                yield file
            elif is_web_page(file):
                log.add("passed-over", Place(file.where), cause="passed over, since it is no hOCR", severity="info")
            elif file.xml_root not in _CATALOGUES:
                others.append(file.name)
        for name in others:
            if bare_name(base_name(name)) not in read:
                pass_over(request.preview(name), log)


def _is_known(file: FilePreview) -> bool:
    """Whether it is of a kind that lies beside such labels. An empty file may be a result that was never written."""
    if file.xml_root in ("alto", "pcgts", *_CATALOGUES) or has_hocr_mark(file.head):
        return True
    return is_web_page(file) and bool(file.head.strip())


@dataclass(frozen=True)
class Walk:
    """The walk over one file's elements. An element without a level is looked through."""

    level_of: Callable[[xml.Element], Level | None]
    region: Callable[[xml.Element, Level], Found]  # without its children; a ValueError is a fault of the element
    file: FilePreview
    log: Log

    def regions_in(self, page: xml.Element) -> list[Found]:
        return without_made(self._inside(page))

    def _inside(self, element: xml.Element) -> list[Found]:
        regions = []
        for child in element.iterchildren("*"):
            found = self._found(child)
            inner = self._inside(child)
            if found is None:
                regions += inner
            elif (child.get("id") or child.get("ID") or "").startswith(MADE):
                regions.append(Made(found.level, text=found.text, score=found.score, children=inner))
            else:
                found.children = inner
                found.line = child.sourceline
                regions.append(found)
        return regions

    def _found(self, element: xml.Element) -> Found | None:
        level = self.level_of(element)
        try:
            return level and self.region(element, level)
        except ValueError as error:
            xml.report(error, element, self.file, self.log)
            return None


def root_of(file: FilePreview, tag: str) -> xml.Element:
    root = xml.parse(file)
    if xml.local_name(root).lower() != tag.lower():
        raise ValueError(f"its root is <{xml.local_name(root)}>, and not <{tag}>")
    return root


def numbers(text: str, name: str) -> list[float]:
    """The numbers in a text, which commas or spaces divide. `name` is for the message."""
    try:
        return [float(part) for part in text.replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"{name} {excerpt(text)} is not a list of numbers") from None


def points(text: str | None, name: str) -> list[float]:
    flat = numbers(text or "", name)
    if len(flat) % 2:
        raise ValueError(f"{name} {excerpt(text or '')} is not pairs of x and y")
    return flat


def stated_number(element: xml.Element, name: str) -> float | None:
    """An attribute's number, unless it is absent or blank. Some programs write it with a decimal comma."""
    text = element.get(name, "").strip()
    try:
        return float(text.replace(",", ".")) if text else None
    except ValueError:
        raise ValueError(f"{name}={excerpt(text)} is not a number") from None


def count_elements(root: xml.Element, *tags: str) -> int:
    """The elements with these tags, in any namespace."""
    return sum(1 for _ in root.iter(*("{*}" + tag for tag in tags)))


def is_tesseract(producer: str | None) -> bool:
    return (producer or "").strip().lower().startswith("tesseract")
