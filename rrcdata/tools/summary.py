"""What a dataset holds."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from rrcdata.core.arrays import Floats, Ints
from rrcdata.core.columns import Texts
from rrcdata.core.findings import Log
from rrcdata.core.labels import Labels
from rrcdata.pipeline.results import Counts, counts


@dataclass(frozen=True)
class Spread:
    min: float
    median: float
    mean: float
    max: float


@dataclass(frozen=True, kw_only=True)
class Summary(Counts):
    """Sizes, lengths and characters are those of the regions that are not do-not-care."""

    role: str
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


def cared_texts(labels: Labels) -> list[str]:
    regions = labels.regions
    return list(regions.text[regions.text.present & regions.cared].tolist())


def summarise(labels: Labels, log: Log) -> Summary:
    pictures, regions = labels.pictures, labels.regions
    sizes, texts = cared_sizes(labels), cared_texts(labels)
    return Summary(
        findings=log.findings,
        **counts(labels),
        role=labels.role,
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
        points={str(points): int(n) for points, n in enumerate(np.bincount(regions.shapes.counts)) if n},
        box_width=_spread(sizes[:, 0]),
        box_height=_spread(sizes[:, 1]),
        text_length=_spread(np.fromiter(map(len, texts), np.int64)),
        characters=dict(Counter("".join(texts)).most_common()),
    )


def _tally(column: Texts) -> dict[str, int]:
    return dict(Counter(column[column.present].tolist()).most_common())


def _spread(values: Floats | Ints) -> Spread | None:
    if not len(values):
        return None
    return Spread(float(values.min()), float(np.median(values)), float(values.mean()), float(values.max()))
