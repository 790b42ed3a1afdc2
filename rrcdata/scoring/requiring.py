"""`--require`: conditions on the metrics, which make a score a gate."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from rrcdata.core.findings import Log, Place, excerpt, misuse
from rrcdata.scoring.evaluation import Requirement
from rrcdata.scoring.metric_names import MetricNames, metric_names
from rrcdata.scoring.protocol import Protocol
from rrcdata.scoring.registry import resolve_protocol
from rrcdata.scoring.rescoring import DIGITS
from rrcdata.scoring.running import Run

_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_CONDITION = re.compile(
    r"(?:(?P<protocol>[\w-]+) ?: ?)?(?P<metric>[\w-]+) ?(?P<sign>[<>]=?|==) ?"
    r"(?P<bound>[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?) ?(?P<percent>%)?",
    re.ASCII,
)
_RATES = ("cer", "wer")  # which may be above 1
_PICTURES = "images"  # as in the result, so that a gate on a part of the truth can ask for enough of it


@dataclass(frozen=True)
class Gate:
    """One condition under one protocol."""

    condition: str
    position: int  # of the protocol
    metric: str
    sign: str
    bound: float

    def judge(self, run: Run, log: Log) -> Requirement:
        """One that is not met is logged as an error. So is one that cannot be tested."""
        value = ({_PICTURES: len(run.paired.truth.pictures)} | run.metrics).get(self.metric)
        if f"e2e_{self.metric}" in run.metrics:
            cause = f"under {run.protocol.name}, {self.metric} is about places only, so {self.condition} tests no text"
            log.add(
                "detection-only", cause=cause, cure=f"For the texts, require e2e_{self.metric}.", severity="warning"
            )
        if value is None:
            fault = f"there is no {self.metric}, since not every prediction has a confidence"
        elif _is_void(run):
            fault = "the truth has no word that counts"
        elif not _COMPARISONS[self.sign](self._side(value), 0):
            fault = f"{self.metric} is {self._shown(value)}"
        else:
            return Requirement(self.condition, run.signature, value, met=True)
        log.add("requirement-failed", Place(detail=run.signature), cause=f"{self.condition} is not met: {fault}")
        return Requirement(self.condition, run.signature, value, met=False)

    def _shown(self, value: float) -> str:
        """With four decimals, or as many as it takes to see on which side of the bound it lies."""
        if isinstance(value, int):
            return str(value)
        side = self._side(value)
        for digits in range(4, DIGITS):
            if self._side(round(value, digits)) == side:
                return f"{value:.{digits}f}"
        return f"{value:.{DIGITS}f}"

    def _side(self, value: float) -> int:
        """-1 below the bound, 0 on it and 1 above. Four words of five give an H-mean of 0.8, whatever its last bit."""
        gap = round(value - self.bound, DIGITS)
        return (gap > 0) - (gap < 0)


def _is_void(run: Run) -> bool:
    """Without a word to find, a CER of 0 or a recall of 1 is a mere convention."""
    if run.protocol.truth_size:
        return not run.metrics[run.protocol.truth_size]
    return not (run.tally.cared.any() or run.metrics.get("gt_pixels"))


def gates_of(conditions: Sequence[str], protocols: Sequence[tuple[Protocol[Any], Any]]) -> list[Gate]:
    """A condition binds every protocol that has its metric, unless it names one. Each comes with its options."""
    offers = [metric_names(protocol, options) for protocol, options in protocols]
    return [gate for condition in conditions for gate in _gates(" ".join(condition.split()), offers)]


def _gates(condition: str, offers: list[MetricNames]) -> list[Gate]:
    given = f"--require {excerpt(condition)}"
    parts = _CONDITION.fullmatch(condition.lower())
    if not parts:
        cure = "Write one such as 'hmean>=0.8', with >=, <=, >, < or ==. A shell needs the quotes."
        raise misuse(f"{given} is not a condition", f"{cure} {_listing(offers)}")
    named = parts["protocol"] and resolve_protocol(parts["protocol"])[0].name
    meant = {i: offer for i, offer in enumerate(offers) if named in (None, offer.protocol)}
    if not meant:
        raise misuse(f"{given} is for {named}, which is not scored", f"Add --protocol {named}.")
    metric = parts["metric"].replace("-", "_")
    bound = float(Decimal(parts["bound"]) / (100 if parts["percent"] else 1))
    having = [i for i, offer in meant.items() if metric in (*offer.metrics, _PICTURES)]
    if not having:
        raise misuse(f"{given} names an unknown metric", _listing(list(meant.values())))
    is_fraction = any(metric in meant[i].fractions for i in having)
    _check_unit(given, metric, bound, is_fraction=is_fraction, in_percent=bool(parts["percent"]))
    return [Gate(condition, i, metric, parts["sign"], bound) for i in having]


def _check_unit(given: str, metric: str, bound: float, *, is_fraction: bool, in_percent: bool) -> None:
    """Refuses `hmean>=80`, which could never be met, and a count in per cent."""
    if is_fraction and bound > 1 and not in_percent:
        cure = f"For {bound:g} per cent, write {bound / 100:g} or {bound:g}%."
        if metric in _RATES:
            cure += f" For {bound:g} errors to each unit of the truth, write {100 * bound:g}%."
        raise misuse(f"{given} has a bound above 1, and {metric} is a fraction", cure)
    if in_percent and not is_fraction:
        raise misuse(f"{given} is in per cent, and {metric} is not a fraction", "Leave the % out.")


def _listing(offers: list[MetricNames]) -> str:
    sentences = (f"The metrics of {offer.protocol} are: {', '.join(offer.metrics)}." for offer in offers)
    return " ".join(dict.fromkeys(sentences))
