"""The list of `suspects`: each label beside what the methods propose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rrcdata.core.columns import Texts
from rrcdata.core.findings import Finding
from rrcdata.core.labels import Regions
from rrcdata.tools.differences.ranking import KINDS, Ranking
from rrcdata.viewer.album import Album
from rrcdata.viewer.judging.causes import Cause
from rrcdata.viewer.lists.listing import Listing, Side
from rrcdata.viewer.lists.reviews import Review, cases_cell, remarks, side_of_cases
from rrcdata.viewer.summary.cells import count_cell, name_cell
from rrcdata.viewer.summary.sections import Cell, Table

_WORDING = {
    "text": ("Other text", "the methods read something else than the label says"),
    "outline": ("Other outline", "the methods find the word elsewhere than the label has it"),
    "unlabelled": ("Unlabelled", "the methods find a text that has no label"),
}
_CAUSES = [Cause(kind, *_WORDING[kind], "error") for kind in KINDS]


def review_of_suspects(album: Album, ranking: Ranking, findings: Sequence[Finding]) -> Review:
    """The album has the labels that were judged."""
    return Review(_listing(album, ranking), [_counts(ranking), *remarks(findings)])


def _listing(album: Album, ranking: Ranking) -> Listing:
    rank = np.argsort(ranking.proposals.picture, kind="stable")  # of each suspect, once they stand by picture
    proposals = ranking.proposals.take(rank)
    kinds = ranking.kinds[rank]
    notes = _notes(ranking)[rank]
    has_label = proposals.label >= 0
    paired = np.flatnonzero(has_label)

    labels = side_of_cases(
        "Label", album.labels, proposals.picture[paired], proposals.label[paired], kinds[paired], notes[paired]
    )
    regions = Regions.of(
        len(rank), shapes=proposals.shapes, text=ranking.proposed_texts[rank], confidence=ranking.scores[rank]
    )
    proposed = album.labels.with_other_regions(regions, proposals.picture)
    sides = [labels, Side("Proposed", proposed, kinds, notes.replaced(has_label, None), np.full(len(rank), -1))]
    pairs = (np.arange(len(paired)), paired)
    listing = Listing.of(album, _CAUSES, sides, pairs, of_cases=True, cause_name="Kind", confidence_name="Score")
    return replace(listing, rank=listing.by_row(rank[paired], rank))


def _notes(ranking: Ranking) -> Texts:
    proposals = ranking.proposals
    agreeing = ranking.named(proposals.agreeing)
    confirming = ranking.named(proposals.confirming)
    has_label = proposals.label >= 0
    return Texts.of(map(_note, agreeing, confirming, has_label.tolist()))


def _note(agreeing: Sequence[str], confirming: Sequence[str], has_label: bool) -> str:
    proposed = f"proposed by {', '.join(agreeing)}"
    against = "label confirmed by" if has_label else "not found by"
    return f"{proposed} · {against} {', '.join(confirming)}" if confirming else proposed


def _counts(ranking: Ranking) -> Table:
    counts = ranking.counts()
    total = sum(counts.values())
    methods = ", ".join(sorted(ranking.methods))
    if total:
        note = f"The list of `rrcdata suspects`, from {methods}. The higher its score, the likelier a label is wrong."
    else:
        note = f"No label is suspect, going by {methods}."
    return Table(
        title="Suspects",
        headings=["Kind", "Count"],
        rows=[[name_cell(cause), cases_cell(cause, counts[cause.key])] for cause in _CAUSES],
        totals=[[Cell("All"), count_cell(total, {"view": "words"})]],
        note=note,
    )
