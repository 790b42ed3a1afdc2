"""Handing the pictures to the workers, and saving the crops that come back."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from itertools import islice
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Ints
from rrcdata.core.batching import regrouped
from rrcdata.core.findings import Log, Place, unless_skipped
from rrcdata.core.labels import Labels
from rrcdata.core.places import PictureFile
from rrcdata.files.intactness import decoding_fault
from rrcdata.files.pictures import job_of
from rrcdata.files.spool import Spool
from rrcdata.files.workers import spread
from rrcdata.tools.crop.cutting import Cut, Order, Style, Word, cut_picture
from rrcdata.tools.crop.planning import to_cut
from rrcdata.tools.crop.straightening import plain_warps

LONG_JOB_PIXELS = 10**10  # of all the scenes; to crop these takes about a minute
_WORDS_AT_ONCE = 4096  # each is several Python objects while it waits


class SavedCrop(NamedTuple):
    region: int  # its index in its batch of scenes
    file: PictureFile
    size: tuple[int, int]
    origin: tuple[int, int]


class Collector:
    """Cuts out the words of planned scenes, and counts in `skipped` those that turn out to have no pixels."""

    def __init__(self, scenes: Spool, executor: Executor | None, log: Log, *, skip_invalid: bool) -> None:
        self.skipped = Counter[str]()
        self._scenes = scenes
        self._executor = executor
        self._log = log
        self._skip_invalid = skip_invalid
        self._pictures = sum(len(_rows_to_cut(batch)) for batch in scenes)

    def refuse_damage_early(self) -> None:
        """One damaged picture refuses the whole job, so a long one first tries them all, in a fraction of its time."""
        if self._skip_invalid or sum(map(_pixels, self._scenes)) < LONG_JOB_PIXELS:
            return
        jobs = (job_of(file) for batch in self._scenes for file in batch.pictures.picture[_rows_to_cut(batch)])
        faults = spread(decoding_fault, jobs, self._pictures, "checking", self._executor)
        rows = ((batch, row) for batch in self._scenes for row in _rows_to_cut(batch).tolist())
        for (batch, row), fault in zip(rows, faults, strict=True):
            if fault is not None:
                self._flag_damage(batch, row, fault)
        self._log.check()

    def collect(self, style: Style, save: Callable[[bytes], PictureFile]) -> Iterator[tuple[Labels, list[SavedCrop]]]:
        """Each batch of scenes, with its crops."""
        orders = (order for batch in regrouped(self._scenes, _WORDS_AT_ONCE) for order in _orders(batch, style))
        results = iter(spread(cut_picture, orders, self._pictures, "cropping", self._executor))
        for batch in self._scenes:
            rows = _rows_to_cut(batch).tolist()
            crops = []
            for row, cuts in zip(rows, islice(results, len(rows)), strict=True):
                for region, cut in self._good_cuts(batch, row, cuts):
                    crops.append(SavedCrop(region, save(cut.png), cut.size, cut.origin))
            yield batch, crops
        next(results, None)  # which ends the bar and the threads

    def _good_cuts(self, batch: Labels, row: int, cuts: list[Cut | None] | str) -> Iterator[tuple[int, Cut]]:
        regions = _regions_to_cut(batch, row)
        if isinstance(cuts, str):
            self._flag_damage(batch, row, cuts)
            self.skipped["no_picture"] += len(regions)
            return
        for region, cut in zip(regions, cuts, strict=True):
            if cut is None:
                self._log.add("not-cropped", batch.region_place(region), cause="outside the picture, so not cropped")
                self.skipped["outside"] += 1
            else:
                yield region, cut

    def _flag_damage(self, batch: Labels, row: int, fault: str) -> None:
        place = Place(batch.pictures.picture[row].where, image=batch.pictures.id[row], detail=fault)
        self._log.add("corrupt-picture", place, **unless_skipped(self._skip_invalid, "corrupt-picture"))


def _rows_to_cut(batch: Labels) -> Ints:
    return np.flatnonzero(to_cut(batch))


def _regions_to_cut(batch: Labels, row: int) -> list[int]:
    return [region for region in range(*batch.offsets[row : row + 2]) if not batch.regions.ignore[region]]


def _pixels(batch: Labels) -> int:
    return int(batch.pictures.sizes[to_cut(batch)].prod(axis=1).sum())


def _orders(batch: Labels, style: Style) -> Iterator[Order]:
    batch = batch.keep_regions(~batch.regions.ignore)
    pictures = batch.pictures
    for file, frame, words in zip(pictures.picture, pictures.frame, batch.grouped(_words(batch, style)), strict=True):
        if words:
            yield Order(job_of(file), frame == "view", words, style)


def _words(batch: Labels, style: Style) -> list[Word]:
    shapes = batch.regions.shapes
    bounds = shapes.bounds()
    boxes = np.hstack([np.floor(bounds[:, :2]), np.ceil(bounds[:, 2:])]).astype(np.int64).tolist()
    may_turn = (batch.regions.text.lengths() != 1) & style.turns_vertical  # one tall character is no vertical text
    warps = {}
    if style.upright and style.trust_start:
        warps = plain_warps(shapes, batch.pictures.sizes[batch.owner], style.margin)
    index = range(len(shapes))
    return list(map(Word, map(shapes.ring, index), boxes, may_turn.tolist(), map(warps.get, index)))
