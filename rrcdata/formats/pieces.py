"""Batches as the writers of JSON and XML need them: in pieces that are small enough to become Python objects."""

from collections.abc import Iterator

from rrcdata.core.batching import regrouped
from rrcdata.core.ids import relative_name
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool
from rrcdata.files.staging import Output
from rrcdata.formats.layout import LayoutOptions, place_pictures


def pieces(batches: Spool, regions: int = 1 << 12) -> Iterator[Labels]:
    """Runs of pictures with about this many regions. They end at the same places however the source was read."""
    without_bytes = (batch.with_pictures(picture=None) for batch in batches)  # embedded pictures would pile up
    return regrouped(without_bytes, regions)


def with_placed_pictures(batches: Spool, out: Output, options: LayoutOptions, folder: str = "") -> Spool:
    """Put the pictures into the output, and return the batches with the file names that they have there.

    All are placed before any label is written, so that the order of a zip does not depend on the batches.
    """

    def placed(batch: Labels) -> Labels:
        names = place_pictures(batch, out, options, folder)
        if batches.profile.embedded:  # a batch that has none of them must name its pictures as the others do
            names = list(map(relative_name, names))
        return batch.with_pictures(file_name=names, picture=None)

    return batches.map(placed)
