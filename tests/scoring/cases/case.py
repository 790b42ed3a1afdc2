"""What a case that was worked out by hand consists of."""

from dataclasses import KW_ONLY, dataclass

import rrcdata
from rrcdata import Dataset, Region, Sample
from tests.helpers import box, scene


@dataclass(frozen=True)
class Case:
    """A list of regions stands for one picture. `expected` has only the metrics that the rule decides."""

    protocol: str
    rule: str
    _: KW_ONLY
    truth: list[Region] | Dataset
    found: list[Region] | Dataset
    expected: dict[str, float]

    def evaluate(self, folder):
        return rrcdata.evaluate(_dataset(self.truth), _dataset(self.found), protocol=self.protocol)


def _dataset(side):
    return side if isinstance(side, Dataset) else scene(*side)


def pictures(**regions):
    return Dataset(Sample(name, held) for name, held in regions.items())


def span(left, right, text=None, **fields):
    """A box 10 high. All spans lie on one row, so their areas compare as their lengths do."""
    return box(left, 0, right, 10, text, **fields)


def dont_care(left, right):
    return span(left, right, ignore=True)
