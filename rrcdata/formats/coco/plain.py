"""COCO datasets and result lists. COCO-Text and the Bezier variant build on its reader and writer."""

from rrcdata.core.findings import Log
from rrcdata.formats.coco.reader import CocoOptions, fits, read_file
from rrcdata.formats.coco.writer import holds, write_file
from rrcdata.formats.contract import Format, Reading, ReadRequest, any_file
from rrcdata.formats.documents import each_document


def _read(request: ReadRequest[CocoOptions], log: Log) -> Reading:
    return each_document(request, (".json",), fits, lambda preview: read_file(preview.json, request.options, log), log)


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
