"""What a listing's pictures and words can be filtered and sorted by. A column is worked out when it is first needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints, Mask
from rrcdata.core.columns import Texts
from rrcdata.core.ids import natural_key
from rrcdata.core.labels import Labels
from rrcdata.geometry.heights import HEIGHTS
from rrcdata.scoring.properties import LENGTHS, OF_REGIONS, range_names
from rrcdata.viewer.judging.causes import Cause
from rrcdata.viewer.lists.listing import Listing

OUTCOMES = {"error": "Errors", "correct": "Correct", "ignored": "Not counted"}
SIDES = ("truth", "predicted")
Numbers = Callable[[], Floats | Ints]


class Facet(NamedTuple):
    """A filter with a few values to choose from."""

    name: str
    choices: dict[str, str]  # the name of each value
    # Each row's position among the choices, or -1. Without it, a row may have several: the numbers under
    # "count-VALUE" then say how often it has each.
    codes: Callable[[], Ints] | None


@dataclass(frozen=True)
class Table:
    length: int
    facets: dict[str, Facet]
    numbers: dict[str, Numbers]
    sorts: dict[str, str]  # keys of `numbers`, with a minus for the largest first, and their names; the first is usual
    bounded: tuple[str, str] | None  # the key and the name of the numbers that a least and a most value apply to
    _orders: dict[str, Ints] = field(default_factory=dict)

    def order(self, sort: str) -> Ints:
        """The rows that have no value come last in either direction."""
        if sort not in self.sorts:
            sort = next(iter(self.sorts))
        if sort not in self._orders:
            values = self.numbers[sort.removeprefix("-")]()
            self._orders[sort] = np.argsort(-values if sort.startswith("-") else values, kind="stable")
        return self._orders[sort]

    def layout(self) -> dict[str, Any]:
        """For the page's controls. Lists of pairs, since JavaScript would reorder keys that look like numbers."""
        facets = [
            {"key": key, "name": name, "choices": list(choices.items())}
            for key, (name, choices, _) in self.facets.items()
        ]
        return {"facets": facets, "sorts": list(self.sorts.items()), "bounded": self.bounded}


def pictures_table(listing: Listing) -> Table:
    pictures = listing.rows.pictures
    splits = _facet("Split", pictures.split)
    kinds = _kinds_of_error(listing)
    numbers: dict[str, Numbers] = {
        "listed": partial(np.arange, len(pictures)),
        "name": lambda: np.argsort(listing.rows.natural_order()),
        "regions": partial(region_counts, listing),
        "errors": partial(error_counts, listing),
        "split": lambda: np.where(pictures.split.present, _codes(pictures.split, list(splits.choices)), np.nan),
        **{f"count-{cause.key}": count for cause, count in kinds},
    }
    sorts = {"listed": "As listed", "name": "Name, A to Z", "-name": "Name, Z to A"}
    sorts |= {"-regions": "Most regions", "regions": "Fewest regions"}
    if len(splits.choices) > 1:
        sorts["split"] = "Split"
    if kinds:
        sorts = {"-errors": "Most errors" if listing.ranking else "Most cases"} | sorts
        sorts |= {f"-count-{cause.key}": f"Most of: {cause.name}" for cause, _ in kinds if not listing.texts}
    ranking = listing.ranking
    bounded = None
    if ranking:
        numbers |= {"rank": lambda: ranking.rank, "score": lambda: ranking.scores}
        by_score = {"score": f"Lowest {ranking.metric}", "-score": f"Highest {ranking.metric}"}
        is_scored = not np.isnan(ranking.scores).all()
        sorts = {"rank": "Worst first"} | (by_score if is_scored else {}) | sorts
        bounded = ("score", ranking.metric) if is_scored else None
    facets = {
        "cause": Facet(listing.cause_name, {cause.key: cause.name for cause, _ in kinds}, None),
        "split": splits,
        "source": _facet("Source", pictures.source),
    }
    return _table(len(pictures), facets, numbers, sorts, bounded)


def words_table(listing: Listing) -> Table:
    rows = listing.rows
    length = len(rows.regions)
    outcomes = listing.outcome_names or OUTCOMES
    outcome = np.array([list(outcomes).index(cause.outcome) for cause in listing.causes], np.int64)
    tells_errors = bool(listing.ranking or listing.outcome_names)
    numbers: dict[str, Numbers] = {"listed": partial(np.arange, length), "outcome": lambda: outcome[listing.cause]}
    numbers |= {f"count-{key}": partial(mask.astype, np.int8) for key, mask in listing.counted_under.items()}
    sorts = {"outcome": f"{outcomes['error']} first" if tells_errors else "Do-not-care last", "listed": "As listed"}
    if len(set(outcome.tolist())) <= 1:
        del sorts["outcome"]
    bounded = None
    if not np.isnan(listing.confidence).all():
        name = listing.confidence_name
        numbers["confidence"] = lambda: listing.confidence
        by_confidence = {"-confidence": f"Highest {name.lower()}", "confidence": f"Lowest {name.lower()}"}
        sorts = by_confidence | sorts if listing.by_confidence else sorts | by_confidence
        bounded = ("confidence", name)
    if (rank := listing.rank) is not None:
        numbers["rank"] = lambda: rank
        sorts = {"rank": "Likeliest first"} | {key: name for key, name in sorts.items() if key != "-confidence"}
    causes = {cause.key: cause.name for cause in listing.causes}
    facets = {
        "outcome": Facet("Outcome", outcomes if tells_errors else {}, lambda: outcome[listing.cause]),
        "cause": Facet(listing.cause_name, causes, None if listing.counted_under else lambda: listing.cause),
        "side": Facet("Side", dict(zip(SIDES, listing.sides, strict=False)), lambda: listing.side),
        "height": _ranges("Height", "px", HEIGHTS, partial(_property, "height", rows)),
        "length": _ranges("Length", "characters", LENGTHS, partial(_property, "length", rows)),
        "script": _facet("Script", _property("script", rows)),
        "level": _facet("Level", rows.regions.level),
        "split": _of_pictures(_facet("Split", rows.pictures.split), rows),
    }
    return _table(length, facets, numbers, sorts, bounded)


def region_counts(listing: Listing) -> Ints:
    counts: Ints = listing.rows.per_picture((listing.side == 0) & (listing.positions >= 0))
    return counts


def error_counts(listing: Listing) -> Ints:
    if listing.ranking:
        return listing.ranking.errors
    return _cases(listing, listing.with_outcome("error"))


def _cases(listing: Listing, mask: Mask) -> Ints:
    counts: Ints = listing.rows.per_picture(mask & listing.leading)
    return counts


def _kinds_of_error(listing: Listing) -> list[tuple[Cause, Numbers]]:
    """Each with how often the pictures have it."""

    def count(key: str, having: Mask | None) -> Ints:
        cases = _cases(listing, listing.with_cause(key))
        return cases if having is None else np.where(having, np.maximum(cases, 1), 0)

    if listing.ranking:
        return [(cause, partial(count, cause.key, having)) for cause, having in listing.ranking.causes]
    return [(cause, partial(count, cause.key, None)) for cause in listing.causes if cause.outcome == "error"]


def _table(
    length: int,
    facets: dict[str, Facet],
    numbers: dict[str, Numbers],
    sorts: dict[str, str],
    bounded: tuple[str, str] | None,
) -> Table:
    """Without the facets that have nothing to choose from."""
    facets = {
        key: each._replace(codes=each.codes and cache(each.codes)) for key, each in facets.items() if each.choices
    }
    return Table(length, facets, {key: cache(column) for key, column in numbers.items()}, sorts, bounded)


def _property(name: str, rows: Labels) -> Texts:
    return OF_REGIONS[name](rows, rows.regions.text.or_else(""))


def _facet(name: str, values: Texts) -> Facet:
    choices = sorted(filter(None, values.distinct()), key=natural_key)
    return Facet(name, {choice: choice for choice in choices}, partial(_codes, values, choices))


def _ranges(name: str, unit: str, starts: Sequence[int], values: Callable[[], Texts]) -> Facet:
    """Its choices are known beforehand, so that nine million crops are measured only if someone asks."""
    keys = range_names(starts)
    choices = {key: key.replace("-", "–").replace("+", " and more") for key in keys}
    return Facet(f"{name} ({unit})", choices, lambda: _codes(values(), keys))


def _of_pictures(facet: Facet, rows: Labels) -> Facet:
    codes = facet.codes
    return facet._replace(codes=codes and (lambda: codes()[rows.owner]))


def _codes(values: Texts, choices: list[str]) -> Ints:
    position = {choice: i for i, choice in enumerate(choices)}
    in_order_of_use = [position.get(value, -1) for value in values.distinct() if value is not None]
    return np.array([*in_order_of_use, -1], np.int64)[values.numbered()]
