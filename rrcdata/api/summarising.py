"""`info`, with its report."""

from typing import Unpack

from rrcdata.core.boundary import public
from rrcdata.core.findings import Log
from rrcdata.files.source import StrPath
from rrcdata.files.staging import origins, write_file
from rrcdata.pipeline.gathering import with_given_pictures
from rrcdata.pipeline.options import ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import load_batches
from rrcdata.pipeline.results import Input
from rrcdata.tools.summary import Summary, summarise


@public
def info(
    source: Input, *, report: StrPath | None = None, force: bool = False, **reading: Unpack[SourceKeywords]
) -> Summary:
    """Count what a dataset holds, and say whether it is a standard release.

    Args:
        source: The labels to count.
        report: An HTML file to write, which shows the figures as plots.

    Returns:
        A `Summary`.

    Example:
        >>> summary = rrcdata.info("gt")
        >>> summary.format, summary.images, summary.regions
        ('polygons', 4, 19)
    """
    log = Log()
    options = ReadOptions.of(reading, only_looking=True)
    batches = with_given_pictures(load_batches(source, options, log), options, log)
    summary = summarise(batches, log)
    if report is not None:
        from rrcdata.viewer.reports import statistics_page

        write_file(report, statistics_page(batches, summary), log, force=force, sources=origins(batches))
    return summary
