"""The one form in which labels, results, findings, suspects and changes are all shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked, offsets_of, owners, ranges
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels, Regions
from rrcdata.viewer.album import Album
from rrcdata.viewer.judging.causes import Cause, with_outcome
from rrcdata.viewer.judging.pictures import PictureVerdicts
from rrcdata.viewer.marked_texts import MarkedTexts

NO_PAIRS = (np.zeros(0, np.int64), np.zeros(0, np.int64))


class Side(NamedTuple):
    """The regions of the truth, of a method, or of one version. Its pictures are those of the album."""

    name: str
    labels: Labels
    causes: Ints  # for each region, a position among the listing's causes
    notes: Texts  # for each region, what else there is to say of it
    positions: Ints  # and its index in its picture, as its file has it; -1 if it stands in no file


class Rival(NamedTuple):
    """Another method on the same pictures."""

    key: str  # of its filters and sorts
    name: str
    headline: str
    listing: Callable[[], "Listing"]
    has_same_words: bool  # a protocol may score two methods at different levels


@dataclass(frozen=True, eq=False, kw_only=True)
class Listing:
    """Each region is a row. A picture's rows stand together, with those of the first side first."""

    album: Album
    sides: list[str]
    causes: list[Cause]
    rows: Labels
    side: Ints
    cause: Ints
    notes: Texts
    positions: Ints
    partner_offsets: Ints  # row `i` belongs together with `partners[partner_offsets[i]:partner_offsets[i + 1]]`
    partners: Ints  # counted from the first row of their picture
    ranking: PictureVerdicts | None = None
    rivals: Sequence[Rival] = ()
    masks: Album | None = None  # predicted ones, to lay over the pictures
    texts: Callable[[int], MarkedTexts] | None = None  # of a picture, where whole texts are compared
    ignores_case: bool = False
    of_cases: bool = False  # its rows are findings and the like, and a note tells of the case and not of one side
    cause_name: str = "Cause"
    confidence_name: str = "Confidence"
    rank: Ints | None = None  # each row's place in an order of the list's own, the likeliest first
    outcome_names: dict[str, str] = field(default_factory=dict)  # where they are not those of a score
    # Where a row may count under more causes than the one that it shows: the rows that count under each key.
    counted_under: dict[str, Mask] = field(default_factory=dict)

    @staticmethod
    def of(
        album: Album, causes: list[Cause], sides: Sequence[Side], pairs: tuple[Ints, Ints] = NO_PAIRS, **more: Any
    ) -> "Listing":
        """`pairs` has regions of the first side, and the regions of the second that they belong together with."""
        owner = np.concatenate([side.labels.owner for side in sides])
        order = np.argsort(owner, kind="stable")
        regions = Regions.concat([side.labels.regions for side in sides])
        rows = album.labels.with_other_regions(regions[order].with_columns(parent=None), owner[order])
        lengths = [len(side.labels.regions) for side in sides]

        row_of = np.argsort(order)
        cause = np.concatenate([side.causes for side in sides])[order]
        row, partner = _links(row_of[pairs[0]], row_of[pairs[1] + lengths[0]], cause)
        return Listing(
            album=album,
            sides=[side.name for side in sides],
            causes=causes,
            rows=rows,
            side=np.repeat(np.arange(len(sides)), lengths)[order],
            cause=cause,
            notes=Texts.concat([side.notes for side in sides])[order],
            positions=np.concatenate([side.positions for side in sides])[order],
            partner_offsets=offsets_of(np.bincount(row, minlength=len(order))),
            partners=partner - rows.offsets[rows.owner[partner]],
            **more,
        )

    def take(self, pictures: Ints) -> "Listing":
        rows = self.rows_in(pictures)
        counts = self.partner_counts[rows]
        texts = self.texts
        return replace(
            self,
            album=self.album.take(pictures),
            rows=self.rows.take(pictures),
            side=self.side[rows],
            cause=self.cause[rows],
            notes=self.notes[rows],
            positions=self.positions[rows],
            partner_offsets=offsets_of(counts),
            partners=self.partners[ranges(self.partner_offsets[rows], counts)],
            rank=None if self.rank is None else self.rank[rows],
            counted_under={key: mask[rows] for key, mask in self.counted_under.items()},
            ranking=self.ranking and self.ranking.take(pictures),
            rivals=(),
            masks=self.masks and self.masks.take(pictures),
            texts=texts and (lambda picture: texts(int(pictures[picture]))),
        )

    def by_row(self, of_first: Ints, of_second: Ints | int) -> Ints:
        """From one value for each region of either side."""
        values = np.empty(len(self.side), np.int64)
        values[self.side == 0] = of_first
        values[self.side == 1] = of_second
        return values

    def rows_in(self, pictures: Ints) -> Ints:
        offsets = self.rows.offsets
        return ranges(offsets[pictures], offsets[pictures + 1] - offsets[pictures])

    @cached_property
    def partner_counts(self) -> Ints:
        return np.diff(self.partner_offsets)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Each row with each of its partners, both by their place among all the rows."""
        row = owners(self.partner_offsets)
        return row, self.partners + self.rows.offsets[self.rows.owner[row]]

    @cached_property
    def leading(self) -> Mask:
        """The rows that show each case once: a detection need not be listed beside a word with the same cause."""
        row, partner = self.pairs
        shown_with_partner = (self.side[row] > 0) & (self.cause[row] == self.cause[partner])
        return ~marked(row[shown_with_partner], len(self.side))

    @cached_property
    def confidence(self) -> Floats:
        """Of two sides, the first takes the highest among its partners'. NaN where there is none."""
        stated = self.rows.regions.confidence.to_numpy(np.nan)
        if len(self.sides) == 1:
            return stated
        confidence = np.where(self.side > 0, stated, np.nan)
        row, partner = self.pairs
        of_first_side = self.side[row] == 0
        np.fmax.at(confidence, row[of_first_side], stated[partner[of_first_side]])
        return confidence

    def with_cause(self, key: str) -> Mask:
        if self.counted_under:
            return self.counted_under[key]
        having: Mask = np.array([cause.key == key for cause in self.causes], bool)[self.cause]
        return having

    def with_outcome(self, outcome: str) -> Mask:
        having: Mask = with_outcome(self.causes, outcome)[self.cause]
        return having


def _links(first: Ints, second: Ints, cause: Ints) -> tuple[Ints, Ints]:
    """Each row with its partners, in order. A word that has its match is not shown with its duplicates too."""
    row = np.concatenate([first, second])
    partner = np.concatenate([second, first])
    alike = cause[row] == cause[partner]
    kept = np.flatnonzero(alike | ~marked(row[alike], len(cause))[row])
    kept = kept[np.lexsort((partner[kept], row[kept]))]
    return row[kept], partner[kept]
