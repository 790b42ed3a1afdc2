"""Telling a source's format from its content."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from rrcdata.core.findings import Log, Place, refusal
from rrcdata.core.labels import Role
from rrcdata.files.source import Source
from rrcdata.formats.contract import NO_FIT, SPECIFIC_FIT, Format
from rrcdata.formats.parsing.label_files import label_files, syntax_fault
from rrcdata.formats.parsing.preview import FilePreview
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, PictureFiles, is_blank
from rrcdata.formats.registry import FORMATS

SUFFIXES = tuple({suffix for format in FORMATS.values() for suffix in format.suffixes})
# Files looked at, spread over the source. The reader then holds every line to the format that they showed.
SAMPLE, TEXT_SAMPLE = 16, 600


def recognise(source: Source, role: Role | None = None) -> str:
    previews = _sample(source)
    by_name = not source.is_file or source.path.suffix.lower() == ".parquet"
    fits = {
        name: format.recognise(
            [preview for preview in previews if not by_name or preview.name.lower().endswith(format.suffixes)]
        )
        for name, format in FORMATS.items()
    }
    best = [name for name, fit in fits.items() if fit == max(fits.values()) != NO_FIT]
    if len(best) == 1:
        source.cache.update({preview.name: preview for preview in previews if "json" in vars(preview)})
        return best[0]
    place = Place(str(source.path))
    if best:
        cure = f"Choose with {' or '.join(f'--from {name}' for name in best)}, or name one file."
        raise refusal("ambiguous-format", place, cause=f"the source fits {' and '.join(best)}", cure=cure)
    if all(is_blank(preview.head) for preview in previews):
        if role == "results" and not source.is_folder and (source.is_file or not source.names):
            return "ic15"  # the portal scores an empty zip as 0
        if previews and not source.is_file and (role or PictureFiles(source, TEXT_SUFFIXES, Log()).role) == "results":
            return "ic15"  # a detector found nothing, which all the line formats write alike
        held = ", ".join(source.names[:3]) + (", ..." if len(source.names) > 3 else "")
        raise refusal("empty-source", Place(place.file, detail=None if source.is_file or not held else f"only {held}"))
    log = Log()
    for fault in filter(None, map(syntax_fault, previews)):
        log.extend(fault.findings)
    log.check()
    first = next(preview for preview in previews if not is_blank(preview.head))
    raise refusal("unrecognised", Place(first.where, detail=f"it begins {first.head.strip()[:60]!r}"))


def outranks(format: Format[Any], source: Source) -> bool:
    """Whether these files have a mark of the format, by which they would win over any files beside them."""
    previews = [preview for preview in _sample(source) if preview.name.lower().endswith(format.suffixes)]
    return format.recognise(previews) == SPECIFIC_FIT


def _sample(source: Source) -> list[FilePreview]:
    by_suffix = defaultdict(list)
    for name in label_files(source, SUFFIXES):
        by_suffix[name[name.rfind(".") :].lower() if not source.is_file else PurePosixPath(name).suffix].append(name)
    previews = []
    for suffix, names in by_suffix.items():
        step = -(-len(names) // (TEXT_SAMPLE if suffix in TEXT_SUFFIXES else SAMPLE))
        previews += [FilePreview(source, name) for name in names[::step]]
    return previews
