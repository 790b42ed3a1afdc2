"""CSV and TSV with a header."""

from rrcdata.core.findings import Log, refusal
from rrcdata.formats.contract import NO_FIT, Format, FormatOptions, Reading, ReadRequest
from rrcdata.formats.parsing.rows import TEXT_SUFFIXES


def _read(request: ReadRequest[FormatOptions], log: Log) -> Reading:
    raise refusal("unrecognised", cause="tables cannot be read yet")


TABLE = Format(
    name="table",
    summary="CSV or TSV with a header",
    verified="nothing yet",
    options=FormatOptions,
    suffixes=TEXT_SUFFIXES,
    recognise=lambda previews: NO_FIT,
    read=_read,
)
