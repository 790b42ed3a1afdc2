"""Whether one method is really better than another."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from rrcdata.core.boundary import public
from rrcdata.core.findings import Log, Result, misuse, plural
from rrcdata.pipeline.options import ReadingKeywords, ReadOptions
from rrcdata.pipeline.results import Input
from rrcdata.scoring.conditions import Conditions, conditions_in
from rrcdata.scoring.evaluation import check_something_scored, load_paired, run_all
from rrcdata.scoring.pairing import PairedLabels
from rrcdata.scoring.registry import resolve_protocol
from rrcdata.scoring.running import Run
from rrcdata.scoring.significance import DIGITS, ENOUGH, Interval, bootstrap, differing_pictures, interval_of, p_value

PICTURES_LISTED = 10


@dataclass(frozen=True)
class Method:
    signature: str
    score: float
    interval: Interval | None
    metrics: dict[str, float]


@dataclass(frozen=True)
class Contrast:
    id: str
    a: float  # the picture's own scores
    b: float
    effect: float  # how much A's total would fall with B's result on this picture


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """`difference` is A minus B in `metric`, and the p-value is two-sided.

    Intervals are 95% percentile intervals, or None where the pictures are too few to give one.
    """

    metric: str
    a: Method
    b: Method
    difference: float
    interval: Interval | None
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
    conditions = conditions_in([protocol], Conditions.of(options))
    if conditions.lexicon or conditions.max_distance is not None or conditions.unmatched:
        cure = "Correct both with `rrcdata lexicon apply`, and take the lexicon and its limits out of the signature."
        raise misuse("the signature is of a score with a lexicon, and compare takes none", cure)
    sides = [(truth, gt_format), (a, pred_format), (b, pred_format)]
    both = load_paired(sides, [chosen], conditions.applied_to(options), log)
    if getattr(settings, "skip_missing", False):
        both = _on_shared_pictures(both, log)
    run_a, run_b = run_all([(paired, chosen, settings) for paired in both], conditions, log)
    check_something_scored(run_a, truth, log)

    differing = differing_pictures(run_a, run_b)
    interval_a, interval_b, interval = _intervals(run_a, run_b, len(differing), resamples, seed, log)
    method_a = _method(run_a, interval_a)
    method_b = _method(run_b, interval_b)
    return Comparison(
        findings=log.findings,
        metric=run_a.ranking,
        a=method_a,
        b=method_b,
        difference=method_a.score - method_b.score,
        interval=interval,
        p_value=p_value(run_a, run_b, differing, resamples, seed),
        images=len(run_a.paired.truth.pictures),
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


def _intervals(a: Run, b: Run, differing: int, resamples: int, seed: int, log: Log) -> list[Interval | None]:
    """Of A, of B and of their difference. A few pictures, drawn again and again, would only confirm themselves."""
    pictures = len(a.paired.truth.pictures)
    if pictures < ENOUGH:
        log.add("few-pictures", cause=f"it takes {ENOUGH} pictures to tell two methods apart, and there are {pictures}")
        return [None, None, None]
    scores_a, scores_b = bootstrap(a, b, resamples, seed)
    if 0 < differing < ENOUGH:
        cause = f"the methods differ on {plural(differing, 'picture')}, and it takes {ENOUGH} to tell them apart"
        log.add("few-pictures", cause=cause)
        return [interval_of(scores_a), interval_of(scores_b), None]
    return [interval_of(scores) for scores in (scores_a, scores_b, np.round(scores_a - scores_b, DIGITS))]


def _method(scored: Run, interval: Interval | None) -> Method:
    return Method(scored.signature, scored.metrics[scored.ranking], interval, scored.metrics)


def _contrasts(a: Run, b: Run) -> tuple[Contrast, ...]:
    # For each picture, A's totals with B's counts on that one picture.
    swapped = {name: counts.sum() - counts + b.tally.counts[name] for name, counts in a.tally.counts.items()}
    effects = np.round(a.metrics[a.ranking] - a.protocol.ratios(swapped)[a.ranking], DIGITS)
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
