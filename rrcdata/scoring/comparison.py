"""Which methods are really behind the best, and by how much."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rrcdata.core.arrays import Floats
from rrcdata.core.findings import NOT_JSON, Log, Result, plural
from rrcdata.releases.status import ReleaseStatus
from rrcdata.scoring.protocol import Unit
from rrcdata.scoring.rescoring import DIGITS, differing_pictures, traded_singly
from rrcdata.scoring.running import Run
from rrcdata.scoring.significance import ENOUGH, LEVEL, Interval, Resampling, bootstrap, interval_of, p_values

PICTURES_LISTED = 10


@dataclass(frozen=True, kw_only=True)
class ComparisonRow:
    """One method under one protocol and lexicon, in a `Comparison`. It is ranked among the methods under the same two.

    Attributes:
        method: The name of the method.
        protocol: The name of the protocol, with the options that are not at their defaults.
        signature: The protocol, with all that changed the score.
        lexicon: The name of the lexicon, or `None`.
        metric: The name of the figure that ranks the methods.
        lower_is_better: Whether that figure counts errors, so that the lowest wins.
        score: The value of that figure.
        interval: Its 95% confidence interval, or `None` if the pictures are too few to give one.
        rank: The method's place, from 1. Equal scores share a rank.
        among_best: Whether the method is the best, or so near it that the gap could be chance.
        p_value: How likely so large a gap to the best would be by chance, allowing for the number of methods. It is
            `None` for the best.
        metrics: All the figures, by name.
        images: The number of pictures or videos that were scored.
        unit: Which of those two `images` counts.

    Example:
        >>> row = rrcdata.compare("gt", "pred", "pred_b", protocol="cer").rows[0]
        >>> row.method, row.metric, row.lower_is_better, row.rank
        ('pred', 'cer', True, 1)
    """

    method: str
    protocol: str
    signature: str
    lexicon: str | None
    metric: str
    lower_is_better: bool
    score: float
    interval: Interval | None
    rank: int
    among_best: bool
    p_value: float | None
    metrics: dict[str, float]
    images: int
    unit: Unit
    _column: int = field(repr=False, compare=False, metadata=NOT_JSON)  # the same for the rows ranked together


@dataclass(frozen=True)
class MethodScore:
    """The result of one of the two methods in a `Comparison`.

    Attributes:
        signature: The protocol, with all that changed the score.
        score: The figure that the methods are compared by.
        interval: Its 95% confidence interval, or `None` if the pictures are too few to give one.
        metrics: All the figures, by name.

    Example:
        >>> result = rrcdata.compare("gt", "pred", "pred_b", protocol="e2e")
        >>> round(result.a.score, 3), round(result.b.score, 3)
        (0.71, 0.6)
    """

    signature: str
    score: float
    interval: Interval | None
    metrics: dict[str, float]


@dataclass(frozen=True)
class DifferingPicture:
    """A picture, or a video, on which the two methods in a `Comparison` differ.

    Attributes:
        id: Its id.
        a: The first method's score on it alone.
        b: The second method's score on it alone.
        effect: How much the first method's total score would fall if it had the second's result here.

    Example:
        >>> picture = rrcdata.compare("gt", "pred", "pred_b", protocol="e2e").most_different[0]
        >>> picture.id, round(picture.a, 3), round(picture.b, 3)
        ('img_2', 1.0, 0.571)
    """

    id: str
    a: float
    b: float
    effect: float


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """What `compare()` found.

    The fields from `metric` on are filled only for two methods, A and B, under one protocol and lexicon. Otherwise they
    are `None` or empty.

    Attributes:
        rows: A row for each method, protocol and lexicon.
        release: The standard release that the truth is from, or `None` if it is from no known one.
        images: The number of pictures or videos that were scored.
        unit: Which of those two `images` counts.
        gt_images: The number that could have been scored, with those that were left out for having no predictions.
        resamples: How often the pictures were drawn.
        seed: The seed of those draws.
        destinations: The files that the table was written to.
        metric: The name of the figure that the two methods are compared by.
        a: The result of the first method.
        b: The result of the second method.
        difference: A's score minus B's.
        interval: The 95% confidence interval of that difference, or `None` if the pictures are too few to give one.
        p_value: How likely so large a difference, in either direction, would be if the methods were equally good.
        most_different: Up to ten pictures that account for most of the difference.

    Example:
        >>> result = rrcdata.compare("gt", "pred", "pred_b", protocol="e2e")
        >>> result.metric, round(result.difference, 3)
        ('hmean', 0.11)
    """

    rows: tuple[ComparisonRow, ...]
    release: ReleaseStatus | None
    images: int
    unit: Unit
    gt_images: int = 0
    resamples: int
    seed: int
    destinations: tuple[str, ...] = ()
    metric: str | None = None
    a: MethodScore | None = None
    b: MethodScore | None = None
    difference: float | None = None
    interval: Interval | None = None
    p_value: float | None = None
    most_different: tuple[DifferingPicture, ...] = ()
    _named: bool = field(default=False, repr=False, metadata=NOT_JSON)


def has_given_names(result: Comparison) -> bool:
    """Whether the caller gave any method its name."""
    return result._named


def scope_of(row: ComparisonRow, result: Comparison) -> str | None:
    """What a row was scored on, if that is not what the result's `images` says."""
    return None if (row.images, row.unit) == (result.images, result.unit) else plural(row.images, row.unit)


def columns_of(result: Comparison) -> list[list[ComparisonRow]]:
    """The rows that were ranked together, for each protocol and lexicon."""
    columns: dict[int, list[ComparisonRow]] = {}
    for row in result.rows:
        columns.setdefault(row._column, []).append(row)
    return [columns[number] for number in sorted(columns)]


def signatures(rows: Sequence[ComparisonRow]) -> dict[str, list[str]]:
    """A column's signatures. If they differ, as when only some methods have confidences, each with its methods."""
    methods: dict[str, list[str]] = {}
    for row in rows:
        methods.setdefault(row.signature, []).append(row.method)
    return methods if len(methods) > 1 else {rows[0].signature: []}


class Column(NamedTuple):
    """The methods under one protocol and lexicon, by name. All were scored on the same pictures."""

    protocol: str
    lexicon: str | None
    runs: dict[str, Run]

    @property
    def first(self) -> Run:
        return next(iter(self.runs.values()))


def judge(
    methods: Sequence[str], columns: Sequence[Column], resampling: Resampling, release: ReleaseStatus | None, log: Log
) -> Comparison:
    runs = [run for column in columns for run in column.runs.values()]
    # A few pictures, drawn again and again, would only confirm themselves.
    draws = bootstrap([run for run in runs if run.units >= ENOUGH], resampling)
    fewest = min(runs, key=lambda run: run.units)
    most = max(runs, key=lambda run: run.units)
    if fewest.units < ENOUGH:
        purpose = "tell two methods apart" if len(methods) > 1 else "give an interval"
        _note_too_few(
            fewest, f"it takes {ENOUGH} {fewest.protocol.unit}s to {purpose}, and there are {fewest.units}", log
        )
    rows = [row for number, column in enumerate(columns) for row in _ranked(column, number, draws, resampling)]
    result = Comparison(
        findings=(),
        rows=tuple(sorted(rows, key=lambda row: methods.index(row.method))),
        release=release,
        images=most.units,
        unit=most.protocol.unit,
        resamples=resampling.times,
        seed=resampling.seed,
    )
    if len(methods) == 2 and len(columns) == 1:
        return _head_to_head(result, runs[0], runs[1], draws, log)
    return result


def _note_too_few(run: Run, cause: str, log: Log) -> None:
    log.add("few-pictures", cause=cause, cure=f"Compare them on more {run.protocol.unit}s.")


def _ranked(column: Column, number: int, draws: dict[Run, Floats], resampling: Resampling) -> list[ComparisonRow]:
    scores = {name: run.goodness(round(run.score, DIGITS)) for name, run in column.runs.items()}
    best = max(scores, key=scores.__getitem__)
    others = {name: run for name, run in column.runs.items() if name != best}
    chances = p_values(column.runs[best], others, resampling)
    return [
        ComparisonRow(
            method=name,
            protocol=column.protocol,
            signature=run.signature,
            lexicon=column.lexicon,
            metric=run.ranking,
            lower_is_better=run.protocol.lower_is_better,
            score=run.score,
            interval=interval_of(draws[run]) if run in draws else None,
            rank=1 + sum(score > scores[name] for score in scores.values()),
            among_best=chances.get(name, 1) >= LEVEL,
            p_value=chances.get(name),
            metrics=run.metrics,
            images=run.units,
            unit=run.protocol.unit,
            _column=number,
        )
        for name, run in column.runs.items()
    ]


def _head_to_head(result: Comparison, a: Run, b: Run, draws: dict[Run, Floats], log: Log) -> Comparison:
    method_a, method_b = (MethodScore(row.signature, row.score, row.interval, row.metrics) for row in result.rows)
    return replace(
        result,
        metric=a.ranking,
        a=method_a,
        b=method_b,
        difference=a.score - b.score,
        interval=_interval_of_difference(a, b, draws, log),
        p_value=next(row.p_value for row in result.rows if row.p_value is not None),
        most_different=_contrasts(a, b),
    )


def _interval_of_difference(a: Run, b: Run, draws: dict[Run, Floats], log: Log) -> Interval | None:
    if a not in draws:
        return None
    differing = len(differing_pictures(a, b))
    if 0 < differing < ENOUGH:
        cause = f"the methods differ on {plural(differing, a.protocol.unit)}, and it takes {ENOUGH} to tell them apart"
        _note_too_few(a, cause, log)
        return None
    return interval_of(np.round(draws[a] - draws[b], DIGITS))


def _contrasts(a: Run, b: Run) -> tuple[DifferingPicture, ...]:
    differing = differing_pictures(a, b)
    effects = np.zeros(a.units)
    effects[differing] = np.round(a.score - traded_singly(a, b, differing), DIGITS)
    largest = np.argsort(-np.abs(effects), kind="stable")[:PICTURES_LISTED]
    return tuple(
        DifferingPicture(
            id=a.ids[i],
            a=float(a.per_picture[a.ranking][i]),
            b=float(b.per_picture[b.ranking][i]),
            effect=float(effects[i]),
        )
        for i in largest
        if effects[i]
    )
