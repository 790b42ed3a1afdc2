"""Batches as the writers of JSON and XML need them: in pieces that are small enough to become Python objects."""

from collections.abc import Iterator

from rrcdata.core.batching import regrouped
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool


def pieces(batches: Spool, regions: int = 1 << 12) -> Iterator[Labels]:
    """Runs of pictures with about this many regions. They end at the same places however the source was read."""
    without_bytes = (batch.with_pictures(picture=None) for batch in batches)  # embedded pictures would pile up
    return regrouped(without_bytes, regions)
