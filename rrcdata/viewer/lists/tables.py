"""What some rows can be filtered and sorted by. A column is worked out when it is first needed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.columns import Texts
from rrcdata.core.ids import natural_key
from rrcdata.core.labels import Pictures

Numbers = Callable[[], Floats | Ints]


class Facet(NamedTuple):
    """A filter with a few values to choose from."""

    name: str
    choices: dict[str, str]  # the name of each value
    # Each row's position among the choices, or -1. Without it, a row may have several: the numbers under
    # "count-VALUE" then say how often it has each.
    codes: Callable[[], Ints] | None

    @staticmethod
    def of(name: str, values: Texts) -> "Facet":
        choices = sorted(filter(None, values.distinct()), key=natural_key)
        return Facet(name, {choice: choice for choice in choices}, partial(codes_of, values, choices))


@dataclass
class Table:
    length: int
    facets: dict[str, Facet]
    numbers: dict[str, Numbers]
    sorts: dict[str, str]  # keys of `numbers`, with a minus for the largest first, and their names; the first is usual
    bounded: tuple[str, str] | None  # the key and the name of the numbers that a least and a most value apply to
    _orders: dict[str, Ints] = field(default_factory=dict)

    def __post_init__(self) -> None:
        offered = {key: facet for key, facet in self.facets.items() if facet.choices}
        self.facets = {key: facet._replace(codes=facet.codes and cache(facet.codes)) for key, facet in offered.items()}
        self.numbers = {key: cache(column) for key, column in self.numbers.items()}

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


def facets_of_pictures(pictures: Pictures) -> dict[str, Facet]:
    """Those that both pictures and their words have."""
    found = pictures.picture.present
    choices = {"yes": "Found", "no": "Missing"} if found.any() and not found.all() else {}
    return {
        "split": Facet.of("Split", pictures.split),
        "source": Facet.of("Source", pictures.source),
        "pixels": Facet("Picture file", choices, lambda: np.where(found, 0, 1)),
    }


def codes_of(values: Texts, choices: list[str]) -> Ints:
    position = {choice: i for i, choice in enumerate(choices)}
    in_order_of_use = [position.get(value, -1) for value in values.distinct() if value is not None]
    return np.array([*in_order_of_use, -1], np.int64)[values.numbered()]
