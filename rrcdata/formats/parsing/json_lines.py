"""JSON Lines files, which have a record on each line."""

from collections.abc import Iterator

from rrcdata.core.findings import Log, Place
from rrcdata.formats.parsing.json_files import INVALID, Kind, decode_record
from rrcdata.formats.parsing.preview import FilePreview


def json_records(file: FilePreview, kind: type[Kind], log: Log) -> Iterator[tuple[int, Kind]]:
    """The records of a JSON Lines file, with their line numbers."""
    for _ in file.source.line_blocks(file.name):
        pass  # a file that does not decode is refused before any of its lines is judged
    for number, line in enumerate(file.source.each_line(file.name), 1):
        try:
            if line.strip():
                yield number, decode_record(line, kind)
        except INVALID as error:
            log.add("bad-line", Place(file.where, number, detail=str(error)))
