"""Whether one method is really better than another: a paired bootstrap over pictures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np

from rrcdata.core.arrays import Floats
from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, Result, misuse, refusal
from rrcdata.core.seeded import lot
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.results import Input
from rrcdata.scoring.evaluation import load_paired
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.registry import resolve_protocol
from rrcdata.scoring.running import Run, run

PICTURES_LISTED = 10
_DIGITS = 12  # of a difference, so that rounding errors do not count as one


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


class _Resampled(NamedTuple):
    """Each method's score on each resample."""

    a: Floats
    b: Floats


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
    if getattr(settings, "skip_missing", False):
        both = _on_shared_pictures(both, log)
    run_a, run_b = (run(paired, chosen, settings, log) for paired in both)
    pictures = len(run_a.paired.truth.pictures)
    if not pictures:
        raise refusal("cannot-score", cause="there is no picture to compare on", cure="Check the truth.")

    resampled = _resampled(run_a, run_b, _weights(pictures, resamples, seed))
    method_a = _method(run_a, resampled.a)
    method_b = _method(run_b, resampled.b)
    differences = np.round(resampled.a - resampled.b, _DIGITS)
    return Comparison(
        findings=log.findings,
        metric=run_a.ranking,
        a=method_a,
        b=method_b,
        difference=method_a.score - method_b.score,
        interval=_interval(differences),
        p_value=_p_value(differences),
        images=pictures,
        resamples=resamples,
        seed=seed,
        most_different=_contrasts(run_a, run_b),
    )


def _on_shared_pictures(both: list[PairedLabels], log: Log) -> list[PairedLabels]:
    """A paired test needs the same pictures on both sides."""
    a, b = both
    missing = a.missing | b.missing
    a.truth.flag_pictures(log, "not-scored", missing, cause="a method has no result for it, so left out", cure="")
    return [paired.keep_pictures(~missing) for paired in both]


def _weights(pictures: int, resamples: int, seed: int) -> Iterator[Floats]:
    """How often each picture is drawn, for a block of resamples at a time."""
    random = np.random.RandomState(lot(seed, "bootstrap") % 2**32)  # NumPy promises that this stream never changes
    step = max((1 << 20) // pictures, 1)
    for start in range(0, resamples, step):
        rows = min(step, resamples - start)
        draws = random.randint(pictures, size=(rows, pictures), dtype=np.int64)
        cells = draws + pictures * np.arange(rows)[:, None]  # in the flattened block, so that one count serves all rows
        yield np.bincount(cells.ravel(), minlength=rows * pictures).reshape(rows, pictures).astype(np.float64)


def _resampled(a: Run, b: Run, blocks: Iterator[Floats]) -> _Resampled:
    scores_a = []
    scores_b = []
    for weights in blocks:
        scores_a.append(_reweighed(a, weights))
        scores_b.append(_reweighed(b, weights))
    return _Resampled(np.concatenate(scores_a), np.concatenate(scores_b))


def _reweighed(scored: Run, weights: Floats) -> Floats:
    totals = {name: weights @ counts for name, counts in scored.tally.counts.items()}
    return scored.protocol.ratios(totals)[scored.ranking]


def _method(scored: Run, resampled: Floats) -> Method:
    return Method(scored.signature, scored.metrics[scored.ranking], _interval(resampled), scored.metrics)


def _interval(values: Floats) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5]).tolist()
    return low, high


def _p_value(differences: Floats) -> float:
    """Twice the share of resamples on the rarer side of zero. One more is counted, so that it is never 0."""
    rarer = int(min((differences <= 0).sum(), (differences >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(differences) + 1))


def _contrasts(a: Run, b: Run) -> tuple[Contrast, ...]:
    # For each picture, A's totals with B's counts on that one picture.
    swapped = {name: counts.sum() - counts + b.tally.counts[name] for name, counts in a.tally.counts.items()}
    effects = np.round(a.metrics[a.ranking] - a.protocol.ratios(swapped)[a.ranking], _DIGITS)
    largest = np.argsort(-np.abs(effects), kind="stable")[:PICTURES_LISTED]
    return tuple(
        Contrast(
            id=a.paired.truth.pictures.id[i],
            a=float(a.per_picture[a.ranking][i]),
            b=float(b.per_picture[b.ranking][i]),
            effect=float(effects[i]),
        )
        for i in largest
        if effects[i]
    )
