"""Faults of a source that no reader can see: links that lead nowhere, and a zip's names in an unknown code page."""

import re
from collections.abc import Iterator

from rrcdata.core.findings import Log, Place, RrcdataError
from rrcdata.core.labels import Labels
from rrcdata.files.links import link_place, may_stand_for
from rrcdata.files.source import Source
from rrcdata.files.zip_names import GARBLED_CURE
from rrcdata.formats.registry import label_suffixes, suffixes_by_format


def with_source_faults(batches: Iterator[Labels], source: Source, log: Log) -> Iterator[Labels]:
    """The same batches. The faults go to the log."""
    first = _first_batch(batches, source, log)
    if first is None:
        return
    _flag_broken_links(source, suffixes_by_format().get(first.format or "", ()), log)
    yield _checked(first, source, log)
    del first  # or a scan would hold it to its end
    for batch in batches:
        yield _checked(batch, source, log)


def _first_batch(batches: Iterator[Labels], source: Source, log: Log) -> Labels | None:
    try:
        return next(batches, None)
    except RrcdataError as error:
        # The links may be why no labels were found.
        if error.findings[0].code in ("empty-source", "unrecognised"):
            _flag_broken_links(source, label_suffixes(), log)
        raise


def _flag_broken_links(source: Source, suffixes: tuple[str, ...], log: Log) -> None:
    for name in source.broken_links:
        if may_stand_for(source.where(name), name, suffixes):
            log.add("broken-link", link_place(source.where(name)))


def _checked(labels: Labels, source: Source, log: Log) -> Labels:
    """A garbled name does no harm unless it becomes part of an id, which then pairs with nothing."""
    if not source.garbled:
        return labels

    def is_garbled(picture_id: str, file: str | None) -> bool:
        parts = source.garbled.intersection(re.split(r"[/\\]", file or ""))
        return any(run in picture_id for part in parts for run in re.findall("[^\0-\x7f]+", part))

    rows = zip(labels.pictures.id, labels.pictures.file, strict=True)
    files = {file for picture_id, file in rows if is_garbled(picture_id, file)}
    for file in sorted(files):
        cause = f"its name in the zip is not {source.encoding or 'UTF-8'}"
        log.add("bad-encoding", Place(file), cause=cause, cure=GARBLED_CURE)
    return labels
