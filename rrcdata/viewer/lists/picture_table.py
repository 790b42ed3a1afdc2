"""The filters and the sorts of a listing's pictures."""

from functools import partial

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.viewer.judging.causes import Cause
from rrcdata.viewer.lists import rivals
from rrcdata.viewer.lists.listing import Listing
from rrcdata.viewer.lists.tables import Facet, Numbers, Table, codes_of, facets_of_pictures

_PLAIN_SORTS = {
    "listed": "As listed",
    "name": "Name, A to Z",
    "-name": "Name, Z to A",
    "-regions": "Most regions",
    "regions": "Fewest regions",
}


def picture_table(listing: Listing) -> Table:
    pictures = listing.rows.pictures
    counts = _counts_of_errors(listing)
    facets = {
        "cause": Facet(listing.cause_name, {cause.key: cause.name for cause in counts}, None),
        **rivals.picture_facets(listing),
        **facets_of_pictures(pictures),
    }
    splits = list(facets["split"].choices)
    numbers: dict[str, Numbers] = {
        "listed": partial(np.arange, len(pictures)),
        "name": lambda: np.argsort(listing.rows.natural_order()),
        "regions": lambda: listing.rows.per_picture((listing.side == 0) & (listing.positions >= 0)),
        "errors": lambda: _cases(listing, listing.with_outcome("error")),
        "split": partial(_split_numbers, pictures.split, splits),
        **{f"count-{cause.key}": count for cause, count in counts.items()},
    }
    sorts = {}
    bounded = None
    if ranking := listing.ranking:
        numbers |= {"rank": lambda: ranking.rank, "score": lambda: ranking.scores, "errors": lambda: ranking.errors}
        sorts["rank"] = "Worst first"
        if not np.isnan(ranking.scores).all():
            sorts |= {"score": f"Lowest {ranking.metric}", "-score": f"Highest {ranking.metric}"}
            bounded = ("score", ranking.metric)
    if counts:
        sorts["-errors"] = "Most errors" if ranking else "Most cases"
    for rival in listing.rivals:
        numbers[rival.key] = partial(rivals.lead_of, listing, rival)
        sorts |= {rival.key: f"Furthest behind {rival.name}", f"-{rival.key}": f"Furthest ahead of {rival.name}"}
    sorts |= _PLAIN_SORTS
    if len(splits) > 1:
        sorts["split"] = "Split"
    if not listing.texts:  # of edits, only which kinds a picture has is known here
        sorts |= {f"-count-{cause.key}": f"Most of: {cause.name}" for cause in counts}
    return Table(len(pictures), facets, numbers, sorts, bounded)


def _counts_of_errors(listing: Listing) -> dict[Cause, Numbers]:
    """For each kind of error, how often each picture has it."""

    def count(cause: Cause, having: Mask | None) -> Ints:
        cases = _cases(listing, listing.with_cause(cause.key))
        return cases if having is None else np.where(having, np.maximum(cases, 1), 0)

    if listing.ranking:
        return {cause: partial(count, cause, having) for cause, having in listing.ranking.causes}
    return {cause: partial(count, cause, None) for cause in listing.causes if cause.outcome == "error"}


def _cases(listing: Listing, mask: Mask) -> Ints:
    counts: Ints = listing.rows.per_picture(mask & listing.leading)
    return counts


def _split_numbers(splits: Texts, choices: list[str]) -> Floats:
    return np.where(splits.present, codes_of(splits, choices), np.nan)
