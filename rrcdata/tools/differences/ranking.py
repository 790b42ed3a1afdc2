"""The list of suspects: one for each fault, the likeliest first."""

from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask, marked
from rrcdata.core.columns import Texts
from rrcdata.core.labels import Labels, Regions
from rrcdata.tools.differences.matching import SIMILAR_PLACE
from rrcdata.tools.differences.measures import overlaps_of
from rrcdata.tools.differences.tables import Points, points_of
from rrcdata.tools.differences.weighing import Proposals, chance, displaced_outlines, unlabelled_texts, wrong_texts
from rrcdata.tools.differences.witnesses import Witness

Kind = Literal["text", "outline", "unlabelled"]
KINDS: tuple[Kind, ...] = ("text", "outline", "unlabelled")


@dataclass(frozen=True, slots=True)
class Suspect:
    """One label that may be wrong or missing, in a `Suspects`.

    Attributes:
        image: The id of the picture.
        region: The label's position in its picture, from 0, or `None` for unlabelled text.
        kind: Says whether the methods read another text, have the word in another place, or find text where no label
            is.
        score: A figure from 0 to 1 that orders the list. It is not a probability.
        label: The text that the label has.
        proposed: The text that the methods read, or `None` if the doubt is about the outline.
        points: The outline that the label has.
        proposed_points: The outline that the methods found, or `None` if the doubt is about the text.
        agreeing: The methods that have what is proposed.
        confirming: The methods that have what the label has.

    Example:
        >>> suspect = rrcdata.suspects("gt", "pred", "pred_b").suspects[0]
        >>> suspect.label, suspect.proposed, suspect.agreeing
        ('OPEN', None, ('pred', 'pred_b'))
    """

    image: str
    region: int | None
    kind: Kind
    score: float
    label: str | None
    proposed: str | None
    points: Points | None
    proposed_points: Points | None
    agreeing: tuple[str, ...]
    confirming: tuple[str, ...]


@dataclass(frozen=True)
class Ranking:
    proposals: Proposals
    kinds: Ints
    methods: list[str]

    @staticmethod
    def of(truth: Labels, witnesses: list[Witness]) -> "Ranking":
        """The best method comes first wherever one must be chosen, so the order in which they were named is nothing."""
        witnesses = sorted(witnesses, key=lambda witness: (witness.disagreement, witness.name))
        parts = [wrong_texts(truth, witnesses), displaced_outlines(truth, witnesses), unlabelled_texts(witnesses)]
        kinds = np.repeat(np.arange(len(parts)), [len(part.odds) for part in parts])
        proposals = Proposals.concat(parts)
        left, top, _, _ = np.nan_to_num(proposals.shapes.bounds()).T
        picture = _places_in_order(truth, proposals.picture)
        order = np.lexsort((left, top, kinds, proposals.label, picture, -np.round(proposals.odds, 9)))
        order = order[~_repeats(truth, proposals.take(order))]
        return Ranking(proposals.take(order), kinds[order], [witness.name for witness in witnesses])

    @property
    def scores(self) -> Floats:
        return np.round(chance(self.proposals.odds), 6)

    @property
    def proposed_texts(self) -> Texts:
        return self.proposals.text.replaced(self.kinds == KINDS.index("outline"), None)

    def counts(self) -> dict[str, int]:
        return dict(zip(KINDS, np.bincount(self.kinds, minlength=len(KINDS)).tolist(), strict=True))

    def suspects(self, truth: Labels, top: int | None) -> tuple[Suspect, ...]:
        """The likeliest `top`, or all. `truth` has the same regions as they stand in the file."""
        proposals = self.proposals.take(np.arange(len(self.kinds))[:top])
        # Unlabelled text takes an empty label, which is put after the others.
        rows = np.where(proposals.label < 0, len(truth.regions), proposals.label)
        labels = Regions.concat([truth.regions, Regions.of(1)])[rows]
        positions = np.append(truth.positions(), -1)[rows]

        images = truth.pictures.id[proposals.picture]
        regions = [None if position < 0 else position for position in positions.tolist()]
        kinds = [KINDS[kind] for kind in self.kinds[:top].tolist()]
        scores = self.scores[:top].tolist()
        proposed = self.proposed_texts[:top]
        points = points_of(labels.shapes)
        proposed_points = points_of(proposals.shapes)
        agreeing = self.named(proposals.agreeing)
        confirming = self.named(proposals.confirming)
        columns = (images, regions, kinds, scores, labels.text, proposed, points, proposed_points, agreeing, confirming)
        return tuple(Suspect(*fields) for fields in zip(*columns, strict=True))

    def named(self, methods: Mask) -> list[tuple[str, ...]]:
        """For each row of a mask with a column for each method, the names of those that it marks."""
        rows = list(map(tuple, methods.tolist()))
        names = {row: tuple(sorted(compress(self.methods, row))) for row in set(rows)}
        return [names[row] for row in rows]


def _places_in_order(truth: Labels, pictures: Ints) -> Ints:
    used, position = np.unique(pictures, return_inverse=True)
    order = Labels.without_regions(truth.pictures[used]).natural_order()
    places: Ints = np.argsort(order)[position]
    return places


def _repeats(truth: Labels, ranked: Proposals) -> Mask:
    """Those that are about the label or the place of a likelier one."""
    _, first = np.unique(ranked.label, return_index=True)
    repeats: Mask = ~marked(first, len(ranked.label)) & (ranked.label >= 0)
    placed = np.flatnonzero(~repeats & (ranked.shapes.counts > 0))
    placed = placed[np.argsort(ranked.picture[placed], kind="stable")]
    regions = Regions.of(len(placed)).with_columns(shapes=ranked.shapes.take(placed))
    places = truth.with_other_regions(regions, ranked.picture[placed])
    pairs = overlaps_of(places, places)
    later = placed[pairs.word]
    earlier = placed[pairs.detection]
    one_is_stray = (ranked.label[later] < 0) | (ranked.label[earlier] < 0)
    repeats[later[(later > earlier) & (pairs.iou >= SIMILAR_PLACE) & one_is_stray]] = True
    return repeats
