"""Making batches of labels out of rows that each hold one picture, whatever kind of file the rows come from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TypeVar

import numpy as np

from rrcdata.core.arrays import offsets_of
from rrcdata.core.labels import Labels, Role
from rrcdata.core.shapes import Shapes
from rrcdata.files.spool import Spool

Row = TypeVar("Row")


def in_batches(
    rows: Iterable[Row], is_full: Callable[[int, int], bool], regions_of: Callable[[Row], int] | None = None
) -> Iterator[list[Row]]:
    """Rows, each of them a picture, in at least one list. Without `regions_of`, each has one region."""
    batch: list[Row] = []
    regions = 0
    for row in rows:
        if batch and is_full(len(batch), regions):
            yield batch
            batch = []
            regions = 0
        batch.append(row)
        regions += regions_of(row) if regions_of else 1
    yield batch


def shapes_of(outlines: Sequence[Sequence[tuple[float, float]]]) -> Shapes:
    """Like `Shapes.of`, but without an array for each outline, which is slow for lists of Python's own numbers."""
    offsets = offsets_of(list(map(len, outlines)))
    coordinates = chain.from_iterable(chain.from_iterable(outlines))
    return Shapes(np.fromiter(coordinates, np.float64, 2 * offsets[-1]).reshape(-1, 2), offsets)


def with_role_by_confidence(batches: Iterable[Labels]) -> Iterator[Labels]:
    """A file holds results if every region has a confidence. Its batches wait until one lacks it, or the file ends."""
    remaining = iter(batches)
    all_predicted = True

    def while_predicted() -> Iterator[Labels]:
        nonlocal all_predicted
        for batch in remaining:
            yield batch
            if not batch.regions.predicted.all():
                all_predicted = False
                return

    start = Spool(while_predicted())
    role: Role = "results" if all_predicted and start.profile.regions else "truth"
    for batch in chain(start, remaining):
        yield replace(batch, role=role)
