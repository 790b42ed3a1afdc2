"""The ids of TextOCR's annotations, and `imgToAnns`, by which trainers find them and put them in order."""

from collections.abc import Iterator, Mapping

import numpy as np

from rrcdata.core import arrow, extra
from rrcdata.core.arrays import Ints, Mask, offsets_of
from rrcdata.core.columns import Integers, Texts
from rrcdata.core.findings import Log, Place
from rrcdata.core.labels import Labels, flag_rows
from rrcdata.formats.coco.annotation_ids import warn_of_repeated_ids
from rrcdata.formats.coco.builder import Unsorted
from rrcdata.formats.parsing.json_files import JsonFile

NAME = "textocr"
LIST_KEYS = ("imgToAnns", "img2Anns")  # the files have the first, and the dataset's page shows the second


def usual_ids(picture_ids: Texts, positions: Ints) -> Texts:
    """The picture's id, an underscore, and a number from 1. `extra` keeps only the ids that are not so."""
    numbers = Texts.from_arrow(arrow.from_numbers(positions + 1))
    underscore = Texts.of(["_"]).array[0]
    return Texts(arrow.compute("binary_join_element_wise", picture_ids.to_arrow(), numbers.to_arrow(), underscore))


class AnnotationLists:
    """The lists of `imgToAnns`, one after another."""

    def __init__(self, file: JsonFile, rows: Mapping[str, int]) -> None:
        key = next((key for key in LIST_KEYS if key in file.keys), LIST_KEYS[0])
        lists = file.value(key, dict[str, list[str | int]] | None) or {}
        self._where = file.where
        self._ids = Texts.of([str(own) for listed in lists.values() for own in listed])
        picture_rows = np.array([rows.get(picture, -1) for picture in lists], np.int64)
        self._owner = picture_rows.repeat(np.array(list(map(len, lists.values())), np.int64))

    def batches(self, unsorted: Unsorted, ids: Texts, faulty: set[str], log: Log) -> Iterator[Labels]:
        """Put the regions, whose `ids` are given, in the order of the lists. Unlisted ones come after the others."""
        positions = _positions(unsorted.owner, self._ranks(unsorted, ids, faulty, log))
        pictures = unsorted.pictures.id[unsorted.owner]
        unusual = ids != usual_ids(pictures, positions)
        if unusual.any():  # as one of two that are alike must be
            self._check_repeats(ids, pictures, log)
        column = unsorted.regions.extra
        kept = (extra.amend(NAME, old, {"id": own}) for old, own in zip(column[unusual], ids[unusual], strict=True))
        regions = unsorted.regions.with_columns(extra=column.changed(unusual, kept))
        return unsorted._replace(regions=regions).batches(ranks=positions)

    def _ranks(self, unsorted: Unsorted, ids: Texts, faulty: set[str], log: Log) -> Ints:
        is_alike = np.array_equal(self._owner, unsorted.owner) and (ids == self._ids).all()
        if is_alike or not len(self._ids):
            return np.arange(len(ids))
        ranks = _index_in(ids, self._ids).to_numpy(len(self._ids))
        unlisted = np.append(self._owner, -1)[ranks] != unsorted.owner
        cause = "annotations were read that `imgToAnns` does not list for their picture, so trainers pass over them"
        self._warn(log, unlisted, ids, cause)
        missing = ~_index_in(self._ids, ids).present & (self._owner >= 0)
        missing &= ~self._ids.where(faulty.__contains__, among=missing)
        self._warn(log, missing, self._ids, "`imgToAnns` lists annotations that `anns` lacks, so trainers fail on it")
        return np.where(unlisted, len(self._ids), ranks)

    def _warn(self, log: Log, concerned: Mask, ids: Texts, cause: str) -> None:
        def place(row: int, annotation_id: str | None) -> Place:
            return Place(self._where, detail=annotation_id)

        wording = {"cause": cause, "cure": "An export writes the lists anew.", "severity": "warning"}
        flag_rows(log, "assumed-reading", concerned, place, ids.__getitem__, wording)

    def _check_repeats(self, ids: Texts, pictures: Texts, log: Log) -> None:
        repeating = np.flatnonzero(_index_in(ids, ids).to_numpy(0) != np.arange(len(ids))).tolist()
        if repeating:
            places = (Place(self._where, image=pictures[region], detail=ids[region]) for region in repeating)
            warn_of_repeated_ids(log, places, len(repeating))


def _index_in(wanted: Texts, known: Texts) -> Integers:
    """Where each text first stands among the known ones."""
    return Integers.from_arrow(arrow.index_in(wanted.to_arrow(), known.to_arrow()))


def _positions(owner: Ints, ranks: Ints) -> Ints:
    """Each region's position in its picture."""
    order = np.lexsort([ranks, owner])
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order)) - offsets_of(np.bincount(owner))[owner[order]]
    return positions
