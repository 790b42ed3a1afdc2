"""Whether one method is really better than another: a paired bootstrap over pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from rrcdata.core.arrays import Floats
from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, Result, misuse, refusal
from rrcdata.core.seeded import lot
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.results import Input
from rrcdata.scoring.evaluation import load_paired
from rrcdata.scoring.registry import resolve_protocol
from rrcdata.scoring.running import Run, run

PICTURES_LISTED = 10


@dataclass(frozen=True)
class Method:
    signature: str
    score: float
    interval: tuple[float, float]
    metrics: dict[str, float]


@dataclass(frozen=True)
class Contrast:
    id: str
    a: float  # the picture's own scores
    b: float
    effect: float  # how much A's total would fall with B's result on this picture


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """`difference` is A minus B in `metric`. Intervals are 95% percentile intervals, and the p-value is two-sided."""

    metric: str
    a: Method
    b: Method
    difference: float
    interval: tuple[float, float]
    p_value: float
    images: int
    resamples: int
    seed: int
    most_different: tuple[Contrast, ...]


@public
def compare(
    truth: Input,
    a: Input,
    b: Input,
    *,
    protocol: str,
    seed: int = 0,
    resamples: int = 10_000,
    gt_format: str | None = None,
    pred_format: str | None = None,
    **reading: Unpack[ReadingKeywords],
) -> Comparison:
    """Score two sets of predictions, and resample the pictures, the same ones for both, to judge the difference."""
    options = ReadOptions.of(reading)
    if not 100 <= resamples <= 1_000_000:
        raise misuse(f"{resamples} resamples were asked for", "Choose from 100 to 1000000.")
    log = Log()
    chosen, settings = resolve_protocol(protocol)
    sides = [(truth, gt_format), (a, pred_format), (b, pred_format)]
    both = load_paired(sides, [chosen], options, log)
    if getattr(settings, "skip_missing", False):  # a paired test needs the same pictures on both sides
        shared = ~both[0].missing & ~both[1].missing
        both[0].truth.flag_pictures(
            log, "not-scored", ~shared, cause="a method has no result for it, so left out", cure=""
        )
        both = [paired.keep_pictures(shared) for paired in both]
    first, second = (run(paired, chosen, settings, log) for paired in both)
    count = len(first.paired.truth.pictures)
    if not count:
        raise refusal("cannot-score", cause="there is no picture to compare on", cure="Check the truth.")
    drawn = np.concatenate(
        [[_reweighed(first, w), _reweighed(second, w)] for w in _weights(count, resamples, seed)], axis=1
    )
    differences = np.round(drawn[0] - drawn[1], 12)
    rarer = min((differences <= 0).sum(), (differences >= 0).sum())
    methods = [
        Method(r.signature, r.metrics[r.ranking], _interval(d), r.metrics)
        for r, d in zip((first, second), drawn, strict=True)
    ]
    return Comparison(
        findings=log.findings,
        metric=first.ranking,
        a=methods[0],
        b=methods[1],
        difference=methods[0].score - methods[1].score,
        interval=_interval(differences),
        p_value=min(1.0, 2 * (int(rarer) + 1) / (resamples + 1)),
        images=count,
        resamples=resamples,
        seed=seed,
        most_different=_contrasts(first, second),
    )


def _weights(pictures: int, resamples: int, seed: int) -> Iterator[Floats]:
    """How often each picture is drawn, for a block of resamples at a time."""
    random = np.random.RandomState(lot(seed, "bootstrap") % 2**32)  # NumPy promises that this stream never changes
    step = max((1 << 20) // pictures, 1)
    for start in range(0, resamples, step):
        rows = min(step, resamples - start)
        draws = random.randint(pictures, size=(rows, pictures), dtype=np.int64) + pictures * np.arange(rows)[:, None]
        yield np.bincount(draws.ravel(), minlength=rows * pictures).reshape(rows, pictures).astype(np.float64)


def _reweighed(scored: Run, weights: Floats) -> Floats:
    return scored.protocol.ratios({name: weights @ counts for name, counts in scored.tally.counts.items()})[
        scored.ranking
    ]


def _interval(values: Floats) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5]).tolist()
    return low, high


def _contrasts(a: Run, b: Run) -> tuple[Contrast, ...]:
    swapped = {name: counts.sum() - counts + b.tally.counts[name] for name, counts in a.tally.counts.items()}
    effect = np.round(a.metrics[a.ranking] - a.protocol.ratios(swapped)[a.ranking], 12)
    ids, ours, theirs = a.paired.truth.pictures.id, a.per_picture[a.ranking], b.per_picture[b.ranking]
    order = np.argsort(-np.abs(effect), kind="stable")[:PICTURES_LISTED]
    return tuple(Contrast(ids[i], float(ours[i]), float(theirs[i]), float(effect[i])) for i in order if effect[i])
