"""Listing everything that is wrong with a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from rrcdata.checks.picture_rules import check_pictures
from rrcdata.checks.shape_rules import check_shapes, mostly_upright
from rrcdata.checks.text_rules import check_texts, read_charset
from rrcdata.core.boundary import Count, public
from rrcdata.core.findings import Log, as_errors
from rrcdata.core.tracks import flag_repeated_tracks
from rrcdata.files.frames import with_fallback_size
from rrcdata.files.source import StrPath
from rrcdata.files.spool import Spool
from rrcdata.pipeline.options import ReadOptions, SourceKeywords
from rrcdata.pipeline.reading import as_skipped, batches_that_read
from rrcdata.pipeline.results import Counts, Input, counts
from rrcdata.releases.identifying import identify_batches
from rrcdata.releases.status import ReleaseStatus


@dataclass(frozen=True, kw_only=True)
class Validation(Counts):
    """What `validate()` found. The faults are in `findings`.

    Attributes:
        release: The standard release that the labels are from, or `None` if they are from no known one.

    Example:
        >>> checked = rrcdata.validate("gt", images="images")
        >>> checked.ok, checked.regions, checked.release
        (True, 19, None)
    """

    release: ReleaseStatus | None


@public
def validate(
    source: Input,
    *,
    charset: StrPath | Sequence[StrPath] | None = None,
    max_length: Count | None = None,
    strict: bool = False,
    **reading: Unpack[SourceKeywords],
) -> Validation:
    """List everything that is wrong with some labels, and with their pictures if those are at hand.

    Faults in the labels are not raised, but returned as findings. An error is what a trainer cannot read, and a warning
    is what it can read but will suffer from.

    Args:
        source: The labels to check.
        charset: The characters that texts may have, as a dictionary file or as a string of the characters themselves.
            Several add up.
        max_length: The most characters that a text may have.
        strict: Makes every warning an error.

    Returns:
        A `Validation`. Its `ok` is false if any finding is an error.

    Example:
        >>> checked = rrcdata.validate("gt", images="images", max_length=7)
        >>> [(finding.severity, finding.code, finding.count) for finding in checked.findings]
        [('warning', 'too-long', 2)]
    """
    log = Log()
    options = ReadOptions.of(reading)
    allowed = None if charset is None else read_charset(charset, options.encoding)
    batches, release = check_source(source, options, log, allowed, max_length)
    findings = as_errors(log.findings) if strict else log.findings
    return Validation(findings=findings, **counts(batches.profile), release=release)


def check_source(
    source: Input, options: ReadOptions, log: Log, charset: frozenset[str] | None = None, max_length: int | None = None
) -> tuple[Spool, ReleaseStatus | None]:
    """The labels that the log's findings are about, and the release that they are from."""
    batches = batches_that_read(source, options, log).shown_as("checking")
    if options.skip_invalid and batches.profile.has_content:
        log.extend(as_skipped(log.take()))
    release = identify_batches(batches, log)
    upright = mostly_upright(batches)
    for labels in check_pictures(batches, options, log):
        check_shapes(with_fallback_size(labels, options.image_size), log, upright=upright)
        flag_repeated_tracks(labels, log)
    check_texts(batches, log, charset, max_length)
    return batches, release
