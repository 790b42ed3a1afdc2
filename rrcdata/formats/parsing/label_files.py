"""Which files of a source hold its labels."""

import re

from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.ids import base_name
from rrcdata.files.source import Source
from rrcdata.formats.parsing import xml_files
from rrcdata.formats.parsing.preview import FilePreview

# Files that lie beside labels and are none: papers, word lists, and what labelling programs and rrcdata leave.
_NOT_LABELS = re.compile(
    r"(?:read_?me|licen[cs]e|copying|changelog|citation|requirements|classes|filestate|manifest|dataset_infos?)"
    r"(?:[-_ .][^0-9]*)?\.\w+|(?:new_|pair_)?voc_.*|.*vocabular.*|.*\.manifest\.json",
    re.IGNORECASE,
)


def label_files(source: Source, suffixes: tuple[str, ...]) -> list[str]:
    names = source.select(suffixes)
    if source.is_file:
        return names
    return [name for name in names if _is_prefixed_text(name) or not _NOT_LABELS.fullmatch(base_name(name))]


def _is_prefixed_text(name: str) -> bool:
    return name.startswith(("gt_", "res_")) and not name.endswith(".manifest.json")


def pass_over(preview: FilePreview, log: Log) -> None:
    """Report a file that lies among the labels and is not of their format."""
    if fault := syntax_fault(preview):
        log.extend(fault.findings)
    else:
        log.add("passed-over", Place(preview.where))


def syntax_fault(preview: FilePreview) -> RrcdataError | None:
    """Why a file that no format claims cannot be read by any: its encoding, or broken JSON or XML."""
    name = preview.name.lower()
    try:
        if preview.xml_root or name.endswith(".xml"):
            xml_files.parse(preview)
        elif name.endswith(".json"):
            preview.source.text(preview.name)
            preview.json.check()
        elif name.endswith((".txt", ".csv", ".tsv", ".gt", ".jsonl")):
            preview.source.text(preview.name)
    except RrcdataError as error:
        return error
    return None
