"""COCO datasets and result lists. COCO-Text and the Bezier variant build on its reader and writer."""

from collections.abc import Iterator

from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.formats.coco.reader import CocoOptions, fits, read_batches
from rrcdata.formats.coco.subsets import Subsets
from rrcdata.formats.coco.writer import holds, write_file
from rrcdata.formats.contract import Format, Reading, ReadRequest, any_file
from rrcdata.formats.documents import documents, each_list
from rrcdata.formats.parsing.preview import FilePreview


def _read(request: ReadRequest[CocoOptions], log: Log) -> Reading:
    subsets = Subsets(request)

    def read(file: FilePreview) -> Iterator[Labels]:
        return (subsets.applied(batch, file) for batch in read_batches(file.json, request.options, log))

    return each_list(request, documents(request, (".json",), fits, log), read, log)


COCO = Format(
    name="coco",
    summary="COCO's JSON: datasets, and lists of results",
    verified="pycocotools, which loads and scores the export",
    options=CocoOptions,
    suffixes=(".json",),
    file="instances.json",
    frame="view",
    recognise=any_file(fits),
    read=_read,
    write=write_file,
    holds=holds,
)
