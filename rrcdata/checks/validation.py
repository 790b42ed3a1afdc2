"""Listing everything that is wrong with a dataset."""

from rrcdata.checks.picture_rules import check_pictures
from rrcdata.checks.shape_rules import check_shapes
from rrcdata.checks.text_rules import check_texts, read_charset
from rrcdata.core.findings import Log, as_errors
from rrcdata.files.frames import with_fallback_size
from rrcdata.files.pictures import ImageSize
from rrcdata.files.source import StrPath
from rrcdata.pipeline.reading import Input, load_what_reads, public
from rrcdata.pipeline.writing import Counts, counts


@public
def validate(
    source: Input,
    *,
    from_format: str | None = None,
    encoding: str | None = None,
    images: StrPath | None = None,
    image_size: ImageSize | None = None,
    charset: StrPath | None = None,
    max_length: int | None = None,
    strict: bool = False,
) -> Counts:
    """Check labels, and their pictures where they are at hand. Faults are findings; `ok` says if none is an error.

    `charset` is a dictionary file, or the allowed characters themselves.
    """
    log = Log()
    allowed = None if charset is None else read_charset(charset, encoding)
    labels = load_what_reads(source, log, from_format, encoding, None, images, image_size)
    labels = with_fallback_size(check_pictures(labels, [images] if images else [], log), image_size)
    check_shapes(labels, log)
    check_texts(labels, log, allowed, max_length)
    return Counts(findings=as_errors(log.findings) if strict else log.findings, **counts(labels))
