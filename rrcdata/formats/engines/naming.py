"""The ids of an engine's pages: from the picture that a file names, or else from the file's own name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rrcdata.core.findings import Log, Place, excerpt
from rrcdata.core.ids import id_of, ids_of, is_picture
from rrcdata.files.source import Source, common_folder

_NO_NAMES = ("", "-", "stdin", "unknown")
_TEMPORARY = re.compile(
    r"(?:^|[/\\])(?:tess_\w+_input|\d{6}_ocr)\.\w+$"  # the files of pytesseract and OCRmyPDF
    r"|[/\\](?:[Tt]e?mp|T)[/\\](?:tess_|tmp)\w{6,8}(?:\.\w+)?$"  # those that Python makes in the temporary folder
)
_ENDINGS = re.compile(r"(?<=[^/])(?:\.pdf)?(?:_res)?(?:\.(?:hocr|x?html?|ocr|page|alto|xml|jsonl?|txt|[ct]sv))*$", re.I)
_PDF = re.compile(r"\.pdf$", re.IGNORECASE)


class Origin(NamedTuple):
    """What is known of a page's identity."""

    file: str
    name: str | None
    number: int | None
    has_siblings: bool = False


class Named(NamedTuple):
    ids: list[str]
    file_names: list[str | None]


def name_pages(pages: Sequence[Origin], source: Source, log: Log) -> Named:
    """Give each page its id and its picture's file name. The pages of one document get `_p1`, `_p2` and so on."""
    own = _own_ids([page.file for page in pages])
    stated = _without_shared([_stated_id(page.name) for page in pages], pages, source, log)
    ids = [name or own[page.file] for name, page in zip(stated, pages, strict=True)]
    names = [page.name if name and _is_picture(page.name) else None for name, page in zip(stated, pages, strict=True)]

    documents = defaultdict(list)
    for row, page in enumerate(pages):
        documents[page.file, ids[row]].append(row)
    for rows in documents.values():
        siblings = [pages[row] for row in rows]
        if len(siblings) > 1 or siblings[0].has_siblings:
            for row, number in zip(rows, _numbers(siblings), strict=True):
                ids[row] += f"_p{number}"
                names[row] = None
    return Named(ids, names)


def page_name(document: str, number: int) -> str:
    """For a format that saves each page of a PDF in a file of its own."""
    return f"{id_of(_PDF.sub('', document))}_p{number}"


def names_nothing(name: str | None) -> bool:
    return name is None or name.strip().lower() in _NO_NAMES or _TEMPORARY.search(name) is not None


def bare_name(file: str) -> str:
    """Without the endings that tell an engine's files of one picture apart."""
    return _ENDINGS.sub("", file, count=1)


def _own_ids(files: list[str]) -> dict[str, str]:
    files = list(dict.fromkeys(files))
    folder = common_folder(files)
    bare = [bare_name(file.removeprefix(folder)) for file in files]
    return dict(zip(files, ids_of(bare), strict=True))


def _stated_id(name: str | None) -> str | None:
    return None if names_nothing(name) else id_of(_PDF.sub("", (name or "").strip()))


def _without_shared(ids: list[str | None], pages: Sequence[Origin], source: Source, log: Log) -> list[str | None]:
    """Several files state one name when a program passes every picture through the same temporary file."""
    uses = {(name, page.file): page for name, page in zip(ids, pages, strict=True) if name}
    files = Counter(name for name, _ in uses)
    for (name, file), page in uses.items():
        if files[name] > 1:
            cause = "several files name the same picture, so each was named after itself"
            place = Place(source.where(file), detail=excerpt(page.name or ""))
            log.add("assumed-reading", place, cause=cause, cure="Check that they are of one run.", severity="warning")
    return [name if name and files[name] == 1 else None for name in ids]


def _is_picture(name: str | None) -> bool:
    return name is not None and is_picture(name)


def _numbers(pages: list[Origin]) -> Sequence[int]:
    """The page numbers that the file states, since an engine may have been given only some pages."""
    stated = [page.number for page in pages if page.number and page.number > 0]
    return stated if len(set(stated)) == len(pages) else range(1, len(pages) + 1)
