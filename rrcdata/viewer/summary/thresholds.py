"""A confidence, spelled as `--min-confidence` needs it."""

import math
from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context, Decimal

import numpy as np

from rrcdata.scoring.running import Run

_DIGITS = range(2, 18)  # significant ones; 17 tell any two floats apart


def threshold_for(run: Run, confidence: float) -> str:
    return thresholds_for(run, [confidence])[0]


def thresholds_for(run: Run, confidences: Sequence[float]) -> list[str]:
    """For each, a short number that keeps the detections from that confidence on, and no other."""
    given = run.conditions.min_confidence if run.conditions else None
    left_out = -math.inf if given is None else math.nextafter(given, -math.inf)  # the run has not seen those
    known = np.append(left_out, np.sort(run.paired.found.regions.confidence.to_numpy(np.nan)))
    next_lower = known[np.maximum(np.searchsorted(known, confidences) - 1, 0)]
    return list(map(_shortest, next_lower.tolist(), confidences))


def _shortest(above: float, at_most: float) -> str:
    """The number between the two that has the fewest digits."""
    exact = Decimal(repr(at_most))
    ever_longer = (Context(digits, ROUND_FLOOR).normalize(exact) for digits in _DIGITS)
    chosen = next((number for number in ever_longer if float(number) > above), exact)
    needs_exponent = abs(chosen.adjusted()) >= len(_DIGITS)
    return str(chosen) if needs_exponent else f"{chosen:f}"
