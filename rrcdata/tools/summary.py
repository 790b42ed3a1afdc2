"""What a dataset holds."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.pipeline.results import Counts, counts
from rrcdata.releases.identifying import identify
from rrcdata.releases.status import ReleaseStatus


@dataclass(frozen=True)
class Spread:
    min: float
    median: float
    mean: float
    max: float


@dataclass(frozen=True, kw_only=True)
class Summary(Counts):
    """Sizes, lengths and characters are those of the regions that are not do-not-care, of one level: words first."""

    role: str
    release: ReleaseStatus | None
    ignored_share: float
    empty_images: int
    unlabelled_images: int
    sized_images: int
    transcribed: int
    with_confidence: int
    kinds: dict[str, int]
    splits: dict[str, int]
    scripts: dict[str, int]
    levels: dict[str, int]
    points: dict[str, int]  # regions, by their number of points
    box_width: Spread | None
    box_height: Spread | None
    text_length: Spread | None
    characters: dict[str, int]  # commonest first


def cared_sizes(labels: Labels) -> Floats:
    """Width and height of the bounding box of each placed region that is cared for."""
    bounds = labels.regions.shapes.bounds()[~labels.regions.ignore & (labels.regions.shapes.counts > 0)]
    return bounds[:, 2:] - bounds[:, :2]


def cared_text_column(labels: Labels) -> Texts:
    regions = labels.regions
    return regions.text[regions.text.present & regions.cared]


def character_counts(texts: Texts) -> Counter[str]:
    return Counter(chain.from_iterable(texts))


def summarise(labels: Labels, log: Log) -> Summary:
    pictures = labels.pictures
    regions = labels.regions
    one_level = labels.keep_regions(~labels.accompanying())
    widths, heights = cared_sizes(one_level).T
    texts = cared_text_column(one_level)
    by_points = np.bincount(regions.shapes.counts).tolist()
    release = identify(labels, log)
    return Summary(
        findings=log.findings,
        **counts(labels),
        role=labels.role,
        release=release,
        ignored_share=float(regions.ignore.mean()) if len(regions) else 0.0,
        empty_images=int(((labels.counts == 0) & pictures.labelled).sum()),
        unlabelled_images=int((~pictures.labelled).sum()),
        sized_images=int(pictures.sized.sum()),
        transcribed=int(regions.text.present.sum()),
        with_confidence=int(regions.scored.sum()),
        kinds=_tally(pictures.kind),
        splits=_tally(pictures.split),
        scripts=_tally(regions.script),
        levels=_tally(regions.level),
        points={str(points): count for points, count in enumerate(by_points) if count},
        box_width=_spread(widths),
        box_height=_spread(heights),
        text_length=_spread(texts.lengths()),
        characters=dict(character_counts(texts).most_common()),
    )


def _tally(column: Texts) -> dict[str, int]:
    """Commonest first."""
    return dict(Counter(column[column.present]).most_common())


def _spread(values: Floats | Ints) -> Spread | None:
    if not len(values):
        return None
    return Spread(float(values.min()), float(np.median(values)), float(values.mean()), float(values.max()))
