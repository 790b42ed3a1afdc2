"""The formats by name, plug-ins among them. A new format is one module, one line here and one fixture."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, NamedTuple

from rrcdata.core.catalogue import Catalogue
from rrcdata.core.findings import Finding, Log, Place, UsageError, misuse
from rrcdata.core.options import choose, parse_options
from rrcdata.formats.contract import Format
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES

if TYPE_CHECKING:
    from rrcdata.formats.plugin import FormatPlugin


class Listed(NamedTuple):
    """What is known of a format before its module is imported."""

    home: str
    suffixes: tuple[str, ...]  # the format's own, so that a folder of .txt files imports no reader of JSON


GROUPS = {
    "Core formats": {
        "parquet": Listed("generic.parquet:PARQUET", (".parquet",)),
        "ic13": Listed("icdar.lines:IC13", TEXT_SUFFIXES),
        "ic15": Listed("icdar.lines:IC15", TEXT_SUFFIXES),
        "mlt": Listed("icdar.lines:MLT", TEXT_SUFFIXES),
        "polygons": Listed("icdar.lines:POLYGONS", TEXT_SUFFIXES),
        "lsvt": Listed("icdar.lsvt:LSVT", (".json",)),
        "words": Listed("icdar.words:WORDS", TEXT_SUFFIXES),
        "coco": Listed("coco.plain:COCO", (".json",)),
    },
    "Everyday files": {
        "table": Listed("generic.table:TABLE", (".csv", ".tsv", ".txt")),
        "sidecar": Listed("generic.sidecar:SIDECAR", (".gt.txt",)),
        "file-names": Listed("generic.file_names:FILE_NAMES", ()),
        "pictures": Listed("generic.pictures:PICTURES", ()),
        "voc": Listed("labelling.voc:VOC", (".xml",)),
        "via": Listed("labelling.via:VIA", (".json", ".csv")),
        "tesseract-box": Listed("trainers.tesseract_box:TESSERACT_BOX", (".box",)),
        "iam": Listed("datasets.iam:IAM", (".txt",)),
    },
    "Benchmarks": {
        "ic03": Listed("icdar.tagsets:IC03", (".xml",)),
        "svt": Listed("icdar.tagsets:SVT", (".xml",)),
        "ic13-chars": Listed("icdar.ic13_chars:IC13_CHARS", TEXT_SUFFIXES),
        "masks": Listed("icdar.masks:MASKS", ()),
        "icdar-video": Listed("icdar.video:VIDEO", (".xml",)),
        "art": Listed("icdar.lsvt:ART", (".json",)),
        "rects": Listed("icdar.rects:RECTS", (".json",)),
        "rctw": Listed("icdar.rctw:RCTW", TEXT_SUFFIXES),
        "cocotext": Listed("coco.cocotext:COCO_TEXT", (".json",)),
        "textocr": Listed("coco.textocr:TEXT_OCR", (".json",)),
        "totaltext": Listed("datasets.totaltext:TOTAL_TEXT", (".txt", ".mat")),
        "td500": Listed("datasets.td500:TD500", (".gt", ".txt")),
        "ctw1500": Listed("datasets.ctw1500:CTW1500", (".txt", ".xml")),
        "mjsynth": Listed("datasets.mjsynth:MJSYNTH", TEXT_SUFFIXES),
        "hiertext": Listed("datasets.hiertext:HIERTEXT", (".jsonl", ".json", ".jsonl.gz", ".json.gz")),
        "synthtext": Listed("datasets.synthtext:SYNTH_TEXT", (".mat",)),
        "iiit5k": Listed("datasets.iiit5k:IIIT_5K", (".mat",)),
        "funsd": Listed("datasets.funsd:FUNSD", (".json",)),
    },
    "Trainers and labelling programs": {
        "paddle": Listed("trainers.paddle:PADDLE", (".txt",)),
        "word-list": Listed("trainers.word_list:WORD_LIST", TEXT_SUFFIXES),
        "mmocr": Listed("trainers.mmocr:MMOCR", (".json", ".jsonl", ".txt")),
        "dbnet": Listed("trainers.dbnet:DBNET", (".json",)),
        "text-renderer": Listed("trainers.text_renderer:TEXT_RENDERER", (".json",)),
        "doctr": Listed("trainers.doctr:DOCTR", (".json",)),
        "lmdb": Listed("trainers.lmdb:LMDB", (".mdb",)),
        "hf": Listed("trainers.huggingface:HF", (".jsonl", ".csv", ".parquet")),
        "bezier": Listed("coco.bezier:BEZIER", (".json",)),
        "yolo": Listed("trainers.yolo:YOLO", (".txt",)),
        "labelme": Listed("labelling.labelme:LABELME", (".json",)),
        "labelstudio": Listed("labelling.labelstudio:LABEL_STUDIO", (".json",)),
        "cvat": Listed("labelling.cvat:CVAT", (".xml",)),
    },
    "Results of engines": {
        "hocr": Listed("engines.hocr:HOCR", (".hocr", ".html", ".htm", ".xhtml", ".xml")),
        "alto": Listed("engines.alto:ALTO", (".xml", ".alto")),
        "page": Listed("engines.page_xml:PAGE", (".xml", ".page")),
        "tesseract": Listed("engines.tesseract:TESSERACT", (*TEXT_SUFFIXES, ".json")),
        "google-vision": Listed("engines.google_vision:GOOGLE_VISION", (".json",)),
        "textract": Listed("engines.textract:TEXTRACT", (".json",)),
        "azure": Listed("engines.azure:AZURE", (".json",)),
        "paddle-result": Listed("engines.paddle_result:PADDLE_RESULT", (".json", ".txt")),
        "rapidocr": Listed("engines.rapidocr:RAPID_OCR", (".json",)),
        "easyocr": Listed("engines.easyocr:EASY_OCR", (".json", ".jsonl", ".txt")),
        "doctr-result": Listed("engines.doctr_result:DOCTR_RESULT", (".json",)),
        "surya": Listed("engines.surya:SURYA", (".json",)),
        "mmocr-result": Listed("engines.mmocr_result:MMOCR_RESULT", (".json",)),
    },
}
ENGINES = GROUPS["Results of engines"].keys()
LISTED = {name: listed for group in GROUPS.values() for name, listed in group.items()}
BUILT_IN: Mapping[str, Format[Any]] = Catalogue("rrcdata.formats", {name: each.home for name, each in LISTED.items()})
_COMMON_SUFFIXES = {".zip", *(suffix for listed in LISTED.values() for suffix in listed.suffixes)}
ENTRY_POINTS = "rrcdata.formats"
_registered: dict[str, Format[Any]] = {}


class _Installed(NamedTuple):
    formats: dict[str, Format[Any]]
    findings: tuple[Finding, ...]


def register(plugin: "FormatPlugin") -> None:
    """Add a format of your own to the running program, so that every call can use it.

    Registering the same name again replaces the format, as when a notebook's cell runs twice. The name of a built-in
    format is refused.

    Args:
        plugin: The format.

    Example:
        >>> from pathlib import Path
        >>> def read(path):
        ...     for name in path.read_text("utf-8").split():
        ...         yield rrcdata.Sample(name)
        >>> plugin = rrcdata.plugins.FormatPlugin(
        ...     name="blanks", summary="Pictures without text", suffixes=(".blanks",), read=read
        ... )
        >>> rrcdata.plugins.register(plugin)
        >>> _ = Path("walls.blanks").write_text("wall_1 wall_2", "utf-8")
        >>> rrcdata.read("walls.blanks")
        <Dataset: 2 pictures, 0 regions, truth>
    """
    format = _as_format(plugin)
    if format.name in LISTED:
        raise misuse(f"the format {format.name} is built in", "Give the plug-in another name.")
    _registered[format.name] = format


def _as_format(plugin: "FormatPlugin") -> Format[Any]:
    from rrcdata.formats.plugin import as_format  # on use, so that a command without plug-ins starts sooner

    return as_format(plugin, _COMMON_SUFFIXES)


@cache
def _installed() -> _Installed:
    formats: dict[str, Format[Any]] = {}
    log = Log()
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            format = _as_format(entry.load())
            if format.name in LISTED or format.name in formats:
                raise ValueError(f"there already is a format {format.name}")
            formats[format.name] = format
        except (Exception, SystemExit) as error:  # somebody else's code, which must stop nothing of ours
            cause = f"the plug-in {entry.name} ({entry.value}) could not be loaded"
            log.add("broken-plugin", Place(detail=f"{type(error).__name__}: {error}"), cause=cause)
    return _Installed(formats, log.findings)


def plugin_findings() -> tuple[Finding, ...]:
    """A warning for each installed plug-in that is broken."""
    return _installed().findings


def _plugins() -> dict[str, Format[Any]]:
    return _installed().formats | _registered


def all_formats() -> dict[str, Format[Any]]:
    return {**BUILT_IN, **_plugins()}


def suffixes_by_format() -> dict[str, tuple[str, ...]]:
    """The endings of each format's label files. This imports none of the built-in formats."""
    built_in = {name: listed.suffixes for name, listed in LISTED.items()}
    return built_in | {name: format.suffixes for name, format in _plugins().items()}


def label_suffixes() -> tuple[str, ...]:
    return tuple({suffix for suffixes in suffixes_by_format().values() for suffix in suffixes})


def plugin_suffixes() -> tuple[str, ...]:
    """The endings that only plug-ins have."""
    return tuple(set(label_suffixes()) - _COMMON_SUFFIXES)


def format_named(name: str) -> Format[Any]:
    return BUILT_IN[name] if name in LISTED else _plugins()[name]


def resolve(spec: str) -> tuple[Format[Any], Any]:
    """The format and the options that `NAME:key=value,...` names."""
    try:
        format = format_named(choose(spec.partition(":")[0], suffixes_by_format(), "format"))
    except UsageError as error:
        raise UsageError((*error.findings, *plugin_findings())) from None
    return format, parse_options(spec, format.options)
