"""The formats by name, plug-ins among them. A new format is one module, one line here and one fixture."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any, NamedTuple

from rrcdata.core.findings import Finding, Log, Place, UsageError, misuse
from rrcdata.core.options import look_up, parse_options
from rrcdata.formats.coco import bezier, cocotext
from rrcdata.formats.coco import plain as coco
from rrcdata.formats.contract import Format
from rrcdata.formats.datasets import ctw1500, td500, totaltext
from rrcdata.formats.generic import parquet
from rrcdata.formats.icdar import ic13_chars, lines, lsvt, rects, tagsets, video, words
from rrcdata.formats.labelling import cvat, labelme, labelstudio
from rrcdata.formats.plugin import FormatPlugin, as_format
from rrcdata.formats.trainers import doctr, huggingface, mmocr, paddle, word_list, yolo
from rrcdata.formats.trainers import lmdb as lmdb_words

GROUPS: dict[str, list[Format[Any]]] = {
    "Core formats": [
        parquet.PARQUET,
        lines.IC13,
        lines.IC15,
        lines.MLT,
        lines.POLYGONS,
        lsvt.LSVT,
        words.WORDS,
        coco.COCO,
    ],
    "Benchmarks": [
        tagsets.IC03,
        tagsets.SVT,
        ic13_chars.IC13_CHARS,
        video.VIDEO,
        lsvt.ART,
        rects.RECTS,
        cocotext.COCO_TEXT,
        totaltext.TOTAL_TEXT,
        td500.TD500,
        ctw1500.CTW1500,
    ],
    "Trainers and labelling programs": [
        paddle.PADDLE,
        word_list.WORD_LIST,
        mmocr.MMOCR,
        doctr.DOCTR,
        lmdb_words.LMDB,
        huggingface.HF,
        bezier.BEZIER,
        yolo.YOLO,
        labelme.LABELME,
        labelstudio.LABEL_STUDIO,
        cvat.CVAT,
    ],
}
BUILT_IN = {format.name: format for group in GROUPS.values() for format in group}
ENTRY_POINTS = "rrcdata.formats"
_registered: dict[str, Format[Any]] = {}


class _Installed(NamedTuple):
    formats: dict[str, Format[Any]]
    findings: tuple[Finding, ...]


def register(plugin: FormatPlugin) -> None:
    """Add a format to this process. Registering its name again replaces it, as when a notebook's cell runs twice."""
    format = as_format(plugin)
    if format.name in BUILT_IN:
        raise misuse(f"the format {format.name} is built in", "Give the plug-in another name.")
    _registered[format.name] = format


@cache
def _installed() -> _Installed:
    formats: dict[str, Format[Any]] = {}
    log = Log()
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            format = as_format(entry.load())
            if format.name in BUILT_IN or format.name in formats:
                raise ValueError(f"there already is a format {format.name}")
            formats[format.name] = format
        except (Exception, SystemExit) as error:  # somebody else's code, which must stop nothing of ours
            cause = f"the plug-in {entry.name} ({entry.value}) could not be loaded"
            log.add("broken-plugin", Place(detail=f"{type(error).__name__}: {error}"), cause=cause)
    return _Installed(formats, log.findings)


def plugin_findings() -> tuple[Finding, ...]:
    """A warning for each installed plug-in that is broken."""
    return _installed().findings


def all_formats() -> dict[str, Format[Any]]:
    return BUILT_IN | _installed().formats | _registered


def label_suffixes() -> tuple[str, ...]:
    return tuple({suffix for format in all_formats().values() for suffix in format.suffixes})


def resolve(spec: str) -> tuple[Format[Any], Any]:
    """The format and the options that `NAME:key=value,...` names."""
    try:
        format = look_up(spec, all_formats(), "format")
    except UsageError as error:
        raise UsageError((*error.findings, *plugin_findings())) from None
    return format, parse_options(spec, format.options)
