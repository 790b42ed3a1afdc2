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
    """Check labels, and their pictures where they are at hand. Faults are findings; `ok` says if none is an error.

    `charset` is a dictionary file, or the allowed characters themselves. Several add up.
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
