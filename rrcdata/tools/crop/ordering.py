"""Going through a dataset that is too large to hold, in the natural order of its ids."""

from collections.abc import Iterable
from itertools import pairwise

from rrcdata.core import arrow, limits
from rrcdata.core.batching import regrouped
from rrcdata.core.columns import Integers, Texts
from rrcdata.core.ids import natural_key
from rrcdata.core.labels import Labels
from rrcdata.files.spool import Spool


def in_natural_order(batches: Spool) -> Iterable[Labels]:
    """Only a source that has another order needs a key for each picture in memory, while those are sorted."""
    keys = (natural_key(name) for batch in batches for name in batch.pictures.id)
    if all(earlier < later for earlier, later in pairwise(keys)):
        ordered: Iterable[Labels] = batches
    else:
        sorted_by = Texts.concat([batch.pictures.id.map(natural_key) for batch in batches])
        rows = Integers.from_arrow(arrow.compute("sort_indices", sorted_by.array))
        ordered = batches.taken(rows.to_numpy(0))
    return regrouped(ordered, limits.BATCH_REGIONS) if batches.profile.pictures else batches
