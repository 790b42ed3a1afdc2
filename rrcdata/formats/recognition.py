"""Telling a source's format from its content."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple

from rrcdata.core.codes import CODES
from rrcdata.core.findings import Log, Place, RrcdataError, refusal
from rrcdata.core.labels import Role
from rrcdata.files.source import Source, StrPath
from rrcdata.formats.contract import GENERAL_FIT, NO_FIT, SPECIFIC_FIT, Format
from rrcdata.formats.parsing import html_files, mat_files
from rrcdata.formats.parsing.failures import refuse_failure, saved_failure
from rrcdata.formats.parsing.label_files import label_files, syntax_fault
from rrcdata.formats.parsing.only_pictures import format_of_pictures, holds_only_pictures, lists_pictures
from rrcdata.formats.parsing.picture_texts import PictureTexts
from rrcdata.formats.parsing.preview import FilePreview, Glance
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES, is_blank
from rrcdata.formats.registry import ENGINES, LISTED, format_named, label_suffixes, suffixes_by_format

# Files looked at, spread over the source. The reader then holds every line to the format that they showed.
SAMPLE = 16
TEXT_SAMPLE = 600
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
_PACKED = {".tar", ".gz", ".tgz", ".bz2", ".xz", ".rar", ".7z"}
_PICTURES_CURE = "If the pictures have no labels, add --from pictures."
FILE_NAMES_CURE = "If the texts are in the pictures' names, as in TEXT_7.jpg, add --from file-names."
_ID_AND_TEXT = re.compile(r"(?>[\w./-]*?\d)[\w./-]*+[\t ,]\S")  # with no going back, as a line may be long


class Rivals(NamedTuple):
    """The formats that fit less well than the best one, and the files that recognition looked at."""

    formats: Sequence[Format[Any]] = ()
    previews: Sequence[FilePreview] = ()


class Recognised(NamedTuple):
    format: Format[Any]
    previews: dict[str, FilePreview]  # of the files that were parsed on the way, for the reader
    rivals: Rivals


def recognise(source: Source, role: Role | None = None, images: Sequence[StrPath] = ()) -> Recognised:
    """Find the one format that fits the source best, or refuse and say why there is none."""
    _refuse_workbook(source)
    previews = [] if _is_one_picture(source) else _sample(source, images, role)
    only_pictures = len(previews) <= SAMPLE and holds_only_pictures(source)  # more files than that are no mere notes
    if only_pictures and not any(map(lists_pictures, previews)):
        return _without_rivals(format_of_pictures(source))
    if _are_empty_results(source, previews):
        return _without_rivals("rapidocr")  # all the engines write that alike
    fits = _fits(source, previews)
    best = _labels_before_results(_best(fits, source, previews), source, previews, role)
    if len(best) == 1:
        return _with_rivals(best[0], fits, source, previews)
    if best:
        raise _ambiguous(source, best)
    if only_pictures:
        return _without_rivals(format_of_pictures(source))
    if not all(is_blank(preview.head) for preview in previews):
        raise _unrecognised(source, previews)
    if _found_nothing(source, role, has_files=bool(previews)):
        return _without_rivals("ic15")  # all the line formats write that alike
    raise _empty(source)


def _without_rivals(name: str) -> Recognised:
    return Recognised(format_named(name), {}, Rivals())


def _with_rivals(best: str, fits: dict[str, int], source: Source, previews: list[FilePreview]) -> Recognised:
    others = [format_named(name) for name, fit in fits.items() if name != best and fit >= GENERAL_FIT]
    rivals = Rivals(others, previews) if others and not source.is_file else Rivals()
    parsed = {preview.name: preview for preview in previews if preview.is_parsed}
    return Recognised(format_named(best), parsed, rivals)


def _is_one_picture(source: Source) -> bool:
    """Its bytes are not looked at, since they could pass for lines."""
    return source.is_file and bool(source.picture_names()) and not source.path.name.lower().endswith(label_suffixes())


def _refuse_workbook(source: Source) -> None:
    if source.path.suffix.lower() in _WORKBOOKS - set(label_suffixes()):
        cause = "this is a spreadsheet's own file"
        raise refusal("unrecognised", Place(str(source.path)), cause=cause, cure='Save it as "CSV UTF-8".')


def _are_empty_results(source: Source, previews: list[FilePreview]) -> bool:
    """One empty list alone may be COCO's, and one empty object LSVT's, for all the pictures."""
    if not previews or not all(preview.is_nothing and preview.name.lower().endswith(".json") for preview in previews):
        return False
    return not source.is_file or previews[0].head.strip() not in ("[]", "{}")


def _fits(source: Source, previews: list[FilePreview]) -> dict[str, int]:
    """How well each format fits.

    A header settles that its file is a table, whatever shape the rows have. But people keep captions and predictions
    in tables too, so it gives no rank over the labels beside it.
    """
    fits = _own_fits(source, previews)
    if fits["table"] == NO_FIT:
        return fits
    table = format_named("table")
    beside = _own_fits(source, [preview for preview in previews if table.recognise([preview]) == NO_FIT])
    settled = {name: fit if fit > GENERAL_FIT else beside[name] for name, fit in fits.items()}
    return settled | {"table": min(fits["table"], GENERAL_FIT)}


def _own_fits(source: Source, previews: list[FilePreview]) -> dict[str, int]:
    """What each format says of itself. A single file may have any extension."""
    by_suffix = not source.is_file or source.path.suffix.lower() == ".parquet"
    with_suffix = cache(partial(_with_suffix, previews))  # many formats have the same
    fits = {}
    for name, suffixes in suffixes_by_format().items():
        candidates = with_suffix(suffixes) if by_suffix else previews
        fits[name] = format_named(name).recognise(candidates) if candidates else NO_FIT
    return fits


def _best(fits: dict[str, int], source: Source, previews: list[FilePreview]) -> list[str]:
    """The names of the formats that fit better than all others."""
    best = max(fits.values())
    if best == NO_FIT:
        return []
    names = [name for name, fit in fits.items() if fit == best]
    if len(names) > 1 or names[0] in LISTED:
        return names
    # A plug-in's mark settles what its own files are, and must not hide other labels beside them.
    plugin = format_named(names[0])
    others = [preview for preview in previews if plugin.recognise([preview]) == NO_FIT]
    return names + _best(_fits(source, others), source, others)


def _labels_before_results(
    best: list[str], source: Source, previews: list[FilePreview], role: Role | None
) -> list[str]:
    """An engine's mark must not hide the labels beside its results, or it would be scored against itself.

    Both are named where either may be meant: people keep their own labels in the formats that can be written, an
    engine's plain text looks like a sidecar, and a list of texts may be a summary of the run.
    """
    engines = [format_named(name) for name in best if name in ENGINES]
    if role == "results" or not engines:
        return best
    others = [
        preview
        for preview in previews
        if not (preview.is_nothing or saved_failure(preview) or any(engine.recognise([preview]) for engine in engines))
    ]
    labels = _best(_fits(source, others), source, others)
    if not labels:
        return best
    doubtful = ("sidecar",) if role == "truth" else ("sidecar", "table", "words", "word-list")
    if labels[0] in doubtful or any(engine.write for engine in engines):
        return list(dict.fromkeys([*best, *labels]))
    return labels


def _with_suffix(previews: list[FilePreview], suffixes: tuple[str, ...]) -> list[FilePreview]:
    return [preview for preview in previews if preview.name.lower().endswith(suffixes)]


def _found_nothing(source: Source, role: Role | None, *, has_files: bool) -> bool:
    """Whether a source with nothing in it is a detector's result. The portal scores an empty zip as 0."""
    if source.is_file:
        return role == "results"
    if not has_files:
        return role == "results" and not source.is_folder and not source.names
    return (role or PictureTexts(source, TEXT_SUFFIXES, Log()).role) == "results"


def _ambiguous(source: Source, names: list[str]) -> RrcdataError:
    choices = " or ".join(f"--from {name}" for name in names)
    cause = f"the source fits {' and '.join(names)}"
    cure = f"Choose with {choices}, or name one file."
    return refusal("ambiguous-format", Place(str(source.path)), cause=cause, cure=cure)


def _empty(source: Source) -> RrcdataError:
    pictures = set(source.picture_names())
    names = sorted(source.names, key=pictures.__contains__)  # the other files are why it is no set of pictures
    first_names = ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")
    detail = f"only {first_names}" if first_names and not source.is_file else None
    cure = CODES["empty-source"].cure
    if pictures:
        cure += f" {_PICTURES_CURE} {FILE_NAMES_CURE}"
    return refusal("empty-source", Place(str(source.path), detail=detail), cure=cure)


def _unrecognised(source: Source, previews: list[FilePreview]) -> RrcdataError:
    if source.is_file and source.path.suffix.lower() in _PACKED:
        cause = "this is an archive, and only zips are read as they are"
        return refusal("unrecognised", Place(str(source.path)), cause=cause, cure="Unpack it first.")
    log = Log()
    for fault in filter(None, (syntax_fault(preview) for preview in previews if not preview.is_nothing)):
        log.extend(fault.findings)
    if log.failed:
        return RrcdataError(log.findings)
    for preview in previews:
        refuse_failure(saved_failure(preview), preview.where)
    first = next(preview for preview in previews if not is_blank(preview.head))
    if mat_files.is_matlab(first):
        return mat_files.unknown_kind(first)
    place = Place(first.where, detail=f"it begins {first.head.strip()[:60]!r}")
    return refusal("unrecognised", place, cure=_cure_of_unrecognised(source, first))


def _cure_of_unrecognised(source: Source, first: FilePreview) -> str:
    cure = CODES["unrecognised"].cure
    if first.mostly(_ID_AND_TEXT.match):
        cure = f"If its lines start with the names of crops, name their folder with --images. Otherwise: {cure}"
    elif first.name.lower().endswith(".txt"):
        cure += " If each file is the whole text of one picture, add --from sidecar."
        if source.is_file and len(first.lines) > 1 and first.mostly(str.isalpha):
            cure += " If it is a list of words, give it to --lexicon or to `rrcdata lexicon audit`."
    if source.picture_names():
        cure += f" {_PICTURES_CURE}"
    return cure


def outranks(format: Format[Any], source: Source) -> bool:
    """Whether these files have a mark of the format, by which they would win over any files beside them."""
    return format.recognise(_with_suffix(_sample(source), format.suffixes)) >= SPECIFIC_FIT


def _sample(source: Source, images: Sequence[StrPath] = (), role: Role | None = None) -> list[FilePreview]:
    by_suffix = defaultdict(list)
    for name in _without_web_pages(source, label_files(source, label_suffixes())):
        by_suffix[name[name.rfind(".") :].lower()].append(name)
    previews: list[FilePreview] = []
    for suffix, names in by_suffix.items():
        previews += _sample_of_kind(suffix, names, partial(Glance, source, images=images, role=role))
    return previews


def _sample_of_kind(suffix: str, names: list[str], glance: Callable[[str], FilePreview]) -> list[FilePreview]:
    """Look at some of the files that have this suffix."""
    size = TEXT_SAMPLE if suffix in TEXT_SUFFIXES else SAMPLE
    step = math.ceil(len(names) / size)
    sample = list(map(glance, names[::step]))
    if suffix == ".json" and step > 1 and all(preview.is_nothing for preview in sample):
        # An engine found no text in these, and only another file tells which engine it was.
        filled = (preview for preview in map(glance, names) if not preview.is_nothing)
        sample += islice(filled, 1)
    if suffix == ".xml" and step > 1:  # each step may pass over a picture's file in another format
        sample += map(glance, names[1 : min(step, 3)])
    return sample


def _without_web_pages(source: Source, names: list[str]) -> list[str]:
    """Unless a plug-in reads HTML, the only HTML that holds labels is hOCR."""
    plugins = (suffixes for name, suffixes in suffixes_by_format().items() if name not in LISTED)
    if source.is_file or any(set(suffixes) & set(html_files.SUFFIXES) for suffixes in plugins):
        return names
    pages = (name for name in names if name.lower().endswith(html_files.SUFFIXES))
    unlabelled = {name for name in pages if html_files.is_web_page(FilePreview(source, name))}
    return [name for name in names if name not in unlabelled] if unlabelled else names
