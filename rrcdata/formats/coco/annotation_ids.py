"""Finding the annotations whose id an earlier one has."""

from array import array
from collections.abc import Iterable

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.findings import Log, Place

NO_ID = -1


def warn_of_repeated_ids(log: Log, places: Iterable[Place], count: int) -> None:
    cause = "two annotations have the same id"
    cure = "Trainers refuse that; an export numbers them anew."
    log.add("repeated-id", further=places, cause=cause, cure=cure, count=count, severity="warning")


class AnnotationIds:
    """The ids of a file's regions, as numbers: a set of a million ids would take more memory than their outlines."""

    def __init__(self) -> None:
        self._numbers = array("q")
        self._positions = array("q")
        self._stand_ins: dict[int | str, int] = {}  # negative numbers, for the ids that are texts or do not fit

    def add(self, annotation_id: int | str | None, position: int) -> None:
        if annotation_id is None:
            number = NO_ID
        elif isinstance(annotation_id, int) and 0 <= annotation_id < 2**63:
            number = annotation_id
        else:
            number = self._stand_ins.setdefault(annotation_id, NO_ID - 1 - len(self._stand_ins))
        self._numbers.append(number)
        self._positions.append(position)

    def extend(self, ids: list[int | None], first: int) -> None:
        """Add the ids of the annotations from position `first` on. They must be whole numbers that fit an array."""
        self._numbers.fromlist([NO_ID if annotation_id is None else annotation_id for annotation_id in ids])
        self._positions.frombytes(np.arange(first, first + len(ids), dtype=np.int64).tobytes())

    def position(self, region: int) -> int:
        """The region's position among the file's annotations, the faulty ones included."""
        return self._positions[region]

    def repeating(self) -> Ints:
        """The regions whose id has come before."""
        numbers = np.frombuffer(self._numbers, np.int64)
        if np.diff(np.sort(numbers)).all():
            return numbers[:0].copy()
        repeats = numbers != NO_ID
        repeats[np.unique(numbers, return_index=True)[1]] = False
        return np.flatnonzero(repeats)
