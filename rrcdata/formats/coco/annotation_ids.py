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
    """Those of a file's regions, as numbers: a set of a million ids would take more memory than their outlines."""

    def __init__(self) -> None:
        self._numbers = array("q")
        self._positions = array("q")
        self._stand_ins: dict[int | str, int] = {}  # for the ids that are no such numbers

    def add(self, own: int | str | None, position: int) -> None:
        if own is None:
            number = NO_ID
        elif isinstance(own, int) and 0 <= own < 2**63:
            number = own
        else:
            number = self._stand_ins.setdefault(own, NO_ID - 1 - len(self._stand_ins))
        self._numbers.append(number)
        self._positions.append(position)

    def extend(self, ids: list[int | None], first: int) -> None:
        """Of neighbouring annotations, whose ids are such numbers."""
        self._numbers.fromlist([NO_ID if own is None else own for own in ids])
        self._positions.frombytes(np.arange(first, first + len(ids), dtype=np.int64).tobytes())

    def position(self, region: int) -> int:
        """Among the file's annotations, the faulty ones included."""
        return self._positions[region]

    def repeating(self) -> Ints:
        """The regions whose id has come before."""
        numbers = np.frombuffer(self._numbers, np.int64)
        if np.diff(np.sort(numbers)).all():
            return numbers[:0].copy()
        repeats = numbers != NO_ID
        repeats[np.unique(numbers, return_index=True)[1]] = False
        return np.flatnonzero(repeats)
