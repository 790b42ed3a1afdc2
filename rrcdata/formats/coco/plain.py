"""COCO datasets and result lists. COCO-Text and the Bezier variant build on its reader and writer."""

from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.files.source import Source
from rrcdata.formats.coco.reader import CocoOptions, fits, read_file
from rrcdata.formats.coco.writer import holds, write_file
from rrcdata.formats.contract import Format, any_file
from rrcdata.formats.parsing.documents import read_each


def _read(source: Source, options: CocoOptions, log: Log) -> Labels:
    return read_each(source, (".json",), fits, lambda preview: read_file(preview.json, options, log), log)


COCO = Format(
    name="coco",
    summary="COCO datasets and result lists",
    verified="pycocotools loads and scores the export",
    options=CocoOptions,
    suffixes=(".json",),
    file="instances.json",
    frame="view",
    recognise=any_file(fits),
    read=_read,
    write=write_file,
    holds=holds,
)
